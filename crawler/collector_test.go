package crawler_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gocolly/colly/v2"
	"github.com/gocolly/colly/v2/storage"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/frontier"
)

// A collyTest is a botTest whose collector visits every link, and notes its pages and errors.
type collyTest struct {
	*botTest
	log bytes.Buffer
}

func newCollyTest(store frontier.Store, routes map[string]route, options ...colly.CollectorOption) *collyTest {
	b := &collyTest{botTest: newBotTest(store, routes, nil)}
	b.OnPage, b.Collector, b.Logger = nil, colly.NewCollector(options...), slog.New(slog.NewTextHandler(&b.log, nil))
	b.watch(b.Collector, "")
	b.Collector.OnHTML("a[href]", func(e *colly.HTMLElement) { _ = e.Request.Visit(e.Attr("href")) })
	return b
}

func (b *collyTest) watch(c *colly.Collector, name string) {
	c.OnResponse(func(r *colly.Response) { b.pages.note(name, r.Request.URL, r.Ctx.Get("note")) })
	c.OnError(func(r *colly.Response, _ error) { b.pages.note(name, "error", r.StatusCode, r.Ctx.Get("note")) })
}

// addDetailClone returns a clone that visits the sources of the collector's pictures.
func (b *collyTest) addDetailClone() *colly.Collector {
	detail := b.Collector.Clone()
	b.watch(detail, "detail")
	b.Collector.OnHTML("img", func(e *colly.HTMLElement) { _ = detail.Visit(e.Request.AbsoluteURL(e.Attr("src"))) })
	return detail
}

func (b *collyTest) warnedOnce(t *testing.T, words ...string) {
	t.Helper()
	for _, word := range words {
		if strings.Count(b.log.String(), word) != 1 {
			t.Errorf("the log should say %q once:\n%s", word, &b.log)
		}
	}
}

func zipped(text string) string {
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()
	return buffer.String()
}

func served(contentType, body string) route {
	return answer{body: body, header: http.Header{"Content-Type": {contentType}}}.route()
}

