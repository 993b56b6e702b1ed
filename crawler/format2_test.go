package crawler_test

import (
	"context"
	"io"
	"net/http"
	"slices"
	"testing"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
)

// sampleShop is the site of the samples of format 2. They are a crawl of /shop/ with KeepBodies, Inspect, Text, Drop, Assets,
// ScopePath and IgnoreParams, which was stopped after that page. Its bot had queued a POST, a labelled link and a download.
func sampleShop() *web {
	const home = `<title>Home</title><main><h1>Seeds</h1><p class=ad>Buy!</p><img src=/leek.png><a href="leek?utm=1">Leek</a></main>`
	return newWeb(map[string]route{
		"/shop/":     html(home, "ETag", `"1"`),
		"/shop/leek": html(`<main><p>Leeks</p><p class=ad>Buy!</p></main><a href=/outside></a><a href="?utm=2"></a>`),
		"/leek.png":  status(200, "Content-Type", "image/png"),
		"/list.csv":  text("leek,2"),
		"/search": func(r *http.Request) answer {
			form, _ := io.ReadAll(r.Body)
			return html("<title>" + r.Method + " " + string(form) + "</title>")(r)
		},
	})
}

func TestFormat2(t *testing.T) {
	t.Parallel()
	eachSample(t, "format2", goOnFromFormat2)
}

func goOnFromFormat2(t *testing.T, store frontier.Store) {
	w, price := sampleShop(), 0
	r := w.crawl(t, crawler.Crawler{Store: store, Downloads: t.TempDir(), OnPage: func(_ context.Context, page *crawler.Page) error {
		if page.Label != "item" {
			return nil
		}
		return page.Decode(&price)
	}}, site+"/shop/")

	if leek := r.records["/shop/leek"]; leek.Text != "Leeks" || price != 2 {
		t.Errorf("the item costs %d, and is %+v; the run's error is %v", price, leek, r.err)
	}
	if r.records["/search"].Title != "POST q=leek" || !r.records["/leek.png"].Asset || r.records["/list.csv"].File == "" {
		t.Errorf("%+v", r.records)
	}
	w.hits = slices.DeleteFunc(w.hits, func(h *hit) bool { return h.url == site+"/robots.txt" || h.url == site+"/ads.txt" })
	if len(w.hits) != 4 || r.Queued != 0 {
		t.Errorf("%d requests; %+v", len(w.hits), r.Summary)
	}
}
