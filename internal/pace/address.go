package pace

import (
	"cmp"
	"maps"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mannerbot/mannerbot/internal/stored"
)

const (
	// A host that is this many gaps late for its slot goes to the end of the line, so that few hosts poll.
	maxLateGaps = 10
	// keptAddresses is how many a table remembers before it forgets the idle ones.
	keptAddresses = 4096
)

// AddressGap reads the library's setting, in which zero means a tenth of the delay and a negative gap means none.
func (p Policy) AddressGap(setting time.Duration) time.Duration {
	return max(cmp.Or(setting, p.Delay/10), 0)
}

// An Address is the pace of one IP address. Its gap runs from the moment that a request has left.
// A host that finds it busy gets a slot at the end of a line, so hosts take turns and none polls. It is safe for concurrent use.
type Address struct {
	gap time.Duration
	// users keeps it in its table.
	users atomic.Int32

	mu    sync.Mutex
	state stored.Address
	// claimed is when the present claim was made, or zero.
	claimed time.Time
}

// NewAddress takes up a pace where it was left.
func NewAddress(gap time.Duration, state stored.Address) *Address {
	if state.Next.Gap != gap {
		state.Next = stored.Slot{Gap: gap}
	}
	return &Address{gap: gap, state: state}
}

// FrontSlot returns a place before all who wait for an address with that gap.
func FrontSlot(gap time.Duration) stored.Slot { return stored.Slot{At: time.Now(), Gap: gap} }

// State returns the pace as it stands.
func (a *Address) State() stored.Address {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.state
}

// Claim takes the address for one request, and clears the slot. [Address.Release] must follow.
// If it cannot, it says when to come back with the slot, which it may have changed.
func (a *Address) Claim(slot *stored.Slot) (retry time.Time, ok bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	now, inLine := time.Now(), slot.Gap == a.gap
	free := a.state.NotBefore
	if !a.claimed.IsZero() {
		free = now.Add(a.gap)
	}
	turn := a.state.Next.At
	if inLine {
		turn = slot.At
	}
	retry = later(free, turn)
	if !now.Before(retry) {
		a.claimed, *slot = now, stored.Slot{}
		return now, true
	}
	if inLine && now.Sub(turn) < maxLateGaps*a.gap {
		return retry, false
	}
	*slot = stored.Slot{At: later(free, a.state.Next.At), Gap: a.gap}
	// Slots are a little further apart than requests must be, so that a line which runs late catches up.
	a.state.Next.At = slot.At.Add(a.gap + a.gap/20 + a.state.Lag)
	return slot.At, false
}

// Release ends a claim. If the request may have reached the server, the gap starts.
func (a *Address) Release(sent bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if sent {
		a.state.NotBefore = time.Now().Add(a.gap)
		a.state.Lag = (3*a.state.Lag + min(time.Since(a.claimed), time.Second)) / 4
	}
	a.claimed = time.Time{}
}

func (a *Address) isIdle() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.users.Load() == 0 && a.claimed.IsZero() && time.Now().After(later(a.state.NotBefore, a.state.Next.At))
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// A Place is where one host stands in the line for its address, however many of its requests overlap. It is safe for concurrent use.
type Place struct {
	mu   sync.Mutex
	slot stored.Slot
}

// NewPlace takes up a place where it was left.
func NewPlace(slot stored.Slot) *Place { return &Place{slot: slot} }

// Slot returns the place as it stands.
func (p *Place) Slot() stored.Slot {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.slot
}

// Claim is [Address.Claim] from the place. It also reports whether the host has only now joined the line.
func (p *Place) Claim(address *Address) (retry time.Time, ok, hasJoined bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	wasInLine := p.slot.Gap != 0
	retry, ok = address.Claim(&p.slot)
	return retry, ok, !ok && !wasInLine
}

// Addresses keeps the pace of addresses in memory. It never forgets one that is in use or not yet due.
type Addresses struct {
	Gap time.Duration

	mu      sync.Mutex
	known   map[netip.Addr]*Address
	sweepAt int
}

// Use returns an address's pace, and the function to call when that is no longer needed.
func (t *Addresses) Use(ip netip.Addr) (address *Address, done func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.known == nil {
		t.known = map[netip.Addr]*Address{}
	}
	if len(t.known) >= t.sweepAt {
		maps.DeleteFunc(t.known, func(_ netip.Addr, a *Address) bool { return a.isIdle() })
		t.sweepAt = max(keptAddresses, 2*len(t.known))
	}
	if t.known[ip] == nil {
		t.known[ip] = NewAddress(t.Gap, stored.Address{})
	}
	address = t.known[ip]
	address.users.Add(1)
	return address, func() { address.users.Add(-1) }
}
