package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/gocolly/colly/v2"
	"github.com/gocolly/colly/v2/debug"

	"github.com/mannerbot/mannerbot/robots"
)

func collectorOn(w *web, options ...colly.CollectorOption) *colly.Collector {
	return (&Gate{Transport: w, Delay: -1}).NewCollector(options...)
}

func mustVisit(t *testing.T, c *colly.Collector, url string) {
	t.Helper()
	if err := c.Visit(url); err != nil {
		t.Error(err)
	}
}

func TestCollectorObeysItsGroupOnEveryHop(t *testing.T) {
	t.Setenv("COLLY_IGNORE_ROBOTSTXT", "yes")
	t.Setenv("COLLY_USER_AGENT", "other")
	const userAgent = "MyBot/1.0 (+https://example.com/)"
	for name, build := range map[string]func(*web) *colly.Collector{
		"an option": func(w *web) *colly.Collector { return collectorOn(w, colly.UserAgent(userAgent)) },
		"set later, with colly's own check on": func(w *web) *colly.Collector {
			c := collectorOn(w)
			c.UserAgent, c.IgnoreRobotsTxt = userAgent, false
			return c
		},
	} {
		inBubble(t, name, func(t *testing.T) {
			w := newWeb(pages{
				"http://a.test/robots.txt": ok("User-agent: mybot\nDisallow: /closed\nCrawl-delay: 3\n"),
				"http://a.test/":           redirect("/closed"),
			})
			err := build(w).Visit("http://a.test/")
			if _, ok := errors.AsType[*Refusal](err); !ok || !errors.Is(err, colly.ErrRobotsTxtBlocked) {
				t.Error(err)
			}
			w.want(t, "0s a.test/robots.txt", "3s a.test/")
			if sent := w.requests[0].UserAgent(); sent != userAgent {
				t.Errorf("the User-Agent was %q", sent)
			}
		})
	}
}

func TestCollectorNames(t *testing.T) {
	cases := map[string]string{
		colly.NewCollector().UserAgent:                                      "colly",
		"mybot/1.0 (like Googlebot)":                                        "mybot",
		"Mozilla/5.0 (compatible; Finder/2.0; +https://example.com/bot)":    "Finder",
		"Mozilla/5.0 (X11) AppleWebKit/537.36 NewsSpider/1.0":               "NewsSpider",
		"Mozilla/5.0 (X11) Firefox/130.0 (+https://example.com/robot.html)": "colly",
		"Mozilla/5.0 (compatible; Googlebot/2.1)":                           "Googlebot",
		"???": "colly",
	}
	for _, known := range robots.Agents() {
		// Some bots send the header of one that is listed before them.
		if known.UserAgent != "" && cases[known.UserAgent] == "" {
			cases[known.UserAgent] = append(known.Tokens, known.Name)[0]
		}
	}
	for userAgent, name := range cases {
		w := newWeb(pages{"http://a.test/robots.txt": ok("User-agent: " + name + "\nDisallow: /\n")})
		c := collectorOn(w).Clone()
		c.UserAgent = userAgent
		if err := c.Visit("http://a.test/"); !errors.Is(err, ErrBlocked) {
			t.Fatalf("%q does not obey the group of %s: %v", userAgent, name, err)
		}
		agent, _ := robots.NewAgent(name)
		sent := w.requests[0]
		if agent.Known() != (sent.Header.Get("X-Audit-By") != "") || !agent.Known() && sent.UserAgent() != userAgent {
			t.Errorf("%q sent %v", userAgent, sent.Header)
		}
	}

	w := newWeb(pages{"http://a.test/": ok("")})
	mustVisit(t, (&Gate{Transport: w, Delay: -1, Agent: "gatebot"}).NewCollector(colly.UserAgent("other")), "http://a.test/")
	if sent := w.requests[1].UserAgent(); !strings.HasPrefix(sent, "gatebot ") {
		t.Errorf("a Gate with a name sent %q", sent)
	}
}

