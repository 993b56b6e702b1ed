package crawler_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
)

func numbered(n int) (paths []string) {
	for i := range n {
		paths = append(paths, fmt.Sprint("/", i))
	}
	return paths
}

func TestFaults(t *testing.T) {
	virtual(t, "a page gets three tries behind the others, and more in the next run", func(t *testing.T) {
		w := newWeb(map[string]route{
			"/": links("/bad", "/gone", "/ok"), "/gone": status(404), "/bad": sequence(status(500), status(502), status(500), links()),
		})
		c := crawler.Crawler{Store: &frontier.Memory{}}
		w.crawl(t, c).is(t, "/bad", crawler.Failed, "tried 3 times")
		w.saw(t, "/robots.txt / /bad /gone /ok /bad /bad")
		w.crawl(t, c).is(t, "/bad", crawler.Fetched, "")
		w.saw(t, "/bad")
	})
	virtual(t, "broken pages on a sound host do not park it", func(t *testing.T) {
		w := newWeb(map[string]route{
			"/": links(numbered(7)...), "/1": status(503), "/3": status(503), "/5": answer{takes: time.Hour}.route(),
		})
		r := w.crawl(t, crawler.Crawler{})
		r.is(t, "/5", crawler.Failed, "within 30s")
		if r.Failed != 3 || r.Parked != nil {
			t.Errorf("%+v", r.Summary)
		}
	})
	virtual(t, "an outage pauses the host, parks it, and costs no page", func(t *testing.T) {
		down := true
		routes := map[string]route{"/": links(numbered(20)...)}
		for _, path := range numbered(20) {
			routes[path] = func(r *http.Request) answer {
				if down {
					return answer{err: io.ErrUnexpectedEOF}
				}
				return links()(r)
			}
		}
		w, c := newWeb(routes), crawler.Crawler{Store: &frontier.Memory{}}
		r := w.crawl(t, c)
		if w.times() != "0 0 0 0 1 3 7 15" || r.Failed != 0 || r.Queued != 20 ||
			len(r.Parked) != 1 || !strings.Contains(r.Parked[0].Why, "cut short") {
			t.Fatalf("requests at %s; %+v", w.times(), r.Summary)
		}
		down = false
		r = w.crawl(t, c)
		if r.Fetched != 21 || r.Parked != nil {
			t.Errorf("%+v", r.Summary)
		}
	})
	virtual(t, "a parked host is tried again while other work remains", func(t *testing.T) {
		down := status(503)
		w := newWeb(map[string]route{
			"/robots.txt": sequence(down, down, down, down, down, down, status(404)), "http://b.test/": links(numbered(30)...),
			"http://b.test/robots.txt": text("User-agent: *\nCrawl-delay: 10\n"),
		})
		w.crawl(t, crawler.Crawler{}, site, "http://b.test").is(t, "/", crawler.Fetched, "")
	})
	virtual(t, "a wait beyond the limit parks the host and is never shortened", func(t *testing.T) {
		w := newWeb(map[string]route{"/": sequence(status(429, "Retry-After", "3600"), links())})
		c := crawler.Crawler{Store: &frontier.Memory{}}
		for range 2 {
			if r := w.crawl(t, c); len(r.Parked) != 1 || !strings.Contains(r.Parked[0].Why, "Retry-After") {
				t.Fatalf("%+v", r.Summary)
			}
		}
		time.Sleep(55 * time.Minute)
		w.crawl(t, c)
		if w.times() != "0 0 3.6e+03" {
			t.Errorf("requests at %s", w.times())
		}
	})
	virtual(t, "limits and panics cost one record each", func(t *testing.T) {
		long := "/" + strings.Repeat("x", 9000)
		w := newWeb(map[string]route{"/": links("/big", "/a/a/a/a", "/panic", "/ok", long), "/big": text(strings.Repeat("x", 20001))})
		r := w.crawl(t, crawler.Crawler{MaxBytes: 20000, OnPage: func(_ context.Context, p *crawler.Page) error {
			if strings.HasSuffix(p.URL, "/panic") {
				panic("oops")
			}
			return nil
		}})
		r.is(t, "/big", crawler.Skipped, "too large")
		r.is(t, "/a/a/a/a", crawler.Skipped, "trap")
		r.is(t, long[:8193-len(site)], crawler.Skipped, "longer than")
		r.is(t, "/panic", crawler.Failed, "oops")
		r.is(t, "/ok", crawler.Fetched, "")
	})
}