// collyBots each act the same on plain colly and on a crawler. They give their site, and set their callbacks.
var collyBots = map[string]struct {
	routes map[string]route
	build  func(b *collyTest, c *colly.Collector)
}{
	"domains, filters and depth": {
		map[string]route{
			"/": links("/1", "/no", "/away", "http://b.test/", "http://c.test/", "#top"), "/1": links("/2", "/"), "/2": links("/3"),
			"/away": moved("http://c.test/moved"),
		},
		func(_ *collyTest, c *colly.Collector) {
			c.AllowedDomains, c.MaxDepth = []string{"a.test", "b.test"}, 3
			c.DisallowedURLFilters = []*regexp.Regexp{regexp.MustCompile("no$")}
		},
	},
	"OnRequest runs once, and may abort or set headers": {
		map[string]route{"/": links("/1", "/1", "/abort", "/abort", "/near", "/far"), "/1": links("/"),
			"/near": moved("/2"), "/far": moved("http://b.test/")},
		func(b *collyTest, c *colly.Collector) {
			b.headers = []string{"Authorization", "X-All", "X-Late", "Accept"}
			c.Headers = &http.Header{"X-All": {"all"}}
			c.OnRequest(func(r *colly.Request) {
				b.pages.note("asking", r.URL, r.Depth, r.Method)
				r.Headers.Set("Authorization", "key"+r.URL.Path)
				if r.URL.Path == "/abort" {
					r.Abort()
				}
			})
			c.OnRequestHeaders(func(r *colly.Request) { r.Headers.Set("X-Late", "late") })
		},
	},
	"OnRequest adds to the query": {
		map[string]route{"/?key=k": links("/1")},
		func(_ *collyTest, c *colly.Collector) {
			c.OnRequest(func(r *colly.Request) { r.URL.RawQuery = "key=k" })
		},
	},
	"Ctx, ID and charset reach the reply": {
		map[string]route{"/": html("<img src=/old>"), "/old": moved("/new"), "/new": html("<p>\xe4\xe0")},
		func(b *collyTest, c *colly.Collector) {
			c.OnHTML("img", func(e *colly.HTMLElement) {
				ctx := colly.NewContext()
				ctx.Put("note", "kept")
				_ = c.Request(http.MethodGet, site+e.Attr("src"), nil, ctx, nil)
			})
			c.OnRequest(func(r *colly.Request) {
				r.ResponseCharacterEncoding = "windows-1251"
				r.Ctx.Put("id", r.ID)
				r.Ctx.Put("first", r.URL.Path)
			})
			c.OnHTML("p", func(e *colly.HTMLElement) {
				b.pages.note(e.Text, e.Request.Ctx.Get("first"), e.Request.Ctx.GetAny("id") == e.Request.ID)
			})
		},
	},
	"forms and cookies": {
		map[string]route{"/": html("<form>", "Set-Cookie", "a=1"), "/post": status(303, "Location", "/done")},
		func(b *collyTest, c *colly.Collector) {
			b.headers = []string{"Cookie"}
			c.OnHTML("form", func(e *colly.HTMLElement) {
				b.pages.note(c.Cookies(site), c.SetCookies(site, []*http.Cookie{{Name: "b", Value: "2"}}))
				_ = e.Request.Post("/post", map[string]string{"q": "tea"})
				_ = e.Request.PostRaw("/raw", []byte("raw"))
				_ = c.Head(site + "/head")
			})
		},
	},
	"no cookies": {
		map[string]route{"/": html("<a href=/1>", "Set-Cookie", "a=1")},
		func(b *collyTest, c *colly.Collector) {
			b.headers = []string{"Cookie"}
			c.DisableCookies()
		},
	},
	"error statuses": {
		map[string]route{"/": links("/404", "/204"), "/404": answer{status: 404, body: "lost"}.route(), "/204": status(204)},
		func(b *collyTest, c *colly.Collector) {
			c.OnError(func(r *colly.Response, err error) { b.pages.note(r.Request.URL, string(r.Body), err) })
			c.OnScraped(func(r *colly.Response) { b.pages.note("scraped", r.Request.URL) })
		},
	},
	"a sitemap is the bot's to read": {
		map[string]route{
			"/":         served("text/xml", `<sitemapindex><sitemap><loc>http://a.test/1.xml.gz</loc></sitemap></sitemapindex>`),
			"/1.xml.gz": served("application/gzip", zipped(`<urlset><url><loc>/1</loc></url><url><loc>/2</loc></url></urlset>`)),
		},
		func(_ *collyTest, c *colly.Collector) {
			c.OnXML("(//loc)[1]", func(e *colly.XMLElement) { _ = e.Request.Visit(e.Text) })
		},
	},
	"a listed clone": {
		map[string]route{"/": html("<a href=/2></a><img src=/a>"), "/2": html("<img src=/a><img src=/b>"), "/a": links("/never")},
		func(b *collyTest, _ *colly.Collector) { b.Clones = append(b.Clones, b.addDetailClone()) },
	},
	"a clone that is not listed": {
		map[string]route{"/": html("<img src=/a><img src=/a><img src=/b>"), "/b": moved("/c")},
		func(b *collyTest, _ *colly.Collector) { b.addDetailClone() },
	},
	"a body that is cut": {
		map[string]route{"/": links("/1", "/2")},
		func(_ *collyTest, c *colly.Collector) { c.MaxBodySize = 16 },
	},
}

func TestACollectorActsAsInColly(t *testing.T) {
	t.Parallel()
	tests := storeTests{}
	for name, bot := range collyBots {
		tests[name] = func(t *testing.T, store frontier.Store) {
			plain, ours := newCollyTest(nil, bot.routes), newCollyTest(store, bot.routes)
			bot.build(plain, plain.Collector)
			plain.Collector.WithTransport(plain)
			if err := plain.Collector.Visit(site + "/"); err != nil {
				t.Fatal(err)
			}
			bot.build(ours, ours.Collector)
			ours.mustRun(t, site)
			ours.sent.has(t, plain.sent.lines...)
			ours.pages.has(t, plain.pages.lines...)
		}
	}
	runOnEachStore(t, tests)
}

