package crawler_test

import (
	"net/http"
	"regexp"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
)

func typed(contentType, body string) route {
	return answer{body: body, header: http.Header{"Content-Type": {contentType}}}.route()
}

func TestAssets(t *testing.T) {
	picture := typed("image/png", "\x89PNG")
	virtual(t, "they come through the gate, beyond scope, filters and depth", func(t *testing.T) {
		w := newWeb(map[string]route{
			"/":                           html(`<a href=/next></a><link rel=stylesheet href=/old.css>`),
			"/old.css":                    moved("http://cdn.test/css/a.css"),
			"http://cdn.test/robots.txt":  text("User-agent: *\nDisallow: /private"),
			"http://cdn.test/css/a.css":   typed("text/css", `@import "a.css"; p { top: url(i.svg), url(/private.png) }`),
			"http://cdn.test/css/i.svg":   typed("image/svg+xml", `<svg><image href="/picture.png"/></svg>`),
			"http://cdn.test/picture.png": picture,
		})
		r := w.crawl(t,
			crawler.Crawler{Assets: true, MaxDepth: -1, Delay: time.Second, Exclude: []*regexp.Regexp{regexp.MustCompile(`css`)}})
		keptPace(t, w, always(time.Second))
		w.saw(t,
			"/robots.txt / /old.css http://cdn.test/robots.txt "+
				"http://cdn.test/css/a.css http://cdn.test/css/i.svg http://cdn.test/picture.png")
		r.is(t, "http://cdn.test/private.png", crawler.Blocked, "Disallow")
		for url, record := range r.records {
			if record.Asset != (url != "/") {
				t.Errorf("%s has Asset = %t", url, record.Asset)
			}
		}
	})
	virtual(t, "they go before further pages, and a withheld page brings none", func(t *testing.T) {
		w := newWeb(map[string]route{
			"/":       html(`<a href=/hidden></a><img src=/a.png>`),
			"/hidden": html(`<meta name=robots content=noindex><img src=/secret.png>`),
			"/a.png":  picture,
		})
		w.crawl(t, crawler.Crawler{Assets: true, Delay: time.Second})
		w.saw(t, "/robots.txt / /a.png /hidden")
	})
	virtual(t, "a dead host costs a second", func(t *testing.T) {
		w := newWeb(map[string]route{
			"/":                          html(`<img src=http://cdn.test/a.png><img src=http://cdn.test/b.png>`),
			"http://cdn.test/robots.txt": answer{status: http.StatusServiceUnavailable}.route(),
		})
		began := time.Now()
		r := w.crawl(t, crawler.Crawler{Assets: true, Delay: -1})
		w.saw(t, "/robots.txt / http://cdn.test/robots.txt http://cdn.test/robots.txt")
		r.is(t, "http://cdn.test/b.png", crawler.Failed, "503")
		if took := time.Since(began); took > 2*time.Second {
			t.Errorf("it took %s", took)
		}
	})
	virtual(t, "one that is a page counts as a page only in scope", func(t *testing.T) {
		w := newWeb(map[string]route{
			"/":                   html(`<embed src=/inner><embed src=http://b.test/outer><a href=/inner>`),
			"/inner":              links("/next"),
			"http://b.test/outer": html(`<a href=/no></a><img src=/no.png>`),
		})
		r := w.crawl(t, crawler.Crawler{Assets: true})
		r.is(t, "/next", crawler.Fetched, "")
		if len(r.records) != 4 || r.records["/inner"].Asset || !r.records["http://b.test/outer"].Asset {
			t.Errorf("the records are %v", r.records)
		}
	})
	virtual(t, "a refresh that adds them reads unchanged pages again", func(t *testing.T) {
		w := newWeb(map[string]route{"/a.png": picture, "/": func(r *http.Request) answer {
			if r.Header.Get("If-None-Match") != "" {
				return status(304)(r)
			}
			return html(`<img src=/a.png>`, "Etag", `"1"`)(r)
		}})
		store := &frontier.Memory{}
		w.crawl(t, crawler.Crawler{Store: store})
		time.Sleep(time.Minute)
		w.crawl(t, crawler.Crawler{Store: store, Refresh: true, Assets: true}).is(t, "/a.png", crawler.Fetched, "")
	})
	virtual(t, "a rendered page needs what its scripts loaded and drew", func(t *testing.T) {
		w := newWeb(map[string]route{
			// Only the fake browser takes a tag in a comment for a script, as a real one learns of a file from another script.
			"/":        html("<!--" + scriptTags("/data", "/missing") + "-->"),
			"/data":    text(`<img src=/drawn.png>`),
			"/missing": status(404), "/drawn.png": picture,
		})
		c := renderer()
		c.Assets = true
		r := w.crawl(t, c)
		if len(r.records) != 3 || !r.records["/data"].Asset || !r.records["/drawn.png"].Asset {
			t.Errorf("the records are %v", r.records)
		}
	})
}

func TestTrackersAreNoAssets(t *testing.T) {
	virtual(t, "on any host", func(t *testing.T) {
		w := newWeb(map[string]route{"/": html(`<script src=/matomo.js></script><img src="/matomo.php?rec=1"><img src=/leek.png>`)})
		w.crawl(t, crawler.Crawler{Assets: true})
		w.saw(t, "/robots.txt / /leek.png")
	})
}
