package audit

import (
	"fmt"
	"slices"

	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// maxAllows is how many Allow lines a fix spells out.
const maxAllows = 5

// A closedResource is one that a rule keeps from a bot that renders.
type closedResource struct {
	url           weburl.URL
	use           string
	deniedToAudit bool
}

// closures gather the closed resources by their rule. A group's targets stay empty, because a resource may lie off the site.
type closures struct {
	*gathering
	resources map[cause][]closedResource
	listed    map[closure]bool
}

type closure struct {
	cause
	url weburl.URL
}

func (c *closures) add(r rule, resource closedResource, page *node, who *audience) {
	key := cause{rule: r, detail: "file"}
	if resource.use == scan.Image {
		key.detail = scan.Image
	}
	c.gathering.add(key, nil, page, who)
	if !c.listed[closure{key, resource.url}] {
		c.resources[key], c.listed[closure{key, resource.url}] = append(c.resources[key], resource), true
	}
}

func (a *auditor) checkBlockedResources() {
	closed := &closures{a.gather(), map[cause][]closedResource{}, map[closure]bool{}}
	for _, who := range a.welcome(renders) {
		for _, page := range a.nodes {
			for _, i := range page.loads {
				if n := a.nodes[i]; who.access[i].Blocked && who.access[page.id].Allowed {
					closed.add(who.rule(n), closedResource{n.url, n.use, n.deniedToAudit}, page, who)
				}
			}
		}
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

func (a *auditor) findClosedElsewhere(bot robots.Agent, closed *closures) {
	for _, who := range a.welcome(named(bot.Name)) {
		for _, o := range a.outsiders {
			if o.origin == nil || a.inForce(o.origin, bot.Name) == nil {
				continue
			}
			f := a.inForce(o.origin, bot.Name)
			verdict := f.rules(bot).Check(o.url.Path())
			for _, i := range o.requestedBy {
				if !verdict.Allowed && who.access[i].Allowed {
					closed.add(rule{f, verdict.Line}, closedResource{o.url, o.use, o.deniedToAudit}, a.nodes[i], who)
				}
			}
		}
	}
}

func (a *auditor) reportClosed(g *group, resources []closedResource) {
	level, effect := lint.Warning, "styles, scripts or data"
	if g.detail == scan.Image {
		level, effect = lint.Note, "images or media"
	}
	fix := "Add to the rule's group:"
	if len(resources) > maxAllows {
		fix = "Narrow the rule, or add lines such as these to its group:"
	}
	var urls []string
	for i, resource := range resources {
		urls = append(urls, string(resource.url))
		if i < maxAllows {
			fix += "\n" + allowFor(resource.url, g.rule)
		}
	}
	if host := resources[0].url.Host(); g.rule.file.index < 0 && weburl.Domain(host) != weburl.Domain(a.nodes[g.sources[0]].url.Host()) {
		fix = "If the pages need it, serve it from a host that lets crawlers in. If " + host + " is yours: " + fix
		// Widgets and counters are closed as a matter of course.
		if !slices.ContainsFunc(g.sources, func(i id) bool { return a.nodes[i].inspected() && a.nodes[i].details.Shell }) {
			level = lint.Note
		}
	}
	names := firstOf(len(urls), g.detail, func(i int) string { return a.shorten(urls[i]) })
	f := a.report(g, "blocked-resource", level, fmt.Sprintf("%s closes %s to %s, so %s %s rendered without those %s.%s",
		g.rule, names, g.bots(), counted(len(g.sources), "open page"), agree(g.sources, "is", "are"), effect,
		a.textLost(g, resources)), fix)
	f.URLs, f.Targets = append(urls, f.URLs...), len(urls)
}

// textLost says what was measured of the text that closed resources cost. It is empty unless a browser ran the pages.
func (a *auditor) textLost(g *group, resources []closedResource) string {
	sent, shown, pages := a.measure(g.sources)
	addsText := func(r closedResource) bool { return r.use != scan.Image && r.use != scan.Stylesheet }
	switch {
	case pages == 0 || !slices.ContainsFunc(resources, addsText):
		return ""
	case slices.ContainsFunc(resources, func(r closedResource) bool { return r.deniedToAudit && addsText(r) }):
		return fmt.Sprintf(" The audit was kept out too, and its browser showed %s in all. How much text that loses cannot be told.",
			counted(shown, "word"))
	case shown <= sent:
		return " Scripts add no text there, so 0% of it is lost."
	}
	return fmt.Sprintf(" Scripts add %d of the %s there, so %s %s up to %d%% of the text.",
		shown-sent, counted(shown, "word"), g.bots(), agree(g.agents, "loses", "lose"), percent(shown-sent, shown))
}

// measure adds up the words on those of the pages that were rendered, before and after their scripts ran.
func (a *auditor) measure(ids []id) (sent, shown, pages int) {
	for _, i := range ids {
		if n := a.nodes[i]; n.rendered && n.inspected() {
			sent, shown, pages = sent+n.details.RawWords, shown+n.details.RenderedWords, pages+1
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
			"Correct the address, or put the file back.")
	}
	a.noteUnchecked(unchecked, "resource")
}

// unsoundAssets returns the resources that are not known to answer, with the pages or stylesheets that need them.
func (a *auditor) unsoundAssets() []reference {
	references := a.referencesTo(
		func(n *node) bool { return n.loaded && n.use != stored.Requested && !a.follow(n.url).sound() },
		func(page *node) [2][]id { return [2][]id{page.loads} })
	// What only a stylesheet names is known by its record alone.
	addFrom := func(url, from weburl.URL) {
		redirect := a.recordOf(from).location
		if got, source := a.follow(url), a.namer(from); !got.sound() && redirect == "" && source != nil {
			references = append(references, reference{got.Link, []id{source.id}})
		}
	}
	for _, n := range a.nodes {
		if n.asset && n.use == "" && n.from != nil {
			addFrom(n.url, n.from.url)
		}
	}
	for _, o := range a.outsiders {
		if o.loadedBy != nil {
			references = append(references, reference{a.follow(o.url).Link, distinct(o.loadedBy)})
		} else if o.from != "" {
			addFrom(o.url, o.from)
		}
	}
	return references
}

// namer returns the URL itself if it is on the site, and otherwise the one on the site that led to it.
func (a *auditor) namer(url weburl.URL) *node {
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
