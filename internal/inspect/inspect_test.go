package inspect

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

const pageURL = "https://site.example/dir/page"

var article = "<p>" + strings.Repeat("Garlic goes into the ground before the first frost. ", 20) + "</p>"

func pageOf(text string) Page {
	document := &scan.Document{WantResources: true}
	document.Read([]byte(text))
	return Page{
		URL: pageURL, Base: pageURL, Text: []byte(text), Document: document,
		InScope:     func(u weburl.URL) bool { return u.Host() == "site.example" },
		IsRobotsTag: func(name string) bool { return name == "robots" },
	}
}

func factsOf(page Page) *stored.Facts {
	var facts stored.Facts
	Read(page, &facts)
	return &facts
}

func TestNeedsScripts(t *testing.T) {
	const app = `<script type="module" src="/assets/index.js"></script>`
	for page, want := range map[string]bool{
		`<title>A long title is no text</title><div id="root"></div>` + app:                                true,
		`<noscript>You need to enable JavaScript to run this app.</noscript><div id="__next"></div>` + app: true,
		`<a href="/">Shop</a><div id="app"><img src="spin.gif"><p>Loading…</p></div>` + app:                true,
		`<app-root></app-root><footer>© Shop</footer>` + app:                                               true,
		`<body><SCRIPT>document.write("hello")</SCRIPT>`:                                                   true,
		`<script>` + strings.Repeat("analytics();", 500) + `</script>`:                                     true,
		`<template><p>A row</p></template><div id="list"></div>` + app:                                     true,

		``:                      false,
		`<div id="root"></div>`: false,
		`<h1>Contact</h1><p>Call 555 0100.</p>` + app:                                                                   false,
		`<div id="app"><h1>Contact</h1></div>` + app:                                                                    false,
		`<main><img src="/photo.jpg"></main>` + app:                                                                     false,
		`<form><input name="q"></form>` + app:                                                                           false,
		`<div id="root"></div>` + article + app:                                                                         false,
		`<div id="root"></div><noscript>` + article + `</noscript>` + app:                                               false,
		`<div id="app"></div>` + strings.Repeat(`<a href="/a"></a>`, 4) + app:                                           false,
		`<div id="app"></div><p>` + strings.Repeat("大蒜", 11) + app:                                                      false,
		`<script type="application/ld+json">{"name": "Shop"}</script>`:                                                  false,
		`<script src="https://www.googletagmanager.com/gtag/js?id=G-1"></script><script>gtag("config", "G-1")</script>`: false,
	} {
		if got := NeedsScripts([]byte(page)); got != want {
			t.Errorf("got %v for %.150s", got, page)
		}
	}
}

func TestNotFound(t *testing.T) {
	menu := strings.Repeat(`<a href="/a">Seeds and bulbs</a>`, 100)
	for page, want := range map[string]bool{
		"<title>Page Not Found – Shop</title>" + menu:                                 true,
		"<title>Shop</title><h1>Oops! That page can’t be found.</h1>":                 true,
		"<header><h1>Shop</h1></header><main><h2>Error 404</h2></main>" + article:     true,
		"<h1>Sorry, the page you’re looking for doesn't exist</h1><footer>" + article: true,
		"<title>404 | Shop</title>":                                                   true,
		"<h1>Nothing Found</h1>":                                                      true,
		"<h1>Oops page not found</h1>":                                                true,
		"<h1>404</h1>":                                                                true,
		"<title>Seite nicht gefunden</title>":                                         true,
		"<title>ページが見つかりません</title>":                                                  true,

		"<title>404 Not Found</title>" + article:     false,
		"<title>How to mend a 404 error</title>":     false,
		"<h1>Lost and not found</h1>":                false,
		"<title>404 ways to cook</title>":            false,
		"<title>Room 404</title>":                    false,
		"<h1>Errors</h1><h2>404 Not Found</h2><p>Hm": false,
	} {
		if got := factsOf(pageOf(page)).Details.NotFound; got != want {
			t.Errorf("got %v for %.150s", got, page)
		}
	}
}

