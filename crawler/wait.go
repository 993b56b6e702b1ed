package crawler

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mannerbot/mannerbot/internal/gate"
)

// Priorities fall into bands that cannot meet.
const (
	// hopPriority is for hops of robots.txt, which another host is waiting for.
	hopPriority = 1 << 30
	// claimPriority puts a claim before the entry that it is for.
	claimPriority = maxPriority + 1
	// maxPriority bounds ordinary entries on both sides.
	maxPriority = 1 << 20
	// backOffset is taken off an entry that must wait, which puts it behind all that need not.
	backOffset = 1 << 30
)

func isAtBack(priority int) bool { return priority < -maxPriority }

func atBack(priority int) int { return atFront(priority) - backOffset }

func atFront(priority int) int {
	if isAtBack(priority) {
		return priority + backOffset
	}
	return priority
}

// A wait is a reason why an entry cannot be fetched yet. It is an error so that it can end a visit from any depth.
type wait struct {
	until time.Time
	why   string
	// parks is set if the wait should not keep the crawl going.
	parks bool
	// wholeHost is set if the host's other entries must wait too.
	wholeHost bool
}

func (w *wait) Error() string { return w.why }

// overrules reports whether w says better than old when the host is needed again.
func (w *wait) overrules(old *wait) bool {
	switch {
	case w.wholeHost || old.wholeHost:
		return w.wholeHost
	case w.parks != old.parks:
		return old.parks
	}
	return !old.until.Before(w.until)
}

// asWait returns the wait that an error stands for, or nil. The host's own pace is none: that says itself when to go on.
func (c *config) asWait(err error) *wait {
	if crowded, ok := errors.AsType[*gate.Crowded](err); ok {
		why := fmt.Sprintf("its address %s gets one request every %s (--address-delay)", crowded.IP, c.addressGap)
		return &wait{until: crowded.Retry, why: why, wholeHost: true}
	}
	if errors.Is(err, gate.ErrMachine) {
		return &wait{until: time.Now().Add(time.Second), why: err.Error(), wholeHost: true}
	}
	found, _ := errors.AsType[*wait](err)
	return found
}

// postpone leaves the entry queued if the error only means "not now", and reports whether it does.
// The host's other entries go first. Only when waiting ones head its queue does the host itself wait.
func (w *hostWorker) postpone(ctx context.Context, v *visit, err error) bool {
	v.ending = waiting
	wait := w.asWait(err)
	if wait == nil {
		w.host.noteProgress()
		return errors.Is(err, gate.ErrNotDue)
	}
	if errors.Is(err, gate.ErrMachine) {
		w.warnedOfMachine.Do(func() { w.Logger.WarnContext(ctx, "requests wait, through no fault of the sites", "why", err) })
	}
	if !wait.wholeHost && !isAtBack(v.entry.Priority) {
		v.sendToBack()
	}
	w.host.noteWait(wait)
	return true
}

func (v *visit) sendToBack() { v.ending, v.entry.Priority = requeued, atBack(v.entry.Priority) }

// isInterruption reports whether a request's error says nothing about the site.
func isInterruption(ctx context.Context, err error) bool {
	_, isWait := errors.AsType[*wait](err)
	return err != nil && (ctx.Err() != nil || isWait || errors.Is(err, gate.ErrNotDue) || errors.Is(err, gate.ErrMachine))
}
