package crawler_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/gocolly/colly/v2"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/crawlertest"
	"github.com/mannerbot/mannerbot/frontier"
)

// The sites in these examples are fakes, so a Delay of -1 drops the usual second between requests.

// A list page hands what it knows of each product to that product's page.
func Example_shop() {
	type product struct{ Name, Price string }
	site := crawlertest.Site{
		"/":       `<li><a href="/kettle">Kettle</a> <li><a href="/teapot">Teapot</a>`,
		"/kettle": `<p class="price">30 €`,
		"/teapot": `<p class="price">12 €`,
	}
	readList := func(page *crawler.Page) error {
		links, err := page.Links()
		for _, link := range links {
			if err := page.Queue(crawler.Request{URL: link.URL, Label: "product", Data: product{Name: link.Text}}); err != nil {
				return err
			}
		}
		return err
	}
	readProduct := func(page *crawler.Page) error {
		document, err := page.Document()
		if err != nil {
			return err
		}
		var item product
		err = page.Decode(&item)
		item.Price = document.Find(".price").Text()
		fmt.Printf("%+v\n", item)
		return err
	}
	bot := crawler.Crawler{Agent: "shopbot", Transport: site, Delay: -1}
	bot.OnPage = func(_ context.Context, page *crawler.Page) error {
		if page.Label == "product" {
			return readProduct(page)
		}
		return readList(page)
	}
	if _, err := bot.Run(context.Background(), "https://shop.test/"); err != nil {
		log.Print(err)
	}
	// Output:
	// {Name:Kettle Price:30 €}
	// {Name:Teapot Price:12 €}
}

// Each reply of a JSON API names the next.
func Example_api() {
	site := crawlertest.Site{
		"/birds":           `{"names": ["wren", "rook"], "next": "c2"}`,
		"/birds?cursor=c2": `{"names": ["swift"]}`,
	}
	bot := crawler.Crawler{Agent: "birdbot", Transport: site, Delay: -1}
	bot.OnPage = func(_ context.Context, page *crawler.Page) error {
		var reply struct {
			Names []string
			Next  string
		}
		if err := json.Unmarshal(page.Body, &reply); err != nil {
			return err
		}
		fmt.Println(reply.Names)
		if reply.Next == "" {
			return nil
		}
		return page.Queue(crawler.Request{URL: "/birds", Method: http.MethodGet, Form: url.Values{"cursor": {reply.Next}}})
	}
	if _, err := bot.Run(context.Background(), "https://api.test/birds"); err != nil {
		log.Print(err)
	}
	// Output:
	// [wren rook]
	// [swift]
}

// The password goes through Login, which stores nothing. The search is a queued POST, which is stored.
func Example_login() {
	site := http.NewServeMux()
	site.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "reader", Value: r.FormValue("name")})
	})
	site.HandleFunc("POST /search", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<title>Books on %s for %s</title>", r.FormValue("q"), r.Header.Get("Cookie"))
	})

	bot := crawler.Crawler{Agent: "bookbot", Transport: crawlertest.Serve(site), Delay: -1}
	bot.Login = func(_ context.Context, client *http.Client) error {
		response, err := client.PostForm("https://books.test/login", url.Values{"name": {"ada"}, "password": {"secret"}})
		if err != nil {
			return err
		}
		return response.Body.Close()
	}
	bot.Requests = []crawler.Request{{URL: "https://books.test/search", Form: url.Values{"q": {"moss"}}}}
	bot.OnPage = func(_ context.Context, page *crawler.Page) error {
		fmt.Println(page.Method, page.Title)
		return nil
	}
	if _, err := bot.Run(context.Background()); err != nil {
		log.Print(err)
	}
	// Output:
	// POST Books on moss for reader=ada
}

// SaveAs streams a reply to the disk.
func Example_downloads() {
	site := crawlertest.Site{"/": `<a href="/files/rain.csv">Rain</a>`, "/files/rain.csv": "day,mm\n1,4\n"}
	folder, _ := os.MkdirTemp("", "downloads")
	defer os.RemoveAll(folder)

	bot := crawler.Crawler{Agent: "filebot", Downloads: folder, Transport: site, Delay: -1}
	bot.OnPage = func(_ context.Context, page *crawler.Page) error {
		if page.File != "" {
			fmt.Println("saved", page.Bytes, "bytes as", filepath.Base(page.File))
		}
		links, err := page.Links()
		for _, link := range links {
			if strings.HasSuffix(link.URL, ".csv") {
				err = page.Queue(crawler.Request{URL: link.URL, SaveAs: path.Base(link.URL)})
			}
		}
		return err
	}
	if _, err := bot.Run(context.Background(), "https://weather.test/"); err != nil {
		log.Print(err)
	}
	// Output:
	// saved 11 bytes as rain.csv
}

// A colly bot keeps its callbacks, and its second run goes on where the first one stopped.
func Example_colly() {
	site := crawlertest.Site{
		"/":      `<h1>One</h1><a class="next" href="/two">Next</a> <a href="/about">About</a>`,
		"/two":   `<h1>Two</h1><a class="next" href="/three">Next</a>`,
		"/three": `<h1>Three</h1>`,
	}
	c := colly.NewCollector(colly.UserAgent("pagebot/1.0"))
	c.OnHTML("h1", func(e *colly.HTMLElement) { fmt.Println(e.Text) })
	c.OnHTML("a.next", func(e *colly.HTMLElement) { _ = e.Request.Visit(e.Attr("href")) })

	// With a store from sqlite.Open, the second run could be another process.
	bot := crawler.Crawler{Collector: c, Store: &frontier.Memory{}, MaxPages: 2, Transport: site, Delay: -1}
	for run := 1; run <= 2; run++ {
		fmt.Println("run", run)
		if _, err := bot.Run(context.Background(), "https://pages.test/"); err != nil {
			log.Print(err)
		}
	}
	// Output:
	// run 1
	// One
	// Two
	// run 2
	// Three
}
