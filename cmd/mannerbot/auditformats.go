package main

import (
	"bufio"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/cmd/mannerbot/internal/report"
	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// mostOfOneID is how many findings of one id a terminal is shown.
const mostOfOneID = 10

// auditFormats gives the endings of the file names that imply each format.
var auditFormats = map[string][]string{
	"text": {".txt"}, "jsonl": {".jsonl", ".ndjson", ".json"}, "html": {".html", ".htm"}, "csv": {".csv"},
}

func auditFormatNames() []string { return slices.Sorted(maps.Keys(auditFormats)) }

func (c *auditCommand) chosenFormat() string {
	for name, extensions := range auditFormats {
		if c.format == name || c.format == "" && hasExtension(c.out, extensions...) {
			return name
		}
	}
	return "text"
}

// write puts the result out, and tells the person who waits whatever that leaves unsaid.
func (c *auditCommand) write(cmd *cobra.Command, out *outFile, screen *screen, result *audit.Result) error {
	if err := out.start(); err != nil {
		return err
	}
	var err error
	format, toFile := c.chosenFormat(), out.file != nil
	switch format {
	case "html":
		err = report.HTML(out, result)
	case "csv":
		err = report.CSV(out, result)
	case "jsonl":
		err = writeRows(out, c.rows(result))
	default:
		err = c.writeText(out, painter(!toFile) && newPainter(cmd.OutOrStdout()), result)
	}
	if err != nil {
		return err
	}
	if err := out.Flush(); err != nil {
		return err
	}
	switch {
	case toFile && !screen.quiet && !screen.json:
		say(cmd.ErrOrStderr(), "")
		_ = c.writeText(cmd.ErrOrStderr(), newPainter(cmd.ErrOrStderr()), result) // It is a message, like the others.
		say(cmd.ErrOrStderr(), "The report is in %s", c.out)
	case toFile || format != "text":
		for _, sentence := range result.LeftOut {
			screen.notice(sentence)
		}
	}
	return nil
}

// source names the robots.txt that a finding is about, or returns "".
func (c *auditCommand) source(result *audit.Result, f audit.Finding) string {
	switch {
	case f.File < 0:
		return ""
	case result.Files[f.File].Draft:
		return c.draft
	}
	return result.Files[f.File].URL
}

type auditRow struct {
	lint.Finding
	File string `json:"file,omitempty"`
}

func (c *auditCommand) rows(result *audit.Result) (rows []auditRow) {
	for _, f := range result.Findings {
		rows = append(rows, auditRow{f.Finding, c.source(result, f)})
	}
	return rows
}

func (c *auditCommand) writeText(w io.Writer, p painter, result *audit.Result) error {
	out := bufio.NewWriter(w)
	if err := report.Summary(out, result); err != nil {
		return err
	}
	shown, omitted := report.Abridge(result.Findings, mostOfOneID)
	for _, f := range shown {
		source := c.source(result, f)
		if source == "" && f.URLs != nil {
			source = f.URLs[0]
		}
		writeFinding(out, p, source, f.Finding)
	}
	for _, id := range slices.Sorted(maps.Keys(omitted)) {
		say(out, "%d more of %s are not shown; --format jsonl lists them all.", omitted[id], id)
	}
	for _, sentence := range result.LeftOut {
		say(out, "%s", sentence)
	}
	say(out, "The audit has %s.", countFindings(lintFindings(result)))
	return out.Flush()
}
