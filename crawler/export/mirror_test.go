package export

import (
	"compress/gzip"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/crawlertest"
)

func redirect(from, to string) crawler.Record {
	return crawler.Record{URL: "https://a.test" + from, Outcome: crawler.Redirect, Status: 301, Location: "https://a.test" + to}
}

// copyTo returns all the files in the folder after a run.
func copyTo(t *testing.T, dir string, records ...crawler.Record) (map[string]string, *Report) {
	t.Helper()
	report := run(t, Output{Path: dir, Format: Mirror}, records...)
	return filesIn(t, dir), report
}

// filesIn leaves hidden files out, and the policy that every page of a mirror has.
func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && name[0] != '.' {
			files[name] = withoutPolicy(string(must(fs.ReadFile(os.DirFS(dir), name))))
		}
		return err
	}))
	return files
}

func expect(t *testing.T, got, want map[string]string) {
	t.Helper()
	for name := range want {
		if text, ok := got[name]; !ok || text != want[name] {
			t.Errorf("%s\ngot  %q\nwant %q", name, text, want[name])
		}
	}
	if len(got) != len(want) {
		t.Errorf("the files are %q", slices.Sorted(maps.Keys(got)))
	}
}

func TestWhereALinkLeads(t *testing.T) {
	withheld := page("/withheld", "secret")
	withheld.Withheld = true
	site := []crawler.Record{
		page("/", ""), page("/docs/next", ""), page("/find?q=a,b", ""), page("/caf%C3%A9/", ""), page("http://cdn.test:81/x.php", ""),
		withheld, redirect("/old", "/older"), redirect("/older", "/docs/next"), redirect("/loop", "/loop"), redirect("/away", "/missing"),
	}
	for reference, want := range map[string]string{
		"/":                         "../index.html",
		"next#top":                  "next.html#top",
		"/docs/%6Eext":              "next.html",
		"next;jsessionid=1":         "next.html",
		"/old#top":                  "next.html#top",
		"../find?q=a,b":             "../find@q=a%2Cb.html",
		"//A.test:443/caf&eacute;/": "../caf%C3%A9/index.html",
		"http://cdn.test:81/x.php":  "../../cdn.test_81/x.php.html",
		"../../../etc/hosts#top":    "https://a.test/etc/hosts#top",
		"/withheld":                 "https://a.test/withheld",
		"/loop":                     "https://a.test/loop",
		"/away":                     "https://a.test/away",
		"#top":                      "#top",
		"mailto:me@a.test":          "mailto:me@a.test",
		"FI\tLE:///notes.txt":       "about:blank",
		"//[":                       "about:blank",
	} {
		files, _ := copyTo(t, t.TempDir(), append([]crawler.Record{page("/docs/here", `<a href="`+reference+`">`)}, site...)...)
		if got := files["a.test/docs/here.html"]; got != `<a href="`+want+`">` || len(files) != 6 {
			t.Errorf("%q became %s, among %d files", reference, got, len(files))
		}
	}
}

