// Package audit judges a stored crawl as each known bot would see the site. It makes no request.
//
// Crawl with [crawler.Crawler.Inspect] and Sitemaps set, then pass the store to [Run].
// All text in the result may come from the site, and so may hold any bytes.
package audit

import (
	"cmp"
	"context"
	"slices"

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

// An auditor holds one run's work.
type auditor struct {
	*site
	bots    []robots.Agent
	classes []*class
	// missing are the fragments that name nothing.
	missing []*missingAnchor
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
	a := &auditor{site: s, result: Result{Seeds: s.seeds, FetchedAs: s.settings.Agents, Crawled: s.crawled, Queued: s.queued}}
	a.judge()
	if err := a.checkExpectations(options.Expect); err != nil {
		return nil, err
	}
	if err := a.readReferences(ctx, store); err != nil {
		return nil, err
	}
	for _, check := range []func(){
		a.sayWhatIsLeftOut, a.checkServing, a.checkFiles, a.checkNeighbours, a.checkCase,
		a.checkAdPages, a.checkUnreadAdPages, a.checkAdsFile,
		a.checkHiddenNoindex, a.checkHome, a.checkSections, a.checkTags, a.checkSitemaps, a.checkListed,
		a.checkRedirectLoops, a.checkRedirectTargets, a.checkRedirectChains,
		a.checkCanonicals, a.checkDeclarations, a.checkHomeAsCanonical, a.checkCanonicalRedirects,
		a.checkBlockedResources, a.checkAssets, a.checkLinks, a.checkExternalLinks, a.checkAnchors,
		a.checkSoft404s, a.checkShells, a.checkDuplicates, a.checkTitles,
		a.checkReach, a.checkRefusals, a.compareDraft, a.noteUninspected,
		a.answerForAdSense, a.answerForAI, a.listReplies, a.listURLs, a.listViews, a.listFiles, a.sortFindings,
	} {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		check()
	}
	// A copy, so that the link graph can be freed.
	return new(a.result), nil
}

func (a *auditor) listURLs() {
	a.result.URLs = make([]URL, len(a.nodes))
	for i, n := range a.nodes {
		a.result.URLs[i] = URL{
			URL: string(n.url), Kind: n.kind(), Status: n.status, Title: n.title, Ads: n.ads, NotInspected: a.whyUninspected(n),
		}
		if n.kind() == Failure {
			a.result.URLs[i].Reason = n.reason
		}
	}
}

// sortFindings puts the heaviest first. A line of robots.txt affects the URLs that it decides, and a whole file its origin's pages.
func (a *auditor) sortFindings() {
	for i := range a.result.Findings {
		f := &a.result.Findings[i]
		switch {
		case f.Pages > 0 || f.File < 0:
		case f.Line > 0:
			f.Pages = a.files[f.File].Decides[f.Line]
		default:
			f.Pages = a.countPages(a.files[f.File].origin)
		}
	}
	slices.SortStableFunc(a.result.Findings, func(f, g Finding) int {
		return cmp.Or(g.Level.Compare(f.Level), cmp.Compare(g.Pages, f.Pages))
	})
}

func (a *auditor) countPages(o *origin) (pages int) {
	for _, i := range o.byKey {
		if a.nodes[i].kind() == Page {
			pages++
		}
	}
	return pages
}

// listViews joins the classes that came out alike, although their rules differ.
func (a *auditor) listViews() {
	views := &a.result.Views
	for _, c := range a.classes {
		turnedAway := a.wasTurnedAway(c.agents[0].Name)
		i := slices.IndexFunc(*views, func(v View) bool { return v.TurnedAway == turnedAway && slices.Equal(v.Access, c.access) })
		if i < 0 {
			i, *views = len(*views), append(*views, View{Access: c.access, TurnedAway: turnedAway})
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
