// Package report writes an audit's result for people and for spreadsheets: as a terminal's table, as CSV, and as one HTML file.
package report

import (
	"cmp"
	"slices"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/robots"
)

// A state is the one word for what a bot may do with a URL.
type state byte

// The states. Their values are their codes in the HTML report's data.
const (
	open        state = 'o'
	noindex     state = 'n'
	unreachable state = 'u'
	blocked     state = 'b'
	unknown     state = '?'
)

var stateNames = map[state]string{open: "open", noindex: "noindex", unreachable: "unreachable", blocked: "closed", unknown: "unknown"}

func stateOf(access audit.Access) state {
	switch {
	case access.Blocked:
		return blocked
	case !access.Allowed:
		return unknown
	case access.NoIndex:
		return noindex
	case access.Unreachable:
		return unreachable
	}
	return open
}

// A tally counts pages. NoIndex and Unreachable are among the Open.
type tally struct {
	Open, NoIndex, Unreachable, Closed, Unknown int
	Gains, Losses                               int
}

func (t *tally) count(access audit.Access) {
	switch stateOf(access) {
	case blocked:
		t.Closed++
	case unknown:
		t.Unknown++
	case noindex:
		t.NoIndex++
	case unreachable:
		t.Unreachable++
	}
	if access.Allowed {
		t.Open++
	}
	if access.Changed && access.Allowed {
		t.Gains++
	} else if access.Changed {
		t.Losses++
	}
}

// Clear counts the open pages with nothing else in the way.
func (t tally) Clear() int { return t.Open - t.NoIndex - t.Unreachable }

// A purpose is one part of the table of bots.
type purpose struct {
	key  string
	Name string
	Rows []botRow
}

// A botRow is the bots of one purpose that have the same counts.
type botRow struct {
	tally
	Bots []string
}

// ignoresMark follows the name of a bot that does not obey robots.txt.
const ignoresMark = "†"

func label(bot robots.Agent) string {
	if bot.Name == "*" {
		return "any other bot"
	}
	return bot.Name
}

// A bot is an agent with the index of its view.
type bot struct {
	robots.Agent
	view int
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
	Draft, AnyUnknown  bool
}

func summarize(result *audit.Result) summary {
	s := summary{Purposes: []purpose{
		{key: "search", Name: "Search"}, {key: "ads", Name: "Ads"}, {key: "ai-training", Name: "AI training"}, {key: "ai-search", Name: "AI search"},
		{key: "user-fetch", Name: "For a user"}, {Name: "Others"},
	}}
	s.Draft = slices.ContainsFunc(result.Files, func(f audit.File) bool { return f.Draft })
	tallies := make([]tally, len(result.Views))
	for i, url := range result.URLs {
		if url.Kind != audit.Page {
			continue
		}
		if s.Pages++; url.NotInspected != "" {
			s.Uninspected++
		}
		for v, view := range result.Views {
			tallies[v].count(view.Access[i])
		}
	}
	for _, b := range botsOf(result) {
		p := &s.Purposes[slices.IndexFunc(s.Purposes, func(p purpose) bool { return p.key == b.Purpose || p.key == "" })]
		row := slices.IndexFunc(p.Rows, func(r botRow) bool { return r.tally == tallies[b.view] })
		if row < 0 {
			row, p.Rows = len(p.Rows), append(p.Rows, botRow{tally: tallies[b.view]})
		}
		name := label(b.Agent)
		if b.IgnoresRobots {
			name += ignoresMark
		}
		p.Rows[row].Bots = append(p.Rows[row].Bots, name)
		s.AnyUnknown = s.AnyUnknown || tallies[b.view].Unknown > 0
	}
	return s
}

var adSenseAnswers = map[string]string{"yes": "Yes.", "no": "No.", "no ads": "No ads were found.", "unknown": "Cannot tell."}

// Abridge returns the first findings of each id, and how many of each it left out.
func Abridge(findings []audit.Finding, most int) (shown []audit.Finding, omitted map[string]int) {
	counts, omitted := map[string]int{}, map[string]int{}
	for _, f := range findings {
		if counts[f.ID]++; counts[f.ID] <= most {
			shown = append(shown, f)
		} else {
			omitted[f.ID]++
		}
	}
	return shown, omitted
}
