package read

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/crawlertest"
	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/document"
	"github.com/mannerbot/mannerbot/robots"
)

const prose = "<p>Plant each clove before the first frost, with its point up, and leave it until the leaves turn yellow.</p>"

// A site answers for any host by path, and notes what was asked for. Any other path is a 404.
type site struct {
	routes routes
	mu     sync.Mutex
	asked  []string
}

type routes = map[string]http.HandlerFunc

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.asked = append(s.asked, r.Host+r.URL.Path)
	s.mu.Unlock()
	if route := s.routes[r.URL.Path]; route != nil {
		route(w, r)
	} else {
		http.NotFound(w, r)
	}
}

func (s *site) reader() *Reader {
	return &Reader{Gate: &fetch.Gate{Transport: crawlertest.Serve(s), Delay: -1}}
}

// answer takes its headers as pairs of name and value.
func answer(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Add(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func typed(mediaType, body string) http.HandlerFunc {
	return answer(http.StatusOK, body, "Content-Type", mediaType)
}

func html(body string) http.HandlerFunc { return typed("text/html", body) }

func redirect(to string, header ...string) http.HandlerFunc {
	return answer(http.StatusFound, "", append(header, "Location", to)...)
}

func TestReadGivesThePageThatWasAskedForOrNone(t *testing.T) {
	s := &site{routes: routes{
		"/timeout":  html(`<meta http-equiv=refresh content="900; url=/other"><p>Closed on Monday.`),
		"/noscript": html(`<noscript><meta http-equiv=refresh content="0; url=/other"></noscript><p>Closed on Monday.`),
		"/moved":    html(`<meta http-equiv=Refresh content="5; url=/timeout"><p>This page has moved.`),
		"/part":     answer(http.StatusPartialContent, "<p>Closed", "Content-Range", "bytes 0-8/20"),
		"/other":    html("<p>Your session has ended."),
	}}
	for _, path := range []string{"/timeout", "/noscript", "/moved"} {
		if record, err := s.reader().Read(t.Context(), "a.test"+path); record.Text != "Closed on Monday." {
			t.Errorf("%s: %q, %v", path, record.Text, err)
		}
	}
	if record, err := s.reader().Read(t.Context(), "a.test/part"); err == nil {
		t.Errorf("a part gives %q", record.Text)
	}
}

func TestReadFollowsRedirectsAndNoLinks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &site{routes: routes{
			"/old":   redirect("/alias", "Set-Cookie", "seen=1"),
			"/alias": html(`<meta name=robots content=noindex><meta http-equiv=refresh content="0; url=/garlic">`),
			"/garlic": func(w http.ResponseWriter, r *http.Request) {
				html(`<title>Garlic</title>`+prose+`<p>`+r.Header.Get("Cookie")+` <a href="/more">More</a>`)(w, r)
			},
		}}
		reader, began := s.reader(), time.Now()
		reader.Gate.Delay = time.Second
		record, err := reader.Read(t.Context(), "a.test/old")
		if err != nil || record.URL != "https://a.test/garlic" || record.Title != "Garlic" || !strings.Contains(record.Text, "seen=1") {
			t.Errorf("%+v, %v", record, err)
		}
		want := []string{"a.test/robots.txt", "a.test/old", "a.test/alias", "a.test/garlic"}
		if !slices.Equal(s.asked, want) || time.Since(began) != 3*time.Second {
			t.Errorf("it asked for %q in %s", s.asked, time.Since(began))
		}
	})
}

