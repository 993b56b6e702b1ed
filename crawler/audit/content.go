package audit

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// fewestWords is the least content that is worth comparing, or worth missing.
const fewestWords = 10

func (n *node) saysNotFound() bool {
	return n.inspected() && n.status != http.StatusNoContent && n.details.notFound
}

// isErrorPage reports whether a page has the content that the site sends with a 404. Some sites send their home page then.
func (a *auditor) isErrorPage(n *node) bool {
	if !n.inspected() || n.needsRendering() || !a.errorPages[n.details.content] {
		return false
	}
	root := a.find(n.origin.name + "/")
	return root == nil || !root.end().inspected() || root.end().details.content != n.details.content
}

func (a *auditor) checkSoft404s() {
	report := func(wanted func(*node) bool, level lint.Level, evidence string) {
		soft := a.newGrouping()
		for _, seed := range a.seedNodes() {
			if wanted(seed.end()) {
				soft.add(cause{}, seed.end(), nil, nil)
			}
		}
		a.eachLink(func(page, n *node) {
			if wanted(n.end()) {
				soft.add(cause{}, n.end(), page, nil)
			}
		})
		for _, g := range soft.all() {
			a.report(g, "soft-404", level,
				fmt.Sprintf("%s %s 200 OK, but with %s.", a.some(g.targets, "page"), agree(g.targets, "answers", "answer"), evidence),
				"Answer 404 or 410 for a page that is not there, and correct the links and sitemaps that name it.")
		}
	}
	if slices.ContainsFunc(a.active, (*node).saysNotFound) {
		report((*node).saysNotFound, lint.Warning, `the title or heading of a "not found" page and little else`)
	}
	if alike := func(n *node) bool { return !n.saysNotFound() && a.isErrorPage(n) }; slices.ContainsFunc(a.active, alike) {
		report(alike, lint.Note, "the same content as the site's 404 page")
	}
}

// runsNoScripts is true for the bots that read a page only as the server sends it. Google's and Apple's share a renderer.
func runsNoScripts(bot robots.Agent) bool {
	return (gathersForAI(bot) || bot.Purpose == "preview") && makesRequests(bot) && bot.Operator != "Google" && bot.Operator != "Apple"
}

func (a *auditor) checkShells() {
	empty, thin := a.newGrouping(), a.newGrouping()
	botSets := a.botSetsOf(runsNoScripts)
	for _, n := range a.active {
		if !n.inspected() || n.saysNoindex() {
			continue
		}
		var kind *grouping
		switch added := n.details.renderedWords - n.details.rawWords; {
		case n.needsRendering(), n.details.shell && (added > 0 || len(n.links) > 0):
			kind = empty
		case added >= fewestWords && added >= n.details.rawWords:
			kind = thin
		default:
			continue
		}
		for _, who := range botSets {
			if who.access[n.id].Allowed {
				kind.add(cause{}, n, nil, who)
			}
		}
	}
	report := func(g *group, level lint.Level, state string) {
		loss := ""
		if sent, shown, _ := a.measure(g.targets); shown > sent {
			loss = fmt.Sprintf(" They miss %d of the %s that a browser showed (%d%%).", shown-sent, plain.Counted(shown, "word"),
				percent(shown-sent, shown))
		}
		a.report(g, "empty-without-scripts", level, fmt.Sprintf("%s %s %s until scripts run. Bots that run none, AI crawlers among them, "+
			"see no more than that: %s.%s", a.some(g.targets, "page"), agree(g.targets, "has", "have"), state, g.bots(), loss),
			"Put the text and links into the HTML that the server sends, by rendering on the server or when the site is built.").Cause = state
	}
	for _, g := range empty.all() {
		report(g, lint.Warning, "almost no text or links")
	}
	for _, g := range thin.all() {
		report(g, lint.Note, "at most half of the text")
	}
}

// indexable returns the pages that Googlebot may index, less those whose real content is unknown or is an error page.
func (a *auditor) indexable() []*node {
	return a.where(func(n *node) bool {
		hasContent := n.inspected() && !n.needsRendering() && !n.saysNotFound() && !a.isErrorPage(n)
		return hasContent && a.google.mayIndex(n)
	})
}

// identity returns the URL that a page's canonical links and their redirects lead to.
func (n *node) identity() weburl.URL {
	for hops := 0; n.canonical != nil && n.canonical.end() != n && hops < maxHops; hops++ {
		n = n.canonical.end()
	}
	if n.foreignCanonical != "" {
		return n.foreignCanonical
	}
	return n.url
}

func (a *auditor) checkDuplicates() {
	pages := a.onePerFile(slices.DeleteFunc(a.indexable(), func(n *node) bool { return n.details.words < fewestWords }))
	for _, alike := range partition(pages, func(n *node) uint64 { return n.details.content }) {
		if slices.ContainsFunc(alike[1:], func(n *node) bool { return n.identity() != alike[0].identity() }) {
			copies := idsOf(alike)
			a.reportURLs(copies, "duplicate-content", lint.Note,
				a.some(copies, "page")+" have the same main content, and no canonical URL joins them.",
				"Name one of them as canonical on all, or redirect the others to it.")
		}
	}
}

func (a *auditor) checkTitles() {
	pages := a.onePerFile(slices.DeleteFunc(a.indexable(), func(n *node) bool { return n.withheld || n.identity() != n.url }))
	for _, alike := range partition(pages, func(n *node) string { return n.title }) {
		switch ids, title := idsOf(alike), alike[0].title; {
		case title == "":
			a.reportURLs(ids, "missing-title", lint.Note, fmt.Sprintf("%s %s no title.", a.some(ids, "page"), agree(ids, "has", "have")),
				"Give each page a <title> that says what is on it.")
		case len(ids) > 1:
			a.reportURLs(ids, "duplicate-title", lint.Note, fmt.Sprintf(`%s have the same title, "%s".`, a.some(ids, "page"), title),
				"Give each page a title of its own, or name one of them as canonical if they are one page.").Cause = title
		}
	}
}
