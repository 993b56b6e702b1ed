package audit_test

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
)

const (
	other   = "https://other.example"
	noindex = `<meta name="robots" content="noindex">`
	shell   = `<div id="root"></div><script src="/app.js"></script>`
	noAds   = "User-agent: Mediapartners-Google\nDisallow: /private/\n"
)

func title(text string) string { return "<title>" + text + "</title>" }

func prose(subject string) string {
	return "<main><h1>" + subject + "</h1><p>" + strings.Repeat("All that we know of "+subject+" is here. ", 12) + "</main>"
}

// story is a sound page, with more markup and links.
func story(subject string, parts ...string) http.HandlerFunc {
	return page(append([]string{title(subject), prose(subject)}, parts...)...)
}

// section returns a site whose home page links to some different pages, which all have this markup.
func section(prefix string, pages int, markup string, more site) site {
	s, paths := site{}, []string{}
	for i := range pages {
		path := fmt.Sprint(prefix, i)
		s[path], paths = story(fmt.Sprint("thing ", i), markup), append(paths, path)
	}
	for path := range more {
		paths = append(paths, path)
	}
	maps.Copy(s, more)
	s["/"] = story("home", paths...)
	return s
}

func withLink(header, body string) http.HandlerFunc {
	return serve(200, body, "Content-Type", "text/html", "Link", header)
}

func missing(body string) http.HandlerFunc { return serve(404, body, "Content-Type", "text/html") }

