package schedule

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
	"github.com/mannerbot/mannerbot/robots"
)

// ErrHostBusy means that another process has a host's lease.
var ErrHostBusy = errors.New("another process has the host")

// A Host is a host while this process has its lease. Its worker shares it with those who borrow it.
type Host struct {
	lease
	Pace *pace.Host
	// Robots is for the downloader.
	Robots RobotsNotes

	scheduler *Scheduler
	place     *pace.Place

	// stateMu guards the rest.
	stateMu sync.Mutex
	// saved has the health as it is now, and the pace and the slot as the store knows them.
	saved  stored.Host
	parked bool
	// rest is the wait that becomes the host's own, if it is for the whole host or no entry has progressed.
	rest       *Wait
	progressed bool
	hasFound   bool
}

// RobotsNotes are a lease's own copies of the notes on robots.txt, which are ahead of the store's until the next commit.
type RobotsNotes struct {
	// Lock guards ByKey, and is held during a request for robots.txt so that there is only one.
	Lock  pace.Lock
	ByKey map[string]*stored.Robots
	// UsageLock is held during a request for a usage file. That may need the robots.txt of any host, so Lock must be free.
	UsageLock pace.Lock
	// Applied are the rules whose delay and sitemaps were last taken in.
	Applied atomic.Pointer[robots.Rules]
}

func (s *Scheduler) newHost(granted frontier.Lease, deadline time.Time) (*Host, error) {
	h := &Host{scheduler: s, parked: granted.Host.Parked, Robots: RobotsNotes{Lock: pace.NewLock(), UsageLock: pace.NewLock()}}
	if err := stored.Decode(granted.Host.State, &h.saved); err != nil {
		return nil, err
	}
	h.saved.Pace.NotBefore = granted.Host.NotBefore
	h.Pace, h.place = pace.NewHost(s.Policy, h.saved.Pace), pace.NewPlace(h.saved.Slot)
	h.init(granted, h, deadline)
	return h, nil
}

// Borrow returns a host, which the caller must leave, or nil if another process has it. It never waits for a pace.
func (s *Scheduler) Borrow(name string) *Host {
	if l := s.leases.borrow(name); l != nil {
		return l.subject.(*Host)
	}
	return nil
}

// Leave has the host returned if this was its last user.
func (h *Host) Leave() { h.scheduler.leases.leave(&h.lease) }

// Name returns the name of the host's queue.
func (h *Host) Name() string { return h.lent.Name }

// Add takes a result for the next commit.
func (h *Host) Add(r *Result) {
	h.stateMu.Lock()
	h.parked = h.parked && r.Done == nil
	h.progressed = h.progressed || r.Done != nil || r.Again != nil
	h.hasFound = h.hasFound || len(r.Found) > 0
	h.stateMu.Unlock()
	h.add(r)
}

// Commit has a result stored at once, and waits for that. It returns a [*Wait] if the lease has passed to another process.
func (h *Host) Commit(ctx context.Context, r Result) error {
	answer := make(chan bool, 1)
	r.isUrgent, r.Committed = true, func(isAccepted bool) { answer <- isAccepted }
	h.Add(&r)
	h.scheduler.Wake()
	select {
	case isAccepted := <-answer:
		if !isAccepted {
			return &Wait{Until: time.Now(), Why: ErrHostBusy.Error(), WholeHost: true}
		}
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// SavePace has a longer delay or a pause stored at once, so that a crash cannot forget it.
func (h *Host) SavePace() {
	if h.hasUrgentState() {
		h.scheduler.Wake()
	}
}

// HasFound reports whether this lease has queued URLs. If not, nothing is left that belongs before its entries.
func (h *Host) HasFound() bool {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	return h.hasFound
}

// NoteProgress says that an entry waits only for the host's pace.
func (h *Host) NoteProgress() {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	h.progressed = true
}

// NoteWait keeps the wait that decides the host's rest.
func (h *Host) NoteWait(w *Wait) {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	if h.rest == nil || w.overrules(h.rest) {
		h.rest = w
	}
}

func (h *Host) notBefore() time.Time { return h.Pace.State().NotBefore }

func (h *Host) hasUrgentState() bool {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	now, saved := h.Pace.State(), h.saved.Pace
	return now.Asked != saved.Asked || now.Paused != "" && now.NotBefore.After(saved.NotBefore)
}

func (h *Host) state(isFinal bool) frontier.Host {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	now, maxWait := h.Pace.State(), h.scheduler.Policy.MaxWait
	h.saved.Pace, h.saved.Slot = now, h.place.Slot()
	host := frontier.Host{
		Name: h.lent.Name, NotBefore: now.NotBefore, Delay: now.Gap, Why: pace.Why(now), Parked: h.parked, State: stored.Encode(&h.saved),
	}
	switch {
	case time.Until(now.NotBefore) > maxWait:
		host.Parked = true
		host.Why += ", which is beyond the longest wait of " + maxWait.String()
	case h.rest != nil && (!h.progressed || h.rest.WholeHost):
		host.Wake, host.Parked = h.rest.Until, h.parked || h.rest.Parks
		if host.Parked || host.Wake.After(host.NotBefore) {
			host.Why = cmp.Or(h.rest.Why, host.Why)
		}
	case h.parked:
		host.Why = h.lent.Why
	}
	host.Why = strings.ToValidUTF8(strings.ReplaceAll(host.Why, "\x00", ""), "?")
	if isFinal && host.Parked && !h.lent.Parked {
		h.scheduler.Logger.Warn("the host is parked", "host", host.Name, "why", host.Why)
	}
	return host
}
