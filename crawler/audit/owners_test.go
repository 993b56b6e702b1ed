package audit_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
)

const (
	loginForm = `<form><input type="password"></form>`
	wordPress = "User-agent: *\nDisallow: /wp-admin/\n"
)

func alternate(lang, path string) string {
	return `<link rel="alternate" hreflang="` + lang + `" href="` + path + `">`
}

func found(to string) http.HandlerFunc { return serve(302, "", "Location", to) }

func refresh(to string) string { return `<meta http-equiv="refresh" content="0; url=` + to + `">` }

func alsoFrom(paths ...string) func(*crawler.Crawler) {
	return func(c *crawler.Crawler) {
		for _, path := range paths {
			c.Requests = append(c.Requests, crawler.Request{URL: origin + path})
		}
	}
}

var long = "<style>" + strings.Repeat("p{margin:0}", 200_000) + "</style>"

var ownerCases = []testCase{
	{"broken-seed", "at once and by redirect", "error /a /b /c", site{"/": page(), "/b": redirect("/c")}, alsoFrom("/a", "/b")},
	{"broken-seed", "by a refresh", "error /a /b", site{"/": page(), "/a": page(refresh("/b"))}, alsoFrom("/a")},
	{"broken-seed", "to a login", "error /a", site{"/": story("leeks"), "/a": redirect("/login"), "/login": page(loginForm)}, alsoFrom("/a")},
	{"broken-seed", "to noindex", "error /a", site{"/": page(), "/a": redirect("/b"), "/b": page(noindex)}, alsoFrom("/a")},
	{"soft-404", "a seed", "warning /a", site{"/": page(), "/a": page(title("Page not found"))}, alsoFrom("/a")},
	{"nothing-read", "a challenge", "error /", site{"/": page(title("Just a moment..."))}, nil},
	{"broken-seed", "by a refresh, at depth 0", "error /a /b", site{"/": page(), "/a": page(refresh("/b"))},
		func(c *crawler.Crawler) { alsoFrom("/a")(c); c.MaxDepth = -1 }},
	{"broken-seed", "refused", "error /", site{"/": status(401)}, nil},
	{"broken-seed", "moved", "", site{"/": page("/gone"), "/a": redirect("/b"), "/b": page()}, alsoFrom("/a")},
	{"not-inspected", "a seed among others", "warning /private/a", site{r: text(private), "/": page()}, alsoFrom("/private/a")},
	{"broken-seed", "out of scope", "error /a https://other.example/a", site{"/": page(), "/a": found(other + "/a")}, alsoFrom("/a")},
	{"not-checked", "a seed that is refused elsewhere", "note /a https://other.example/a",
		site{"/": page(), "/a": found(other + "/a"), other + "/a": status(403)}, alsoFrom("/a")},
	{"not-checked", "a parked host", "note ", site{"/": page("/a"), "/a": serve(429, "", "Retry-After", "9999")}, nil},

	{"nothing-read", "a login and its terms", "error /", site{"/": found("/in"), "/in": page(loginForm, "/help"), "/help": page()}, nil},
	{"nothing-read", "a login in place", "error /", site{"/": page(loginForm, "/forgot-password"), "/forgot-password": page()}, nil},
	{"nothing-read", "a login that scripts draw", "error /", site{"/": found("/login"), "/login": page(shell)}, nil},
	{"nothing-read", "a login elsewhere", "error /", site{"/": found(other + "/sso"), other + "/sso": page(loginForm)}, nil},
	{"nothing-read", "closed", "error /", site{r: text("User-agent: *\nDisallow: /\n")}, nil},
	{"nothing-read", "built for another host", "error /", site{"/": page(other+"/a", canonical(other+"/"))}, nil},
	{"nothing-read", "the same with no canonical URL", "error /",
		site{"/": page(other+"/", other+"/a", `<link rel="stylesheet" href="`+other+`/a.css">`)}, nil},
	{"nothing-read", "a home page with a login box", "", site{"/": page(loginForm, "/forum"), "/forum": story("leeks")}, nil},
	{"nothing-read", "one page that links away", "", site{"/": page(other+"/", other+"/a", other+"/b")}, nil},
	{"nothing-read", "an article on logins", "", site{"/": redirect("/docs/auth"), "/docs/auth": story("logins")}, nil},
	{"nothing-read", "a broken seed says it", "", site{}, nil},

	{"redirect-to-home", "three", "warning /a /b /c",
		site{"/": page("/a", "/b", "/c"), "/a": redirect("/"), "/b": found("/"), "/c": redirect("/a")}, nil},
	{"redirect-to-home", "its spellings", "", site{"/": page("/index.html", "/home", "/en/", "/a"),
		"/index.html": redirect("/"), "/home": redirect("/"), "/en/": redirect("/"), "/a": redirect("/")}, nil},
	{"redirect-to-home", "pages that differ by their query", "", site{"/": story("home", "/a", "/b", "/c"),
		"/a": redirect("/?p=1"), "/b": redirect("/?p=2"), "/c": redirect("/?p=3"),
		"/?p=1": story("leeks"), "/?p=2": story("kale"), "/?p=3": story("beans")}, nil},
	{"redirect-to-home", "the home page with a query", "warning /a /b /c", site{"/": story("home", "/a", "/b", "/c"),
		"/a": redirect("/?from=a"), "/b": redirect("/?from=b"), "/c": redirect("/?from=c"),
		"/?from=a": story("home"), "/?from=b": story("home"), "/?from=c": story("home")}, nil},
	{"blocks-everything", "all but a folder of files", "warning:2 /",
		site{r: text("User-agent: Googlebot\nDisallow: /\nAllow: /assets/\n"), "/": page("/a"), "/a": page()}, nil},
	{"blocks-everything", "all but some pages", "",
		site{r: text("User-agent: Googlebot\nDisallow: /\nAllow: /a\n"), "/": page("/a"), "/a": page()}, nil},
	{"temporary-redirect", "given and listed", "note / /a",
		site{"/": found("/b"), "/a": found("/b"), "/b": page(), "/sitemap.xml": sitemap("/a")}, nil},
	{"temporary-redirect", "only linked", "", site{"/": page("/a"), "/a": found("/b"), "/b": page()}, nil},

	{"noindex-on-home", "every page", "error /", site{"/": page(noindex, "/a"), "/a": page(noindex)}, nil},
	{"noindex-on-home", "only the home page", "warning /", site{"/": page(noindex, "/a"), "/a": page()}, nil},
	{"noindex-on-home", "a refresh", "", site{"/": page(noindex, refresh("/en/")), "/en/": page()}, nil},
	{"noindex-section", "said once for the site", "", site{"/": page(noindex, "/1", "/2", "/3", "/4"),
		"/1": page(noindex), "/2": page(noindex), "/3": page(noindex), "/4": page(noindex)}, nil},

	{"orphan-page", "linked only by itself", "note /b", site{"/": page("/old"), "/old": redirect("/a"), "/a": page(), "/b": page("/b"),
		"/sitemap.xml": sitemap("/", "/a", "/b")}, nil},
	{"orphan-page", "scripts may link to it", "", site{"/": page(shell), "/a": page(), "/sitemap.xml": sitemap("/a")}, nil},
	{"non-canonical-in-sitemap", "a copy", "warning /a /sitemap.xml",
		site{"/": page(), "/a": page(canonical("/")), "/sitemap.xml": sitemap("/a")}, nil},
	{"non-canonical-in-sitemap", "its own", "", site{"/": page(canonical("/")), "/sitemap.xml": sitemap("/")}, nil},
	{"ignored-canonical", "after an element that ends the head", "warning /", site{"/": page("<img src=a.png>" + canonical("/a"))}, nil},
	{"ignored-canonical", "with media", "warning /", site{"/": page(`<link rel="canonical" media="print" href="/a">`)}, nil},
	{"ignored-canonical", "after a noscript", "", site{"/": page("<noscript><img src=a.png></noscript>" + canonical("/"))}, nil},
	{"canonical-to-blocked", "an ignored one", "", site{"/": page("<body>" + canonical("/gone"))}, nil},

	{"bad-hreflang", "codes", "warning /; warning /; warning /",
		site{"/": page(alternate("en-UK", "/"), alternate("en_US", "/"), alternate("jp", "/"))}, nil},
	{"bad-hreflang", "targets", "warning /de /; warning /fr /; warning /private/it /; warning /es /", site{r: text(private),
		"/": page(alternate("de", "/de"), alternate("fr", "/fr"), alternate("it", "/private/it"),
			alternate("es", "/es")),
		"/de": page(), "/es": page(noindex)}, nil},
	{"bad-hreflang", "sound", "", site{
		"/":   page(alternate("x-default", "/"), alternate("zh-Hant-TW", "/zh"), alternate("es-419", other+"/"), "/zh"),
		"/zh": withLink(`</>; rel=alternate; hreflang=EN-gb`, "")}, nil},

	{"over-fetch-limit", "a page", "warning /", site{"/": page(long)}, nil},
	{"over-fetch-limit", "past the crawl's own limit", "warning /a", site{"/": page("/a"), "/a": page(long)},
		func(c *crawler.Crawler) { c.MaxBytes = 2<<20 + 1 }},
	{"over-fetch-limit", "a script elsewhere", "warning https://other.example/a.js /",
		site{"/": page(`<script src="` + other + `/a.js"></script>`), other + "/a.js": text(long)}, withAssets},
	{"over-fetch-limit", "a picture", "", site{"/": page(`<img src="/a.png">`), "/a.png": text(long)}, withAssets},
	{"allowed-but-unreachable", "past the limit", "warning /b /", site{"/": page("/a", long, "/a", "/b"), "/a": page(), "/b": page()}, nil},

	{"link-to-staging", "local and staging", "warning https://staging.site.example/a.png /; warning http://localhost:1313/a /",
		site{"/": page("http://localhost:1313/a", `<img src="https://staging.site.example/a.png">`)}, nil},
	{"link-to-staging", "others' public hosts", "", site{"/": page("https://dev.mysql.com/", "https://a-dev.github.io/", "https://test.pypi.org/")}, nil},
	{"ads-txt-missing", "with ads", "note /ads.txt", site{"/": page(adCode)}, nil},
	{"ads-txt-missing", "without", "", site{"/": page()}, nil},

	{"broken-link", "Cloudflare's mask", "", site{"/": page("/cdn-cgi/l/email-protection#07")}, nil},
	{"blocked-resource", "Cloudflare's script", "",
		site{r: text("User-agent: *\nDisallow: /cdn-cgi/\n"), "/": page(`<script src="/cdn-cgi/scripts/a.js"></script>`)}, nil},
	{"not-inspected", "an admin area", "", site{r: text(wordPress), "/": page("/wp-admin/")}, nil},
	{"blocked-resource", "of a login page", "", site{r: text(wordPress), "/": page("/wp-login.php"),
		"/wp-login.php": page(loginForm, `<link rel="stylesheet" href="/wp-admin/a.css">`)}, nil},
}

