package sqlite

import (
	"context"
	"database/sql"

	"github.com/mannerbot/mannerbot/frontier"
)

const entryColumns = "key, url, depth, priority, data, outcome, open, retry"

// An entryRow scans entryColumns.
type entryRow struct {
	frontier.Entry
	url, outcome sql.NullString
	record       frontier.Record
}

func (r *entryRow) fields() []any {
	return []any{&r.Key, &r.url, &r.Depth, &r.Priority, &r.Data, &r.outcome, &r.record.Open, &r.record.Retry}
}

func (r *entryRow) entry() frontier.Entry {
	entry := r.Entry
	entry.URL = entry.Key
	if r.url.Valid {
		entry.URL = r.url.String
	}
	if r.outcome.Valid {
		r.record.Outcome = r.outcome.String
		entry.Previous = new(r.record)
	}
	return entry
}

// Entry implements [frontier.Store].
func (s *Store) Entry(_ context.Context, host, key string) (entry *frontier.Entry, err error) {
	err = s.read(func(t *transaction) {
		row := entryRow{Entry: frontier.Entry{Host: host}}
		r := &row.record
		if t.one("SELECT "+entryColumns+", record, facts, body FROM entries WHERE key = ?", []any{key},
			append(row.fields(), &r.Data, &r.Facts, &r.Body)...) {
			r.Body = t.wholeBody(key, r.Body)
			entry = new(row.entry())
		}
	})
	return entry, err
}
