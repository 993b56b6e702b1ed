package storetest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
)

var modelChecks = map[string]func(*trial){
	"random calls agree with Memory, seed 1": func(t *trial) { compare(t, 1) },
	"random calls agree with Memory, seed 2": func(t *trial) { compare(t, 2) },
}

// A model makes the same random calls on a store and on a [frontier.Memory].
// Every time in it is hours away, so that no answer depends on how fast the calls are.
type model struct {
	*rand.Rand
	store, memory *trial
	// recent are the latest leases, stale or not, each with the two stores' tokens.
	recent [][2]frontier.Lease
}

func compare(t *trial, seed uint64) {
	m := &model{Rand: rand.New(rand.NewPCG(seed, seed)), store: t, memory: &trial{t.T, &frontier.Memory{}}}
	for step := range 200 {
		switch n := m.IntN(10); {
		case n < 3:
			m.lease()
		case n < 9:
			m.commit()
		default:
			how := frontier.Reopening{Near: m.hours() + long/2, All: m.IntN(4) == 0, Open: m.coin()}
			m.store.reopen(how)
			m.memory.reopen(how)
		}
		filter, note := frontier.Filter{OnlyOpen: m.IntN(4) == 0, Facts: m.coin(), Bodies: m.coin()}, fmt.Sprint(m.IntN(3))
		t.equal(fmt.Sprint("records after step ", step), m.store.records(filter), m.memory.records(filter))
		t.equal(fmt.Sprint("queues after step ", step), roughQueues(m.store), roughQueues(m.memory))
		t.equal(fmt.Sprint("note after step ", step), m.store.note(note), m.memory.note(note))
		t.equal(fmt.Sprint("counts after step ", step), m.store.count(), m.memory.count())
	}
	t.equal("job", m.store.job(0), m.memory.job(0))
}

func (m *model) coin() bool           { return m.IntN(2) == 0 }
func (m *model) hours() time.Duration { return time.Duration(m.IntN(3)) * long }
func (m *model) bytes() []byte {
	return [][]byte{nil, {}, {byte(m.Int())}, {0, byte(m.Int())}}[m.IntN(4)]
}

func (m *model) time() time.Time {
	return []time.Time{{}, {}, hence(-long), hence(-long), hence(long), hence(2 * long)}[m.IntN(6)]
}

func (m *model) entries(most int) (list []frontier.Entry) {
	for range m.IntN(most + 1) {
		e := entry(fmt.Sprint(m.IntN(12), "/", m.IntN(6)), m.IntN(5), m.IntN(3)-1)
		e.URL, e.Data = e.Key+[]string{"", "?"}[m.IntN(2)], m.bytes()
		list = append(list, e)
	}
	return list
}

// rough keeps only how many hours ahead a time is.
func rough(t time.Time) time.Time {
	return time.Time{}.Add(max(time.Until(t).Round(long), 0))
}

func roughQueues(t *trial) map[string]frontier.Queue {
	queues := t.queues()
	for name, queue := range queues {
		queue.Host.NotBefore, queue.Host.Wake = rough(queue.Host.NotBefore), rough(queue.Host.Wake)
		queues[name] = queue
	}
	return queues
}

// lease asks for every due host, since those that fell due in one commit have no order.
func (m *model) lease() {
	ask := frontier.Ask{Hosts: 99, TTL: long + m.hours(), Delay: m.hours(), Holder: fmt.Sprint("holder ", m.IntN(3))}
	got, want := m.store.ask(ask), m.memory.ask(ask)
	for _, offer := range []*frontier.Offer{&got, &want} {
		slices.SortFunc(offer.Leases, func(a, b frontier.Lease) int { return cmp.Compare(a.Host.Name, b.Host.Name) })
		if offer.Next != nil {
			offer.Next = &frontier.Host{Wake: rough(offer.Next.Wake)}
		}
	}
	m.store.equal("hosts lent", hostsOf(got), hostsOf(want))
	m.store.equal("next", got.Next, want.Next)
	m.store.equal("length of the job", got.JobLength, want.JobLength)
	for i := range got.Leases {
		a, b := got.Leases[i], want.Leases[i]
		a.Host.NotBefore, b.Host.NotBefore = rough(a.Host.NotBefore), rough(b.Host.NotBefore)
		m.store.equal("host", a.Host, b.Host)
		m.store.equal("entries", a.Entries, b.Entries)
		m.recent = append(m.recent, [2]frontier.Lease{a, b})
	}
}

func (m *model) commit() {
	var ours, theirs []frontier.Update
	for range 1 + m.IntN(3) {
		update := frontier.Update{Again: m.entries(1), Found: m.entries(3), Notes: map[string][]byte{fmt.Sprint(m.IntN(3)): m.bytes()}}
		if m.IntN(3) == 0 {
			update.Forget = m.entries(2)
		}
		if m.IntN(5) == 0 {
			update.Job = [][]byte{m.bytes()}
		}
		var leases [2]frontier.Lease
		if len(m.recent) > 0 && m.IntN(5) > 0 {
			i := m.IntN(len(m.recent))
			leases = m.recent[i]
			m.work(&update, leases[0])
			// Some leases that were given back are kept, to be used when they are stale.
			if update.Return && m.IntN(4) > 0 {
				m.recent = slices.Delete(m.recent, i, i+1)
			}
		}
		update.Token = leases[0].Token
		ours = append(ours, update)
		update.Token = leases[1].Token
		theirs = append(theirs, update)
	}
	m.store.equal("receipt", m.store.commit(ours...), m.memory.commit(theirs...))
}

func (m *model) work(update *frontier.Update, lease frontier.Lease) {
	update.TTL, update.Return = long+m.hours(), m.IntN(4) > 0
	update.Host = frontier.Host{
		Name: lease.Host.Name, NotBefore: m.time(), Wake: m.time(), Delay: m.hours(),
		Parked: m.IntN(4) == 0, Why: fmt.Sprint(m.IntN(9)), State: m.bytes(),
	}
	if m.IntN(8) > 0 {
		update.Host.NotBefore = time.Time{} // or soon no host would be due
	}
	for _, e := range lease.Entries[:m.IntN(len(lease.Entries)+1)] {
		e.Priority, e.Data = m.IntN(3)-1, m.bytes()
		update.Done = append(update.Done, frontier.Finish{Entry: e, Record: frontier.Record{
			Outcome: []string{"", "fetched", "failed"}[m.IntN(3)], Open: m.IntN(4) == 0, Retry: m.IntN(4) == 0,
			Data: m.bytes(), Facts: m.bytes(), Body: m.bytes(),
		}})
	}
}
