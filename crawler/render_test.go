package crawler_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/rendering"
)

// A fakeBrowser asks for all of a page's scripts at once. Their bodies, joined, are the rendered page.
type fakeBrowser struct {
	// crashes is how many more pages crash it.
	crashes atomic.Int32
	started atomic.Bool
	// missing is its error if it is not installed.
	missing error
}

var scriptTag = regexp.MustCompile(`<script src="([^"]*)"`)

func (b *fakeBrowser) Find() error { return b.missing }

func (b *fakeBrowser) Start(context.Context, *slog.Logger) error {
	b.started.Store(true)
	return b.missing
}

func (b *fakeBrowser) Render(ctx context.Context, page rendering.Page) (result rendering.Result, err error) {
	if b.crashes.Add(-1) >= 0 {
		return result, rendering.ErrCrashed
	}
	tags := scriptTag.FindAllSubmatch(page.Body, -1)
	replies, errs := make([]rendering.Response, len(tags)), make([]error, len(tags))
	var loading sync.WaitGroup
	for i, tag := range tags {
		loading.Go(func() {
			replies[i], errs[i] = page.Fetch(ctx, rendering.Request{Method: http.MethodGet, URL: whole(string(tag[1]))})
		})
		time.Sleep(time.Millisecond) // They keep their order.
	}
	loading.Wait()
	result.DOM = []byte{}
	for i, tag := range tags {
		switch status := replies[i].Status; {
		case errors.Is(errs[i], rendering.ErrBlocked):
			result.Blocked = append(result.Blocked, whole(string(tag[1])))
		case errs[i] != nil:
			result.Incomplete = errs[i].Error()
			result.Failed = append(result.Failed, rendering.Failure{
				URL: whole(string(tag[1])), Why: result.Incomplete, IsPassing: errors.Is(errs[i], rendering.ErrPassing),
			})
		case status >= http.StatusBadRequest:
			result.Failed = append(result.Failed, rendering.Failure{
				URL: whole(string(tag[1])), Status: status, Why: fmt.Sprint("a script answered ", status), IsPassing: status == 503,
			})
		case string(replies[i].Body) == "throw":
			result.ScriptError, replies[i].Body = "TypeError", nil
		case string(replies[i].Body) == "reload":
			result.Reloads, result.HasSetCookie = true, true
		}
		result.DOM = append(result.DOM, replies[i].Body...)
	}
	if len(result.DOM) == 0 {
		result.DOM = page.Body
	}
	return result, ctx.Err()
}

func scriptTags(urls ...string) (tags string) {
	for _, url := range urls {
		tags += `<script src="` + url + `"></script>`
	}
	return tags
}

// app is a page that is empty without its scripts.
func app(scripts ...string) route { return html(`<div id="app"></div>` + scriptTags(scripts...)) }

func renderer() crawler.Crawler {
	return crawler.Crawler{Render: crawler.RenderAlways, Browser: &fakeBrowser{}}
}

func always(gap time.Duration) func(string, *hit) time.Duration {
	return func(string, *hit) time.Duration { return gap }
}

