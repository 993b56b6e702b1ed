package render

import (
	"context"
	"sync"
	"time"

	"github.com/chromedp/cdproto/network"
)

// traffic knows what a page waits for, and keeps the page's own time: that clock stands still while anything is being fetched.
type traffic struct {
	timeUp context.Context

	mu       sync.Mutex
	awaited  map[network.RequestID]bool // by the page's own account
	fetching int
	ended    bool
	fetches  sync.WaitGroup
	stir     context.CancelFunc // ends the context of the latest awaitLull

	alarm *time.Timer
	left  time.Duration // as of since
	since time.Time
}

func newTraffic(timeout time.Duration) *traffic {
	timeUp, ring := context.WithCancel(context.Background())
	return &traffic{
		timeUp: timeUp, awaited: map[network.RequestID]bool{}, stir: func() {},
		alarm: time.AfterFunc(timeout, ring), left: timeout, since: time.Now(),
	}
}

// awaitLull waits until no request is open. The context that it returns ends with the lull.
func (t *traffic) awaitLull(ctx context.Context) (context.Context, error) {
	for ctx.Err() == nil {
		unchanged, stir := context.WithCancel(ctx)
		t.mu.Lock()
		t.stir = stir
		quiet := t.fetching == 0 && len(t.awaited) == 0
		t.mu.Unlock()
		if quiet {
			return unchanged, nil
		}
		<-unchanged.Done()
	}
	return nil, ctx.Err()
}

func (t *traffic) endLull() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stir()
}

func (t *traffic) await(id network.RequestID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.awaited[id] = true
	t.stir()
}

func (t *traffic) arrive(id network.RequestID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.awaited[id] {
		delete(t.awaited, id)
		t.stir()
	}
}

// beginFetch reports false once the page has ended. Otherwise endFetch must follow.
func (t *traffic) beginFetch() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		return false
	}
	if t.fetching == 0 {
		t.alarm.Stop()
		t.left -= time.Since(t.since)
	}
	t.fetching++
	t.fetches.Add(1)
	t.stir()
	return true
}

func (t *traffic) endFetch() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.fetching--
	if t.fetching == 0 {
		t.since = time.Now()
		t.alarm.Reset(t.left)
	}
	t.fetches.Done()
	t.stir()
}

// end lets no fetch begin, and waits for those under way.
func (t *traffic) end() {
	t.mu.Lock()
	t.ended = true
	t.mu.Unlock()
	t.fetches.Wait()
	t.alarm.Stop()
}
