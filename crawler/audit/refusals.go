package audit

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/robots/lint"
)

func (s *site) wasRefused(agent string) bool {
	return s.statuses[agent][http.StatusUnauthorized]+s.statuses[agent][http.StatusForbidden] > 0
}

func (s *site) wasTurnedAway(agent string) bool {
	for status := range s.statuses[agent] {
		if !httpstatus.IsRefusal(status) {
			return false
		}
	}
	return s.wasRefused(agent)
}

// keptFrom returns the agents that got something else in place of a page that the crawl has read.
func (n *node) keptFrom() []string {
	if !n.isRead() || n.isLogin() || n.isHolding() {
		return nil
	}
	return n.diverted
}

func (n *node) refuses(agent string) bool {
	return slices.Contains(n.keptFrom(), agent) ||
		slices.ContainsFunc(n.answers, func(got stored.Answer) bool { return got.Agent == agent && httpstatus.IsRefusal(got.Status) })
}

// checkRefusals finds the URLs that robots.txt allows, but the server does not.
func (a *auditor) checkRefusals() {
	alike, singled := a.newGrouping(), a.newGrouping()
	for _, n := range a.active {
		for _, agent := range n.keptFrom() {
			singled.add(cause{detail: "with a redirect, a login or a challenge\n" + agent}, n, nil, nil)
		}
		var refused []string
		status, served := 0, false
		for _, answer := range n.answers {
			if httpstatus.IsRefusal(answer.Status) {
				refused, status = append(refused, answer.Agent), answer.Status
			}
			served = served || answer.Status < 400
		}
		if refused == nil || !served && n.topSitemap().declared.file != nil {
			continue
		}
		slices.SortFunc(refused, func(x, y string) int { return a.rank(x) - a.rank(y) })
		kind := alike
		if served {
			kind = singled
		}
		kind.add(cause{detail: statusText(status) + "\n" + strings.Join(slices.Compact(refused), "\n")}, n, nil, nil)
	}
	report := func(g *group, level lint.Level, ending string) {
		lines := strings.Split(g.detail, "\n")
		g.agents = lines[1:]
		fix := "Look for the real bot in the access log, and review the firewall and login rules."
		if slices.Contains(g.agents, adSenseBot) {
			fix += " For ads behind a login, set up a crawler login in AdSense."
		}
		a.report(g, "refused-by-server", level, fmt.Sprintf("A possible block: robots.txt allows %s, but the server answers %s to %s%s",
			a.some(g.targets, "URL"), lines[0], english.WordSeries(g.agents, "and"), ending), fix)
	}
	for _, g := range singled.all() {
		report(g, lint.Warning, " while it serves another agent. A server that knows real bots by their addresses may still let them in.")
	}
	for _, g := range alike.all() {
		report(g, lint.Note, ", and no agent of the audit got through.")
	}
}
