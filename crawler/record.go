package crawler

import (
	"context"
	"iter"
	"time"

	"github.com/mannerbot/mannerbot/crawler/change"
	"github.com/mannerbot/mannerbot/crawler/process"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// These types are shared with processors, and so are defined in package process.
type (
	// A Record says what became of one URL.
	Record = process.Record
	// An Outcome is what became of a URL.
	Outcome = process.Outcome
	// A Change is how a URL differs from the crawl that a refresh revisits.
	Change = process.Change
	// A Visit is a record with the facts that are stored beside it.
	Visit = process.Visit
	// A Processor is a capability that plugs into a crawl.
	Processor = process.Processor
	// A Pass is what a processor sees of one URL.
	Pass = process.Pass
)

// An Outage is a host whose bad night has not been allowed to replace its pages.
type Outage = change.Outage

// The outcomes, as package process explains them.
const (
	Fetched  = process.Fetched
	Redirect = process.Redirect
	Blocked  = process.Blocked
	Skipped  = process.Skipped
	Failed   = process.Failed
)

// The changes, as package process explains them.
const (
	New       = process.New
	Changed   = process.Changed
	Unchanged = process.Unchanged
	Gone      = process.Gone
	Unknown   = process.Unknown
)

// Records yields the records of a stored crawl, one for each URL, in the order in which the URLs were found.
// With bodies, they have the replies that the crawl kept.
func Records(ctx context.Context, store frontier.Store, bodies bool) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for visit, err := range currentVisits(ctx, store, frontier.Filter{Bodies: bodies}) {
			if err != nil {
				yield(Record{}, err)
			} else if !yield(visit.Record, nil) {
				return
			}
		}
	}
}

// Visits is [Records] with each record's facts, among them those that processors have stored.
func Visits(ctx context.Context, store frontier.Store, bodies bool) iter.Seq2[*Visit, error] {
	return currentVisits(ctx, store, frontier.Filter{Facts: true, Bodies: bodies})
}

func currentVisits(ctx context.Context, store frontier.Store, filter frontier.Filter) iter.Seq2[*Visit, error] {
	return func(yield func(*Visit, error) bool) {
		job, err := stored.ReadJob(ctx, store, 0)
		if err != nil {
			yield(nil, err)
			return
		}
		for visit, err := range storedVisits(ctx, store, filter) {
			if err == nil && job.Settings != nil {
				dropOldChange(visit, job.Settings)
			}
			if !yield(visit, err) {
				return
			}
		}
	}
}

// storedVisits yields the visits that have a record, as they were stored. It ends after an error.
func storedVisits(ctx context.Context, store frontier.Store, filter frontier.Filter) iter.Seq2[*Visit, error] {
	return func(yield func(*Visit, error) bool) {
		for raw, err := range store.Records(ctx, filter) {
			if err == nil && raw.Data == nil {
				continue
			}
			var visit *Visit
			if err == nil {
				visit, err = process.Decode(raw)
			}
			if !yield(visit, err) || err != nil {
				return
			}
		}
	}
}

// dropOldChange takes out of a record what an earlier refresh found. The latest has not reached the URL yet, or has left it alone.
func dropOldChange(visit *Visit, job *stored.Settings) {
	r, began := &visit.Record, job.Refreshed.Truncate(time.Millisecond)
	switch {
	case !r.Time.Before(began) || !r.ChangedAt.Before(began):
	case visit.IsProvisional && !job.IsPartial:
		r.Change, r.Diff = Unknown, ""
	case r.Change == Unknown:
	case r.LastChange != "" && !r.ChangedAt.Before(job.ChangesSince()):
		r.Change = r.LastChange
	case !r.Time.IsZero() || r.Change != Unchanged && !r.ChangedAt.IsZero():
		if r.Change != "" {
			r.LastChange, r.ChangedAt = r.LatestChange()
		}
		r.Change, r.Diff = "", ""
	}
}
