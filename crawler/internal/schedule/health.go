package schedule

import (
	"net/http"
	"time"

	"github.com/mannerbot/mannerbot/internal/stored"
)

const (
	// A host with faults on several pages in a row is paused this often, for 1, 2, 4 and 8 seconds, and then parked.
	maxPauses = 4
	// A plain 500 is more often a bug in some pages than an outage: it pauses less, and takes longer to park.
	maxPausesFor500, maxFaultsFor500 = 3, 50
	// ParkedRetry is how often a failing host is tried while other work remains.
	ParkedRetry = time.Minute
)

// NoteAnswer ends a run of faults.
func (h *Host) NoteAnswer() {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	if health := &h.saved.Health; health.Faults > 0 || h.parked {
		*health, h.parked = stored.Health{Streaks: health.Streaks + 1}, false
	}
}

// NoteFault reports whether the fault of an entry is its own. If it is the host's, that is paused or parked.
func (h *Host) NoteFault(key string, attempt *stored.Attempt, status int, why string) (isOwn bool) {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	health := &h.saved.Health
	if attempt.Streak == 0 {
		attempt.Streak = health.Streaks + 1
	} else if attempt.Streak <= health.Streaks && !h.parked {
		// The host has answered other pages well since this one first failed.
		return true
	}
	health.Faults++
	if health.Faults == 1 {
		health.First = key
	}
	health.Several = health.Several || health.First != key

	pauses, patience := maxPauses, maxPauses+1
	if status == http.StatusInternalServerError {
		pauses, patience = maxPausesFor500, maxFaultsFor500
	}
	why = "several pages in a row failed: " + why
	switch {
	case h.parked || health.Several && health.Faults > patience:
		*health = stored.Health{Streaks: health.Streaks}
		h.parked = true
		h.rest = &Wait{Until: time.Now().Add(ParkedRetry), Why: why, Parks: true, WholeHost: true}
		// The pause ends this lease, and is short so that it cannot hold up the next run.
		h.Pace.Pause(time.Second, why)
		return false
	case health.Several && health.Faults <= pauses+1:
		h.Pace.Pause(time.Second<<(health.Faults-2), why)
		return false
	}
	return true
}
