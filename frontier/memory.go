package frontier

import (
	"cmp"
	"context"
	"maps"
	"sync"
	"time"
)

// Memory is a [Store] that lasts as long as its process, and grows with the crawl. The zero value is empty and ready.
type Memory struct {
	// mu guards everything. A row is in its host's queue exactly while it is queued,
	// and a host is in waiting or parked exactly while its queue is not empty.
	mu              sync.Mutex
	rows            []*row // by age
	byKey           map[string]*row
	hosts           map[string]*memoryHost
	waiting, parked order[*memoryHost]
	queued          int
	lastToken       int64
	notes           map[string][]byte
	job             [][]byte
}

type row struct {
	Entry   // its Previous is the record, which is replaced and never changed
	age, at int
	queued  bool
}

func (r *row) index() *int { return &r.at }
func (r *row) before(o *row) bool {
	return cmp.Or(cmp.Compare(o.Priority, r.Priority), cmp.Compare(r.Depth, o.Depth), cmp.Compare(r.age, o.age)) < 0
}

// brief returns the entry as a lease holds it.
func (r *row) brief() Entry {
	entry := r.Entry
	if p := r.Previous; p != nil {
		entry.Previous = &Record{Outcome: p.Outcome, Open: p.Open, Retry: p.Retry}
	}
	return entry
}

type memoryHost struct {
	Host    // its Wake is when it is due
	queue   order[*row]
	token   int64
	holder  string
	expires time.Time
	at      int
}

func (h *memoryHost) index() *int               { return &h.at }
func (h *memoryHost) before(o *memoryHost) bool { return h.Wake.Before(o.Wake) }

// change keeps a host in the right place while edit changes it.
func (m *Memory) change(h *memoryHost, edit func()) {
	list := func() *order[*memoryHost] {
		if h.Parked {
			return &m.parked
		}
		return &m.waiting
	}
	m.queued -= len(h.queue)
	if len(h.queue) > 0 {
		list().remove(h)
	}
	edit()
	if h.Wake.Before(h.NotBefore) {
		h.Wake = h.NotBefore
	}
	m.queued += len(h.queue)
	if len(h.queue) > 0 {
		list().add(h)
	}
}

// edit keeps a row in the right place while edit changes it.
func (m *Memory) edit(r *row, edit func()) {
	h := m.hosts[r.Host]
	m.change(h, func() {
		if r.queued {
			h.queue.remove(r)
		}
		edit()
		if r.queued {
			h.queue.add(r)
		}
	})
}

func (h *memoryHost) lendFor(ttl time.Duration) {
	h.expires = time.Now().Add(ttl)
	h.Wake = h.expires.Add(h.Delay)
}

// Lease implements [Store].
func (m *Memory) Lease(_ context.Context, ask Ask) (Offer, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	offer := Offer{Receipt: m.commit(ask.Updates)}
	offer.JobLength = len(m.job)
	if len(m.waiting) > 0 {
		offer.Leases = m.lendDue(&m.waiting, ask, ask.Hosts)
		offer.Leases = append(offer.Leases, m.lendDue(&m.parked, ask, ask.Hosts-len(offer.Leases))...)
	}
	for _, wanted := range ask.Borrow {
		if h := m.host(wanted.Name); h.token == 0 || !h.Wake.After(time.Now()) {
			ask.Delay = wanted.Delay
			offer.Borrowed = append(offer.Borrowed, m.lend(h, ask))
		}
	}
	if len(m.waiting) > 0 {
		next := m.waiting[0].Host
		next.State, offer.Next = nil, &next
	}
	return offer, nil
}

// lendDue lends up to most hosts that are due, each with the front of its queue.
func (m *Memory) lendDue(list *order[*memoryHost], ask Ask, most int) (leases []Lease) {
	for now := time.Now(); len(leases) < most && len(*list) > 0; {
		h := (*list)[0]
		due := h.Wake
		if due.After(now.Add(ask.Ahead)) || h.token != 0 && due.After(now) {
			break
		}
		lease := m.lend(h, ask)
		if due.After(now) {
			lease.Due = due
		}
		for _, r := range h.queue.first(h.Batch()) {
			lease.Entries = append(lease.Entries, r.brief())
		}
		leases = append(leases, lease)
	}
	return leases
}

