package postgres

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/mannerbot/mannerbot/frontier"
)

const roundQuery = `
	SELECT coalesce(name, ''), not_before, due, coalesce(delay, 0), false, coalesce(why, ''), clock_timestamp(),
		name IS NOT NULL, refused, growth, lent, lent_due, borrowed, job_length
	FROM mannerbot.round($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16), LATERAL (SELECT (next).*) AS host`

// Lease implements [frontier.Store]. Leases whose answer is lost run out like those of a process that has died.
//
// Each commit has a serial number, and the database keeps the last one's receipt,
// so a commit whose answer is lost is sent again and applied once.
func (s *Store) Lease(ctx context.Context, ask frontier.Ask) (offer frontier.Offer, err error) {
	if s.process == 0 {
		return offer, errReadOnly
	}
	var serial int64
	if len(ask.Updates) > 0 {
		select {
		case s.committing <- struct{}{}:
			defer func() { <-s.committing }()
		case <-ctx.Done():
			return offer, ctx.Err()
		}
		s.serial++
		serial = s.serial
	}
	var (
		// A random token is new even after a failover has undone the last leases.
		token          = rand.Int64() | 1
		lent, borrowed []id
		lentDue        []time.Time
		next           hostRow
		going          bool
	)
	wanted, delays := []id{}, []int64{}
	for _, host := range ask.Borrow {
		wanted, delays = append(wanted, idOf(host.Name)), append(delays, int64(host.Delay))
	}
	err = s.persist(ctx, func(ctx context.Context) error {
		c := newCommit(ask) // anew for each try, because its times count from now
		return s.pool.QueryRow(ctx, roundQuery, s.job, s.process, serial, c.hosts, c.updates, c.entries, c.notes, c.job,
			min(max(ask.Hosts, 0), math.MaxInt32), interval(ask.Ahead), interval(ask.TTL), int64(ask.Delay), ask.Holder, token, wanted, delays,
		).Scan(append(next.fields(), &going, &offer.Receipt.Stale, &offer.Receipt.Queued, &lent, &lentDue, &borrowed, &offer.JobLength)...)
	})
	if err != nil {
		return offer, err
	}
	if going {
		offer.Next = new(next.host())
	}
	dues := map[id]time.Time{}
	for i, due := range lentDue {
		if wait := due.Sub(next.now.Time); wait > 0 {
			dues[lent[i]] = time.Now().Add(wait)
		}
	}
	// Entries and states can be large, so they are read once the locks are gone.
	if len(lent) > 0 {
		err = s.persist(ctx, func(ctx context.Context) (err error) {
			offer.Leases, err = s.readLeases(ctx, lent, token, dues)
			return err
		})
	}
	if len(borrowed) > 0 && err == nil {
		offer.Borrowed, err = s.readBorrowed(ctx, borrowed, token)
	}
	return offer, err
}

// Commit implements [frontier.Store].
func (s *Store) Commit(ctx context.Context, updates []frontier.Update) (frontier.Receipt, error) {
	offer, err := s.Lease(ctx, frontier.Ask{Updates: updates})
	return offer.Receipt, err
}

const leasesQuery = `
	SELECT (h).name, (h).not_before, (h).due, (h).delay, (h).parked, (h).why, now(), (h).state,
		(e).key, coalesce((e).url, (e).key), (e).depth, (e).priority, (e).data,
		(e).outcome IS NOT NULL, coalesce((e).outcome, ''), (e).open, (e).retry
	FROM mannerbot.lent_entries($1, $2, $3, $4, $5)`

func (s *Store) readLeases(ctx context.Context, hosts []id, token int64, dues map[id]time.Time) (leases []frontier.Lease, err error) {
	var (
		row      hostRow
		entry    frontier.Entry
		record   frontier.Record
		recorded bool
	)
	fields := slices.Concat(row.fields(), []any{
		&row.State, &entry.Key, &entry.URL, &entry.Depth, &entry.Priority, &entry.Data, &recorded, &record.Outcome, &record.Open, &record.Retry,
	})
	rows, _ := s.pool.Query(ctx, leasesQuery, s.job, hosts, token, frontier.Host{Delay: 1}.Batch(), frontier.Host{}.Batch())
	_, err = pgx.ForEachRow(rows, fields, func() error {
		if len(leases) == 0 || leases[len(leases)-1].Host.Name != row.Name {
			leases = append(leases, row.lease(token))
			leases[len(leases)-1].Due = dues[idOf(row.Name)]
		}
		entry.Host, entry.Previous = row.Name, nil
		if recorded {
			entry.Previous = new(record)
		}
		lease := &leases[len(leases)-1]
		lease.Entries = append(lease.Entries, entry)
		return nil
	})
	return leases, err
}

func (s *Store) readBorrowed(ctx context.Context, hosts []id, token int64) ([]frontier.Lease, error) {
	scan := func(row pgx.CollectableRow) (frontier.Lease, error) {
		var lent hostRow
		err := row.Scan(append(lent.fields(), &lent.State)...)
		return lent.lease(token), err
	}
	return collect(ctx, s, scan, "SELECT "+hostColumns+", state FROM mannerbot.hosts WHERE job = $1 AND id = ANY ($2) AND token = $3", hosts, token)
}

func (r *hostRow) lease(token int64) frontier.Lease {
	host := r.host()
	host.Wake = time.Time{}
	return frontier.Lease{Host: host, Token: token}
}
