package audit_test

import (
	"context"
	"errors"
	"iter"
	"log/slog"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/rendering"
	"github.com/mannerbot/mannerbot/internal/stored"
)

func withAssets(c *crawler.Crawler)   { c.Assets = true }
func withExternal(c *crawler.Crawler) { c.CheckExternal = true }
func withBrowser(c *crawler.Crawler)  { c.Render, c.Browser = crawler.RenderAlways, fakeBrowser{} }

// A fakeBrowser knows one script, load(URL), which adds to the page what the URL answers.
type fakeBrowser struct{}

var loadCall = regexp.MustCompile(`load\((.*?)\)`)

func (fakeBrowser) Find() error { return nil }

func (fakeBrowser) Start(context.Context, *slog.Logger) error { return nil }

func (fakeBrowser) Render(ctx context.Context, page rendering.Page) (rendering.Result, error) {
	result := rendering.Result{DOM: slices.Clone(page.Body)}
	for _, call := range loadCall.FindAllStringSubmatch(string(page.Body), -1) {
		got, err := page.Fetch(ctx, rendering.Request{Method: http.MethodGet, URL: call[1]})
		if errors.Is(err, rendering.ErrBlocked) {
			result.Blocked = append(result.Blocked, call[1])
		}
		result.DOM = append(result.DOM, got.Body...)
	}
	return result, nil
}

func app(url string) string { return `<div id="root"></div><script>load(` + url + `)</script>` }

func words(n int) string { return "<p>" + strings.Repeat("word ", n) }

func picture(src string) string { return `<img src="` + src + `">` }

func stylesheet(body string) http.HandlerFunc { return serve(200, body, "Content-Type", "text/css") }

// requestCases are those that cost requests beyond the pages.
var requestCases = []testCase{
	{"broken-resource", "on two pages", "error /a.png / /a",
		site{"/": page("/a", picture("/a.png")), "/a": page(picture("/a.png"))}, withAssets},
	{"broken-resource", "in a srcset elsewhere", "error " + other + "/a.png / /a", site{
		"/": page("/a", `<img srcset="`+other+`/a.png 2x">`), "/a": page(picture(other + "/a.png"))}, withAssets},
	{"broken-resource", "after a redirect", "error /a.png " + other + "/a.png /", site{
		"/": page(picture("/a.png")), "/a.png": redirect(other + "/a.png")}, withAssets},
	{"broken-resource", "in a stylesheet", "error /a.png /a.css", site{
		"/": page(`<link rel="stylesheet" href="/a.css">`), "/a.css": stylesheet("p { background: url(a.png) }")}, withAssets},
	{"broken-resource", "in a stylesheet elsewhere", "error " + other + "/a.png /", site{
		"/":              page(`<link rel="stylesheet" href="` + other + `/a.css">`),
		other + "/a.css": stylesheet("p { background: url(a.png) }")}, withAssets},
	{"broken-resource", "sound, closed or refused", "", site{
		r: text(private), "/": page(picture("/a"), picture("/b"), picture("/private/c")), "/a": text("a"), "/b": status(403)}, withAssets},
	{"broken-resource", "on a page that says noindex", "error /a.png /", site{
		"/": page(meta("robots", "noindex"), picture("/a.png"))}, withAssets},
	{"broken-resource", "not asked for", "", site{"/": page(picture("/a.png"))}, nil},
	{"not-checked", "resources", "note /b /private/c /", site{
		r: text(private), "/": page(picture("/a"), picture("/b"), picture("/private/c")), "/a": text("a"), "/b": status(403)}, withAssets},
	{"robots-refused", "on the host of an asset", "",
		site{"/": page(picture(other + "/a")), other + r: status(403), other + "/a": text("a")}, withAssets},

	{"broken-external-link", "gone", "warning " + other + "/a / /b",
		site{"/": page("/b", other+"/a#x"), "/b": page(other + "/a")}, withExternal},
	{"broken-external-link", "no such host", "warning https://" + unknownHost + "/a https://" + unknownHost + "/b /", site{
		"/": page("https://"+unknownHost+"/a", "https://"+unknownHost+"/b")}, withExternal},
	{"broken-external-link", "after redirects", "warning " + other + "/a " + other + "/b " + other + "/c /", site{
		"/": page(other + "/a"), other + "/a": redirect("/b"), other + "/b": redirect("/c")}, withExternal},
	{"broken-external-link", "back on the site", "warning " + other + "/a /gone /", site{
		"/": page(other+"/a", "/gone"), other + "/a": redirect(origin + "/gone")}, withExternal},
	{"broken-external-link", "not known to be broken", "", unsureLinks, withExternal},
	{"broken-external-link", "not asked for", "", site{"/": page(other + "/a")}, nil},
	{"not-checked", "links", "note " + other + "/301 " + other + "/private/b " + other + "/403 " + other + "/500 " + other + "/loop " +
		other + "/private/a /", unsureLinks, withExternal},
	{"not-checked", "all answered", "", site{"/": page(other+"/a", other+"/gone"), other + "/a": redirect("/b"),
		other + "/b": page()}, withExternal},

	{"soft-404", "like the 404 page", "note /a /",
		site{"/": page("/a"), "/a": page("<p>Nothing grows here"), "/ads.txt": missing("<p>Nothing grows here")}, nil},
	{"soft-404", "the 404 page is the home page", "", site{"/": page("/"), "/ads.txt": missing(`<a href="/">link</a>`)}, nil},

	{"blocked-resource", "a script's request", "warning:2 /api /",
		site{r: text(googlebot("/api")), "/": page(app(origin + "/api"))}, withBrowser},
	{"blocked-resource", "closed to the audit too", "warning:2 /private/a /",
		site{r: text(private), "/": page(app(origin + "/private/a"))}, withBrowser},
	{"blocked-resource", "on another host", "warning " + other + "/api /",
		site{other + r: text(googlebot("/")), "/": page(app(other + "/api"))}, withBrowser},
	{"blocked-resource", "a widget", "note " + other + "/api /",
		site{other + r: text(googlebot("/")), "/": story("x", app(other+"/api"))}, withBrowser},
	{"empty-without-scripts", "rendered", "warning /", site{"/": page(app(origin + "/api")), "/api": text(words(50))}, withBrowser},
	{"empty-without-scripts", "half", "note /", site{"/": page(words(50), app(origin+"/api")), "/api": text(words(50))}, withBrowser},
	{"empty-without-scripts", "scripts add little", "",
		site{"/": page(words(50), app(origin+"/api")), "/api": text(words(9))}, withBrowser},
	{"broken-anchor", "made by a script", "", site{"/": page("#x", app(origin+"/api")), "/api": text(`<p id="x">`)}, withBrowser},

	{"broken-anchor", "behind an ignored parameter", "note /a#x /", site{"/": page("/a?utm_source=b#x"), "/a": page()},
		func(c *crawler.Crawler) { c.IgnoreParams = []string{"utm_*"} }},
}