func TestContentIsWhatTheAuthorWrote(t *testing.T) {
	content := func(page string) uint64 { return factsOf(pageOf(page)).Details.Content }
	want := content(`<p>Sow <img src="a.png"> early`)
	for page, same := range map[string]bool{
		`<title>A</title><nav><nav></nav>Home</nav><p>Sow <img src="../a.png"> <b>ear</b>ly<script>x()</script><footer>2026`: true,
		`Menu<div role="main"><div>Sow</div><img src="a.png">early</div>Share`:                                               true,
		`<p>Sow <img src="b.png"> early`:                                        false,
		`<p>Sow <img src="a.png"> late`:                                         false,
		`<article><header>May</header><p>Sow <img src="a.png"> early</article>`: false,
	} {
		if got := content(page) == want; got != same {
			t.Errorf("the same is %v for %s", got, page)
		}
	}
	var missing stored.Facts
	ReadMissing([]byte(`<p>Sow <img src="a.png"> early`), &missing)
	if missing.Details.Content != want || content("<nav>Home</nav>") != 0 {
		t.Error("an error page is hashed otherwise, or a page without content has a hash")
	}
}

func TestLinkHeader(t *testing.T) {
	for header, want := range map[string]string{
		`</a>; rel=canonical`: "/a",
		`</x,y.css>; rel=preload; title="a, <b>; rel=canonical", <b>; REL="alternate canonical"`: "/dir/b",
		`</a>; title=canonical; rel=next`: "",
	} {
		// Any reply may have one.
		if got := factsOf(Page{URL: pageURL, Header: http.Header{"Link": {header}}}).Canonical; got != want {
			t.Errorf("got %q for %s", got, header)
		}
	}
}

func TestReferences(t *testing.T) {
	page := pageOf(`<a href="#here" id="here"><a href="#lost"><a href="b#x"><a href="b#x">` +
		`<a href="//other.example/#x"><a href="mailto:a@b">` +
		`<img src=""><img src="a.png" srcset="a.png 1x, //cdn.example/b.png 2x"><style>@import "c.css";</style>`)
	page.Raw, page.Requested = []byte(`<div id="app"></div><script>x()</script>`), []string{"https://site.example/api"}
	facts := factsOf(page)
	got := fmt.Sprint(facts.Details.Fragments, facts.Details.External, facts.Resources, facts.Details.Foreign, facts.Details.Shell)
	const want = "map[/dir/b:[x] /dir/page:[lost]] [https://other.example/] " +
		"[{image /dir/a.png} {stylesheet /dir/c.css} {requested /api}] [{image https://cdn.example/b.png}] true"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestFactsHoldNoneOfThePagesProse(t *testing.T) {
	facts := factsOf(pageOf(`<h1 id="secret">secret</h1><a href="#secret">secret</a>`))
	if data := stored.Encode(facts); bytes.Contains(data, []byte("secret")) {
		t.Errorf("the facts are %s", data)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`<main><h1 id=a>404</h1><link rel=canonical href=//x><a href=#%>`, `</a>; rel="canonical"`)
	f.Fuzz(func(t *testing.T, text, link string) {
		page := pageOf(text)
		page.Header = http.Header{"Link": {link}}
		if err := stored.Decode(stored.Encode(factsOf(page)), &stored.Facts{}); err != nil || string(page.Text) != text {
			t.Errorf("the facts cannot be stored (%v), or the page was changed", err)
		}
	})
}

func BenchmarkNeedsScripts(b *testing.B) {
	page := []byte("<head>" + strings.Repeat(`<link rel="stylesheet" href="/a.css"><script src="/a.js"></script>`, 10) +
		strings.Repeat(article, 50))
	for b.Loop() {
		NeedsScripts(page)
	}
}
