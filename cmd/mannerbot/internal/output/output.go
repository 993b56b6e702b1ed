// Package output writes a crawl's records in the formats that people and programs read.
package output

import (
	"errors"
	"io"
	"os"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/httpstatus"
)

// A Format is a way to write records: to a stream, to a folder, or to either.
type Format struct {
	Name string
	// Extensions are the endings of the file names that imply the format.
	Extensions []string
	// Bodies is set if the format needs the replies.
	Bodies bool
	// Markdown is set if the format needs each page's text as Markdown.
	Markdown bool
	// Columns is set if the format needs to know every record's fields before the first.
	Columns bool
	// Stream and Folder begin an output. One of them may be nil.
	Stream func(w io.Writer, options Options) (Writer, error)
	Folder func(root *os.Root, options Options) (Writer, error)
}

// A Writer is given every record of an output, in order and one at a time.
type Writer interface {
	// Write can go on after a [*PageError], and after no other error.
	Write(crawler.Record) error
	// Close finishes the output, however the crawl ended. It does not close the stream or the folder.
	Close() error
}

// A writerFunc is a [Writer] with nothing to finish.
type writerFunc func(crawler.Record) error

func (f writerFunc) Write(r crawler.Record) error { return f(r) }
func (writerFunc) Close() error                   { return nil }

// Options are what a format may need to know besides the records.
type Options struct {
	// File is the output's name, or "".
	File string
	// Fields names the extra fields that records may have.
	Fields []string
	// IgnoreParams are the query parameters that the crawl takes out of URLs.
	IgnoreParams []string
	// Features says which of a record's optional fields are in use.
	Features Features
	// Warn tells the user something about the output as a whole.
	Warn func(message string)
}

// Features are the parts of a crawl that add fields to its records.
type Features struct{ Text, Changes, Assets, Rendering, Requests bool }

// A PageError says why one page is left out of the output.
type PageError struct{ error }

// LeftOut returns a [*PageError].
func LeftOut(why error) error { return &PageError{why} }

// ErrNoBody is why a page that the state holds without its reply is left out.
var ErrNoBody = errors.New("it was fetched before the crawl kept bodies, and --refresh fetches it again")

// HasContent reports whether a record stands for content that may be used: fetched now, or kept through a passing fault.
func HasContent(r *crawler.Record) bool {
	kept := r.Change == crawler.Unknown && !r.Captured.IsZero()
	return !r.Withheld && (r.Outcome == crawler.Fetched || kept)
}

// IsPage reports whether a record stands for an HTML page whose content may be used.
func IsPage(r *crawler.Record) bool {
	return HasContent(r) && !r.Sitemap && (r.ContentType == "text/html" || r.ContentType == "application/xhtml+xml")
}

// MissingBody returns the error for a record that should have a body and has none, and otherwise nil.
func MissingBody(r *crawler.Record) error {
	if HasContent(r) && r.Header == nil {
		return LeftOut(ErrNoBody)
	}
	return nil
}

// ContentEnded reports whether a file that an earlier run wrote for the URL must go.
// A fault or a limit says nothing of the page, unless a refresh has given up its content for it.
func ContentEnded(r *crawler.Record) bool {
	switch {
	case HasContent(r):
		return false
	case r.Withheld, r.Outcome == crawler.Blocked, r.Outcome == crawler.Redirect:
		return true
	}
	return httpstatus.IsGone(r.Status) || r.Change == crawler.Changed
}
