package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// maxAllows is how many Allow lines a fix spells out.
const maxAllows = 5

// firstBlocked returns the first URL that the bots may not fetch, of n and those that it redirects to.
func (c *class) firstBlocked(n *node) *node {
	for hops := 0; n != nil && hops <= maxHops; hops, n = hops+1, n.location {
		if c.access[n.id].Blocked {
			return n
		}
	}
	return nil
}

func (a *auditor) checkRedirectLoops() {
	faults, chains := a.gather(), map[cause]string{}
	for _, n := range a.nodes {
		if !n.redirects() || n.topSitemap().declared.file != nil {
			continue
		}
		chain := n.chain()
		c := redirectFault(chain)
		if c.at == nil {
			continue
		}
		var names []string
		for _, hop := range chain {
			faults.add(c, hop, nil, nil)
			names = append(names, a.short(hop))
		}
		if !n.isLedToByRedirect() {
			faults.add(c, nil, n.from, nil)
		}
		chains[c] = cmp.Or(chains[c], strings.Join(names, " -> "))
	}
	for _, g := range faults.all() {
		a.report(g, "redirect-loop", lint.Error, fmt.Sprintf("The redirects %s: %s.", g.detail, chains[g.cause]),
			"Make the first URL redirect straight to the final page.")
	}
}

func (n *node) isLedToByRedirect() bool { return n.from != nil && n.from.redirects() }

// redirectFault returns one cause for all the chains that share a fault, or a zero one.
func redirectFault(chain []*node) cause {
	last := chain[len(chain)-1]
	if first := slices.Index(chain, last); first < len(chain)-1 {
		return cause{at: slices.MinFunc(chain[first:], func(x, y *node) int { return cmp.Compare(x.id, y.id) }), detail: "form a loop"}
	}
	switch {
	case len(chain) > maxHops+1:
		// A longer chain's later hops share the fault of its end.
		for hops := 0; last.location != nil && hops < 10*maxHops; hops++ {
			last = last.location
		}
		return cause{at: last, detail: fmt.Sprintf("take more than %d hops", maxHops)}
	case last.redirects() && last.outcome == crawler.Failed && strings.Contains(last.reason, "Location"):
		return cause{at: last, detail: "end in one with no usable Location"}
	}
	return cause{}
}

func (a *auditor) checkRedirectTargets() {
	blocked := a.gather()
	for _, who := range a.welcome(makesRequests) {
		for _, n := range a.nodes {
			if n.location == nil || !who.access[n.id].Allowed || n.topSitemap().declared.file != nil {
				continue
			}
			if closed := who.firstBlocked(n); closed != nil {
				blocked.add(cause{rule: who.rule(closed)}, closed, n, who)
			}
		}
	}
	for _, g := range blocked.all() {
		a.report(g, "redirect-to-blocked", lint.Warning,
			fmt.Sprintf("%s %s to %s, which %s closes to %s.", a.some(g.sources, "URL"), agree(g.sources, "redirects", "redirect"), a.some(g.targets, "URL"), g.rule, g.bots()),
			"Allow the target, redirect elsewhere, or block the source too.")
	}
}

func (a *auditor) checkCanonicals() {
	faults := a.gather()
	for _, who := range a.welcome(searchesWeb) {
		for _, n := range a.nodes {
			if access := who.access[n.id]; n.canonical == nil || n.canonical.end() == n || !access.Allowed || access.NoIndex {
				continue
			}
			switch closed, end := who.firstBlocked(n.canonical), n.canonical.end(); {
			case closed != nil:
				faults.add(cause{rule: who.rule(closed)}, closed, n, who)
			case end.gone():
				faults.add(cause{at: end, detail: "answers " + statusText(end.status)}, end, n, who)
			case who.access[end.id].NoIndex:
				faults.add(cause{at: end, detail: "says noindex"}, end, n, who)
			}
		}
	}
	for _, g := range faults.all() {
		if g.at == nil {
			g.detail = fmt.Sprintf("%s closes to %s", g.rule, g.bots())
		}
		a.report(g, "canonical-to-blocked", lint.Warning,
			fmt.Sprintf("The canonical link of %s leads to %s, which %s.", a.some(g.sources, "page"), a.some(g.targets, "URL"), g.detail),
			"Name a page that can be fetched and indexed.")
	}
}

func (a *auditor) checkResources() {
	const image, code = "image", "file"
	blocked := a.gather()
	for _, who := range a.welcome(renders) {
		for _, page := range a.nodes {
			for _, i := range page.loads {
				if !who.access[i].Blocked || !who.access[page.id].Allowed {
					continue
				}
				c := cause{rule: who.rule(a.nodes[i]), detail: code}
				if a.nodes[i].image {
					c.detail = image
				}
				blocked.add(c, a.nodes[i], page, who)
			}
		}
	}
	for _, g := range blocked.all() {
		level, effect := lint.Warning, "styles or scripts"
		if g.detail == image {
			level, effect = lint.Note, "images"
		}
		fix := "Add to the rule's group:"
		if len(g.targets) > maxAllows {
			fix = "Narrow the rule, or add lines such as these to its group:"
		}
		for _, i := range g.targets[:min(len(g.targets), maxAllows)] {
			fix += "\n" + allowFor(a.nodes[i], g.rule)
		}
		a.report(g, "blocked-resource", level,
			fmt.Sprintf("%s closes %s to %s, so %s %s rendered without those %s.",
				g.rule, a.some(g.targets, g.detail), g.bots(), counted(len(g.sources), "open page"), agree(g.sources, "is", "are"), effect), fix)
	}
}

func (a *auditor) checkLinks() {
	// One pass over the URLs keeps the pass over all links to an array look-up.
	deadEnds := make([]*node, len(a.nodes))
	for _, n := range a.nodes {
		if end := n.end(); end.gone() || end.failing() {
			deadEnds[n.id] = end
		}
	}
	broken := a.gather()
	for _, page := range a.nodes {
		if page.inSitemapTree() {
			continue
		}
		for _, links := range [][]id{page.links, page.nofollow} {
			for _, i := range links {
				if end := deadEnds[i]; end != nil {
					broken.add(cause{at: end}, a.nodes[i], page, nil)
				}
			}
		}
	}
	for _, g := range broken.all() {
		level, end, fix := lint.Error, "which answers "+statusText(g.at.status), "Correct the link, or redirect the old URL."
		if !g.at.gone() {
			level, end, fix = lint.Warning, "which fails: "+g.at.reason, "Repair the page, or correct the link."
		}
		target := a.short(g.at)
		if !slices.Contains(g.targets, g.at.id) {
			target = fmt.Sprintf("%s, and so by redirect to %s", a.some(g.targets, "URL"), target)
			g.targets = distinct(append(g.targets, g.at.id))
		}
		a.report(g, "broken-link", level, fmt.Sprintf("%s %s to %s, %s.", a.some(g.sources, "page"), agree(g.sources, "links", "link"), target, end), fix)
	}
}