func TestACollectorResumes(t *testing.T) {
	t.Parallel()
	routes := map[string]route{
		"/": html("<img src=/a><a href=/2>"), "/2": moved("/3"),
		"/3": html("<img src=/a><img src=/b><a href=/4></a><a href=/>"), "/4": links("/5"),
	}
	runOnEachStore(t, storeTests{"with a new collector after each page": func(t *testing.T, store frontier.Store) {
		var pages journal
		for queued := 1; queued > 0; {
			b := newCollyTest(store, routes, colly.MaxDepth(3), colly.Async())
			b.Clones, b.MaxPages = []*colly.Collector{b.addDetailClone()}, 1
			b.Collector.OnResponse(func(r *colly.Response) { r.Ctx.Put("note", "from"+r.Request.URL.Path) })
			queued = b.mustRun(t, site).Queued
			pages.lines = append(pages.lines, b.pages.lines...)
		}
		pages.has(t, "/", "detail /a", "/3 from/", "detail /b", "/4 from/3")
	}})
}

func TestACollectorGainsManners(t *testing.T) {
	virtual(t, "robots.txt, pace and retries", func(t *testing.T) {
		b := newCollyTest(nil, map[string]route{
			"/robots.txt": text("User-agent: mybot\nDisallow: /no\nCrawl-delay: 5"),
			"/":           html("<img src=/no1><img src=/side><a href=/no2></a><a href=/flaky>"), "/flaky": sequence(status(500), links()),
		}, colly.UserAgent("mybot/1.0"))
		refusals := 0
		b.Collector.OnError(func(_ *colly.Response, err error) {
			if errors.Is(err, colly.ErrRobotsTxtBlocked) {
				refusals++
			}
		})
		b.addDetailClone()
		b.headers = []string{"User-Agent"}
		b.mustRun(t, site)
		b.sent.hasInOrder(t, "GET / mybot/1.0", "GET /side mybot/1.0", "GET /flaky mybot/1.0", "GET /flaky mybot/1.0")
		b.pages.has(t, "/", "detail error 0", "detail /side", "error 0", "/flaky")
		b.warnedOnce(t, "not in Clones")
		if times := b.web.times(); refusals != 1 || !strings.HasPrefix(times, "0 5 10 15 2") {
			t.Errorf("there were %d refusals, and the times are %s", refusals, times)
		}
	})
	virtual(t, "a query from OnRequest is judged too", func(t *testing.T) {
		b := newCollyTest(&frontier.Memory{}, map[string]route{
			"/robots.txt": text("User-agent: *\nDisallow: /*?"), "/": links("/query", "/host"),
		})
		b.Collector.OnRequest(func(r *colly.Request) {
			switch r.URL.Path {
			case "/query":
				r.URL.RawQuery = "a"
			case "/host":
				r.URL.Host = "b.test"
			}
		})
		b.mustRun(t, site)
		b.sent.has(t, "GET /")
		b.ended(t, "/query", crawler.Blocked, "")
		b.ended(t, "/host", crawler.Failed, "another site")
	})
	virtual(t, "noindex and nofollow", func(t *testing.T) {
		b := newCollyTest(nil, map[string]route{
			"/":  html(`<meta name=robots content=noindex><p>secret<a href=/1></a><a href=/2></a><a href=/no rel=nofollow></a>`),
			"/1": html(`<p>open<a href=/no></a>`, "X-Robots-Tag", "nofollow"), "/2": html(`<p>secret`, "X-Robots-Tag", "noindex"),
		})
		b.Collector.OnHTML("p", func(e *colly.HTMLElement) { b.pages.note(e.Text) })
		b.mustRun(t, site)
		b.pages.has(t, "/", "/1", "/2", "open")
		b.warnedOnce(t, "says noindex")
	})
	t.Run("what OnRequest sets is not stored", func(t *testing.T) {
		b := newCollyTest(nil, map[string]route{"/?key=hunter2": links("/1"), "/1?key=hunter2": moved("/2")})
		b.Collector.Headers = &http.Header{"X-Key": {"hunter2"}}
		b.Collector.OnRequest(func(r *colly.Request) {
			r.Headers.Set("Authorization", "hunter2")
			r.URL.RawQuery = "key=hunter2"
		})
		b.Login = func(context.Context, *http.Client) error {
			return b.Collector.Clone().Post(site+"/login", map[string]string{"password": "hunter2"})
		}
		mustKeepSecret(t, b.botTest)
		b.pages.has(t, "/?key=hunter2", "/2")
	})
}

