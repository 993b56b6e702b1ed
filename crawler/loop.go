package crawler

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/guard"
	"github.com/mannerbot/mannerbot/internal/stored"
)

const (
	// tick is the longest that finished work stays uncommitted.
	tick = 250 * time.Millisecond
	// saveGrace is how long the store has to save after the run's context has ended.
	saveGrace = 3 * time.Second
)

// A loop leases hosts, starts a turn for each, and commits what the turns have done. One goroutine owns it.
type loop struct {
	*run
	tally
	// turns are the leases that have not been given back.
	turns   []*turn
	running sync.WaitGroup
	// next is the host that falls due first, or nil if nothing is left.
	next *frontier.Host
	// ranges are the address ranges that the store knows to be open.
	ranges   guard.Ranges
	reported time.Time
	// deaf is set once a callback has failed.
	deaf bool
}

func (r *run) crawl(parent context.Context) (*Summary, error) {
	ctx, abort := context.WithCancel(parent)
	defer abort()
	r.going, r.stop = context.WithCancelCause(ctx)
	defer r.stop(nil)
	if r.MaxTime > 0 {
		defer time.AfterFunc(r.MaxTime, func() { r.stop(stopCause(StoppedByMaxTime)) }).Stop()
	}
	saving, stopSaving := outlast(parent, saveGrace)
	defer stopSaving()

	l := &loop{run: r, ranges: r.guard.Permitted()}
	err := l.recap(ctx)
	if err == nil {
		err = l.spin(ctx, saving)
	}
	abort()
	l.running.Wait()
	if err == nil {
		err = l.conclude(saving)
	}
	if failure := r.failure.Load(); failure != nil {
		err = *failure
	}
	if parent.Err() != nil && (err == nil || errors.Is(err, context.Canceled)) {
		err = parent.Err()
	}
	return l.summary(err)
}

// outlast returns a context that ends some time after its parent.
func outlast(parent context.Context, grace time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	go func() {
		select {
		case <-parent.Done():
		case <-ctx.Done():
		}
		select {
		case <-time.After(grace):
			cancel()
		case <-ctx.Done():
		}
	}()
	return ctx, cancel
}

// spin runs until the crawl is over, or has been stopped and every host is given back. Its errors are the store's.
func (l *loop) spin(ctx, saving context.Context) error {
	timer := time.NewTimer(tick)
	defer timer.Stop()
	for {
		select {
		case <-l.Stop:
			l.stop(stopCause(StoppedByCaller))
		default:
		}
		records, err := l.commit(saving)
		if err == nil {
			err = l.lease(ctx, saving)
		}
		// Callbacks come last, so that a slow one cannot let a lease run out between its renewal and the next offer.
		for _, record := range records {
			l.emit(ctx, record, l.OnRecord)
		}
		if err != nil {
			return err
		}
		if len(l.turns) == 0 && (l.next == nil || l.going.Err() != nil) {
			l.noteStop()
			return nil
		}
		if time.Since(l.reported) >= tick {
			l.report(ctx)
		}

		wait, stop, stopped := tick, l.Stop, l.going.Done()
		if l.going.Err() != nil {
			stop, stopped = nil, nil
		} else if l.next != nil && len(l.turns) < l.Workers {
			// A host that is due and was not lent is in another process's hands for a moment.
			wait = min(wait, max(time.Until(l.next.Wake), time.Millisecond))
		}
		timer.Reset(wait)
		select {
		case <-timer.C:
		case <-l.wake:
		case <-stop:
		case <-stopped:
		}
	}
}

// commit stores what the turns have done, and returns the records that are now safe to tell of.
func (l *loop) commit(ctx context.Context) (records []*Record, err error) {
	var (
		began   = time.Now()
		updates []frontier.Update
		owners  []*turn
		pending [][]*Record
	)
	for _, t := range l.turns {
		if update, records, ok := t.take(); ok {
			updates, owners, pending = append(updates, update), append(owners, t), append(pending, records)
		}
	}
	if ranges := l.guard.Permitted(); ranges != l.ranges {
		l.ranges = ranges
		updates = append(updates, frontier.Update{Job: [][]byte{stored.Encode(stored.Job{Ranges: ranges})}})
	}
	if updates == nil {
		return nil, nil
	}
	receipt, err := l.Store.Commit(ctx, updates)
	if err != nil {
		return nil, err
	}
	l.totals.Queued += receipt.Queued
	for i, t := range owners {
		t.returned = updates[i].Return
		if receipt.Stale[i] {
			l.Logger.Warn("the lease ran out and the host passed to another process", "host", t.lease.Host.Name)
			t.setDeadline(time.Time{})
			continue
		}
		t.setDeadline(began.Add(l.Lease))
		for _, entry := range updates[i].Found {
			l.seen.add(entry.Key, entry.Depth)
		}
		records = append(records, pending[i]...)
	}
	l.turns = slices.DeleteFunc(l.turns, func(t *turn) bool { return t.returned })
	return records, nil
}

// lease starts a turn for as many due hosts as there is room for.
func (l *loop) lease(ctx, saving context.Context) error {
	ask := frontier.Ask{TTL: l.Lease, Delay: l.policy.Delay, Holder: l.holder}
	if l.going.Err() == nil {
		ask.Hosts = l.Workers - len(l.turns)
	}
	began := time.Now()
	offer, err := l.Store.Lease(saving, ask)
	if err != nil {
		return err
	}
	if l.next = offer.Next; offer.JobLength > l.jobLength {
		if _, err := l.readJob(saving); err != nil {
			return err
		}
	}
	for _, lease := range offer.Leases {
		t, err := l.newTurn(lease, began.Add(l.Lease))
		if err != nil {
			return err
		}
		l.turns = append(l.turns, t)
		l.running.Go(func() { t.play(ctx) })
	}
	return nil
}
