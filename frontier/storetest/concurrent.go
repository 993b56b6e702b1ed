package storetest

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mannerbot/mannerbot/frontier"
)

const webHosts, webPages, workers = 7, 300, 4

var concurrentChecks = map[string]func(*trial){
	"workers share a crawl": func(t *trial) {
		crawl := &sharedCrawl{store: t.store}
		crawl.queued.Add(int64(t.add(webPage(0))))
		group, ctx := errgroup.WithContext(t.Context())
		for range workers {
			group.Go(func() error { return crawl.work(ctx) })
		}
		t.must(group.Wait())
		t.equal("pages handled", crawl.handled.Load(), int64(webPages))
		t.equal("records", t.count(), map[string]int{"fetched": webPages})
		t.equal("queued by the receipts", crawl.queued.Load(), int64(0))
		t.equal("queues", len(t.queues()), 0)
		t.equal("amendments", int64(len(t.job(0))), crawl.commits.Load())
	},

	"a commit is seen whole or not at all": func(t *trial) {
		group, ctx := errgroup.WithContext(t.Context())
		for worker := range workers {
			group.Go(func() error {
				for i := range 20 {
					pair := entries(fmt.Sprint("a/", worker, "/", i), fmt.Sprint("b/", worker, "/", i))
					done := fetched(pair...)
					done[1].Record.Outcome = "twin"
					if _, err := t.store.Commit(ctx, []frontier.Update{{Found: pair}, {Done: done[:1]}, {Done: done[1:]}}); err != nil {
						return err
					}
					if counts, err := t.store.Count(ctx); err != nil || counts["fetched"] != counts["twin"] {
						return errors.Join(err, fmt.Errorf("the counts are %v", counts))
					}
				}
				return nil
			})
		}
		t.must(group.Wait())
		t.equal("counts", t.count(), map[string]int{"fetched": 20 * workers, "twin": 20 * workers})
	},
}

func webPage(n int) frontier.Entry {
	e := entry(fmt.Sprint(n%webHosts, "/", n), 1, 0)
	e.Data = []byte{byte(n >> 8), byte(n)}
	return e
}

// A sharedCrawl walks a web whose hosts all link to each other, so that commits cross in every order.
type sharedCrawl struct {
	store                    frontier.Store
	lent                     sync.Map
	handled, queued, commits atomic.Int64
}

func (c *sharedCrawl) work(ctx context.Context) error {
	for ctx.Err() == nil {
		offer, err := c.store.Lease(ctx, frontier.Ask{Hosts: 2, TTL: long})
		if err != nil {
			return err
		}
		if offer.Next == nil {
			if n := c.handled.Load(); n != webPages {
				return fmt.Errorf("the crawl is over after %d pages", n)
			}
			return nil
		}
		if len(offer.Leases) == 0 {
			time.Sleep(time.Millisecond)
		} else if err := c.handle(ctx, offer.Leases); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (c *sharedCrawl) handle(ctx context.Context, leases []frontier.Lease) error {
	var updates []frontier.Update
	for _, lease := range leases {
		if _, taken := c.lent.LoadOrStore(lease.Host.Name, true); taken {
			return fmt.Errorf("host %s is lent twice", lease.Host.Name)
		}
		update := giveBack(lease)
		update.Done, update.Notes = fetched(lease.Entries[:min(len(lease.Entries), 3)]...), map[string][]byte{}
		for _, f := range update.Done {
			n := int(f.Entry.Data[0])<<8 | int(f.Entry.Data[1])
			for _, link := range []int{2*n + 1, 2*n + 2, 13 * n} {
				update.Found = append(update.Found, webPage(link%webPages))
				update.Notes[fmt.Sprint(link%5)] = f.Entry.Data
			}
			c.handled.Add(1)
		}
		updates = append(updates, update)
	}
	// As a process does when it joins.
	if err := c.store.Reopen(ctx, frontier.Reopening{}); err != nil {
		return err
	}
	for _, lease := range leases {
		c.lent.Delete(lease.Host.Name)
	}
	receipt, err := c.store.Commit(ctx, append(updates, frontier.Update{Job: [][]byte{{1}}}))
	c.queued.Add(int64(receipt.Queued))
	c.commits.Add(1)
	return err
}