func TestReadSaysWhyNot(t *testing.T) {
	s := &site{routes: routes{
		"/robots.txt": typed("text/plain", "User-agent: *\nDisallow: /private\nContent-Signal: /paid ai-input=no"),
		"/hidden":     html(`<meta name=robots content=noindex>` + prose),
		"/hidden.txt": answer(http.StatusOK, "secret", "X-Robots-Tag", "noindex"),
		"/paid":       html(prose),
		"/way-in":     redirect("/private"),
		"/inward":     redirect("http://10.0.0.1/"),
		"/refresh":    html(`<meta http-equiv=refresh content="0; url=http://10.0.0.1/">`),
		"/members":    redirect("/login?next=/members"),
		"/login":      html(prose),
		"/loop":       redirect("/loop"),
		"/ping":       html(`<meta http-equiv=refresh content="0; url=/pong">`),
		"/pong":       html(`<meta http-equiv=refresh content="0; url=/ping">`),
		"/app":        html(`<div id=app>Loading</div><script src=/app.js></script>`),
		"/blank":      html(`<title>Blank</title>`),
		"/photo":      typed("image/png", "\x89PNG"),
	}}
	reader := s.reader()
	reader.Purpose = robots.AIInput
	for path, want := range map[string]error{
		"/hidden": ErrWithheld, "/hidden.txt": ErrWithheld, "/paid": ErrWithheld, "/private": fetch.ErrBlocked, "/way-in": fetch.ErrBlocked,
		"/inward": fetch.ErrPrivateAddress, "/refresh": fetch.ErrPrivateAddress, "/loop": errRedirects, "/ping": errRedirects,
		"/members": ErrNeedsLogin, "/app": ErrNeedsScripts, "/blank": ErrNoText, "/photo": document.ErrNoReader,
	} {
		if record, err := reader.Read(t.Context(), "a.test"+path); !errors.Is(err, want) || record.Text != "" {
			t.Errorf("%s: %q, %v", path, record.Text, err)
		}
	}
	_, err := reader.Read(t.Context(), "a.test/gone")
	if status, ok := errors.AsType[*StatusError](err); !ok || status.Status != http.StatusNotFound {
		t.Error(err)
	}
}

func TestMarkdownHasOneTitle(t *testing.T) {
	long := strings.Repeat("word ", maxLead)
	for _, c := range []struct{ title, text, want string }{
		{"Garlic | Plot", "# Garlic\n\ntext", "# Garlic\n\ntext"},
		{"Garlic", "Guides\n\n# Garlic\n\n# Onions", "Guides\n\n# Garlic\n\n## Onions"},
		{"Garlic", "```sh\n# a comment\n```", "# Garlic\n\n```sh\n# a comment\n```"},
		{"Garlic", long + "\n\n# Notes", "# Garlic\n\n" + long + "\n\n## Notes"},
		{"", "text", "# notes.txt\n\ntext"},
	} {
		if got := Markdown(crawler.Record{URL: "https://a.test/notes.txt?v=1", Title: c.title, Text: c.text}); got != c.want {
			t.Errorf("%q, want %q", got, c.want)
		}
	}
}

func urlset(entries ...string) http.HandlerFunc {
	return typed("application/xml", "<urlset><url>"+strings.Join(entries, "</url><url>")+"</url></urlset>")
}

func mapOf(t *testing.T, reader *Reader, seed string) (lines []string) {
	t.Helper()
	for link, err := range reader.Map(t.Context(), seed) {
		line := fmt.Sprint(err)
		if err == nil {
			line = strings.TrimSpace(fmt.Sprint(link.URL, " ", link.Source, " ", link.Allowed, " ", link.Title))
		}
		if !link.Modified.IsZero() {
			line += link.Modified.Format(" " + time.DateOnly)
		}
		lines = append(lines, line)
	}
	return lines
}