func (m *Memory) lend(h *memoryHost, ask Ask) Lease {
	m.lastToken++
	m.change(h, func() {
		h.token, h.holder, h.Delay = m.lastToken, ask.Holder, max(h.Delay, ask.Delay)
		h.lendFor(ask.TTL)
	})
	lease := Lease{Host: h.Host, Token: h.token}
	lease.Host.Wake = time.Time{}
	return lease
}

// host returns the host of that name, which it adds if it is new.
func (m *Memory) host(name string) *memoryHost {
	if m.hosts == nil {
		m.hosts = map[string]*memoryHost{}
	}
	if m.hosts[name] == nil {
		m.hosts[name] = &memoryHost{Host: Host{Name: name, Wake: time.Now()}}
	}
	return m.hosts[name]
}

// Commit implements [Store].
func (m *Memory) Commit(_ context.Context, updates []Update) (Receipt, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.commit(updates), nil
}

func (m *Memory) commit(updates []Update) Receipt {
	if m.byKey == nil {
		m.byKey, m.notes = map[string]*row{}, map[string][]byte{}
	}
	receipt := Receipt{Queued: -m.queued}
	for i, u := range updates {
		receipt.Stale = append(receipt.Stale, u.Token != 0 && !m.updateHost(u))
		if receipt.Stale[i] {
			continue
		}
		for _, f := range u.Done {
			m.finish(f)
		}
		for _, e := range u.Forget {
			m.forget(e.Key)
		}
		for _, e := range u.Again {
			r := m.row(e)
			m.edit(r, func() { r.queued, r.Priority, r.Data = true, e.Priority, e.Data })
		}
		for _, e := range u.Found {
			m.find(e)
		}
		maps.Copy(m.notes, u.Notes)
		m.job = append(m.job, u.Job...)
	}
	receipt.Queued += m.queued
	return receipt
}

func (m *Memory) updateHost(u Update) (current bool) {
	h := m.hosts[u.Host.Name]
	if h == nil || h.token != u.Token {
		return false
	}
	m.change(h, func() {
		h.Host = u.Host
		if u.Return {
			h.token, h.expires = 0, time.Time{}
		} else {
			h.lendFor(u.TTL)
		}
	})
	return true
}

func (m *Memory) finish(f Finish) {
	if r := m.byKey[f.Entry.Key]; r != nil {
		m.edit(r, func() {
			r.queued, r.Priority, r.Data, r.Previous = r.queued && r.Depth < f.Entry.Depth, f.Entry.Priority, f.Entry.Data, nil
			if f.Record.Data != nil || f.Record.Facts != nil {
				f.Record.Key, f.Record.Host = "", ""
				r.Previous = &f.Record
			}
		})
	}
}

// forget leaves an empty row in its place by age.
func (m *Memory) forget(key string) {
	if r := m.byKey[key]; r != nil {
		m.edit(r, func() { r.queued, r.Entry = false, Entry{} })
		delete(m.byKey, key)
	}
}

func (m *Memory) find(e Entry) {
	if r := m.row(e); e.Depth < r.Depth || r.queued && e.Priority > r.Priority {
		m.edit(r, func() { r.queued, r.Depth, r.Priority = true, min(r.Depth, e.Depth), max(r.Priority, e.Priority) })
	}
}

// row returns the entry's row, which it adds and queues if the key is new.
func (m *Memory) row(e Entry) *row {
	r := m.byKey[e.Key]
	if r == nil {
		m.host(e.Host)
		e.Previous = nil
		r = &row{Entry: e, age: len(m.rows)}
		m.rows, m.byKey[e.Key] = append(m.rows, r), r
		m.edit(r, func() { r.queued = true })
	}
	return r
}

// Reopen implements [Store].
func (m *Memory) Reopen(_ context.Context, how Reopening) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range m.rows {
		if r.Previous != nil && (r.Previous.Retry || how.All) {
			record := *r.Previous
			record.Open = record.Open || record.Retry || how.Open
			m.edit(r, func() { r.queued, r.Previous = true, &record })
		}
	}
	for _, h := range m.hosts {
		if h.token == 0 {
			m.change(h, func() { h.Wake, h.Parked = h.NotBefore, h.Parked && time.Until(h.NotBefore) > how.Near })
		}
	}
	return nil
}
