package audit

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// checkSitemaps judges the sitemaps that robots.txt names, and those that their indexes list.
func (a *auditor) checkSitemaps() {
	blocked, broken, searchers := a.newGrouping(), a.newGrouping(), a.admitted(searchesWeb)
	for _, n := range a.active {
		declared := n.topSitemap().declared
		if declared.file == nil || n.declared.file == nil && n.from.redirects() {
			continue
		}
		for _, who := range searchers {
			if closed := who.firstBlocked(n); closed != nil {
				blocked.add(cause{rule: who.rule(closed)}, closed, n, who)
			}
		}
		if why := a.whyUnreadable(n.end()); why != "" {
			broken.add(cause{declared, n, why}, n, n.end(), nil)
		}
	}
	for _, g := range blocked.all() {
		a.report(g, "sitemap-unreadable", lint.Error,
			fmt.Sprintf("%s closes the sitemap %s to %s.", g.rule, a.some(g.targets, "sitemap"), g.bots()),
			"Stop naming the sitemap. "+a.fixToOpen(g, "To open it instead", a.exactPaths(g.targets)))
	}
	for _, g := range broken.all() {
		a.report(g, "sitemap-unreadable", lint.Error, fmt.Sprintf("The sitemap %s cannot be read: %s.", a.short(g.at), g.detail),
			"Repair or split the sitemap, or drop the line that names it.").Cause = string(g.at.url)
	}
}

func (a *auditor) whyUnreadable(n *node) string {
	switch {
	case n.outcome == crawler.Failed || n.outcome == crawler.Skipped && n.sitemap:
		return n.reason
	case n.location != nil:
		return "its redirects do not end"
	case n.fetched() && n.html:
		return "it is a web page"
	case n.fetched() && n.status != http.StatusOK && n.status != http.StatusNotModified:
		return "the server answers " + statusText(n.status)
	}
	return ""
}

// checkListed judges the URLs that the sitemaps list.
func (a *auditor) checkListed() {
	blocked, noindex, dead, moved, copies := a.newGrouping(), a.newGrouping(), a.newGrouping(), a.newGrouping(), a.newGrouping()
	searchers := a.admitted(searchesWeb)
	for _, sitemap := range a.active {
		if len(sitemap.links) == 0 || !sitemap.inSitemapTree() {
			continue
		}
		for _, i := range sitemap.links {
			n := a.nodes[i]
			for _, who := range searchers {
				if who.access[i].Blocked {
					blocked.add(cause{rule: who.rule(n)}, n, sitemap, who)
				} else if who.access[i].NoIndex && !a.allHidden {
					noindex.add(cause{at: sitemap}, n, sitemap, who)
				}
			}
			if end := n.end(); end.gone() || end.failing() && end.status != 0 {
				dead.add(cause{at: sitemap, detail: statusText(end.status)}, n, sitemap, nil)
			} else if n.redirects() && !a.isAssumedRedirect(n) {
				moved.add(cause{at: sitemap}, n, sitemap, nil)
			} else if end.namesOtherCanonical() && end.canonical != n && !end.saysNoindex() && !isUnpublished(end.canonicalURL(), n.url) {
				copies.add(cause{at: sitemap}, n, sitemap, nil)
			}
		}
	}
	lists := func(g *group) string {
		return fmt.Sprintf("The sitemap %s lists %s", a.short(a.nodes[g.sources[0]]), a.some(g.targets, "URL"))
	}
	for _, g := range blocked.all() {
		a.report(g, "blocked-in-sitemap", lint.Error,
			fmt.Sprintf("%s closes %s to %s, although a sitemap lists %s.", g.rule, a.some(g.targets, "URL"), g.bots(),
				agree(g.targets, "it", "them")),
			"Take the URLs out of the sitemap. "+a.fixToOpen(g, "To open them instead", a.patternsFor(g)))
	}
	for _, g := range noindex.all() {
		a.report(g, "noindex-in-sitemap", lint.Warning, fmt.Sprintf("%s, which %s noindex.", lists(g), agree(g.targets, "says", "say")),
			"Take the URLs out of the sitemap, or drop the noindex.")
	}
	for _, g := range dead.all() {
		a.report(g, "dead-in-sitemap", lint.Warning,
			fmt.Sprintf("%s, which %s in %s.", lists(g), agree(g.targets, "ends", "end"), g.detail),
			"Take the URLs out of the sitemap, or bring the pages back.")
	}
	for _, g := range moved.all() {
		a.report(g, "dead-in-sitemap", lint.Note, fmt.Sprintf("%s, which only %s.", lists(g), agree(g.targets, "redirects", "redirect")),
			"List the final URLs instead.")
	}
	for _, g := range copies.all() {
		a.report(g, "non-canonical-in-sitemap", lint.Warning,
			fmt.Sprintf("%s, which %s another URL as canonical.", lists(g), agree(g.targets, "names", "name")),
			"List the canonical URLs instead, or correct the canonical links.")
	}
}

// checkOrphans finds the pages that only a sitemap or the audited folder leads to.
func (a *auditor) checkOrphans() {
	if !a.isWhole() || a.shortfall() != "" || slices.ContainsFunc(a.active, (*node).needsRendering) {
		return
	}
	// A link counts for the page at which it ends, and for that page's canonical one.
	linked := map[string]bool{}
	for _, n := range a.active {
		end := n.end()
		if n.seed || slices.ContainsFunc(n.inlinks, func(i id) bool { return a.pageOf(a.nodes[i]) != a.pageOf(end) }) {
			linked[a.pageOf(end)], linked[string(end.identity())] = true, true
		}
	}
	orphans := idsOf(slices.DeleteFunc(a.indexable(), func(n *node) bool {
		return !n.listed && !n.inFolder || linked[a.pageOf(n)] || linked[string(n.url)] || n.namesOtherCanonical()
	}))
	if orphans != nil {
		a.reportURLs(orphans, "orphan-page", lint.Note,
			fmt.Sprintf("No page that was read links to %s, so visitors do not find %s.", a.some(orphans, "page"), agree(orphans, "it", "them")),
			"Link to each from a page on its subject, or take it off the site.")
	}
}