var pageCases = []testCase{
	{"ads-not-inspected", "others carry ads", "warning:4 /private/a", site{r: text(private + noAds), "/": page("/private/a", adCode)}, nil},
	{"ads-not-inspected", "no ads seen", "note:4 /private/a", site{r: text(private + noAds), "/": page("/private/a")}, nil},
	{"ads-not-inspected", "it was read", "", site{r: text(noAds), "/": page("/private/a", adCode), "/private/a": page()}, nil},
	{"ads-not-inspected", "it is gone", "", site{r: text(noAds), "/": page("/private/a", adCode)}, nil},
	{"ads-not-inspected", "closed by *", "", site{r: text(private), "/": page("/private/a", adCode)}, nil},
	{"ads-not-inspected", "a picture", "", site{r: text(private + noAds), "/": page(`<img src="/private/a.png">`, adCode)}, nil},

	{"noindex-section", "products", "warning /shop/0 /shop/1 /shop/2 /shop/3 /shop/4", section("/shop/", 5, noindex, nil), nil},
	{"noindex-section", "tags", "note /blog/tag/0 /blog/tag/1 /blog/tag/2 /blog/tag/3 /blog/tag/4",
		section("/blog/tag/", 5, noindex, nil), nil},
	{"noindex-section", "by date", "note /2024/0 /2024/1 /2024/2 /2024/3 /2024/4", section("/2024/", 5, noindex, nil), nil},
	{"noindex-section", "four pages", "", section("/shop/", 4, noindex, nil), nil},
	{"noindex-section", "one is indexable", "", section("/shop/", 5, noindex, site{"/shop/x/y": page()}), nil},
	{"noindex-section", "for news alone", "", section("/shop/", 5, meta("googlebot-news", "noindex"), nil), nil},

	{"bad-canonical", "not HTTP", "warning /", site{"/": page(canonical("file:///srv/index.html"))}, nil},
	{"bad-canonical", "staging, as one finding", "warning / /a", site{
		"/": page("/a", canonical("https://staging.site.example/")), "/a": page(canonical("https://staging.site.example/a"))}, nil},
	{"bad-canonical", "localhost by header", "warning /",
		site{"/": withLink(`</a.css>; rel=preload, <http://localhost:3000/>; rel="Canonical"`, "")}, nil},
	{"bad-canonical", "a private address", "warning /", site{"/": page(canonical("http://10.0.0.7/"))}, nil},
	{"bad-canonical", "a hosted preview", "warning /", site{"/": page(canonical("https://shop-staging.herokuapp.com/"))}, nil},
	{"bad-canonical", "staging under no registry", "warning /", site{"/": page(canonical("https://staging.example/"))}, nil},
	{"bad-canonical", "two tags", "warning /", site{"/": page(canonical("/"), canonical("/a")), "/a": page()}, nil},
	{"bad-canonical", "tag and header", "warning /", site{"/": withLink("</a>; rel=canonical", canonical("/")), "/a": page()}, nil},
	{"bad-canonical", "all name the home page", "warning /p0 /p1 /p2 /p3 /p4", section("/p", 5, canonical("/"), nil), nil},
	{"bad-canonical", "four name the home page", "",
		section("/p", 4, canonical("/"), site{"/index.html": story("home", canonical("/"))}), nil},
	{"bad-canonical", "tag and header agree", "", site{"/": withLink("<"+origin+"/>; rel=canonical", canonical("/"))}, nil},
	{"bad-canonical", "public hosts", "", site{"/": page("/a", canonical("https://dev.to/a")),
		"/a": page(canonical("https://developer.x.org/a"))}, nil},
	{"canonical-redirects", "moved", "note /a /", site{"/": page(canonical("/a")), "/a": redirect("/b"), "/b": page()}, nil},
	{"canonical-redirects", "direct", "", site{"/": page(canonical("/a")), "/a": page()}, nil},

	{"soft-404", "by title", "warning /a /", site{"/": page("/a"), "/a": page(title("Page not found | Shop"), "<p>Sorry.")}, nil},
	{"soft-404", "listed, and redirected to", "warning /oops /map.xml", site{
		r: text(mapped), "/": page(), "/map.xml": sitemap("/a"), "/a": redirect("/oops"), "/oops": page("<h1>404 Not Found</h1>")}, nil},
	{"soft-404", "an article", "", site{"/": page("/a"), "/a": story("404 Not Found")}, nil},
	{"soft-404", "a true 404", "", site{"/": page("/a"), "/a": missing(title("Not found"))}, nil},

	{"empty-without-scripts", "a shell", "warning /a", site{"/": page("/a"), "/a": page(shell)}, nil},
	{"empty-without-scripts", "text of its own", "", site{"/": story("home", shell)}, nil},
	{"empty-without-scripts", "not for indexing", "", site{"/": page("/a"), "/a": page(noindex, shell)}, nil},

	{"broken-anchor", "on another page", "note /a#x /a#y /", site{"/": page("/a#x", "/a#y", "/a#z"), "/a": page(`<p id="z">`)}, nil},
	{"broken-anchor", "in a template", "note /#main /a#main / /a", site{"/": page("/a", "#main"), "/a": page("#main")}, nil},
	{"broken-anchor", "after a redirect", "note /a#x /b /", site{"/": page("/a#x"), "/a": redirect("/b"), "/b": page()}, nil},
	{"broken-anchor", "all that are fine", "", site{
		"/":  page("/a#", "/a#Top", "/a#!x", "/a#/x", "/a#:~:text=x", "/a#old:~:text=x", "/a#caf%C3%A9", "/a#50%", "#own", `<p id="own">`),
		"/a": page(`<a name="old"></a><p id="caf&eacute;"><p id="50%">`)}, nil},
	{"broken-anchor", "pages that were not read", "", site{
		r: text(private), "/": page("/private/a#x", "/a.txt#x", "/gone#x", "/app#x", other+"/#x"), "/a.txt": text("a"),
		"/app": page(shell)}, nil},

	{"redirect-chain", "two hops", "note /a /b /c /", site{"/": page("/a"), "/a": redirect("/b"), "/b": redirect("/c"), "/c": page()}, nil},
	{"redirect-chain", "off the site", "note /a /b " + other + "/ /",
		site{"/": page("/a"), "/a": redirect("/b"), "/b": redirect(other + "/")}, nil},
	{"redirect-chain", "one hop", "", site{"/": page("/a"), "/a": redirect("/b"), "/b": page()}, nil},
	{"redirect-chain", "a loop", "", site{"/": page("/a"), "/a": redirect("/b"), "/b": redirect("/a")}, nil},

	{"duplicate-content", "other furniture", "note /a /b",
		site{"/": page("/a", "/b"), "/a": story("x"), "/b": story("x", "<nav>Home</nav><p>More")}, nil},
	{"duplicate-content", "joined", "", site{"/": page("/a", "/b"), "/a": story("x"), "/b": story("x", canonical("/a"))}, nil},
	{"duplicate-content", "joined elsewhere", "",
		site{"/": story("x", "/a", canonical(other+"/x")), "/a": story("x", canonical(other+"/x"))}, nil},
	{"duplicate-content", "one says noindex", "", site{"/": story("x", "/a"), "/a": story("x", noindex)}, nil},
	{"duplicate-content", "shells", "", site{"/": page("/a", "/b"), "/a": page(shell), "/b": page(shell)}, nil},
	{"duplicate-title", "two pages", "note / /a",
		site{"/": page(title("Shop"), "/a", "/b"), "/a": page(title("Shop")), "/b": story("b")}, nil},
	{"duplicate-title", "a variant", "", site{"/": page(title("Shop"), "/a"), "/a": page(title("Shop"), canonical("/"))}, nil},
	{"missing-title", "none and blank", "note / /a", site{"/": page("/a"), "/a": page(title(" "))}, nil},
	{"missing-title", "withheld, or no HTML", "",
		site{"/": story("x", "/a", "/b"), "/a": page(title("A"), meta("mannerbot", "noindex")), "/b": text("b")}, nil},
}