func TestWaitingDoesNotEatTheTimeout(t *testing.T) {
	for name, vary := range map[string]func(*colly.Collector) *colly.Collector{
		"plain": func(c *colly.Collector) *colly.Collector { return c },
		"clone": (*colly.Collector).Clone,
		"colly's own check": func(c *colly.Collector) *colly.Collector {
			c.IgnoreRobotsTxt = false
			return c
		},
		"own debugger": func(c *colly.Collector) *colly.Collector {
			c.SetDebugger(&debug.LogDebugger{Output: io.Discard})
			return c
		},
	} {
		inBubble(t, name, func(t *testing.T) {
			site := pages{"http://a.test/robots.txt": ok("User-agent: *\nCrawl-delay: 60\n"), "http://a.test/stuck": slow(3 * time.Second)}
			w, failed := newWeb(site), make(chan error, 20)
			c := vary(collectorOn(w, colly.Async(), colly.ParseHTTPErrorResponse()))
			c.SetRequestTimeout(2 * time.Second)
			c.OnError(func(_ *colly.Response, err error) { failed <- err })
			for i := range 8 {
				mustVisit(t, c, fmt.Sprintf("http://%c.test/%d", 'a'+i%2, i))
			}
			mustVisit(t, c, "http://a.test/stuck")
			c.Wait()
			if len(failed) != 1 || len(w.requests) != 11 {
				t.Fatalf("%d of %d requests failed, want 1 of 11", len(failed), len(w.requests))
			}
			if err := <-failed; !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "/stuck") {
				t.Error(err)
			}
		})
	}
}

func TestReplacedTransportSendsNothing(t *testing.T) {
	w := newWeb(nil)
	proxy := func(*http.Request) (*url.URL, error) { return nil, errors.New("the proxy was asked for") }
	for name, replace := range map[string]func(*colly.Collector){
		"WithTransport": func(c *colly.Collector) { c.WithTransport(w) },
		"SetClient":     func(c *colly.Collector) { c.SetClient(&http.Client{Transport: w}) },
		"SetClient and own debugger": func(c *colly.Collector) {
			c.SetDebugger(&debug.LogDebugger{Output: io.Discard})
			c.SetClient(&http.Client{Transport: w})
		},
		"SetProxyFunc": func(c *colly.Collector) { c.SetProxyFunc(proxy) },
		"in OnRequest": func(c *colly.Collector) { c.OnRequest(func(*colly.Request) { c.WithTransport(w) }) },
		"no cookies": func(c *colly.Collector) {
			c.DisableCookies()
			c.WithTransport(w)
		},
		"own debugger": func(c *colly.Collector) {
			c.SetDebugger(&debug.LogDebugger{Output: io.Discard})
			c.WithTransport(w)
		},
		"colly's own check": func(c *colly.Collector) {
			c.IgnoreRobotsTxt = false
			c.WithTransport(w)
		},
	} {
		for _, c := range []*colly.Collector{collectorOn(w), collectorOn(w).Clone()} {
			replace(c)
			for _, url := range []string{"http://a.test/1", "http://a.test/2"} {
				if err := c.Visit(url); !errors.Is(err, ErrTransportReplaced) {
					t.Errorf("%s: %v", name, err)
				}
			}
		}
	}
	w.want(t)
}

func TestSetClientAndInitKeepTheGate(t *testing.T) {
	shared := &http.Client{Timeout: time.Minute}
	for name, change := range map[string]func(*colly.Collector) *colly.Collector{
		"SetClient":            func(c *colly.Collector) *colly.Collector { c.SetClient(shared); return c },
		"SetClient on a clone": func(c *colly.Collector) *colly.Collector { c = c.Clone(); c.SetClient(shared); return c },
		"Init":                 func(c *colly.Collector) *colly.Collector { c.Init(); return c },
		"a clone after Init":   func(c *colly.Collector) *colly.Collector { c.Init(); return c.Clone() },
		"a clone before Init": func(c *colly.Collector) *colly.Collector {
			clone := c.Clone()
			c.Init()
			clone.SetClient(shared)
			return clone
		},
	} {
		// Should the Gate be lost, the request stays on this machine.
		site := httptest.NewServer(http.NotFoundHandler())
		w := newWeb(pages{site.URL + "/robots.txt": ok("User-agent: *\nDisallow: /private"), site.URL + "/open": ok("")})
		c := change(collectorOn(w))
		if closed, open := c.Visit(site.URL+"/private"), c.Visit(site.URL+"/open"); !errors.Is(closed, ErrBlocked) || open != nil {
			t.Errorf("%s: %v, and %v", name, closed, open)
		}
		site.Close()
	}
	if shared.Transport != nil || shared.Timeout != time.Minute {
		t.Errorf("the user's client became %+v", shared)
	}
}