func TestScriptsPassTheGate(t *testing.T) {
	virtual(t, "they are judged and paced on every host", func(t *testing.T) {
		rules := text("User-agent: *\nDisallow: /private\nCrawl-delay: 2")
		w := newWeb(map[string]route{
			"/robots.txt": rules, "http://cdn.test/robots.txt": rules,
			"/": app("/private.js", "/a.js", "http://cdn.test/private.js", "http://cdn.test/b.js",
				"http://cdn.test/c.js"),
			"/a.js":                text(`<title>Drawn</title>`),
			"http://cdn.test/b.js": status(429, "Retry-After", "30"),
			"http://cdn.test/c.js": text(`<a href="/next">`),
		})
		r := w.crawl(t, renderer())
		keptPace(t, w, always(2*time.Second))
		w.hits = slices.DeleteFunc(w.hits, func(h *hit) bool { return h.url == site+"/a.js" })
		w.saw(t, "/robots.txt / http://cdn.test/robots.txt http://cdn.test/b.js http://cdn.test/c.js /next")
		got := r.records["/"]
		if !got.Rendered || got.Title != "Drawn" ||
			!slices.Equal(got.BlockedResources, []string{site + "/private.js", "http://cdn.test/private.js"}) {
			t.Errorf("the record is %+v", got)
		}
	})
	virtual(t, "a host that cannot be asked costs only the script", func(t *testing.T) {
		for words, rules := range map[string]route{"503": status(503), "too long": text("User-agent: *\nCrawl-delay: 86400")} {
			w := newWeb(map[string]route{"/": app("http://cdn.test/a.js"), "http://cdn.test/robots.txt": rules})
			w.crawl(t, renderer()).is(t, "/", crawler.Fetched, words)
			if slices.ContainsFunc(w.hits, func(h *hit) bool { return strings.HasSuffix(h.url, ".js") }) {
				t.Errorf("%s: the script was requested", words)
			}
		}
	})
	virtual(t, "a public page reaches no private address", func(t *testing.T) {
		w := newWeb(map[string]route{"/": app("http://127.0.0.1/a.js")})
		w.crawl(t, renderer()).is(t, "/", crawler.Fetched, "127.0.0.1")
		w.saw(t, "/robots.txt /")
	})
	virtual(t, "the user's login stays with its own site's pages", func(t *testing.T) {
		w := newWeb(map[string]route{"/": app("/own.js", "http://b.test/foreign.js")})
		c := renderer()
		c.Header = http.Header{"Authorization": {"secret"}}
		w.crawl(t, c, site, "http://b.test")
		got := map[string]string{}
		for _, h := range w.hits {
			got[h.url] = h.header.Get("Authorization")
		}
		if foreign, asked := got["http://b.test/foreign.js"]; !asked || foreign != "" || got[site+"/own.js"] != "secret" {
			t.Errorf("the requests had %v", got)
		}
	})
}

func TestTagsHoldWhoeverSaysThem(t *testing.T) {
	const none, drawn = `<meta name=robots content=none>`, `<title>Secret</title><a href="/next">`
	for name, routes := range map[string]map[string]route{
		"the server's page": {"/": html(none + scriptTags("/a.js")), "/a.js": text(drawn)},
		"a header":          {"/": html(scriptTags("/a.js"), "X-Robots-Tag", "none"), "/a.js": text(drawn)},
		"the rendered page": {"/": app("/a.js"), "/a.js": text(none + drawn)},
	} {
		virtual(t, name, func(t *testing.T) {
			w, c := newWeb(routes), renderer()
			c.KeepBodies, c.Assets = true, true
			got := w.crawl(t, c).records["/"]
			if !got.NoIndex || !got.NoFollow || got.Title != "" || got.Body != nil || got.DOM != nil {
				t.Errorf("the record is %+v", got)
			}
			w.saw(t, "/robots.txt / /a.js")
		})
	}
}

func TestRenderModes(t *testing.T) {
	article := html(strings.Repeat("Garlic goes in before the frost. ", 40) + `<a href="/app"></a>` + scriptTags("/extra.js"))
	routes := map[string]route{"/": article, "/app": app("/app.js"), "/app.js": text(`<a href="/next">`)}
	virtual(t, "auto renders only an empty page", func(t *testing.T) {
		w, browser := newWeb(routes), &fakeBrowser{}
		w.crawl(t, crawler.Crawler{Render: crawler.RenderAuto, Browser: browser, MaxDepth: -1})
		w.saw(t, "/robots.txt /")
		if browser.started.Load() {
			t.Error("the browser was started for a page that has its text")
		}
		w.crawl(t, crawler.Crawler{Render: crawler.RenderAuto, Browser: browser})
		w.saw(t, "/robots.txt / /app /app.js /next")
	})
	virtual(t, "a plain crawl counts the empty pages", func(t *testing.T) {
		w, browser := newWeb(routes), &fakeBrowser{}
		if r := w.crawl(t, crawler.Crawler{Browser: browser}); r.NeedScripts != 1 || browser.started.Load() {
			t.Errorf("%d pages need scripts, and the browser was started: %t", r.NeedScripts, browser.started.Load())
		}
	})
	virtual(t, "no browser is said before any request", func(t *testing.T) {
		missing := errors.New("install one")
		for _, mode := range []crawler.RenderMode{crawler.RenderAlways, crawler.RenderAuto} {
			w := newWeb(routes)
			if r := w.crawl(t, crawler.Crawler{Render: mode, Browser: &fakeBrowser{missing: missing}}); !errors.Is(r.err, missing) {
				t.Errorf("%s: the error is %v", mode, r.err)
			}
			w.saw(t, "")
		}
	})
	virtual(t, "a route in a fragment is a page, and a heading is not", func(t *testing.T) {
		w := newWeb(map[string]route{
			"/": app("/app.js"), "/app.js": text(`<a href="#/"><a href="#/a"><a href="#/a?id=top"><a href="#top">`),
		})
		r := w.crawl(t, renderer())
		r.is(t, "/#/a", crawler.Fetched, "")
		if len(r.records) != 2 {
			t.Errorf("the records are %v", r.records)
		}
	})
}

