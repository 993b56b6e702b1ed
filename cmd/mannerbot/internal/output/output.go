// Package output writes a crawl's records in the formats that people and programs read.
package output

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/plain"
)

// A Format is a way to write records.
type Format struct {
	Name string
	// Extensions are the endings of the file names that imply the format.
	Extensions []string
	// Bodies is set if the format needs the replies.
	Bodies bool
	// Columns is set if the format needs [Options.Fields].
	Columns bool
	// New returns the function that writes one record to w. It may write a heading first.
	// After a [*PageError] the function has written nothing, and can go on.
	New func(w io.Writer, options Options) (func(crawler.Record) error, error)
}

// Options are what a format may need to know besides the records.
type Options struct {
	// File is the output's name, or "".
	File string
	// Fields names the extra fields that records may have.
	Fields []string
}

// Formats are all the formats. The first is for people, and the second is the default for programs.
var Formats = []Format{
	{Name: "text", Extensions: []string{".txt"}, Columns: true, New: newText},
	{Name: "jsonl", Extensions: []string{".jsonl", ".ndjson", ".json"}, New: newJSONL},
	{Name: "csv", Extensions: []string{".csv"}, Columns: true, New: newCSV},
	{Name: "warc", Extensions: []string{".warc", ".warc.gz"}, Bodies: true, New: newWARC},
	{Name: "markdown", Extensions: []string{".md", ".markdown"}, Bodies: true, New: newMarkdown},
}

// A PageError says why one page is left out of the output.
type PageError struct{ error }

// missingBody returns the error for a page that should have a body and has none, and otherwise nil.
func missingBody(r *crawler.Record) error {
	if r.Outcome == crawler.Fetched && !r.Withheld && r.Header == nil {
		return &PageError{errors.New("it was fetched before the crawl kept bodies, and --refresh fetches it again")}
	}
	return nil
}

func newJSONL(w io.Writer, _ Options) (func(crawler.Record) error, error) {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return func(r crawler.Record) error { return encoder.Encode(&r) }, nil
}

func newText(w io.Writer, options Options) (func(crawler.Record) error, error) {
	return func(r crawler.Record) error {
		line := fmt.Sprintf("%-8s %s", r.Outcome, r.URL)
		if r.Change != "" {
			line = fmt.Sprintf("%-9s %s", r.Change, line)
		}
		switch {
		case r.Outcome == crawler.Blocked:
			line += fmt.Sprintf("  (line %d, %s)", r.Line, r.Rule)
		case r.Reason != "":
			line += "  (" + r.Reason + ")"
		case r.Location != "":
			line += " -> " + r.Location
		case r.Title != "":
			line += "  " + r.Title
		}
		for _, name := range options.Fields {
			if value, ok := r.Fields[name]; ok {
				line += fmt.Sprintf("  %s=%s", name, fieldText(value))
			}
		}
		_, err := fmt.Fprintln(w, plain.Text(line))
		return err
	}, nil
}
