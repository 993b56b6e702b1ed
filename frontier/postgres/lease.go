package postgres

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/mannerbot/mannerbot/frontier"
)

// Lease implements [frontier.Store]. Leases whose answer is lost run out like those of a process that has died.
func (s *Store) Lease(ctx context.Context, ask frontier.Ask) (offer frontier.Offer, err error) {
	if s.process == 0 {
		return offer, errReadOnly
	}
	var (
		// A random token is new even after a failover has undone the last leases.
		token = rand.Int64() | 1
		lent  []id
		next  hostRow
		going bool
	)
	err = s.persist(ctx, func(ctx context.Context) error {
		return s.pool.QueryRow(ctx, `
			SELECT coalesce(name, ''), not_before, due, coalesce(delay, 0), false, coalesce(why, ''),
			now(), name IS NOT NULL, lent, job_length
			FROM mannerbot.lease($1, $2, $3, $4, $5, $6, $7), LATERAL (SELECT (next).*) AS host`,
			s.job, s.process, min(max(ask.Hosts, 0), math.MaxInt32), interval(ask.TTL), int64(ask.Delay), ask.Holder, token,
		).Scan(append(next.fields(), &going, &lent, &offer.JobLength)...)
	})
	if err != nil {
		return offer, err
	}
	if going {
		offer.Next = new(next.host())
	}
	if len(lent) > 0 {
		// The entries can be large, so they are read once the locks are gone.
		err = s.persist(ctx, func(ctx context.Context) (err error) {
			offer.Leases, err = s.readLeases(ctx, lent, token)
			return err
		})
	}
	return offer, err
}

const leasesQuery = `
	SELECT (h).name, (h).not_before, (h).due, (h).delay, (h).parked, (h).why, now(), (h).state,
		(e).key, coalesce((e).url, (e).key), (e).depth, (e).priority, (e).data,
		(e).outcome IS NOT NULL, coalesce((e).outcome, ''), (e).open, (e).retry
	FROM mannerbot.lent_entries($1, $2, $3, $4, $5)`

func (s *Store) readLeases(ctx context.Context, hosts []id, token int64) (leases []frontier.Lease, err error) {
	var (
		row      hostRow
		entry    frontier.Entry
		record   frontier.Record
		recorded bool
	)
	fields := append(row.fields(), &row.State, &entry.Key, &entry.URL, &entry.Depth, &entry.Priority, &entry.Data, &recorded)
	rows, _ := s.pool.Query(ctx, leasesQuery, s.job, hosts, token, frontier.Host{Delay: 1}.Batch(), frontier.Host{}.Batch())
	_, err = pgx.ForEachRow(rows, append(fields, &record.Outcome, &record.Open, &record.Retry), func() error {
		if len(leases) == 0 || leases[len(leases)-1].Host.Name != row.Name {
			host := row.host()
			host.Wake = time.Time{}
			leases = append(leases, frontier.Lease{Host: host, Token: token})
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

func recordFields(r *frontier.Record) []any {
	return []any{&r.Outcome, &r.Open, &r.Retry, &r.Data, &r.Facts, &r.Body}
}
