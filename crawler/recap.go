package crawler

import (
	"context"
	"hash/maphash"

	"github.com/mannerbot/mannerbot/frontier"
)

// This file has what the notifier reads from the store. The recap is the final records of earlier runs.
// The provisional ones are reported when they are replaced, or else at the run's end.

// manyRecords is more than a run waits for, unless it must.
const manyRecords = 10_000

// begin reports the crawl as this run finds it. A large crawl, or a process that joins a fleet, leaves the recap for later.
// So does a partial refresh, which does not know yet which records it will replace.
func (n *notifier) begin(ctx context.Context) error {
	isJoining, err := n.countQueues(ctx)
	if err != nil {
		return err
	}
	totals, err := n.countRecords(ctx)
	if err != nil {
		return err
	}
	if n.job.IsPartial || (isJoining || totals.Done() > manyRecords) && (n.onRecap == nil || n.recapsAlongside) {
		n.own, n.ownSeed = map[uint64]struct{}{}, maphash.MakeSeed()
	} else if err := n.recap(ctx); err != nil {
		return err
	}
	n.reportProgress(ctx)
	return nil
}

// recapAlongside makes the recap that begin has left.
func (n *notifier) recapAlongside(ctx context.Context) {
	if n.own == nil || n.job.IsPartial {
		return
	}
	if err := n.recap(ctx); err != nil {
		n.control.fail(err)
	}
}

// recap reports the final records that are not this run's, and delivers this run's own reports meanwhile.
func (n *notifier) recap(ctx context.Context) error {
	for visit, err := range storedVisits(ctx, n.store, frontier.Filter{Bodies: n.onRecap != nil}) {
		if err != nil {
			return err
		}
		if n.isRecapCut = n.canCutRecap(); n.isRecapCut {
			break
		}
		if !visit.IsProvisional && !n.isOwn(visit.Key) {
			n.earlier++
			dropOldChange(visit, n.job)
			n.reportRecord(ctx, &visit.Record, n.onRecap)
		}
		if n.own != nil {
			n.deliver(ctx)
			n.reportOverdueProgress(ctx)
		}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.own = nil
	return nil
}

// canCutRecap reports whether a run that has been stopped would wait long for records that only its summary wants.
func (n *notifier) canCutRecap() bool {
	return n.onRecap == nil && n.earlier >= manyRecords && n.control.going.Err() != nil && n.scheduler.Activity().Next != nil
}

func (n *notifier) noteOwn(key string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.own != nil {
		n.own[maphash.String(n.ownSeed, key)] = struct{}{}
	}
}

func (n *notifier) isOwn(key string) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.own == nil {
		return false
	}
	_, isOwn := n.own[maphash.String(n.ownSeed, key)]
	return isOwn
}

// reportFinal reports a record that has become final after the scheduler has ended.
func (n *notifier) reportFinal(ctx context.Context, key string, record *Record) {
	n.noteOwn(key)
	n.reportRecord(ctx, record, n.onRecord)
	n.reportOverdueProgress(ctx)
}

// conclude reports the records that nobody has heard of, once the scheduler has ended.
func (n *notifier) conclude(ctx context.Context) error {
	if n.own != nil {
		if err := n.recap(ctx); err != nil {
			return err
		}
	}
	for visit, err := range storedVisits(ctx, n.store, frontier.Filter{OnlyOpen: true, Bodies: n.onRecord != nil}) {
		if err != nil {
			return err
		}
		dropOldChange(visit, n.job)
		n.reportRecord(ctx, &visit.Record, n.onRecord)
	}
	if n.isRecapCut {
		totals, err := n.countRecords(ctx)
		if err != nil {
			return err
		}
		n.earlier, n.tally.Totals = n.earlier+totals.Done()-n.tally.Done(), totals
	}
	_, err := n.countQueues(ctx)
	n.reportProgress(ctx)
	return err
}

// countRecords returns the totals of all stored records, without reading them.
func (n *notifier) countRecords(ctx context.Context) (Totals, error) {
	counts, err := n.store.Count(ctx)
	of := func(outcome Outcome) int { return counts[string(outcome)] }
	return Totals{Fetched: of(Fetched), Redirects: of(Redirect), Blocked: of(Blocked), Skipped: of(Skipped), Failed: of(Failed)}, err
}

// countQueues counts what is queued, and reports whether another process is at work on it.
// It is called only while the scheduler is not running.
func (n *notifier) countQueues(ctx context.Context) (isShared bool, err error) {
	n.tally.Queued, n.tally.Parked, n.uncounted = 0, nil, n.scheduler.Activity().Queued
	for queue, err := range n.store.Queues(ctx) {
		if err != nil {
			return false, err
		}
		n.tally.Queued += queue.Entries
		isShared = isShared || queue.Holder != "" && queue.Holder != n.scheduler.Holder()
		if queue.Host.Parked && len(n.tally.Parked) < maxListed {
			n.tally.Parked = append(n.tally.Parked, Wait{queue.Host.Name, queue.Host.Wake, queue.Host.Why})
		}
	}
	return isShared, nil
}
