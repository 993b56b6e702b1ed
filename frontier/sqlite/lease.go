package sqlite

import (
	"context"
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
		offer.Next = t.nextHost()
		if offer.Next == nil {
			return
		}
		for _, parked := range []bool{false, true} {
			offer.Leases = append(offer.Leases, t.lendDue(ask, parked, ask.Hosts-len(offer.Leases))...)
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

// lendDue lends up to most hosts that are due, each with the front of its queue.
func (t *transaction) lendDue(ask frontier.Ask, parked bool, most int) (leases []frontier.Lease) {
	if most <= 0 {
		return nil
	}
	var (
		host  frontier.Host
		id    int64
		hosts []frontier.Host
		ids   []int64
	)
	t.each("SELECT "+hostColumns+", state, id FROM hosts WHERE queued > 0 AND parked = ? AND due <= ? ORDER BY due",
		[]any{parked, time.Now().UnixNano()}, append(hostFields(&host), &host.State, &id), func() bool {
			hosts, ids = append(hosts, host), append(ids, id)
			return len(hosts) < most
		})
	for i, host := range hosts {
		lease := t.lend(ask, host, ids[i])
		lease.Entries = t.head(lease.Host, ids[i])
		leases = append(leases, lease)
	}
	return leases
}

func (t *transaction) lend(ask frontier.Ask, host frontier.Host, id int64) frontier.Lease {
	host.Wake, host.Delay = time.Time{}, max(host.Delay, ask.Delay)
	// A random token is new even after a power cut has undone the last leases.
	token, expires := rand.Int64()|1, time.Now().Add(ask.TTL)
	t.exec("UPDATE hosts SET token = ?1, holder = ?2, expires = ?3, delay = ?4, due = ?5 WHERE id = ?6",
		token, ask.Holder, nanoseconds(expires), int64(host.Delay), nanoseconds(expires.Add(host.Delay)), id)
	return frontier.Lease{Host: host, Token: token}
}

// Borrow implements [frontier.Borrower].
func (s *Store) Borrow(_ context.Context, ask frontier.Ask, hosts []frontier.Host) (leases []frontier.Lease, err error) {
	err = s.write(func(t *transaction) {
		now := time.Now().UnixNano()
		for _, wanted := range hosts {
			var host frontier.Host
			var id int64
			t.exec("INSERT OR IGNORE INTO hosts (name, due) VALUES (?, ?)", wanted.Name, now)
			const query = "SELECT " + hostColumns + ", state, id FROM hosts WHERE name = ? AND (token = 0 OR due <= ?)"
			if t.one(query, []any{wanted.Name, now}, append(hostFields(&host), &host.State, &id)...) {
				ask.Delay = wanted.Delay
				leases = append(leases, t.lend(ask, host, id))
			}
		}
	})
	return leases, err
}

// head returns the entries at the front of a host's queue.
func (t *transaction) head(host frontier.Host, id int64) (entries []frontier.Entry) {
	row := entryRow{Entry: frontier.Entry{Host: host.Name}}
	t.each("SELECT "+entryColumns+" FROM entries WHERE queued AND host = ? ORDER BY priority DESC, depth, id",
		[]any{id}, row.fields(), func() bool {
			entries = append(entries, row.entry())
			return len(entries) < host.Batch()
		})
	for _, entry := range entries {
		t.readRecord(entry, true)
	}
	return entries
}
