package main

import (
	"bufio"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/crawler/audit/report"
	"github.com/mannerbot/mannerbot/crawler/audit/sarif"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// mostOfOneID is how many findings of one id a terminal is shown.
const mostOfOneID = 10

// An auditAnswer is a result with what the command knows beside it.
type auditAnswer struct {
	*audit.Result
	// draft is the name of the draft's file.
	draft   string
	painter painter
}

// An auditFormat is one way to write an answer. A file's name implies it by one of the extensions.
type auditFormat struct {
	name       string
	extensions []string
	write      func(auditAnswer, io.Writer) error
}

// auditFormats starts with the default.
var auditFormats = []auditFormat{
	{"text", []string{".txt"}, auditAnswer.writeText},
	{"html", []string{".html", ".htm"}, ofResult(report.HTML)},
	{"jsonl", []string{".jsonl", ".ndjson", ".json"}, auditAnswer.writeJSONL},
	{"sarif", []string{".sarif"}, auditAnswer.writeSARIF},
	{"csv", []string{".csv"}, ofResult(report.CSV)},
	{"links", nil, ofResult(report.Links)},
	{"answers", nil, ofResult(report.Answers)},
}

func ofResult(write func(io.Writer, *audit.Result) error) func(auditAnswer, io.Writer) error {
	return func(a auditAnswer, w io.Writer) error { return write(w, a.Result) }
}

func auditFormatNames() (names []string) {
	for _, format := range auditFormats {
		names = append(names, format.name)
	}
	return names
}

// chooseFormat goes by --format, or else by the name of --out. It says so if that name implies none.
func (c *auditCommand) chooseFormat(screen *screen) auditFormat {
	for _, format := range auditFormats {
		if c.format == format.name || c.format == "" && hasExtension(c.out, format.extensions...) {
			return format
		}
	}
	if !isStdout(c.out) && !screen.quiet {
		screen.notice(defaultFormatNotice(c.out, auditFormats[0].name))
	}
	return auditFormats[0]
}

// write puts the result out.
func (c *auditCommand) write(cmd *cobra.Command, out *outFile, format auditFormat, result *audit.Result) error {
	if err := out.start(); err != nil {
		return err
	}
	answer := auditAnswer{result, c.draft, painter(isStdout(c.out)) && newPainter(cmd.OutOrStdout())}
	if err := format.write(answer, out); err != nil {
		return writeFault(err)
	}
	return writeFault(out.Flush())
}

// tell gives the person who waits whatever the output keeps from the screen.
func (c *auditCommand) tell(cmd *cobra.Command, screen *screen, format auditFormat, result *audit.Result) {
	stderr := cmd.ErrOrStderr()
	switch {
	case isStdout(c.out) && format.name == "text":
	case !isStdout(c.out) && !screen.quiet && !screen.json:
		say(stderr, "")
		_ = auditAnswer{result, c.draft, newPainter(stderr)}.writeText(stderr) // It is a message, like the others.
		say(stderr, "The report is in %s", c.out)
	default:
		sentences := result.LeftOut
		if !screen.quiet && !screen.json {
			sentences = append(report.InShort(result), sentences...)
		}
		for _, sentence := range sentences {
			screen.notice(sentence)
		}
	}
}

// source names the robots.txt that a finding is about, or returns "".
func (a auditAnswer) source(f audit.Finding) string {
	switch {
	case f.File < 0:
		return ""
	case a.Files[f.File].Draft:
		return a.draft
	}
	return a.Files[f.File].URL
}

func (a auditAnswer) writeJSONL(w io.Writer) error {
	type row struct {
		audit.Finding
		File string `json:"file,omitempty"`
	}
	encoder := newJSONL(w)
	for _, f := range a.Findings {
		if err := encoder.Encode(row{f, a.source(f)}); err != nil {
			return err
		}
	}
	return nil
}

func (a auditAnswer) writeSARIF(w io.Writer) error {
	var results []sarif.Result
	for _, f := range a.Findings {
		results = append(results, sarif.Result{Finding: f.Finding, File: a.source(f)})
	}
	return sarif.Write(w, results)
}

func (a auditAnswer) writeText(w io.Writer) error {
	out := bufio.NewWriter(w)
	if err := report.Summary(out, a.Result); err != nil {
		return err
	}
	shown, omitted := report.Abridge(a.Findings, mostOfOneID)
	for _, f := range shown {
		source := a.source(f)
		if source == "" && len(f.URLs) > 0 {
			source = f.URLs[0]
		}
		writeFinding(out, a.painter, source, f.Finding)
	}
	for _, id := range slices.Sorted(maps.Keys(omitted)) {
		say(out, "%d more of %s are not shown; --format jsonl lists them all.", omitted[id], id)
	}
	for _, sentence := range slices.Concat(a.LeftOut, a.NotAsked) {
		say(out, "%s", sentence)
	}
	say(out, "The audit has %s.", countFindings(lintFindings(a.Result)))
	return out.Flush()
}

func lintFindings(result *audit.Result) (findings []lint.Finding) {
	for _, f := range result.Findings {
		findings = append(findings, f.Finding)
	}
	return findings
}
