package sqlite

import (
	"context"
	"database/sql"
	"math/rand/v2"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
)

const hostColumns = "name, not_before, due, delay, parked, why"

func hostFields(h *frontier.Host) []any {
	return []any{&h.Name, (*instant)(&h.NotBefore), (*instant)(&h.Wake), &h.Delay, &h.Parked, &h.Why}
}

// Lease implements [frontier.Store].
func (s *Store) Lease(_ context.Context, ask frontier.Ask) (offer frontier.Offer, err error) {
	err = s.write(func(t *transaction) {
		if ask.Holder != "" && time.Until(s.aliveUntil) < ask.TTL/4*3 {
			s.aliveUntil = time.Now().Add(ask.TTL)
			t.exec("INSERT OR REPLACE INTO holders VALUES (?, ?)", ask.Holder, nanoseconds(s.aliveUntil))
		}
		t.one("SELECT coalesce(max(id), 0) FROM job", nil, &offer.JobLength)
		if offer.Next = t.nextHost(); offer.Next == nil {
			return
		}
		for _, parked := range []bool{false, true} {
			offer.Leases = append(offer.Leases, t.lend(ask, parked, ask.Hosts-len(offer.Leases))...)
		}
		if offer.Leases != nil {
			offer.Next = t.nextHost()
		}
	})
	return offer, err
}

func (t *transaction) nextHost() *frontier.Host {
	var next frontier.Host
	if !t.one("SELECT "+hostColumns+" FROM hosts WHERE queued > 0 AND parked = 0 ORDER BY due LIMIT 1", nil, hostFields(&next)...) {
		return nil
	}
	return &next
}

func (t *transaction) lend(ask frontier.Ask, parked bool, most int) (leases []frontier.Lease) {
	if most <= 0 {
		return nil
	}
	var (
		now  = time.Now()
		host frontier.Host
		id   int64
		ids  []int64
	)
	t.each("SELECT "+hostColumns+", state, id FROM hosts WHERE queued > 0 AND parked = ? AND due <= ? ORDER BY due",
		[]any{parked, now.UnixNano()}, append(hostFields(&host), &host.State, &id), func() bool {
			host.Wake, host.Delay = time.Time{}, max(host.Delay, ask.Delay)
			// A random token is new even after a power cut has undone the last leases.
			leases, ids = append(leases, frontier.Lease{Host: host, Token: rand.Int64() | 1}), append(ids, id)
			return len(leases) < most
		})
	expires := now.Add(ask.TTL)
	for i := range leases {
		lease := &leases[i]
		t.exec("UPDATE hosts SET token = ?1, holder = ?2, expires = ?3, delay = ?4, due = ?5 WHERE id = ?6",
			lease.Token, ask.Holder, nanoseconds(expires), int64(lease.Host.Delay), nanoseconds(expires.Add(lease.Host.Delay)), ids[i])
		lease.Entries = t.head(lease.Host, ids[i])
	}
	return leases
}

// head returns the entries at the front of a host's queue.
func (t *transaction) head(host frontier.Host, id int64) (entries []frontier.Entry) {
	var (
		entry = frontier.Entry{Host: host.Name}
		url   sql.NullString
		done  bool
	)
	t.each(`SELECT key, url, depth, priority, data, outcome IS NOT NULL FROM entries
		WHERE queued AND host = ? ORDER BY priority DESC, depth, id`,
		[]any{id}, []any{&entry.Key, &url, &entry.Depth, &entry.Priority, &entry.Data, &done}, func() bool {
			if entry.URL, entry.Previous = entry.Key, nil; url.Valid {
				entry.URL = url.String
			}
			if done {
				entry.Previous = &frontier.Record{}
			}
			entries = append(entries, entry)
			return len(entries) < host.Batch()
		})
	for _, entry := range entries {
		if entry.Previous != nil {
			t.one("SELECT outcome, open, retry, record, facts, body FROM entries WHERE key = ?", []any{entry.Key}, recordFields(entry.Previous)...)
		}
	}
	return entries
}

func recordFields(r *frontier.Record) []any {
	return []any{&r.Outcome, &r.Open, &r.Retry, &r.Data, &r.Facts, &r.Body}
}