func urlOf(t *testing.T, result *audit.Result, path string) audit.URL {
	t.Helper()
	i := slices.IndexFunc(result.URLs, func(u audit.URL) bool { return u.URL == origin+path })
	if i < 0 {
		t.Fatalf("%s is not among %v", path, result.URLs)
	}
	return result.URLs[i]
}

func TestPagesAndInlinks(t *testing.T) {
	t.Parallel()
	result := judge(t, crawl(t, site{
		r: text(googlebot("/closed")),
		"/": page(`<a href="/old#x"><b>Our</b>
			leeks</a> <a href="/unasked" rel="nofollow"><img alt="A pot"></a> <a href="#top">Up</a>`, "/closed", "/header"),
		"/old": redirect("/tag"), "/closed": page(), "/header": serve(200, "", "X-Robots-Tag", "noindex"), "/copy": page(canonical("/")),
		"/tag":         page(title("Thanks"), meta("description", "For  all"), noindex, "/header"),
		"/sitemap.xml": sitemap("/copy"),
	}, nil), audit.Options{})
	for path, want := range map[string]string{
		"/":        "true  depth 0, 0 inlinks, 0 hops to / 200",
		"/old":     "false it redirects depth 1, 1 inlinks, 1 hops to /tag 200",
		"/tag":     "false it says noindex in a meta tag depth 1, 0 inlinks, 0 hops to /tag 200",
		"/header":  "false it says noindex in an X-Robots-Tag header depth 1, 2 inlinks, 0 hops to /header 200",
		"/closed":  "false robots.txt closes it to Googlebot, by line 2 (Disallow: /closed) depth 1, 1 inlinks, 0 hops to /closed 200",
		"/copy":    "false it names another URL as canonical depth -1, 0 inlinks, 0 hops to /copy 200",
		"/unasked": "unknown it was not read: only nofollow links lead to it depth 1, 1 inlinks, 0 hops to /unasked 0",
	} {
		u := urlOf(t, result, path)
		got := fmt.Sprintf("%s %s depth %d, %d inlinks, %d hops to %s %d",
			u.Indexing, u.WhyNot, u.Depth, len(u.Inlinks), u.Hops, strings.TrimPrefix(u.FinalURL, origin), u.FinalStatus)
		if got != want || u.InSitemap != (path == "/copy") || u.Unrequested != (path == "/unasked") {
			t.Errorf("%s: got %s in %+v", path, got, u)
		}
	}
	if u := urlOf(t, result, "/tag"); u.Title != "Thanks" || u.Description != "For all" {
		t.Errorf("a noindex page has %+v", u)
	}
	var links []audit.Inlink
	for link, err := range result.Inlinks {
		if err != nil {
			t.Fatal(err)
		}
		links = append(links, link)
	}
	want := []audit.Inlink{
		{Page: origin + "/", Link: origin + "/old", Text: "Our leeks", Status: 301},
		{Page: origin + "/", Link: origin + "/unasked", Text: "A pot", Rel: "nofollow"},
	}
	if len(links) != 5 || !slices.Equal(links[:2], want) {
		t.Errorf("the links are %+v", links)
	}
}

