package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/internal/robotstxt"
)

// The names take what the counts leave of tableWidth, but at least leastForNames.
const tableWidth, leastForNames = 80, 30

// shownRules is how many of the rules that close most a summary names.
const shownRules = 5

func comma(n int) string { return humanize.Comma(int64(n)) }

func counted(n int, noun string) string {
	return comma(n) + " " + english.PluralWord(n, noun, noun+"s")
}

// Summary writes the table of bots by purpose, the rules that close most, and the answer about AdSense.
func Summary(w io.Writer, result *audit.Result) error {
	s, out := summarize(result), bufio.NewWriter(w)
	fmt.Fprintln(out, plain.Text(fmt.Sprintf("%s: %s, %s not inspected, fetched as %s.",
		siteName(result), counted(s.Pages, "page"), comma(s.Uninspected), english.WordSeries(result.FetchedAs, "and"))))
	if s.Draft {
		fmt.Fprintln(out, "Judged by the draft, not by the live robots.txt.")
	}
	columns := []struct {
		heading string
		shown   bool
		count   func(tally) int
	}{
		{"open", true, func(t tally) int { return t.Open }},
		{"closed", true, func(t tally) int { return t.Closed }},
		{"unknown", s.AnyUnknown, func(t tally) int { return t.Unknown }},
		{"noindex", true, func(t tally) int { return t.NoIndex }},
		{"unreachable", true, func(t tally) int { return t.Unreachable }},
		{"gains", s.Draft, func(t tally) int { return t.Gains }},
		{"loses", s.Draft, func(t tally) int { return t.Losses }},
	}
	widthOf := func(heading string) int { return max(len(heading), len(comma(s.Pages))) }
	namesWidth := tableWidth
	for _, c := range columns {
		if c.shown {
			namesWidth = max(namesWidth-1-widthOf(c.heading), leastForNames)
		}
	}
	line := func(names string, cell func(column int) string) {
		fmt.Fprintf(out, "%-*s", namesWidth, names)
		for i, c := range columns {
			if c.shown {
				fmt.Fprintf(out, " %*s", widthOf(c.heading), cell(i))
			}
		}
		fmt.Fprintln(out)
	}
	fmt.Fprintln(out)
	line("", func(i int) string { return columns[i].heading })
	for _, p := range s.Purposes {
		fmt.Fprintln(out, p.Name)
		for _, row := range p.Rows {
			line("  "+fit(row.Bots, namesWidth-2), func(i int) string { return comma(columns[i].count(row.tally)) })
		}
	}
	fmt.Fprintf(out, "\nnoindex and unreachable pages are among the open. %s does not obey robots.txt.\n", ignoresMark)
	writeClosingRules(out, result)
	fmt.Fprintf(out, "\nCan AdSense read the pages that carry ads? %s\n%s\n\n", adSenseAnswers[result.AdSense.Answer], result.AdSense.Reason)
	return out.Flush()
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
		fmt.Fprintln(w, "\nThe rules that close most URLs to some bot:")
	}
	for _, r := range rules[:min(len(rules), shownRules)] {
		fmt.Fprintf(w, "  %5d  %s\n", r.urls, plain.Text(r.text))
	}
}

// fit names as many bots as there is room for, and counts the rest.
func fit(names []string, width int) string {
	for shown := len(names); ; shown-- {
		text := strings.Join(names[:shown], ", ")
		if shown < len(names) {
			text += fmt.Sprintf(" and %d more", len(names)-shown)
		}
		if shown == 1 || utf8.RuneCountInString(text) <= width {
			return text
		}
	}
}

func siteName(result *audit.Result) string {
	if len(result.Seeds) > 1 {
		return result.Seeds[0] + " and " + counted(len(result.Seeds)-1, "other seed")
	}
	return result.Seeds[0]
}
