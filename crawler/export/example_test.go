package export_test

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/crawlertest"
	"github.com/mannerbot/mannerbot/crawler/export"
	"github.com/mannerbot/mannerbot/frontier"
)

var garden = crawlertest.Site{
	"/":                `<title>Garden</title><a href="/beds/leeks.html">Leeks</a>`,
	"/beds/leeks.html": `<title>Leeks</title><meta name="description" content="When to sow"><p>Sow them in March.`,
}

// One run writes a Markdown file for each page, and an archive.
func ExampleOutput_Attach() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "garden")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	bot := crawler.Crawler{Agent: "gardenbot", Delay: -1, Transport: garden}
	for _, output := range []export.Output{{Path: dir + "/docs/", Format: export.Markdown}, {Path: filepath.Join(dir, "site.wacz")}} {
		if _, err := output.Attach(ctx, &bot); err != nil {
			log.Print(err)
		}
	}
	if _, err := bot.Run(ctx, "garden.example"); err != nil {
		log.Print(err)
	}

	fmt.Println(fs.Glob(os.DirFS(dir), "docs/*/*/*.md"))
	fmt.Println(fs.Glob(os.DirFS(dir), "*.wacz"))
	// Output:
	// [docs/garden.example/beds/leeks.md] <nil>
	// [site.wacz] <nil>
}

func ExampleOutput_Export() {
	ctx, store := context.Background(), &frontier.Memory{}
	bot := crawler.Crawler{Agent: "gardenbot", Delay: -1, Transport: garden, Store: store, KeepBodies: true}
	if _, err := bot.Run(ctx, "garden.example"); err != nil {
		log.Fatal(err)
	}

	if _, err := (export.Output{Writer: os.Stdout, Format: export.LLMs}).Export(ctx, store); err != nil {
		log.Fatal(err)
	}
	// Output:
	// # Garden
	//
	// ## Pages
	//
	// - [Garden](https://garden.example/)
	//
	// ## beds
	//
	// - [Leeks](https://garden.example/beds/leeks.html): When to sow
}
