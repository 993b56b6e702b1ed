package storetest

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
)

var readChecks = map[string]func(*trial){
	"a new store is empty": func(t *trial) {
		t.reopen(frontier.Reopening{All: true})
		t.equal("queued by nothing", t.commit().Queued+t.apply(frontier.Update{}), 0)
		t.equal("offer", t.lease(1), frontier.Offer{})
		t.equal("note", t.note("n"), []byte(nil))
		t.equal("contents", len(t.job(0))+len(t.records(everything))+len(t.count())+len(t.queues()), 0)
	},

	"the job is its amendments in order": func(t *trial) {
		t.commit(frontier.Update{Job: [][]byte{{3}, {1}}}, frontier.Update{Job: [][]byte{{3}}})
		t.apply(frontier.Update{Job: [][]byte{{2}}})
		t.equal("all", t.job(0), [][]byte{{3}, {1}, {3}, {2}})
		t.equal("the last", t.job(3), [][]byte{{2}})
		t.equal("beyond the end", len(t.job(4))+len(t.job(99)), 0)
		t.equal("length", t.lease(0).JobLength, 4)
		t.add(entries("a/")...)
		t.equal("length with a lease", t.lease(1).JobLength, 4)
	},

	"records come in the order of finding, filtered and counted": func(t *trial) {
		t.add(entries("b/1", "a/2", "c/queued", "b/3")...)
		records := []frontier.Record{
			{Outcome: "fetched", Data: []byte("1"), Facts: []byte("f"), Body: []byte("b")},
			{Outcome: "fetched", Open: true, Data: []byte("2")},
			{Retry: true, Facts: []byte("3")},
		}
		t.apply(frontier.Update{
			Done: []frontier.Finish{
				{Entry: entry("a/2", 1, 0), Record: frontier.Record{Outcome: "replaced", Data: []byte("x"), Body: []byte("x")}},
			},
		})
		for i, key := range slices.Backward([]string{"b/1", "a/2", "b/3"}) {
			t.apply(frontier.Update{Done: []frontier.Finish{{Entry: entry(key, 1, 0), Record: records[i]}}})
			records[i].Key, records[i].Host = key, key[:1]
		}
		t.equal("all", t.records(everything), records)
		t.equal("open", t.records(frontier.Filter{OnlyOpen: true}), records[1:2])
		t.equal("with facts", t.records(frontier.Filter{Facts: true})[0],
			frontier.Record{Key: "b/1", Host: "b", Outcome: "fetched", Data: []byte("1"), Facts: []byte("f")})
		t.equal("with bodies", t.records(frontier.Filter{Bodies: true})[0],
			frontier.Record{Key: "b/1", Host: "b", Outcome: "fetched", Data: []byte("1"), Body: []byte("b")})
		t.equal("counts", t.count(), map[string]int{"fetched": 2})
	},

	"long reads are whole, can be cut short, and leave the store free": func(t *trial) {
		var all []frontier.Entry
		for i := range 1100 {
			all = append(all, entry(fmt.Sprint(i, "/"), 1, 0))
		}
		t.add(all...)
		t.equal("queues", len(t.queues()), len(all))
		for _, err := range t.store.Queues(t.Context()) {
			t.must(err)
			break
		}
		done := fetched(all...)
		for i := range 3 {
			done[1050+i].Record.Body = bytes.Repeat([]byte{byte(i)}, 3<<20)
		}
		t.apply(frontier.Update{Done: done})
		i := 0
		for record, err := range t.store.Records(t.Context(), everything) {
			t.must(err)
			t.equal("record", string(record.Data), all[i].Key)
			t.equal("its body is whole", bytes.Equal(record.Body, done[i].Record.Body), true)
			i++
			if i%500 == 1 {
				t.apply(frontier.Update{Notes: map[string][]byte{"n": record.Data}})
				t.equal("note", t.note("n"), record.Data)
			}
		}
		t.equal("records", i, len(all))
		for _, err := range t.store.Records(t.Context(), frontier.Filter{}) {
			t.must(err)
			break
		}
	},

	"an entry is read by its key": func(t *trial) {
		want := frontier.Entry{Key: "a/key", Host: "a", URL: "a/url", Depth: 2, Priority: 3, Data: []byte("data")}
		read := func(key string) *frontier.Entry {
			entry, err := t.store.Entry(t.Context(), "a", key)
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

	},

	"a large body is replaced and forgotten whole": func(t *trial) {
		e := entry("a/", 1, 0)
		t.add(e)
		for i, size := range []int{3<<20 + 1, 2 << 20, 1 << 20, 1<<20 + 1, 1 << 20, 5} {
			if i == 4 {
				t.apply(frontier.Update{Forget: entries("a/"), Found: entries("a/")})
			}
			done := fetched(e)
			done[0].Record.Body = make([]byte, size)
			_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(done[0].Record.Body)
			t.apply(frontier.Update{Done: done})
			read, err := t.store.Entry(t.Context(), e.Host, e.Key)
			t.must(err)
			t.equal("the entry's body is whole", bytes.Equal(read.Previous.Body, done[0].Record.Body), true)
			t.equal("the record's body is whole", bytes.Equal(t.records(everything)[0].Body, done[0].Record.Body), true)
		}
	},

	"queues are the hosts with entries, without their state": func(t *trial) {
		host := frontier.Host{Name: "a", NotBefore: hence(long), Delay: time.Second, Parked: true, Why: "down", State: []byte("s")}
		t.setHosts(host)
		t.add(entries("a/2", "done/")...)
		t.apply(frontier.Update{Done: fetched(entries("done/")...)})
		queues := t.queues()
		got := queues["a"].Host
		t.at("not before", got.NotBefore, host.NotBefore)
		t.at("wake", got.Wake, host.NotBefore)
		host.NotBefore, host.Wake, host.State = got.NotBefore, got.Wake, nil
		t.equal("queues", queues, map[string]frontier.Queue{"a": {Host: host, Entries: 2}})
	},
}
