package audit

import (
	"fmt"
	"slices"

	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/robots/lint"
)

const (
	adSenseBot = "Mediapartners-Google"
)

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
				Message: upperFirst(fmt.Sprintf("%s closes %s to %s, so ad buyers cannot confirm who may sell this site's ads.", g.rule, stored.AdsPath, g.bots())),
			})
		}
	}
}

func (a *auditor) answerForAdSense() {
	var ads, blocked, refused, read, unread, unreadBlocked int
	who := a.adSense()
	for _, n := range a.nodes {
		access := who.access[n.id]
		switch {
		case n.kind() != Page:
		case !n.fetched():
			if unread++; !access.Allowed {
				unreadBlocked++
			}
		default:
			read++
		}
		if !n.ads {
			continue
		}
		if ads++; !access.Allowed {
			blocked++
		} else if slices.ContainsFunc(n.answers, func(got stored.Answer) bool { return got.Agent == adSenseBot && isRefusal(got.Status) }) {
			refused++
		}
	}
	answer := &a.result.AdSense
	switch withAds := counted(ads, "page") + " with ad code"; {
	case blocked > 0:
		*answer = AdSense{Answer: "no", Reason: fmt.Sprintf("robots.txt keeps %s from %d of the %s.", adSenseBot, blocked, withAds)}
	case refused > 0:
		*answer = AdSense{Answer: "unknown", Reason: fmt.Sprintf("robots.txt allows it, but the server refused the name %s on %d of the %s.", adSenseBot, refused, withAds)}
	case a.plain > 0:
		*answer = AdSense{Answer: "unknown", Reason: "The crawl did not look for ad code."}
		return
	case read == 0:
		*answer = AdSense{Answer: "unknown", Reason: "No page was read."}
		return
	case ads == 0:
		*answer = AdSense{Answer: "no ads", Reason: fmt.Sprintf("There is no AdSense code on the %s read.", counted(read, "page"))}
		return
	default:
		*answer = AdSense{Answer: "yes", Reason: fmt.Sprintf("%s may fetch the %s.", adSenseBot, withAds)}
	}
	switch {
	case unreadBlocked > 0 && unreadBlocked == unread:
		answer.Reason += fmt.Sprintf(" It may not fetch the %s that the audit did not inspect.", counted(unread, "page"))
	case unreadBlocked > 0:
		answer.Reason += fmt.Sprintf(" Of the %s that the audit did not inspect, it may fetch %d.", counted(unread, "page"), unread-unreadBlocked)
	case unread > 0:
		answer.Reason += fmt.Sprintf(" It may also fetch the %s that the audit did not inspect.", counted(unread, "page"))
	}
	if a.queued > 0 {
		answer.Reason += " The crawl was cut short, so there may be more."
	}
}
