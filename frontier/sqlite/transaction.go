package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

// A transaction keeps its first error and does nothing after it.
//
// No statement takes a context: each is short, and the driver would start a goroutine to watch it.
type transaction struct {
	store *Store
	err   error
}

func (s *Store) write(work func(*transaction)) error { return s.transact("BEGIN IMMEDIATE", work) }
func (s *Store) read(work func(*transaction)) error  { return s.transact("BEGIN", work) }

func (s *Store) transact(begin string, work func(*transaction)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := &transaction{store: s}
	t.exec(begin)
	if t.err == nil {
		work(t)
	}
	t.exec("COMMIT")
	if t.err != nil {
		_ = s.script("ROLLBACK") // SQLite may have done so already.
		return fmt.Errorf("the state %s: %w", s.path, explainDamage(t.err))
	}
	return nil
}

func (t *transaction) prepare(query string) *sql.Stmt {
	statement := t.store.statements[query]
	if t.err == nil && statement == nil {
		statement, t.err = t.store.conn.PrepareContext(context.Background(), query)
		if t.err == nil {
			t.store.statements[query] = statement
		}
	}
	return statement
}

// script runs statements that are needed only once.
func (t *transaction) script(text string) {
	if t.err == nil {
		t.err = t.store.script(text)
	}
}

// exec reports whether the statement changed a row.
func (t *transaction) exec(query string, args ...any) bool {
	statement := t.prepare(query)
	if t.err != nil {
		return false
	}
	result, err := statement.Exec(args...)
	t.err = err
	if err != nil {
		return false
	}
	changed, _ := result.RowsAffected() // The driver always knows.
	return changed > 0
}

// each scans one row after another into the destinations, for as long as more returns true.
func (t *transaction) each(query string, args, into []any, more func() bool) {
	statement := t.prepare(query)
	if t.err != nil {
		return
	}
	rows, err := statement.Query(args...)
	t.err = err
	if err != nil {
		return
	}
	defer rows.Close()
	for rows.Next() {
		t.err = rows.Scan(into...)
		if t.err != nil || !more() {
			return
		}
	}
	t.err = rows.Err()
}

// one scans the first row, and reports whether there was one.
func (t *transaction) one(query string, args []any, into ...any) (found bool) {
	t.each(query, args, into, func() bool {
		found = true
		return false
	})
	return found
}

// nanoseconds stops at the year 2262, where UnixNano would wrap around into the past.
func nanoseconds(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return int64(t.Sub(time.Unix(0, 0)))
}

// An instant scans what nanoseconds wrote.
type instant time.Time

func (i *instant) Scan(value any) error {
	*i = instant{}
	if n, _ := value.(int64); n != 0 {
		*i = instant(time.Unix(0, n))
	}
	return nil
}
