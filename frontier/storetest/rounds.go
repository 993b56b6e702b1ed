package storetest

import (
	"slices"
	"strings"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
)

var roundChecks = map[string]func(*trial){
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
	"a round commits, then leases, then borrows": func(t *trial) {
		t.add(entries("a/1", "a/2")...)
		first := t.only()
		update := giveBack(first)
		update.Done, update.Job = fetched(first.Entries[0]), [][]byte{{1}}
		offer := t.ask(frontier.Ask{
			Updates: []frontier.Update{update, giveBack(first)}, Hosts: 9, Borrow: []frontier.Host{{Name: "a"}, {Name: "b"}}, TTL: long,
		})
		t.equal("receipt", offer.Receipt, frontier.Receipt{Stale: []bool{false, true}, Queued: -1})
		t.equal("length of the job", offer.JobLength, 1)
		t.equal("hosts lent", hostsOf(offer), "a")
		t.equal("entries", keysOf(offer.Leases[0].Entries), []string{"a/2"})
		t.equal("hosts borrowed", hostsOf(frontier.Offer{Leases: offer.Borrowed}), "b")

		again := t.ask(frontier.Ask{Updates: []frontier.Update{giveBack(offer.Leases[0])}, Borrow: []frontier.Host{{Name: "a"}}, TTL: long})
		t.equal("hosts borrowed as they are returned", len(again.Borrowed), 1)
		t.equal("the next host is due after its lease", time.Until(again.Next.Wake) > long/2, true)
	},
	"a host is lent ahead of its time, unless somebody has it": func(t *trial) {
		soon := hence(long)
		t.setHosts(frontier.Host{Name: "paced", NotBefore: soon}, frontier.Host{Name: "later", NotBefore: hence(9 * long)},
			frontier.Host{Name: "waiting", Wake: soon.Add(long)})
		t.add(entries("due/")...)
		offer := t.ask(frontier.Ask{Hosts: 9, Ahead: 3 * long, TTL: 4 * long})
		t.equal("hosts lent", hostsOf(offer), "due paced waiting")
		t.equal("the due host's time", offer.Leases[0].Due, time.Time{})
		t.at("the paced host's time", offer.Leases[1].Due, soon)
		t.at("the waiting host's time", offer.Leases[2].Due, soon.Add(long))
		t.equal("hosts lent again", hostsOf(t.ask(frontier.Ask{Hosts: 9, Ahead: 5 * long, TTL: long})), "")
	},
}

// borrow asks for hosts with a short delay, and returns the leases by name.
func (t *trial) borrow(ttl time.Duration, names ...string) []frontier.Lease {
	t.Helper()
	var hosts []frontier.Host
	for _, name := range names {
		hosts = append(hosts, frontier.Host{Name: name, Delay: short})
	}
	leases := t.ask(frontier.Ask{Borrow: hosts, TTL: ttl, Holder: "tester"}).Borrowed
	slices.SortFunc(leases, func(a, b frontier.Lease) int { return strings.Compare(a.Host.Name, b.Host.Name) })
	return leases
}
