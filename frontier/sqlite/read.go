package sqlite

import (
	"context"
	"iter"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
)

// A long read goes in pages of about this size, and leaves the connection free between them.
const (
	pageRows  = 1000
	pageBytes = 4 << 20
)

// Job implements [frontier.Store].
func (s *Store) Job(_ context.Context, from int) (amendments [][]byte, err error) {
	err = s.read(func(t *transaction) {
		var amendment []byte
		t.each("SELECT amendment FROM job WHERE id > ? ORDER BY id", []any{from}, []any{&amendment}, func() bool {
			amendments = append(amendments, amendment)
			return true
		})
	})
	return amendments, err
}

// Note implements [frontier.Store].
func (s *Store) Note(_ context.Context, key string) (value []byte, err error) {
	err = s.read(func(t *transaction) { t.one("SELECT value FROM notes WHERE key = ?", []any{key}, &value) })
	return value, err
}

// Count implements [frontier.Store].
func (s *Store) Count(context.Context) (map[string]int, error) {
	counts := map[string]int{}
	err := s.read(func(t *transaction) {
		var outcome string
		var n int
		query := "SELECT outcome, records FROM outcomes WHERE outcome != '' AND records != 0"
		if t.format() < currentFormat {
			query = "SELECT outcome, count(*) FROM entries WHERE outcome != '' GROUP BY outcome"
		}
		t.each(query, nil, []any{&outcome, &n}, func() bool {
			counts[outcome] = n
			return true
		})
	})
	return counts, err
}

// Processes returns the name of the process at work, if there is one: it has asked for leases within the TTL
// that it asked for, and has not closed the store.
func (s *Store) Processes(context.Context) (names []string, err error) {
	err = s.read(func(t *transaction) {
		var name string
		if t.one("SELECT name FROM holders WHERE alive_until > ?", []any{time.Now().UnixNano()}, &name) {
			names = []string{name}
		}
	})
	return names, err
}

// Records implements [frontier.Store].
func (s *Store) Records(ctx context.Context, filter frontier.Filter) iter.Seq2[frontier.Record, error] {
	wanted := "outcome IS NOT NULL"
	if filter.OnlyOpen {
		wanted += " AND (open OR retry) AND open" // The middle term names the index.
	}
	return paged(ctx, s, `SELECT id, key, (SELECT name FROM hosts WHERE id = host),
		outcome, open, retry, record, iif(?2, facts, NULL), iif(?3, body, NULL) FROM entries WHERE id > ?1 AND `+wanted+" ORDER BY id",
		[]any{filter.Facts, filter.Bodies},
		func(r *frontier.Record) []any {
			return []any{&r.Key, &r.Host, &r.Outcome, &r.Open, &r.Retry, &r.Data, &r.Facts, &r.Body}
		},
		func(t *transaction, r *frontier.Record) int {
			r.Body = t.wholeBody(r.Key, r.Body)
			return len(r.Data) + len(r.Facts) + len(r.Body)
		})
}

// Queues implements [frontier.Store].
func (s *Store) Queues(ctx context.Context) iter.Seq2[frontier.Queue, error] {
	return paged(ctx, s,
		"SELECT id, "+hostColumns+", queued, iif(expires > ?2, holder, '') FROM hosts WHERE id > ?1 AND queued != 0 ORDER BY id",
		[]any{time.Now().UnixNano()},
		func(q *frontier.Queue) []any { return append(hostFields(&q.Host), &q.Entries, &q.Holder) },
		func(_ *transaction, q *frontier.Queue) int { return len(q.Host.Why) })
}

// paged yields the rows of a query whose first column is an id, and whose first argument is the id to start after.
// complete reads what else belongs to an item, and returns its size.
func paged[T any](
	ctx context.Context, s *Store, query string, args []any, fields func(*T) []any, complete func(*transaction, *T) int,
) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var (
			last int64
			item T
		)
		for full := true; full; {
			var page []T
			bytes := 0
			full = false
			err := ctx.Err()
			if err == nil {
				err = s.read(func(t *transaction) {
					t.each(query, append([]any{last}, args...), append([]any{&last}, fields(&item)...), func() bool {
						bytes += complete(t, &item)
						page = append(page, item)
						full = len(page) == pageRows || bytes > pageBytes
						return !full
					})
				})
			}
			if err != nil {
				yield(item, err)
				return
			}
			for _, item := range page {
				if !yield(item, nil) {
					return
				}
			}
		}
	}
}
