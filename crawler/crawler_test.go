package crawler_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
)

// A pageList notes the pages that OnPage gets.
type pageList struct {
	mu   sync.Mutex
	urls []string
}

func (l *pageList) add(_ context.Context, page *crawler.Page) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.urls = append(l.urls, strings.TrimPrefix(page.URL, site))
	return nil
}

func (l *pageList) String() string { return strings.Join(l.urls, " ") }

func TestABot(t *testing.T) {
	virtual(t, "is polite with no settings", func(t *testing.T) {
		w := newWeb(map[string]route{"/": links("/1")})
		if _, err := (&crawler.Crawler{Transport: w}).Run(t.Context(), site); err != nil || w.times() != "0 1 2" {
			t.Errorf("requests at %s; %v", w.times(), err)
		}
	})
	virtual(t, "filters, adds and reads pages, breadth first", func(t *testing.T) {
		w := newWeb(map[string]route{
			"/":  html(`<meta charset=latin1><h1>caf` + "\xe9" + `</h1><a href=/1></a><a href=/no></a><a href=/x.zip></a><a href=/2>`),
			"/1": links("/deep"),
		})
		r := w.crawl(t, crawler.Crawler{
			Exclude: []*regexp.Regexp{regexp.MustCompile(`\.zip$`)},
			Follow:  func(_ context.Context, link crawler.Link) (bool, error) { return link.URL != site+"/no", nil },
			OnPage: func(_ context.Context, page *crawler.Page) error {
				document, err := page.Document()
				if err != nil || page.Depth > 0 {
					return err
				}
				page.Set("heading", document.Find("h1").Text())
				return page.Add("2", 5)
			},
		})
		w.saw(t, "/robots.txt / /2 /1 /deep")
		if r.records["/"].Fields["heading"] != "café" {
			t.Errorf("the record is %+v", r.records["/"])
		}
	})
	virtual(t, "that fails keeps its page, and one that stops does not get it again", func(t *testing.T) {
		w, c, broken := newWeb(map[string]route{"/": links("/1")}), crawler.Crawler{Store: &frontier.Memory{}}, errors.New("broken")
		c.OnPage = func(context.Context, *crawler.Page) error { return broken }
		if r := w.crawl(t, c); !errors.Is(r.err, broken) {
			t.Errorf("the error is %v", r.err)
		}
		c.OnPage = func(context.Context, *crawler.Page) error { return crawler.ErrStop }
		if r := w.crawl(t, c); r.err != nil || r.Stopped != crawler.StoppedByCaller {
			t.Errorf("%+v, %v", r.Summary, r.err)
		}
		w.crawl(t, c)
		w.saw(t, "/robots.txt / / /1")
	})
	virtual(t, "that is slow slows the crawl, and loses no lease", func(t *testing.T) {
		w := newWeb(map[string]route{"/": links("/1", "/2")})
		w.crawl(t, crawler.Crawler{OnPage: func(context.Context, *crawler.Page) error {
			time.Sleep(time.Minute)
			return nil
		}})
		if w.times() != "0 0 60 120" {
			t.Errorf("requests at %s", w.times())
		}
	})
}

func TestStopping(t *testing.T) {
	slow := map[string]route{"/": links("/1", "/2"), "/1": answer{takes: 10 * time.Second}.route()}
	virtual(t, "at MaxTime finishes the request under way", func(t *testing.T) {
		r := newWeb(slow).crawl(t, crawler.Crawler{MaxTime: time.Second})
		r.is(t, "/1", crawler.Fetched, "")
		if r.Stopped != crawler.StoppedByMaxTime || r.Queued != 1 {
			t.Errorf("%+v", r.Summary)
		}
	})
	virtual(t, "by the context abandons it", func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		began := time.Now()
		r := newWeb(slow).crawlUntil(ctx, t, crawler.Crawler{})
		if !errors.Is(r.err, context.DeadlineExceeded) || r.Queued != 2 || time.Since(began) != time.Second {
			t.Errorf("%+v, %v, after %s", r.Summary, r.err, time.Since(began))
		}
	})
	virtual(t, "at MaxPages is exact, however many requests overlap", func(t *testing.T) {
		routes := map[string]route{"/": links(numbered(30)...)}
		for i, path := range numbered(30) {
			routes[path] = answer{takes: time.Second, status: []int{200, 404}[i%2]}.route()
		}
		r := newWeb(routes).crawl(t, crawler.Crawler{MaxPages: 7, PerHost: 8})
		if r.Fetched != 7 || r.Stopped != crawler.StoppedByMaxPages {
			t.Errorf("%+v", r.Summary)
		}
	})
}

