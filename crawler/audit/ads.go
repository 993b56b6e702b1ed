package audit

import (
	"fmt"
	"slices"

	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/robots/lint"
)

const adSenseBot = "Mediapartners-Google"

func (a *auditor) adSense() *botSet { return a.botSetsOf(named(adSenseBot))[0] }

func (a *auditor) checkAdPages() {
	blocked, who := a.newGrouping(), a.adSense()
	for _, n := range a.active {
		if n.ads && who.access[n.id].Blocked {
			blocked.add(cause{rule: who.rule(n)}, n, nil, who)
		}
	}
	for _, g := range blocked.all() {
		a.report(g, "ads-page-blocked", lint.Error,
			fmt.Sprintf("%s %s AdSense code, but %s keeps %s out, so it cannot match ads to the content.",
				a.some(g.targets, "page"), agree(g.targets, "carries", "carry"), g.rule, adSenseBot),
			a.fixToOpen(g, "To let it in, which does not affect search", []string{g.rule.value()}))
	}
}

// mayHideAds reports whether the URL may be a page with ad code that the crawl did not see.
func (n *node) mayHideAds() bool {
	return !n.ads && (n.mayHideLinks() || n.isHolding()) && !n.inSitemapTree() && n.kind() != Sitemap && (n.kind() == Page || !n.loaded)
}

func (a *auditor) checkUnreadAdPages() {
	closed, who := a.newGrouping(), a.adSense()
	level, others := lint.Note, "No page that was read does."
	for _, n := range a.active {
		if n.ads {
			level, others = lint.Warning, "Other pages do."
		}
		if who.access[n.id].Blocked && n.mayHideAds() {
			closed.add(cause{rule: who.rule(n)}, n, nil, who)
		}
	}
	for _, g := range closed.all() {
		fix := lookYourself + " "
		if command := a.commandToRead(g.targets); command != "" {
			fix = "To find out, on a site of your own, run `" + command + "`. "
		}
		fix += a.fixToOpen(g, "If ads are shown there", []string{g.rule.value()})
		a.report(g, "ads-not-inspected", level, fmt.Sprintf("%s closes %s to %s, and the audit could not read whether %s AdSense code. %s",
			g.rule, a.some(g.targets, "page"), adSenseBot, agree(g.targets, "it carries", "they carry"), others), fix)
	}
}

func (a *auditor) checkAdsFile() {
	hasAds := map[*origin]bool{}
	for _, n := range a.active {
		hasAds[n.origin] = hasAds[n.origin] || n.ads
	}
	for _, o := range a.origins {
		if !hasAds[o] && !o.adsFile {
			continue
		}
		if httpstatus.IsGone(o.adsStatus) && hasAds[o] && !a.isBelowRoot() {
			a.reportAt(rule{}, lint.Finding{
				ID: "ads-txt-missing", Level: lint.Note, URLs: []string{o.name + stored.AdsPath},
				Message: fmt.Sprintf("Pages carry AdSense code, but %s answers %s, so some buyers will not bid for the ads.",
					a.shorten(o.name+stored.AdsPath), statusText(o.adsStatus)),
				Fix: "Serve the line that AdSense shows under Sites as /ads.txt, at the root of the domain.",
			})
		}
		blocked := a.newGrouping()
		for _, who := range a.botSetsOf(named("Googlebot", adSenseBot, "*")) {
			if f := who.files[o.index]; f != nil {
				if verdict := f.rules(who.agents[0]).Check(stored.AdsPath); !verdict.Allowed {
					blocked.add(who.causeOf(rule{f, verdict.Line}), nil, nil, who)
				}
			}
		}
		for _, g := range blocked.all() {
			fix := a.fixToOpen(g, "To open it", []string{stored.AdsPath})
			a.reportAt(g.rule, lint.Finding{
				ID: "ads-txt-blocked", Level: lint.Error, URLs: []string{o.name + stored.AdsPath}, Agents: g.agents, Fix: fix,
				Message: upperFirst(fmt.Sprintf("%s closes %s to %s, so ad buyers cannot confirm who may sell this site's ads.", g.rule,
					stored.AdsPath, g.bots())),
			})
		}
	}
}

// rankAdsFile moves a closed /ads.txt behind the findings that say that pages are closed, if one rule does both.
// Mending those mends it too, and mending it alone brings no ad back.
func rankAdsFile(findings []Finding) {
	closesPages := []string{"ads-page-blocked", "ads-not-inspected", "blocks-ads-crawler", "blocks-everything"}
	for i := len(findings) - 1; i >= 0; i-- {
		file, last := findings[i], i
		for j := i + 1; file.ID == "ads-txt-blocked" && j < len(findings); j++ {
			if f := findings[j]; f.File == file.File && f.Line == file.Line && slices.Contains(closesPages, f.ID) {
				last = j
			}
		}
		copy(findings[i:], findings[i+1:last+1])
		findings[last] = file
	}
}
