package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/export"
	"github.com/mannerbot/mannerbot/crawler/extract"
	"github.com/mannerbot/mannerbot/frontier"
)

// outputFlags say which records go where, in what format and with what text.
type outputFlags struct {
	output      export.Output
	out, format string
	selection   extract.Selection
}

func (f *outputFlags) register(cmd *cobra.Command) {
	var names []string
	for _, format := range export.Formats() {
		names = append(names, format.Name)
	}
	flags, o := cmd.Flags(), &f.output
	flags.StringVarP(&f.out, "out", "o", "", "write to this `file`, or to a folder such as docs/, instead of standard output")
	addChoice(cmd, &f.format, "format",
		"how to write records (default: by the extension of --out; text on a terminal; else jsonl)", names...)
	flags.BoolVar(&o.Changes, "changes", false, "write only what the refresh found new, changed or gone, with a diff of the text")
	addChoice(cmd, &o.Text, "text", "add the main content of each page, PDF or text file to its record, with its author, date and hash",
		crawler.Markdown, crawler.PlainText)
	addSelectors(cmd, &o.Content, &o.Drop)
	flags.StringArrayVar(&f.selection.Fields, "extract", nil,
		"add the field `NAME=SELECTOR` to each page's record: the first match's text, "+
			"or with SELECTOR@attr its attribute; NAME[] lists all; repeatable")
	flags.StringVar(&f.selection.Rows, "rows", "", "make each match of this CSS `selector` a row, within which --extract selects")
}

// selectionOver returns the fields and rows in force. Each flag that was typed takes the place of the crawl's own, even if it is empty.
func (f *outputFlags) selectionOver(cmd *cobra.Command, store frontier.Store) (extract.Selection, error) {
	selection, err := extract.Stored(cmd.Context(), store)
	if cmd.Flags().Changed("extract") {
		selection.Fields = f.selection.Fields
	}
	if cmd.Flags().Changed("rows") {
		selection.Rows = f.selection.Rows
	}
	return selection, err
}

// prepare turns the flags into an output, and checks it. Nothing on the disk changes.
func (f *outputFlags) prepare(cmd *cobra.Command, stdout io.Writer, notice func(string)) (export.Output, error) {
	o := f.output
	o.Writer, o.Format = stdout, f.chosenFormat(cmd)
	if !isStdout(f.out) {
		o.Path = f.out
	}
	// The state, which is not open yet, may have the rows.
	o.Selection = extract.Selection{Fields: f.selection.Fields, Rows: cmp.Or(f.selection.Rows, "*")}
	if err := cmp.Or(spareInputs(o.Path, inputFiles(cmd)), o.Check()); err != nil {
		return o, explainRefusal(o, err)
	}
	if f.format == "" && o.Path != "" && export.FormatOf(o.Path) == nil {
		notice(defaultFormatNotice(o.Path, o.Format.Name))
	}
	return o, nil
}

func (f *outputFlags) chosenFormat(cmd *cobra.Command) *export.Format {
	for _, format := range export.Formats() {
		if f.format == format.Name {
			return format
		}
	}
	if f.out == "" && terminalWidth(cmd.OutOrStdout()) > 0 {
		return export.Text
	}
	return cmp.Or(export.FormatOf(f.out), export.JSONL)
}

// explainRefusal adds the flags that would mend an output.
func explainRefusal(o export.Output, err error) error {
	if fault, ok := errors.AsType[*export.WriteError](err); ok {
		return cannotOpen(fault.Err)
	}
	switch {
	case errors.Is(err, export.ErrNeedsFolder):
		return fmt.Errorf("the format %s is a folder: name one, as in --out site/", o.Format.Name)
	case errors.Is(err, export.ErrNeedsFile):
		return fmt.Errorf("--out %s is a folder: name a file, or use --format markdown or mirror", o.Path)
	}
	return err
}

// concludeOutput says what the output lacks, and returns the command's error: the given one, unless an older copy has had to stay.
func concludeOutput(report *export.Report, notice func(string), err error) error {
	for _, sentence := range outputWarnings(report) {
		notice(sentence)
	}
	if report.Unwritable.Count > 0 || report.NotKept && report.LeftOut.Count > 0 || report.IsFaultToBlame {
		err = cmp.Or(err, error(exitIncomplete))
	}
	if report.Loss == nil {
		return err
	}
	notice(report.Loss.String() + ".")
	if report.Loss.IsCutShort {
		return cmp.Or(err, error(exitIncomplete))
	}
	notice("To take this crawl in its place, run again with --accept-losses.")
	return exitIncomplete
}

// warnOfIdleSelectors is for selectors that were typed, where there is no text to choose.
func warnOfIdleSelectors(o export.Output, report *export.Report, notice func(string)) {
	if len(o.Content)+len(o.Drop) > 0 && o.Text == "" && !report.HasText {
		notice("--content and --drop choose a page's text, and this output has no text: add --text markdown.")
	}
}

// defaultFormatNotice is for an --out whose name implies no format, when --format names none either.
func defaultFormatNotice(out, format string) string {
	if extension := filepath.Ext(out); extension != "" {
		return fmt.Sprintf("No format ends in %s, so %s will hold %s. --format chooses another.", extension, out, format)
	}
	return fmt.Sprintf("%s has no extension, so it will hold %s. --format chooses another.", out, format)
}
