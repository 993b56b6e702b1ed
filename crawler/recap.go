package crawler

import (
	"context"
	"iter"

	"github.com/mannerbot/mannerbot/frontier"
)

// This file has what the notifier reads from the store. The recap is the final records of earlier runs.
// The open ones are reported when they are replaced, or else at the run's end.

// begin reports the crawl as this run finds it. A process that joins a fleet leaves the recap for later.
func (n *notifier) begin(ctx context.Context) error {
	isJoining, err := n.isJoining(ctx)
	if err != nil {
		return err
	}
	if isJoining && (n.OnRecap == nil || n.RecapAlongside) {
		n.own = map[recordID]bool{}
		return n.reportQueues(ctx)
	}
	for record, err := range n.storedRecords(ctx, frontier.Filter{Bodies: n.OnRecap != nil}) {
		if err != nil {
			return err
		}
		n.recap(ctx, record)
	}
	return n.reportQueues(ctx)
}

// isJoining reports whether other processes are at work on the store.
func (c *config) isJoining(ctx context.Context) (bool, error) {
	store, ok := c.Store.(interface {
		Holders(context.Context) ([]string, error)
	})
	if !ok {
		return false, nil
	}
	holders, err := store.Holders(ctx)
	for _, holder := range holders {
		if holder != c.holder {
			return true, nil
		}
	}
	return false, err
}

// recapAlongside makes the recap that begin has left, and delivers the crawl's own reports meanwhile.
func (n *notifier) recapAlongside(ctx context.Context) {
	if n.own == nil {
		return
	}
	for record, err := range n.storedRecords(ctx, frontier.Filter{Bodies: n.OnRecap != nil}) {
		if err != nil {
			n.fail(err)
			break
		}
		if !n.isOwn(record) {
			n.recap(ctx, record)
		}
		n.deliver(ctx)
		n.reportOverdueProgress(ctx)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.own = nil
}

func (n *notifier) recap(ctx context.Context, record *Record) {
	n.earlier++
	n.reportRecord(ctx, record, n.OnRecap)
}

// A recordID tells one record from the others.
type recordID struct {
	url, label string
	sent       int64
}

func idOf(r *Record) recordID { return recordID{r.URL, r.Label, r.Time.UnixMilli()} }

// expect hears of reports before their commit, since a recap could read their records at any moment after it.
func (n *notifier) expect(reports []report) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for i := range reports {
		if record := reports[i].record; record != nil && n.own != nil {
			n.own[idOf(record)] = true
		}
	}
}

func (n *notifier) isOwn(record *Record) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.own[idOf(record)]
}

// conclude reports the records that are still open, once the scheduler has ended.
func (n *notifier) conclude(ctx context.Context) error {
	n.setActivity(0, nil)
	for record, err := range n.storedRecords(ctx, frontier.Filter{OnlyOpen: true, Bodies: n.OnRecord != nil}) {
		if err != nil {
			return err
		}
		n.reportRecord(ctx, record, n.OnRecord)
	}
	return n.reportQueues(ctx)
}

// storedRecords yields the store's final records, or its open ones if the filter asks for those.
func (c *config) storedRecords(ctx context.Context, filter frontier.Filter) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		for raw, err := range c.Store.Records(ctx, filter) {
			if err != nil {
				yield(nil, err)
				return
			}
			if raw.Data == nil || raw.Open != filter.OnlyOpen {
				continue
			}
			record, err := currentRecord(raw, &c.job)
			if !yield(&record, err) {
				return
			}
		}
	}
}

// reportQueues counts what is queued, and reports the progress. It is called only while the scheduler is not running.
func (n *notifier) reportQueues(ctx context.Context) error {
	n.tally.Queued, n.tally.Parked, n.queuedChange = 0, nil, 0
	for queue, err := range n.Store.Queues(ctx) {
		if err != nil {
			return err
		}
		n.tally.Queued += queue.Entries
		if queue.Host.Parked && len(n.tally.Parked) < maxListed {
			n.tally.Parked = append(n.tally.Parked, Wait{queue.Host.Name, queue.Host.Wake, queue.Host.Why})
		}
	}
	n.reportProgress(ctx)
	return nil
}
