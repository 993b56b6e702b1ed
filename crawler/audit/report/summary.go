package report

import (
	"cmp"
	"slices"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/robots"
)

// ignoresMark follows the name of a bot that does not obey robots.txt.
const (
	ignoresMark = "†"
	ignoresNote = ignoresMark + " marks a bot that does not obey robots.txt. Only the server can keep it out."
)

// A bot is an agent with the index of its view.
type bot struct {
	robots.Agent
	view int
}

// Label names the bot for people.
func (b bot) Label() string {
	switch {
	case b.Name == "*":
		return "any other bot"
	case b.IgnoresRobots:
		return b.Name + ignoresMark
	}
	return b.Name
}

// botsOf returns all bots in the order of robots.Agents, then the user's own, then "*".
func botsOf(result *audit.Result) (bots []bot) {
	for i, view := range result.Views {
		for _, agent := range view.Agents {
			bots = append(bots, bot{agent, i})
		}
	}
	known := robots.Agents()
	rank := func(b bot) int {
		if i := slices.IndexFunc(known, func(k robots.Agent) bool { return k.Name == b.Name }); i >= 0 {
			return i
		}
		if b.Name == "*" {
			return len(known) + 1
		}
		return len(known)
	}
	slices.SortStableFunc(bots, func(a, b bot) int { return cmp.Compare(rank(a), rank(b)) })
	return bots
}

// A summary is the table of bots by purpose.
type summary struct {
	Purposes []purpose
	// Pages counts the URLs that the table is about, and Uninspected those of them that were not read.
	Pages, Uninspected int
	// Failures counts the URLs that ended in an error, and so are no pages.
	Failures                      int
	Draft, AnyRefused, AnyUnknown bool
}

// A purpose is one part of the table of bots.
type purpose struct {
	key  string
	Name string
	Rows []botRow
}

// A botRow is the bots of one purpose that fare alike on every page, so that any of them stands for the rest.
type botRow struct {
	tally
	Bots []bot
	// fate holds each page's state, and whether a draft changed it.
	fate string
}

func summarize(result *audit.Result) summary {
	s := summary{Draft: draftIndex(result) >= 0, Purposes: []purpose{
		{key: "search", Name: "Search"}, {key: "ads", Name: "Ads"}, {key: "ai-training", Name: "AI training"},
		{key: "ai-search", Name: "AI search"}, {key: "user-fetch", Name: "For a user"}, {Name: "Others"},
	}}
	for _, url := range result.URLs {
		if url.Kind == audit.Failure {
			s.Failures++
		}
		if url.Kind != audit.Page {
			continue
		}
		s.Pages++
		if url.NotInspected != "" {
			s.Uninspected++
		}
	}
	rows := make([]botRow, len(result.Views))
	for v := range result.Views {
		rows[v] = rowOf(result, &result.Views[v])
	}
	for _, b := range botsOf(result) {
		s.add(b, rows[b.view])
	}
	return s
}

func rowOf(result *audit.Result, view *audit.View) (row botRow) {
	var fate []byte
	for i, url := range result.URLs {
		if url.Kind != audit.Page {
			continue
		}
		row.count(result, view, i)
		fate = append(fate, byte(stateOf(result, view, i)))
		if view.Access[i].Changed {
			fate = append(fate, '*')
		}
	}
	row.fate = string(fate)
	return row
}

func (s *summary) add(b bot, counts botRow) {
	p := &s.Purposes[slices.IndexFunc(s.Purposes, func(p purpose) bool { return p.key == b.Purpose || p.key == "" })]
	row := slices.IndexFunc(p.Rows, func(r botRow) bool { return r.fate == counts.fate })
	if row < 0 {
		row = len(p.Rows)
		p.Rows = append(p.Rows, counts)
	}
	p.Rows[row].Bots = append(p.Rows[row].Bots, b)
	s.AnyRefused = s.AnyRefused || counts.Refused > 0
	s.AnyUnknown = s.AnyUnknown || counts.Unknown > 0
}
