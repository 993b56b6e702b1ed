package crawler_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/frontier/postgres"
	"github.com/mannerbot/mannerbot/frontier/sqlite"
	"github.com/mannerbot/mannerbot/internal/pgtest"
)

// This file has what the tests of bots share.

// A journal gathers lines from any goroutine.
type journal struct {
	mu    sync.Mutex
	lines []string
}

// note adds a line of the words that are not empty, with URLs of the usual site as paths.
func (j *journal) note(words ...any) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = append(j.lines, strings.Join(strings.Fields(strings.ReplaceAll(fmt.Sprintln(words...), site, "")), " "))
}

// has checks the lines since it was last called, in any order.
func (j *journal) has(t *testing.T, want ...string) {
	t.Helper()
	slices.Sort(j.lines)
	slices.Sort(want)
	j.hasInOrder(t, want...)
}

func (j *journal) hasInOrder(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(j.lines, want) {
		t.Errorf("got\n%q, want\n%q", j.lines, want)
	}
	j.lines = nil
}

// A botTest is a web that notes each request but those for robots.txt, and a crawler on it that notes each page.
type botTest struct {
	crawler.Crawler
	web         *web
	sent, pages journal
	// headers are those to note with a request.
	headers []string
}

// newBotTest takes the requests to queue from each page, by its path and label.
func newBotTest(store frontier.Store, routes map[string]route, queue map[string][]crawler.Request) *botTest {
	b := &botTest{web: newWeb(routes)}
	b.Crawler = crawler.Crawler{Store: store, Transport: b, Delay: -1}
	b.OnPage = func(_ context.Context, page *crawler.Page) error {
		b.pages.note(page.Method, page.URL, page.Label, string(page.Data))
		for _, request := range queue[strings.TrimPrefix(page.URL, site)+page.Label] {
			if err := page.Queue(request); err != nil {
				return err
			}
		}
		return nil
	}
	return b
}

func (b *botTest) RoundTrip(r *http.Request) (*http.Response, error) {
	var body []byte
	if r.Body != nil {
		body, _ = io.ReadAll(r.Body)
	}
	words := []any{r.Method, r.URL, string(body)}
	for _, name := range b.headers {
		words = append(words, r.Header.Get(name))
	}
	if r.URL.Path != "/robots.txt" {
		b.sent.note(words...)
	}
	response, err := b.web.RoundTrip(r)
	if err == nil {
		response.Request = r
	}
	return response, err
}

func (b *botTest) mustRun(t *testing.T, seeds ...string) *crawler.Summary {
	t.Helper()
	summary, err := b.Run(t.Context(), seeds...)
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

// runPageByPage starts a new run after each page.
func (b *botTest) runPageByPage(t *testing.T, seeds ...string) {
	t.Helper()
	b.MaxPages = 1
	for b.mustRun(t, seeds...).Queued > 0 {
		continue
	}
}

func (b *botTest) recordOf(t *testing.T, url string) crawler.Record {
	t.Helper()
	for record, err := range crawler.Records(t.Context(), b.Store, true) {
		if err != nil {
			t.Fatal(err)
		}
		if record.URL == whole(url) {
			return record
		}
	}
	t.Fatalf("%s has no record", url)
	return crawler.Record{}
}

func (b *botTest) ended(t *testing.T, url string, outcome crawler.Outcome, words string) {
	t.Helper()
	if record := b.recordOf(t, url); record.Outcome != outcome || !strings.Contains(record.Reason, words) {
		t.Errorf("%s is %q (%s), want %q (%s)", url, record.Outcome, record.Reason, outcome, words)
	}
}

type storeTests = map[string]func(*testing.T, frontier.Store)

// runOnEachStore gives each test a new store of each sort.
func runOnEachStore(t *testing.T, tests storeTests) {
	runAll := func(t *testing.T, open func(*testing.T) frontier.Store) {
		for name, test := range tests {
			t.Run(name, func(t *testing.T) { test(t, open(t)) })
		}
	}
	t.Run("memory", func(t *testing.T) {
		runAll(t, func(*testing.T) frontier.Store { return &frontier.Memory{} })
	})
	t.Run("SQLite", func(t *testing.T) {
		runAll(t, func(t *testing.T) frontier.Store { return openSQLiteIn(t, t.TempDir()) })
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		server, jobs := pgtest.Start(t), 0
		runAll(t, func(t *testing.T) frontier.Store {
			jobs++
			store, err := postgres.Open(t.Context(), server.URL, fmt.Sprint("job", jobs))
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { store.Close() })
			return store
		})
	})
}

func openSQLiteIn(t *testing.T, folder string) *sqlite.Store {
	t.Helper()
	store, err := sqlite.Open(filepath.Join(folder, "state.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	return store
}
