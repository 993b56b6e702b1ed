package crawler

import (
	"context"
	"sync"

	"github.com/mannerbot/mannerbot/crawler/internal/schedule"
	"github.com/mannerbot/mannerbot/frontier"
)

// A crew is the workers of a run.
type crew struct {
	visitor  *visitor
	notifier *notifier
	control  *control
	// slots has an element for each entry that is being handled, and perHost is how many of one host may overlap.
	slots   chan struct{}
	perHost int
}

// A worker turns the entries of one lease into results. It never sleeps for its host: what is not due stays queued.
type worker struct {
	crew *crew
	host *schedule.Host

	// mu guards the rest, for the goroutines that overlap on a host without a delay.
	mu      sync.Mutex
	pending []frontier.Entry
	// merging are the keys whose task a merge is about to replace. Their entries are left for the next lease.
	merging   map[string]bool
	hasMerged bool
}

// Work handles the entries in their order, several at once while the host has no gap to keep.
func (c *crew) Work(ctx context.Context, host *schedule.Host, entries []frontier.Entry) {
	w := &worker{crew: c, host: host, pending: entries, merging: map[string]bool{}}
	workOn := func() {
		for w.workOnNext(ctx) {
		}
	}
	overlap := min(c.perHost, len(w.pending)-1)
	// The first entry goes alone, because it may bring the rules that forbid an overlap.
	if !w.workOnNext(ctx) {
		return
	}
	var others sync.WaitGroup
	if host.Pace.State().Gap == 0 {
		for range overlap - 1 {
			others.Go(workOn)
		}
	}
	workOn()
	others.Wait()
}

// workOnNext handles one entry, and reports whether to go on.
func (w *worker) workOnNext(ctx context.Context) bool {
	w.crew.slots <- struct{}{}
	defer func() { <-w.crew.slots }()
	if w.crew.control.going.Err() != nil || !w.host.IsValid() || w.host.IsFull() {
		return false
	}
	entry, ok := w.next()
	if !ok {
		return false
	}
	v, err := w.crew.visitor.visit(ctx, w.host, entry)
	if err != nil {
		if ctx.Err() == nil {
			w.crew.control.fail(err)
		}
		return false
	}
	if v == nil {
		return true
	}
	w.noteMerges(v.result.merges...)
	v.result.Committed = w.crew.notifier.expect(v.report)
	w.host.Add(&v.result.Result)
	return !v.endsLease
}

func (w *worker) next() (entry frontier.Entry, ok bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.pending) > 0 {
		entry, w.pending = w.pending[0], w.pending[1:]
		key, isMerge := mergeTargetKey(entry.Key)
		if w.hasMerged && !isMerge {
			// The merged entries may belong before this one, and the next lease has them in their order.
			return entry, false
		}
		if w.merging[key] {
			continue
		}
		if isMerge {
			w.merging[key], w.hasMerged = true, true
		}
		return entry, true
	}
	return entry, false
}

func (w *worker) noteMerges(keys ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, key := range keys {
		w.merging[key] = true
	}
}
