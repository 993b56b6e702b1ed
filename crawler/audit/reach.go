package audit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// isStart reports whether a bot learns of a URL without a link.
func (n *node) isStart() bool {
	// A record that came from no other came from a sitemap too broken to leave one.
	return n.seed || n.inSitemapTree() || n.topSitemap().declared.file != nil ||
		n.outcome != "" && n.from == nil && !n.retired && !n.inFolder
}

// eachNext calls visit with the URLs that a bot which has read n would go on to.
func (n *node) eachNext(skipLate bool, visit func(id)) {
	for _, i := range n.links {
		if _, isLate := slices.BinarySearch(n.lateLinks, i); !isLate || !skipLate {
			visit(i)
		}
	}
	for _, other := range n.alternates {
		if other.node != nil {
			visit(other.node.id)
		}
	}
	for _, next := range []*node{n.location, n.canonical} {
		if next != nil {
			visit(next.id)
		}
	}
}

// findUnreachable walks the site as a class does, and marks the pages that it may fetch but never finds.
func (a *auditor) findUnreachable(c *class) {
	found, order := make([]bool, len(a.nodes)), make([]id, 0, len(a.nodes))
	visit := func(i id) {
		if !found[i] {
			found[i], order = true, append(order, i)
		}
	}
	for _, i := range a.idsWhere((*node).isStart) {
		visit(i)
	}
	blind := false
	for next := 0; next < len(order); next++ {
		// A bot may be handed a sitemap in other ways than by robots.txt.
		if n := a.nodes[order[next]]; !c.access[n.id].Blocked && !c.directives(n).NoFollow || n.inSitemapTree() {
			blind = blind || n.mayHideLinks() && !n.isAdmin()
			n.eachNext(stopsAtFetchLimit(c.agents[0]), visit)
		}
	}
	lost := a.where(func(n *node) bool { return !found[n.id] && c.access[n.id].Allowed && n.kind() == Page })
	c.unsure = blind && lost != nil
	if blind || lost == nil {
		return
	}
	for _, n := range lost {
		c.access[n.id].Unreachable = true
	}

	// The walk goes on past every barrier, to learn at which one the way to each page breaks.
	c.barriers = map[id]barrier{}
	for next := 0; next < len(order); next++ {
		n := a.nodes[order[next]]
		cross := func(i id, how string) {
			if !found[i] {
				visit(i)
				c.barriers[i] = cmp.Or(c.barriers[n.id], barrier{n, how})
			}
		}
		n.eachNext(false, func(i id) { cross(i, bySize) })
		for _, i := range n.nofollow {
			cross(i, byLink)
		}
	}
}

// A barrier is the last URL that bots can find on the way to a page. How says why they stop, if they may follow its links at all.
type barrier struct {
	at  *node
	how string
}

// The ways in which the way to a page can break, besides a rule.
const (
	byPage  = "page"
	byLink  = "link"
	bySize  = "size"
	noRoute = "none"
)

func (a *auditor) checkReach() {
	if a.allHidden {
		return
	}
	forAds := func(bot robots.Agent) bool { return bot.Purpose == "ads" }
	others := a.unreachable(func(bot robots.Agent) bool { return followsLinks(bot) && !forAds(bot) })
	for _, g := range others.all() {
		level := lint.Warning
		// Links that are each marked nofollow are meant so.
		isFound := func(i id) bool { return a.nodes[i].fetched() && !a.nodes[i].inFolder }
		if g.detail == byLink && !slices.ContainsFunc(g.targets, isFound) {
			level = lint.Note
		}
		a.reportUnreachable(g, level, "")
	}
	for _, g := range a.unreachable(forAds).all() {
		if others.byCause[g.cause] == nil {
			a.reportUnreachable(g, lint.Note, " Ad crawlers also learn of pages from their ad requests.")
		}
	}
	unsure := a.newGrouping()
	for _, who := range a.admitted(followsLinks) {
		if who.unsure {
			unsure.add(cause{}, nil, nil, who)
		}
	}
	for _, g := range unsure.all() {
		a.leaveOut("The audit cannot tell whether links lead %s to every page (allowed-but-unreachable): "+
			"it could not read all the pages that they may fetch.", g.bots())
	}
}

func (a *auditor) unreachable(wanted func(robots.Agent) bool) *grouping {
	lost := a.newGrouping()
	for _, who := range a.admitted(wanted) {
		for _, n := range a.active {
			if access := who.access[n.id]; !access.Unreachable || n.saysNoindex() || n.isAdmin() {
				continue
			}
			switch cut := who.barriers[n.id].at; {
			case cut == nil && a.folder != nil:
				// That is an orphan page, or lies behind one.
			case cut == nil:
				lost.add(cause{detail: noRoute}, n, nil, who)
			case who.access[cut.id].Blocked:
				lost.add(cause{rule: who.rule(cut)}, n, cut, who)
			case who.directives(cut).NoFollow:
				lost.add(cause{detail: byPage}, n, cut, who)
			default:
				lost.add(cause{detail: who.barriers[n.id].how}, n, cut, who)
			}
		}
	}
	return lost
}

// saysNoindex reports whether a page asks all bots to leave it out, so that it need not be found.
func (n *node) saysNoindex() bool {
	return n.tags != nil && robots.Agent{Name: "*"}.Directives(n.tags.tags).NoIndex
}

func (a *auditor) reportUnreachable(g *group, level lint.Level, aside string) {
	var why string
	switch g.detail {
	case noRoute:
		why = "no link leads there"
	case byPage:
		why = fmt.Sprintf("the way there breaks at %s, which %s nofollow", a.some(g.sources, "page"), agree(g.sources, "says", "say"))
	case byLink:
		why = fmt.Sprintf("the links that lead there from %s are marked nofollow", a.some(g.sources, "page"))
	case bySize:
		why = fmt.Sprintf("the links that lead there stand past the first 2 MB of %s", a.some(g.sources, "page"))
	default:
		why = fmt.Sprintf("the way there breaks at %s, which %s closes", a.some(g.sources, "page"), g.rule)
	}
	if slices.ContainsFunc(g.targets, func(i id) bool { return a.nodes[i].outcome == "" }) {
		aside += " The audit follows no such link either, so it cannot tell whether a page is there."
	}
	a.report(g, "allowed-but-unreachable", level,
		fmt.Sprintf("robots.txt allows %s to %s, but no sitemap lists %s, and %s.%s", a.some(g.targets, "URL"), g.bots(),
			agree(g.targets, "it", "them"), why, aside),
		"If the pages should be found, list them in a sitemap or link to them from an open page.")
}
