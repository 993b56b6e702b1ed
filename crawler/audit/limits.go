package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/robots/lint"
)

func (a *auditor) leaveOut(format string, args ...any) {
	a.result.LeftOut = append(a.result.LeftOut, fmt.Sprintf(format, args...))
}

func (a *auditor) sayWhatIsLeftOut() {
	if a.queued > 0 {
		a.leaveOut("The crawl was cut short with %s still queued, so allowed-but-unreachable, orphan-page and rule-case-mismatch were left out, "+
			"and the other checks cover only what was read.", plain.Counted(a.queued, "URL"))
	}
	if pages := a.idsWhere(func(n *node) bool { return n.isRead() && !n.hasAllDetails() }); pages != nil {
		a.leaveOut("%s %s not checked in full: a plain crawl keeps no links or markup, and an earlier release kept less. "+
			"So findings such as bad-canonical, soft-404, empty-without-scripts, broken-anchor and bad-hreflang may be missing. "+
			"An audit with --refresh reads the pages again.", a.some(pages, "page"), agree(pages, "was", "were"))
	}
	a.sayWhatScriptsHide()
	a.sayWhatIsElsewhere()
	a.sayWhatAFolderLacks()
	if a.hasResources && !a.settings.Assets {
		a.result.NotAsked = append(a.result.NotAsked, "Stylesheets, scripts and pictures were not checked: --assets finds the broken ones.")
	}
	if a.hasExternal && !a.settings.CheckExternal && a.folder == nil {
		a.result.NotAsked = append(a.result.NotAsked, "Links to other sites were not checked: --external finds the broken ones.")
	}
	if !a.settings.Sitemaps {
		a.leaveOut("The crawl read no sitemaps, so sitemap-unreadable, blocked-in-sitemap, noindex-in-sitemap, dead-in-sitemap " +
			"and allowed-but-unreachable were left out.")
	}
	if a.isNarrowed() {
		a.leaveOut("The crawl was kept to a part of the site, so allowed-but-unreachable and orphan-page were left out.")
	}
}

func (a *auditor) sayWhatScriptsHide() {
	if pages := a.idsWhere(func(n *node) bool { return n.needsRendering() && !n.partial }); pages != nil {
		a.leaveOut("The scripts of %s were not run, so the text, links and ads that they add are unknown. "+
			"An audit with --render auto runs them.", a.some(pages, "page"))
	}
	if pages := a.idsWhere(func(n *node) bool { return n.partial }); pages != nil {
		a.leaveOut("%s may not have been rendered whole: a request was closed to the audit or failed, or time ran out.", a.some(pages, "page"))
	}
}

// agentToRead returns a bot under whose name an audit could fetch a page that its own agents may not, or "".
// It leads nobody into an admin area.
func (a *auditor) agentToRead(n *node) string {
	if n.isAdmin() {
		return ""
	}
	for _, c := range a.classes {
		// An audit fetches by the live file, whatever a draft says.
		if allowed := c.access[n.id].Allowed != c.access[n.id].Changed; !allowed {
			continue
		}
		for _, bot := range c.agents {
			if bot.UserAgent != "" && !bot.IgnoresRobots {
				return bot.Name
			}
		}
	}
	return ""
}

func (a *auditor) whyUninspected(n *node) string {
	switch {
	case n.fetched() || n.kind() != Page && n.kind() != Sitemap:
		return ""
	case n.outcome == crawler.Blocked && n.isAdmin():
		return "robots.txt closes it, as is usual for a login or an admin area"
	case n.outcome == crawler.Blocked:
		if bot := a.agentToRead(n); bot != "" {
			return "robots.txt closes it to the audit; --agent " + bot + " would open it"
		}
		return "robots.txt closes it to every bot that the audit can fetch as"
	case n.outcome != "":
		return n.reason
	case a.queued > 0:
		return "the crawl stopped before it, or only nofollow links lead to it"
	case n.kind() == Sitemap:
		return "the crawl did not ask for this sitemap"
	case a.settings.MaxDepth != 0:
		return "it is past the depth limit, or only nofollow links lead to it"
	}
	return "only nofollow links lead to it"
}

// noteUninspected lists the pages that the audit's agents were forbidden, by the agent that would open them.
func (a *auditor) noteUninspected() {
	closed := a.newGrouping()
	for _, n := range a.active {
		if n.outcome == crawler.Blocked && n.kind() != Resource && (n.seed || !n.isAdmin()) {
			closed.add(cause{detail: a.agentToRead(n)}, n, nil, nil)
		}
	}
	own := "--agent " + strings.Join(a.settings.Agents, " --agent ")
	for _, g := range closed.all() {
		fix := "Nothing, if that is meant. No known bot that obeys robots.txt may fetch these pages."
		if g.detail != "" {
			fix = fmt.Sprintf("On a site of your own, audit again in a new state with:\n%s --agent %s", own, g.detail)
		}
		g.agents = a.settings.Agents
		level := lint.Note
		if !a.sawNothing && slices.ContainsFunc(g.targets, func(i id) bool { return a.nodes[i].seed }) {
			level = lint.Warning // The user asked about that very URL.
		}
		a.report(g, "not-inspected", level, fmt.Sprintf("%s %s not inspected, because robots.txt closes %s to %s.",
			a.some(g.targets, "page"), agree(g.targets, "was", "were"), agree(g.targets, "it", "them"), g.bots()), fix)
	}
}
