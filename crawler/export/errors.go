package export

import (
	"errors"
	"fmt"
	"strings"
)

// The errors for which an output is refused.
var (
	ErrNeedsFolder = errors.New("the format is a folder, and none is named")
	ErrNeedsFile   = errors.New("the format is a file, and a folder is named")
	ErrCompressed  = errors.New("only WARC in a .warc.gz file is compressed: drop the .gz, or pipe the output through gzip")
	ErrNoCrawl     = errors.New("the state holds no crawl")
	ErrNoRefresh   = errors.New("the crawl has not been refreshed, so it has no changes")
)

// ErrNotKept is why a page is left out, or has no text, if the state holds it without its reply.
var ErrNotKept = errors.New("it was fetched before the crawl kept what the output needs, and a refresh fetches it again")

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

// A LossError says that an older copy stays, because this crawl would have replaced it with less.
type LossError struct {
	// Path is the output. If that is a file, this run's own has been written to Partial.
	Path, Partial string
	// Outages are the hosts that lost most of the copy's pages. Without any, the crawl failed or was cut short.
	Outages []Outage
	// Before and Now count the pages of the older file, and of this run's own.
	Before, Now int
}

// An Outage is a host on which more than half of the pages of an older copy are lost, refused, emptied or now alike.
type Outage struct {
	Host          string
	Harmed, Pages int
}

func (e *LossError) Error() string {
	why := fmt.Sprintf("it has %d pages, and this crawl ended early with %d", e.Before, e.Now)
	if len(e.Outages) > 0 {
		var hosts []string
		for _, o := range e.Outages[:min(len(e.Outages), maxListed)] {
			hosts = append(hosts, fmt.Sprintf("%d of its %d pages from %s", o.Harmed, o.Pages, o.Host))
		}
		why = strings.Join(hosts, ", ") + " are now lost, refused, empty or alike, as in an outage"
	}
	if e.Partial == "" {
		return fmt.Sprintf("%s keeps its old files: %s", e.Path, why)
	}
	return fmt.Sprintf("%s stays as it was, and this run's own is %s: %s", e.Path, e.Partial, why)
}
