package schedule

import (
	"context"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/pace"
)

// A pendingBatch is on its way to the store.
type pendingBatch struct {
	batch
	lease *lease
}

// round commits, leases and borrows, in one transaction.
func (s *Scheduler) round(ctx, going, saving context.Context) error {
	ask := frontier.Ask{TTL: s.TTL, Delay: s.Policy.Delay, Holder: s.holder}
	if s.isBusy() {
		ask.Ahead = Tick
	}
	deadline, room := time.Now().Add(s.TTL), s.room(going)
	batches := s.takeBatches()
	for i := range batches {
		ask.Updates = append(ask.Updates, batches[i].update)
	}
	if amendments := s.crawl.Amendments(); amendments != nil {
		ask.Updates = append(ask.Updates, frontier.Update{Job: amendments})
	}
	wanted := s.leases.takeWanted(s.isReturning)
	ask.Hosts, ask.Borrow = room, s.toBorrow(wanted)

	offer, err := s.Store.Lease(saving, ask)
	if err != nil {
		return err
	}
	s.next = offer.Next
	s.note(func(a *Activity) { a.Queued += offer.Receipt.Queued })
	for i := range batches {
		s.settle(&batches[i], !offer.Receipt.Stale[i], deadline)
	}
	if err := s.crawl.ReadJob(saving, offer.JobLength); err != nil {
		return err
	}
	for _, granted := range offer.Leases {
		host, err := s.newHost(granted, deadline)
		if err != nil {
			return err
		}
		host.hasWorker = true
		s.hold(&host.lease, wanted)
		s.start(ctx, going, host, granted)
	}
	for _, granted := range offer.Borrowed {
		l, err := s.newBorrowedLease(granted, deadline)
		if err != nil {
			return err
		}
		s.hold(l, wanted)
	}
	for _, refused := range wanted {
		answer(refused, nil)
	}
	return nil
}

// start has a worker handle a lease's entries once the host is due.
func (s *Scheduler) start(ctx, going context.Context, host *Host, granted frontier.Lease) {
	s.unfinished.Add(1)
	if granted.Due.IsZero() {
		s.working.Add(1)
	}
	s.running.Go(func() {
		defer host.Leave()
		defer s.unfinished.Add(-1)
		if !granted.Due.IsZero() {
			if pace.Sleep(going, time.Until(granted.Due)) != nil {
				return
			}
			s.working.Add(1)
		}
		defer s.working.Add(-1)
		began := time.Now()
		s.crawl.Work(ctx, host, granted.Entries)
		s.workTime.Add((int64(time.Since(began)) - s.workTime.Load()) / smoothing)
	})
}

// takeBatches takes those that are ready, and lets go of the leases that they return.
func (s *Scheduler) takeBatches() (batches []pendingBatch) {
	now := time.Now()
	s.leases.clearReturns()
	s.held = slices.DeleteFunc(s.held, func(l *lease) bool {
		b, ok := l.takeBatch(now, s.TTL)
		if ok {
			batches = append(batches, pendingBatch{b, l})
		}
		return b.update.Return
	})
	return batches
}

// settle lets memory learn what the store has made of a batch.
func (s *Scheduler) settle(b *pendingBatch, isAccepted bool, deadline time.Time) {
	if isAccepted {
		b.lease.setDeadline(deadline)
		for _, entry := range b.update.Found {
			s.Seen.add(entry.Key, entry.Depth)
		}
	} else {
		// The other process does the work again.
		s.Logger.Warn("the lease ran out and the host passed to another process", "host", b.lease.lent.Name)
		b.lease.setDeadline(time.Time{})
	}
	for _, committed := range b.committed {
		committed(isAccepted)
	}
}

// hold takes a new lease, and hands it to those who have asked to borrow it.
func (s *Scheduler) hold(l *lease, wanted borrowers) {
	askers := wanted[l.lent.Name]
	delete(wanted, l.lent.Name)
	users := len(askers)
	if l.hasWorker {
		users++
	}
	s.held = append(s.held, l)
	s.leases.open(l, users)
	answer(askers, l)
}
