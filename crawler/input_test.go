package crawler_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
)

func TestScopePath(t *testing.T) {
	for name, c := range map[string]struct {
		seed   string
		routes map[string]route
		saw    string
	}{
		"is a file's folder": {
			"/d/v2/i.html", map[string]route{"/d/v2/i.html": links("a", "/d/v20/", "/d/v2/%2e%2e/v1")}, "/d/v2/i.html /d/v2/a",
		},
		"is where a seed without a slash leads": {"/d", map[string]route{"/d": moved("/d/"), "/d/": links("a", "/blog")}, "/d /d/ /d/a"},
		"binds redirects":                       {"/d/", map[string]route{"/d/": links("a"), "/d/a": moved("/blog")}, "/d/ /d/a"},
		"has any spelling": {
			"/~café/", map[string]route{"/~caf%C3%A9/": links("/%7Ecaf%c3%a9/a", "/")}, "/~caf%C3%A9/ /%7Ecaf%c3%a9/a",
		},
	} {
		virtual(t, name, func(t *testing.T) {
			w := newWeb(c.routes)
			w.crawl(t, crawler.Crawler{Scope: crawler.ScopePath}, site+c.seed)
			w.saw(t, "/robots.txt "+c.saw)
		})
	}
}

func TestIgnoreParams(t *testing.T) {
	virtual(t, "holds for seeds, links, redirects and the next run", func(t *testing.T) {
		w := newWeb(map[string]route{"/": links("/a?utm_a=1&id=1", "/a?id=1&utm_b=2", "/old"), "/old": moved("/new?utm_c=3")})
		store := &frontier.Memory{}
		w.crawl(t, crawler.Crawler{Store: store, IgnoreParams: []string{"utm_*"}, MaxPages: 1}, site+"/?utm_d=4")
		w.crawl(t, crawler.Crawler{Store: store})
		w.saw(t, "/robots.txt / /a?id=1 /old /new")
	})
}

func TestForget(t *testing.T) {
	for name, c := range map[string]struct {
		typo   string
		routes map[string]route
	}{
		"a page that is not there": {site + "/typo", map[string]route{"/typo": status(404)}},
		"a host that is parked":    {"http://typo.test/", map[string]route{"http://typo.test/robots.txt": status(503)}},
	} {
		virtual(t, name, func(t *testing.T) {
			w, store := newWeb(c.routes), &frontier.Memory{}
			w.crawl(t, crawler.Crawler{Store: store}, site, c.typo)
			w.hits = nil
			time.Sleep(time.Second)
			for _, next := range []crawler.Crawler{{Store: store, Forget: []string{c.typo}}, {Store: store, Refresh: true}} {
				if r := w.crawl(t, next); r.err != nil || len(r.records) != 1 || r.Parked != nil || r.Missed != nil || r.Queued != 0 {
					t.Errorf("%+v, %v", r.Summary, r.err)
				}
			}
			w.saw(t, "/robots.txt /")
		})
	}
	virtual(t, "names the seeds if the URL is none", func(t *testing.T) {
		w, store := newWeb(nil), &frontier.Memory{}
		w.crawl(t, crawler.Crawler{Store: store})
		r := w.crawl(t, crawler.Crawler{Store: store, Forget: []string{"b.test"}})
		if r.err == nil || !strings.Contains(r.err.Error(), site) {
			t.Error(r.err)
		}
	})
}

func TestTheUsersHeaderHidesNoRules(t *testing.T) {
	for name, partial := range map[string]int{"If-Modified-Since": 304, "if-none-match": 304, "Range": 206} {
		virtual(t, name, func(t *testing.T) {
			w := newWeb(map[string]route{"/": links("/shed", "/1"), "/robots.txt": func(r *http.Request) answer {
				if r.Header.Get(name) != "" {
					return answer{status: partial}
				}
				return text(shed)(r)
			}})
			w.crawl(t, crawler.Crawler{Header: http.Header{name: {"x"}}})
			w.saw(t, "/robots.txt / /1")
		})
	}
}
