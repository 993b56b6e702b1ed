package mirror

import (
	"errors"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/cmd/mannerbot/internal/output"
	"github.com/mannerbot/mannerbot/crawler"
)

func file(url, contentType, body string) crawler.Record {
	if url[0] == '/' {
		url = "https://a.test" + url
	}
	mediaType, _, _ := strings.Cut(contentType, ";")
	return crawler.Record{
		URL: url, Outcome: crawler.Fetched, Status: 200, ContentType: mediaType,
		Header: http.Header{"Content-Type": {contentType}}, Body: []byte(body),
	}
}

func page(url, body string) crawler.Record { return file(url, "text/html", body) }

func redirect(from, to string) crawler.Record {
	return crawler.Record{URL: "https://a.test" + from, Outcome: crawler.Redirect, Status: 301, Location: "https://a.test" + to}
}

// write returns all the files in the folder afterwards, and the messages.
func write(t *testing.T, dir string, records ...crawler.Record) (files map[string]string, messages string) {
	t.Helper()
	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	writer, err := Format.Folder(root, output.Options{Warn: func(message string) { messages += message + "\n" }})
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records {
		err := writer.Write(record)
		if _, ok := errors.AsType[*output.PageError](err); ok {
			messages += "left out " + record.URL + "\n"
		} else if err != nil {
			t.Fatal(err)
		}
	}
	files = map[string]string{}
	err = errors.Join(writer.Close(), fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name[0] == '.' {
			return err
		}
		data, err := root.ReadFile(name)
		files[name] = string(data)
		return err
	}))
	if err != nil {
		t.Fatal(err)
	}
	return files, messages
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
		files, _ := write(t, t.TempDir(), append([]crawler.Record{page("/docs/here", `<a href="`+reference+`">`)}, site...)...)
		if got := files["a.test/docs/here.html"]; got != `<a href="`+want+`">` || len(files) != 6 {
			t.Errorf("%q became %s, among %d files", reference, got, len(files))
		}
	}
}

func TestAPageWorksFromTheDisk(t *testing.T) {
	files, messages := write(t, t.TempDir(),
		page("/", `<link rel=stylesheet href="site?v=2" integrity=x crossorigin><base href="/css/" target=_top>`+
			`<meta http-equiv=Content-Security-Policy content=x><script src=lost.js integrity=x crossorigin></script>`+
			`<img srcset="/pic 1x, /lost.png 2x" crossorigin>`),
		file("/css/site?v=2", "text/css", `@import "more.css"; p { top: url(/icons.svg#a) }`),
		file("/css/more.css", "text/plain", `p { top: url(/pic) }`),
		file("/icons.svg", "image/svg+xml", `<svg viewBox="0"><image href="/pic"/></svg>`),
		file("/pic", "image/png", "\x89PNG"),
		file("/source.html", "text/plain", `<a href="/">é`),
		file("/data.xhtml", "application/octet-stream", "\xff"),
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
	if !strings.Contains(messages, "lacks 2 of the files that its pages need, such as https://a.test/css/lost.js") {
		t.Errorf("the messages are %q", messages)
	}
}

func TestAnAssetLabelledAsAPageStaysWhole(t *testing.T) {
	picture, script := page("/thumb.php", "\xff\xd8\xff\xe9"), page("/app.js", `draw("<a href=/>")`)
	picture.Asset, script.Asset = true, true
	files, _ := write(t, t.TempDir(), picture, script)
	expect(t, files, map[string]string{"a.test/thumb.php.jpg": string(picture.Body), "a.test/app.js": string(script.Body)})
}

func TestOldCharsetsBecomeUTF8(t *testing.T) {
	script := file("/a.js", "text/javascript", "'\xe9'")
	script.From = "https://a.test/"
	files, _ := write(t, t.TempDir(),
		page("/", "<meta charset=windows-1251><a href='/\xe9?\xe9'>\xe9</a>"), script,
		file("/%D0%B9?%E9", "text/html; charset=utf-16le", "a\x00"),
		file("/a.css", "text/css; charset=latin1", "@import '/a.js'; /*\xe9*/"),
		file("/b", "text/html; charset=utf-8", `<meta http-equiv=content-type content="text/html; charset=latin1">é`),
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
	files, _ := write(t, t.TempDir(), app)
	expect(t, files, map[string]string{
		"a.test/index.html": bom + `<a href="index.html">Home</a><script type="text/plain">a()</script>` +
			`<script type="text/plain">b()</script>`,
	})
}

func TestARouteLeadsToItsFile(t *testing.T) {
	home, guide := page("/", ""), page("/#/guide", "")
	home.DOM, guide.DOM = []byte(`<a href="#/guide?id=top"><a href="#top">`), []byte(`<a href="#/"><a href="/#/guide">`)
	files, _ := write(t, t.TempDir(), home, guide)
	expect(t, files, map[string]string{
		"a.test/index.html":   bom + `<a href="_/guide.html"><a href="#top">`,
		"a.test/_/guide.html": bom + `<a href="../index.html#/"><a href="guide.html">`,
	})
}

func TestASecondRunBringsTheFolderUpToDate(t *testing.T) {
	const links = `<a href="/withheld"><a href="/gone"><a href="/down"><a href="/unknown">`
	dir := t.TempDir()
	write(t, dir, page("/", links), page("/withheld", "1"), page("/gone", "2"), page("/down", "3"), page("/unknown", "4"))

	withheld, unknown, form, bodiless := page("/withheld", ""), page("/unknown", "last"), page("/", "sent"), page("/bodiless", "")
	withheld.Withheld, form.Method, bodiless.Header = true, http.MethodPost, nil
	unknown.Outcome, unknown.Change, unknown.Captured = crawler.Failed, crawler.Unknown, unknown.Time.AddDate(1, 0, 0)
	files, messages := write(t, dir, page("/", links), withheld, unknown, form, bodiless,
		crawler.Record{URL: "https://a.test/gone", Outcome: crawler.Failed, Status: 404},
		crawler.Record{URL: "https://a.test/down", Outcome: crawler.Failed, Status: 503})
	expect(t, files, map[string]string{
		"a.test/index.html": `<a href="https://a.test/withheld"><a href="https://a.test/gone">` +
			`<a href="down.html"><a href="unknown.html">`,
		"a.test/down.html":    "3",
		"a.test/unknown.html": "last",
	})
	if !strings.HasPrefix(messages, "left out https://a.test/\nleft out https://a.test/bodiless\nRemoved 2 files") ||
		!strings.Contains(messages, "\nThe mirror starts at "+dir) {
		t.Errorf("the messages are %q", messages)
	}
}
