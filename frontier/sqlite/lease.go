package sqlite

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
)

const hostColumns = "name, not_before, due, delay, parked, why"

// hostIDMask is the part of a token that holds its host's id, which saves a commit from looking that up.
const hostIDMask = 1<<32 - 1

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
		offer.Receipt = t.commit(ask.Updates)
		t.one("SELECT coalesce(max(id), 0) FROM job", nil, &offer.JobLength)
		offer.Leases = t.lendDue(ask, false, ask.Hosts)
		if offer.Next = t.nextHost(); offer.Next != nil {
			offer.Leases = append(offer.Leases, t.lendDue(ask, true, ask.Hosts-len(offer.Leases))...)
		}
		if offer.Borrowed = t.borrow(ask); offer.Borrowed != nil {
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
		now   = time.Now()
		host  frontier.Host
		id    int64
		hosts []frontier.Host
		ids   []int64
	)
	const query = "SELECT " + hostColumns + `, state, id FROM hosts
		WHERE queued > 0 AND parked = ? AND due <= ? AND (token = 0 OR due <= ?) ORDER BY due`
	t.each(query, []any{parked, nanoseconds(now.Add(ask.Ahead)), now.UnixNano()}, append(hostFields(&host), &host.State, &id), func() bool {
		hosts, ids = append(hosts, host), append(ids, id)
		return len(hosts) < most
	})
	for i, host := range hosts {
		lease := t.lend(ask, host, ids[i])
		lease.Entries = t.head(lease.Host, ids[i])
		if host.Wake.After(now) {
			lease.Due = host.Wake
		}
		leases = append(leases, lease)
	}
	return leases
}

func (t *transaction) lend(ask frontier.Ask, host frontier.Host, id int64) frontier.Lease {
	host.Wake, host.Delay = time.Time{}, max(host.Delay, ask.Delay)
	// A random token is new even after a power cut has undone the last leases.
	token, expires := rand.Int64()&^hostIDMask|id, time.Now().Add(ask.TTL)
	t.exec("UPDATE hosts SET token = ?, holder = ?, expires = ?, delay = ?, due = max(not_before, ?) WHERE id = ?",
		token, ask.Holder, nanoseconds(expires), int64(host.Delay), nanoseconds(expires.Add(host.Delay)), id)
	return frontier.Lease{Host: host, Token: token}
}

func (t *transaction) borrow(ask frontier.Ask) (leases []frontier.Lease) {
	now := time.Now().UnixNano()
	for _, wanted := range ask.Borrow {
		var (
			host   = frontier.Host{Name: wanted.Name}
			id     int64
			isFree = true
		)
		const query = "SELECT " + hostColumns + ", state, id, token = 0 OR due <= ? FROM hosts WHERE name = ?"
		if !t.one(query, []any{now, wanted.Name}, append(hostFields(&host), &host.State, &id, &isFree)...) {
			t.one("INSERT INTO hosts (name, due) VALUES (?, ?) RETURNING id", []any{wanted.Name, now}, &id)
		}
		if isFree {
			ask.Delay = wanted.Delay
			leases = append(leases, t.lend(ask, host, id))
		}
	}
	return leases
}

// head returns the entries at the front of a host's queue.
func (t *transaction) head(host frontier.Host, id int64) (entries []frontier.Entry) {
	row := entryRow{Entry: frontier.Entry{Host: host.Name}}
	t.each("SELECT "+entryColumns+" FROM entries WHERE queued AND host = ? ORDER BY priority DESC, depth, id",
		[]any{id}, row.fields(), func() bool {
			entries = append(entries, row.entry())
			return len(entries) < host.Batch()
		})
	return entries
}
