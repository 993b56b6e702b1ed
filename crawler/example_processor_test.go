package crawler_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/crawlertest"
	"github.com/mannerbot/mannerbot/frontier"
)

// mentions counts a word on each page. The word is its setting, and the count its fact.
func mentions(word string) *crawler.Processor {
	return &crawler.Processor{
		Name:     "mentions",
		Settings: &word,
		Run: func(_ context.Context, pass *crawler.Pass) error {
			return pass.SetFacts(bytes.Count(pass.Body, []byte(word)))
		},
	}
}

func ExampleProcessor() {
	ctx, store := context.Background(), &frontier.Memory{}
	bot := crawler.Crawler{Store: store, Processors: []*crawler.Processor{mentions("leek")}}
	bot.Delay, bot.Transport = -1, crawlertest.Site{"/": `<a href="/soup">leek</a>`, "/soup": "<p>leek, leek and potato"}
	if _, err := bot.Run(ctx, "https://garden.test/"); err != nil {
		log.Fatal(err)
	}
	for visit, err := range crawler.Visits(ctx, store, false) {
		var count int
		if err != nil || visit.FactsOf("mentions", &count) != nil {
			log.Fatal("the state cannot be read")
		}
		fmt.Println(visit.Record.URL, count)
	}
	// Output:
	// https://garden.test/ 1
	// https://garden.test/soup 2
}
