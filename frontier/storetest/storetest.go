// Package storetest holds a [frontier.Store] to its contract.
package storetest

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
)

// Run runs the whole suite as parallel subtests of t. Each calls open, which must return a new, empty store.
//
// A store may give a time back up to a minute later than it was given, and never sooner.
func Run(t *testing.T, open func(t *testing.T) frontier.Store) {
	for _, checks := range []map[string]func(*trial){entryChecks, hostChecks, readChecks, concurrentChecks, modelChecks, roundChecks} {
		for name, check := range checks {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				check(&trial{t, open(t)})
			})
		}
	}
}

const (
	// slack is how much later a time may come back.
	slack = time.Minute
	// long outlasts any test, and short is waited out.
	long, short = time.Hour, 50 * time.Millisecond
)

// A trial is a store under test. Its methods end the test on an error.
type trial struct {
	*testing.T
	store frontier.Store
}

// entry returns an entry whose host is its key up to the first slash.
func entry(key string, depth, priority int) frontier.Entry {
	host, _, _ := strings.Cut(key, "/")
	return frontier.Entry{Key: key, Host: host, URL: key, Depth: depth, Priority: priority}
}

func entries(keys ...string) (list []frontier.Entry) {
	for _, key := range keys {
		list = append(list, entry(key, 1, 0))
	}
	return list
}

func keysOf(list []frontier.Entry) (keys []string) {
	for _, e := range list {
		keys = append(keys, e.Key)
	}
	return keys
}

func hostsOf(offer frontier.Offer) string {
	var names []string
	for _, lease := range offer.Leases {
		names = append(names, lease.Host.Name)
	}
	return strings.Join(names, " ")
}

// fetched finishes entries with records that hold their keys.
func fetched(list ...frontier.Entry) (done []frontier.Finish) {
	for _, e := range list {
		done = append(done, frontier.Finish{Entry: e, Record: frontier.Record{Outcome: "fetched", Data: []byte(e.Key)}})
	}
	return done
}

// brief returns a record as a lease holds it.
func brief(r frontier.Record) *frontier.Record {
	return &frontier.Record{Outcome: r.Outcome, Open: r.Open, Retry: r.Retry}
}

func giveBack(lease frontier.Lease) frontier.Update {
	return frontier.Update{Token: lease.Token, Host: lease.Host, Return: true}
}

func (t *trial) must(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// equal tells nil from empty.
func (t *trial) equal(what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %.2000s\nwant %.2000s", what, fmt.Sprintf("%#v", got), fmt.Sprintf("%#v", want))
	}
}

func (t *trial) at(what string, got, want time.Time) {
	t.Helper()
	if got.Before(want) || got.After(want.Add(slack)) {
		t.Fatalf("%s is %v, want %v or a little later", what, got, want)
	}
}

func (t *trial) commit(updates ...frontier.Update) frontier.Receipt {
	t.Helper()
	receipt, err := t.store.Commit(t.Context(), updates)
	t.must(err)
	t.equal("verdicts in the receipt", len(receipt.Stale), len(updates))
	return receipt
}

// apply commits an update that must be accepted, and returns how the number of queued entries changed.
func (t *trial) apply(update frontier.Update) int {
	t.Helper()
	receipt := t.commit(update)
	t.equal("stale", receipt.Stale[0], false)
	return receipt.Queued
}

func (t *trial) add(list ...frontier.Entry) int {
	t.Helper()
	return t.apply(frontier.Update{Found: list})
}

func (t *trial) ask(ask frontier.Ask) frontier.Offer {
	t.Helper()
	offer, err := t.store.Lease(t.Context(), ask)
	t.must(err)
	return offer
}

func (t *trial) lease(hosts int) frontier.Offer {
	t.Helper()
	return t.ask(frontier.Ask{Hosts: hosts, TTL: long, Holder: "tester"})
}

// only leases the one host that is due.
func (t *trial) only() frontier.Lease {
	t.Helper()
	offer := t.lease(100)
	t.equal("hosts lent", len(offer.Leases), 1)
	return offer.Leases[0]
}

// await leases a host as soon as one is due.
func (t *trial) await() frontier.Lease {
	t.Helper()
	for deadline := time.Now().Add(slack); time.Now().Before(deadline); time.Sleep(short / 10) {
		if offer := t.lease(1); len(offer.Leases) > 0 {
			return offer.Leases[0]
		}
	}
	t.Fatal("no host fell due")
	return frontier.Lease{}
}

// head returns the front of the one queue that is due, and leaves it there.
func (t *trial) head() []frontier.Entry {
	t.Helper()
	lease := t.only()
	t.apply(giveBack(lease))
	return lease.Entries
}

// setHosts makes each host with one entry, and gives it its state. No other host may be due.
func (t *trial) setHosts(hosts ...frontier.Host) {
	t.Helper()
	var updates []frontier.Update
	for _, host := range hosts {
		t.add(entries(host.Name + "/")...)
		updates = append(updates, frontier.Update{Token: t.only().Token, Host: host, Return: true})
	}
	t.equal("some update is stale", slices.Contains(t.commit(updates...).Stale, true), false)
}

func (t *trial) reopen(how frontier.Reopening) {
	t.Helper()
	t.must(t.store.Reopen(t.Context(), how))
}

func (t *trial) note(key string) []byte {
	t.Helper()
	value, err := t.store.Note(t.Context(), key)
	t.must(err)
	return value
}

func (t *trial) job(from int) [][]byte {
	t.Helper()
	amendments, err := t.store.Job(t.Context(), from)
	t.must(err)
	return append([][]byte(nil), amendments...)
}

func (t *trial) count() map[string]int {
	t.Helper()
	counts, err := t.store.Count(t.Context())
	t.must(err)
	if len(counts) == 0 {
		return nil
	}
	return counts
}

var everything = frontier.Filter{Facts: true, Bodies: true}

func (t *trial) records(filter frontier.Filter) []frontier.Record {
	t.Helper()
	return collect(t, t.store.Records(t.Context(), filter))
}

func (t *trial) queues() map[string]frontier.Queue {
	t.Helper()
	list, byName := collect(t, t.store.Queues(t.Context())), map[string]frontier.Queue{}
	for _, queue := range list {
		byName[queue.Host.Name] = queue
	}
	t.equal("distinct queues", len(byName), len(list))
	return byName
}

func collect[T any](t *trial, items iter.Seq2[T, error]) (list []T) {
	t.Helper()
	for item, err := range items {
		t.must(err)
		list = append(list, item)
	}
	return list
}