func TestAPageWorksFromTheDisk(t *testing.T) {
	files, report := copyTo(t, t.TempDir(),
		page("/", `<link rel=stylesheet href="site?v=2" integrity=x crossorigin><base href="/css/" target=_top>`+
			`<meta http-equiv=Content-Security-Policy content=x><script src=lost.js integrity=x crossorigin></script>`+
			`<img srcset="/pic 1x, /lost.png 2x" crossorigin>`),
		reply("/css/site?v=2", "text/css", `@import "more.css"; p { top: url(/icons.svg#a) }`),
		reply("/css/more.css", "text/plain", `p { top: url(/pic) }`),
		reply("/icons.svg", "image/svg+xml", `<svg viewBox="0"><image href="/pic"/></svg>`),
		reply("/pic", "image/png", "\x89PNG"),
		reply("/source.html", "text/plain", `<a href="/">é`),
		reply("/data.xhtml", "application/octet-stream", "\xff"),
	)
	expect(t, files, map[string]string{
		"a.test/index.html": `<link rel=stylesheet href="css/site@v=2.css"  ><base  target=_top>` +
			`<meta  content=x><script src="https://a.test/css/lost.js" integrity=x crossorigin></script>` +
			`<img srcset="pic.png 1x, https://a.test/lost.png 2x" >`,
		"a.test/css/site@v=2.css": `@import "more.css"; p { top: url("../icons.svg#a") }`,
		"a.test/css/more.css":     `p { top: url("../pic.png") }`,
		"a.test/icons.svg":        `<svg viewBox="0"><image href="pic.png"/></svg>`,
		"a.test/pic.png":          "\x89PNG",
		"a.test/source.txt":       `<a href="/">é`,
		"a.test/data.xhtml.bin":   "\xff",
	})
	if report.Missing.Count != 2 || report.Missing.First[0].Name != "https://a.test/css/lost.js" {
		t.Errorf("the report is %+v", report)
	}
}

func TestAnAssetLabelledAsAPageStaysWhole(t *testing.T) {
	picture, script := page("/thumb.php", "\xff\xd8\xff\xe9"), page("/app.js", `draw("<a href=/>")`)
	picture.Asset, script.Asset = true, true
	files, _ := copyTo(t, t.TempDir(), picture, script)
	expect(t, files, map[string]string{"a.test/thumb.php.jpg": string(picture.Body), "a.test/app.js": string(script.Body)})
}

func TestOldCharsetsBecomeUTF8(t *testing.T) {
	script := reply("/a.js", "text/javascript", "'\xe9'")
	script.From = "https://a.test/"
	files, _ := copyTo(t, t.TempDir(),
		page("/", "<meta charset=windows-1251><a href='/\xe9?\xe9'>\xe9</a>"), script,
		reply("/%D0%B9?%E9", "text/html; charset=utf-16le", "a\x00"),
		reply("/a.css", "text/css; charset=latin1", "@import '/a.js'; /*\xe9*/"),
		reply("/b", "text/html; charset=utf-8", `<meta http-equiv=content-type content="text/html; charset=latin1">é`),
	)
	expect(t, files, map[string]string{
		"a.test/index.html": bom + `<meta charset="utf-8"><a href="%D0%B9@_.html">й</a>`,
		"a.test/a.js":       bom + "'й'",
		"a.test/й@_.html":   bom + "a",
		"a.test/a.css":      bom + `@import "a.js"; /*é*/`,
		"a.test/b.html":     bom + `<meta http-equiv=content-type content="text/html; charset=utf-8">é`,
	})
}

func TestARenderedPageIsKeptAsDrawn(t *testing.T) {
	app := page("/", "<div></div>")
	app.DOM = []byte(`<a href="/">Home</a><script>a()</script><script type=module>b()</script>`)
	files, _ := copyTo(t, t.TempDir(), app)
	expect(t, files, map[string]string{
		"a.test/index.html": bom + `<a href="index.html">Home</a><script type="text/plain">a()</script>` +
			`<script type="text/plain">b()</script>`,
	})
}

func TestARouteLeadsToItsFile(t *testing.T) {
	home, guide := page("/", ""), page("/#/guide", "")
	home.DOM, guide.DOM = []byte(`<a href="#/guide?id=top"><a href="#top">`), []byte(`<a href="#/"><a href="/#/guide">`)
	files, _ := copyTo(t, t.TempDir(), home, guide)
	expect(t, files, map[string]string{
		"a.test/index.html":   bom + `<a href="_/guide.html"><a href="#top">`,
		"a.test/_/guide.html": bom + `<a href="../index.html#/"><a href="guide.html">`,
	})
}

