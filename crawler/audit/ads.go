package audit

import (
	"fmt"

	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/robots/lint"
)

const adSenseBot = "Mediapartners-Google"

func (a *auditor) adSense() *audience { return a.everyone(named(adSenseBot))[0] }

func (a *auditor) checkAdPages() {
	blocked, who := a.gather(), a.adSense()
	for _, n := range a.nodes {
		if n.ads && who.access[n.id].Blocked {
			blocked.add(cause{rule: who.rule(n)}, n, nil, who)
		}
	}
	for _, g := range blocked.all() {
		a.report(g, "ads-page-blocked", lint.Error,
			fmt.Sprintf("%s %s AdSense code, but %s keeps %s out, so it cannot match ads to the content.",
				a.some(g.targets, "page"), agree(g.targets, "carries", "carry"), g.rule, adSenseBot),
			"Remove the rule from the group for "+adSenseBot+", or the ads from the pages. Search is not affected either way.")
	}
}

// mayHideAds reports whether the URL may be a page with ad code that the crawl did not see.
func (n *node) mayHideAds() bool {
	return !n.ads && n.opaque() && !n.inSitemapTree() && n.kind() != Sitemap && (n.kind() == Page || !n.loaded)
}

func (a *auditor) checkUnreadAdPages() {
	closed, who := a.gather(), a.adSense()
	level, others := lint.Note, "No page that was read does."
	for _, n := range a.nodes {
		if n.ads {
			level, others = lint.Warning, "Other pages do."
		}
		if who.access[n.id].Blocked && n.mayHideAds() {
			closed.add(cause{rule: who.rule(n)}, n, nil, who)
		}
	}
	for _, g := range closed.all() {
		fix := "If ads are shown there, remove the rule from the group for " + adSenseBot + ". "
		if command := a.commandToRead(g.targets); command != "" {
			fix += "To find out, on a site of your own, run:\n" + command
		} else {
			fix += lookYourself
		}
		a.report(g, "ads-not-inspected", level, fmt.Sprintf("%s closes %s to %s, and the audit could not read whether %s AdSense code. %s",
			g.rule, a.some(g.targets, "page"), adSenseBot, agree(g.targets, "it carries", "they carry"), others), fix)
	}
}

func (a *auditor) checkAdsFile() {
	sells := map[*origin]bool{}
	for _, n := range a.nodes {
		sells[n.origin] = sells[n.origin] || n.ads || n.origin.adsFile
	}
	for _, o := range a.origins {
		if !sells[o] {
			continue
		}
		blocked := a.gather()
		for _, who := range a.everyone(named("Googlebot", adSenseBot, "*")) {
			if f := who.files[o.index]; f != nil {
				if verdict := f.rules(who.agents[0]).Check(stored.AdsPath); !verdict.Allowed {
					blocked.add(cause{rule: rule{f, verdict.Line}}, nil, nil, who)
				}
			}
		}
		for _, g := range blocked.all() {
			fix := "Add to that group:\nAllow: " + stored.AdsPath
			if g.rule.value() == "/ads" {
				fix = "Narrow the rule to \"Disallow: /ads/\", or add to its group:\nAllow: " + stored.AdsPath
			}
			a.reportAt(g.rule, lint.Finding{
				ID: "ads-txt-blocked", Level: lint.Error, URLs: []string{o.name + stored.AdsPath}, Agents: g.agents, Fix: fix,
				Message: upperFirst(fmt.Sprintf("%s closes %s to %s, so ad buyers cannot confirm who may sell this site's ads.", g.rule,
					stored.AdsPath, g.bots())),
			})
		}
	}
}
