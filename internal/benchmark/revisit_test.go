//go:build linux

package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/crawlertest"
	"github.com/mannerbot/mannerbot/frontier"
)

// The simulation needs virtual time, which only a test has: go test ./internal/benchmark -run Revisit -v

const (
	simulatedPages, simulatedNights = 400, 120
	// budget is a tenth of the requests of a whole refresh.
	budget = simulatedPages / 10
)

// A changingSite has pages that change at random, each at its own rate. It counts what a crawl has seen of that.
type changingSite struct {
	random *rand.Rand
	// chances has each page's chance to change in a day, versions its changes so far, and copies the version last requested.
	chances          []float64
	versions, copies []int
	hasDates         bool

	requests, changes, found, fresh int
}

// newChangingSite spreads the mean times between changes log-normally: half are under 4 months, and one in 18 under a week.
func newChangingSite(hasDates bool) *changingSite {
	s := &changingSite{
		random: rand.New(rand.NewPCG(25, 1)), hasDates: hasDates, versions: make([]int, simulatedPages), copies: make([]int, simulatedPages),
	}
	for range simulatedPages {
		days := 120 * math.Exp(1.8*s.random.NormFloat64())
		s.chances = append(s.chances, 1-math.Exp(-1/days))
	}
	return s
}

func (s *changingSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	page, err := strconv.Atoi(r.URL.Path[1:])
	switch {
	case err == nil:
		s.request(page)
		fmt.Fprintf(w, "<p>Page %d is at version %d.", page, s.versions[page])
	case r.URL.Path == "/sitemap.xml":
		s.requests++
		_, _ = io.WriteString(w, s.sitemap())
	default:
		s.requests++
		http.NotFound(w, r)
	}
}

func (s *changingSite) sitemap() string {
	var list strings.Builder
	for page, version := range s.versions {
		fmt.Fprintf(&list, "<url><loc>http://a.test/%d</loc>", page)
		if s.hasDates {
			fmt.Fprintf(&list, "<lastmod>%s</lastmod>", time.Unix(0, 0).AddDate(0, 0, version).Format(time.DateOnly))
		}
		list.WriteString("</url>")
	}
	return "<urlset>" + list.String() + "</urlset>"
}

// request finds the page's latest change. Any that came before it since the last request are missed.
func (s *changingSite) request(page int) {
	s.requests++
	if s.copies[page] != s.versions[page] {
		s.found++
	}
	s.copies[page] = s.versions[page]
}

// live has the pages change each day, and refreshed each night.
func (s *changingSite) live(t *testing.T, name string, refresh func(night int)) (found, requests float64) {
	s.requests = 0
	for night := range simulatedNights {
		time.Sleep(24 * time.Hour)
		for page, chance := range s.chances {
			if s.random.Float64() < chance {
				s.versions[page]++
				s.changes++
			}
		}
		refresh(night)
		for page, version := range s.versions {
			if s.copies[page] == version {
				s.fresh++
			}
		}
	}
	const visits = simulatedPages * simulatedNights
	found, requests = float64(s.found)/float64(s.changes), float64(s.requests)/visits
	t.Logf("%-24s %5.1f%% of the requests, %5.1f%% of copies fresh, %5.1f%% of changes found",
		name, 100*requests, 100*float64(s.fresh)/visits, 100*found)
	return found, requests
}

func TestRevisit(t *testing.T) {
	// Each night also asks for robots.txt and the sitemap. With dates, half of the rest is left for what those show.
	const pagesANight = budget - 2
	synctest.Test(t, func(t *testing.T) {
		site := newChangingSite(false)
		site.live(t, "even turns", func(night int) {
			site.requests += budget - pagesANight
			for i := range pagesANight {
				site.request((night*pagesANight + i) % simulatedPages)
			}
		})
		for _, hasDates := range []bool{false, true} {
			site := newChangingSite(hasDates)
			bot := crawler.Crawler{Store: &frontier.Memory{}, Transport: crawlertest.Serve(site), Delay: -1}
			run := func(int) {
				if _, err := bot.Run(context.Background(), "http://a.test/sitemap.xml"); err != nil {
					t.Fatal(err)
				}
			}
			run(0)
			bot.Refresh, bot.Revisit = true, pagesANight
			if hasDates {
				bot.Revisit /= 2
			}
			found, requests := site.live(t, fmt.Sprint("revisit, dates: ", hasDates), run)
			if requests > 0.1 || hasDates && found < 0.95 {
				t.Errorf("%.3f of the requests have found %.3f of the changes", requests, found)
			}
		}
	})
}
