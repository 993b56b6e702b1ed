package crawler

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/mannerbot/mannerbot/internal/fault"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/stored"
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

// handleNoReply ends a visit whose request failed.
func (w *hostWorker) handleNoReply(v *visit, err error) {
	refusal, isRefusal := errors.AsType[*gate.Refusal](err)
	why, lasting := fault.Describe(err)
	switch {
	case isRefusal:
		v.record = Record{Rule: refusal.Verdict.Rule(), Line: refusal.Verdict.Line}
		v.end(Blocked, refusal.Verdict.Reason())
	case errors.Is(err, gate.ErrTooLarge):
		w.host.noteAnswer()
		v.end(Skipped, why)
	case lasting || v.download.hasFailed():
		v.failForNow(why)
	default:
		w.handleFault(v, why)
	}
}

// handleFault deals with a request that may go better later.
func (w *hostWorker) handleFault(v *visit, why string) {
	if w.host.noteFault(v, why) || !v.mayRetry() {
		v.useUpTry(why)
	} else {
		v.sendToBack()
	}
}

func (v *visit) mayRetry() bool { return !v.kind.triesOnce && (!v.sent || v.isRepeatable()) }

// useUpTry sends the entry to the back of its queue, or fails it if it has no try left.
func (v *visit) useUpTry(why string) {
	attempt := &v.task.Attempt
	attempt.Tries++
	switch {
	case v.kind.triesOnce:
		v.failForNow(why)
	case !v.mayRetry():
		v.failForNow(fmt.Sprintf("%s (a %s is not sent twice)", why, v.method()))
	case attempt.Tries >= maxTries:
		v.failForNow(fmt.Sprintf("%s (tried %d times)", why, maxTries))
	default:
		attempt.After = time.Now().Add(time.Second << (attempt.Tries - 1))
		v.sendToBack()
	}
}

// noteAnswer ends a run of faults.
func (h *hostLease) noteAnswer() {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	if health := &h.saved.Health; health.Faults > 0 || h.parked {
		*health, h.parked = stored.Health{Streaks: health.Streaks + 1}, false
	}
}

// noteFault reports whether a fault is the page's own. If it is the host's, that is paused or parked.
func (h *hostLease) noteFault(v *visit, why string) (isOwn bool) {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	health, attempt := &h.saved.Health, &v.task.Attempt
	if attempt.Streak == 0 {
		attempt.Streak = health.Streaks + 1
	} else if attempt.Streak <= health.Streaks && !h.parked {
		// The host has answered other pages well since this one first failed.
		return true
	}
	health.Faults++
	if health.Faults == 1 {
		health.First = v.entry.Key
	}
	health.Several = health.Several || health.First != v.entry.Key

	pauses, patience := maxPauses, maxPauses+1
	if v.record.Status == http.StatusInternalServerError {
		pauses, patience = maxPausesFor500, maxFaultsFor500
	}
	why = "several pages in a row failed: " + why
	switch {
	case h.parked || health.Several && health.Faults > patience:
		*health = stored.Health{Streaks: health.Streaks}
		h.parked = true
		h.rest = &wait{until: time.Now().Add(parkedRetry), why: why, parks: true, wholeHost: true}
		// The pause ends this lease, and is short so that it cannot hold up the next run.
		h.pace.Pause(time.Second, why)
		return false
	case health.Several && health.Faults <= pauses+1:
		h.pace.Pause(time.Second<<(health.Faults-2), why)
		return false
	}
	return true
}
