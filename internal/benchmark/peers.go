//go:build linux

package main

import (
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/gocolly/colly/v2"
)

// A crawler may overlap perHost requests on a host, and have as many pages in work as mannerbot has workers.
const perHost, workers = 2, 128

// peers run in a process of their own, so that its CPU time and memory are theirs.
var peers = map[string]func(seeds []string){"colly": runColly, "floor": runFloor}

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
	list, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	paths, client := strings.Split(string(list), "\n"), &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: perHost}}
	var lanes sync.WaitGroup
	for _, seed := range seeds {
		origin := seed[:strings.LastIndexByte(seed, '/')]
		for lane := range perHost {
			lanes.Go(func() {
				for i := lane; i < len(paths); i += perHost {
					response, err := client.Get(origin + paths[i])
					if err != nil {
						log.Fatal(err)
					}
					_, _ = io.Copy(io.Discard, response.Body)
					_ = response.Body.Close()
				}
			})
		}
	}
	lanes.Wait()
}
