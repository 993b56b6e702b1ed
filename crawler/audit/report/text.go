package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// The text shows this many findings of one id, and this many of the pages behind the answer about AdSense.
const shownOfOneID, shownPages = 10, 5

// Text writes a result for people: the answers, the findings, and then the bots in a few lines.
func Text(w io.Writer, result *audit.Result) error { return TextWith(w, result, lint.Printer{}) }

// TextWith is [Text] with the findings written by that printer, which may add colours.
func TextWith(w io.Writer, result *audit.Result, printer lint.Printer) error {
	s, out := summarize(result), bufio.NewWriter(w)
	writeHeading(out, result, s)
	writeAdSense(out, result.AdSense)
	say(out, "%s", aiQuestion)
	for _, sentence := range aiInShort(result) {
		say(out, "%s", sentence)
	}
	fmt.Fprintln(out)
	writeFindings(out, result.Findings, printer)
	writeBots(out, s)
	writeClosingRules(out, result)
	writeAI(out, result)
	fmt.Fprintln(out)
	for _, sentence := range slices.Concat(result.LeftOut, result.NotAsked) {
		say(out, "%s", sentence)
	}
	say(out, "The audit has %s.", countFindings(result.Findings))
	return out.Flush()
}

// say writes one line, in which nothing that came from a site can act on the terminal.
func say(w io.Writer, format string, args ...any) {
	fmt.Fprintln(w, plain.Text(fmt.Sprintf(format, args...)))
}

// Age says when the oldest answer that a result rests on was given, as in "2026-12-23 09:15 UTC, 7 days ago".
func Age(result *audit.Result) string {
	text := result.Began.UTC().Format("2006-01-02 15:04 UTC")
	if time.Since(result.Began) < time.Second {
		return text + ", a moment ago"
	}
	return text + ", " + humanize.Time(result.Began)
}

func writeHeading(w io.Writer, result *audit.Result, s summary) {
	how := "fetched as " + english.WordSeries(result.FetchedAs, "and")
	if result.Folder != "" {
		how = "read from " + result.Folder
	} else if !result.Began.IsZero() {
		how += " on " + Age(result)
	}
	say(w, "%s: %s, %s not inspected, %s.", siteName(result), plain.Counted(s.Pages, "page"), comma(s.Uninspected), how)
	if s.Draft {
		say(w, "Judged by the draft, not by the live robots.txt.")
	}
	for _, reply := range result.Replies {
		switch {
		case reply.Plain:
		case len(reply.Agents) < len(result.FetchedAs):
			say(w, "Asked as %s, %s", english.WordSeries(reply.Agents, "and"), reply.Account)
		default:
			say(w, "%s", reply.Account)
		}
	}
}

func writeAdSense(w io.Writer, answer audit.AdSense) {
	fmt.Fprintf(w, "\n%s %s\n", adSenseQuestion, adSenseAnswers[answer.Answer])
	say(w, "%s", answer.Reason)
	if evidence := answer.Evidence; evidence != nil {
		for _, url := range evidence.URLs[:min(len(evidence.URLs), shownPages)] {
			say(w, "  %s", url)
		}
		if more := len(evidence.URLs) - shownPages; more > 0 {
			say(w, "  and %s more, which the format answers lists", comma(more))
		}
		if evidence.Command != "" {
			say(w, "To find out, run: %s", evidence.Command)
		}
	}
	fmt.Fprintln(w)
}

// writeFindings gives a finding that a baseline knows, or that is fixed, only one line. Its writer keeps the error.
func writeFindings(w *bufio.Writer, findings []audit.Finding, printer lint.Printer) {
	shown, omitted := abridge(findings, shownOfOneID)
	for _, f := range shown {
		if f.Baseline == audit.Known || f.Baseline == audit.Fixed {
			say(w, "%s: %s: %s [%s]", f.Baseline, f.Level, f.Message, f.ID)
			continue
		}
		place := cmp.Or(f.Source, cmp.Or(f.Paths...), cmp.Or(f.URLs...), "audit")
		if f.NewURLs != nil {
			f.URLs, f.Message = f.NewURLs, f.Message+" The baseline lacks the URLs below."
		}
		if f.Baseline == audit.New {
			place = "new: " + place
		}
		_ = printer.Findings(w, place, f.Finding)
	}
	for _, id := range slices.Sorted(maps.Keys(omitted)) {
		say(w, "%d more of %s are not shown. The other formats list them all.", omitted[id], id)
	}
	if len(omitted) > 0 || len(shown) > 0 && shown[len(shown)-1].Baseline != "" && shown[len(shown)-1].Baseline != audit.New {
		fmt.Fprintln(w)
	}
}

// countFindings returns a phrase such as "1 error, 2 notes", or "1 error new; 2 notes known".
func countFindings(findings []audit.Finding) string {
	byStanding := map[audit.Standing][]lint.Finding{}
	for _, f := range findings {
		byStanding[f.Baseline] = append(byStanding[f.Baseline], f.Finding)
	}
	if len(findings) == len(byStanding[""]) {
		return lint.Count(byStanding[""])
	}
	var parts []string
	for _, standing := range []audit.Standing{audit.New, audit.Known, audit.Fixed} {
		if byStanding[standing] != nil {
			parts = append(parts, fmt.Sprint(lint.Count(byStanding[standing]), " ", standing))
		} else if standing == audit.New {
			parts = append(parts, "nothing new")
		}
	}
	return strings.Join(parts, "; ")
}
