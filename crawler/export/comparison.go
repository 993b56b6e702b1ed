package export

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/inspect"
	"github.com/mannerbot/mannerbot/internal/login"
	"github.com/mannerbot/mannerbot/internal/outage"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

type purposes []robots.Purpose

// areRefusedBy is true of a page that must go, however many do.
func (p purposes) areRefusedBy(r *crawler.Record) bool {
	return r.Withheld && slices.ContainsFunc(p, r.Usage.Refuses)
}

// isFault reports whether a record has an error that says neither that the page is gone nor that it is closed.
func isFault(r *crawler.Record) bool {
	isClosed := httpstatus.IsRefusal(r.Status) || r.Status == http.StatusUnavailableForLegalReasons
	return r.Outcome == crawler.Failed && !outage.IsGone(r) && !isClosed
}

// isSettled reports whether a refresh has compared the record with the state's own copy, and so has ruled out an outage.
func isSettled(r *crawler.Record) bool {
	latest, _ := r.LatestChange()
	return latest != crawler.New || r.Change == crawler.Unchanged || isKept(r)
}

// A comparison tells whether a crawl is an outage beside an older copy that the crawl's state knows nothing of.
// It keeps at most 24 bytes for each URL, and reads the older copy once.
type comparison struct {
	purposes purposes
	// onlyFaults is for an output without content. Whatever the site answers is what that is for.
	onlyFaults bool
	visits     []visit
	// excused has the keys of the visits that are excused and no seeds, which are most of a large crawl's.
	excused []uint64
	// answered counts the visits that got a reply.
	answered int
	// doubtful is set once there is a visit that is not excused.
	doubtful bool
	// lostSitemap is set if one could not be read, and sitemapFailed if that was not for being gone or closed.
	lostSitemap, sitemapFailed bool
	// metLogin is set if a link has led to a login.
	metLogin bool
	// assets says for each asset's key whether the site now gives something else in its place.
	assets map[uint64]bool
	hosts  map[string]*hostComparison
}

type visit struct {
	key    uint64
	digest digest
	// excused is set if whatever became of the page is no sign of an outage.
	seed, excused bool
	// isBrief is set if the page has no more to say than a notice has.
	isBrief bool
	isFault bool
}

type hostComparison struct {
	// These count this crawl's records. A bad seed led to no page.
	pages, goodSeeds, badSeeds int
	seedMoved                  bool

	// These count the older copy's pages. Of those without a record, unlinked had none on the last ordinary night either.
	before, unvisited, unlinked int
	// oldSeeds says how its seeds have fared. spared is set if any other page still has content.
	oldSeeds []outage.Page
	spared   bool
	// anyNotice is set if a page has become a notice. Like one that is lost, it may have been the only way to others.
	anyNotice bool
	// anyFault is set if one of them could not be fetched.
	anyFault bool

	tally, assets outage.Tally
	isOutage      bool
}

// An oldPage is one that the older copy has. refused and unlinked say how it fared on the last ordinary night.
type oldPage struct {
	url               string
	digest            digest
	refused, unlinked bool
}

func newComparison(p purposes) *comparison {
	return &comparison{purposes: p, assets: map[uint64]bool{}, hosts: map[string]*hostComparison{}}
}

func (c *comparison) host(url string) *hostComparison {
	name := weburl.URL(url).Host()
	if c.hosts[name] == nil {
		c.hosts[name] = &hostComparison{}
	}
	return c.hosts[name]
}

func keyOf(url string) uint64 { return xxhash.Sum64String(weburl.URL(url).Key()) }

