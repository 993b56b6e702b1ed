package crawler

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/budget"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// entryBytes is about what an entry takes in a batch, besides its URL and its data.
const entryBytes = 400

// A result is work that is committed whole, or not at all.
type result struct {
	done         []frontier.Finish
	again, found []frontier.Entry
	notes        map[string][]byte
	job          [][]byte
	// format is the least format of state that can hold it.
	format int
	// claims are the keys that it has queued claims for.
	claims []string

	report
}

// A report is what the notifier gets once a result is committed.
type report struct {
	// record is nil if there is none to report now.
	record *Record
	observations
	// loan covers the record's content until then.
	loan budget.Loan
}

// resultOf stores in the result how the visit has ended.
func (w *hostWorker) resultOf(ctx context.Context, v *visit) (*result, error) {
	switch v.ending {
	case requeued:
		v.entry.Data = stored.Encode(v.task)
		return &result{again: []frontier.Entry{v.entry}}, nil
	case removed:
		v.result.done = append(v.result.done, frontier.Finish{Entry: v.entry})
	case recorded, replayed:
		if err := w.finish(ctx, v); err != nil {
			return nil, err
		}
	default:
		return nil, nil
	}
	return v.result, nil
}

// finish takes the entry off its queue, with what its kind keeps.
func (w *hostWorker) finish(ctx context.Context, v *visit) error {
	isReported := hasFinalRecord(&v.entry)
	saved := frontier.Record{Open: v.open && !isReported, Retry: v.retry}
	switch keeps := v.kind.keeps(v); {
	case v.ending == replayed && v.earlier == nil:
		saved = *v.entry.Previous
	case keeps == onlyFacts:
		saved.Facts = stored.Encode(&v.facts)
	case keeps == wholeRecord:
		data, err := json.Marshal(&v.record)
		if err != nil {
			return fmt.Errorf("a field of %s cannot be stored: %w", v.url, err)
		}
		saved.Outcome, saved.Data, saved.Facts = string(v.record.Outcome), data, stored.Encode(&v.facts)
		saved.Body = stored.Reply{Header: v.record.Header, Body: v.record.Body, DOM: v.record.DOM}.Encode()
		w.logRecord(ctx, &v.record)
	}
	v.clearAttempt()
	v.result.done = append(v.result.done, frontier.Finish{Entry: v.entry, Record: saved})

	if saved.Data != nil && !saved.Open && !isReported {
		v.result.record = new(v.record) // A copy lets the rest of the visit go.
	}
	if v.record.Body != nil || v.record.Text != "" {
		v.result.loan, v.share.Loan = v.share.Loan, budget.Loan{}
	}
	return nil
}

// clearAttempt lets a later visit of the entry start afresh.
func (v *visit) clearAttempt() {
	v.entry.Priority = atFront(v.entry.Priority)
	attempt := v.task.Attempt
	if attempt.Tries == 0 && attempt.Streak == 0 && attempt.Refused == nil && !attempt.Return && !attempt.Whole {
		return
	}
	if attempt.Return {
		v.task.Chain, v.task.Cookie = nil, false
	}
	v.task.Attempt = stored.Attempt{}
	v.entry.Data = stored.Encode(v.task)
}

func (c *config) logRecord(ctx context.Context, record *Record) {
	if c.Logger.Enabled(ctx, slog.LevelDebug) {
		c.Logger.DebugContext(ctx, string(record.Outcome), "url", record.URL, "status", record.Status, "reason", record.Reason)
	}
}

// A batch is the results of one lease that have not been committed.
type batch struct {
	update  frontier.Update
	reports []report
	format  int
	bytes   int
}

// add takes a result. Its found entries count only if they tell the store something new, by the depths at which keys were found.
func (b *batch) add(r *result, depths map[string]int) {
	u := &b.update
	for _, entry := range r.found {
		if depth, known := depths[entry.Key]; !known || entry.Depth < depth {
			depths[entry.Key] = entry.Depth
		} else if entry.Priority <= 0 {
			continue
		}
		u.Found = append(u.Found, entry)
		b.bytes += entryBytes + len(entry.URL)
	}
	for _, done := range r.done {
		b.bytes += len(done.Record.Data) + len(done.Record.Facts) + len(done.Record.Body)
	}
	for key, note := range r.notes {
		if u.Notes == nil {
			u.Notes = map[string][]byte{}
		}
		u.Notes[key] = note
		b.bytes += len(note)
	}
	u.Done = append(u.Done, r.done...)
	u.Again = append(u.Again, r.again...)
	u.Job = append(u.Job, r.job...)
	b.reports = append(b.reports, r.report)
	b.format = max(b.format, r.format)
	b.bytes += entryBytes
}
