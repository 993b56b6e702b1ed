// Package audit judges a stored crawl as each known bot would see the site. It makes no request.
//
// Crawl with [crawler.Crawler.Inspect] and Sitemaps set, then pass the store to [Run].
// All text in the result may come from the site, and so may hold any bytes.
package audit

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// Options change what a crawl is judged by. The zero value judges the site as it was crawled.
type Options struct {
	// Draft, unless it is nil, takes the place of the robots.txt of the site: that of the first seed that answered.
	Draft []byte
	// Expect lists verdicts that the same robots.txt must give.
	Expect []lint.Expectation
}

// A Result is a site as the bots see it.
type Result struct {
	// Seeds are where the crawl began, and FetchedAs the agents under whose names it was made.
	Seeds, FetchedAs []string
	// Crawled is the time of the last request for a URL. It is zero if there was none.
	Crawled time.Time
	// Findings are in order of weight, heaviest first.
	Findings []Finding
	// LeftOut says, in a sentence each, which checks could not be made and why.
	LeftOut []string
	AdSense AdSense
	Files   []File
	// URLs are all that the crawl came across on the site, fetched or not, in the order in which they were found.
	URLs []URL
	// Views hold each known bot once, then the crawl's own agents, then "*" for any other bot.
	Views []View
}

// A Finding is a mistake in a robots.txt or on the site. Its URLs are absolute: up to 1,000 that are at fault,
// then up to 100 that lead to them. Its message gives the full count.
type Finding struct {
	lint.Finding
	// File is the index in [Result.Files] of the robots.txt that it is about, or -1.
	File int `json:"-"`
}

// AdSense answers whether Mediapartners-Google can read the pages that carry its ad code.
type AdSense struct {
	// Answer is "yes", "no", "no ads" or "unknown", and Reason explains it in whole sentences.
	Answer, Reason string
}

// A File is a robots.txt. Origins and agents that are served the same one share it.
type File struct {
	URL string
	// Status is the server's answer. Only a 2xx has a body, and a draft has no status.
	Status int
	Draft  bool
	Body   []byte
	// Decides gives, by line number, how many URLs a line decides for at least one bot.
	Decides map[int]int
}

// A Kind is what a URL turned out to be.
type Kind string

// The kinds of URL. One that is linked to but was not fetched counts as a Page.
const (
	Page     Kind = "page"
	Redirect Kind = "redirect"
	Failure  Kind = "failure"
	Sitemap  Kind = "sitemap"
	Resource Kind = "resource"
)

// A URL is one address on the site.
type URL struct {
	URL  string
	Kind Kind
	// Status is zero if the URL was not requested, or gave no answer.
	Status int
	Title  string
	// Ads is set if the page carries AdSense code.
	Ads bool
	// NotInspected says why a page's content is unknown. It is empty if the page was read.
	NotInspected string
}

// A View is the site as some bots see it, all alike.
type View struct {
	Agents []robots.Agent
	// Access has an element for each of [Result.URLs].
	Access []Access
}

// Access is what a bot may do with a URL. Neither Allowed nor Blocked is set if robots.txt could not be read.
type Access struct {
	// Line is the line of robots.txt that decides, or 0.
	Line             int32
	Allowed, Blocked bool
	// NoIndex is set if the page was read, and tells this bot not to index it.
	NoIndex bool
	// Unreachable is set if it is certain that no link or sitemap leads the bot to a page that it may fetch.
	Unreachable bool
	// Changed is set if the draft allows what the live file does not, or the reverse.
	Changed bool
}

// An auditor holds one run's work.
type auditor struct {
	*site
	bots    []robots.Agent
	classes []*class
	result  Result
}

// Run judges the crawl in a store, which may be unfinished and need not have been made for an audit.
// It only reads the store. Time and memory grow with the number of links.
func Run(ctx context.Context, store frontier.Store, options Options) (*Result, error) {
	s, err := readSite(ctx, store)
	if err != nil {
		return nil, err
	}
	if err := s.readFiles(ctx, store, options.Draft); err != nil {
		return nil, err
	}
	a := &auditor{site: s, result: Result{Seeds: s.seeds, FetchedAs: s.settings.Agents, Crawled: s.crawled}}
	a.judge()
	if err := a.checkExpectations(options.Expect); err != nil {
		return nil, err
	}
	for _, check := range []func(){
		a.sayWhatIsLeftOut, a.checkServing, a.checkFiles, a.checkNeighbours, a.checkCase,
		a.checkAdPages, a.checkAdsFile, a.answerForAdSense,
		a.checkHiddenNoindex, a.checkHome, a.checkTags, a.checkSitemaps, a.checkListed,
		a.checkRedirectLoops, a.checkRedirectTargets, a.checkCanonicals, a.checkResources, a.checkLinks,
		a.checkReach, a.checkRefusals, a.compareDraft, a.noteUninspected, a.listURLs, a.listViews, a.listFiles,
	} {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		check()
	}
	slices.SortStableFunc(a.result.Findings, func(f, g Finding) int { return g.Level.Compare(f.Level) })
	// A copy, so that the link graph can be freed.
	return new(a.result), nil
}

func (a *auditor) listURLs() {
	a.result.URLs = make([]URL, len(a.nodes))
	for i, n := range a.nodes {
		a.result.URLs[i] = URL{URL: string(n.url), Kind: n.kind(), Status: n.status, Title: n.title, Ads: n.ads, NotInspected: a.whyUninspected(n)}
	}
}

// listViews joins the classes that came out alike, although their rules differ.
func (a *auditor) listViews() {
	views := &a.result.Views
	for _, c := range a.classes {
		i := slices.IndexFunc(*views, func(v View) bool { return slices.Equal(v.Access, c.access) })
		if i < 0 {
			i, *views = len(*views), append(*views, View{Access: c.access})
		}
		(*views)[i].Agents = append((*views)[i].Agents, c.agents...)
	}
	for _, view := range *views {
		slices.SortFunc(view.Agents, func(x, y robots.Agent) int { return cmp.Compare(a.rank(x.Name), a.rank(y.Name)) })
	}
}

func (a *auditor) listFiles() {
	for _, f := range a.files {
		a.result.Files = append(a.result.Files, f.File)
	}
	type line struct {
		file   *file
		number int32
	}
	var counted []line
	for _, n := range a.nodes {
		counted = counted[:0]
		for _, c := range a.classes {
			if l := (line{c.files[n.origin.index], c.access[n.id].Line}); l.number > 0 && !slices.Contains(counted, l) {
				counted = append(counted, l)
				l.file.Decides[int(l.number)]++
			}
		}
	}
}