var unsureLinks = site{
	"/":       page(other+"/200", other+"/301", other+"/403", other+"/500", other+"/loop", other+"/private/a"),
	other + r: text(private), other + "/200": page(), other + "/403": status(403), other + "/500": status(500),
	other + "/301": redirect("/private/b"), other + "/loop": redirect("/loop"),
}

func TestTextLostIsOnlyWhatWasMeasured(t *testing.T) {
	t.Parallel()
	s := site{"/": page(words(10), app(origin+"/private/a")), "/private/a": text(words(90))}
	result := judge(t, crawl(t, s, withBrowser), audit.Options{Draft: []byte(googlebot("/private/"))})
	if got := first(t, result, "blocked-resource").Message; !strings.Contains(got, "90 of the 100 words") ||
		!strings.Contains(got, "up to 90%") {
		t.Errorf("the draft's finding says %q", got)
	}
	s[r] = text(private)
	if got := first(t, judge(t, crawl(t, s, withBrowser), audit.Options{}), "blocked-resource").Message; strings.Contains(got, "%") {
		t.Errorf("without the data, the finding says %q", got)
	}
}

func TestOtherSitesAreNoPartOfTheSite(t *testing.T) {
	t.Parallel()
	s := site{"/": story("home", other+"/a", picture(other+"/b")), other + r: text("Disallow: x"), other + "/a": page(),
		other + "/b": text("b")}
	result := judge(t, crawl(t, s, func(c *crawler.Crawler) { c.Assets, c.CheckExternal = true, true }), audit.Options{})
	if len(result.URLs) != 1 || len(result.Files) != 1 || result.Findings != nil || result.LeftOut != nil || result.NotAsked != nil {
		t.Errorf("got %+v", result)
	}
	if got := judge(t, crawl(t, s, nil), audit.Options{}).NotAsked; len(got) != 2 {
		t.Errorf("unasked, it says %q", got)
	}
}

func TestAnotherSiteThatIsParkedDoesNotCutTheAuditShort(t *testing.T) {
	t.Parallel()
	s := site{r: text(noAds), "/": page(adCode, other+"/a", picture(other+"/b")), other + r: text("User-agent: *\nCrawl-delay: 3600")}
	result := judge(t, crawl(t, s, func(c *crawler.Crawler) { c.Assets, c.CheckExternal = true, true }), audit.Options{})
	if result.Queued != 0 || result.LeftOut != nil || result.AdSense.Answer != "yes" {
		t.Errorf("%d are queued; the audit says %q and %+v", result.Queued, result.LeftOut, result.AdSense)
	}
	if got := outline(result, "not-checked"); got != "note "+other+"/b /; note "+other+"/a /" {
		t.Errorf("not checked are %q", got)
	}
	if got := first(t, result, "not-checked").Message; !strings.Contains(got, "parked") {
		t.Errorf("the note says %q", got)
	}
}

// firstRelease shows a store as the first release would have written it.
type firstRelease struct{ frontier.Store }

func (s firstRelease) Records(ctx context.Context, filter frontier.Filter) iter.Seq2[frontier.Record, error] {
	return func(yield func(frontier.Record, error) bool) {
		for record, err := range s.Store.Records(ctx, filter) {
			var facts stored.Facts
			err = errors.Join(err, stored.Decode(record.Facts, &facts))
			facts.Details = nil
			record.Facts = stored.Encode(facts)
			if !yield(record, err) {
				return
			}
		}
	}
}

func TestAnOldStateGivesNeitherFindingsNorAnAllClear(t *testing.T) {
	t.Parallel()
	store := crawl(t, section("/p", 5, canonical("/"), site{"/a": page("/p0#x", shell), "/b": page(title("Not found"))}), nil)
	result := judge(t, firstRelease{store}, audit.Options{})
	if result.Findings != nil {
		t.Errorf("found %v", result.Findings)
	}
	for _, f := range judge(t, store, audit.Options{}).Findings {
		if !strings.Contains(strings.Join(result.LeftOut, ""), f.ID) {
			t.Errorf("%s is not among what was left out: %q", f.ID, result.LeftOut)
		}
	}
}
