package crawler

import (
	"context"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// An earlier is what the last visit of an entry has left.
type earlier struct {
	Record
	facts stored.Facts
	raw   stored.Displaced
}

// loadEarlier reads the entry's last record, which a lease leaves out if the store can give it later.
func (w *hostWorker) loadEarlier(ctx context.Context, v *visit) error {
	previous := v.entry.Previous
	if previous == nil || v.earlier != nil {
		return nil
	}
	if w.entries != nil && previous.Data == nil && previous.Facts == nil {
		whole, err := w.entries.Entry(ctx, v.entry.Host, v.entry.Key)
		if err != nil || whole == nil || whole.Previous == nil {
			return err
		}
		previous = whole.Previous
		v.entry.Previous = previous
	}
	if previous.Data == nil {
		return nil
	}
	last, err := decodeEarlier(stored.Displaced{Record: previous.Data, Facts: previous.Facts, Body: previous.Body})
	if err != nil {
		return err
	}
	// The redirect that a detour began with is no earlier visit, but a part of this one.
	switch isDetour := v.task.Attempt.Return && last.Outcome == Redirect; {
	case isDetour && last.facts.Displaced != nil:
		last, err = decodeEarlier(*last.facts.Displaced)
	case isDetour && last.Change == New && last.Time.After(w.job.Refreshed):
		last = nil
	}
	v.earlier = last
	return err
}

func decodeEarlier(raw stored.Displaced) (*earlier, error) {
	record, err := decodeRecord(frontier.Record{Data: raw.Record, Body: raw.Body})
	if err != nil {
		return nil, err
	}
	last := &earlier{Record: record, raw: raw}
	return last, stored.Decode(raw.Facts, &last.facts)
}