// note hears of a record, and of its page's digest in the output.
func (c *comparison) note(r *crawler.Record, d digest) {
	if r.Asset {
		isPage := r.HasContent() && scan.IsHTML(mediaTypeOf(r))
		harmed := (isPage || !r.HasContent()) && !isSettled(r) && !c.purposes.areRefusedBy(r)
		c.assets[keyOf(r.URL)], c.doubtful = harmed, c.doubtful || harmed
	}
	isUnread := r.Outcome == crawler.Failed || r.Outcome == crawler.Blocked || r.Reason != ""
	if r.Sitemap && !isSettled(r) && (isFault(r) || isUnread && !c.onlyFaults) {
		c.lostSitemap, c.sitemapFailed, c.doubtful = true, c.sitemapFailed || isFault(r), true
	}
	if r.Asset || r.Sitemap || r.Method != "" {
		return
	}
	c.metLogin = c.metLogin || login.IsLoginURL(r.URL)
	h := c.host(r.URL)
	v := visit{key: keyOf(r.URL), digest: d, seed: r.Depth == 0}
	v.excused = isSettled(r) || c.purposes.areRefusedBy(r) || c.onlyFaults && !isFault(r)
	if v.excused && !v.seed {
		c.excused = append(c.excused, v.key)
	} else {
		v.isBrief, v.isFault = isBrief(r), isFault(r)
		c.visits, c.doubtful = append(c.visits, v), c.doubtful || !v.excused
	}
	if d != noPage {
		h.pages++
	}
	if d != noPage || r.Status != 0 {
		c.answered++
	}
	switch {
	case !v.seed:
	case v.excused || r.HasContent():
		h.goodSeeds++
	case r.Outcome == crawler.Redirect && r.Reason == "":
		h.seedMoved = true
	default:
		h.badSeeds++
	}
}

func isBrief(r *crawler.Record) bool {
	const maxWords, maxBytes = 50, 32 << 10
	if r.Hash != "" {
		return len(r.Text) < maxBytes && len(strings.Fields(r.Text)) < maxWords
	}
	return r.Body != nil && len(r.Body) < maxBytes && inspect.Words(r.Body) < maxWords
}

// find may be called once the visits are sorted.
func (c *comparison) find(url string) (visit, bool) {
	key := keyOf(url)
	if i, found := slices.BinarySearchFunc(c.visits, key, func(v visit, key uint64) int { return cmp.Compare(v.key, key) }); found {
		return c.visits[i], true
	}
	_, found := slices.BinarySearch(c.excused, key)
	return visit{key: key, excused: true}, found
}

// A verdict sums a comparison up.
type verdict struct {
	outages []Outage
	// before and now count the pages of the older copy and of the crawl.
	// unvisited counts the former that have no record, and stranded those of them whose host is parked.
	before, now, unvisited, stranded int
	// hidden counts the unvisited pages to which a page or a sitemap that failed may have led.
	hidden int
	// answered counts the URLs that the site answered, whether or not with a page.
	answered int
	// isDown is set if no seed led to a page.
	isDown bool
}

// judge is called once, after the last record.
func (c *comparison) judge(end ending, oldPages func(yield func(oldPage))) (v verdict) {
	slices.SortFunc(c.visits, func(a, b visit) int { return cmp.Compare(a.key, b.key) })
	slices.Sort(c.excused)
	oldPages(func(old oldPage) { c.compare(old, end.hasCredentials && c.metLogin) })
	v.answered = c.answered

	goodSeeds, badSeeds := 0, len(end.parked)
	for _, h := range c.hosts {
		goodSeeds, badSeeds = goodSeeds+h.goodSeeds, badSeeds+h.badSeeds
	}
	v.isDown = goodSeeds == 0 && badSeeds > 0
	for _, name := range slices.Sorted(maps.Keys(c.hosts)) {
		h := c.hosts[name]
		v.before, v.now, v.unvisited = v.before+h.before, v.now+h.pages, v.unvisited+h.unvisited
		parked := slices.Contains(end.parked, name) || slices.Contains(end.parked, weburl.Domain(name))
		if parked {
			v.stranded += h.unvisited
		}
		if h.anyFault || c.sitemapFailed {
			v.hidden += h.unvisited
		}
		// A page without a record counts only if what kept the crawl from it is the site's doing.
		switch {
		case end.isSelection:
		case parked, h.seedsAreDown(), end.replacesAll && (v.isDown || end.limit == crawler.StoppedByMaxTime && !c.onlyFaults):
			h.harm(h.unvisited)
		case end.cutShort, end.limit != "", 2*h.pages >= h.before-h.unlinked:
			// New pages have taken their place, or might have.
		case h.tally.HasLosses(), h.anyNotice, c.lostSitemap,
			!end.narrowed && (h.seedsLeadNowhere() || end.hasCredentials && h.tally.HasChanges()):
			// When a login ends, the pages that are public stay, and no longer link to the others.
			h.harm(h.unvisited - h.unlinked)
		}
		if h.isOutage = h.tally.IsOutage(); h.isOutage {
			harmed, pages := h.tally.Count()
			v.outages = append(v.outages, Outage{Host: name, Harmed: harmed, Pages: pages})
		} else if h.assets.IsOutage() {
			harmed, assets := h.assets.Count()
			v.outages = append(v.outages, Outage{Host: name, Harmed: harmed, Pages: assets, OfAssets: true})
		}
	}
	return v
}

