package render

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mannerbot/mannerbot/internal/rendering"
)

func TestAWaiterTakesOverFromAPageThatEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var cache fileCache
		s := &site{latency: time.Second, files: map[string]string{"/a.js": "code"}}
		request := rendering.Request{Method: http.MethodGet, URL: origin + "/a.js"}
		first, end := context.WithCancel(t.Context())
		var pages sync.WaitGroup
		pages.Go(func() { _, _ = cache.get(first, "bot", request, s.fetch) })
		synctest.Wait()
		for range 3 {
			pages.Go(func() {
				response, err := cache.get(t.Context(), "bot", request, s.fetch)
				if err != nil || string(response.Body) != "code" {
					t.Errorf("got %q, %v", response.Body, err)
				}
			})
		}
		synctest.Wait()
		end()
		pages.Wait()
		equal(t, "requests", s.asked(), []string{"GET /a.js", "GET /a.js"})
	})
}

func TestTheCacheKeepsItsBudgetAndNoFault(t *testing.T) {
	var cache fileCache
	var fetched []string
	body := make([]byte, cacheBudget/3)
	for _, path := range []string{"/200a", "/200b", "/200a", "/503", "/503", "/200c", "/200a", "/200b"} {
		request := rendering.Request{URL: path}
		_, err := cache.get(t.Context(), "bot", request, func(context.Context, rendering.Request) (rendering.Response, error) {
			fetched = append(fetched, path)
			response := rendering.Response{Body: body}
			_, err := fmt.Sscanf(path, "/%d", &response.Status)
			return response, err
		})
		if err != nil || cache.size > cacheBudget {
			t.Fatalf("holds %d bytes: %v", cache.size, err)
		}
	}
	equal(t, "fetched", fetched, []string{"/200a", "/200b", "/503", "/503", "/200c", "/200b"})
}