func TestRedirects(t *testing.T) {
	virtual(t, "come back once with a cookie", func(t *testing.T) {
		w := newWeb(map[string]route{
			"/": door(status(302, "Location", "/gate")), "/gate": status(302, "Location", "/", "Set-Cookie", "in=1"),
		})
		r := w.crawl(t, crawler.Crawler{})
		w.saw(t, "/robots.txt / /gate /")
		r.is(t, "/", crawler.Fetched, "")
		r.is(t, "/gate", crawler.Redirect, "")
	})
	virtual(t, "may add a session id", func(t *testing.T) {
		w := newWeb(map[string]route{"/": status(302, "Location", "/?PHPSESSID=1"), "/?PHPSESSID=1": links("/?PHPSESSID=2")})
		w.crawl(t, crawler.Crawler{}).is(t, "/", crawler.Fetched, "")
		w.saw(t, "/robots.txt / /?PHPSESSID=1")
	})
	virtual(t, "do not fetch robots.txt again", func(t *testing.T) {
		w := newWeb(map[string]route{"/": links("/old"), "/old": moved("/robots.txt")})
		w.crawl(t, crawler.Crawler{}).is(t, "/old", crawler.Redirect, "no page")
		w.saw(t, "/robots.txt / /old")
	})
	virtual(t, "end in a loop, at ten, or without a Location", func(t *testing.T) {
		routes := map[string]route{
			"/": links("/ping", "/self", "/0", "/nowhere", "/sloppy"), "/ping": moved("/pong"), "/pong": moved("/ping"),
			"/self": status(302, "Location", "/self", "Set-Cookie", "a=1"), "/nowhere": status(302), "/sloppy": moved("/50%off"),
		}
		for i, path := range numbered(20) {
			routes[path] = moved(fmt.Sprint("/", i+1))
		}
		r := newWeb(routes).crawl(t, crawler.Crawler{})
		r.is(t, "/pong", crawler.Failed, "loop")
		r.is(t, "/self", crawler.Failed, "loop")
		r.is(t, "/10", crawler.Failed, "more than 10")
		r.is(t, "/nowhere", crawler.Failed, "Location")
		r.is(t, "/50%25off", crawler.Fetched, "")
	})
}

func TestSitemaps(t *testing.T) {
	index := func(urls ...string) route {
		return html("<sitemapindex><sitemap><loc>" + strings.Join(urls, "</loc></sitemap><sitemap><loc>") +
			"</loc></sitemap></sitemapindex>")
	}
	virtual(t, "nest five deep, may list themselves, and count as far as they can be read", func(t *testing.T) {
		w := newWeb(map[string]route{
			"/sitemap.xml": index("/sitemap.xml", "/2", "/torn"), "/2": index("/3"), "/3": index("/4"), "/4": index("/5"),
			"/5":    index("/6"),
			"/torn": text("<urlset><url><loc>kept</loc></url><url><loc>http://b.test/</loc></url><url><loc>/cu"),
		})
		r := w.crawl(t, crawler.Crawler{Sitemaps: true})
		w.saw(t, "/robots.txt / /sitemap.xml /2 /torn /3 /kept /4 /5")
		r.is(t, "/5", crawler.Fetched, "nested more than 5")
		r.is(t, "/torn", crawler.Failed, "")
	})
	virtual(t, "may have parts on another host, which stays out of scope", func(t *testing.T) {
		w := newWeb(map[string]route{"/sitemap.xml": index("http://b.test/map"), "http://b.test/map": text(site + "/1\nhttp://b.test/2\n")})
		w.crawl(t, crawler.Crawler{Sitemaps: true})
		w.saw(t, "/robots.txt / /sitemap.xml http://b.test/robots.txt http://b.test/map /1")
	})
	virtual(t, "leave no record where none was promised", func(t *testing.T) {
		if r := newWeb(nil).crawl(t, crawler.Crawler{Sitemaps: true}); len(r.records) != 1 {
			t.Errorf("the records are %v", r.records)
		}
	})
	virtual(t, "that are guessed cost no page if they redirect to one", func(t *testing.T) {
		w := newWeb(map[string]route{"/sitemap.xml": moved("/about"), "/about": links("/1")})
		w.crawl(t, crawler.Crawler{Sitemaps: true}).is(t, "/1", crawler.Fetched, "")
	})
	for way, named := range map[string]route{
		"directly": text("Sitemap: /blog"), "by a redirect": text("Sitemap: /old"), "by an index": text("Sitemap: /index"),
	} {
		virtual(t, "cost no page that is named as one "+way, func(t *testing.T) {
			w := newWeb(map[string]route{
				"/robots.txt": named, "/old": moved("/blog"), "/index": index("/blog", "http://a.test/out"),
				"/": links("/1"), "/1": links("/blog"), "/blog": links("/post"), "/out": links("/never"),
			})
			var pages pageList
			r := w.crawl(t, crawler.Crawler{Sitemaps: true, Exclude: []*regexp.Regexp{regexp.MustCompile("/out")}, OnPage: pages.add})
			r.is(t, "/blog", crawler.Fetched, "is a web page")
			slices.Sort(pages.urls)
			if pages.String() != "/ /1 /blog /post" {
				t.Errorf("OnPage got %s", &pages)
			}
		})
	}
	virtual(t, "can be seeds", func(t *testing.T) {
		w := newWeb(map[string]route{"/list": text(site + "/1\n")})
		w.crawl(t, crawler.Crawler{}, site+"/list").is(t, "/1", crawler.Fetched, "")
	})
}
