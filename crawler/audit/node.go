package audit

import (
	"net/http"
	"slices"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// maxHops is the longest chain of redirects that crawlers follow.
const maxHops = 10

// An id is a node's index. Links are kept as ids, because a site has millions of them.
type id = int32

// A node is a URL in the link graph.
type node struct {
	id     id
	url    weburl.URL
	origin *origin

	// outcome is empty if the crawl has no record of the URL.
	outcome       crawler.Outcome
	status        int
	title, reason string
	tags          *tagSet
	html, ads     bool
	// answers are what each agent got, if that is known of more than one.
	answers []stored.Answer

	// from is where the crawl first found the URL.
	from, location, canonical *node
	links, nofollow, loads    []id

	// These say how the URL is referred to.
	seed, linked, loaded, image bool
	// sitemap is set if the URL was named or read as one, which a feed is too.
	sitemap bool
	// declared is the Sitemap line in force that names it; retired is set if a line of the live file does.
	declared rule
	retired  bool
}

func (n *node) fetched() bool { return n.outcome == crawler.Fetched }

func (n *node) gone() bool { return n.status == http.StatusNotFound || n.status == http.StatusGone }

// failing reports whether the server kept answering 5xx, or nothing.
func (n *node) failing() bool {
	return n.outcome == crawler.Failed && (n.status == 0 || n.status >= http.StatusInternalServerError)
}

func (n *node) redirects() bool {
	return n.status/100 == 3 && n.status != http.StatusNotModified
}

// opaque reports whether the URL may hold links that the crawl did not see.
func (n *node) opaque() bool {
	return !n.fetched() && !n.gone() && !n.redirects() && n.kind() != Resource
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
		if chain = append(chain, n.location); slices.Index(chain, n.location) < len(chain)-1 {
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
