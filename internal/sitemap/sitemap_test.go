package sitemap

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	sitemapNS = `"http://www.sitemaps.org/schemas/sitemap/0.9"`
	atomNS    = `"http://www.w3.org/2005/Atom"`
	first     = "https://a.test/1"
	second    = "https://a.test/2"
)

func urlset(locs ...string) string {
	var b strings.Builder
	b.WriteString("<urlset xmlns=" + sitemapNS + ">\n")
	for _, loc := range locs {
		b.WriteString("<url><loc>" + loc + "</loc><lastmod>2020-01-01</lastmod></url>\n")
	}
	return b.String() + "</urlset>"
}

func declare(encoding string) string { return `<?xml version="1.0" encoding="` + encoding + `"?>` }

// gzipped and utf16 write to memory, which cannot fail.
func gzipped(text string) string {
	var b bytes.Buffer
	w, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return b.String()
}

func utf16(order unicode.Endianness, text string) string {
	text, _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return text
}

func cutBefore(text, mark string) string { return text[:strings.LastIndex(text, mark)] }

var both = []string{first, second}

var cases = []struct {
	name, body      string
	pages, sitemaps []string
	err             string // part of the message
}{
	{name: "urlset", body: declare("UTF-8") + urlset(first, second), pages: both},
	{name: "empty urlset", body: "<urlset/>"},
	{
		name: "index", body: "<sitemapindex xmlns=" + sitemapNS + "><sitemap><loc>/a.xml</loc></sitemap></sitemapindex>",
		sitemaps: []string{"/a.xml"},
	},
	{name: "capitals", body: "<URLSET><Url><Loc>/a</Loc></Url></URLSET>", pages: []string{"/a"}},
	{
		name: "prolog",
		body: "\n\n " + declare("utf-8") + `<?xml-stylesheet href="s.xsl"?><!DOCTYPE urlset><!-- c -->` +
			urlset(first, second) + "<!-- cached -->\n", pages: both,
	},
	{name: "white space and empty locs", body: urlset("\r\n\t"+first+" \u00a0", " ", second), pages: both},
	{name: "CDATA and comments", body: urlset(" <![CDATA[/a?x&amp;y]]> ", "/b<!-- c -->c"), pages: []string{"/a?x&amp;y", "/bc"}},
	{name: "ampersands", body: urlset("/?a=1&b=2&amp;c&copy=3&#38;d&", "/&copy;"), pages: []string{"/?a=1&b=2&c&copy=3&d&", "/&copy;"}},
	{
		name: "own entities stay unexpanded", body: `<!DOCTYPE urlset [<!ENTITY e SYSTEM "other.txt">]>` + urlset("/&e;"),
		pages: []string{"/&e;"},
	},
	{
		name: "prefix", body: "<s:urlset xmlns:s=" + sitemapNS + "><s:url><s:loc>/a</s:loc></s:url><url><loc>/b</loc></url></s:urlset>",
		pages: []string{"/a", "/b"},
	},
	{
		name: "old namespace", body: `<urlset xmlns="http://www.google.com/schemas/sitemap/0.84"><url><loc>/a</loc></url></urlset>`,
		pages: []string{"/a"},
	},
	{name: "extensions", pages: []string{"/a"}, body: `<urlset xmlns:image="i" xmlns:xhtml="x"><url>
		<image:image><image:loc>/1.png</image:loc><loc>/2.png</loc></image:image><image:loc>/3.png</image:loc>
		<undeclared:loc>/4</undeclared:loc><loc xmlns="i">/5</loc><xhtml:link rel="alternate" href="/de"/><loc>/a</loc></url></urlset>`},
	{name: "two files joined", body: urlset(first) + declare("UTF-8") + urlset(second), pages: both},
	{name: "url left open", body: "<urlset><url><loc>/a</loc><url><loc>/b</loc></urlset>", pages: []string{"/a", "/b"}},

	{name: "RSS", pages: []string{"/a"},
		body: `<rss xmlns:atom=` + atomNS + `><channel><link>/</link><image><url>/i.png</url><link>/</link></image>
		<item><description>x<br>&nbsp;</description><atom:link href="/self"/><link>/a</link></item></channel></rss>`},
	{
		name: "RSS 1.0", body: `<rdf:RDF xmlns:rdf="r" xmlns="http://purl.org/rss/1.0/"><item><link>/a</link></item></rdf:RDF>`,
		pages: []string{"/a"},
	},
	{name: "Atom", pages: []string{"/a", "/b"},
		body: `<feed xmlns=` + atomNS + `><link href="/"/><entry><link rel="edit" href="/e"/><link href=" /a "/>
		<source><link href="/s"/></source></entry><entry><link rel="alternate" href="/b"/></entry></feed>`},
	{name: "permalinks", pages: []string{first, "/a", second}, body: `<rss><channel><item><guid>` + first + `</guid></item>
		<item><guid>https://a.test/?p=1</guid><link>/a</link></item><item><guid isPermaLink="false">https://a.test/no</guid></item>
		<item><guid>id-7</guid></item><item><link/><guid isPermaLink="true">` + second + `</guid></item></channel></rss>`},
	{name: "xml:base", pages: []string{
		"https://a.test/blog/2020/a", "https://a.test/b", "https://b.test/c", "https://a.test/blog/?d", first,
	},
		body: `<feed xml:base="https://a.test/blog/"><entry xml:base="2020/x"><link href="a"/><link href="/b"/></entry>
		<entry><link xml:base="//b.test" href="c"/><link href="?d"/><link href="` + first + `"/><link/></entry></feed>`},
	{name: "relative xml:base", pages: []string{"../a"}, body: `<rss xml:base=".."><item><link>a</link></item></rss>`},
	{name: "long xml:base", body: `<rss xml:base="` + strings.Repeat("x", maxBaseBytes+1) + `"/>`, err: "xml:base is over"},

	{name: "text", body: first + "\n" + second, pages: both},
	{name: "untidy text", body: "\uFEFF# pages\r\n\r\n " + first + "\t\r" + second + "\r\n", pages: both},
	{name: "text in capitals", body: "HTTP://A.TEST/", pages: []string{"HTTP://A.TEST/"}},
	{name: "text with a stray line", body: first + "\r\n/x\r\n" + second, pages: both, err: "line 2 is not a URL"},

	{name: "BOM", body: "\uFEFF" + urlset("/é"), pages: []string{"/é"}},
	{name: "BOM beats declaration", body: "\uFEFF" + declare("ISO-8859-1") + urlset("/é"), pages: []string{"/é"}},
	{name: "UTF-16LE", body: utf16(unicode.LittleEndian, declare("UTF-16")+urlset("/é")), pages: []string{"/é"}},
	{name: "UTF-16BE text", body: utf16(unicode.BigEndian, first+"\r\n"+second), pages: both},
	{name: "UTF-16 claimed falsely", body: declare("utf-16") + urlset("/é"), pages: []string{"/é"}},
	{name: "Latin-1", body: "\n" + declare("ISO-8859-1") + urlset("/\xe9"), pages: []string{"/é"}},
	{name: "Shift JIS", body: declare("Shift_JIS") + urlset("/\x93\xfa"), pages: []string{"/日"}},
	{name: "unknown charset", body: declare("klingon") + urlset(first, second), pages: both},

	{name: "gzip", body: gzipped(urlset(first, second)), pages: both},
	{name: "gzip twice", body: gzipped(gzipped(first + "\n" + second)), pages: both},
	{name: "gzip members and a stray newline", body: gzipped(first+"\n") + gzipped(second) + "\n", pages: both},
	{name: "gzip thrice", body: gzipped(gzipped(gzipped(first))), err: "compress it once"},
	{name: "gzip header cut", body: "\x1f\x8b\x08", err: "gzip data is broken"},
	{name: "gzip cut in a URL", body: gzipped(first+"\nhttps://a.te") + "\x1f\x8b", pages: []string{first}, err: "gzip data is broken"},

	{name: "cut in a URL", body: cutBefore(urlset(first, second), "/2"), pages: []string{first}, err: "line 3"},
	{name: "cut before the end", body: cutBefore(urlset(first, second), "</urlset>"), pages: both, err: "unexpected EOF"},
	{
		name: "stray end tag", body: "<urlset><url><loc>/a</loc></url></b><url><loc>/b</loc></url></urlset>", pages: []string{"/a"},
		err: "</b>",
	},
	{name: "bad byte", body: urlset(first, "/\xe9", second), pages: both, err: "invalid UTF-8, first on line 3 (URLs left out: 1)"},
	{
		name: "control characters", body: urlset("/\x00", first, "/&#1;", "/&#xFFFE;", "/&#xD800;", "<![CDATA[/\x0b]]>", second),
		pages: both, err: "out: 5",
	},
	{name: "control character beside a URL", pages: []string{"/a"}, err: "out: 0",
		body: "<rss><item><title x='\x1b'>&#x8;&#;&#xZ; &bad</title><link>/a</link></item></rss>"},
	{name: "deep", body: cutBefore(urlset(first), "</urlset>") + strings.Repeat("<a>", maxDepth), pages: []string{first}, err: "nest over"},

	{name: "empty", body: " \n", err: "not a sitemap"},
	{name: "HTML", body: "<!DOCTYPE html><html><body>\n" + first + "\n" + urlset(first), err: "not a sitemap"},
	{name: "other XML", body: declare("UTF-8") + "<Error><url><loc>/a</loc></url></Error>", err: "not a sitemap"},
	{name: "robots.txt", body: "User-agent: *\nSitemap: " + first, err: "not a sitemap"},
	{name: "prose", body: "Not found.\nPlease see\n" + first, err: "not a sitemap"},
	{name: "binary", body: "\x89PNG\r\n\x1a\n\x00", err: "not a sitemap"},
}

