package crawler_test

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/frontier/sqlite"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// A watchedStore shows a test each offer, and lets it change each commit.
type watchedStore struct {
	frontier.Store
	onOffer  func(frontier.Offer)
	onCommit func([]frontier.Update)
}

func (s *watchedStore) Lease(ctx context.Context, ask frontier.Ask) (frontier.Offer, error) {
	if s.onCommit != nil {
		s.onCommit(ask.Updates)
	}
	offer, err := s.Store.Lease(ctx, ask)
	if s.onOffer != nil {
		s.onOffer(offer)
	}
	return offer, err
}

func (s *watchedStore) Commit(ctx context.Context, updates []frontier.Update) (frontier.Receipt, error) {
	if s.onCommit != nil {
		s.onCommit(updates)
	}
	return s.Store.Commit(ctx, updates)
}

func TestMemoryLearnsOnlyWhatIsCommitted(t *testing.T) {
	virtual(t, "a seed's move whose commit is stale", func(t *testing.T) {
		w := newWeb(map[string]route{"/": moved("http://b.test/"), "http://b.test/": links("/next")})
		memory, refused := &frontier.Memory{}, false
		store := &watchedStore{Store: memory, onCommit: func(updates []frontier.Update) {
			for i, update := range updates {
				if update.Token != 0 && update.Job != nil && !refused {
					updates[i].Token, refused = -1, true
				}
			}
		}}
		r := w.crawl(t, crawler.Crawler{Store: store})
		r.is(t, "http://b.test/next", crawler.Fetched, "")

		job, err := stored.ReadJob(t.Context(), store, 0)
		if !refused || err != nil || !slices.Equal(job.Moved, []string{"b.test"}) {
			t.Errorf("refused: %t; the state has the moves %q, %v", refused, job.Moved, err)
		}
	})
}

func TestSlowCallbacks(t *testing.T) {
	virtual(t, "a slow OnRecord lets no lease lapse", func(t *testing.T) {
		const lease = 3 * time.Second
		w := newWeb(map[string]route{"http://b.test/": answer{takes: 20 * time.Second}.route()})
		store := &frontier.Memory{}
		c := crawler.Crawler{Store: store, Transport: w, Delay: -1, Lease: lease}
		c.OnRecord = func(ctx context.Context, record crawler.Record) error {
			if record.URL != site+"/" {
				return nil
			}
			time.Sleep(4 * lease)
			offer, err := store.Lease(ctx, frontier.Ask{Hosts: 1, TTL: lease, Holder: "another"})
			if len(offer.Leases) > 0 {
				t.Errorf("%s was free while a request to it was under way", offer.Leases[0].Host.Name)
			}
			return err
		}
		if summary, err := c.Run(t.Context(), site, "http://b.test"); err != nil || summary.Fetched != 2 {
			t.Errorf("%+v, %v", summary, err)
		}
	})

	virtual(t, "a stuck OnRecord stops new leases", func(t *testing.T) {
		const pages = 5000
		w := newWeb(map[string]route{"/": links(series("/%d", pages)...)})
		var first sync.Once
		c := crawler.Crawler{Transport: w, Delay: -1}
		c.OnRecord = func(context.Context, crawler.Record) error {
			first.Do(func() {
				time.Sleep(time.Hour)
				if fetched := w.requests(); fetched > pages/2 {
					t.Errorf("%d pages were fetched while none was taken", fetched)
				}
			})
			return nil
		}
		if summary, err := c.Run(t.Context(), site); err != nil || summary.Fetched != pages+1 {
			t.Errorf("%+v, %v", summary, err)
		}
	})
}

func series(format string, count int) (texts []string) {
	for i := range count {
		texts = append(texts, fmt.Sprintf(format, i))
	}
	return texts
}

func TestMemoryHasABudget(t *testing.T) {
	t.Run("a refresh's leases carry no old page", func(t *testing.T) {
		w := newWeb(map[string]route{"/": links("/a", "/b")})
		file, err := sqlite.Open(filepath.Join(t.TempDir(), "state.db"))
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		store := &watchedStore{Store: file}
		w.crawl(t, crawler.Crawler{Store: store, KeepBodies: true})

		lent := 0
		store.onOffer = func(offer frontier.Offer) {
			for _, lease := range offer.Leases {
				lent += len(lease.Entries)
				if slices.ContainsFunc(lease.Entries, func(e frontier.Entry) bool { return e.Previous.Body != nil }) {
					t.Error("a lease has an old body")
				}
			}
		}
		r := w.crawl(t, crawler.Crawler{Store: store, Refresh: true})
		if lent < 3 || r.records["/a"].Change != crawler.Unchanged {
			t.Errorf("%d entries were lent, and /a is %+v", lent, r.records["/a"])
		}
	})

	for name, test := range map[string]struct {
		page   string
		parses bool
	}{
		"large bodies wait": {page: strings.Repeat("word ", 1<<20)},
		"large trees wait":  {page: strings.Repeat("<br>", 50_000), parses: true},
	} {
		virtual(t, name, func(t *testing.T) {
			const hosts = 12
			seeds, routes := series("http://h%d.test/", hosts), map[string]route{}
			for _, seed := range seeds {
				routes[seed] = answer{body: test.page, header: http.Header{"Content-Type": {"text/html"}}}.route()
			}
			var mu sync.Mutex
			var held, most int
			hold := func(change int) {
				mu.Lock()
				defer mu.Unlock()
				held += change
				most = max(most, held)
			}
			onPage := func(_ context.Context, page *crawler.Page) (err error) {
				if test.parses {
					_, err = page.Document()
				}
				hold(1)
				time.Sleep(time.Second)
				hold(-1)
				return err
			}
			r := newWeb(routes).crawl(t, crawler.Crawler{OnPage: onPage}, seeds...)
			if r.Fetched != hosts || most > hosts/2 {
				t.Errorf("%d of %d pages were held at once; %+v", most, hosts, r.Summary)
			}
		})
	}
}

func TestAnUnknownKindIsAnError(t *testing.T) {
	virtual(t, "and stays queued", func(t *testing.T) {
		w, store := newWeb(nil), &frontier.Memory{}
		odd := frontier.Entry{Key: site + "/odd", URL: site + "/odd", Host: "a.test", Data: stored.Encode(stored.Task{Kind: "odd"})}
		if _, err := store.Commit(t.Context(), []frontier.Update{{Found: []frontier.Entry{odd}}}); err != nil {
			t.Fatal(err)
		}
		r := w.crawl(t, crawler.Crawler{Store: store})
		if r.err == nil || !strings.Contains(r.err.Error(), `unknown kind "odd"`) || r.Queued == 0 {
			t.Errorf("%+v, %v", r.Summary, r.err)
		}
	})
}
