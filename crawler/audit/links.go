package audit

import (
	"fmt"

	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// referencesTo returns the wanted URLs that pages refer to, in the order found, each with all of those pages.
func (a *auditor) referencesTo(wanted func(*node) bool, each func(visit func(page, target *node))) (references []reference) {
	// Most checks want no URL, and so need no pass over the links.
	targets := a.where(wanted)
	if targets == nil {
		return nil
	}
	isWanted, pages := make([]bool, len(a.nodes)), map[id][]id{}
	for _, n := range targets {
		isWanted[n.id] = true
	}
	each(func(page, n *node) {
		if isWanted[n.id] && !page.inSitemapTree() {
			pages[n.id] = appendNode(pages[n.id], page)
		}
	})
	for _, n := range targets {
		if pages[n.id] != nil {
			references = append(references, reference{a.follow(n.url).Link, pages[n.id]})
		}
	}
	return references
}

func (a *auditor) linksTo(wanted func(*node) bool) []reference {
	return a.referencesTo(wanted, a.eachLink)
}

func (a *auditor) loadsOf(wanted func(*node) bool) []reference {
	return a.referencesTo(func(n *node) bool { return n.loaded && wanted(n) }, a.eachLoad)
}

// end returns the URL at which a link's redirects end.
func (l *Link) end() string {
	if l.Redirects == nil {
		return l.URL
	}
	return l.Redirects[len(l.Redirects)-1]
}

// byEnd sorts references by where they end, which is the one cause that they share.
func byEnd(references []reference) [][]reference {
	return partition(references, func(r reference) string { return r.end() })
}

// partition sorts a list into the parts that share a key, and keeps its order.
func partition[T any, K comparable](list []T, keyOf func(T) K) (parts [][]T) {
	index := map[K]int{}
	for _, item := range list {
		key := keyOf(item)
		if _, known := index[key]; !known {
			index[key], parts = len(parts), append(parts, nil)
		}
		parts[index[key]] = append(parts[index[key]], item)
	}
	return parts
}

// route names references that end at one URL inside a sentence.
func (a *auditor) route(references []reference) string {
	end := references[0].end()
	for _, r := range references {
		if r.URL == end {
			return a.shorten(end)
		}
	}
	return fmt.Sprintf("%s, and so by redirect to %s", a.someLinks(references, "URL"), a.shorten(end))
}

func (a *auditor) checkLinks() {
	for _, references := range byEnd(a.linksTo(func(n *node) bool { return n.end().gone() || n.end().failing() })) {
		link, pages := references[0], pagesOf(references)
		level, end, fix := lint.Error, "which answers "+statusText(link.Status), "Correct the link, or redirect the old URL."
		if !httpstatus.IsGone(link.Status) {
			level, end, fix = lint.Warning, "which fails: "+link.Reason, "Repair the page, or correct the link."
		}
		a.reportLinks(references, "broken-link", level,
			fmt.Sprintf("%s %s to %s, %s.", a.some(pages, "page"), agree(pages, "links", "link"), a.route(references), end),
			fix).Cause = link.end()
	}
}

func (a *auditor) checkExternalLinks() {
	var broken, unchecked []reference
	for _, o := range a.externals {
		switch got := a.followLink(o.url); {
		case o.linkedFrom == nil:
		case got.broken():
			broken = append(broken, reference{got.Link, o.linkedFrom})
		default:
			unchecked = append(unchecked, reference{got.Link, o.linkedFrom})
		}
	}
	// All links to a host that does not exist have one cause.
	for _, references := range partition(broken, hostOrURL) {
		end, pages := a.route(references)+", which answers "+statusText(references[0].Status), pagesOf(references)
		if references[0].Status == 0 {
			end = a.someLinks(references, "URL") + ", but the host name " + hostOrURL(references[0]) + " does not exist"
		}
		a.reportLinks(references, "broken-external-link", lint.Warning,
			fmt.Sprintf("%s %s to %s.", a.some(pages, "page"), agree(pages, "links", "link"), end),
			"Correct the link, or remove it.").Cause = hostOrURL(references[0])
	}
	a.noteUnchecked(unchecked, "link")
}
