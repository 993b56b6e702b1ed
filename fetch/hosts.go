package fetch

import (
	"errors"
	"maps"
	"net/netip"
	"sync"
	"time"

	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// keptHosts is how many hosts a Gate remembers before it forgets the idle ones.
const keptHosts = 4096

// A host is what a Gate knows of one host name.
type host struct {
	pace *pace.Host
	// line lets waiting requests up to the host one at a time, in their order of arrival.
	line pace.Lock

	// The table's mutex guards these.
	users   int
	origins map[string]*origin
}

// A hostTable never forgets a host that is in use or not yet due.
type hostTable struct {
	mu      sync.Mutex
	hosts   map[string]*host
	sweepAt int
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
			maps.DeleteFunc(t.hosts, func(_ string, h *host) bool { return h.users == 0 && h.pace.Due() })
			t.sweepAt = max(keptHosts, 2*len(t.hosts))
		}
		h = &host{pace: pace.NewHost(policy, stored.Pace{}), line: pace.NewLock(), origins: map[string]*origin{}}
		t.hosts[name] = h
	}
	h.users++
	return h, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		h.users--
	}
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
