package crawler

import (
	"cmp"
	"context"
	"errors"
	"hash/maphash"
	"sync"
	"time"

	"github.com/mannerbot/mannerbot/crawler/internal/schedule"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/budget"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// With this much in the notifier's queue, no new host is leased.
const maxQueuedReports, maxQueuedBytes = 1024, 8 << 20

// A notifier calls OnRecord, OnRecap and OnProgress, on Run's goroutine. The scheduler hands it what is committed, and never waits for it.
type notifier struct {
	store             frontier.Store
	job               *stored.Settings
	scheduler         *schedule.Scheduler
	control           *control
	onRecord, onRecap func(ctx context.Context, record Record) error
	onProgress        func(ctx context.Context, progress Progress) error
	recapsAlongside   bool
	arrived           chan struct{}

	// These belong to Run's goroutine. uncounted is the scheduler's count of queued entries when the tally last had its own.
	tally              tally
	earlier, uncounted int
	lastProgress       time.Time
	callbackFailed     bool
	isRecapCut         bool

	// mu guards the rest. A report counts as queued until it has been delivered.
	mu             sync.Mutex
	queue          []report
	reports, bytes int
	// own has the hashed keys of this run's records until the earlier ones have been read. If those came first, it is nil.
	own     map[uint64]struct{}
	ownSeed maphash.Seed
}

// A report is what the notifier gets once a result is committed.
type report struct {
	// record is nil if there is none to report now.
	key    string
	record *Record
	observations
	// loan covers the record's content until then.
	loan budget.Loan
}

func (r *report) size() int {
	if r.record == nil {
		return 0
	}
	return len(r.record.Body) + len(r.record.DOM) + len(r.record.Text)
}

// expect hears of a report before its commit, since a recap could read the record at any moment after that.
// It returns the function that hears of the commit.
func (n *notifier) expect(r report) (committed func(isAccepted bool)) {
	if r.record != nil {
		n.noteOwn(r.key)
	}
	return func(isAccepted bool) {
		if !isAccepted {
			r.loan.Release()
			return
		}
		n.mu.Lock()
		defer n.mu.Unlock()
		n.queue, n.reports, n.bytes = append(n.queue, r), n.reports+1, n.bytes+r.size()
		select {
		case n.arrived <- struct{}{}:
		default:
		}
	}
}

// IsBehind implements [schedule.Crawl].
func (n *notifier) IsBehind() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.reports >= maxQueuedReports || n.bytes >= maxQueuedBytes
}

// serve delivers reports until the scheduler has ended and none is left.
func (n *notifier) serve(ctx context.Context, ended <-chan struct{}) {
	ticker := time.NewTicker(schedule.Tick)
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
			n.reportRecord(ctx, r.record, n.onRecord)
		}
		bytes += r.size()
		r.record = nil
		r.loan.Release()
		n.reportOverdueProgress(ctx)
	}
	wasFull := n.IsBehind()
	n.mu.Lock()
	n.reports, n.bytes = n.reports-len(queue), n.bytes-bytes
	n.mu.Unlock()
	if wasFull {
		n.scheduler.Wake()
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
	if time.Since(n.lastProgress) > 2*schedule.Tick {
		n.reportProgress(ctx)
	}
}

func (n *notifier) reportProgress(ctx context.Context) {
	activity := n.scheduler.Activity()
	n.tally.Queued, n.uncounted = n.tally.Queued+activity.Queued-n.uncounted, activity.Queued
	progress, next := Progress{Totals: n.tally.Totals, Earlier: n.earlier, Active: activity.Workers}, activity.Next
	n.lastProgress = time.Now()
	progress.Queued = max(progress.Queued, 0)
	if progress.Active == 0 && next != nil {
		progress.Waiting = &Wait{next.Name, next.Wake, cmp.Or(next.Why, "another process has it")}
	}
	if n.onProgress != nil && !n.callbackFailed {
		n.checkCallback(n.onProgress(ctx, progress))
	}
}

// checkCallback acts on what a callback returned. After an error none is called again.
func (n *notifier) checkCallback(err error) {
	if errors.Is(err, ErrStop) {
		n.control.stop(stopCause(StoppedByCaller))
	} else if err != nil {
		n.callbackFailed = true
		n.control.fail(err)
	}
}
