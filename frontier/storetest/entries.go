package storetest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mannerbot/mannerbot/frontier"
)

var entryChecks = map[string]func(*trial){
	"entries are lent by priority, depth and age": func(t *trial) {
		t.add(entry("a/last", 0, math.MinInt32), entry("a/deep", math.MaxInt32, 0), entry("a/z", 1, 0), entry("a/m", 1, 0))
		t.add(entry("a/b", 1, 0), entry("a/shallow", 0, 0), entry("a/first", 9, math.MaxInt32))
		t.equal("order", keysOf(t.head()), []string{"a/first", "a/shallow", "a/z", "a/m", "a/b", "a/deep", "a/last"})
	},

	"a lease holds one batch, which stays queued": func(t *trial) {
		var all []frontier.Entry
		for i := range 100 {
			all = append(all, entry(fmt.Sprint("a/", i), 1, 0))
		}
		t.equal("queued", t.add(all...), 100)
		t.equal("batch", t.head(), all[:frontier.Host{}.Batch()])
		lease := t.ask(frontier.Ask{Hosts: 1, TTL: long, Delay: long}).Leases[0]
		t.equal("batch with a delay", lease.Entries, all[:lease.Host.Batch()])
		t.equal("queued while lent", t.queues()["a"].Entries, 100)
	},

	"a known key is not added again": func(t *trial) {
		first := frontier.Entry{Key: "a/", Host: "a", URL: "a/?first", Depth: 1, Data: []byte("first")}
		second := frontier.Entry{Key: "a/", Host: "a", URL: "a/?second", Depth: 2, Data: []byte("second")}
		t.equal("queued", t.add(first, second)+t.add(second), 1)
		t.equal("queue", t.head(), []frontier.Entry{first})
		t.equal("queued by finishing", t.apply(frontier.Update{Done: fetched(first)}), -1)
		t.equal("queued by finishing again", t.apply(frontier.Update{Done: fetched(first)}), 0)
		t.equal("queued once finished", t.add(first, second, entry("a/", 1, 5)), 0)
	},

	"a queued entry takes a smaller depth and a higher priority": func(t *trial) {
		t.add(entry("a/", 3, 1))
		t.equal("queued", t.add(entry("a/", 2, 0), entry("a/", 5, 4), entry("a/", 4, 2)), 0)
		t.equal("queue", t.head(), []frontier.Entry{entry("a/", 2, 4)})
	},

	"a finished entry that is found at a smaller depth is queued with its record": func(t *trial) {
		t.add(entry("a/", 3, 0))
		finished := entry("a/", 3, 7)
		finished.Data = []byte("new")
		record := frontier.Record{Outcome: "failed", Open: true, Retry: true, Data: []byte("d"), Facts: []byte("f"), Body: []byte("b")}
		t.apply(frontier.Update{Done: []frontier.Finish{{Entry: finished, Record: record}}})
		t.equal("queued", t.add(entry("a/", 2, 0)), 1)
		finished.Depth, finished.Previous = 2, brief(record)
		t.equal("queue", t.head(), []frontier.Entry{finished})
	},

	"an entry that is found at a smaller depth while lent stays queued": func(t *trial) {
		t.add(entry("a/", 3, 0))
		lease := t.only()
		t.add(entry("a/", 1, 0))
		update := giveBack(lease)
		update.Done = fetched(lease.Entries...)
		t.equal("queued", t.apply(update), 0)
		want := entry("a/", 1, 0)
		want.Previous = brief(update.Done[0].Record)
		t.equal("queue", t.head(), []frontier.Entry{want})
	},

	"again queues new, queued and finished entries of any host": func(t *trial) {
		t.add(entries("a/")...)
		update := giveBack(t.only())
		t.add(entry("b/finished", 1, 9), entry("b/queued", 1, 9))
		done := fetched(entry("b/finished", 1, 9))
		t.apply(frontier.Update{Done: done})
		update.Done, update.Again = fetched(entries("a/")...), []frontier.Entry{
			entry("b/queued", 5, -1), entry("b/new", 5, 0), entry("b/finished", 5, 1),
		}
		for i := range update.Again {
			update.Again[i].Data = []byte("again")
		}
		t.equal("queued", t.apply(update), 1)
		queued, added, finished := update.Again[0], update.Again[1], update.Again[2]
		queued.Depth, finished.Depth, finished.Previous = 1, 1, brief(done[0].Record)
		t.equal("queue", t.head(), []frontier.Entry{finished, added, queued})
	},

	"updates and their fields apply in order": func(t *trial) {
		t.add(entries("a/1", "a/2", "a/3")...)
		receipt := t.commit(
			frontier.Update{
				Done: fetched(entries("a/1")...), Again: []frontier.Entry{entry("a/1", 1, 2)}, Found: []frontier.Entry{entry("a/1", 1, 3)},
			},
			frontier.Update{Again: entries("a/2"), Found: entries("a/4"), Notes: map[string][]byte{"n": []byte("first")}},
			frontier.Update{Done: fetched(entries("a/2", "a/4")...), Notes: map[string][]byte{"n": []byte("last")}},
		)
		t.equal("queued", receipt.Queued, -1)
		head := t.head()
		t.equal("queue", keysOf(head), []string{"a/1", "a/3"})
		t.equal("priority", head[0].Priority, 3)
		t.equal("note", t.note("n"), []byte("last"))
	},

	"a forgotten entry is gone, and its key is new again": func(t *trial) {
		t.add(entries("a/finished", "a/queued", "a/just finished", "a/kept")...)
		t.apply(frontier.Update{Done: fetched(entries("a/finished")...)})
		t.equal("queued", t.apply(frontier.Update{
			Done: fetched(entries("a/just finished")...), Forget: entries("a/finished", "a/queued", "a/just finished", "a/unknown", "b/"),
		}), -2)
		gone, err := t.store.Entry(t.Context(), "a", "a/finished")
		t.must(err)
		t.equal("entry", gone, (*frontier.Entry)(nil))
		t.equal("records", len(t.records(everything))+len(t.count()), 0)
		t.equal("queued by finishing", t.apply(frontier.Update{Done: fetched(entries("a/queued")...)}), 0)
		t.equal("queued anew", t.apply(frontier.Update{Forget: entries("a/kept"), Found: entries("a/finished", "a/kept")}), 1)
		t.equal("queue", t.head(), entries("a/finished", "a/kept"))
	},

	"a record with neither data nor facts is none": func(t *trial) {
		t.add(entries("a/")...)
		t.apply(frontier.Update{Done: fetched(entries("a/")...)})
		t.apply(frontier.Update{Again: entries("a/")})
		none := frontier.Record{Outcome: "failed", Open: true, Retry: true, Body: []byte("b")}
		t.equal("queued", t.apply(frontier.Update{Done: []frontier.Finish{{Entry: entry("a/", 1, 0), Record: none}}}), -1)
		t.reopen(frontier.Reopening{All: true})
		t.equal("records", len(t.records(everything))+len(t.records(frontier.Filter{OnlyOpen: true})), 0)
		t.equal("outcomes", len(t.count()), 0)
		t.equal("queues", len(t.queues()), 0)
		t.apply(frontier.Update{Again: entries("a/")})
		t.equal("queue", t.head(), entries("a/"))
	},

	"names may be long and hold any text": func(t *trial) {
		// Random letters, which cannot be compressed into an index.
		letters, random := make([]byte, 8<<10), rand.New(rand.NewPCG(1, 1))
		for i := range letters {
			letters[i] = byte('a' + random.IntN(26))
		}
		host := string(letters)
		list := entries(host+"/1", host+"/2", host+"/a", host+"/A", host+"/a ", host+`/'"\%_{},();--`, host+"/é", host+"/e\u0301",
			host+"/😀")
		list[0].URL = ""
		t.equal("queued", t.add(list...)+t.add(list...), len(list))
		t.equal("queue", t.head(), list)
		t.apply(frontier.Update{Notes: map[string][]byte{host + "1": {1}, host + "2": {2}}})
		t.equal("notes", slices.Concat(t.note(host+"1"), t.note(host+"2")), []byte{1, 2})
	},

	"bytes come back as they were, nil or empty": func(t *trial) {
		for i, data := range [][]byte{nil, {}, {0, 0xff, '\\', '"', 0}} {
			e := entry(fmt.Sprint(i, "/"), 1, 0)
			e.Data = data
			t.apply(frontier.Update{Found: []frontier.Entry{e}, Notes: map[string][]byte{"n": {1}}})
			lease := t.only()
			t.equal("entry", lease.Entries, []frontier.Entry{e})

			record := frontier.Record{Data: data, Facts: []byte{}, Body: data}
			update := giveBack(lease)
			update.Host.State, update.Notes, update.Job = data, map[string][]byte{"n": data}, [][]byte{data}
			update.Done, update.Again = []frontier.Finish{{Entry: e, Record: record}}, []frontier.Entry{e}
			t.apply(update)
			lease, e.Previous = t.only(), brief(record)
			t.equal("finished entry", lease.Entries, []frontier.Entry{e})
			t.equal("state", lease.Host.State, data)
			record.Key, record.Host = e.Key, e.Host
			t.equal("record", t.records(everything)[i], record)
			t.equal("note", t.note("n"), data)
			t.equal("amendment", t.job(i), [][]byte{data})
		}
	},

	"reopening queues what says retry, or all": func(t *trial) {
		t.add(entries("a/retry", "a/plain", "a/open", "a/none")...)
		done := fetched(entries("a/retry", "a/plain", "a/open", "a/none")...)
		done[0].Record.Retry, done[2].Record.Open, done[3].Record = true, true, frontier.Record{}
		for _, c := range []struct {
			how    frontier.Reopening
			queued []string
			open   []bool
		}{
			{frontier.Reopening{}, []string{"a/retry"}, []bool{true, false, true}},
			{frontier.Reopening{Open: true}, []string{"a/retry"}, []bool{true, false, true}},
			{frontier.Reopening{All: true}, []string{"a/retry", "a/plain", "a/open"}, []bool{true, false, true}},
			{frontier.Reopening{All: true, Open: true}, []string{"a/retry", "a/plain", "a/open"}, []bool{true, true, true}},
		} {
			t.apply(frontier.Update{Done: done})
			t.reopen(c.how)
			t.reopen(c.how)
			var open []bool
			for _, record := range t.records(everything) {
				open = append(open, record.Open)
			}
			t.equal(fmt.Sprintf("open after %+v", c.how), open, c.open)
			t.equal(fmt.Sprintf("queue after %+v", c.how), keysOf(t.head()), c.queued)
			t.equal("its length", t.queues()["a"].Entries, len(c.queued))
		}
	},
}
