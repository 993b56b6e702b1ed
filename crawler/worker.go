package crawler

import (
	"context"
	"sync"

	"github.com/mannerbot/mannerbot/frontier"
)

// A hostWorker turns the entries of one lease into results. It never sleeps for its host: what is not due stays queued.
type hostWorker struct {
	*run
	host *hostLease

	// mu guards the rest, for the goroutines that overlap on a host without a delay.
	mu      sync.Mutex
	pending []frontier.Entry
	// claimed are the keys whose task a claim is about to replace. Their entries are left for the next lease.
	claimed          map[string]bool
	hasSettledClaims bool
}

// work handles the entries in their order, several at once while the host has no gap to keep.
func (w *hostWorker) work(ctx context.Context) {
	defer w.leases.leave(&w.host.lease)
	workOn := func() {
		for w.workOnNext(ctx) {
		}
	}
	overlap := min(w.policy.PerHost, len(w.pending)-1)
	// The first entry goes alone, because it may bring the rules that forbid an overlap.
	if !w.workOnNext(ctx) {
		return
	}
	var others sync.WaitGroup
	if w.host.pace.State().Gap == 0 {
		for range overlap - 1 {
			others.Go(workOn)
		}
	}
	workOn()
	others.Wait()
}

// workOnNext handles one entry, and reports whether to go on.
func (w *hostWorker) workOnNext(ctx context.Context) bool {
	w.slots <- struct{}{}
	defer func() { <-w.slots }()
	if w.going.Err() != nil || !w.host.isValid() || w.host.isFull() {
		return false
	}
	entry, ok := w.next()
	if !ok {
		return false
	}
	result, err := w.visit(ctx, entry)
	if err != nil {
		if ctx.Err() == nil {
			w.fail(err)
		}
		return false
	}
	if result != nil {
		w.noteClaims(result.claims...)
		w.host.addResult(result)
	}
	return true
}

func (w *hostWorker) next() (entry frontier.Entry, ok bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.pending) > 0 {
		entry, w.pending = w.pending[0], w.pending[1:]
		key, isClaim := claimedKey(entry.Key)
		if w.hasSettledClaims && !isClaim {
			// The claimed entries may belong before this one, and the next lease has them in their order.
			return entry, false
		}
		if w.claimed[key] {
			continue
		}
		if isClaim {
			w.claimed[key], w.hasSettledClaims = true, true
		}
		return entry, true
	}
	return entry, false
}

func (w *hostWorker) noteClaims(keys ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, key := range keys {
		w.claimed[key] = true
	}
}
