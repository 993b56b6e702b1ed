package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/internal/robotstxt"
)

// The text names this many of the rules that close most, and its names of bots take at most namesWidth columns.
const shownRules, namesWidth = 3, 44

type textColumn struct {
	heading string
	shown   bool
	count   func(tally) int
}

// writeBots gives a line to each set of bots that fare alike on every page.
func writeBots(w io.Writer, s summary) {
	columns := slices.DeleteFunc([]textColumn{
		{"open", true, tally.Open},
		{"closed", true, func(t tally) int { return t.Closed }},
		{"refused", s.AnyRefused, func(t tally) int { return t.Refused }},
		{"unknown", s.AnyUnknown, func(t tally) int { return t.Unknown }},
		{"noindex", true, func(t tally) int { return t.NoIndex }},
		{"unreachable", true, func(t tally) int { return t.Unreachable }},
		{"gains", s.Draft, func(t tally) int { return t.Gains }},
		{"loses", s.Draft, func(t tally) int { return t.Losses }},
	}, func(c textColumn) bool { return !c.shown })
	cells := func(text func(textColumn) string) (line string) {
		for _, c := range columns {
			line += fmt.Sprintf(" %*s", max(len(c.heading), len(comma(s.Pages))), text(c))
		}
		return line
	}
	var rows []botRow
	for _, p := range s.Purposes {
		for _, row := range p.Rows {
			if i := slices.IndexFunc(rows, func(r botRow) bool { return r.fate == row.fate }); i >= 0 {
				rows[i].Bots = slices.Concat(rows[i].Bots, row.Bots)
			} else {
				rows = append(rows, row)
			}
		}
	}
	say(w, "%-*s%s", namesWidth+2, "Pages by bot", cells(func(c textColumn) string { return c.heading }))
	for _, row := range rows {
		var names []string
		for _, b := range row.Bots {
			names = append(names, b.Label())
		}
		say(w, "  %-*s%s", namesWidth, abridgeNames(names), cells(func(c textColumn) string { return comma(c.count(row.tally)) }))
	}
}

// abridgeNames gives as many names as fit, and counts the rest.
func abridgeNames(names []string) (text string) {
	for shown := len(names); shown > 0 && (text == "" || len([]rune(text)) > namesWidth); shown-- {
		text = strings.Join(names[:shown], ", ")
		if shown < len(names) {
			text += fmt.Sprintf(" and %d more", len(names)-shown)
		}
	}
	return text
}

func writeClosingRules(w io.Writer, result *audit.Result) {
	type rule struct {
		urls int
		text string
	}
	var rules []rule
	for _, file := range result.Files {
		name := file.URL
		if file.Draft {
			name = "the draft"
		}
		for number, text := range robotstxt.RawLines(robotstxt.Text(file.Body, robotstxt.RFC)) {
			if urls := file.Decides[number]; urls > 0 && robotstxt.ReadLine(number, text, robotstxt.RFC).Key == robotstxt.Disallow {
				rules = append(rules, rule{urls, fmt.Sprintf("%.200s  (%s, line %d)", strings.TrimSpace(text), name, number)})
			}
		}
	}
	slices.SortStableFunc(rules, func(a, b rule) int { return b.urls - a.urls })
	if rules != nil {
		fmt.Fprintln(w, "The rules that close most URLs to some bot")
	}
	for _, r := range rules[:min(len(rules), shownRules)] {
		say(w, "  %5d  %s", r.urls, r.text)
	}
}

// writeAI gives a line to each set of AI bots that the site treats alike.
func writeAI(w io.Writer, result *audit.Result) {
	var treatments []string
	names := map[string][]string{}
	for _, row := range aiRows(result) {
		says := "robots.txt " + row.Robots.Text
		if row.Line > 0 {
			says += fmt.Sprintf(", line %d", row.Line)
		}
		if row.Asked > 0 {
			says += "; the server " + row.Server.Text
		}
		if row.Marks != "" {
			says += "; " + row.Marks
		}
		if names[says] == nil {
			treatments = append(treatments, says)
		}
		names[says] = append(names[says], row.Label)
	}
	fmt.Fprintln(w, "AI bots")
	for _, says := range treatments {
		say(w, "  %-*s %s", namesWidth, abridgeNames(names[says]), says)
	}
	fmt.Fprintln(w, ignoresNote)
}