func TestParse(t *testing.T) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			got, err := Parse([]byte(c.body))
			if !slices.Equal(got.Pages, c.pages) || !slices.Equal(got.Sitemaps, c.sitemaps) {
				t.Errorf("got %q, want %q and %q", got, c.pages, c.sitemaps)
			}
			if (err == nil) != (c.err == "") || !strings.Contains(fmt.Sprint(err), c.err) {
				t.Errorf("error = %v, want %q", err, c.err)
			}
			if errors.Is(err, ErrNotSitemap) != (c.err == "not a sitemap") {
				t.Errorf("error = %v: wrong about ErrNotSitemap", err)
			}
		})
	}
}

func TestLooks(t *testing.T) {
	var locs []string
	for i := range 5000 {
		locs = append(locs, fmt.Sprint(first, i*i))
	}
	long := declare("UTF-8") + "<!-- generated -->" + urlset(locs...)
	for _, body := range []string{
		long, gzipped(long), gzipped(gzipped(long)), utf16(unicode.BigEndian, long), "\n<rss>", "<s:sitemapindex>",
	} {
		if !Looks([]byte(body)) {
			t.Errorf("%.40q does not look like a sitemap", body)
		}
	}
	for _, body := range []string{"", first, "<!DOCTYPE html><html>" + long, "see <feed>", gzipped("<svg>"), "\x1f\x8b", "<feedback>"} {
		if Looks([]byte(body)) {
			t.Errorf("%.40q looks like a sitemap", body)
		}
	}
}