func TestACollectorLosesNothing(t *testing.T) {
	virtual(t, "a page whose clone was cut off stays queued", func(t *testing.T) {
		store, routes := &frontier.Memory{}, map[string]route{"/": html("<img src=/a>"), "/a": answer{takes: 10 * time.Second}.route()}
		b := newCollyTest(store, routes)
		b.addDetailClone()
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		if _, err := b.Run(ctx, site); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatal(err)
		}
		b = newCollyTest(store, routes)
		b.addDetailClone()
		b.mustRun(t)
		b.pages.has(t, "/", "detail /a")
	})
	virtual(t, "a page that waits for the callbacks stays queued", func(t *testing.T) {
		b := newCollyTest(&frontier.Memory{}, map[string]route{"/": html("<p>"), "http://b.test/": answer{takes: time.Second}.route()})
		b.web.routes[site+"/robots.txt"] = answer{status: 404, takes: time.Second / 2}.route()
		b.Collector.OnHTML("p", func(*colly.HTMLElement) { time.Sleep(3 * time.Second) })
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		_, _ = b.Run(ctx, site, "http://b.test")
		b.pages.has(t, "/")
		b.mustRun(t)
		b.pages.has(t, "http://b.test/")
	})
	virtual(t, "the next run asks again about an aborted request", func(t *testing.T) {
		b := newCollyTest(&frontier.Memory{}, map[string]route{"/": links("/1")})
		b.Collector.OnRequest(func(r *colly.Request) {
			if len(b.pages.lines) == 1 {
				r.Abort()
			}
		})
		b.mustRun(t, site)
		b.pages.has(t, "/")
		b.ended(t, "/1", crawler.Skipped, "aborted")
		b.mustRun(t)
		b.pages.has(t, "/1")
	})
	virtual(t, "a panic or a bad link costs one page", func(t *testing.T) {
		b := newCollyTest(nil, map[string]route{
			"/": links("/panic", "mailto:a@a.test", "http://a.test:0/", "http://-/\x7f", "/last"), "/panic": html("<p>"),
		})
		b.Collector.AllowedDomains = []string{"a.test"}
		b.Collector.OnHTML("p", func(*colly.HTMLElement) { panic("a bug") })
		b.mustRun(t, site)
		if last := b.pages.lines[len(b.pages.lines)-1]; last != "/last" {
			t.Errorf("the pages are %q", b.pages.lines)
		}
	})
	t.Run("a file that unzips without end is an error", func(t *testing.T) {
		b := newCollyTest(nil, map[string]route{
			"/": links("/file"), "/file": served("application/gzip", strings.Repeat(zipped(strings.Repeat("x", 1<<20)), 51)),
		})
		b.mustRun(t, site)
		b.pages.has(t, "/", "error 0")
	})
	virtual(t, "what cannot be carried is logged once", func(t *testing.T) {
		b := newCollyTest(nil, map[string]route{"/": links("/1", "/2")})
		b.Collector.OnRequest(func(r *colly.Request) {
			r.Headers.Set("User-Agent", "other")
			r.Ctx.Put("count", 1)
		})
		b.mustRun(t, site)
		b.warnedOnce(t, "cannot set User-Agent", "key=count")
	})
	virtual(t, "a visit outside the callbacks ends the run", func(t *testing.T) {
		b := newCollyTest(nil, nil)
		b.Login = func(context.Context, *http.Client) error { return b.Collector.Visit(site + "/stray") }
		if _, err := b.Run(t.Context(), site); err == nil || !strings.Contains(err.Error(), "a.test/stray outside its callbacks") {
			t.Error(err)
		}
	})
}

func TestARefreshGivesACollectorEveryPageWhole(t *testing.T) {
	b := newCollyTest(&frontier.Memory{}, map[string]route{"/": html("<a href=/old>", "Etag", `"1"`), "/old": moved("/new")})
	b.headers = []string{"If-None-Match"}
	for _, b.Refresh = range []bool{false, true} {
		b.mustRun(t, site)
		b.sent.has(t, "GET /", "GET /old", "GET /new")
		b.pages.has(t, "/", "/new")
	}
}

