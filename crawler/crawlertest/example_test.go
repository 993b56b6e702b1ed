package crawlertest_test

import (
	"context"
	"fmt"
	"log"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/crawlertest"
)

// readList is the callback under test.
func readList(_ context.Context, page *crawler.Page) error {
	links, err := page.Links()
	page.Set("products", len(links))
	for _, link := range links {
		if err := page.Queue(crawler.Request{URL: link.URL, Label: "product", Data: link.Text}); err != nil {
			return err
		}
	}
	return err
}

// A unit test calls the callback, and looks at what it has set and queued.
func ExamplePage() {
	page := crawlertest.Page(crawler.Request{URL: "https://shop.test/tea/"}, `<a href="kettle">Kettle</a>`)
	if err := readList(context.Background(), page); err != nil {
		log.Print(err)
	}
	fmt.Println(page.Fields)
	for _, request := range page.Queued() {
		fmt.Println(request.URL, request.Label, request.Data)
	}
	// Output:
	// map[products:1]
	// https://shop.test/tea/kettle product Kettle
}

// A whole crawl runs with no socket, and still obeys the site's robots.txt.
func ExampleSite() {
	site := crawlertest.Site{
		"/robots.txt": "User-agent: *\nDisallow: /cart",
		"/":           `<a href="/kettle">Kettle</a> <a href="/cart">Cart</a> <a href="/gone">Gone</a>`,
		"/kettle":     `<h1>Kettle</h1>`,
	}
	bot := crawler.Crawler{Transport: site, Delay: -1}
	summary, err := bot.Run(context.Background(), "https://shop.test/")
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(summary.Fetched, "fetched,", summary.Blocked, "blocked,", summary.Failed, "failed")
	// Output:
	// 2 fetched, 1 blocked, 1 failed
}
