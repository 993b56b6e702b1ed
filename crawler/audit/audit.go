// Package audit judges a site as each known bot would see it.
//
// [Crawl] crawls a site and judges it. [Run] judges a stored crawl, and makes no request.
// All text in the result may come from the site, and so may hold any bytes.
package audit

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// Options change what a crawl is judged by. The zero value judges the site as it was crawled.
type Options struct {
	// Draft, unless it is nil, takes the place of the robots.txt of the site: that of the first seed that answered.
	// Findings call it DraftName.
	Draft     []byte
	DraftName string
	// Expect lists verdicts that the same robots.txt must give.
	Expect []lint.Expectation
	// Ignore lists the ids of the findings to leave out.
	Ignore []string
	// Baseline, unless it is nil, sorts the findings into new, known and fixed.
	Baseline *Baseline
	// Folder, unless it is nil, is read in place of a site.
	Folder *Folder
}

// Crawl crawls a site with these settings, and judges it. The crawler's OnProgress hears how far it has got.
// Without a Store, the crawl is kept in memory. A site that cannot be read is no error: the findings say so.
// If the crawl ends with an error, such as the context's, that comes with the result for what was read.
func Crawl(ctx context.Context, c crawler.Crawler, options Options, seeds ...string) (*Result, error) {
	if c.Store == nil {
		c.Store = &frontier.Memory{}
	}
	seeds, err := Prepare(ctx, &c, options, seeds)
	if err != nil {
		return nil, err
	}
	summary, crawlErr := c.Run(ctx, seeds...)
	if summary == nil {
		return nil, crawlErr
	}
	if errors.Is(crawlErr, crawler.ErrNothingFetched) {
		crawlErr = nil
	}
	result, err := Run(context.WithoutCancel(ctx), c.Store, options)
	return result, cmp.Or(err, crawlErr)
}

// Prepare sets up a crawler that has its Store, and returns the seeds to run it with. It is the first step of [Crawl].
func Prepare(ctx context.Context, c *crawler.Crawler, options Options, seeds []string) ([]string, error) {
	c.Inspect, c.Sitemaps = true, true
	switch {
	case options.Folder != nil:
		return options.Folder.prepare(c), nil
	case c.Refresh:
		return seeds, rememberIndexable(ctx, c.Store)
	}
	return seeds, nil
}

// An auditor holds one run's work.
type auditor struct {
	*site
	bots    []robots.Agent
	classes []*class
	// google is Googlebot, by which a page is indexable or not.
	google *botSet
	// missing are the fragments that name nothing.
	missing []*missingAnchor
	// wasIndexable is nil unless it is known what the run before the latest refresh found.
	wasIndexable map[uint64]bool
	// sawNothing is set if no page of the site was read, and allHidden if every one says noindex.
	sawNothing, allHidden bool
	result                Result
}

// newAuditor reads a crawl, and gives every bot's verdict on each URL.
func newAuditor(ctx context.Context, store frontier.Store, options Options) (*auditor, error) {
	s, err := readSite(ctx, store, options.Folder)
	if err != nil {
		return nil, err
	}
	if err := s.readFiles(ctx, store, options.Draft); err != nil {
		return nil, err
	}
	a := &auditor{site: s, result: Result{
		Seeds: s.seeds, FetchedAs: s.settings.Agents, Began: s.began, Crawled: s.crawled, Queued: s.queued, Private: s.settings.Private,
	}}
	a.judge()
	return a, a.readIndexable(ctx, store)
}

