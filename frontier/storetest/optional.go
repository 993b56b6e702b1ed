package storetest

import (
	"slices"
	"strings"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
)

// optionalChecks are each skipped for a store that lacks the interface.
var optionalChecks = map[string]func(*trial){
	"a borrowed host is nobody else's, and keeps its state": func(t *trial) {
		notBefore := time.Now().Add(long)
		t.setHosts(frontier.Host{Name: "later", NotBefore: notBefore, State: []byte("state")})
		t.add(entries("held/")...)
		t.only()
		t.add(entries("due/")...)

		leases := t.borrow(long, "due", "held", "later", "new")
		t.equal("hosts lent", hostsOf(frontier.Offer{Leases: leases}), "due later new")
		t.equal("entries", len(leases[0].Entries), 0)
		t.equal("state", string(leases[1].Host.State), "state")
		t.at("not before", leases[1].Host.NotBefore, notBefore)
		t.equal("delay", leases[2].Host.Delay, short)
		t.equal("hosts lent again", len(t.borrow(long, "due", "new"))+len(t.lease(9).Leases), 0)

		leases[2].Host.State = []byte("used")
		t.apply(giveBack(leases[2]))
		t.equal("state of the new host", string(t.borrow(long, "new")[0].Host.State), "used")
		t.apply(giveBack(leases[0]))
		t.equal("queue", keysOf(t.only().Entries), []string{"due/"})
	},
	"a borrowed host passes on after its lease and delay": func(t *trial) {
		began := time.Now()
		first := t.borrow(short, "a")[0]
		for len(t.borrow(long, "a")) == 0 {
			t.equal("it took too long", time.Since(began) > slack, false)
			time.Sleep(short / 10)
		}
		t.equal("it came too soon", time.Since(began) < 2*short, false)
		t.equal("stale", t.commit(giveBack(first)).Stale, []bool{true})
	},
	"an entry is read by its key": func(t *trial) {
		reader := optional[frontier.EntryReader](t)
		want := frontier.Entry{Key: "a/key", Host: "a", URL: "a/url", Depth: 2, Priority: 3, Data: []byte("data")}
		read := func(key string) *frontier.Entry {
			entry, err := reader.Entry(t.Context(), "a", key)
			t.must(err)
			return entry
		}
		t.add(want)
		t.equal("unknown entry", read("a/other"), (*frontier.Entry)(nil))
		t.equal("queued entry", read(want.Key), &want)

		record := frontier.Record{Outcome: "failed", Open: true, Retry: true, Data: []byte("d"), Facts: []byte("f"), Body: []byte("b")}
		t.apply(frontier.Update{Done: []frontier.Finish{{Entry: want, Record: record}}})
		want.Previous = &record
		t.equal("finished entry", read(want.Key), &want)

		t.reopen(frontier.Reopening{})
		brief := t.ask(frontier.Ask{Hosts: 1, TTL: long, Brief: true}).Leases[0].Entries[0].Previous
		t.equal("brief record", []any{brief.Outcome, brief.Open, brief.Retry}, []any{"failed", true, true})
	},
	"a raised format keeps the state": func(t *trial) {
		versioned := optional[frontier.Versioned](t)
		t.add(entries("a/")...)
		t.must(versioned.RaiseFormat(t.Context(), 2))
		t.must(versioned.RaiseFormat(t.Context(), 1))
		t.equal("queue", keysOf(t.only().Entries), []string{"a/"})
	},
}

func optional[T any](t *trial) T {
	t.Helper()
	store, ok := t.store.(T)
	if !ok {
		t.Skipf("the store is no %T", new(T))
	}
	return store
}

// borrow asks for hosts with a short delay, and returns the leases by name.
func (t *trial) borrow(ttl time.Duration, names ...string) []frontier.Lease {
	t.Helper()
	var hosts []frontier.Host
	for _, name := range names {
		hosts = append(hosts, frontier.Host{Name: name, Delay: short})
	}
	leases, err := optional[frontier.Borrower](t).Borrow(t.Context(), frontier.Ask{TTL: ttl, Holder: "tester"}, hosts)
	t.must(err)
	slices.SortFunc(leases, func(a, b frontier.Lease) int { return strings.Compare(a.Host.Name, b.Host.Name) })
	return leases
}