func TestARenderThatIsCutShort(t *testing.T) {
	virtual(t, "a crash costs a try", func(t *testing.T) {
		w, browser := newWeb(nil), &fakeBrowser{}
		c := crawler.Crawler{Render: crawler.RenderAlways, Browser: browser}
		browser.crashes.Store(1)
		w.crawl(t, c).is(t, "/", crawler.Fetched, "")
		w.saw(t, "/robots.txt / /")
		browser.crashes.Store(100)
		w.crawl(t, c).is(t, "/", crawler.Failed, "the browser crashed (tried 3 times)")
	})
	virtual(t, "a stop does not wait for a slow page, and leaves it queued", func(t *testing.T) {
		w, c := newWeb(map[string]route{"/": app(series("/%d.js", 30)...)}), renderer()
		c.Store, c.Delay, c.MaxTime = &frontier.Memory{}, time.Second, 5*time.Second
		began := time.Now()
		if r := w.crawl(t, c); r.err != nil || len(r.records) > 0 || time.Since(began) > 10*time.Second {
			t.Errorf("it ended after %s with %v and the records %v", time.Since(began), r.err, r.records)
		}
		c.MaxTime = 0
		w.crawl(t, c).is(t, "/", crawler.Fetched, "")
		keptPace(t, w, always(time.Second))
	})
}

// TestHostsThatNeedEachOther has every page of three hosts ask the next host for something.
func TestHostsThatNeedEachOther(t *testing.T) {
	const pages = 12
	hosts := []string{"http://a.test", "http://b.test", "http://c.test"}
	for _, delay := range []time.Duration{-1, time.Second} {
		for _, processes := range []int{1, 3} {
			virtual(t, fmt.Sprintf("%d processes at a delay of %s", processes, max(delay, 0)), func(t *testing.T) {
				w := newWeb(nil)
				var seeds []string
				for i, host := range hosts {
					w.routes[host+"/api"] = answer{body: "<title>Drawn</title>", takes: 100 * time.Millisecond}.route()
					for _, url := range series(host+"/%d", pages) {
						page := app(hosts[(i+1)%len(hosts)] + "/api")(nil)
						page.takes = 100 * time.Millisecond
						w.routes[url], seeds = page.route(), append(seeds, url)
					}
				}
				c := renderer()
				c.Store, c.Delay, c.Workers = &frontier.Memory{}, delay, 1
				var fleet sync.WaitGroup
				for range processes {
					fleet.Go(func() { w.crawl(t, c, seeds...) })
				}
				fleet.Wait()
				drawn := 0
				for record, err := range crawler.Records(t.Context(), c.Store, false) {
					if err != nil || record.Title != "Drawn" {
						t.Fatalf("got %+v, %v", record, err)
					}
					drawn++
				}
				if drawn != len(seeds) {
					t.Errorf("%d of %d pages were drawn", drawn, len(seeds))
				}
				if delay > 0 {
					keptPace(t, w, always(delay))
				}
			})
		}
	}
}

func TestAScriptWithAPassingFault(t *testing.T) {
	rendering := func() crawler.Crawler {
		return crawler.Crawler{Store: &frontier.Memory{}, Render: crawler.RenderAuto, Browser: &fakeBrowser{}, Text: crawler.PlainText}
	}
	virtual(t, "is tried again, also by the next run", func(t *testing.T) {
		down := status(503)
		w, c := newWeb(map[string]route{"/": app("/app.js"), "/app.js": sequence(down, down, down, down, text("<a href=/1>"))}), rendering()
		w.crawl(t, c).is(t, "/", crawler.Fetched, "answered 503")
		w.crawl(t, c).is(t, "/1", crawler.Fetched, "")
	})
	virtual(t, "costs a refresh no content", func(t *testing.T) {
		w, c := newWeb(map[string]route{"/": app("/app.js"), "/app.js": sequence(text("<p>Leek"), status(503))}), rendering()
		w.crawl(t, c)
		for range 2 {
			if got := w.refresh(t, c); got.Change != crawler.Unknown || got.Text != "Leek" {
				t.Errorf("the page is %s, with the text %q", got.Change, got.Text)
			}
		}
	})
}

