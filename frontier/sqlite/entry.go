package sqlite

import (
	"context"
	"database/sql"

	"github.com/mannerbot/mannerbot/frontier"
)

const entryColumns = "key, url, depth, priority, data, outcome IS NOT NULL"

// An entryRow scans entryColumns.
type entryRow struct {
	frontier.Entry
	url      sql.NullString
	recorded bool
}

func (r *entryRow) fields() []any {
	return []any{&r.Key, &r.url, &r.Depth, &r.Priority, &r.Data, &r.recorded}
}

// entry returns the entry, with an empty Previous if it has a record.
func (r *entryRow) entry() frontier.Entry {
	entry := r.Entry
	entry.URL = entry.Key
	if r.url.Valid {
		entry.URL = r.url.String
	}
	if r.recorded {
		entry.Previous = &frontier.Record{}
	}
	return entry
}

// readRecord fills in an entry's Previous, if it has one.
func (t *transaction) readRecord(entry frontier.Entry, brief bool) {
	switch r := entry.Previous; {
	case r == nil:
	case brief:
		t.one("SELECT outcome, open, retry FROM entries WHERE key = ?", []any{entry.Key}, &r.Outcome, &r.Open, &r.Retry)
	default:
		t.one("SELECT outcome, open, retry, record, facts, body FROM entries WHERE key = ?", []any{entry.Key}, recordFields(r)...)
	}
}

func recordFields(r *frontier.Record) []any {
	return []any{&r.Outcome, &r.Open, &r.Retry, &r.Data, &r.Facts, &r.Body}
}

// Entry implements [frontier.EntryReader].
func (s *Store) Entry(_ context.Context, host, key string) (entry *frontier.Entry, err error) {
	err = s.read(func(t *transaction) {
		row := entryRow{Entry: frontier.Entry{Host: host}}
		if t.one("SELECT "+entryColumns+" FROM entries WHERE key = ?", []any{key}, row.fields()...) {
			entry = new(row.entry())
			t.readRecord(*entry, false)
		}
	})
	return entry, err
}
