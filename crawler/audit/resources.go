package audit

import (
	"fmt"
	"slices"

	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// A blockedResource is one that a rule keeps from a bot that renders.
type blockedResource struct {
	url           weburl.URL
	use           string
	deniedToAudit bool
}

// blockedResources gather the closed resources by their rule. A group's targets stay empty, because a resource may lie off the site.
type blockedResources struct {
	*grouping
	resources map[cause][]blockedResource
	listed    map[blockedKey]bool
}

type blockedKey struct {
	cause
	url weburl.URL
}

func (c *blockedResources) add(r rule, resource blockedResource, page *node, who *botSet) {
	key := cause{rule: r, detail: "file"}
	if resource.use == scan.Image {
		key.detail = scan.Image
	}
	c.grouping.add(key, nil, page, who)
	if !c.listed[blockedKey{key, resource.url}] {
		c.resources[key], c.listed[blockedKey{key, resource.url}] = append(c.resources[key], resource), true
	}
}

func (a *auditor) checkBlockedResources() {
	closed := &blockedResources{a.newGrouping(), map[cause][]blockedResource{}, map[blockedKey]bool{}}
	for _, who := range a.admitted(renders) {
		a.eachLoad(func(page, n *node) {
			if who.access[n.id].Blocked && who.rendersForSearch(page) {
				closed.add(who.rule(n), blockedResource{n.url, n.use, n.deniedToAudit}, page, who)
			}
		})
	}
	// Bots that are alike on the site may differ on another host.
	for _, bot := range a.bots {
		if renders(bot) {
			a.findClosedElsewhere(bot, closed)
		}
	}
	for _, g := range closed.all() {
		a.reportClosed(g, closed.resources[g.cause])
	}
}

// rendersForSearch is false for a page that these bots have no reason to render.
func (c *class) rendersForSearch(page *node) bool {
	return c.mayIndex(page) && !page.stale && !page.isAdmin()
}

func (a *auditor) findClosedElsewhere(bot robots.Agent, closed *blockedResources) {
	for _, who := range a.admitted(named(bot.Name)) {
		for _, o := range a.externals {
			if o.origin == nil || a.inForce(o.origin, bot.Name) == nil {
				continue
			}
			f := a.inForce(o.origin, bot.Name)
			verdict := f.rules(bot).Check(o.url.Path())
			for _, i := range o.requestedBy {
				if !verdict.Allowed && who.rendersForSearch(a.nodes[i]) {
					closed.add(rule{f, verdict.Line}, blockedResource{o.url, o.use, o.deniedToAudit}, a.nodes[i], who)
				}
			}
		}
	}
}

func (a *auditor) reportClosed(g *group, resources []blockedResource) {
	level, effect := lint.Warning, "styles, scripts or data"
	if g.detail == scan.Image {
		level, effect = lint.Note, "images or media"
	}
	var urls []string
	for _, resource := range resources {
		urls = append(urls, string(resource.url))
	}
	fix := a.fixToOpen(g, "To open "+agree(urls, "it", "them"), patternsOfFiles(urls))
	if host := resources[0].url.Host(); g.rule.file.index < 0 && weburl.Domain(host) != weburl.Domain(a.nodes[g.sources[0]].url.Host()) {
		fix = "If the pages need it, serve it from a host that lets crawlers in. Or ask " + host + " for a change. " + fix
		// Widgets and counters are closed as a matter of course.
		if !slices.ContainsFunc(g.sources, func(i id) bool { return a.nodes[i].inspected() && a.nodes[i].details.shell }) {
			level = lint.Note
		}
	}
	names := firstOf(len(urls), g.detail, func(i int) string { return a.shorten(urls[i]) })
	f := a.report(g, "blocked-resource", level, fmt.Sprintf("%s closes %s to %s, so %s %s rendered without those %s.%s",
		g.rule, names, g.bots(), plain.Counted(len(g.sources), "open page"), agree(g.sources, "is", "are"), effect,
		a.textLost(g, resources)), fix)
	f.URLs, f.Targets = append(urls, f.URLs...), len(urls)
}

// textLost says what was measured of the text that closed resources cost. It is empty unless a browser ran the pages.
func (a *auditor) textLost(g *group, resources []blockedResource) string {
	sent, shown, pages := a.measure(g.sources)
	addsText := func(r blockedResource) bool { return r.use != scan.Image && r.use != scan.Stylesheet }
	switch {
	case pages == 0 || !slices.ContainsFunc(resources, addsText):
		return ""
	case slices.ContainsFunc(resources, func(r blockedResource) bool { return r.deniedToAudit && addsText(r) }):
		return fmt.Sprintf(" The audit was kept out too, and its browser showed %s in all. How much text that loses cannot be told.",
			plain.Counted(shown, "word"))
	case shown <= sent:
		return " Scripts add no text there, so 0% of it is lost."
	}
	return fmt.Sprintf(" Scripts add %d of the %s there, so %s %s up to %d%% of the text.",
		shown-sent, plain.Counted(shown, "word"), g.bots(), agree(g.agents, "loses", "lose"), percent(shown-sent, shown))
}

// measure adds up the words on those of the pages that were rendered, before and after their scripts ran.
func (a *auditor) measure(ids []id) (sent, shown, pages int) {
	for _, i := range ids {
		if n := a.nodes[i]; n.rendered && n.inspected() {
			sent, shown, pages = sent+n.details.rawWords, shown+n.details.renderedWords, pages+1
		}
	}
	return sent, shown, pages
}

// percent rounds up, so that a loss is never nothing.
func percent(part, whole int) int { return (100*part + whole - 1) / whole }

func (a *auditor) checkAssets() {
	if !a.settings.Assets {
		return
	}
	var broken, unchecked []reference
	for _, r := range a.unsoundAssets() {
		if httpstatus.IsGone(r.Status) {
			broken = append(broken, r)
		} else {
			unchecked = append(unchecked, r)
		}
	}
	for _, references := range byEnd(broken) {
		pages := pagesOf(references)
		a.reportLinks(references, "broken-resource", lint.Error, fmt.Sprintf("%s %s %s, which answers %s.",
			a.some(pages, "page"), agree(pages, "needs", "need"), a.route(references), statusText(references[0].Status)),
			"Correct the address, or put the file back.").Cause = references[0].end()
	}
	a.noteUnchecked(unchecked, "resource")
}

// unsoundAssets returns the resources that are not known to answer, with the pages or stylesheets that need them.
func (a *auditor) unsoundAssets() []reference {
	references := a.loadsOf(func(n *node) bool { return n.use != stored.Requested && !a.follow(n.url).sound() })
	// What only a stylesheet names is known by its record alone.
	addFrom := func(url, from weburl.URL) {
		redirect := a.recordOf(from).location
		if got, source := a.follow(url), a.referrerOnSite(from); !got.sound() && redirect == "" && source != nil && !source.stale {
			references = append(references, reference{got.Link, []id{source.id}})
		}
	}
	for _, n := range a.active {
		if n.asset && n.use == "" && n.from != nil && !n.from.html {
			addFrom(n.url, n.from.url)
		}
	}
	for _, o := range a.externals {
		if got := a.follow(o.url); o.loadedBy != nil && !got.sound() {
			references = append(references, reference{got.Link, distinct(o.loadedBy)})
		} else if page := a.find(string(o.from)); o.from != "" && (page == nil || !page.html) {
			addFrom(o.url, o.from)
		}
	}
	return references
}

// referrerOnSite returns the URL itself if it is on the site, and otherwise the one on the site that led to it.
func (a *auditor) referrerOnSite(url weburl.URL) *node {
	// The bound is for a damaged state.
	for range maxHops * maxHops {
		o := a.outside[a.key(url)]
		if o == nil || o.from == "" {
			break
		}
		url = o.from
	}
	return a.find(string(url))
}
