package assets

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
)

func TestInCSS(t *testing.T) {
	for text, want := range map[string]string{
		`@import "a"; @IMPORT/**/url( 'b' ) screen; @import'c'; @import url(d) supports(mask: url(no));`:    "a b c d",
		`p { background: URL( a ), url("b?x=1#y"); --x: url(c); cursor: url(a), auto }`:                     "a b?x=1#y c",
		`@font-face { src: url(a) format("woff2"), local("no") } @media print { p { top: url(b) } }`:        "a b",
		`p { top: image-set("a" 1x, url(b) 2x, 'c' type("no")); content: "no"; x: -webkit-image-set("d") }`: "a b c d",
		`p { top: url(a\)b); left: url("c\"d"); right: url(\65 \0000e9.png); x: url("f\` + "\r\n" + `g") }`: `a)b c"d eé.png fg`,
		`/* url(no) */ p::after { content: "url(no)"; top: url(); left: url(#no); x: url(DATA:,no) }`:       "",
		`@namespace svg url(no); @supports (mask: url(no)) { p { mask: url(a) } }`:                          "a",
		`p { top: url(no no); left: myurl(no); right: url(a`:                                                "a",
	} {
		if got := strings.Join(InCSS([]byte(text)), " "); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func TestInHTML(t *testing.T) {
	for text, want := range map[string]string{
		`<LINK REL="Alternate StyleSheet" HREF=" a "><link rel="shortcut icon" href=b><link rel=modulepreload href=c>`:       "a b c",
		`<link rel=preload as=font href=a><link rel=preload as=image imagesrcset="b 1x"><link rel=preload as=fetch href=no>`: "a b",
		`<link rel=canonical href=no><link rel=prefetch href=no><a href=no><iframe src=no></iframe><base href=no>`:           "",
		`<script src=a></script><script type=module src=b></script><script type=text/plain src=no></script>`:                 "a b",
		`<img src="a?x=1&amp;y=2&copy=3" src=no>`:                                                                          "a?x=1&y=2&copy=3",
		`<img srcset="b 2x,c,d 100w, e, f (x,no) 1x ,, g">`:                                                                "b c,d e f g",
		`<img src="data:,no" srcset="data:image/png;base64,no 1x, a 2x" data-src=b data-srcset="{no} 1x"><img src="">`:     "a b",
		`<img data-original=a data-lazy-src=b data-lazy-srcset="c 1x"><p data-original=no><link rel=prefetch href=d.js?1>`: "a b c d.js?1",
		`<picture><source srcset=a></picture><video src=no poster=b><source src=no></video><input type=image src=c>`:       "a b c",
		`<svg><style/><image href=a /><use xlink:href="b#c"/><use href="#no"/><script href="c"/><a href=no></svg>`:         "a b#c c",
		`<style>@import "a";</style>url(no)<p style="top: url(&quot;b&quot;)"><style></style>url(no)<td background=c>`:     "a b c",
		`<!-- <img src=no> --><script>"<img src=no>"</script><textarea><img src=no></textarea><noscript><img src=a>`:       "a",
		`<template><template></template><img src=no><style>@import "no";</style></template><img src=a><img src=a>`:         "a",
		`<template shadowrootmode=open><img src=a><template><img src=no></template></template><img src=b><img src=no`:      "a b",
	} {
		if got := strings.Join(InHTML([]byte(text)), " "); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func TestInScript(t *testing.T) {
	const script = `import{a as b}from"./a.js";import'/b.mjs';import c, * as d from "../c.js?v=1"
		export*from"./d.js";import vue from "vue";import("./no.js");load("./no.js")`
	if got := strings.Join(InScript([]byte(script), "/e.md.1.lean.js"), " "); got != "./a.js /b.mjs ../c.js?v=1 ./d.js /e.md.1.js" {
		t.Errorf("got %s", got)
	}
}

func TestRewritingChangesNothingElse(t *testing.T) {
	const page = `<!doctype html><A title='href=x' HREF = a >b</A><svg viewBox="0 0 1 1"><image xlink:href='b'/></svg>` + "\r\n" +
		`<meta http-equiv=Refresh content="0; URL='c'"><img srcset="d 1x,  e 2x" ismap style='top:url(f)'>` +
		`<style>p > q { top: url( 'g' ) }</style><a href="#top"><script src=h integrity=x defer></script><a href="cut`
	const want = `<!doctype html><A title='href=x' href="/a" >b</A><svg viewBox="0 0 1 1"><image xlink:href="/b"/></svg>` + "\r\n" +
		`<meta http-equiv=Refresh content="0; url=/c"><img srcset="/d 1x,  /e 2x" ismap style="top:url(&#34;/f&#34;)">` +
		`<style>p > q { top: url("/g") }</style><a href="#top"><script src="/h"  defer></script><a href="cut`
	rooted := func(reference string) string { return "/" + reference }
	got := RewriteHTML([]byte(page), rooted, rooted, func(tag *Tag) { tag.Remove("integrity") })
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// In any soup of markup, what is written in a reference's place is read back as that reference, and as nothing else.
func TestAReplacementStaysAReference(t *testing.T) {
	const suffix = `"'\)&amp;</style><img/src=x>`
	pieces := []string{
		"<img ", "<style>", "</style>", "<p ", "<svg>", "<image ", "<!--", "-->", ">", ">", "/", " ", " ", "=", `"`, "'", "\n",
		"src=", "SRC='a'", `srcset="b 1x, c"`, "href=d", `style="top:url(e)"`, " url(f) ", ";@import 'g';", "(", ")", "é", "&amp;",
	}
	lengthen := func(reference string) string { return reference + suffix }
	random, found := rand.New(rand.NewPCG(1, 2)), 0
	for range 20_000 {
		var page []byte
		for range 12 {
			page = append(page, pieces[random.IntN(len(pieces))]...)
		}
		before := bytes.Clone(page)
		var want []string
		for _, reference := range InHTML(page) {
			want = append(want, reference+suffix)
		}
		found += len(want)
		rewritten := RewriteHTML(page, lengthen, lengthen, nil)
		if got := InHTML(rewritten); !slices.Equal(got, want) || !bytes.Equal(page, before) {
			t.Fatalf("%q became %q, which has %q", before, rewritten, got)
		}
	}
	if found < 1000 {
		t.Errorf("the pages had only %d references", found)
	}
}

func TestDecode(t *testing.T) {
	for _, c := range [][3]string{
		{"\uFEFFé", "text/css; charset=latin1", "é"},
		{"\xff\xfe\xe9\x00", "", "é"},
		{`@charset "koi8-r";` + "\xe9", `text/css;CHARSET="latin1"`, `@charset "koi8-r";é`},
		{`@charset "latin1";` + "\xe9", "text/css; charset=none", `@charset "latin1";é`},
		{`@charset "UTF-16";é`, "", `@charset "UTF-16";é`},
		{"<?xml version='1.0' encoding='latin1'?>\xe9", "", "<?xml version='1.0' encoding='latin1'?>é"},
		{"é", "", "é"},
		{"\xe9", "", "й"},
	} {
		if got := string(Decode([]byte(c[0]), c[1], charmap.Windows1251)); got != c[2] {
			t.Errorf("%q as %q is %q", c[0], c[1], got)
		}
	}
}
