package crawler

import (
	"cmp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/robots"
)

// A hostLease is a host while this process has it. Its worker shares it with the side requests of other hosts' pages.
type hostLease struct {
	lease
	config *config
	pace   *pace.Host
	// line lets side requests up to the host in their order of arrival.
	line pace.Lock
	// applied are the rules whose delay and sitemaps were last taken in.
	applied atomic.Pointer[robots.Rules]

	// downloading guards notes, and is held during a robots.txt request so that there is only one.
	downloading pace.Lock
	notes       map[string]*stored.Robots

	// stateMu guards the rest.
	stateMu sync.Mutex
	// saved has the health and the slot as they are now, and the pace as the store knows it.
	saved  stored.Host
	parked bool
	// rest is the wait that becomes the host's own, if it is for the whole host or no entry has progressed.
	rest       *wait
	progressed bool
}

func (c *config) newHostLease(granted frontier.Lease, deadline time.Time) (*hostLease, error) {
	h := &hostLease{config: c, parked: granted.Host.Parked, line: pace.NewLock(), downloading: pace.NewLock()}
	if err := stored.Decode(granted.Host.State, &h.saved); err != nil {
		return nil, err
	}
	h.saved.Pace.NotBefore = granted.Host.NotBefore
	h.pace = pace.NewHost(c.policy, h.saved.Pace)
	h.init(granted, h, deadline)
	return h, nil
}

// addResult takes a result for the next commit.
func (h *hostLease) addResult(r *result) {
	h.stateMu.Lock()
	h.parked = h.parked && r.done == nil
	h.progressed = h.progressed || r.done != nil || r.again != nil
	h.stateMu.Unlock()
	h.add(r)
}

// noteProgress says that an entry waits only for the host's pace.
func (h *hostLease) noteProgress() {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	h.progressed = true
}

// noteWait keeps the wait that decides the host's rest.
func (h *hostLease) noteWait(w *wait) {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	if h.rest == nil || w.overrules(h.rest) {
		h.rest = w
	}
}

func (h *hostLease) hasUrgentState() bool {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	now, saved := h.pace.State(), h.saved.Pace
	return now.Asked != saved.Asked || now.Paused != "" && now.NotBefore.After(saved.NotBefore)
}

func (h *hostLease) state(isFinal bool) frontier.Host {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	now, maxWait := h.pace.State(), h.config.policy.MaxWait
	h.saved.Pace = now
	host := frontier.Host{
		Name: h.lent.Name, NotBefore: now.NotBefore, Delay: now.Gap, Why: pace.Why(now), Parked: h.parked, State: stored.Encode(&h.saved),
	}
	switch {
	case time.Until(now.NotBefore) > maxWait:
		host.Parked = true
		host.Why += ", which is beyond the longest wait of " + maxWait.String()
	case h.rest != nil && (!h.progressed || h.rest.wholeHost):
		host.Wake, host.Parked = h.rest.until, h.parked || h.rest.parks
		if host.Parked || host.Wake.After(host.NotBefore) {
			host.Why = cmp.Or(h.rest.why, host.Why)
		}
	case h.parked:
		host.Why = h.lent.Why
	}
	host.Why = strings.ToValidUTF8(strings.ReplaceAll(host.Why, "\x00", ""), "?")
	if isFinal && host.Parked && !h.lent.Parked {
		h.config.Logger.Warn("the host is parked", "host", host.Name, "why", host.Why)
	}
	return host
}
