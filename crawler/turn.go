package crawler

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/ticket"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// maxPendingBytes ends a turn whose work the loop is slow to take, so that pages cannot pile up.
const maxPendingBytes = 256 << 10

// hostState is what the store keeps for us with each host.
type hostState struct {
	Pace   pace.State `json:"pace"`
	Health health     `json:"health,omitzero"`
}

// A turn is the work under one lease. It never sleeps for its host: what is not due stays queued.
type turn struct {
	run    *run
	lease  frontier.Lease
	domain string
	pace   *pace.Host
	// deadline is when the lease runs out, by this process's monotonic clock.
	deadline atomic.Pointer[time.Time]
	// taken counts the entries that have been started.
	taken atomic.Int32
	// introduced are the rules whose delay and sitemaps were last taken in.
	introduced atomic.Pointer[robots.Rules]
	// returned belongs to the loop.
	returned bool

	// downloading guards notes, and is held during a robots.txt request so that there is only one.
	downloading sync.Mutex
	notes       map[string]*stored.Robots

	// mu guards the rest.
	mu sync.Mutex
	// pending and records are what the loop has not taken yet. Each visit adds to them in one step.
	pending      frontier.Update
	records      []*Record
	pendingBytes int
	// found has the least depth at which this turn has queued each key.
	found  map[string]int
	health health
	parked bool
	// rest is the earliest of the holds on the turn's entries. It becomes the host's if nothing else has moved.
	rest        *hold
	moved, over bool
	// storedPace is what the store knows, and committed when the loop last took anything.
	storedPace pace.State
	committed  time.Time
}

func (r *run) newTurn(lease frontier.Lease, deadline time.Time) (*turn, error) {
	var state hostState
	if err := stored.Decode(lease.Host.State, &state); err != nil {
		return nil, err
	}
	state.Pace.NotBefore = lease.Host.NotBefore
	t := &turn{
		run: r, lease: lease, domain: weburl.Domain(lease.Host.Name), pace: pace.NewHost(r.policy, state.Pace),
		health: state.Health, parked: lease.Host.Parked, found: map[string]int{}, storedPace: state.Pace, committed: time.Now(),
	}
	t.setDeadline(deadline)
	return t, nil
}

func (t *turn) setDeadline(deadline time.Time) { t.deadline.Store(&deadline) }

func (t *turn) leased() bool { return time.Now().Before(*t.deadline.Load()) }

// play handles the lease's entries in their order, several at once while the host has no gap to keep.
func (t *turn) play(ctx context.Context) {
	var lanes sync.WaitGroup
	// The first entry goes alone, because it may bring the rules that forbid an overlap.
	if t.step(ctx) && t.pace.State().Gap == 0 {
		for range min(t.run.policy.PerHost, len(t.lease.Entries)-1) - 1 {
			lanes.Go(func() {
				for t.step(ctx) {
				}
			})
		}
	}
	for t.step(ctx) {
	}
	lanes.Wait()
	t.mu.Lock()
	t.over = true
	t.mu.Unlock()
	t.run.call()
}

// step handles the next entry, and reports whether to go on.
func (t *turn) step(ctx context.Context) bool {
	t.run.slots <- struct{}{}
	defer func() { <-t.run.slots }()
	t.mu.Lock()
	full := t.pendingBytes > maxPendingBytes
	t.mu.Unlock()
	i := int(t.taken.Add(1)) - 1
	if i >= len(t.lease.Entries) || full || t.run.going.Err() != nil || !t.leased() {
		return false
	}
	switch err := t.handle(ctx, t.lease.Entries[i]); {
	case err == nil:
		return true
	case errors.Is(err, ticket.ErrNotDue):
		// The host's pace says when to go on. Entries that need no request can still be settled now.
		t.mu.Lock()
		t.moved = true
		t.mu.Unlock()
		return true
	case ctx.Err() == nil:
		t.run.fail(err)
	}
	return false
}
