package schedule

import (
	"errors"
	"fmt"
	"time"

	"github.com/mannerbot/mannerbot/internal/gate"
)

// Priorities fall into bands that cannot meet.
const (
	// HopPriority is for hops of robots.txt, which another host is waiting for.
	HopPriority = 1 << 30
	// MaxPriority bounds ordinary entries on both sides.
	MaxPriority = 1 << 20
	// backOffset is taken off an entry that must wait, which puts it behind all that need not.
	backOffset = 1 << 30
)

// IsAtBack reports whether a priority is that of an entry which must wait.
func IsAtBack(priority int) bool { return priority < -MaxPriority }

// AtBack returns the priority with which an entry waits behind the others.
func AtBack(priority int) int { return AtFront(priority) - backOffset }

// AtFront undoes AtBack.
func AtFront(priority int) int {
	if IsAtBack(priority) {
		return priority + backOffset
	}
	return priority
}

// A Wait is a reason why an entry cannot be fetched yet. It is an error so that it can end a visit from any depth.
type Wait struct {
	Until time.Time
	Why   string
	// Parks is set if the wait should not keep the crawl going.
	Parks bool
	// WholeHost is set if the host's other entries must wait too.
	WholeHost bool
}

func (w *Wait) Error() string { return w.Why }

// RetryAt implements [gate.Postponement].
func (w *Wait) RetryAt() time.Time { return w.Until }

// overrules reports whether w says better than old when the host is needed again.
func (w *Wait) overrules(old *Wait) bool {
	switch {
	case w.WholeHost || old.WholeHost:
		return w.WholeHost
	case w.Parks != old.Parks:
		return old.Parks
	}
	return !old.Until.Before(w.Until)
}

// WaitFor returns the wait that an error stands for, or nil. The host's own pace is none: that says itself when to go on.
func (h *Host) WaitFor(err error) *Wait {
	if crowded, ok := errors.AsType[*gate.Crowded](err); ok {
		why := fmt.Sprintf("its address %s gets one request every %s", crowded.IP, h.scheduler.AddressGap)
		return &Wait{Until: crowded.Retry, Why: why, WholeHost: true}
	}
	if errors.Is(err, gate.ErrMachine) {
		return &Wait{Until: time.Now().Add(time.Second), Why: err.Error(), WholeHost: true}
	}
	found, _ := errors.AsType[*Wait](err)
	return found
}