// compare counts an old page. One that is now brief is taken for an error or a teaser, if it was far longer or a login may have ended.
func (c *comparison) compare(old oldPage, mayBeLoggedOut bool) {
	if _, err := weburl.Parse(old.url); err != nil {
		return // The file is not one of ours, or has been edited.
	}
	h := c.host(old.url)
	if harmed, isAsset := c.assets[keyOf(old.url)]; isAsset || old.digest == assetFile {
		// A web page in an asset's place has a page's record.
		now, _ := c.find(old.url)
		if (harmed || !isAsset && now.digest > assetFile && !now.excused) && old.digest == assetFile {
			h.assets.Add(outage.Page{Fate: outage.Lost})
		} else if isAsset {
			h.assets.Add(outage.Page{Fate: outage.Intact})
		}
		return
	}
	h.before++
	now, visited := c.find(old.url)
	if !visited {
		h.unvisited++
		if old.unlinked {
			h.unlinked++
		}
		return
	}
	page := now.beside(old.digest)
	if page.Fate == outage.Replaced && now.isBrief && (mayBeLoggedOut || now.digest.isRemnantOf(old.digest)) {
		page = outage.Page{Fate: outage.Refused}
	}
	h.anyFault = h.anyFault || now.isFault
	if page.Fate == outage.Lost && old.refused {
		return
	}
	h.tally.Add(page)
	if now.seed {
		h.oldSeeds = append(h.oldSeeds, page)
		return
	}
	h.anyNotice = h.anyNotice || page.Fate == outage.Replaced && now.isBrief
	h.spared = h.spared || page.Fate != outage.Lost
}

// beside says how a page has fared. A fault counts as a loss here, since the output would lack the page.
func (v visit) beside(old digest) outage.Page {
	switch {
	case v.excused:
	case v.digest == noPage, v.digest == emptyPage && old != emptyPage:
		return outage.Page{Fate: outage.Lost}
	case v.digest != old:
		return outage.Page{Fate: outage.Replaced, Before: uint64(old), Now: uint64(v.digest)}
	}
	return outage.Page{Fate: outage.Intact}
}

func (h *hostComparison) harm(pages int) {
	for range pages {
		h.tally.Add(outage.Page{Fate: outage.Lost})
	}
}

func (h *hostComparison) seedsAreDown() bool {
	harmed := 0
	for _, seed := range h.oldSeeds {
		if h.tally.IsHarmed(seed) {
			harmed++
		}
	}
	return harmed > 0 && 2*harmed >= len(h.oldSeeds) || h.badSeeds > 0 && h.goodSeeds == 0
}

// seedsLeadNowhere tells a maintenance page or a login that answers 200, and so hides from a crawl that all pages are alike:
// a seed has changed, and none of the other old pages is left.
func (h *hostComparison) seedsLeadNowhere() bool {
	isReplaced := func(seed outage.Page) bool { return seed.Fate == outage.Replaced }
	return (slices.ContainsFunc(h.oldSeeds, isReplaced) || h.seedMoved) && !h.spared
}