func TestCollectorIsStillColly(t *testing.T) {
	w := newWeb(pages{
		"http://a.test/away":   redirect("http://b.test/"),
		"http://a.test/sloppy": reply(302, "", "Location", "/50%off", "Set-Cookie", "k=v"), "http://a.test/50%25off": ok("0123456789"),
	})
	c := collectorOn(w, colly.AllowedDomains("a.test"), colly.MaxBodySize(4))
	if err := c.Visit("http://a.test/away"); !errors.Is(err, colly.ErrForbiddenDomain) {
		t.Errorf("a redirect out of AllowedDomains: %v", err)
	}
	var got string
	c.OnResponse(func(r *colly.Response) {
		got = r.Request.URL.Path + " " + string(r.Body) + " " + r.Request.Headers.Get("Cookie")
	})
	mustVisit(t, c, "http://a.test/sloppy")
	if got != "/50%off 0123 k=v" {
		t.Errorf("the path, body and cookie are %q", got)
	}
	if _, ok := errors.AsType[*colly.AlreadyVisitedError](c.Visit("http://a.test/sloppy")); !ok {
		t.Error("a URL was visited twice")
	}
}

func TestCallbacksGetOnlyWhatThePagePermits(t *testing.T) {
	const (
		content = `<title>secret</title><base href="/dir/"><p>secret <a href="1?a&amp;b" title="secret">secret</a>` +
			`<iframe src="2"></iframe><noscript><a href="3">x</a></noscript><meta http-equiv="Refresh" content="0; url=4">`
		links   = "/dir/1?a&b /dir/2 /dir/3 /dir/4"
		sitemap = `<urlset><url><loc>http://a.test/listed</loc><lastmod>secret</lastmod></url></urlset>`
	)
	meta := func(name, says string) string { return `<meta name="` + name + `" content="` + says + `">` + content }
	for name, c := range map[string]struct {
		page    http.HandlerFunc
		content bool
		links   string
	}{
		"no tag":           {ok(content), true, "/dir/1?a&b /dir/2"},
		"another bot's":    {ok(meta("otherbot", "none")), true, "/dir/1?a&b /dir/2"},
		"noindex":          {ok(meta("ROBOTS", "NoIndex")), false, links},
		"this bot's":       {ok(meta("mybot", "noindex")), false, links},
		"nofollow":         {ok(meta("robots", "nofollow")), true, ""},
		"none":             {ok(meta("robots", "none")), false, ""},
		"header":           {ok(content, "X-Robots-Tag", "mybot: noindex"), false, links},
		"header and meta":  {ok(meta("robots", "nofollow"), "X-Robots-Tag", "noindex"), false, ""},
		"compressed":       {ok(compress("gzip", meta("robots", "noindex")), "Content-Encoding", "gzip"), false, links},
		"too deep":         {ok(strings.Repeat("<div>", 600) + meta("robots", "noindex")), false, links},
		"noindex PDF":      {ok("secret", "Content-Type", "application/pdf", "X-Robots-Tag", "noindex"), false, ""},
		"nofollow PDF":     {ok("secret", "Content-Type", "application/pdf", "X-Robots-Tag", "nofollow"), true, ""},
		"noindex sitemap":  {ok(sitemap, "Content-Type", "text/xml", "X-Robots-Tag", "noindex"), false, "/listed"},
		"nofollow sitemap": {ok(sitemap, "Content-Type", "text/xml", "X-Robots-Tag", "nofollow"), false, ""},
	} {
		t.Run(name, func(t *testing.T) {
			page := c.page
			if !strings.Contains(name, "PDF") && !strings.Contains(name, "sitemap") {
				page = func(w http.ResponseWriter, r *http.Request) {
					w.Header().Set("Content-Type", "text/html")
					c.page(w, r)
				}
			}
			collector := collectorOn(newWeb(pages{"http://a.test/": page}), colly.UserAgent("mybot"))
			var body string
			var found []string
			note := func(r *colly.Request, link string) {
				found = append(found, strings.TrimPrefix(r.AbsoluteURL(link), "http://a.test"))
			}
			collector.OnResponse(func(r *colly.Response) { body = string(r.Body) })
			collector.OnHTML("a[href], iframe[src]", func(e *colly.HTMLElement) { note(e.Request, e.Attr("href")+e.Attr("src")) })
			collector.OnXML("//urlset/url/loc", func(e *colly.XMLElement) { note(e.Request, e.Text) })
			mustVisit(t, collector, "http://a.test/")
			if strings.Contains(body, "secret") != c.content || strings.Join(found, " ") != c.links ||
				c.links == "" && (strings.Contains(body, `href="3"`) || strings.Contains(body, "url=4")) {
				t.Errorf("the links are %q, and the body is %q", found, body)
			}
		})
	}
}

