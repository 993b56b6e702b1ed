package postgres

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/mannerbot/mannerbot/frontier"
)

// newestFormat is the latest that this release reads. A database begins at formatVersion, and all formats have the same schema.
const newestFormat = 2

// RaiseFormat implements [frontier.Versioned]. The format is that of the database, with all its jobs.
func (s *Store) RaiseFormat(ctx context.Context, version int) error {
	if s.process == 0 {
		return errReadOnly
	}
	return s.persist(ctx, func(ctx context.Context) error {
		_, err := s.pool.Exec(ctx, "UPDATE mannerbot.format SET version = $1 WHERE version < $1", version)
		return err
	})
}

// The hosts are locked in the order of their ids, as a commit locks them.
const borrowQuery = `
	INSERT INTO mannerbot.hosts AS h (job, id, name, token, holder, delay, expires, due)
	SELECT $1, id, name, $2, $3, delay, now() + $4, now() + $4 + mannerbot.nanoseconds(delay)
	FROM unnest($5::uuid[], $6::text[], $7::bigint[]) AS wanted (id, name, delay) ORDER BY id
	ON CONFLICT (job, id) DO UPDATE SET token = excluded.token, holder = excluded.holder, delay = greatest(h.delay, excluded.delay),
		expires = excluded.expires, due = excluded.expires + mannerbot.nanoseconds(greatest(h.delay, excluded.delay))
	WHERE h.token IN (0, excluded.token) OR h.due <= now()
	RETURNING ` + hostColumns + `, state`

// Borrow implements [frontier.Borrower].
func (s *Store) Borrow(ctx context.Context, ask frontier.Ask, hosts []frontier.Host) ([]frontier.Lease, error) {
	if s.process == 0 {
		return nil, errReadOnly
	}
	var (
		token  = rand.Int64() | 1
		ids    []id
		names  []string
		delays []int64
	)
	for _, host := range hosts {
		ids, names, delays = append(ids, idOf(host.Name)), append(names, host.Name), append(delays, int64(host.Delay))
	}
	scan := func(row pgx.CollectableRow) (frontier.Lease, error) {
		var lent hostRow
		err := row.Scan(append(lent.fields(), &lent.State)...)
		host := lent.host()
		host.Wake = time.Time{}
		return frontier.Lease{Host: host, Token: token}, err
	}
	return collect(ctx, s, scan, borrowQuery, token, ask.Holder, interval(ask.TTL), ids, names, delays)
}

const entryQuery = `
	SELECT coalesce(url, key), depth, priority, data, outcome IS NOT NULL, coalesce(outcome, ''), open, retry, record, facts, body
	FROM mannerbot.entries WHERE job = $1 AND host = $2 AND id = $3`

// Entry implements [frontier.EntryReader].
func (s *Store) Entry(ctx context.Context, host, key string) (*frontier.Entry, error) {
	scan := func(row pgx.CollectableRow) (*frontier.Entry, error) {
		entry := &frontier.Entry{Key: key, Host: host}
		var record frontier.Record
		var recorded bool
		fields := []any{&entry.URL, &entry.Depth, &entry.Priority, &entry.Data, &recorded}
		err := row.Scan(append(fields, recordFields(&record)...)...)
		if recorded {
			entry.Previous = &record
		}
		return entry, err
	}
	entries, err := collect(ctx, s, scan, entryQuery, idOf(host), idOf(key))
	if len(entries) == 0 {
		return nil, err
	}
	return entries[0], nil
}