// Run judges the crawl in a store, which may be unfinished and need not have been made for an audit.
// It only reads the store. Time and memory grow with the number of links.
func Run(ctx context.Context, store frontier.Store, options Options) (*Result, error) {
	a, err := newAuditor(ctx, store, options)
	if err != nil {
		return nil, err
	}
	if err := a.checkExpectations(options.Expect); err != nil {
		return nil, err
	}
	if err := a.readReferences(ctx, store); err != nil {
		return nil, err
	}
	for _, check := range []func(){
		a.checkNothingRead, a.checkSeeds, a.checkDeadEnds, a.checkLost, a.checkParked,
		a.sayWhatIsLeftOut, a.checkServing, a.checkFiles, a.checkFileName, a.checkAllClosed, a.checkNeighbours, a.checkCase,
		a.checkAdPages, a.checkUnreadAdPages, a.checkAdsFile,
		a.checkHiddenNoindex, a.checkHome, a.checkSections, a.checkTags, a.checkSitemaps, a.checkListed, a.checkOrphans,
		a.checkRedirectLoops, a.checkRedirectTargets, a.checkRedirectChains, a.checkRedirectsToHome, a.checkTemporaryRedirects,
		a.checkCanonicals, a.checkDeclarations, a.checkHomeAsCanonical, a.checkCanonicalRedirects, a.checkIgnoredCanonicals,
		a.checkAlternates, a.checkSizes, a.checkStagingLinks,
		a.checkBlockedResources, a.checkAssets, a.checkLinks, a.checkExternalLinks, a.checkAnchors,
		a.checkSoft404s, a.checkShells, a.checkDuplicates, a.checkTitles,
		a.checkReach, a.checkRefusals, a.compareDraft, a.noteUninspected,
		a.answerForAdSense, a.answerForAI, a.listReplies, a.listURLs, a.listFiles, a.sortFindings,
	} {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		check()
	}
	a.nameSources(options.DraftName)
	if options.Baseline != nil {
		a.compareWith(options.Baseline)
	}
	a.result.Findings = slices.DeleteFunc(a.result.Findings, func(f Finding) bool { return slices.Contains(options.Ignore, f.ID) })
	// A copy, so that the link graph can be freed.
	result := new(a.result)
	result.Inlinks = a.inlinksIn(ctx, store)
	return result, nil
}

// sortFindings puts the heaviest first. A line of robots.txt affects the URLs that it decides, and a whole file its origin's pages.
func (a *auditor) sortFindings() {
	findings := a.result.Findings
	for i := range findings {
		f := &findings[i]
		switch {
		case f.Pages > 0 || f.File < 0 || f.ID == "ads-txt-blocked":
		case f.Line > 0:
			f.Pages = a.files[f.File].Decides[f.Line]
		default:
			f.Pages = a.countPages(a.files[f.File].origin)
		}
	}
	slices.SortStableFunc(findings, func(f, g Finding) int { return cmp.Or(g.Level.Compare(f.Level), cmp.Compare(g.Pages, f.Pages)) })
	rankAdsFile(findings)
}

// nameSources says in which file each finding is to be mended.
func (a *auditor) nameSources(draftName string) {
	if a.folder != nil {
		a.result.Folder = a.folder.dir
	}
	for i := range a.result.Findings {
		f := &a.result.Findings[i]
		switch {
		case f.File >= 0 && a.files[f.File].Draft:
			f.Source = cmp.Or(draftName, "the draft")
		case f.File >= 0 && a.folder != nil:
			f.Source = a.folder.pathOf(robotsName)
		case f.File >= 0:
			f.Source = a.files[f.File].URL
		case a.folder != nil:
			f.Paths = a.folder.pathsOf(f.Places())
		}
	}
}

func (a *auditor) countPages(o *origin) (pages int) {
	for _, i := range o.byKey {
		if n := a.nodes[i]; n.kind() == Page && !n.stale {
			pages++
		}
	}
	return pages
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
	for _, n := range a.active {
		counted = counted[:0]
		for _, c := range a.classes {
			if l := (line{c.files[n.origin.index], c.access[n.id].Line}); l.number > 0 && !slices.Contains(counted, l) {
				counted = append(counted, l)
				l.file.Decides[int(l.number)]++
			}
		}
	}
}
