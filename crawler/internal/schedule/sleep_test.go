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

// A slowCrawl takes two seconds for an entry.
type slowCrawl struct {
	pacedCrawl
	most *int32
}

func (c slowCrawl) Work(_ context.Context, host *Host, entries []frontier.Entry) {
	time.Sleep(2 * time.Second)
	host.Add(&Result{Done: []frontier.Finish{{Entry: entries[0]}}})
	host.scheduler.note(func(*Activity) { *c.most = max(*c.most, host.scheduler.unfinished.Load()) })
}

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

// storeOf returns a store whose hosts fall due one after another.
func storeOf(ctx context.Context, hosts, pages int, apart time.Duration) *countingStore {
	store := &countingStore{}
	for n := range hosts {
		host := frontier.Host{Name: fmt.Sprint(n), NotBefore: time.Now().Add(time.Duration(n) * apart)}
		offer, _ := store.Memory.Lease(ctx, frontier.Ask{Borrow: []frontier.Host{host}, TTL: time.Hour})
		update := frontier.Update{Token: offer.Borrowed[0].Token, Host: host, Return: true}
		for page := range pages {
			update.Found = append(update.Found, frontier.Entry{Key: fmt.Sprint(n, "/", page), Host: host.Name})
		}
		_, _ = store.Commit(ctx, []frontier.Update{update})
	}
	return store
}

func TestABusySchedulerMakesFewRoundsAndDelaysNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const hosts, pages = 500, 4
		ctx, store := t.Context(), storeOf(t.Context(), hosts, pages, 2*time.Millisecond)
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

func TestSlowWorkersLeaveOtherHostsToOtherProcesses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const workers = 16
		ctx, most := t.Context(), new(int32)
		s := New(Settings{Store: storeOf(ctx, 100, 1, 2*time.Millisecond), TTL: time.Minute, Workers: workers, Logger: slog.Default()})
		s.Policy.MaxWait = time.Hour
		s.Open()
		if err := s.Run(ctx, ctx, ctx, slowCrawl{most: most}); err != nil || *most < workers || *most > workers*5/4 {
			t.Errorf("%d workers had %d hosts: %v", workers, *most, err)
		}
	})
}
