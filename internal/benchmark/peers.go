//go:build linux

package main

import (
	"context"
	"encoding/json"
	"io"
	"iter"
	"log"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/chromedp/chromedp"
	"github.com/gocolly/colly/v2"
)

// A crawler may overlap perHost requests on a host, and colly may have this many pages in work.
const perHost, workers = 2, 128

// tabs is as many as mannerbot's browser has.
const tabs = 8

// peers run in a process of their own, so that its CPU time and memory are theirs.
var peers = map[string]func(seeds []string){"colly": runColly, "floor": runFloor, "chromedp": runChromedp}

// runColly is the crawler that colly's documentation leads to, with robots.txt switched on.
func runColly(seeds []string) {
	c := colly.NewCollector(colly.Async())
	c.IgnoreRobotsTxt = false
	c.WithTransport(&http.Transport{MaxIdleConnsPerHost: perHost})
	for _, seed := range seeds {
		u, err := url.Parse(seed)
		if err == nil {
			c.AllowedDomains = append(c.AllowedDomains, u.Hostname())
			err = c.Limit(&colly.LimitRule{DomainGlob: u.Host, Parallelism: perHost})
		}
		if err != nil {
			log.Fatal(err)
		}
	}
	// Without this cap colly downloads faster than it parses, and the pages pile up until memory runs out.
	inWork := make(chan struct{}, workers)
	c.OnRequest(func(*colly.Request) { inWork <- struct{}{} })
	c.OnScraped(func(*colly.Response) { <-inWork })
	c.OnError(func(*colly.Response, error) { <-inWork })
	c.OnHTML("title", func(e *colly.HTMLElement) {
		_ = json.NewEncoder(io.Discard).Encode([]string{e.Request.URL.String(), e.Text})
	})
	c.OnHTML("a[href]", func(e *colly.HTMLElement) {
		// colly would fetch a page again for each fragment. Visit's errors are the links that it declines.
		link, _, _ := strings.Cut(e.Attr("href"), "#")
		_ = e.Request.Visit(link)
	})
	for _, seed := range seeds {
		_ = c.Visit(seed)
	}
	c.Wait()
}

// runFloor is no crawler: it is told every path on standard input, and only downloads them.
func runFloor(seeds []string) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: perHost}}
	inLanes(seeds, func(urls iter.Seq[string]) {
		for url := range urls {
			response, err := client.Get(url)
			if err != nil {
				log.Fatal(err)
			}
			_, _ = io.Copy(io.Discard, response.Body)
			_ = response.Body.Close()
		}
	})
}

// runChromedp is told every path too. Each lane is a tab, which loads a page, waits for its content and reads its HTML.
func runChromedp(seeds []string) {
	onlyLoopback := chromedp.Flag("host-resolver-rules", "MAP * ^NOTFOUND, EXCLUDE 127.2.*")
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:], onlyLoopback)...)
	defer stop()
	browser, _ := chromedp.NewContext(ctx)
	must(chromedp.Do(browser))
	inLanes(seeds, func(urls iter.Seq[string]) {
		tab, _ := chromedp.NewContext(browser) // It ends with the browser.
		for url := range urls {
			must(chromedp.Do(tab, chromedp.Navigate(url), chromedp.WaitReady(chromedp.CSS("section"))))
			_, err := chromedp.Run(tab, chromedp.OuterHTML(chromedp.CSS("html")))
			must(err)
		}
	})
	must(chromedp.Cancel(browser))
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// inLanes shares the paths on standard input among perHost lanes for each host, and runs all lanes at once.
func inLanes(seeds []string, run func(urls iter.Seq[string])) {
	list, err := io.ReadAll(os.Stdin)
	must(err)
	paths := strings.Split(string(list), "\n")
	var lanes sync.WaitGroup
	for _, seed := range seeds {
		origin := seed[:strings.LastIndexByte(seed, '/')]
		for lane := range perHost {
			lanes.Go(func() {
				run(func(yield func(string) bool) {
					for i := lane; i < len(paths) && yield(origin+paths[i]); {
						i += perHost
					}
				})
			})
		}
	}
	lanes.Wait()
}
