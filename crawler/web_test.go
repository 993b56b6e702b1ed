package crawler_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/mannerbot/mannerbot/crawler"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// An answer is what a fake server does with a request.
type answer struct {
	status int // zero means 200
	header http.Header
	body   string
	takes  time.Duration
	err    error
}

type route func(*http.Request) answer

func (a answer) route() route { return func(*http.Request) answer { return a } }

func status(code int, header ...string) route {
	a := answer{status: code, header: http.Header{}}
	for pair := range slices.Chunk(header, 2) {
		a.header.Add(pair[0], pair[1])
	}
	return a.route()
}

func text(body string) route {
	return answer{body: body, header: http.Header{"Content-Type": {"text/plain"}}}.route()
}

func html(body string, header ...string) route {
	a := status(200, append(header, "Content-Type", "text/html")...)(nil)
	a.body = body
	return a.route()
}

func links(hrefs ...string) route {
	body := ""
	for _, href := range hrefs {
		body += `<a href="` + href + `">`
	}
	return html(body)
}

func moved(to string) route { return status(301, "Location", to) }

// sequence serves its routes in turn, and then keeps to the last.
func sequence(routes ...route) route {
	return func(r *http.Request) answer {
		next := routes[0]
		if len(routes) > 1 {
			routes = routes[1:]
		}
		return next(r)
	}
}

type hit struct {
	url        string
	start, end time.Time
	header     http.Header
	answer     answer
}

// A web is a transport that stands for many servers, and notes what they see. It touches no network.
// A URL without a route is an empty page, unless it is one of the well-known files.
type web struct {
	mu     sync.Mutex
	routes map[string]route
	hits   []*hit
	// fleet is set if runs overlap, so that one can queue another's failure again.
	fleet bool
}

const site = "http://a.test"

// newWeb takes routes by URL, or by path for the usual site.
func newWeb(routes map[string]route) *web {
	w := &web{routes: map[string]route{}}
	for url, route := range routes {
		w.routes[whole(url)] = route
	}
	return w
}

func whole(url string) string {
	if strings.HasPrefix(url, "/") {
		return site + url
	}
	return url
}

func (w *web) RoundTrip(r *http.Request) (*http.Response, error) {
	w.mu.Lock()
	route := w.routes[r.URL.String()]
	switch {
	case route != nil:
	case slices.Contains([]string{"/robots.txt", "/sitemap.xml", "/.well-known/tdmrep.json"}, r.URL.Path):
		route = status(404)
	default:
		route = links()
	}
	h := &hit{url: r.URL.String(), start: time.Now(), header: r.Header, answer: route(r)}
	w.hits = append(w.hits, h)
	w.mu.Unlock()

	a := h.answer
	select {
	case <-time.After(a.takes):
	case <-r.Context().Done():
		a.err = r.Context().Err()
	}
	w.mu.Lock()
	h.end, h.answer = time.Now(), a
	w.mu.Unlock()
	if a.err != nil {
		return nil, a.err
	}
	return &http.Response{
		StatusCode: max(a.status, 200), Header: a.header.Clone(), Body: io.NopCloser(strings.NewReader(a.body)), ContentLength: -1,
	}, nil
}

// requests counts the requests so far. Unlike hits, it is safe to use during a run.
func (w *web) requests() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.hits)
}

// saw checks the requests since it was last called, in their order.
func (w *web) saw(t *testing.T, want string) {
	t.Helper()
	var urls []string
	for _, h := range w.hits {
		urls = append(urls, strings.TrimPrefix(h.url, site))
	}
	w.hits = nil
	if strings.Join(urls, " ") != want {
		t.Errorf("the servers saw\n%s\nwant\n%s", strings.Join(urls, " "), want)
	}
}

// times returns the seconds at which the requests began, counted from the first.
func (w *web) times() string {
	var seconds []string
	for _, h := range w.hits {
		seconds = append(seconds, fmt.Sprintf("%.3g", h.start.Sub(w.hits[0].start).Round(100*time.Millisecond).Seconds()))
	}
	return strings.Join(seconds, " ")
}

// A result is what one run told.
type result struct {
	*crawler.Summary
	err     error
	records map[string]crawler.Record
}

// crawl runs a crawler on the web, without a delay unless it has one, and checks that no URL is told of twice.
func (w *web) crawl(t *testing.T, c crawler.Crawler, seeds ...string) result {
	t.Helper()
	return w.crawlUntil(t.Context(), t, c, seeds...)
}

func (w *web) crawlUntil(ctx context.Context, t *testing.T, c crawler.Crawler, seeds ...string) result {
	t.Helper()
	r := result{records: map[string]crawler.Record{}}
	c.Transport = w
	if c.Delay == 0 {
		c.Delay = -1
	}
	c.OnRecord = func(_ context.Context, record crawler.Record) error {
		name := strings.TrimPrefix(record.URL, site)
		if earlier, twice := r.records[name]; twice && (!w.fleet || earlier.Outcome != crawler.Failed) {
			t.Errorf("%s is told of twice", name)
		}
		r.records[name] = record
		return nil
	}
	c.OnRecap = c.OnRecord
	if len(seeds) == 0 {
		seeds = []string{site}
	}
	r.Summary, r.err = c.Run(ctx, seeds...)
	return r
}

// is checks a record's outcome, and that its reason holds some words.
func (r result) is(t *testing.T, url string, outcome crawler.Outcome, words string) {
	t.Helper()
	if record := r.records[url]; record.Outcome != outcome || !strings.Contains(record.Reason, words) {
		t.Errorf("%.60s is %q (%s), want %q (%s); the run's error is %v", url, record.Outcome, record.Reason, outcome, words, r.err)
	}
}

// virtual runs a test on virtual time, which also fails it if a goroutine is left behind.
func virtual(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		synctest.Test(t, test)
	})
}
