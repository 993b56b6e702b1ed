package crawler_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/gocolly/colly/v2"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
)

// member returns a crawler that is logged in to some hosts, as with a browser's cookie file.
func member(hosts ...string) crawler.Crawler {
	jar, _ := cookiejar.New(nil)
	for _, host := range append(hosts, "a.test") {
		jar.SetCookies(&url.URL{Scheme: "http", Host: host}, []*http.Cookie{{Name: "login", Value: host}})
	}
	return crawler.Crawler{Jar: jar, Store: &frontier.Memory{}}
}

// loggedIn checks which requests to a host carried its login.
func (w *web) loggedIn(t *testing.T, host, want string) {
	t.Helper()
	var paths []string
	for _, h := range w.hits {
		if path, ok := strings.CutPrefix(h.url, "http://"+host); ok && strings.Contains(h.header.Get("Cookie"), "login=") {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	if got := strings.Join(paths, " "); got != want {
		t.Errorf("%s got its login with %q, want %q", host, got, want)
	}
}

func TestALoginIsNotLentToAnotherSitesPage(t *testing.T) {
	lender := func() *web {
		return newWeb(map[string]route{
			"/": html(`<a href="http://b.test/inbox"></a><a href="http://b.test/own"></a><img src="http://b.test/me"><img src="/moved">
				<link rel=stylesheet href="http://b.test/a.css">` + scriptTags("http://b.test/me.js")),
			"/moved": moved("http://b.test/hop"), "http://b.test/hop": moved("/end"),
			"http://b.test/a.css": answer{body: "p { background: url(/paper) }", header: http.Header{"Content-Type": {"text/css"}}}.route(),
			"http://b.test/inbox": status(200, "Set-Cookie", "login=; Max-Age=0"),
			"http://b.test/":      links("/first"), "http://b.test/first": links("/second"), "http://b.test/second": links("/own"),
		})
	}
	virtual(t, "a site that is no seed never gets it", func(t *testing.T) {
		w, c := lender(), member("b.test")
		w.routes["http://b.test/own"] = links("/deeper")
		c.Assets, c.Scope = true, crawler.ScopeAny
		w.crawl(t, c).is(t, "http://b.test/deeper", crawler.Fetched, "")
		w.loggedIn(t, "b.test", "")
	})
	virtual(t, "nor by a link check or a script", func(t *testing.T) {
		w, c := lender(), member("b.test")
		c.Inspect, c.CheckExternal = true, true
		w.crawl(t, c)
		c.Store, c.Render, c.Browser = nil, crawler.RenderAlways, &fakeBrowser{}
		w.crawl(t, c).is(t, "/", crawler.Fetched, "")
		w.loggedIn(t, "b.test", "")
	})
	virtual(t, "a seed's site gets it from its own pages, whoever finds them first", func(t *testing.T) {
		w, c := lender(), member("b.test")
		c.Assets = true
		r := w.crawl(t, c, site, "http://b.test/")
		r.is(t, "http://b.test/inbox", crawler.Fetched, "")
		r.is(t, "http://b.test/paper", crawler.Fetched, "")
		w.loggedIn(t, "b.test", "/ /first /own /robots.txt /second")
	})
}

func TestRequestsThatActAreSkipped(t *testing.T) {
	actor := func() *web {
		return newWeb(map[string]route{
			"/": html(`<a href="/logout"></a><a href="/beds/7" data-method="delete"></a><a href="/beds/8" data-method="delete"></a>
				<a href="/list"></a><a href="/bye"></a><img src="/i?_wpnonce=1">`),
			"/list": links("/beds/8"), "/bye": moved("/sign_out"),
			"/sitemap.xml": text(site + "/unsubscribe"),
		})
	}
	virtual(t, "by whichever way they are reached, until the user wants them", func(t *testing.T) {
		w, c := actor(), member()
		c.Assets, c.Sitemaps = true, true
		r := w.crawl(t, c)
		w.loggedIn(t, "a.test", "/ /beds/8 /bye /list /robots.txt /sitemap.xml")
		r.is(t, "/beds/7", crawler.Skipped, "data-method")
		r.is(t, "/sign_out", crawler.Skipped, "sign_out")
		if r.Actions != 5 {
			t.Errorf("%d are counted", r.Actions)
		}
		w.hits, c.FollowActions = nil, true
		w.crawl(t, c).is(t, "/beds/7", crawler.Fetched, "")
		w.loggedIn(t, "a.test", "/beds/7 /i?_wpnonce=1 /logout /sign_out /unsubscribe")
	})
	virtual(t, "also a script's, but not a seed", func(t *testing.T) {
		w, c := newWeb(map[string]route{"/delete": app("/api/logout")}), member()
		c.Render, c.Browser = crawler.RenderAlways, &fakeBrowser{}
		w.crawl(t, c, site+"/delete").is(t, "/delete", crawler.Fetched, "may act")
		w.saw(t, "/robots.txt /delete")
	})
	virtual(t, "only with credentials", func(t *testing.T) {
		r := actor().crawl(t, crawler.Crawler{Header: http.Header{"accept-language": {"de"}}})
		r.is(t, "/logout", crawler.Fetched, "")
		r.is(t, "/beds/7", crawler.Fetched, "")
	})
	virtual(t, "a collector's cookies are credentials", func(t *testing.T) {
		w, collector := newWeb(map[string]route{"/": moved("/logout")}), colly.NewCollector()
		if err := collector.SetCookies(site, []*http.Cookie{{Name: "login", Value: "1"}}); err != nil {
			t.Fatal(err)
		}
		w.crawl(t, crawler.Crawler{Collector: collector})
		w.loggedIn(t, "a.test", "/ /robots.txt")
	})
}

func TestSetCookieIsNeverStored(t *testing.T) {
	virtual(t, "with the bodies", func(t *testing.T) {
		c := crawler.Crawler{Store: &frontier.Memory{}, KeepBodies: true}
		newWeb(map[string]route{"/": html("leeks", "Set-Cookie", "id=secret")}).crawl(t, c)
		entry, err := c.Store.Entry(t.Context(), "a.test", site+"/")
		if err != nil {
			t.Fatal(err)
		}
		all := slices.Concat(entry.Data, entry.Previous.Data, entry.Previous.Facts, entry.Previous.Body)
		if !bytes.Contains(all, []byte("leeks")) || bytes.Contains(all, []byte("secret")) {
			t.Errorf("stored %s", all)
		}
	})
}

// A club has a home page that links to 30 others. It refuses all but the public ones once it has served so many.
type club struct {
	*web
	left           int
	public, closed func(n int) bool
}

func newClub(refusal route) *club {
	never := func(int) bool { return false }
	c, routes := &club{left: 1000, public: never, closed: never}, map[string]route{}
	var hrefs string
	for n := 30; n >= 0; n-- {
		path, body := fmt.Sprint("/p", n), fmt.Sprint("<p>Bed ", n, " has leeks.")
		if hrefs = `<a href="` + path + `"></a>` + hrefs; n == 0 {
			path, body = "/", body+strings.Replace(hrefs, "/p0", "/", 1)
		}
		routes[path] = func(r *http.Request) answer {
			if c.closed(n) || c.left <= 0 && !c.public(n) {
				return refusal(r)
			}
			c.left--
			return html(body)(r)
		}
	}
	c.web = newWeb(routes)
	return c
}

func (r result) hasPages(t *testing.T, want int, isEnded bool) {
	t.Helper()
	pages := 0
	for _, record := range r.records {
		if strings.Contains(record.Text, "leeks") {
			pages++
		} else if isEnded {
			t.Errorf("%s is recorded as %s (%s)", record.URL, record.Outcome, record.Reason)
		}
	}
	if pages != want || (r.LoginEnded != nil) != isEnded || (r.Queued > 0) != isEnded {
		t.Errorf("%d pages, want %d; the summary is %+v", pages, want, r.Summary)
	}
}

func TestALoginThatEndsLosesNothing(t *testing.T) {
	for name, refusal := range map[string]route{
		"401": status(401), "a redirect": status(302, "Location", "/login"),
		"a notice": html(`<title>Login required</title><a href="/login">`),
	} {
		for _, served := range []int{0, 1, 12, 30} {
			virtual(t, fmt.Sprint(name, " after ", served), func(t *testing.T) {
				w, c := newClub(refusal), member()
				w.left, c.Text = served, crawler.PlainText
				for range 2 { // The second run has no better login.
					w.crawl(t, c).hasPages(t, served, true)
					if len(w.hits) > served+8 {
						t.Errorf("it went on for %d requests", len(w.hits))
					}
					w.hits = nil
				}
				w.left = 1000
				w.crawl(t, c).hasPages(t, 31, false)

				w.left, c.Refresh = served, true
				if r := w.crawl(t, c); r.LoginEnded == nil || r.Queued != 31-served {
					t.Errorf("the refresh ended with %+v", r.Summary)
				}
				w.left = 1000
				r := w.crawl(t, c)
				r.hasPages(t, 31, false)
				if r.Kept > 0 {
					t.Errorf("%d pages were not refreshed", r.Kept)
				}
			})
		}
	}
	virtual(t, "public pages do not hide it", func(t *testing.T) {
		w, c := newClub(status(403)), member()
		w.left, w.public, c.Text = 6, func(n int) bool { return n > 5 && n%4 != 0 }, crawler.PlainText
		if r := w.crawl(t, c); r.LoginEnded == nil || r.Failed > 0 {
			t.Errorf("the summary is %+v", r.Summary)
		}
	})
	virtual(t, "nor does an address that says nothing", func(t *testing.T) {
		w, c := newClub(status(302, "Location", "/welcome")), member()
		w.left, c.Text = 10, crawler.PlainText
		if r := w.crawl(t, c); r.LoginEnded == nil {
			t.Errorf("the summary is %+v", r.Summary)
		}
		w.left = 1000
		w.crawl(t, c).hasPages(t, 31, false)
	})
	virtual(t, "a redirect may renew it", func(t *testing.T) {
		w, c := newClub(func(r *http.Request) answer { return status(302, "Location", "/sso?next="+r.URL.Path)(r) }), member()
		for n := range 31 {
			path := strings.Replace(fmt.Sprint("/p", n), "/p0", "/", 1)
			w.routes[site+"/sso?next="+path] = func(r *http.Request) answer { w.left = 1000; return status(302, "Location", path)(r) }
		}
		w.left, c.Text = 10, crawler.PlainText
		w.crawl(t, c).hasPages(t, 31, false)
	})
	virtual(t, "behind a page's scripts", func(t *testing.T) {
		isAlive, routes := 4, map[string]route{}
		for n := range 12 {
			routes[strings.Replace(fmt.Sprint("/p", n), "/p0", "/", 1)] = app(fmt.Sprint("/api", n))
			routes[fmt.Sprint("/api", n)] = func(r *http.Request) answer {
				if isAlive--; isAlive < 0 {
					return status(401)(r)
				}
				body := fmt.Sprintf(`<p>Our leeks<a href="/p%d"></a>`, min(n+1, 11))
				return answer{body: body, header: http.Header{"Content-Type": {"application/json"}}}
			}
		}
		w, c := newWeb(routes), member()
		c.Text, c.Render, c.Browser = crawler.PlainText, crawler.RenderAlways, &fakeBrowser{}
		w.crawl(t, c).hasPages(t, 4, true)
		isAlive = 1000
		w.crawl(t, c).hasPages(t, 12, false)
	})
}

func TestPagesThatAreClosedToALogin(t *testing.T) {
	for name, c := range map[string]struct {
		closed        func(n int) bool
		count, checks int
	}{
		"one":      {func(n int) bool { return n == 7 }, 1, 0},
		"a series": {func(n int) bool { return n > 22 }, 8, 1},
		"a third":  {func(n int) bool { return n%3 == 1 }, 10, 2},
	} {
		virtual(t, name, func(t *testing.T) {
			w, bot := newClub(status(403)), member()
			w.closed, bot.Text = c.closed, crawler.PlainText
			r := w.crawl(t, bot)
			r.hasPages(t, 31-c.count, false)
			if extra := len(w.hits) - 32; r.Refused != c.count || r.Failed != c.count || extra > 5*c.checks {
				t.Errorf("%d more requests than pages, and %+v", extra, r.Summary)
			}
			w.closed, w.hits = func(int) bool { return false }, nil
			w.crawl(t, bot).hasPages(t, 31, false)
			if len(w.hits) != c.count {
				t.Errorf("the next run made %d requests", len(w.hits))
			}

			w.closed, bot.Refresh = c.closed, true
			if r = w.crawl(t, bot); r.Kept != c.count || r.Outages != nil {
				t.Errorf("the refresh ended with %+v", r.Summary)
			}
			r.hasPages(t, 31, false)
		})
	}
}
