package postgres

import (
	"crypto/sha256"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/mannerbot/mannerbot/frontier"
)

// An id stands for a text of any length in an index.
type id = [16]byte

func idOf(text string) id {
	sum := sha256.Sum256([]byte(text))
	return id(sum[:len(id{})])
}

// interval adds durations up, each rounded up to the database's microseconds.
func interval(durations ...time.Duration) pgtype.Interval {
	sum := pgtype.Interval{Valid: true}
	for _, d := range durations {
		sum.Microseconds += d.Microseconds()
		if d%time.Microsecond > 0 {
			sum.Microseconds++
		}
	}
	return sum
}

// until returns how far ahead a time is, or NULL for none. The database adds that to its clock a little later.
func until(t time.Time) pgtype.Interval {
	if t.IsZero() {
		return pgtype.Interval{}
	}
	return interval(time.Until(t))
}

const hostColumns = "name, not_before, due, delay, parked, why, now()"

// A hostRow scans hostColumns.
type hostRow struct {
	frontier.Host
	notBefore, due, now pgtype.Timestamptz
}

func (r *hostRow) fields() []any {
	return []any{&r.Name, &r.notBefore, &r.due, (*int64)(&r.Delay), &r.Parked, &r.Why, &r.now}
}

// host returns the host with its times by this process's clock.
func (r *hostRow) host() frontier.Host {
	host, now := r.Host, time.Now()
	host.Wake = now.Add(r.due.Time.Sub(r.now.Time))
	if r.notBefore.Valid {
		host.NotBefore = now.Add(r.notBefore.Time.Sub(r.now.Time))
	}
	return host
}
