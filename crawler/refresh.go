package crawler

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/mannerbot/mannerbot/crawler/change"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// This file has a refresh's life in the stored job. It is begun, then its URLs are queued, and it is finished when every run
// that took part has written its changes. Each step is stored, so a later run or another process can take the next.

// errJoinRefresh means that another process has begun a refresh a moment earlier, and that the run must be set up again for that one.
var errJoinRefresh = errors.New("another process has just begun a refresh")

// planRefresh lets the run go on with a refresh that was cut short or not written. Otherwise it begins one, if that is wanted.
func (j *job) planRefresh(ctx context.Context, isWanted bool) error {
	offer, err := j.store.Lease(ctx, frontier.Ask{})
	if err != nil {
		return err
	}
	e := j.entry
	isUnfinished := !j.settings.Refreshed.IsZero() && (offer.Next != nil || len(e.before.Undelivered) > 0)
	switch {
	case isWanted && !isUnfinished:
		// Records have their times in whole milliseconds, and none may have this one yet.
		began := time.Now().UTC().Truncate(time.Millisecond).Add(time.Millisecond)
		time.Sleep(time.Until(began))
		e.beginsRefresh, j.settings.Refreshed, j.settings.IsPartial = true, began, e.revisit != 0
		j.settings.Inherited = time.Time{}
		if !e.isAudit {
			j.settings.Inherited, j.settings.Unwritten = j.settings.Unwritten, time.Time{}
		}
	case isWanted && j.settings.IsPartial != (e.revisit != 0):
		j.logger.WarnContext(ctx, "the last refresh is unfinished, so this run goes on with the URLs that it had chosen")
	}
	if isWanted || isUnfinished {
		j.id = rand.Text()
	}
	if j.id != "" && e.isAudit {
		j.settings.Unwritten = cmp.Or(j.settings.Unwritten, j.settings.ChangesSince())
	}
	return nil
}

// queueRefresh queues the URLs of a refresh that has been begun.
func (j *job) queueRefresh(ctx context.Context, e *jobEntry) (err error) {
	if j.settings.IsPartial {
		err = j.queueStalest(ctx, max(e.revisit, 0))
	} else {
		err = j.store.Reopen(ctx, frontier.Reopening{Near: e.maxWait, All: true, Open: true})
	}
	if err != nil {
		return err
	}
	return j.amend(ctx, stored.Job{IsUnqueued: new(false)})
}

// queueStalest queues what a partial refresh begins with.
func (j *job) queueStalest(ctx context.Context, count int) error {
	const batchSize = 1000
	var update frontier.Update
	commit := func() error {
		_, err := j.store.Commit(ctx, []frontier.Update{update})
		update.Again = nil
		return err
	}
	err := change.Choose(storedVisits(ctx, j.store, frontier.Filter{Facts: true}), count, func(queue, key string) error {
		entry, err := j.store.Entry(ctx, queue, key)
		if err == nil && entry != nil {
			update.Again, err = appendRevisit(update.Again, *entry, false)
		}
		if err == nil && len(update.Again) == batchSize {
			err = commit()
		}
		return err
	})
	if err != nil {
		return err
	}
	return commit()
}

// appendRevisit adds an entry with a task that is requested although it has a final record.
func appendRevisit(entries []frontier.Entry, entry frontier.Entry, isAnnounced bool) ([]frontier.Entry, error) {
	var task stored.Task
	err := task.Decode(entry.Data)
	task.Attempt.Revisit, task.Attempt.Announced = true, isAnnounced
	entry.Data, entry.Previous = stored.Encode(task), nil
	return append(entries, entry), err
}

// noteDelivery says whether this run's changes are written, and with them those of the runs before it.
func (j *job) noteDelivery(ctx context.Context, isWritten bool) error {
	if j.id == "" {
		return nil
	}
	// Another process of a fleet may have taken this run for one that it covers.
	undelivered := map[string]bool{j.id: !isWritten}
	for _, id := range j.covers {
		if isWritten {
			undelivered[id] = false
		}
	}
	return j.amend(ctx, stored.Job{Undelivered: undelivered})
}