func TestWhatScriptsDraw(t *testing.T) {
	virtual(t, "can be a change, with no text to compare", func(t *testing.T) {
		w := newWeb(map[string]route{"/": app("/app.js"), "/app.js": sequence(text("12"), text("12"), text("14"))})
		c := crawler.Crawler{Store: &frontier.Memory{}, Render: crawler.RenderAuto, Browser: &fakeBrowser{}}
		w.crawl(t, c)
		if first, second := w.refresh(t, c).Change, w.refresh(t, c).Change; first != crawler.Unchanged || second != crawler.Changed {
			t.Errorf("the refreshes say %s and %s", first, second)
		}
	})
	virtual(t, "keeps its routes for a greater depth", func(t *testing.T) {
		w := newWeb(map[string]route{"/": app("/app.js"), "/app.js": text(`<a href="#/about">`)})
		c := crawler.Crawler{Store: &frontier.Memory{}, Render: crawler.RenderAuto, Browser: &fakeBrowser{}, MaxDepth: -1}
		w.crawl(t, c)
		c.MaxDepth = 1
		w.crawl(t, c).is(t, "/#/about", crawler.Fetched, "")
	})
}

func TestAPageThatCannotBeDrawnKeepsItsContent(t *testing.T) {
	article := text("<p>" + strings.Repeat("Leeks like frost. ", 40))
	for name, c := range map[string]struct {
		data, widget route
		isKept       bool
	}{
		"its data is refused":          {data: status(403), isKept: true},
		"beside the site's own menu":   {data: status(403), widget: article, isKept: true},
		"its script is gone":           {data: status(404), isKept: true},
		"its script throws":            {data: text("throw"), isKept: true},
		"a widget that breaks is none": {data: text("<p>" + strings.Repeat("Kale likes it too. ", 40)), widget: status(403)},
	} {
		virtual(t, name, func(t *testing.T) {
			w := newWeb(map[string]route{"/": app("/data", "http://cdn.test/widget"), "/data": article, "http://cdn.test/widget": text("")})
			bot := renderer()
			bot.Store, bot.Text = &frontier.Memory{}, crawler.PlainText
			w.crawl(t, bot)
			w.routes[site+"/data"], bot.Refresh = c.data, true
			if c.widget != nil {
				w.routes["http://cdn.test/widget"] = c.widget
			}
			for range 2 {
				got := w.crawl(t, bot).records["/"]
				if strings.Contains(got.Text, "Leeks") != c.isKept || (got.Change == crawler.Unknown) != c.isKept {
					t.Errorf("it is %s (%s), with %.30q", got.Change, got.Reason, got.Text)
				}
			}
		})
	}
}

func TestAPageIsRenderedOnceIfItsCDNHasNoRules(t *testing.T) {
	virtual(t, "robots.txt answers 503", func(t *testing.T) {
		w := newWeb(map[string]route{"/": app("http://cdn.test/app.js"), "http://cdn.test/robots.txt": status(503)})
		w.crawl(t, renderer()).is(t, "/", crawler.Fetched, "503")
		w.hits = slices.DeleteFunc(w.hits, func(h *hit) bool { return strings.HasSuffix(h.url, "robots.txt") })
		w.saw(t, "/")
	})
}

func TestAPageThatSetsACookieAndReloads(t *testing.T) {
	virtual(t, "is requested again", func(t *testing.T) {
		w := newWeb(map[string]route{"/": sequence(app("/zone.js"), html("<title>Leeks</title>")), "/zone.js": text("reload")})
		if got := w.crawl(t, renderer()).records["/"]; got.Title != "Leeks" || got.Reason != "" {
			t.Errorf("the record is %+v", got)
		}
	})
	virtual(t, "three times at most", func(t *testing.T) {
		w := newWeb(map[string]route{"/": app("/z"), "/z": text("reload")})
		w.crawl(t, renderer()).is(t, "/", crawler.Fetched, "still reloaded")
		w.saw(t, "/robots.txt / /z / /z / /z / /z")
	})
}
