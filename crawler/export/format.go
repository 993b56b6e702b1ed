package export

import (
	"io"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// A Format is a way to write records: to a stream, to a folder, or to either.
type Format struct {
	Name string
	// Extensions are the endings of the file names that imply the format.
	Extensions []string

	needs needs
	// whole is set if the output is of no use until it is finished.
	whole bool
	// outcomes is set if the output says what became of each URL, and so is of use even if that is nothing good.
	outcomes bool
	// stream and folder begin an output. One of them may be nil.
	stream func(w io.Writer, l layout) (writer, error)
	folder func(files *pageFiles, l layout) writer

	// These two let a file be compared with the one that it would replace. readPages yields the pages of a file in this format,
	// as far as it can be read. digest gives for a record what readPages would give for its page.
	readPages func(path string, yield func(url string, d digest))
	digest    func(r *crawler.Record) digest
}

// needs say what a format is made from, besides plain records.
type needs struct {
	// bodies are the replies, and markdown is each page's text.
	bodies, markdown bool
	// columns are the names of all the records' fields, known before the first record.
	columns bool
	// facts are those that a state holds beside each record. descriptions are among them, if the crawl has read those.
	facts, descriptions bool
}

// Formats returns every format. Where two have an ending of a name, the first is meant.
func Formats() []*Format {
	return []*Format{JSONL, CSV, WARC, WACZ, Markdown, Mirror, Sitemap, LLMs, Text}
}

// FormatOf returns the format that a file's name implies, in any letter case, or nil.
func FormatOf(path string) *Format {
	for _, format := range Formats() {
		if hasSuffix(path, format.Extensions...) {
			return format
		}
	}
	return nil
}

func hasSuffix(path string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(strings.ToLower(path), ending) })
}

// A writer is given every record of an output, in order and one at a time.
type writer interface {
	// Write can go on after a pageError, and after no other error.
	Write(crawler.Record) error
	// Close finishes the output, however the crawl ended. It does not close the stream or the folder.
	Close() error
}

// A writerFunc is a writer with nothing to finish.
type writerFunc func(crawler.Record) error

func (f writerFunc) Write(r crawler.Record) error { return f(r) }
func (writerFunc) Close() error                   { return nil }

// A layout is what a format may need to know besides the records.
type layout struct {
	// path is the output's name, or "".
	path string
	// fields names the extra fields that records may have.
	fields []string
	// crawl has the settings that are in force.
	crawl    stored.Settings
	features features
	// createBeside begins a further file, which gets its name if the output does.
	createBeside func(path string) (io.Writer, error)
}

// features are the parts of a crawl that add fields to its records.
type features struct{ Text, Changes, Assets, Rendering, Requests, Rows bool }

// A pageError says why one page is left out of the output.
type pageError struct{ error }

func (e *pageError) Unwrap() error { return e.error }

func leaveOut(why error) error { return &pageError{why} }

// isKept reports whether a record holds the last good content, in place of what the site now says.
func isKept(r *crawler.Record) bool {
	return !r.Captured.IsZero() && (r.Change == crawler.Unknown || r.Outcome != crawler.Fetched)
}

// isPage reports whether a record stands for an HTML page whose content may be used.
func isPage(r *crawler.Record) bool {
	return r.HasContent() && !r.Sitemap && scan.IsHTML(r.ContentType)
}

// missingBody returns the error for a record that should have a body and has none, and otherwise nil.
func missingBody(r *crawler.Record) error {
	if r.HasContent() && r.Header == nil {
		return leaveOut(errNotKept)
	}
	return nil
}
