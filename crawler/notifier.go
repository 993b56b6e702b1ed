package crawler

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
)

// With this much in the notifier's queue, no new host is leased.
const maxQueuedReports, maxQueuedBytes = 1024, 8 << 20

// A notifier calls OnRecord, OnRecap and OnProgress, on Run's goroutine. The scheduler hands it what is committed, and never waits for it.
type notifier struct {
	*run
	arrived signal

	// These belong to Run's goroutine.
	tally          tally
	earlier        int
	lastProgress   time.Time
	callbackFailed bool

	// mu guards the rest. A report counts as queued until it has been delivered.
	mu             sync.Mutex
	queue          []report
	reports, bytes int
	// queuedChange is by how much the frontier has grown since the tally last heard.
	queuedChange int
	active       int
	next         *frontier.Host
	// own has this run's records while a recap goes on alongside the crawl. Otherwise it is nil.
	own map[recordID]bool
}

func (r *report) size() int {
	if r.record == nil {
		return 0
	}
	return len(r.record.Body) + len(r.record.DOM) + len(r.record.Text)
}

func (n *notifier) add(reports []report) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.queue = append(n.queue, reports...)
	n.reports += len(reports)
	for i := range reports {
		n.bytes += reports[i].size()
	}
	if len(reports) > 0 {
		n.arrived.signal()
	}
}

func (n *notifier) addQueued(change int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.queuedChange += change
}

func (n *notifier) setActivity(active int, next *frontier.Host) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.active, n.next = active, next
}

func (n *notifier) isFull() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.reports >= maxQueuedReports || n.bytes >= maxQueuedBytes
}

// serve delivers reports until the scheduler has ended and none is left.
func (n *notifier) serve(ctx context.Context, ended <-chan struct{}) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-n.arrived:
			n.deliver(ctx)
		case <-ticker.C:
			n.reportProgress(ctx)
		case <-ended:
			n.deliver(ctx)
			return
		}
	}
}

func (n *notifier) deliver(ctx context.Context) {
	n.mu.Lock()
	queue := n.queue
	n.queue = nil
	n.mu.Unlock()
	bytes := 0
	for i := range queue {
		r := &queue[i]
		n.tally.observe(&r.observations)
		if r.record != nil {
			n.reportRecord(ctx, r.record, n.OnRecord)
		}
		bytes += r.size()
		r.record = nil
		r.loan.Release()
		n.reportOverdueProgress(ctx)
	}
	wasFull := n.isFull()
	n.mu.Lock()
	n.reports, n.bytes = n.reports-len(queue), n.bytes-bytes
	n.mu.Unlock()
	if wasFull {
		n.wake.signal()
	}
}

// reportRecord counts a record, and calls the callback unless one has failed.
func (n *notifier) reportRecord(ctx context.Context, record *Record, callback func(context.Context, Record) error) {
	n.tally.count(record)
	if callback != nil && !n.callbackFailed {
		n.checkCallback(callback(ctx, *record))
	}
}

func (n *notifier) reportOverdueProgress(ctx context.Context) {
	if time.Since(n.lastProgress) > 2*tick {
		n.reportProgress(ctx)
	}
}

func (n *notifier) reportProgress(ctx context.Context) {
	n.mu.Lock()
	n.tally.Queued += n.queuedChange
	n.queuedChange = 0
	progress, next := Progress{Totals: n.tally.Totals, Earlier: n.earlier, Active: n.active}, n.next
	n.mu.Unlock()

	n.lastProgress = time.Now()
	progress.Queued = max(progress.Queued, 0)
	if progress.Active == 0 && next != nil {
		progress.Waiting = &Wait{next.Name, next.Wake, cmp.Or(next.Why, "another process has it")}
	}
	if n.OnProgress != nil && !n.callbackFailed {
		n.checkCallback(n.OnProgress(ctx, progress))
	}
}

// checkCallback acts on what a callback returned. After an error none is called again.
func (n *notifier) checkCallback(err error) {
	if errors.Is(err, ErrStop) {
		n.stop(stopCause(StoppedByCaller))
	} else if err != nil {
		n.callbackFailed = true
		n.fail(err)
	}
}
