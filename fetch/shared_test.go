package fetch

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/internal/pace"
)

func TestAGateThatServesForLong(t *testing.T) {
	inBubble(t, "a crawler shares its copy and its pace", func(t *testing.T) {
		const rules = "User-agent: *\nCrawl-delay: 3\nDisallow: /b"
		w := newWeb(pages{"http://a.test/robots.txt": redirect("/rules"), "http://a.test/rules": ok(rules)})
		gate := &Gate{Transport: w}
		mustGet(t, gate, "http://a.test/1")
		client := &http.Client{Transport: gate.Shared()}
		for _, path := range []string{"/robots.txt", "/rules"} {
			response, err := client.Get("http://a.test" + path)
			if err != nil {
				t.Fatal(err)
			}
			body, _ := io.ReadAll(response.Body)
			if response.Body.Close(); string(body) != rules || response.Request.URL.Path != "/rules" {
				t.Errorf("%s ends at %s with %q", path, response.Request.URL, body)
			}
		}
		w.want(t, "0s a.test/robots.txt", "1s a.test/rules", "4s a.test/1", "7s a.test/rules")
	})
	inBubble(t, "a long wait says when it ends", func(t *testing.T) {
		gate := &Gate{Transport: newWeb(pages{"http://a.test/": reply(http.StatusTooManyRequests, "", "Retry-After", "3600")})}
		mustGet(t, gate, "http://a.test/")
		if wait, ok := errors.AsType[*pace.WaitError](gate.Pause("http://a.test/x")); !ok || time.Until(wait.Until) != time.Hour {
			t.Errorf("got %v", wait)
		}
		if err := gate.Pause("http://b.test/"); err != nil {
			t.Error(err)
		}
	})
	inBubble(t, "robots.txt is not retried past MaxWait", func(t *testing.T) {
		w := newWeb(pages{"http://a.test/robots.txt": reply(http.StatusBadGateway, "")})
		wantError(t, &Gate{Transport: w, Delay: -1, MaxWait: 5 * time.Second}, "http://a.test/", ErrNoRules)
		w.want(t, "0s a.test/robots.txt", "1s a.test/robots.txt", "3s a.test/robots.txt")
	})
	inBubble(t, "idle hosts lose their copies, and keep their pace", func(t *testing.T) {
		large := ok("User-agent: *\nCrawl-delay: 60\n#" + strings.Repeat(".", 400<<10))
		w := newWeb(pages{})
		gate := &Gate{Transport: w}
		for i := range 100 {
			url := fmt.Sprintf("http://h%d.test/robots.txt", i)
			w.pages[url] = large
			if _, err := gate.Robots(t.Context(), url); err != nil {
				t.Fatal(err)
			}
		}
		mustGet(t, gate, "http://h99.test/", "http://h0.test/")
		if w.requests, w.times = w.requests[100:], w.times[100:]; gate.hosts.bytes > keptBytes {
			t.Errorf("it keeps %d bytes", gate.hosts.bytes)
		}
		w.want(t, "1m0s h99.test/", "1m0s h0.test/robots.txt", "2m0s h0.test/")
	})
}
