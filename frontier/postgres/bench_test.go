package postgres_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/pgtest"
)

const benchHosts, knownLinks = 2000, 4

// A benchCrawl makes a crawl's calls with no crawler. Each page stores a record, and links to one new URL
// and to some known ones on its host, so the queue keeps its length.
type benchCrawl struct {
	store  frontier.Store
	urls   map[string]int // how many each host has
	random *rand.Rand
}

func (c *benchCrawl) link(host string, n int) frontier.Entry {
	url := fmt.Sprintf("https://%s/archive/2026/a-title-of-ordinary-length-%d", host, n)
	return frontier.Entry{Key: url, URL: url, Host: host, Depth: 3, Data: []byte(`{"from":"` + url + `"}`)}
}

func (c *benchCrawl) newLink(host string) frontier.Entry {
	c.urls[host]++
	return c.link(host, c.urls[host]-1)
}

func (c *benchCrawl) fill(b *testing.B, queued int) {
	for range queued / benchHosts {
		var update frontier.Update
		for host := range benchHosts {
			update.Found = append(update.Found, c.newLink(fmt.Sprintf("www.site-%d.test", host)))
		}
		_, err := c.store.Commit(b.Context(), []frontier.Update{update})
		must(b, err)
	}
}

// turn takes one page from each of that many hosts, as a crawl with a delay does.
func (c *benchCrawl) turn(b *testing.B, hosts int) {
	offer, err := c.store.Lease(b.Context(), frontier.Ask{Hosts: hosts, TTL: time.Minute, Delay: time.Second, Holder: "bench"})
	must(b, err)
	var updates []frontier.Update
	for _, lease := range offer.Leases {
		host := lease.Host
		host.NotBefore, host.State = time.Now(), make([]byte, 100)
		update := frontier.Update{
			Token: lease.Token, Host: host, Return: true, Found: []frontier.Entry{c.newLink(host.Name)},
			Done: []frontier.Finish{{Entry: lease.Entries[0], Record: frontier.Record{Outcome: "fetched", Data: make([]byte, 350)}}},
		}
		for range knownLinks {
			update.Found = append(update.Found, c.link(host.Name, c.random.IntN(c.urls[host.Name])))
		}
		updates = append(updates, update)
	}
	receipt, err := c.store.Commit(b.Context(), updates)
	must(b, err)
	if len(updates) != hosts || receipt.Queued != 0 || slices.Contains(receipt.Stale, true) {
		b.Fatalf("%d hosts were lent, and the receipt is %+v", len(updates), receipt)
	}
}

// BenchmarkPage measures what the server spends on a page, with its default settings. Run it with -benchtime 1x.
func BenchmarkPage(b *testing.B) {
	for _, queued := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint("queued=", queued), func(b *testing.B) {
			server := pgtest.Start(b, "fsync=on")
			number := func(b *testing.B, query string) (n float64) {
				execute(b, server.URL, "SELECT ("+query+")::float8", &n)
				return n
			}
			const logged, stored = "pg_current_wal_insert_lsn() - '0/0'", "pg_total_relation_size('mannerbot.entries')"
			crawl := &benchCrawl{open(b, server.URL, "bench"), map[string]int{}, rand.New(rand.NewPCG(1, 1))}
			crawl.fill(b, queued)
			execute(b, server.URL, "VACUUM ANALYZE")
			perURL := number(b, stored) / float64(queued)

			for _, size := range []struct{ hosts, pages int }{{64, 12_800}, {1, 3200}} {
				hosts, pages := size.hosts, size.pages
				b.Run(fmt.Sprint("hosts-a-commit=", hosts), func(b *testing.B) {
					execute(b, server.URL, "CHECKPOINT")
					cpu, wal, size := server.CPU(), number(b, logged), number(b, stored)
					for b.Loop() {
						for range pages / hosts {
							crawl.turn(b, hosts)
						}
					}
					n, worked := float64(b.N*pages), server.CPU()
					b.ReportMetric(float64((worked-cpu).Microseconds())/n, "db-µs/page")
					b.ReportMetric((number(b, logged)-wal)/n, "WAL-B/page")
					b.ReportMetric((number(b, stored)-size)/n, "table-B/page")
					b.ReportMetric(perURL, "table-B/queued")
					execute(b, server.URL, "VACUUM")
					b.ReportMetric(float64((server.CPU()-worked).Microseconds())/n, "vacuum-µs/page")
				})
			}
		})
	}
}
