package schedule

import (
	"context"
	"fmt"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/stored"
)

type countingStore struct {
	frontier.Memory
	rounds int
}

func (s *countingStore) Lease(ctx context.Context, ask frontier.Ask) (frontier.Offer, error) {
	s.rounds++
	return s.Memory.Lease(ctx, ask)
}

// A pacedCrawl takes 50 ms for one entry of a lease, and has the host rest for a second.
type pacedCrawl struct{ t *testing.T }

func (pacedCrawl) IsBehind() bool                     { return false }
func (pacedCrawl) ReadJob(context.Context, int) error { return nil }
func (pacedCrawl) Amendments() [][]byte               { return nil }

func (c pacedCrawl) Work(_ context.Context, host *Host, entries []frontier.Entry) {
	if off := time.Since(host.Pace.State().NotBefore); off != 0 {
		c.t.Errorf("the work on %s began %s after its time", host.Name(), off)
	}
	time.Sleep(50 * time.Millisecond)
	host.stateMu.Lock()
	host.Pace = pace.NewHost(host.scheduler.Policy, stored.Pace{NotBefore: time.Now().Add(time.Second)})
	host.stateMu.Unlock()
	host.Add(&Result{Done: []frontier.Finish{{Entry: entries[0]}}})
}

func TestABusySchedulerMakesFewRoundsAndDelaysNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const hosts, pages = 500, 4
		ctx, store := t.Context(), &countingStore{}
		for n := range hosts {
			host := frontier.Host{Name: fmt.Sprint(n), NotBefore: time.Now().Add(time.Duration(n) * 2 * time.Millisecond)}
			offer, _ := store.Memory.Lease(ctx, frontier.Ask{Borrow: []frontier.Host{host}, TTL: time.Hour})
			update := frontier.Update{Token: offer.Borrowed[0].Token, Host: host, Return: true}
			for page := range pages {
				update.Found = append(update.Found, frontier.Entry{Key: fmt.Sprint(n, "/", page), Host: host.Name})
			}
			_, _ = store.Commit(ctx, []frontier.Update{update})
		}
		s := New(Settings{Store: store, Policy: pace.Policy{MaxWait: time.Hour}, TTL: time.Minute, Workers: 128, Logger: slog.Default()})
		s.Open()
		if err := s.Run(ctx, ctx, ctx, pacedCrawl{t}); err != nil {
			t.Fatal(err)
		}
		if done := -s.Activity().Queued; done != hosts*pages || store.rounds > done/10 {
			t.Errorf("%d entries took %d rounds", done, store.rounds)
		}
	})
}
