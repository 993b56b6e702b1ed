package export

import (
	"errors"
)

// The errors for which an output is refused.
var (
	ErrNeedsFolder = errors.New("the format is a folder, and none is named")
	ErrNeedsFile   = errors.New("the format is a file, and a folder is named")
	ErrCompressed  = errors.New("only WARC in a .warc.gz file is compressed: drop the .gz, or pipe the output through gzip")
	ErrNoCrawl     = errors.New("the state holds no crawl")
	ErrNoRefresh   = errors.New("the crawl has not been refreshed, so it has no changes")
)

// The reasons why a crawl cannot fill a list of its pages.
var (
	errUnfinished = errors.New("the crawl has not finished, and has URLs left to visit")
	errNoPages    = errors.New("the crawl found no page that a search engine can use, as when it meets only a login")
)

// errNotKept is why a page is left out, or has no text, if the state holds it without its reply.
var errNotKept = errors.New("it was fetched before the crawl kept what the output needs, and a refresh fetches it again")

// A NoBodiesError refuses an output that is made from the replies, of a crawl that did not keep them.
type NoBodiesError struct {
	// Format is nil if only the text or the fields that were asked for needs them.
	Format *Format
}

func (e *NoBodiesError) Error() string {
	needy := "this choice of text or fields"
	if e.Format != nil {
		needy = "the format " + e.Format.Name
	}
	return needy + " needs the pages themselves, and this crawl did not keep them"
}

// A WriteError is a fault in writing an output, such as a full disk or a closed pipe. An older file stays as it was.
type WriteError struct{ Err error }

func (e *WriteError) Error() string { return "cannot write the output: " + e.Err.Error() }
func (e *WriteError) Unwrap() error { return e.Err }

// writeError makes a WriteError of any error that is not one yet.
func writeError(err error) error {
	if _, ok := errors.AsType[*WriteError](err); ok || err == nil {
		return err
	}
	return &WriteError{err}
}