func TestMapMergesEveryListAndRequestsNoPage(t *testing.T) {
	s := &site{routes: routes{
		"/robots.txt": typed("text/plain", "User-agent: *\nDisallow: /private\nSitemap: https://a.test/index.xml"),
		"/": html(`<title>Plot</title><link rel="Alternate" type="application/atom+xml" href="/feed"><a href="/news#top">News</a>` +
			`<a href="/private">x</a><a rel=nofollow href="/ad">x</a><a href="https://b.test/">x</a><a href="mailto:a@a.test">x</a>`),
		"/feed": typed("application/atom+xml", `<feed><title>All</title><entry><title>First &amp; last</title><link href="/news"/>`+
			`<published>2026-01-01T10:00:00Z</published><source><title>Other</title></source></entry></feed>`),
		"/llms.txt": typed("text/plain", "\uFEFF# Plot\r\n![logo](/logo.png)\r\n- [Garlic](guide_(old).md): how\r\n"),
		"/index.xml": typed("application/xml", "<sitemapindex><sitemap><loc>/gone.xml</loc></sitemap><sitemap><loc>/part.xml</loc></sitemap>"+
			"<sitemap><loc>/index.xml</loc></sitemap></sitemapindex>"),
		"/part.xml": urlset("<lastmod>2026-05-03</lastmod><loc>https://a.test/news</loc>", "<loc>https://www.a.test/listed</loc><lastmod>soon</lastmod>"),
	}}
	want := []string{
		"cannot read https://a.test/gone.xml: https://a.test/gone.xml answers 404 Not Found",
		"https://a.test/ seed true Plot",
		"https://a.test/news link true First & last 2026-05-03",
		"https://a.test/private link false",
		"https://a.test/guide_(old).md llms.txt true Garlic",
		"https://www.a.test/listed sitemap true",
	}
	if got := mapOf(t, s.reader(), "a.test"); !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	for _, path := range s.asked {
		if s.routes[strings.TrimPrefix(strings.TrimPrefix(path, "www."), "a.test")] == nil && path != "a.test/gone.xml" {
			t.Errorf("it asked for %s", path)
		}
	}
}

func TestMapOnABadDay(t *testing.T) {
	home, down := html(`<a href="/a">[x](/b)</a>`), answer(http.StatusServiceUnavailable, "")
	for name, c := range map[string]struct {
		routes
		want []string
	}{
		"every path is the home page": {routes{"/": home, "/llms.txt": home, "/sitemap.xml": home}, []string{"/ seed", "/a link"}},
		"the sitemap is down":         {routes{"/": home, "/sitemap.xml": down}, []string{"answers 503", "/ seed", "/a link"}},
		"the seed is down":            {routes{"/": down, "/sitemap.xml": urlset("<loc>/a</loc>")}, []string{"answers 503", "/a sitemap"}},
		"robots.txt is down":          {routes{"/": home, "/robots.txt": down}, []string{"robots.txt could not be read"}},
		"the seed says nofollow":      {routes{"/": html(`<meta name=robots content=none><title>x</title><a href=/a>`)}, []string{"/ seed true"}},
		"another site's sitemap":      {routes{"/": html(""), "/sitemap.xml": urlset("<loc>https://b.test/</loc>")}, []string{"another site", "/ seed"}},
	} {
		synctest.Test(t, func(t *testing.T) {
			if got := mapOf(t, (&site{routes: c.routes}).reader(), "a.test"); !slices.EqualFunc(got, c.want, strings.Contains) {
				t.Errorf("%s: %q", name, got)
			}
		})
	}
}

func TestMapStopsWithItsLoop(t *testing.T) {
	s, index := &site{routes: routes{"/": html("")}}, ""
	for i := range 100 {
		name := fmt.Sprint("/", i, ".xml")
		s.routes[name], index = urlset(fmt.Sprint("<loc>/", i, "</loc>")), index+"<sitemap><loc>"+name+"</loc></sitemap>"
	}
	s.routes["/sitemap.xml"] = typed("application/xml", "<sitemapindex>"+index+"</sitemapindex>")
	for _, err := range s.reader().Map(t.Context(), "a.test") {
		if err != nil {
			t.Error(err)
		}
		break
	}
	if len(s.asked) > mergedLists+3 {
		t.Errorf("it made %d requests", len(s.asked))
	}
	if got := mapOf(t, s.reader(), "a.test"); len(got) != 101 {
		t.Errorf("the whole map has %d lines", len(got))
	}
}
