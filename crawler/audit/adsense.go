package audit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/internal/robotstxt"
)

const lookYourself = `The audit does not read them: look for "adsbygoogle" in their source.`

// adPages sorts the site's pages by what AdSense's answer needs.
type adPages struct {
	// blocked carry ads and are closed. Hidden are closed and were not read.
	blocked, hidden []id
	// ruleless have no robots.txt that could be read, and refused were denied to the bot's name. Both carry ads, or were not read.
	ruleless, refused []id
	// open counts those with ads that robots.txt allows, and first is one of them.
	ads, open, read, unread int
	first                   *node
}

func (a *auditor) sortAdPages(who *botSet) (p adPages) {
	for _, n := range a.active {
		access := who.access[n.id]
		switch {
		case n.mayHideAds() && (!n.isAdmin() || n.seed):
			p.unread++
		case n.isFetchedPage():
			p.read++
		}
		if n.ads {
			p.ads++
		}
		if n.ads && access.Allowed {
			p.open, p.first = p.open+1, cmp.Or(p.first, n)
		}
		switch {
		case access.Refused && n.isFetchedPage():
			// The audit asks for only a few pages under each name, so a refusal of any counts.
			p.refused = append(p.refused, n.id)
		case !n.ads && !n.mayHideAds():
		case access.Blocked && n.ads:
			p.blocked = append(p.blocked, n.id)
		case access.Blocked:
			p.hidden = append(p.hidden, n.id)
		case !access.Allowed:
			p.ruleless = append(p.ruleless, n.id)
		case access.Refused:
			p.refused = append(p.refused, n.id)
		}
	}
	return p
}

// answerForAdSense says "yes" or "no ads" only if every page that is closed to the bot was read, and carries no ads.
func (a *auditor) answerForAdSense() {
	who := a.adSense()
	p := a.sortAdPages(who)
	answer := func(word string, pages []id, command, reason string) {
		evidence := &Evidence{URLs: a.appendURLs(nil, pages), File: -1, Command: command}
		if r := who.commonestRule(a.nodes, pages); r.file != nil {
			evidence.File, evidence.Line = r.file.index, r.line
		}
		reason = upperFirst(reason)
		if word == "unknown" && p.open > 0 {
			reason = fmt.Sprintf("robots.txt allows %s the %s with ad code that the audit read. %s",
				adSenseBot, plain.Counted(p.open, "page"), reason)
		} else if word == "unknown" && p.ads == 0 && p.read > 0 && a.plain == 0 && !a.sawNothing {
			reason = fmt.Sprintf("There is no AdSense code on the %s read. %s", plain.Counted(p.read, "page"), reason)
		}
		a.result.AdSense = AdSense{word, reason, evidence}
	}
	withAds, shortfall, disallow := "the "+plain.Counted(p.ads, "page")+" with ad code", a.shortfall(), who.firstDisallow()
	asked, served, _ := a.countAnswers(adSenseBot)
	switch {
	case p.blocked != nil:
		if len(p.blocked) < p.ads {
			withAds = fmt.Sprint(len(p.blocked), " of ", withAds)
		}
		answer("no", p.blocked, "", fmt.Sprintf("%s %s from %s: %s.",
			a.rulesThat(who, p.blocked, "keeps", "keep"), adSenseBot, withAds, a.some(p.blocked, "page")))
	case p.hidden != nil:
		command := a.commandToRead(p.hidden)
		reason := fmt.Sprintf("%s %s to %s, and the audit could not read whether %s ads.",
			a.rulesThat(who, p.hidden, "closes", "close"), a.some(p.hidden, "page"), adSenseBot,
			agree(p.hidden, "it carries", "they carry"))
		if command == "" {
			reason += " " + lookYourself
		}
		answer("unknown", p.hidden, command, reason)
	case p.ruleless != nil:
		answer("unknown", p.ruleless, a.command(a.seeds, nil),
			fmt.Sprintf("The robots.txt for %s could not be read.", a.some(p.ruleless, "page")))
	case p.refused != nil && (p.ads > 0 || p.unread > 0):
		answer("unknown", p.refused, "", fmt.Sprintf("The server refused the name %s on %s. "+
			"The access log shows whether the real bot gets in.", adSenseBot, a.some(p.refused, "page")))
	case a.plain > 0:
		answer("unknown", nil, a.command(a.seeds, nil), "The crawl did not look for ad code.")
	case p.read == 0 && p.unread == 0 || p.read > 0 && a.sawNothing:
		answer("unknown", nil, "", "No page of the site was read.")
	case p.read == 0:
		answer("unknown", nil, a.commandToRead(a.idsWhere((*node).mayHideAds)), "No page was read.")
	case shortfall != "" && disallow.file != nil:
		answer("unknown", nil, a.command(a.seeds, nil),
			fmt.Sprintf("%s, and %s may close pages to %s that it did not reach.", shortfall, disallow, adSenseBot))
		a.result.AdSense.Evidence.File, a.result.AdSense.Evidence.Line = disallow.file.index, disallow.line
	case p.ads == 0:
		reason := "There is no AdSense code on the " + plain.Counted(p.read, "page") + " read."
		a.result.AdSense = AdSense{Answer: "no ads", Reason: reason + a.caveat(p)}
	case asked > 0 && served == 0 && a.folder == nil:
		answer("unknown", nil, "", fmt.Sprintf("The server served none of the %s under that name. "+
			"The access log shows whether the real bot gets in.", plain.Counted(asked, "request")))
	default:
		basis, evidence := a.basisOfYes(p.first, asked, served)
		a.result.AdSense = AdSense{"yes", "robots.txt allows " + adSenseBot + " " + withAds + ". " + basis + a.caveat(p), evidence}
	}
}

