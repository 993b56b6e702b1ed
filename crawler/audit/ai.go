package audit

import (
	"cmp"
	"maps"
	"net/http"
	"slices"

	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/robots"
)

// Of the bots that fetch for a user, only these are no assistant's.
var fetchesWithoutAI = named("FeedFetcher-Google", "Google-Site-Verification")

// gathersForAI includes Common Crawl, on whose archive models are trained.
func gathersForAI(bot robots.Agent) bool {
	return bot.Purpose == "ai-training" || bot.Purpose == "ai-search" || bot.Name == "CCBot" ||
		bot.Purpose == "user-fetch" && !fetchesWithoutAI(bot)
}

func (a *auditor) answerForAI() {
	for _, bot := range a.bots {
		if gathersForAI(bot) {
			a.result.AI = append(a.result.AI, a.describeAIBot(bot))
		}
	}
}

// pagesFor adds to the site's pages those that are closed to the bots and failed for another agent, such as one behind a login.
func (a *auditor) pagesFor(who *botSet) []id {
	return a.idsWhere(func(n *node) bool {
		return n.kind() == Page || n.kind() == Failure && !n.gone() && !n.loaded && who.access[n.id].Blocked
	})
}

func (a *auditor) describeAIBot(bot robots.Agent) AIBot {
	who := a.botSetsOf(named(bot.Name))[0]
	pages := a.pagesFor(who)
	row := AIBot{Agent: bot, File: -1, Signals: a.signals(bot, who, pages)}
	for _, i := range pages {
		switch access := who.access[i]; {
		case access.Allowed:
			row.Open++
		case access.Blocked:
			row.Closed++
		default:
			row.Unknown++
		}
	}
	if r := who.commonestRule(a.nodes, pages); r.file != nil {
		row.File, row.Line = r.file.index, r.line
	}
	row.OnlyAdminClosed = row.Closed > 0 && row.Open > 0 &&
		every(pages, func(i id) bool { return who.access[i].Allowed || a.nodes[i].isAdmin() })
	if a.folder == nil {
		row.Statuses = a.statuses[bot.Name]
		row.Asked, row.Served, row.Refused = a.countAnswers(bot.Name)
	}
	return row
}

// countAnswers sums up how the server answered the requests under an agent's name.
func (s *site) countAnswers(agent string) (asked, served, refused int) {
	for status, count := range s.statuses[agent] {
		asked += count
		if httpstatus.IsRefusal(status) {
			refused += count
		} else if status != 0 && status < http.StatusBadRequest {
			served += count
		}
	}
	return asked, served, refused
}

// signals counts what the site says about the use of the pages that are open to a bot.
func (a *auditor) signals(bot robots.Agent, who *botSet, pages []id) (signals []Signal) {
	counts, rules := map[string]int{}, map[*origin]*robots.Rules{}
	for _, i := range pages {
		n := a.nodes[i]
		if !who.access[i].Allowed {
			continue
		}
		if rules[n.origin] == nil {
			served := robots.Copy{Status: http.StatusOK, Body: who.files[n.origin.index].Body, TDMRep: n.origin.tdmRep()}
			rules[n.origin] = served.For(bot)
		}
		var tags []robots.Tag
		if n.tags != nil {
			tags = n.tags.tags
		}
		for purpose, granted := range rules[n.origin].Usage(n.url.Path(), tags) {
			counts[robots.Usage{purpose: granted}.String()]++
		}
		if who.access[i].NoIndex || n.saysNoindex() {
			counts["noindex"]++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		signals = append(signals, Signal{name, counts[name]})
	}
	slices.SortStableFunc(signals, func(x, y Signal) int { return cmp.Compare(y.Pages, x.Pages) })
	return signals
}

// tdmRep returns the origin's /.well-known/tdmrep.json, if the crawl asked for it.
func (o *origin) tdmRep() []byte {
	for _, note := range o.notes {
		if note.Copy != nil && note.Copy.TDMRep != nil {
			return note.Copy.TDMRep
		}
	}
	return nil
}
