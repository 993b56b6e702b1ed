package crawler_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/frontier"
)

func TestLinksAreReadAsABrowserReadsThem(t *testing.T) {
	legacy := answer{body: "<a href='/\xff?q=\xff'>", header: http.Header{"Content-Type": {"text/html;;charset=windows-1251"}}}
	for name, c := range map[string]struct {
		home route
		next string
	}{
		"in a Refresh header":     {html("<base href=/elsewhere/>", "Refresh", "0; url=next"), "/next"},
		"in SVG, not in template": {html(`<template><a href=/no></a></template><svg><a xlink:href="/next"></a></svg>`), "/next"},
		"in a legacy charset":     {legacy.route(), "/%D1%8F?q=%FF"},
	} {
		virtual(t, name, func(t *testing.T) {
			w := newWeb(map[string]route{"/": c.home})
			w.crawl(t, crawler.Crawler{})
			w.saw(t, "/robots.txt / "+c.next)
		})
	}
}

func TestTheHeadersOfA304ReplaceTheStoredOnes(t *testing.T) {
	virtual(t, "to withhold a page, and to give it back", func(t *testing.T) {
		page := html("<title>Here</title>", "Etag", `"1"`)
		w := newWeb(map[string]route{"/": sequence(
			page, status(304, "Etag", `"2"`, "X-Robots-Tag", "noindex"), status(304, "X-Robots-Tag", "all"), page,
		)})
		store := &frontier.Memory{}
		var titles, asked []string
		for run := range 3 {
			titles = append(titles, w.crawl(t, crawler.Crawler{Store: store, Refresh: run > 0}).records["/"].Title)
		}
		for _, h := range w.hits {
			if h.url == site+"/" {
				asked = append(asked, h.header.Get("If-None-Match"))
			}
		}
		if strings.Join(titles, ",") != "Here,,Here" || strings.Join(asked, ",") != `,"1","2",` {
			t.Errorf("the titles were %q, and the conditions %q", titles, asked)
		}
	})
}

func TestASitemapIsOneWhereverItIsMet(t *testing.T) {
	large := html("<urlset><!--" + strings.Repeat(" ", 9000) + "--><url><loc>" + site + "/1</loc></url></urlset>")
	for name, c := range map[string]struct {
		seed   string
		routes map[string]route
	}{
		"as a seed":             {"/map.php", map[string]route{"/map.php": large}},
		"as a list in HTML":     {"/map.php", map[string]route{"/map.php": html(site + "/1\n")}},
		"behind a seed":         {"/old", map[string]route{"/old": moved("/new"), "/new": large}},
		"behind the usual name": {"/", map[string]route{"/sitemap.xml": moved("/new"), "/new": large}},
		"on another host": {
			"/sitemap.xml", map[string]route{"/sitemap.xml": status(302, "Location", "http://b.test/x"), "http://b.test/x": large},
		},
	} {
		virtual(t, name, func(t *testing.T) {
			r := newWeb(c.routes).crawl(t, crawler.Crawler{MaxBytes: 5000, Sitemaps: c.seed == "/"}, site+c.seed)
			r.is(t, "/1", crawler.Fetched, "")
		})
	}
}

func TestABrokenSitemapAtTheUsualPlaceSaysWhy(t *testing.T) {
	for words, broken := range map[string]route{
		"broken on line":    html("<urlset><url><loc>/cu"),
		"expected a urlset": text(""),
		"text before it":    html("<b>Warning</b>: in map.php\n<urlset></urlset>"),
	} {
		virtual(t, words, func(t *testing.T) {
			c := crawler.Crawler{Sitemaps: true}
			newWeb(map[string]route{"/sitemap.xml": broken}).crawl(t, c).is(t, "/sitemap.xml", crawler.Failed, words)
			newWeb(map[string]route{"/sitemap.xml": moved("/new"), "/new": broken}).crawl(t, c).is(t, "/new", crawler.Failed, words)
		})
	}
}

func TestAGateBelowTheCrawlerKeepsItsOwnRules(t *testing.T) {
	virtual(t, "and does not hang", func(t *testing.T) {
		w := newWeb(map[string]route{"/robots.txt": text("User-agent: inner\nDisallow: /shed\n"), "/": links("/shed", "/1")})
		c := crawler.Crawler{Transport: &fetch.Gate{Transport: w, Agent: "inner"}}
		summary, err := c.Run(t.Context(), site)
		if err != nil || summary.Fetched != 2 {
			t.Errorf("%+v, %v", summary, err)
		}
		w.saw(t, "/robots.txt /robots.txt / /1")
	})
}

func TestXML(t *testing.T) {
	virtual(t, "that is a page has text after a script that closes itself", func(t *testing.T) {
		const page = `<html><head><title/><script src="a.js"/></head><body><p>Leek<br/>soup</p></body></html>`
		w := newWeb(map[string]route{"/": typed("application/xhtml+xml", page)})
		if got := w.crawl(t, crawler.Crawler{Text: crawler.PlainText}).records["/"].Text; got != "Leek\nsoup" {
			t.Errorf("the text is %q", got)
		}
	})
	virtual(t, "that is a picture has links", func(t *testing.T) {
		w := newWeb(map[string]route{
			"/": typed("image/svg+xml", `<svg><style/><a xlink:href="/1"><text>1</text></a></svg>`),
		})
		w.crawl(t, crawler.Crawler{}).is(t, "/1", crawler.Fetched, "")
	})
	virtual(t, "that is not at the end of /sitemap.xml's redirect is no missed seed", func(t *testing.T) {
		w := newWeb(map[string]route{"/sitemap.xml": moved("/en/sitemap.xml"), "/en/sitemap.xml": status(404)})
		if r := w.crawl(t, crawler.Crawler{Sitemaps: true}); r.Missed != nil || !r.records["/en/sitemap.xml"].Sitemap {
			t.Errorf("%+v", r.Summary)
		}
	})
}
