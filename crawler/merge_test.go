package crawler_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
)

// Links and a bot's requests race for the same URLs, on several hosts, with overlapping requests in two runs at once.
func TestEachRequestArrivesOnce(t *testing.T) {
	t.Parallel()
	tests := storeTests{}
	for seed := range uint64(3) {
		tests[fmt.Sprint("seed ", seed)] = func(t *testing.T, store frontier.Store) {
			const pages = 40
			random := rand.New(rand.NewPCG(seed, 0))
			urlOf := func(page int) string { return fmt.Sprintf("http://h%d.test/%d", page%3, page) }
			routes, queue := map[string]route{}, queues{}
			var want []string
			for page := range pages {
				routes[urlOf(page)] = links(urlOf((page+1)%pages), urlOf(random.IntN(pages)))
				var requests []crawler.Request
				for range 3 {
					request := crawler.Request{URL: urlOf(random.IntN(pages)), Label: fmt.Sprint("label", random.IntN(2))}
					requests, want = append(requests, request), append(want, request.URL+" "+request.Label)
				}
				// A request may take a link's place, so the page queues the same under any label.
				for _, label := range []string{"", "label0", "label1"} {
					queue[urlOf(page)+label] = requests
				}
			}
			b := newBotTest(store, routes, queue)
			b.Scope, b.PerHost = crawler.ScopeAny, 4
			var runs sync.WaitGroup
			for range 2 {
				runs.Go(func() {
					if _, err := b.Run(t.Context(), urlOf(0)); err != nil {
						t.Error(err)
					}
				})
			}
			runs.Wait()
			b.pages.lines = slices.DeleteFunc(b.pages.lines, func(line string) bool { return !strings.Contains(line, "label") })
			slices.Sort(want)
			b.pages.has(t, slices.Compact(want)...)
		}
	}
	runOnEachStore(t, tests)
}
