package crawlertest_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/crawlertest"
)

func TestAPageIsAsInACrawl(t *testing.T) {
	describe := func(page *crawler.Page) string {
		links, err := page.Links()
		return fmt.Sprint(page.URL, page.Label, string(page.Data), page.Status, page.ContentType, page.Bytes, page.Title, links, err)
	}
	request := crawler.Request{URL: "https://a.test/", Label: "list", Data: map[string]int{"page": 2}}
	bodies := []string{`<title>Café</title><base href="/dir/"><a href="x">X</a>`, `{"a": 1}`, `<?xml version="1.0"?><a/>`, "text", ""}
	for _, body := range bodies {
		var crawled string
		bot := crawler.Crawler{Transport: crawlertest.Site{"/": body}, Delay: -1, Requests: []crawler.Request{request}}
		bot.OnPage = func(_ context.Context, page *crawler.Page) error {
			crawled = describe(page)
			return nil
		}
		if _, err := bot.Run(t.Context()); err != nil {
			t.Fatal(err)
		}
		if built := describe(crawlertest.Page(request, body)); built != crawled {
			t.Errorf("the page is\n%s\nand in a crawl\n%s", built, crawled)
		}
	}
}

func TestASiteTellsHostsApart(t *testing.T) {
	client := &http.Client{Transport: crawlertest.Site{"/?q=1": "any", "http://b.test/?q=1": "b"}}
	for url, want := range map[string]string{"http://a.test/?q=1": "200 any", "http://b.test/?q=1": "200 b", "http://b.test/": "404 404"} {
		response, err := client.Get(url)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if got := fmt.Sprintf("%d %.3s", response.StatusCode, body); got != want {
			t.Errorf("%s: %q, want %q", url, got, want)
		}
	}
}
