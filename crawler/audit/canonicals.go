package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots/lint"
)

func (a *auditor) checkCanonicals() {
	faults := a.newGrouping()
	for _, who := range a.admitted(searchesWeb) {
		for _, n := range a.active {
			if n.canonical == nil || n.canonical.end() == n || !who.mayIndex(n) {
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

// checkDeclarations judges how pages write their canonical URL. Pages that go wrong in one way share a template, and so a finding.
func (a *auditor) checkDeclarations() {
	notWeb, hidden, conflicting := a.newGrouping(), a.newGrouping(), a.newGrouping()
	for _, n := range a.active {
		switch canonical := n.canonicalURL(); {
		case n.details == nil || n.redirects():
		case n.badCanonical != "":
			notWeb.add(cause{}, n, nil, nil)
		case isUnpublished(canonical, n.url):
			hidden.add(cause{detail: canonical.Origin()}, n, nil, nil)
		case n.canonicals != nil:
			conflicting.add(cause{}, n, nil, nil)
		}
	}
	report := func(g *group, problem, fix string) {
		a.report(g, "bad-canonical", lint.Warning, fmt.Sprintf("The canonical URL of %s %s.", a.some(g.targets, "page"), problem),
			fix).Cause = cmp.Or(g.detail, fix)
	}
	for _, g := range notWeb.all() {
		first := a.nodes[g.targets[0]]
		report(g, fmt.Sprintf("is no http or https URL, so search engines ignore it: %s names %s", a.short(first),
			first.badCanonical),
			"Write each page's public URL in full.")
	}
	for _, g := range hidden.all() {
		report(g, fmt.Sprintf("is on %s, which looks like a local or staging host", g.detail),
			"Set the site's public address wherever its pages are built.")
	}
	for _, g := range conflicting.all() {
		first := a.nodes[g.targets[0]]
		report(g, fmt.Sprintf("is declared in ways that disagree, so search engines may ignore them all: %s names %s",
			a.short(first), strings.Join(first.canonicals, " and ")),
			"Keep one declaration. Look at the Link header, the theme, plug-ins and scripts.")
	}
}

// fewestAlike is how many pages it takes to show the fault of a template.
const fewestAlike = 5

// homePages returns where the root of each origin leads.
func (s *site) homePages() map[weburl.URL]bool {
	homes := map[weburl.URL]bool{}
	for _, o := range s.origins {
		if root := s.rootOf(o); root != nil {
			homes[root.end().url] = true
		}
	}
	return homes
}

// rootOf returns nil if the crawl has not come across the origin's root.
func (s *site) rootOf(o *origin) *node {
	if s.folder != nil {
		return s.nodes[0]
	}
	return s.find(o.name + "/")
}

func (a *auditor) checkHomeAsCanonical() {
	homes := a.homePages()
	naming := a.newGrouping()
	for _, n := range a.active {
		canonical := n.canonicalURL()
		namesHome := homes[canonical] || canonical.Path() == "/"
		if !n.inspected() || homes[n.url] || !namesHome || n.saysNoindex() || isUnpublished(canonical, n.url) {
			continue
		}
		if home := n.canonical; home == nil || !home.end().inspected() || home.end().details.content != n.details.content {
			naming.add(cause{detail: string(canonical)}, n, nil, nil)
		}
	}
	for _, g := range naming.all() {
		var contents []uint64
		for _, i := range g.targets {
			contents = append(contents, a.nodes[i].details.content)
		}
		slices.Sort(contents)
		if len(slices.Compact(contents)) >= fewestAlike {
			a.report(g, "bad-canonical", lint.Warning,
				fmt.Sprintf("%s differ in content, but all name the home page, %s, as canonical, so search engines may drop them.",
					a.some(g.targets, "page"), g.detail),
				"Have the template write each page's own URL.").Cause = g.detail
		}
	}
}

func (a *auditor) checkCanonicalRedirects() {
	moved := a.newGrouping()
	for _, n := range a.active {
		if n.canonical != nil && n.canonical.redirects() && !n.canonical.end().gone() && !a.isAssumedRedirect(n.canonical) {
			moved.add(cause{}, n.canonical, n, nil)
		}
	}
	for _, g := range moved.all() {
		a.report(g, "canonical-redirects", lint.Note, fmt.Sprintf("The canonical link of %s leads to %s, which %s.",
			a.some(g.sources, "page"), a.some(g.targets, "URL"), agree(g.targets, "redirects", "redirect")), "Name the final URL.")
	}
}

func (a *auditor) checkIgnoredCanonicals() {
	ignored := a.newGrouping()
	for _, n := range a.active {
		if n.inspected() && n.ignoredCanonical != "" {
			ignored.add(cause{detail: n.ignoredCanonical}, n, nil, nil)
		}
	}
	for _, g := range ignored.all() {
		why, fix := "has the attribute "+g.detail, "Take the attribute away. Name other versions of a page with rel=alternate."
		if g.detail == stored.OutsideHead {
			why, fix = "stands outside <head>", "Move it into <head>, above any text or element such as <img> or <div>, which ends the head."
		}
		a.report(g, "ignored-canonical", lint.Warning,
			fmt.Sprintf("The canonical link of %s %s, so Google ignores it.", a.some(g.targets, "page"), why), fix).Cause = g.detail
	}
}
