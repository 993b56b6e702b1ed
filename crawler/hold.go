package crawler

import (
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// Priorities fall into three bands that cannot meet.
const (
	// urgent is for hops of robots.txt, which another host is waiting for.
	urgent = 1 << 30
	// maxPriority bounds ordinary entries on both sides.
	maxPriority = 1 << 20
	// shelf is taken off an entry that must wait, which puts it behind all that need not.
	shelf = 1 << 30
)

// A hold is a reason why an entry cannot be fetched yet. It is an error so that it can end a visit from any depth.
type hold struct {
	until time.Time
	why   string
	// park is set if the wait should not keep the crawl going.
	park bool
	// wholeHost is set if the host's other entries must wait too.
	wholeHost bool
}

func (h *hold) Error() string { return h.why }

func isShelved(priority int) bool { return priority < -maxPriority }

func unshelved(priority int) int {
	if isShelved(priority) {
		return priority + shelf
	}
	return priority
}

// putOff lets the host's other entries go first. Only when shelved ones head its queue does the host itself wait.
func (v *visit) putOff(h *hold) {
	if !isShelved(v.entry.Priority) && !h.wholeHost {
		v.shelve()
	}
	v.turn.restUntil(h)
}

func (v *visit) shelve() {
	v.entry.Priority = unshelved(v.entry.Priority) - shelf
	v.requeue()
}

func (v *visit) requeue() {
	v.entry.Data = stored.Encode(v.task)
	v.turn.add(frontier.Update{Again: []frontier.Entry{v.entry}}, nil)
}

// restUntil keeps the hold that decides the host's rest: one on the whole host, else the one that ends first.
func (t *turn) restUntil(h *hold) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch old := t.rest; {
	case old == nil || h.wholeHost:
	case old.wholeHost:
		return
	case old.park != h.park:
		if h.park {
			return
		}
	case old.until.Before(h.until):
		return
	}
	t.rest = h
}
