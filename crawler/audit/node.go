package audit

import (
	"cmp"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// maxHops is the longest chain of redirects that crawlers follow.
const maxHops = 10

// An id is a node's index. Links are kept as ids, because a site has millions of them.
type id = int32

// A node is a URL in the link graph. A large site's memory goes mostly to these, so what few of them have is kept apart.
type node struct {
	url    weburl.URL
	origin *origin
	*rarities

	// outcome is empty if the crawl has no record of the URL.
	outcome      crawler.Outcome
	status, size int
	change       crawler.Change
	title        string
	tags         *tagSet
	// details is nil unless the page was inspected.
	details *details

	// from is where the crawl first found the URL.
	from, location, canonical *node
	links, nofollow, loads    []id
	// inlinks are the other pages that link here.
	inlinks []id

	id        id
	html, ads bool
	// withheld is set if the record lacks the title, and partial if a browser took up the page but may not have shown it whole.
	withheld, rendered, partial bool
	// These say how the URL is referred to.
	seed, listed, loaded bool
	// stale is set if only an earlier run came across the URL.
	stale bool
	// inFolder is set if the crawl requested it because the audited folder has its file.
	inFolder bool
	// asset is set if the crawl requested it only because a page needs it.
	asset bool
	// deniedToAudit is set if a page's browser asked for it, and robots.txt forbade that.
	deniedToAudit bool
	// sitemap is set if the URL was named or read as one, which a feed is too.
	sitemap bool
	// retired is set if the live file names it as a sitemap, and a draft takes that file's place.
	retired bool
}

// rarities are what an ordinary page lacks. Nodes share the empty ones, so only [node.amend] may write to them.
type rarities struct {
	reason string
	// answers are what each agent got, if that is known of more than one.
	answers []stored.Answer
	// diverted are the agents whose probe got a redirect, a login or a challenge.
	diverted []string
	// exit and foreignCanonical take the place of location and canonical if those lie off the site.
	exit, foreignCanonical weburl.URL
	// use is the kind of resource that a page loads it as.
	use string
	// declared is the Sitemap line in force that names it.
	declared rule
	// sitemaps are those that an index lists, as its facts have them.
	sitemaps []string

	// lateLinks are those of links that Googlebot does not get to.
	lateLinks  []id
	alternates []alternate
	// These are as in [stored.Details].
	refresh, badCanonical, ignoredCanonical string
	canonicals                              []string
}

var noRarities rarities

func (n *node) amend(change func(*rarities)) {
	if n.rarities != &noRarities {
		change(n.rarities)
		return
	}
	var own rarities
	if change(&own); !reflect.ValueOf(&own).Elem().IsZero() {
		n.rarities = &own
	}
}

// details are those of [stored.Details] that every page has. Its lists of URLs would outweigh the graph,
// so they are read again once it is known which of them matter.
type details struct {
	description                    string
	anchors                        stored.Anchors
	content                        uint64
	words, rawWords, renderedWords int
	login, notFound, shell         bool
	// isWhole is unset if a release that kept less stored the page.
	isWhole bool
}

// An alternate is a page in another language. Its node is nil if it lies off the site.
type alternate struct {
	lang string
	url  weburl.URL
	node *node
}

func (n *node) fetched() bool { return n.outcome == crawler.Fetched }

// isFetchedPage is true for a document of any type, such as a PDF.
func (n *node) isFetchedPage() bool { return n.fetched() && n.kind() == Page }

func (n *node) gone() bool { return httpstatus.IsGone(n.status) }

// failing reports whether the server kept answering 5xx, or nothing.
func (n *node) failing() bool {
	return n.outcome == crawler.Failed && (n.status == 0 || n.status >= http.StatusInternalServerError)
}

// redirects is also true for a page that only holds a refresh, which is how a static site redirects.
func (n *node) redirects() bool {
	return n.status/100 == 3 && n.status != http.StatusNotModified || n.refresh != ""
}

// isRead reports whether the URL is a web page whose content the crawl has seen.
func (n *node) isRead() bool { return n.fetched() && n.html && !n.redirects() }

// path returns the URL's path without its query.
func (n *node) path() string {
	path, _, _ := strings.Cut(n.url.Path(), "?")
	return path
}

// mayHideLinks reports whether the URL may hold links that the crawl did not see.
func (n *node) mayHideLinks() bool {
	return n.needsRendering() || !n.fetched() && !n.gone() && !n.redirects() && n.kind() != Resource
}

// inspected reports whether the URL is an HTML page whose details are known.
func (n *node) inspected() bool { return n.isRead() && n.details != nil }

// hasAllDetails is false for a page that was stored by a plain crawl, or by a release that kept less.
func (n *node) hasAllDetails() bool { return n.details != nil && n.details.isWhole }

// needsRendering reports whether the page was read, but not what its scripts make of it.
func (n *node) needsRendering() bool {
	return n.inspected() && n.details.shell && (!n.rendered || n.partial)
}

// canonicalURL returns the URL that the page names as canonical, or its own.
func (n *node) canonicalURL() weburl.URL {
	if n.canonical != nil {
		return n.canonical.url
	}
	return cmp.Or(n.foreignCanonical, n.url)
}

func (n *node) kind() Kind {
	switch {
	case n.redirects():
		return Redirect
	case n.outcome == crawler.Failed:
		return Failure
	case n.inSitemapTree(), n.topSitemap().retired && !n.html:
		return Sitemap
	case n.loaded && !n.html, n.url.Path() == "/robots.txt", n.url.Path() == stored.AdsPath:
		return Resource
	}
	return Page
}

// inSitemapTree reports whether bots take the URL for a sitemap: robots.txt names it, it is where they look
// unasked, or such a sitemap leads to it. A feed that a page links to is none.
func (n *node) inSitemapTree() bool {
	top := n.topSitemap()
	return !n.html && (top.declared.file != nil || top.sitemap && top.from == nil && !top.retired)
}

// topSitemap returns the first of the indexes and redirects that led to a sitemap.
func (n *node) topSitemap() *node {
	// The bound is for a damaged state: sitemaps nest five deep, and each may redirect.
	for range 5 * maxHops {
		if n.declared.file != nil || !n.sitemap || n.from == nil {
			break
		}
		n = n.from
	}
	return n
}

// chain returns the URL and those that it redirects to. It stops at a repeat, or one past the longest that is followed.
func (n *node) chain() []*node {
	chain := []*node{n}
	for ; n.location != nil && len(chain) <= maxHops+1; n = n.location {
		chain = append(chain, n.location)
		if slices.Index(chain, n.location) < len(chain)-1 {
			break
		}
	}
	return chain
}

// end returns where the URL's redirects lead.
func (n *node) end() *node {
	for hops := 0; n.location != nil && hops < maxHops; hops++ {
		n = n.location
	}
	return n
}
