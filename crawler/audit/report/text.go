package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/internal/robotstxt"
)

// The names take what the counts leave of tableWidth, but at least leastForNames.
const tableWidth, leastForNames = 80, 30

// A summary names this many of the rules that close most, and of the pages behind the answer about AdSense.
const shownRules, shownPages = 5, 5

// Summary writes all of the text that comes before the findings.
func Summary(w io.Writer, result *audit.Result) error {
	s, out := summarize(result), bufio.NewWriter(w)
	say(out, "%s: %s, %s not inspected, fetched as %s.",
		siteName(result), counted(s.Pages, "page"), comma(s.Uninspected), english.WordSeries(result.FetchedAs, "and"))
	if s.Draft {
		say(out, "Judged by the draft, not by the live robots.txt.")
	}
	for _, reply := range result.Replies {
		switch {
		case reply.Plain:
		case len(reply.Agents) < len(result.FetchedAs):
			say(out, "Asked as %s, %s", english.WordSeries(reply.Agents, "and"), reply.Account)
		default:
			say(out, "%s", reply.Account)
		}
	}
	writeBots(out, s)
	writeClosingRules(out, result)
	writeAI(out, result)
	writeAdSense(out, result.AdSense)
	return out.Flush()
}

// say writes one line, in which nothing that came from a site can act on the terminal.
func say(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, plain.Text(fmt.Sprintf(format, args...)))
}

type textColumn struct {
	heading string
	shown   bool
	count   func(tally) int
}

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
	headings := cells(func(c textColumn) string { return c.heading })
	namesWidth := max(tableWidth-len(headings), leastForNames)
	fmt.Fprintf(w, "\n%*s%s\n", namesWidth, "", headings)
	for _, p := range s.Purposes {
		fmt.Fprintln(w, p.Name)
		for _, row := range p.Rows {
			lines := wrapNames(row.Bots, namesWidth)
			say(w, "%-*s%s", namesWidth, lines[0], cells(func(c textColumn) string { return comma(c.count(row.tally)) }))
			for _, line := range lines[1:] {
				say(w, "%s", line)
			}
		}
	}
	fmt.Fprintln(w, "\nOpen means that robots.txt allows it, and includes noindex and unreachable.")
	if s.AnyRefused {
		fmt.Fprintln(w, "Refused means that robots.txt allows it, but the server answered 401 or 403.")
	}
	if s.AnyUnknown {
		fmt.Fprintln(w, "Unknown means that robots.txt was not read, or that the server refused every try.")
	}
	fmt.Fprintln(w, ignoresNote)
}

// wrapNames names every bot, in as many indented lines as that takes.
func wrapNames(bots []bot, width int) []string {
	lines := []string{"  " + bots[0].Label()}
	for _, b := range bots[1:] {
		last := &lines[len(lines)-1]
		*last += ","
		if utf8.RuneCountInString(*last+" "+b.Label()+",") <= width {
			*last += " " + b.Label()
		} else {
			lines = append(lines, "    "+b.Label())
		}
	}
	return lines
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
		say(w, "  %5d  %s", r.urls, r.text)
	}
}

func writeAI(w io.Writer, result *audit.Result) {
	fmt.Fprintf(w, "\n%s\n", aiQuestion)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "  bot\tpurpose\trobots.txt\tserver\tsignals on pages")
	for _, row := range aiRows(result) {
		says := row.Robots.Text
		if row.Line > 0 {
			says += fmt.Sprintf(", line %d", row.Line)
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\t%s\t%s\n", row.Label, row.Purpose, says, row.Server.Text, plain.Text(cmp.Or(row.Marks, "-")))
	}
	_ = table.Flush() // The buffer beneath it keeps the error.
	fmt.Fprintln(w, askNote)
}

func writeAdSense(w io.Writer, answer audit.AdSense) {
	fmt.Fprintf(w, "\n%s %s\n", adSenseQuestion, adSenseAnswers[answer.Answer])
	say(w, "%s", answer.Reason)
	if evidence := answer.Evidence; evidence != nil {
		for _, url := range evidence.URLs[:min(len(evidence.URLs), shownPages)] {
			say(w, "  %s", url)
		}
		if more := len(evidence.URLs) - shownPages; more > 0 {
			say(w, "  and %s more, which --format answers lists", comma(more))
		}
		if evidence.Command != "" {
			say(w, "To find out, run: %s", evidence.Command)
		}
	}
	fmt.Fprintln(w)
}