func TestASecondRunBringsTheFolderUpToDate(t *testing.T) {
	const links = `<a href="/withheld"><a href="/gone"><a href="/down"><a href="/unknown">`
	dir := t.TempDir()
	copyTo(t, dir, page("/", links), page("/withheld", "1"), page("/gone", "2"), page("/down", "3"), page("/unknown", "4"),
		page("/5", "5"))

	withheld, unknown, form, bodiless := page("/withheld", ""), page("/unknown", "last"), page("/", "sent"), page("/bodiless", "")
	withheld.Withheld, form.Method, bodiless.Header = true, http.MethodPost, nil
	unknown.Outcome, unknown.Change, unknown.Captured = crawler.Failed, crawler.Unknown, unknown.Time.AddDate(1, 0, 0)
	files, report := copyTo(t, dir, page("/", links), withheld, unknown, form, bodiless, page("/5", "5"),
		crawler.Record{URL: "https://a.test/gone", Outcome: crawler.Failed, Status: 404},
		crawler.Record{URL: "https://a.test/down", Outcome: crawler.Failed, Status: 503})
	expect(t, files, map[string]string{
		"a.test/index.html": `<a href="https://a.test/withheld"><a href="https://a.test/gone">` +
			`<a href="down.html"><a href="unknown.html">`,
		"a.test/down.html":    "3",
		"a.test/unknown.html": "last",
		"a.test/5.html":       "5",
	})
	if report.LeftOut.Count != 2 || report.Removed.Count != 2 || report.Stale.Count != 1 || !strings.HasPrefix(report.Start, dir) {
		t.Errorf("the report is %+v", report)
	}
}

func TestARenderedPageShowsItsLatePictures(t *testing.T) {
	home := page("/", "")
	home.DOM = []byte(`<img src="data:,grey" data-original="/a.png"><img data-lazy-src="/a.png" data-src="/a.png">`)
	files, _ := copyTo(t, t.TempDir(), home, reply("/a.png", "image/png", "PNG"))
	want := bom + `<img src="a.png" data-original="a.png"><img src="a.png" data-lazy-src="a.png" data-src="a.png">`
	if got := files["a.test/index.html"]; got != want {
		t.Errorf("the page is %s", got)
	}
}

func TestADownloadNamedGzIsGzipInEveryCopy(t *testing.T) {
	download := reply("/seeds.tar.gz", "application/x-tar", "seed list")
	files, _ := copyTo(t, t.TempDir(), download)
	warc, _ := write(t, WARC, layout{}, download)
	packed := files["a.test/seeds.tar.gz"]
	if got := must(io.ReadAll(must(gzip.NewReader(strings.NewReader(packed))))); string(got) != "seed list" ||
		!strings.Contains(warc.String(), packed) {
		t.Errorf("the mirror has %q, and the archive %q", packed, warc)
	}
}

func TestAPageIsKeptFromCallingTheWeb(t *testing.T) {
	for text, want := range map[string]string{
		"<!doctype html>\n<!-- a --><HTML lang=en> <head id=a><script>a()</script>": "<!doctype html>\n<!-- a --><HTML lang=en> <head id=a>POLICY<script>",
		"<!doctype html><script>a()</script><head>":                                 "<!doctype html>POLICY<script>",
		"<html>Words<head>":                         "<html>POLICYWords",
		"<link rel='Preconnect' href=//cdn.test>":   "POLICY<link rel='Preconnect' >",
		"<meta http-equiv=content-security-policy>": "POLICY<meta >",
	} {
		for _, hasAssets := range []bool{true, false} {
			o := Output{Path: t.TempDir(), Format: Mirror}
			bot := crawler.Crawler{Delay: -1, Assets: hasAssets, Transport: crawlertest.Site{"/": text}}
			must(o.Attach(t.Context(), &bot))
			must(bot.Run(t.Context(), "a.test"))
			got := string(must(os.ReadFile(o.Path + "/a.test/index.html")))
			if !strings.HasPrefix(got, strings.Replace(want, "POLICY", policyTag(hasAssets), 1)) || strings.Contains(got, "*") == hasAssets {
				t.Errorf("%q became %q", text, got)
			}
		}
	}
}