func TestAPageThatRefusesThePurposeLeavesNoWords(t *testing.T) {
	t.Parallel()
	s := site{"/": page(title("secret"), meta("description", "secret"), noindex, meta("tdm-reservation", "1"), `<a href="/a">secret</a>`)}
	store := crawl(t, s, func(c *crawler.Crawler) { c.Purpose = robots.AITraining })
	for record, err := range store.Records(t.Context(), frontier.Filter{Facts: true}) {
		if all := string(record.Data) + string(record.Facts); err != nil || strings.Contains(all, "secret") {
			t.Errorf("got %s, %v", all, err)
		}
	}
}

func TestAYesSaysWhatItRestsOn(t *testing.T) {
	t.Parallel()
	s := site{"/": page("/1", "/2", "/3", "/4", "/5"), "/5": refusing("Mediapartners", page(adCode))}
	got := judge(t, crawl(t, s, nil), audit.Options{}).AdSense
	command := "mannerbot audit " + origin + "/ " + origin + "/5 --agent mannerbot --agent Mediapartners-Google"
	if got.Answer != "yes" || !strings.Contains(got.Reason, "not asked") || got.Evidence.Command != command {
		t.Fatalf("got %+v and %+v", got, got.Evidence)
	}
	got = judge(t, crawl(t, s, func(c *crawler.Crawler) { alsoFrom("/5")(c); alsoAs("Mediapartners-Google")(c) }), audit.Options{}).AdSense
	if got.Answer != "unknown" || !strings.HasPrefix(got.Reason, "robots.txt allows") || !strings.Contains(got.Reason, "refused") {
		t.Errorf("that command gives %+v", got)
	}
}

