package fetch

import (
	"cmp"
	"errors"
	"maps"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

const (
	// keptHosts is how many hosts a Gate remembers before it forgets the idle ones.
	keptHosts = 4096
	// keptBytes is about how much memory their robots.txt files may take, and originBytes what an origin takes without one.
	keptBytes, originBytes = 32 << 20, 1 << 10
)

// A host is what a Gate knows of one host name.
type host struct {
	pace *pace.Host
	// line lets waiting requests up to the host one at a time, in their order of arrival.
	line pace.Lock

	// The table's mutex guards these.
	users   int
	lastUse uint64
	origins map[string]*origin
	bytes   int // of the origins
}

// A hostTable never forgets a host that is in use or not yet due.
type hostTable struct {
	mu      sync.Mutex
	hosts   map[string]*host
	sweepAt int
	uses    uint64
	bytes   int // the sum of the hosts'
}

// use returns a host, and the function to call when it is no longer needed.
func (t *hostTable) use(name string, policy pace.Policy) (h *host, done func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	h = t.hosts[name]
	if h == nil {
		if t.hosts == nil {
			t.hosts = map[string]*host{}
		}
		if len(t.hosts) >= t.sweepAt {
			for name, h := range t.hosts {
				if h.users == 0 && h.pace.Due() {
					t.bytes -= h.bytes
					delete(t.hosts, name)
				}
			}
			t.sweepAt = max(keptHosts, 2*len(t.hosts))
		}
		h = &host{pace: pace.NewHost(policy, stored.Pace{}), line: pace.NewLock(), origins: map[string]*origin{}}
		t.hosts[name] = h
	}
	t.uses++
	h.users, h.lastUse = h.users+1, t.uses
	return h, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		h.users--
	}
}

// charge counts memory that a host's origins have taken. Past the limit, the hosts that
// have been idle longest lose their copies of robots.txt, but not their pace.
func (t *hostTable) charge(h *host, bytes int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	h.bytes += bytes
	if t.bytes += bytes; t.bytes <= keptBytes {
		return
	}
	for _, old := range slices.SortedFunc(maps.Values(t.hosts), func(a, b *host) int { return cmp.Compare(a.lastUse, b.lastUse) }) {
		// A host with that many origins cannot be spared. Its requests under way keep those that they hold.
		if t.bytes > keptBytes/2 && (old.users == 0 || old.bytes > keptBytes/2) {
			t.bytes -= old.bytes
			old.origins, old.bytes = map[string]*origin{}, 0
		}
	}
}

// Pause returns an error that matches [ErrWaitTooLong] if a URL's host is not due within MaxWait, or else nil. It sends nothing.
func (g *Gate) Pause(url string) error {
	target, err := weburl.Typed(url)
	if err := cmp.Or(g.init(), err); err != nil {
		return err
	}
	h, done := g.hosts.use(target.Host(), g.policy)
	defer done()
	return h.pace.TooLong()
}

// sendWhenDue completes the permit, and sleeps until the sender takes the request.
func (g *Gate) sendWhenDue(request gate.Request, target weburl.URL, permit gate.Permit) (gate.Exchange, error) {
	ctx := request.Context()
	h, done := g.hosts.use(target.Host(), g.policy)
	defer done()
	permit.Identity, permit.Host, permit.Waiting, permit.ClaimAddress = g.identity, h.pace, ctx, g.addressClaimer()
	// A refusal does not wait for its turn.
	if err := g.sender.Judge(request.URL, permit); err != nil {
		return gate.Exchange{}, err
	}
	if permit.Rules != nil {
		h.pace.Ask(target.Origin(), permit.Rules.Delay())
	}

	if err := h.line.Acquire(ctx); err != nil {
		return gate.Exchange{}, err
	}
	leaveLine := sync.OnceFunc(h.line.Release)
	defer leaveLine()
	permit.Started = leaveLine
	for {
		if err := h.pace.Wait(ctx); err != nil {
			return gate.Exchange{}, err
		}
		exchange, err := g.sender.Do(ctx, request, permit)
		if !errors.Is(err, gate.ErrNotDue) {
			return exchange, err
		}
		if crowded, ok := errors.AsType[*gate.Crowded](err); ok {
			_ = pace.Sleep(ctx, time.Until(crowded.Retry)) // The next round notices a context that has ended.
		}
	}
}

// addressClaimer returns the function with which one request claims its address, and keeps its place in that line.
func (g *Gate) addressClaimer() gate.ClaimFunc {
	if g.addresses.Gap == 0 {
		return nil
	}
	var slot stored.Slot
	return func(ip netip.Addr, isUrgent bool) (func(bool), error) {
		if isUrgent {
			slot = pace.FrontSlot(g.addresses.Gap)
		}
		address, retry := g.addresses.Claim(ip, &slot)
		if address == nil {
			return nil, &gate.Crowded{IP: ip, Retry: retry}
		}
		return address.Release, nil
	}
}