func TestReducedPageIsDecodedOnce(t *testing.T) {
	page := ok("<p>caf\xe9", "Content-Type", "text/html; charset=latin1", "X-Robots-Tag", "nofollow")
	c := collectorOn(newWeb(pages{"http://a.test/": page}))
	var text string
	c.OnHTML("p", func(e *colly.HTMLElement) { text = e.Text })
	mustVisit(t, c, "http://a.test/")
	if text != "café" {
		t.Errorf("the text is %q", text)
	}
}

func TestALinkThatSaysNofollowIsLeftOut(t *testing.T) {
	w := newWeb(pages{"http://a.test/": ok(`<p><a href="/1">one</a><a href="/2" rel="NoFollow">two</a><a rel="ugc x" href="/3">three</a>`)})
	c := collectorOn(w)
	var text string
	c.OnHTML("p", func(e *colly.HTMLElement) { text = e.Text })
	c.OnHTML("a[href]", func(e *colly.HTMLElement) { _ = e.Request.Visit(e.Attr("href")) })
	mustVisit(t, c, "http://a.test/")
	if len(w.requests) != 3 || w.requests[2].URL.Path != "/1" || text != "onetwothree" {
		t.Errorf("there were %d requests, and the text is %q", len(w.requests), text)
	}
}

func TestAnEmptiedPageIsLoggedOnce(t *testing.T) {
	var log strings.Builder
	hidden := ok("<p>secret", "X-Robots-Tag", "noindex")
	w := newWeb(pages{"http://a.test/open": ok("<p>open"), "http://a.test/1": hidden, "http://a.test/2": hidden})
	c := (&Gate{Transport: w, Delay: -1, Logger: slog.New(slog.NewTextHandler(&log, nil))}).NewCollector()
	for _, path := range []string{"/open", "/1", "/2"} {
		mustVisit(t, c, "http://a.test"+path)
	}
	if strings.Count(log.String(), "\n") != 1 || !strings.Contains(log.String(), "noindex") || !strings.Contains(log.String(), "a.test/1") {
		t.Errorf("the log is %q", &log)
	}
}

func TestAbortSkipsTheRequestOrItsCallbacks(t *testing.T) {
	for name, c := range map[string]struct {
		hook     func(*colly.Collector)
		requests int
		err      error
	}{
		"OnRequest":        {func(c *colly.Collector) { c.OnRequest((*colly.Request).Abort) }, 0, nil},
		"OnRequestHeaders": {func(c *colly.Collector) { c.OnRequestHeaders((*colly.Request).Abort) }, 0, colly.ErrAbortedBeforeRequest},
		"OnResponseHeaders": {
			func(c *colly.Collector) { c.OnResponseHeaders(func(r *colly.Response) { r.Request.Abort() }) },
			2, colly.ErrAbortedAfterHeaders,
		},
	} {
		w := newWeb(pages{"http://a.test/": ok("text")})
		collector := collectorOn(w)
		collector.OnResponse(func(*colly.Response) { t.Errorf("%s: OnResponse was called", name) })
		c.hook(collector)
		if err := collector.Visit("http://a.test/"); !errors.Is(err, c.err) || len(w.requests) != c.requests {
			t.Errorf("%s: %v, after %d requests", name, err, len(w.requests))
		}
	}
}

func TestResponseCharacterEncodingHoldsForAReducedPage(t *testing.T) {
	for says, want := range map[string]string{
		`<a href="/x" rel="nofollow"></a>`:        "да /д",
		`<meta name="robots" content="nofollow">`: "да",
		`<meta name="robots" content="noindex">`:  "/д",
	} {
		// The page is in windows-1251, and says otherwise.
		link := "<a href='/&#1076;'></a>"
		c := collectorOn(newWeb(pages{"http://a.test/": ok(says+"<p>\xe4\xe0</p>"+link, "Content-Type", "text/html; charset=latin1")}))
		var found []string
		c.OnRequest(func(r *colly.Request) { r.ResponseCharacterEncoding = "windows-1251" })
		c.OnHTML("p, a[href]", func(e *colly.HTMLElement) { found = append(found, e.Text+e.Attr("href")) })
		mustVisit(t, c, "http://a.test/")
		if got := strings.Join(found, " "); got != want {
			t.Errorf("%s: %q, want %q", says, got, want)
		}
	}
}