func TestAClosedAdsFileRanksBelowItsCause(t *testing.T) {
	t.Parallel()
	store := crawl(t, site{"/": page(adCode, "/a", "/b"), "/a": page(), "/b": page()}, nil)
	for _, agent := range []string{"Mediapartners-Google", "*"} {
		findings := judge(t, store, audit.Options{Draft: []byte("User-agent: " + agent + "\nDisallow: /\n")}).Findings
		if i := slices.IndexFunc(findings, func(f audit.Finding) bool { return f.ID == "ads-txt-blocked" }); i < 1 {
			t.Errorf("for %s, it is at %d in %v", agent, i, findings)
		}
	}
}

func TestOnlyAnAdminAreaIsClosed(t *testing.T) {
	t.Parallel()
	for link, want := range map[string]bool{"/": true, "/private/a": false} {
		result := judge(t, crawl(t, site{r: text(wordPress + "Disallow: /private/\n"), "/": page("/wp-admin/", link)}, nil), audit.Options{})
		if i := slices.IndexFunc(result.AI, func(b audit.AIBot) bool { return b.Agent.Name == "GPTBot" }); result.AI[i].OnlyAdminClosed != want {
			t.Errorf("with %s, got %+v", link, result.AI[i])
		}
	}
}

func TestCrawlGivesWhatWasReadWhenItIsCancelled(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	s := site{"/": page("/a", "/b"), "/b": func(_ http.ResponseWriter, r *http.Request) { cancel(); <-r.Context().Done() }}
	result, err := audit.Crawl(ctx, crawler.Crawler{Transport: s, Delay: -1}, audit.Options{Ignore: []string{"missing-title"}}, origin)
	if !errors.Is(err, context.Canceled) || outline(result, "missing-title") != "" || !result.Fails(lint.Error) {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestAStandInForAdSenseIsNoYes(t *testing.T) {
	t.Parallel()
	for name, standIn := range map[string]http.HandlerFunc{
		"redirect": found("/login"), "login": page(title("Log in"), loginForm), "challenge": page(title("Just a moment...")),
	} {
		s := site{"/": func(w http.ResponseWriter, r *http.Request) {
			if strings.Contains(r.UserAgent(), "Mediapartners") {
				standIn(w, r)
			} else {
				page(adCode)(w, r)
			}
		}}
		if got := judge(t, crawl(t, s, alsoAs("Mediapartners-Google")), audit.Options{}).AdSense; got.Answer != "unknown" {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