func TestDepth(t *testing.T) {
	virtual(t, "loses no URL that a shorter route finds late", func(t *testing.T) {
		w := newWeb(map[string]route{
			"/": links("/1"), "/1": links("/2"), "/2": moved("/hub"), "/hub": links("/leaf"), "/leaf": links("/far"),
			"http://b.test/": answer{takes: 9 * time.Second, body: `<html><a href="http://a.test/2">`}.route(),
		})
		r := w.crawl(t, crawler.Crawler{MaxDepth: 2}, site, "http://b.test")
		r.is(t, "/leaf", crawler.Fetched, "")
		if r.Fetched != 5 || len(w.hits) != 8 {
			t.Errorf("%+v after %d requests", r.Summary, len(w.hits))
		}
	})
	virtual(t, "can be raised in a later run, and is otherwise inherited", func(t *testing.T) {
		w, store := newWeb(map[string]route{"/": links("/1"), "/1": links("/2")}), &frontier.Memory{}
		for _, depth := range []int{-1, 0, 1, 0} {
			w.crawl(t, crawler.Crawler{Store: store, MaxDepth: depth})
		}
		w.saw(t, "/robots.txt / /1")
	})
}

func TestRefresh(t *testing.T) {
	virtual(t, "marks each record, and needs no body for an unchanged page", func(t *testing.T) {
		tagged := func(r *http.Request) answer {
			if r.Header.Get("If-None-Match") == `"1"` {
				return answer{status: 304}
			}
			return html(`<title>Home</title><a href=/same></a><a href=/edit></a><a href=/gone>`, "ETag", `"1"`)(r)
		}
		w := newWeb(map[string]route{"/": tagged, "/edit": sequence(links(), html("<a href=/new>New</a>")), "/gone": sequence(links(), status(410))})
		c := crawler.Crawler{Store: &frontier.Memory{}}
		w.crawl(t, c)
		time.Sleep(time.Minute)
		w.hits, c.Refresh, c.MaxPages = nil, true, 2
		w.crawl(t, c)
		c.MaxPages = 0
		r := w.crawl(t, c)
		if w.hits[1].answer.status != 304 || r.records["/"].Title != "Home" {
			t.Errorf("the home page is %+v after a %d", r.records["/"], w.hits[1].answer.status)
		}
		w.saw(t, "/robots.txt / /same /edit /gone /new")
		for url, want := range map[string]crawler.Change{
			"/": crawler.Unchanged, "/same": crawler.Unchanged, "/edit": crawler.Changed, "/gone": crawler.Gone, "/new": crawler.New,
		} {
			if got := r.records[url].Change; got != want {
				t.Errorf("%s is %s, want %s", url, got, want)
			}
		}
	})
}

func TestRefusals(t *testing.T) {
	used := &frontier.Memory{}
	newWeb(nil).crawl(t, crawler.Crawler{Store: used, Agent: "own"})
	for words, c := range map[string]crawler.Crawler{
		"cannot go on as other":  {Store: used, Agent: "other"},
		"cannot be paced":        {Store: used, PaceByDomain: true},
		"cannot have the scope":  {Agent: "Googlebot", Scope: crawler.ScopeAny},
		"not crawled as":         {Agent: "Google-Extended"},
		"brings its own":         {Agent: "GPTBot", UserAgent: "x"},
		"may not set User-Agent": {Header: http.Header{"user-agent": {"x"}}},
		"HTTP does not allow":    {Header: http.Header{"A": {"b\r\nC: d"}}},
		"line break":             {Contact: "a\nb"},
		"under a millisecond":    {Delay: 2},
		"negative":               {Workers: -1},
	} {
		w := newWeb(nil)
		r := w.crawl(t, c)
		if r.Summary != nil || !errors.Is(r.err, crawler.ErrSettings) || !strings.Contains(fmt.Sprint(r.err), words) || w.hits != nil {
			t.Errorf("want %q, got %v after %d requests", words, r.err, len(w.hits))
		}
	}
}

func TestPaceByDomain(t *testing.T) {
	virtual(t, "makes one host of all subdomains", func(t *testing.T) {
		w := newWeb(nil)
		w.crawl(t, crawler.Crawler{Delay: time.Second, PaceByDomain: true}, "http://x.a.test", "http://y.a.test")
		if w.times() != "0 1 2 3" {
			t.Errorf("requests at %s", w.times())
		}
	})
}
