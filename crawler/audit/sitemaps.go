package audit

import (
	"fmt"
	"net/http"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// checkSitemaps judges the sitemaps that robots.txt names, and those that their indexes list.
func (a *auditor) checkSitemaps() {
	blocked, broken, searchers := a.gather(), a.gather(), a.welcome(searchesWeb)
	for _, n := range a.nodes {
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
			"Drop the Sitemap line, or add to the rule's group:\n"+allowFor(a.nodes[g.targets[0]].url, g.rule))
	}
	for _, g := range broken.all() {
		a.report(g, "sitemap-unreadable", lint.Error, fmt.Sprintf("The sitemap %s cannot be read: %s.", a.short(g.at), g.detail),
			"Repair or split the sitemap, or drop the line that names it.")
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
	blocked, noindex, dead, moved := a.gather(), a.gather(), a.gather(), a.gather()
	searchers := a.welcome(searchesWeb)
	for _, sitemap := range a.nodes {
		if len(sitemap.links) == 0 || !sitemap.inSitemapTree() {
			continue
		}
		for _, i := range sitemap.links {
			n := a.nodes[i]
			for _, who := range searchers {
				if who.access[i].Blocked {
					blocked.add(cause{rule: who.rule(n)}, n, sitemap, who)
				} else if who.access[i].NoIndex {
					noindex.add(cause{at: sitemap}, n, sitemap, who)
				}
			}
			if end := n.end(); end.gone() || end.failing() && end.status != 0 {
				dead.add(cause{at: sitemap, detail: statusText(end.status)}, n, sitemap, nil)
			} else if n.redirects() {
				moved.add(cause{at: sitemap}, n, sitemap, nil)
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
			"Take the URLs out of the sitemap, or relax the rule.")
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
}