func TestLimits(t *testing.T) {
	megabyte := gzipped(strings.Repeat("x", 1<<20))
	for _, c := range []struct {
		name, body string
		urls       int
		err        error
	}{
		{"most URLs", strings.Repeat(first+"\n", MaxURLs), MaxURLs, nil},
		{"one line more", strings.Repeat(first+"\n", MaxURLs+1), MaxURLs, errTooMany},
		{"one entry more", "<feed>" + strings.Repeat("<entry><link href='/'/></entry>", MaxURLs+1), MaxURLs, errTooMany},
		{"most bytes", first + "\n#" + strings.Repeat("x", MaxBytes-len(first)-2), 1, nil},
		{"a gigabyte, gzipped twice", gzipped(gzipped(first+"\n"+second) + strings.Repeat(megabyte, 1024)), 1, errTooLarge},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := Parse([]byte(c.body))
			if len(got.Pages) != c.urls || !errors.Is(err, c.err) {
				t.Errorf("got %d URLs and %v, want %d and %v", len(got.Pages), err, c.urls, c.err)
			}
		})
	}
}

func TestOnlyTagsAreLimitedInLength(t *testing.T) {
	long := strings.Repeat(" ", maxTagBytes)
	got, err := Parse([]byte(urlset(first+long, "<![CDATA["+second+long+"]]>", "<a"+long+"/>")))
	if !slices.Equal(got.Pages, both) || !strings.Contains(fmt.Sprint(err), errTagTooLong.Error()) {
		t.Errorf("got %q and %v", got.Pages, err)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range cases {
		f.Add([]byte(c.body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		before := bytes.Clone(body)
		got, err := Parse(body)
		if !bytes.Equal(body, before) {
			t.Fatal("Parse changed its input")
		}
		urls := slices.Concat(got.Pages, got.Sitemaps)
		if len(urls) > MaxURLs || len(urls) > 0 && errors.Is(err, ErrNotSitemap) {
			t.Fatalf("%d URLs with error %v", len(urls), err)
		}
		for _, u := range urls {
			if u == "" || u != strings.TrimSpace(u) {
				t.Fatalf("untrimmed URL %q", u)
			}
		}
		if isGzip(body) {
			return
		}
		packed, packedErr := Parse([]byte(gzipped(string(body))))
		if fmt.Sprint(packed, packedErr) != fmt.Sprint(got, err) {
			t.Fatalf("gzipped: %q, %v; plain: %q, %v", packed, packedErr, got, err)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	body := []byte(urlset(slices.Repeat([]string{first}, MaxURLs)...))
	b.SetBytes(int64(len(body)))
	for b.Loop() {
		if _, err := Parse(body); err != nil {
			b.Fatal(err)
		}
	}
}

func TestALargeDownloadIsNoSitemap(t *testing.T) {
	if _, err := Parse(bytes.Repeat([]byte("\x00\x01 film\n"), MaxBytes/4)); !errors.Is(err, ErrNotSitemap) {
		t.Error(err)
	}
}
