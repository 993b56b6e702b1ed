package crawler

import (
	"cmp"
	"context"
	"errors"
	"strings"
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

// hurry has a longer delay or a pause stored at once, so that a crash cannot forget it.
func (t *turn) hurry() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.paceIsNews() {
		t.run.call()
	}
}

func (t *turn) paceIsNews() bool {
	now := t.pace.State()
	return now.Asked != t.storedPace.Asked || now.Paused != "" && now.NotBefore.After(t.storedPace.NotBefore)
}

// take hands the loop what has been done, if there is a reason to commit it now.
func (t *turn) take() (update frontier.Update, records []*Record, ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.over && !t.paceIsNews() {
		age := time.Since(t.committed)
		if age < tick/2 || t.pendingBytes == 0 && age < t.run.Lease/3 {
			return update, nil, false
		}
	}
	update, records = t.pending, t.records
	t.pending, t.records, t.pendingBytes, t.committed = frontier.Update{}, nil, 0, time.Now()
	t.storedPace = t.pace.State()
	update.Token, update.TTL, update.Return, update.Host = t.lease.Token, t.run.Lease, t.over, t.host()
	return update, records, true
}

func (t *turn) host() frontier.Host {
	state := t.storedPace
	host := frontier.Host{
		Name: t.lease.Host.Name, NotBefore: state.NotBefore, Delay: state.Gap, Why: state.Why(), Parked: t.parked,
		State: stored.Encode(hostState{state, t.health}),
	}
	switch {
	case time.Until(state.NotBefore) > t.run.policy.MaxWait:
		host.Parked, host.Why = true, host.Why+", which is beyond the longest wait of "+t.run.policy.MaxWait.String()
	case t.rest != nil && (!t.moved || t.rest.wholeHost):
		if host.Wake, host.Parked = t.rest.until, t.parked || t.rest.park; host.Parked || host.Wake.After(host.NotBefore) {
			host.Why = cmp.Or(t.rest.why, host.Why)
		}
	case t.parked:
		host.Why = t.lease.Host.Why
	}
	host.Why = strings.ToValidUTF8(strings.ReplaceAll(host.Why, "\x00", ""), "?")
	if t.over && host.Parked && !t.lease.Host.Parked {
		t.run.Logger.Warn("the host is parked", "host", host.Name, "why", host.Why)
	}
	return host
}

// add gives the loop one step's work, all of which will be committed together. A record is told of after that.
func (t *turn) add(work frontier.Update, record *Record) {
	t.mu.Lock()
	defer t.mu.Unlock()
	const entryBytes = 400 // about what an entry takes besides its URL, in growing slices and the map
	for _, entry := range work.Found {
		if depth, ok := t.found[entry.Key]; !ok || entry.Depth < depth || entry.Priority > 0 {
			t.found[entry.Key] = entry.Depth
			t.pending.Found = append(t.pending.Found, entry)
			t.pendingBytes += entryBytes + len(entry.URL)
		}
	}
	for _, done := range work.Done {
		t.pendingBytes += len(done.Record.Data) + len(done.Record.Facts) + len(done.Record.Body)
		t.parked = false
	}
	for key, note := range work.Notes {
		if t.pending.Notes == nil {
			t.pending.Notes = map[string][]byte{}
		}
		t.pending.Notes[key] = note
	}
	if t.pending.Done == nil && work.Done != nil {
		t.pending.Done = make([]frontier.Finish, 0, len(t.lease.Entries))
	}
	t.pending.Done = append(t.pending.Done, work.Done...)
	t.pending.Again = append(t.pending.Again, work.Again...)
	t.pending.Job = append(t.pending.Job, work.Job...)
	if record != nil {
		t.records = append(t.records, record)
	}
	t.pendingBytes += entryBytes
	t.moved = t.moved || work.Done != nil || work.Again != nil
}
