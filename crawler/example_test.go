package crawler_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"testing/fstest"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
)

// A whole bot is a name and a callback.
func Example() {
	site := exampleSite()
	defer site.Close()

	bot := crawler.Crawler{
		Agent: "mybot",
		Delay: 10 * time.Millisecond, // The default is one second.
		OnPage: func(_ context.Context, page *crawler.Page) error {
			document, err := page.Document()
			if err == nil {
				fmt.Println(document.Find("h1").Text())
			}
			return nil
		},
	}
	summary, err := bot.Run(context.Background(), site.URL)
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(summary.Fetched, "fetched,", summary.Blocked, "blocked")
	// Output:
	// Home
	// A post
	// 2 fetched, 1 blocked
}

// A second run on the same store goes on where the first one stopped.
func ExampleCrawler_Run_resume() {
	site := exampleSite()
	defer site.Close()

	bot := crawler.Crawler{Agent: "mybot", Delay: 10 * time.Millisecond, Store: &frontier.Memory{}}
	bot.OnPage = func(_ context.Context, page *crawler.Page) error {
		fmt.Println("a page at depth", page.Depth)
		return crawler.ErrStop
	}
	for run := 1; run <= 2; run++ {
		fmt.Println("run", run)
		if _, err := bot.Run(context.Background(), site.URL); err != nil {
			log.Print(err)
		}
	}
	// Output:
	// run 1
	// a page at depth 0
	// run 2
	// a page at depth 1
}

// exampleSite stands in for a real site.
func exampleSite() *httptest.Server {
	return httptest.NewServer(http.FileServerFS(fstest.MapFS{
		"robots.txt": {Data: []byte("User-agent: *\nDisallow: /drafts/\n")},
		"index.html": {Data: []byte(`<h1>Home</h1><a href="/post.html">Post</a> <a href="/drafts/next.html">Draft</a>`)},
		"post.html":  {Data: []byte(`<h1>A post</h1>`)},
	}))
}
