package postgres

import (
	"context"
	"fmt"
	"iter"

	"github.com/jackc/pgx/v5"

	"github.com/mannerbot/mannerbot/frontier"
)

// A long read goes in pages of about this size, and holds nothing in the database between them.
const (
	pageRows  = 1000
	pageBytes = 4 << 20
)

// collect returns all rows of a query whose first argument is the job.
func collect[T any](ctx context.Context, s *Store, scan pgx.RowToFunc[T], query string, args ...any) (items []T, err error) {
	err = s.persist(ctx, func(ctx context.Context) error {
		rows, _ := s.pool.Query(ctx, query, append([]any{s.job}, args...)...) // The rows hold the error.
		items, err = pgx.AppendRows([]T(nil), rows, scan)
		return err
	})
	return items, err
}

// Job implements [frontier.Store].
func (s *Store) Job(ctx context.Context, from int) ([][]byte, error) {
	return collect(ctx, s, pgx.RowTo[[]byte],
		"SELECT amendment FROM mannerbot.amendments WHERE job = $1 AND number > $2 ORDER BY number", from)
}

// Note implements [frontier.Store].
func (s *Store) Note(ctx context.Context, key string) ([]byte, error) {
	values, err := collect(ctx, s, pgx.RowTo[[]byte], "SELECT value FROM mannerbot.notes WHERE job = $1 AND id = $2", idOf(key))
	if len(values) == 0 {
		return nil, err
	}
	return values[0], nil
}

const entryQuery = `
	SELECT coalesce(url, key), depth, priority, data, outcome IS NOT NULL, coalesce(outcome, ''), open, retry, record, facts, body
	FROM mannerbot.entries WHERE job = $1 AND host = $2 AND id = $3`

// Entry implements [frontier.Store].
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

func recordFields(r *frontier.Record) []any {
	return []any{&r.Outcome, &r.Open, &r.Retry, &r.Data, &r.Facts, &r.Body}
}

// Count implements [frontier.Store].
func (s *Store) Count(ctx context.Context) (map[string]int, error) {
	type count struct {
		Outcome string
		Records int
	}
	rows, err := collect(ctx, s, pgx.RowToStructByPos[count],
		"SELECT outcome, sum(records) FROM mannerbot.outcomes WHERE job = $1 AND outcome <> '' GROUP BY outcome HAVING sum(records) <> 0")
	if codeOf(err) == undefinedTable { // as in an older format
		rows, err = collect(ctx, s, pgx.RowToStructByPos[count],
			"SELECT outcome, count(*) FROM mannerbot.entries WHERE job = $1 AND outcome <> '' GROUP BY outcome")
	}
	counts := map[string]int{}
	for _, row := range rows {
		counts[row.Outcome] = row.Records
	}
	return counts, err
}

// Processes returns the sorted names of the processes at work: those that have asked for leases within the TTL
// that they asked for, and have not closed their store.
func (s *Store) Processes(ctx context.Context) ([]string, error) {
	return collect(ctx, s, pgx.RowTo[string],
		`SELECT holder FROM mannerbot.processes WHERE job = $1 AND alive_until > now() ORDER BY holder COLLATE "C"`)
}

// Records implements [frontier.Store].
func (s *Store) Records(ctx context.Context, filter frontier.Filter) iter.Seq2[frontier.Record, error] {
	wanted := "outcome IS NOT NULL"
	if filter.OnlyOpen {
		wanted = "open"
	}
	query := fmt.Sprintf(`
		SELECT age, key, (SELECT name FROM mannerbot.hosts WHERE job = $1 AND id = host),
			outcome, open, retry, record, facts, body FROM (
			SELECT *, sum(coalesce(length(record), 0) + coalesce(length(facts), 0) + coalesce(length(body), 0))
				OVER (ORDER BY age ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
			FROM (
				SELECT age, key, host, outcome, open, retry, record,
					CASE WHEN %t THEN facts END AS facts, CASE WHEN %t THEN body END AS body
				FROM mannerbot.entries WHERE job = $1 AND age > $2 AND %s ORDER BY age LIMIT %d) AS page) AS sized
		WHERE coalesce(bytes_before, 0) < %d ORDER BY age`, filter.Facts, filter.Bodies, wanted, pageRows, pageBytes)
	return paged(ctx, s, query, func(row pgx.CollectableRow, age *int64) (record frontier.Record, err error) {
		err = row.Scan(append([]any{age, &record.Key, &record.Host}, recordFields(&record)...)...)
		return record, err
	})
}

// Queues implements [frontier.Store].
func (s *Store) Queues(ctx context.Context) iter.Seq2[frontier.Queue, error] {
	query := fmt.Sprintf(`SELECT %s, id, queued, CASE WHEN expires > now() THEN holder ELSE '' END
		FROM mannerbot.hosts WHERE job = $1 AND id > $2 AND queued > 0 ORDER BY id LIMIT %d`, hostColumns, pageRows)
	return paged(ctx, s, query, func(row pgx.CollectableRow, last *id) (queue frontier.Queue, err error) {
		var host hostRow
		err = row.Scan(append(host.fields(), last, &queue.Entries, &queue.Holder)...)
		queue.Host = host.host()
		return queue, err
	})
}

// paged yields the rows of a query whose second argument is the key to start after. scan reads a row and its key.
func paged[K, T any](ctx context.Context, s *Store, query string, scan func(pgx.CollectableRow, *K) (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var last K
		for {
			page, err := collect(ctx, s, func(row pgx.CollectableRow) (T, error) { return scan(row, &last) }, query, last)
			if err != nil {
				yield(*new(T), err)
			}
			if len(page) == 0 {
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
