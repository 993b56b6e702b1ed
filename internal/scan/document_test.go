package scan

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// describe lists what d holds, one item after another.
func describe(d *Document) string {
	var items []string
	for _, field := range [][2]string{{"title", d.Title}, {"base", d.Base}, {"canonical", d.Canonical}} {
		if field[1] != "" {
			items = append(items, fmt.Sprintf("%s(%s)", field[0], field[1]))
		}
	}
	flag := func(name string, set bool) {
		if set {
			items = append(items, name)
		}
	}
	for _, link := range d.Links {
		items = append(items, fmt.Sprintf("[%s]", link.Href))
		flag("nofollow", link.Nofollow)
	}
	for _, meta := range d.Metas {
		items = append(items, fmt.Sprintf("meta(%s=%s)", meta.Name, meta.Content))
		flag("no-content", !meta.HasContent)
		flag("unclosed", meta.Unclosed)
		flag("outside", meta.OutsideHead)
	}
	for _, resource := range d.Resources {
		items = append(items, fmt.Sprintf("%s(%s)", resource.Kind, resource.Href))
	}
	return strings.Join(items, " ")
}

func refreshPage(content string) string {
	return `<meta http-equiv=Refresh content="` + content + `">`
}

var cases = []struct{ name, page, want string }{
	{"empty", "", ""},
	{"kinds of link", `<a href=1><AREA HREF='2'><frame src="3"><iframe src=4></iframe><a src=no><abbr href=no>`, "[1] [2] [3] [4]"},
	{"untrimmed and empty", `<a href = " 1 "><a href><a href=""><a>`, "[ 1 ] [] []"},
	{"first attribute wins", `<a href=1 href=2 rel=me rel=nofollow><a href href=3>`, "[1] []"},
	{"tags in values", `<p title="x> <a href=no>"><p title = 'x> <a href=no>' id="y"><a href=1>`, "[1]"},
	{"tags in tags", `<p <a href=no><b id="x>" <a href=no><p id="x="><a href=1>it's<a href=2>`, "[1] [2]"},
	{"slashes", `<a/href=1/><a x/href="2"/>`, "[1/] [2]"},
	{"markup in a value", `<p title="<a href=no>"><a title='>' href=1></p x="><a href=no>">`, "[1]"},
	{"quote that opens no value", `<p a"b><a href=1><p a=b="c><a href=2><p ="><a href=3>`, "[1] [2] [3]"},
	{"cut short", `<a href=1><a href="2"`, "[1]"},
	{"stray <", `1 < 2 <<a href=1>`, "[1]"},
	{"entities", `<a href="?a&amp;b&#38;c&#x26d&eacute;&lt &semi;">`, "[?a&b&c\u026dé< ;]"},
	{"not entities", `<a href="?a&copy=1&notes&notit;&amp=2&#;&">`, "[?a&copy=1&notes&notit;&amp=2&#;&]"},
	{"controls", "<a href='1\r\n2\x00'>", "[1\n2\uFFFD]"},
	{
		"rel", `<a href=1 rel="me NoFollow"><a rel=me,ugc href=2><a href=3 rel=sponsored><a href=4 rel=nofollower>`,
		"[1] nofollow [2] nofollow [3] nofollow [4]",
	},
	{"base", `<base target=x><base href="/a&amp;b"><base href=no>`, "base(/a&b)"},
	{"empty base", `<base href><base href=no>`, ""},

	{"title", "<title>\n A &amp;\t<b>&nbsp;B </TITLE ><title>no</title>", "title(A & <b>\u00a0B)"},
	{"empty title", "<title></title><title>no</title>", ""},
	{"svg title", "<svg><svg></svg><title>no</title><title/><style/><a href=1></svg><svg/><title>Yes</title>", "title(Yes) [1]"},

	{"meta", `<meta charset=utf-8><meta NAME=" Robots " content="NoIndex"><meta name=a>`, "meta(robots=NoIndex) meta(a=) no-content"},
	{"unclosed meta", `<meta name="robots" content="noindex"</meta>`, "meta(robots=noindex) unclosed"},
	{"meta after head", `<meta name=a content></head><meta name=b content>`, "meta(a=) meta(b=) outside"},
	{"meta in body", `<body><meta name=a content=1>`, "meta(a=1) outside"},
	{
		"refresh", "<a href=1>" + refreshPage("0;url=2") + refreshPage(" 1.5 , URL = '3' x") + refreshPage("0 4") + refreshPage("0;urls"),
		"[1] [2] [3] [4] [urls]",
	},
	{"refresh without a target", refreshPage("5") + refreshPage("0; url=") + refreshPage("url=no") + refreshPage("5x;url=no"), ""},

	{
		"resources", `<link rel="alternate StyleSheet" href=a><script src=b></script><script></script><img src=c><link rel=icon href=no>`,
		"stylesheet(a) script(b) image(c)",
	},
	{"canonical", `<link rel=canonical><link rel=canonical href=a><link rel=canonical href=no>`, "canonical(a)"},

	{
		"comments", `<!-- > <a href=no> --><a href=1><!--><a href=2><!---><a href=3><!--!> <a href=no> --!><a href=4><!-- <a href=no>`,
		"[1] [2] [3] [4]",
	},
	{"bogus comments", `<?x <a href=no><! <a href=no></ <a href=no></><a href=1>`, "[1]"},
	{"script", `<script/>"</scripts><a href=no>"</script ><a href=1>`, "[1]"},
	{"escaped script", `<script><!-- </script><a href=1>`, "[1]"},
	{"script in a script", `<script><!-- <script></script><a href=no> --></script><a href=1>`, "[1]"},
	{"< in an escaped script", `<script><!-- 1 < 2 <script></script><a href=no> --></script><a href=1>`, "[1]"},
	{"escape ended", `<script><!--><script></script><a href=1>`, "[1]"},
	{"raw text", `<style><a href=no></style><textarea><a href=no></textarea><xmp><a href=no></xmp><iframe><a href=no></iframe>` +
		`<noembed><a href=no></noembed><noframes><a href=no></noframes><a href=1>`, "[1]"},
	{"only ASCII has case", `<style></ſtyle><a href=no>`, ""},
	{"plaintext", `<plaintext></plaintext><a href=no>`, ""},
	{"noscript", `<noscript><a href=1></noscript>`, "[1]"},

	{"svg links", `<svg><a xlink:href=1></a><a XLINK:HREF=no href=2></a><use xlink:href=no /></svg><a xlink:href=no>`, "[1] [2]"},
	{
		"template", `<template><title>no</title><base href=no><meta name=robots content=none><img src=no><a href=no></template><a href=1>`,
		"[1]",
	},
	{"nested templates", `<template/><template shadowrootmode=open></template><a href=no></TEMPLATE></template><a href=1>`, "[1]"},
	{
		"text in a template", `<template><script></template></script><!--</template>--><a href=no><svg></template><title>Yes</title>`,
		"title(Yes)",
	},
	{"open template", `<a href=1><template><a href=no>`, "[1]"},
	{"shadow root", `<template shadowrootmode=Open><title>no</title><base href=no><a href=1><template><a href=no></template></template>` +
		`<template shadowrootmode=x><a href=no></template><title>Yes</title>`, "title(Yes) [1]"},
}