func TestACollectorsLimitsHold(t *testing.T) {
	virtual(t, "timeout", func(t *testing.T) {
		b := newCollyTest(nil, map[string]route{"/": answer{takes: time.Minute}.route()})
		b.Collector.SetRequestTimeout(2 * time.Minute)
		b.mustRun(t, site)
		b.pages.has(t, "/")
	})
	for name, raise := range map[string]func(*collyTest){
		"MaxBodySize": func(b *collyTest) { b.Collector.MaxBodySize = 0 },
		"MaxBytes":    func(b *collyTest) { b.MaxBytes = 11 << 20 },
	} {
		t.Run(name, func(t *testing.T) {
			b := newCollyTest(nil, map[string]route{"/": text(strings.Repeat("x", 10<<20) + "end")})
			b.Collector.OnResponse(func(r *colly.Response) { b.pages.note(string(r.Body[10<<20:])) })
			raise(b)
			b.mustRun(t, site)
			b.pages.has(t, "/", "end")
		})
	}
}

func TestACollectorIsGivenBack(t *testing.T) {
	b := newCollyTest(nil, nil)
	b.Collector.OnRequest(func(r *colly.Request) { b.pages.note("asking", r.URL) })
	b.mustRun(t, site)
	b.Collector.WithTransport(b)
	first, second := b.Collector.Visit(site+"/1"), b.Collector.Visit(site+"/1")
	if _, isRepeat := errors.AsType[*colly.AlreadyVisitedError](second); first != nil || !isRepeat {
		t.Error(first, second)
	}
	b.pages.hasInOrder(t, "asking /", "/", "asking /1", "/1")
}

func TestWhatACollectorCannotHaveIsRefusedByName(t *testing.T) {
	type ownStorage struct{ storage.InMemoryStorage }
	for name, set := range map[string]func(*collyTest, *colly.Collector){
		"Limit":         func(_ *collyTest, c *colly.Collector) { _ = c.Limit(&colly.LimitRule{DomainGlob: "*"}) },
		"SetProxy":      func(_ *collyTest, c *colly.Collector) { c.SetProxyFunc(nil) },
		"WithTransport": func(b *collyTest, c *colly.Collector) { c.WithTransport(b) },
		"SetStorage":    func(_ *collyTest, c *colly.Collector) { _ = c.SetStorage(&ownStorage{}) },
		"SetRedirectHandler": func(_ *collyTest, c *colly.Collector) {
			c.SetRedirectHandler(func(*http.Request, []*http.Request) error { return nil })
		},
		"AllowURLRevisit": func(_ *collyTest, c *colly.Collector) { c.AllowURLRevisit = true },
		"MaxRequests":     func(_ *collyTest, c *colly.Collector) { c.MaxRequests = 1 },
		"CheckHead":       func(_ *collyTest, c *colly.Collector) { c.CheckHead = true },
		"TraceHTTP":       func(_ *collyTest, c *colly.Collector) { c.TraceHTTP = true },
		"CacheDir": func(b *collyTest, c *colly.Collector) {
			b.Clones = []*colly.Collector{c.Clone()}
			b.Clones[0].CacheDir = "cache"
		},
		"AllowedDomains":     func(_ *collyTest, c *colly.Collector) { c.AllowedDomains = []string{"b.test"} },
		"fetch.NewCollector": func(b *collyTest, _ *colly.Collector) { b.Collector = fetch.NewCollector() },
		"not ready":          func(b *collyTest, _ *colly.Collector) { b.Collector = &colly.Collector{} },
		"no clone":           func(b *collyTest, _ *colly.Collector) { b.Clones = []*colly.Collector{colly.NewCollector()} },
		"listed twice":       func(b *collyTest, c *colly.Collector) { b.Clones = []*colly.Collector{c} },
		"no Collector":       func(b *collyTest, c *colly.Collector) { b.Collector, b.Clones = nil, []*colly.Collector{c} },
	} {
		b := newCollyTest(nil, nil)
		set(b, b.Collector)
		if _, err := b.Run(t.Context(), site); !errors.Is(err, crawler.ErrSettings) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
		b.sent.has(t)
	}
}
