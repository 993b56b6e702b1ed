package fetch

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

const (
	// keptHosts is how many hosts a Gate remembers before it forgets the idle ones.
	keptHosts = 4096
	// keptBytes is about how much memory their robots.txt files may take, and originBytes what an origin takes without one.
	keptBytes, originBytes = 16 << 20, 1 << 10
)

// A host is what a Gate knows of one host name.
type host struct {
	pace  *pace.Host
	place pace.Place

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
		h = &host{pace: pace.NewHost(policy, stored.Pace{}), origins: map[string]*origin{}}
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
func (g *Gate) sendWhenDue(request gate.Request, target weburl.URL, permit gate.Permit) (exchange gate.Exchange, err error) {
	ctx := request.Context()
	h, done := g.hosts.use(target.Host(), g.policy)
	defer done()
	permit.Identity, permit.Host, permit.Waiting = g.identity, h.pace, ctx
	permit.Address = gate.AddressLine{Gap: g.addresses.Gap, Borrow: g.addresses.Use, Place: &h.place}
	// A refusal does not wait for its turn.
	if err := g.sender.Judge(request.URL, permit); err != nil {
		return gate.Exchange{}, err
	}
	if permit.Rules != nil {
		h.pace.Ask(target.Origin(), permit.Rules.Delay())
	}
	err = gate.InTurn(ctx, h.pace, func(started func()) (err error) {
		permit.Started = started
		exchange, err = g.sender.Do(ctx, request, permit)
		return err
	})
	return exchange, err
}
