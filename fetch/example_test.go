package fetch_test

import (
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"testing/fstest"
	"time"

	"github.com/gocolly/colly/v2"

	"github.com/mannerbot/mannerbot/fetch"
)

// A Gate makes any http.Client polite.
func ExampleGate() {
	site := exampleSite()
	defer site.Close()

	// The default delay is one second.
	client := &http.Client{Transport: &fetch.Gate{Agent: "mybot", Delay: 10 * time.Millisecond}}
	for _, path := range []string{"/post.html", "/drafts/next.html"} {
		response, err := client.Get(site.URL + path)
		if refusal, ok := errors.AsType[*fetch.Refusal](err); ok {
			fmt.Printf("%s: line %d, %s\n", path, refusal.Verdict.Line, refusal.Verdict.Rule())
			continue
		} else if err != nil {
			log.Print(err)
			continue
		}
		fmt.Printf("%s: %s\n", path, response.Status)
		response.Body.Close()
	}
	// Output:
	// /post.html: 200 OK
	// /drafts/next.html: line 2, Disallow: /drafts/
}

// A colly bot changes one line.
func ExampleNewCollector() {
	site := exampleSite()
	defer site.Close()

	c := fetch.NewCollector(colly.UserAgent("mybot/1.0")) // was colly.NewCollector
	c.OnHTML("h1", func(e *colly.HTMLElement) { fmt.Println(e.Text) })
	c.OnHTML("a[href]", func(e *colly.HTMLElement) {
		if err := e.Request.Visit(e.Attr("href")); errors.Is(err, fetch.ErrBlocked) {
			fmt.Println("blocked:", e.Attr("href"))
		}
	})
	if err := c.Visit(site.URL); err != nil {
		log.Print(err)
	}
	// Output:
	// Home
	// A post
	// blocked: /drafts/next.html
}

// exampleSite stands in for a real site.
func exampleSite() *httptest.Server {
	return httptest.NewServer(http.FileServerFS(fstest.MapFS{
		"robots.txt": {Data: []byte("User-agent: *\nDisallow: /drafts/\n")},
		"index.html": {Data: []byte(`<h1>Home</h1><a href="/post.html">Post</a> <a href="/drafts/next.html">Draft</a>`)},
		"post.html":  {Data: []byte(`<h1>A post</h1>`)},
	}))
}
