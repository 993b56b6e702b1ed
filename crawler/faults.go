package crawler

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

const (
	maxTries = 3
	// A host with faults on several pages in a row is paused this often, for 1, 2, 4 and 8 seconds, and then parked.
	maxPauses = 4
	// A plain 500 is more often a bug in some pages than an outage: it pauses less, and takes longer to park.
	maxPausesFor500, maxFaultsFor500 = 3, 50
	// parkedRetry is how often a failing host is tried while other work remains.
	parkedRetry = time.Minute
)

// health tells a failing host from a failing page.
type health struct {
	// Streaks counts the runs of faults that a good answer has ended.
	Streaks int `json:"streaks,omitempty"`
	// Faults is the length of the present run, First the key of its first page, and Several whether it has others.
	Faults  int    `json:"faults,omitempty"`
	First   string `json:"first,omitempty"`
	Several bool   `json:"several,omitempty"`
}

// answered ends a run of faults.
func (t *turn) answered() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.health.Faults > 0 || t.parked {
		t.health, t.parked = health{Streaks: t.health.Streaks + 1}, false
	}
}

// fault deals with a request that may go better later. The page goes to the back of its queue.
func (v *visit) fault(ctx context.Context, why string) error {
	attempt := &v.task.Attempt
	if v.isOwnFault(why) {
		if attempt.Tries++; attempt.Tries >= maxTries {
			v.retry = true
			return v.finishAs(ctx, Failed, fmt.Sprintf("%s (tried %d times)", why, maxTries))
		}
		attempt.After = time.Now().Add(time.Second << (attempt.Tries - 1))
	}
	v.shelve()
	return nil
}

// isOwnFault reports whether a fault uses up one of the page's tries. If not, it pauses or parks the host.
func (v *visit) isOwnFault(why string) bool {
	t, attempt := v.turn, &v.task.Attempt
	t.mu.Lock()
	defer t.mu.Unlock()
	h := &t.health
	if attempt.Streak == 0 {
		attempt.Streak = h.Streaks + 1
	} else if attempt.Streak <= h.Streaks && !t.parked {
		// The host has answered other pages well since this one first failed.
		return true
	}
	if h.Faults++; h.Faults == 1 {
		h.First = v.entry.Key
	}
	h.Several = h.Several || h.First != v.entry.Key
	pauses, patience := maxPauses, maxPauses+1
	if v.record.Status == http.StatusInternalServerError {
		pauses, patience = maxPausesFor500, maxFaultsFor500
	}
	why = "several pages in a row failed: " + why
	switch {
	case t.parked || h.Several && h.Faults > patience:
		*h = health{Streaks: h.Streaks}
		t.parked, t.rest = true, &hold{until: time.Now().Add(parkedRetry), why: why, park: true, wholeHost: true}
		// The pause ends this turn, and is short so that it cannot hold up the next run.
		t.pace.Pause(time.Second, why)
		return false
	case h.Several && h.Faults <= pauses+1:
		t.pace.Pause(time.Second<<(h.Faults-2), why)
		return false
	}
	return true
}