// basisOfYes says whether the server, too, lets AdSense's crawler in.
func (a *auditor) basisOfYes(adPage *node, asked, served int) (string, *Evidence) {
	if asked > 0 && a.folder == nil {
		return fmt.Sprintf("The server served %d of %s under that name.", served, plain.Counted(asked, "request")), nil
	}
	seeds, agents := a.seeds, []string{adSenseBot}
	if !slices.Contains(seeds, string(adPage.url)) {
		// Every agent asks for a seed.
		seeds = append(slices.Clip(seeds[:min(len(seeds), maxShown)]), string(adPage.url))
	}
	return "The server was not asked under that name, and a firewall may still refuse it.",
		&Evidence{File: -1, Command: a.command(seeds, agents)}
}

func (a *auditor) caveat(p adPages) (text string) {
	if p.unread > 0 {
		text += fmt.Sprintf(" The audit could not read %s, which robots.txt leaves open to %s.",
			plain.Counted(p.unread, "other page"), adSenseBot)
	}
	if shortfall := a.shortfall(); shortfall != "" {
		text += " " + shortfall + ", so there may be more."
	}
	return text
}

// firstDisallow returns a Disallow that is not empty from a group that names AdSense's crawler, or a zero rule.
func (c *class) firstDisallow() rule {
	for _, f := range c.files {
		if f == nil {
			continue
		}
		_, groups := f.syntax.Select([]string{adSenseBot}, robotstxt.RFC)
		for _, group := range groups {
			for _, line := range group.Rules {
				if line.Key == robotstxt.Disallow && line.Value != "" {
					return rule{f, line.Number}
				}
			}
		}
	}
	return rule{}
}

// closingRules returns the rules that close these pages, the one that closes most first.
func (c *class) closingRules(nodes []*node, pages []id) (rules []rule) {
	closed := slices.DeleteFunc(slices.Clone(pages), func(i id) bool { return !c.access[i].Blocked })
	parts := partition(closed, func(i id) rule { return c.rule(nodes[i]) })
	slices.SortStableFunc(parts, func(x, y []id) int { return len(y) - len(x) })
	for _, part := range parts {
		rules = append(rules, c.rule(nodes[part[0]]))
	}
	return rules
}

func (c *class) commonestRule(nodes []*node, pages []id) rule {
	if rules := c.closingRules(nodes, pages); rules != nil {
		return rules[0]
	}
	return rule{}
}

// rulesThat starts a sentence with the rules that close these pages, and their verb.
func (a *auditor) rulesThat(who *botSet, pages []id, one, several string) string {
	rules := who.closingRules(a.nodes, pages)
	return firstOf(len(rules), "line", func(i int) string { return rules[i].String() }) + " " + agree(rules, one, several)
}

// commandToRead returns an audit that would read these pages, or as many of them as any can. It is empty if none would.
func (a *auditor) commandToRead(pages []id) string {
	var agents, seeds, flags []string
	for _, i := range pages {
		switch n := a.nodes[i]; {
		case n.needsRendering() && !n.rendered:
			flags = []string{"--render", "auto"}
		case n.outcome == "" || n.outcome == crawler.Blocked:
			agent := a.agentToRead(n)
			if agent == "" {
				continue
			}
			if n.outcome == "" && len(seeds) < maxShown {
				seeds = append(seeds, string(n.url))
			}
			if !a.mayFetch(n) && !slices.Contains(agents, agent) {
				agents = append(agents, agent)
			}
		}
	}
	if agents == nil && seeds == nil && flags == nil {
		return ""
	}
	return a.command(slices.Concat(a.seeds[:min(len(a.seeds), maxShown)], seeds), agents, flags...)
}

// mayFetch reports whether the live robots.txt opens a URL to one of the crawl's own agents.
func (a *auditor) mayFetch(n *node) bool {
	return n.outcome != crawler.Blocked && slices.ContainsFunc(a.settings.Agents, func(name string) bool {
		i := a.rank(name)
		return i >= 0 && !a.bots[i].IgnoresRobots && a.liveAllows(a.bots[i], n)
	})
}

// command returns the command line of an audit as the crawl's own agents and some more.
func (a *auditor) command(seeds, moreAgents []string, flags ...string) string {
	words := []string{"mannerbot", "audit"}
	for _, seed := range seeds[:min(len(seeds), 2*maxShown)] {
		if word := shellWord(seed); !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	for _, agent := range slices.Compact(slices.Concat(a.settings.Agents, moreAgents)) {
		words = append(words, "--agent", shellWord(agent))
	}
	return strings.Join(append(words, flags...), " ")
}

var plainWord = regexp.MustCompile(`^[\w%+,./:=@-]+$`)

// shellWord quotes a URL from the site, which the user will paste into a shell.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
