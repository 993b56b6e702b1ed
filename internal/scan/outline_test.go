package scan

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

var wantedAttributes = map[string]bool{"class": true, "href": true}

// describeTree writes what an outline promises to have in common with the parser's tree.
func describeTree(text *strings.Builder, parent *html.Node) {
	for node := range parent.ChildNodes() {
		switch {
		case node.Type == html.ElementNode:
			attributes := slices.DeleteFunc(slices.Clone(node.Attr), func(a html.Attribute) bool {
				return !wantedAttributes[a.Key] || node.DataAtom == atom.Head
			})
			slices.SortFunc(attributes, func(a, b html.Attribute) int { return strings.Compare(a.Key, b.Key) })
			fmt.Fprintf(text, "<%s:%s %q>", node.Namespace, strings.ToLower(node.Data), attributes)
			describeTree(text, node)
			text.WriteString("</>")
		case node.Type != html.TextNode:
		case !slices.Contains([]atom.Atom{atom.Html, atom.Head, atom.Script, atom.Style}, parent.DataAtom):
			text.WriteString(strings.ReplaceAll(node.Data, "\n", ""))
		}
	}
}

// checkOutline reports whether the page has an outline, and compares that with the parser's tree.
func checkOutline(t *testing.T, page []byte) bool {
	t.Helper()
	outline := Outline(page, wantedAttributes)
	if outline == nil {
		return false
	}
	tree, err := html.Parse(bytes.NewReader(page))
	if err != nil {
		t.Fatalf("%q has an outline, and the parser says %v", page, err)
	}
	var got, want strings.Builder
	describeTree(&got, outline)
	describeTree(&want, tree)
	if got.String() != want.String() {
		t.Fatalf("%q\ngave %s\nwant %s", page, &got, &want)
	}
	return true
}

func TestOrdinaryPagesHaveAnOutline(t *testing.T) {
	for _, page := range []string{
		"",
		"<!DOCTYPE html>\r\n<HTML class=a><head><title>a &amp; <b></title><script>'<p>'</script></head>\n" +
			"<body class=b>1 < 2</body></html>\n",
		`<p>a<p>b<div>c</div></p><ul><li>a<ul><li>b</ul><li><p>c</ul><dl><dt>a<dd>b<dt>c</dl></span></b><h1>a</h2>`,
		`<table><col><tr><td><b>a<td>b<tr><th><table><thead><tr><td>c<tbody><td>d</table></table>`,
		`<a href="?a&amp;b&copy=1" HREF=c class = 'd'><svg><title>a</title><path d=1 /><linearGradient></linearGradient></svg></a>`,
		"<form><select><option>a<option>b</select><textarea>\n<a></textarea></form><pre>\n\na</pre><noscript><img></noscript>",
		`<a href=a>a<div>b<span>c<a href=b>d</a></span></div></a><b>e<p>f</b>g`,
		`<template><p>a</p></template><my-card>a<span>b</my-card>c<!-- <p> -->d<p class="cut`,
	} {
		if !checkOutline(t, []byte(page)) {
			t.Errorf("%q has no outline", page)
		}
	}
}

func TestPagesThatNeedRepairHaveNoOutline(t *testing.T) {
	for _, page := range []string{
		"<b><i></b>", "<p><b><p>a", "<table>a", "<form><form>", "<svg><p>", "a\x00", strings.Repeat("<div>", 600),
	} {
		if checkOutline(t, []byte(page)) {
			t.Errorf("%q has an outline", page)
		}
	}
}

func TestOutlinesOfRandomMarkupAgreeWithTheParser(t *testing.T) {
	names := []string{
		"svg", "path", "desc", "span", "ruby", "x-y", "DIV", "div", "p", "p", "a", "a", "b", "li", "table", "table", "tr", "td", "td",
	}
	for tag := range traitsOf {
		names = append(names, tag.String())
	}
	slices.Sort(names)
	scraps := []string{"a", " ", "\n", "&lt", "<", "</", "<!--", "-->", "<![CDATA[", "<?", ">", `"`, "<!doctype html>"}
	endings := []string{">", ">", ">", "/>", " class=a/>", ` href="&notes;>" class href=b>`, " / =a>"}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	outlines := 0
	for range 20_000 {
		few := []string{pick(names), pick(names), pick(names), pick(names), pick(names)}
		var page []byte
		for range random.IntN(12) {
			page = append(page,
				pick([]string{pick(scraps), "<" + pick(few) + pick(endings), "<" + pick(few) + ">", "</" + pick(few) + ">"})...)
		}
		if checkOutline(t, page) {
			outlines++
		}
	}
	if outlines < 5000 {
		t.Errorf("only %d pages had an outline", outlines)
	}
}
