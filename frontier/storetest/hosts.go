package storetest

import (
	"math"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
)

func hence(d time.Duration) time.Time { return time.Now().Add(d) }

var hostChecks = map[string]func(*trial){
	"hosts are lent longest due first, and no more than asked": func(t *trial) {
		t.setHosts(
			frontier.Host{Name: "c", NotBefore: hence(-long)},
			frontier.Host{Name: "a", NotBefore: hence(-4 * long)},
			frontier.Host{Name: "b", NotBefore: hence(-9 * long), Wake: hence(-2 * long)},
			frontier.Host{Name: "later", NotBefore: hence(long / 2)},
		)
		t.add(entries("new/")...)
		offer := t.lease(0)
		t.equal("lent for none", hostsOf(offer), "")
		t.equal("next", offer.Next.Name, "a")
		offer = t.lease(2)
		t.equal("lent first", hostsOf(offer), "a b")
		t.equal("next after those", offer.Next.Name, "c")
		offer = t.lease(math.MaxInt)
		t.equal("lent then", hostsOf(offer), "c new")
		t.equal("next at last", offer.Next.Name, "later")
	},

	"a host is due at the later of its two times": func(t *trial) {
		early, late := hence(long), hence(2*long)
		t.setHosts(frontier.Host{Name: "paced", NotBefore: late, Wake: early}, frontier.Host{Name: "resting", Wake: early, Why: "tired"})
		offer := t.lease(2)
		t.equal("lent", hostsOf(offer), "")
		t.equal("next", offer.Next.Name+" "+offer.Next.Why, "resting tired")
		t.at("its wake", offer.Next.Wake, early)
		t.at("the other's wake", t.queues()["paced"].Host.Wake, late)
	},

	"a host is never lent before its time": func(t *trial) {
		t.add(entries("a/")...)
		update := giveBack(t.only())
		for range 3 {
			update.Host.NotBefore = hence(short)
			t.apply(update)
			lease := t.await()
			t.at("the time of the lease", time.Now(), update.Host.NotBefore)
			t.equal("it is not yet due by the lease", lease.Host.NotBefore.After(time.Now()), false)
			update.Token = lease.Token
		}
	},

	"the longest waits do not wrap around": func(t *trial) {
		const centuries = 200 * 365 * 24 * time.Hour
		t.setHosts(frontier.Host{Name: "a", NotBefore: hence(math.MaxInt64)},
			frontier.Host{Name: "b", Wake: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)})
		t.setHosts(frontier.Host{Name: "c", Delay: math.MaxInt64})
		lease := t.only()
		for range 2 {
			t.equal("lent", hostsOf(t.lease(3)), "")
			for name, queue := range t.queues() {
				t.equal(name+" is due in centuries", time.Until(queue.Host.Wake) > centuries, true)
			}
			t.apply(frontier.Update{Token: lease.Token, Host: lease.Host, TTL: long})
		}
	},

	"a host's state travels with its lease": func(t *trial) {
		t.add(entries("a/")...)
		lease := t.only()
		t.equal("a new host", lease.Host, frontier.Host{Name: "a"})
		t.equal("the token is zero", lease.Token == 0, false)
		host := frontier.Host{
			Name: "a", NotBefore: hence(-long), Wake: hence(-long / 2), Delay: 1234567891, Why: "it's é", State: []byte{0, 1},
		}
		t.apply(frontier.Update{Token: lease.Token, Host: host, Return: true, Done: fetched(lease.Entries...)})
		t.equal("lent with no entries", hostsOf(t.lease(1)), "")
		t.add(entries("a/more")...)
		got := t.only().Host
		t.at("not before", got.NotBefore, host.NotBefore)
		host.NotBefore, host.Wake = got.NotBefore, time.Time{}
		t.equal("host", got, host)
	},

	"a lent host is due after its lease and the longer delay": func(t *trial) {
		t.setHosts(frontier.Host{Name: "quick", Delay: long}, frontier.Host{Name: "slow", Delay: 4 * long})
		began := time.Now()
		offer := t.ask(frontier.Ask{Hosts: 2, TTL: long, Delay: 2 * long, Holder: "me"})
		delays := map[string]time.Duration{}
		for _, lease := range offer.Leases {
			delays[lease.Host.Name] = lease.Host.Delay
		}
		t.equal("delays", delays, map[string]time.Duration{"quick": 2 * long, "slow": 4 * long})
		t.at("next", offer.Next.Wake, began.Add(3*long))
		t.at("the slow one", t.queues()["slow"].Host.Wake, began.Add(5*long))
		t.equal("holder", t.queues()["slow"].Holder, "me")
		t.equal("lent twice", hostsOf(t.lease(2)), "")
	},

	"a lease that ran out passes on one delay later, and only then goes stale": func(t *trial) {
		t.add(entries("a/")...)
		began := time.Now()
		first := t.ask(frontier.Ask{Hosts: 1, TTL: short, Delay: 2 * short, Holder: "first"}).Leases[0]
		second := t.await()
		t.at("the time of the second lease", time.Now(), began.Add(3*short))
		t.equal("its entries", second.Entries, first.Entries)
		t.equal("its delay", second.Host.Delay, 2*short)
		t.equal("stale", t.commit(giveBack(first), frontier.Update{Token: second.Token, Host: second.Host, TTL: short}).Stale,
			[]bool{true, false})

		time.Sleep(4 * short)
		t.equal("holder after it ran out", t.queues()["a"].Holder, "")
		began = time.Now()
		second.Host.Delay = long
		t.apply(frontier.Update{Token: second.Token, Host: second.Host, TTL: long})
		t.equal("holder after a late renewal", t.queues()["a"].Holder, "tester")
		t.at("due", t.lease(1).Next.Wake, began.Add(2*long))
	},

	"a pause outlasts the lease that stored it": func(t *trial) {
		t.add(entries("a/")...)
		lease := t.only()
		lease.Host.NotBefore = hence(long)
		t.apply(frontier.Update{Token: lease.Token, Host: lease.Host, TTL: time.Millisecond})
		time.Sleep(short)
		offer := t.lease(1)
		t.equal("lent", hostsOf(offer), "")
		t.at("due", offer.Next.Wake, lease.Host.NotBefore)
	},

	"a stale update is refused whole, and alone": func(t *trial) {
		t.add(entries("a/")...)
		lease := t.only()
		stale := frontier.Update{
			Token: lease.Token, Host: frontier.Host{Name: "a", Why: "stale", Parked: true}, Return: true,
			Done: fetched(lease.Entries...), Again: entries("b/"), Found: entries("c/"), Notes: map[string][]byte{"n": {1}},
			Job: [][]byte{{1}},
		}
		unknown := frontier.Update{Token: lease.Token, Host: frontier.Host{Name: "unknown"}}
		receipt := t.commit(giveBack(lease), stale, unknown, frontier.Update{Found: entries("a/2")})
		t.equal("receipt", receipt, frontier.Receipt{Stale: []bool{false, true, true, false}, Queued: 1})
		t.equal("what it left", len(t.records(everything))+len(t.note("n"))+len(t.job(0)), 0)
		t.equal("holder", t.queues()["a"].Holder, "")
		again := t.only()
		t.equal("host", again.Host, frontier.Host{Name: "a"})
		t.equal("stale once lent again", t.commit(stale).Stale, []bool{true})
	},

	"an update without a token leaves the host alone": func(t *trial) {
		t.add(entries("a/")...)
		lease := t.only()
		t.apply(frontier.Update{Host: frontier.Host{Name: "a", Parked: true}, Return: true})
		t.equal("parked", t.queues()["a"].Host.Parked, false)
		t.apply(giveBack(lease))
	},

	"parked hosts are lent last, and only while other work remains": func(t *trial) {
		t.setHosts(frontier.Host{Name: "parked", Parked: true, NotBefore: hence(-long)},
			frontier.Host{Name: "later", Parked: true, Wake: hence(long)})
		t.equal("offer with parked hosts only", t.lease(9), frontier.Offer{})
		t.add(entries("a/")...)
		offer := t.lease(1)
		t.equal("lent first", hostsOf(offer), "a")
		parked := t.only()
		t.equal("lent while the other is lent", parked.Host.Name, "parked")
		t.equal("still parked", parked.Host.Parked, true)
		t.commit(giveBack(parked), giveBack(offer.Leases[0]))
		offer = t.lease(9)
		t.equal("lent together", hostsOf(offer), "a parked")
		t.equal("next", offer.Next.Name, "a")
		t.commit(giveBack(offer.Leases[0]), giveBack(offer.Leases[1]), frontier.Update{Done: fetched(entries("a/")...)})
		t.equal("offer at the end", t.lease(9), frontier.Offer{})
	},

	"reopening drops wakes and unparks near hosts, but keeps paces and leases": func(t *trial) {
		near, far := hence(long), hence(3*long)
		t.setHosts(
			frontier.Host{Name: "resting", Wake: far}, frontier.Host{Name: "parked", Parked: true, Wake: far},
			frontier.Host{Name: "near", Parked: true, NotBefore: near, Wake: far}, frontier.Host{Name: "far", Parked: true, NotBefore: far},
		)
		t.add(entries("lent/")...)
		lent := t.only()
		lent.Host.Parked = true
		t.apply(frontier.Update{Token: lent.Token, Host: lent.Host, TTL: long})

		t.reopen(frontier.Reopening{Near: 2 * long})
		queues := t.queues()
		for name, parked := range map[string]bool{"resting": false, "parked": false, "near": false, "far": true, "lent": true} {
			t.equal(name+" is parked", queues[name].Host.Parked, parked)
		}
		t.at("near", queues["near"].Host.Wake, near)
		t.at("far", queues["far"].Host.Wake, far)
		t.at("lent", queues["lent"].Host.Wake, near)
		t.equal("hosts due", len(t.lease(9).Leases), 2)
		t.apply(giveBack(lent))
	},
}
