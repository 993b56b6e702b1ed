package fetch

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/ticket"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// keptHosts is how many hosts a Gate that is used alone remembers before it forgets the idle ones.
const keptHosts = 4096

// A host is what a Gate that is used alone knows of one host name.
type host struct {
	pace *pace.Host
	// line lets waiting requests up to the host one at a time, in their order of arrival.
	line lock
	// ended tells the first in line that a request has ended.
	ended chan struct{}

	// The table's mutex guards these.
	users   int
	origins map[string]*origin
}

// A lock is a mutex whose wait a context can end.
type lock chan struct{}

func (l lock) acquire(ctx context.Context) error {
	select {
	case l <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l lock) release() { <-l }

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
	if h = t.hosts[name]; h == nil {
		if t.hosts == nil {
			t.hosts = map[string]*host{}
		}
		if len(t.hosts) >= t.sweepAt {
			maps.DeleteFunc(t.hosts, func(_ string, h *host) bool { return h.users == 0 && h.pace.Due() })
			t.sweepAt = max(keptHosts, 2*len(t.hosts))
		}
		h = &host{pace: pace.NewHost(policy, pace.State{}), line: make(lock, 1), ended: make(chan struct{}, 1), origins: map[string]*origin{}}
		t.hosts[name] = h
	}
	h.users++
	return h, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		h.users--
	}
}

// sendWhenDue completes the ticket, judges the request, waits for its host and sends it.
func (g *Gate) sendWhenDue(request *http.Request, target weburl.URL, t *ticket.Ticket) (*http.Response, error) {
	h, done := g.hosts.use(target.Host(), g.policy)
	defer done()
	t.Identity, t.Host, t.Guard, t.Waiting = g.identity, h.pace, &g.guard, request.Context()
	if err := judge(request, t); err != nil {
		return nil, err
	}
	if t.Rules != nil {
		h.pace.Ask(target.Origin(), t.Rules.Delay())
	}
	if err := g.claim(h, t); err != nil {
		return nil, err
	}
	defer func() {
		select {
		case h.ended <- struct{}{}:
		default:
		}
	}()
	return g.send(request, t)
}

// claim sleeps until it has started a request on the host.
func (g *Gate) claim(h *host, t *ticket.Ticket) error {
	if err := h.line.acquire(t.Waiting); err != nil {
		return err
	}
	defer h.line.release()
	for {
		state := h.pace.State()
		wait := time.Until(state.NotBefore)
		if wait > g.policy.MaxWait {
			return fmt.Errorf("%w: %s, and the limit is %s", ErrWaitTooLong, state.Why(), g.policy.MaxWait)
		}
		if err := sleep(t.Waiting, wait); err != nil {
			return err
		}
		if h.pace.Due() && g.withinRate(t) && h.pace.Start() {
			return nil
		}
		if h.pace.State().NotBefore.Equal(state.NotBefore) {
			// The time has come, so it is a request under way that holds this one back.
			select {
			case <-h.ended:
			case <-t.Waiting.Done():
			}
		}
	}
}
