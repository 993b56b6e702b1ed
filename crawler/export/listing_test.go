package export

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/crawlertest"
	"github.com/mannerbot/mannerbot/internal/sitemap"
)

func TestASitemapListsWhatSearchCanUse(t *testing.T) {
	pages := map[string]string{
		"/robots.txt": "User-agent: Googlebot\nDisallow: /closed\n",
		"/a":          `<html><link rel=canonical href="/a?x=1&amp;y=2">`,
		"/copy":       `<html><link rel=canonical href="/">`,
		"/hidden":     `<html><meta name=robots content=noindex>`,
		"/unseen":     `<html><meta name=googlebot content=noindex>`,
		"/closed":     "<html>", "/header": "<html>", "/dated": "<html>", "/dynamic": "<html>", "/notes": "Plain text",
		"/": `<html><a href="/a?x=1&amp;y=2"><a href=copy><a href=hidden><a href=unseen><a href=closed><a href=header>` +
			`<a href=dated><a href=dynamic><a href=notes><a href=gone>`,
	}
	site := crawlertest.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/gone":
			w.WriteHeader(http.StatusNotFound)
		case "/header":
			w.Header().Set("Link", `</style.css>; rel=preload, </>; rel="canonical"`)
		case "/dated":
			w.Header().Set("Last-Modified", "Fri, 02 Jan 2015 03:04:05 GMT")
		case "/dynamic":
			w.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
		}
		fmt.Fprint(w, pages[r.URL.Path])
	}))
	var out strings.Builder
	bot := crawler.Crawler{Delay: -1, Transport: site}
	must(Output{Writer: &out, Format: Sitemap}.Attach(t.Context(), &bot))
	must(bot.Run(t.Context(), "a.test"))
	list := must(sitemap.Parse([]byte(out.String())))
	want := []string{"https://a.test/", "https://a.test/a?x=1&y=2", "https://a.test/dated", "https://a.test/dynamic"}
	if !slices.Equal(list.Pages, want) || strings.Count(out.String(), "<lastmod>") != 1 ||
		list.Details[want[2]].Modified != "2015-01-02T03:04:05Z" {
		t.Errorf("the sitemap is\n%s", &out)
	}
}

func TestALargeSitemapIsAnIndex(t *testing.T) {
	o := Output{Path: filepath.Join(t.TempDir(), "map.xml")}
	p := begin(t, o, page("/", ""), page("https://b.test/", ""))
	for n := range maxSitemapURLs {
		check(t, p.write(t.Context(), page(fmt.Sprint("/", n), "")))
	}
	finish(t, p, ending{})
	index, pages := must(sitemap.Parse(must(os.ReadFile(o.Path)))), 0
	readSitemap(o.Path, func(string, digest) { pages++ })
	if !slices.Equal(index.Sitemaps, []string{"https://a.test/map-1.xml", "https://a.test/map-2.xml"}) || pages != maxSitemapURLs+1 ||
		p.report.LeftOut.Count != 1 {
		t.Errorf("the index is %+v, for %d pages, and the report %+v", index, pages, p.report)
	}

	writer, err := must(Sitemap.stream(&strings.Builder{}, layout{})), error(nil)
	for n := 0; err == nil && n <= maxSitemapURLs; n++ {
		err = writer.Write(page(fmt.Sprint("/", n), ""))
	}
	if _, isLeftOut := errors.AsType[*pageError](err); err == nil || isLeftOut {
		t.Errorf("a stream that is too long gives %v", err)
	}
}

func TestLLMsHasASectionForEachFolder(t *testing.T) {
	titled := func(url, title, description string) crawler.Record {
		r := page(url, "")
		r.Title, r.Description, r.Depth = title, description, 1
		return r
	}
	home := titled("/docs/", "Plot", "Beds")
	home.Depth = 0
	out, _ := write(t, LLMs, layout{}, titled("/docs/caf%C3%A9/a(1)", "A]( <b>\n# c", "Beds"), home, titled("/docs/about/", "", "Who"),
		titled("/docs/caf%C3%A9/deep/b", "B", ""), titled("https://b.test/", "Other", ""))
	const want = `# Plot

> Beds

## Pages

- [Plot](https://a.test/docs/)
- [https://a.test/docs/about/](https://a.test/docs/about/): Who

## b.test

- [Other](https://b.test/)

## café

- [A\]( \<b> # c](https://a.test/docs/caf%C3%A9/a%281%29)
- [B](https://a.test/docs/caf%C3%A9/deep/b)
`
	if out.String() != want {
		t.Errorf("got\n%s", out)
	}
}