func TestRead(t *testing.T) {
	d := Document{WantResources: true} // shared, so that anything left over shows
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			d.Read([]byte(c.page))
			if got := describe(&d); got != c.want {
				t.Errorf("%s\n got %q\nwant %q", c.page, got, c.want)
			}
		})
	}
}

func TestPlainHrefAliasesThePage(t *testing.T) {
	page := []byte(`<a href="?a&b=c">`)
	var d Document
	d.Read(page)
	if href := d.Links[0].Href; &href[0] != &page[bytes.IndexByte(page, '?')] || cap(href) != len(href) {
		t.Error("Href is a copy, or an append to it would overwrite the page")
	}
}

func TestReuseAllocatesOnlyStrings(t *testing.T) {
	page := generate(1, article)[0]
	var d Document
	// The title, and the name and content of one meta tag.
	if n := testing.AllocsPerRun(10, func() { d.Read(page) }); n > 3 {
		t.Errorf("%v allocations, want at most 3", n)
	}
}

func compareWithReference(t *testing.T, page []byte) {
	t.Helper()
	before := bytes.Clone(page)
	for _, wantResources := range []bool{false, true} {
		got, want := Document{WantResources: wantResources}, referenceRead(page, wantResources)
		got.Read(page)
		if describe(&got) != describe(&want) {
			t.Fatalf("%.2000q\n got %.2000q\nwant %.2000q", page, describe(&got), describe(&want))
		}
	}
	if !bytes.Equal(page, before) {
		t.Fatalf("Read changed %.2000q", before)
	}
}

func TestReadMatchesReference(t *testing.T) {
	all := corpora(t)
	all["soup"], all["quoted"] = generate(10000, soup), generate(10000, quoted)
	for name, pages := range all {
		t.Run(name, func(t *testing.T) {
			for _, page := range pages {
				compareWithReference(t, page)
			}
		})
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range cases {
		f.Add([]byte(c.page))
	}
	for _, page := range generate(20, soup) {
		f.Add(page)
	}
	// Inside a script's <!--, x/net/html forgets the escape at a < that opens no
	// tag. Read follows the standard, so such pages can only be checked for panics.
	referenceErrs := regexp.MustCompile(`(?is)<script.*<!--.*<[^a-z/].*<script`)
	// The reference knows nothing of these; the cases cover them.
	beyondReference := regexp.MustCompile(`(?i)<template|xlink:href`)
	f.Fuzz(func(t *testing.T, page []byte) {
		if referenceErrs.Match(page) || beyondReference.Match(page) {
			new(Document).Read(page)
		} else {
			compareWithReference(t, page)
		}
	})
}

// BenchmarkRead reports the mean time for one page of each corpus.
func BenchmarkRead(b *testing.B) {
	var d Document
	for name, pages := range corpora(b) {
		run := func(reader string, read func([]byte)) {
			b.Run(name+"/"+reader, func(b *testing.B) {
				b.SetBytes(int64(len(slices.Concat(pages...))))
				for b.Loop() {
					for _, page := range pages {
						read(page)
					}
				}
				b.ReportMetric(b.Elapsed().Seconds()*1e6/float64(b.N*len(pages)), "µs/page")
			})
		}
		run("scan", d.Read)
		run("reference", func(page []byte) { referenceRead(page, false) })
	}
}

// BenchmarkHostile shows linear time: throughput holds as a page grows.
func BenchmarkHostile(b *testing.B) {
	for _, c := range []struct{ name, start, repeated string }{
		{"brackets", "", "<"},
		{"comment", "<!--", " ->"},
		{"script", "<script><!--", "<script </script "},
		{"style", "<style>", "</styl"},
		{"attributes", "<a ", "href=x "},
		{"entities", "<a href='", "&not"},
	} {
		for _, count := range []int{1 << 10, 1 << 18} {
			page := []byte(c.start + strings.Repeat(c.repeated, count) + "'>")
			b.Run(fmt.Sprint(c.name, "/", count), func(b *testing.B) {
				b.SetBytes(int64(len(page)))
				var d Document
				for b.Loop() {
					d.Read(page)
				}
			})
		}
	}
}
