package crawler

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/guard"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// A scheduler leases hosts, starts a worker for each, commits their results and renews their leases.
// One goroutine owns it. It never runs a user's code, or waits for any.
type scheduler struct {
	*run
	notifier *notifier
	// held are the leases that have not been returned, and workers counts those of them that came with entries.
	held    []*lease
	workers int
	running sync.WaitGroup
	// next is the host that falls due first, or nil if nothing is left.
	next *frontier.Host
	// ranges are the address ranges that the store knows to be open.
	ranges guard.Ranges
}

// schedule runs until the crawl is over, or has been stopped and every lease is returned. Its errors are the store's.
// Workers get ctx. The store gets saving, which lasts longer.
func (s *scheduler) schedule(ctx, saving context.Context) error {
	timer := time.NewTimer(tick)
	defer timer.Stop()
	for {
		select {
		case <-s.Stop:
			s.stop(stopCause(StoppedByCaller))
		default:
		}
		isLoggedIn := s.loggedIn.Load()
		if err := s.commit(saving); err != nil {
			return err
		}
		if err := s.leaseDueHosts(ctx, saving); err != nil {
			return err
		}
		if err := s.lendToBorrowers(saving); err != nil {
			return err
		}
		s.notifier.setActivity(s.workers, s.next)
		if isLoggedIn && len(s.held) == 0 && (s.next == nil || s.going.Err() != nil) {
			return nil
		}
		s.sleep(timer)
	}
}

// room returns for how many more hosts workers may be started.
func (s *scheduler) room() int {
	if s.going.Err() != nil || !s.loggedIn.Load() || s.notifier.isFull() {
		return 0
	}
	return s.Workers - s.workers
}

func (s *scheduler) sleep(timer *time.Timer) {
	wait, stop, stopped := tick, s.Stop, s.going.Done()
	if s.going.Err() != nil {
		stop, stopped = nil, nil
	}
	if s.next != nil && s.room() > 0 {
		// A host that is due and was not lent is in another process's hands for a moment.
		wait = min(wait, max(time.Until(s.next.Wake), time.Millisecond))
	}
	timer.Reset(wait)
	select {
	case <-timer.C:
	case <-s.wake:
	case <-stop:
	case <-stopped:
	}
}

// commit stores the batches that are ready, in one transaction.
func (s *scheduler) commit(ctx context.Context) error {
	var (
		began   = time.Now()
		owners  []*lease
		batches []batch
		updates []frontier.Update
		format  int
	)
	for _, l := range s.held {
		if b, ok := l.takeBatch(s.Lease); ok {
			owners, batches, updates = append(owners, l), append(batches, b), append(updates, b.update)
			format = max(format, b.format)
			s.notifier.expect(b.reports)
		}
	}
	if ranges := s.sender.Guard.Permitted(); ranges != s.ranges {
		s.ranges = ranges
		updates = append(updates, frontier.Update{Job: [][]byte{stored.Encode(stored.Job{Ranges: ranges})}})
	}
	if updates == nil {
		return nil
	}
	if err := s.raiseFormat(ctx, format); err != nil {
		return err
	}
	receipt, err := s.Store.Commit(ctx, updates)
	if err != nil {
		return err
	}
	s.notifier.addQueued(receipt.Queued)
	for i, l := range owners {
		if receipt.Stale[i] {
			s.dropStale(l, &batches[i])
		} else {
			s.acceptCommitted(l, &batches[i], began)
		}
		if updates[i].Return {
			s.forgetLease(l)
		}
	}
	return nil
}

// acceptCommitted lets memory learn what the store has accepted. The scope learns it from the job, with the next offer.
func (s *scheduler) acceptCommitted(l *lease, b *batch, began time.Time) {
	l.setDeadline(began.Add(s.Lease))
	for _, entry := range b.update.Found {
		s.seen.add(entry.Key, entry.Depth)
	}
	s.notifier.add(b.reports)
}

// dropStale ends a lease that has passed to another process, which does its work again.
func (s *scheduler) dropStale(l *lease, b *batch) {
	s.Logger.Warn("the lease ran out and the host passed to another process", "host", l.lent.Name)
	l.setDeadline(time.Time{})
	for i := range b.reports {
		b.reports[i].loan.Release()
	}
}

func (s *scheduler) forgetLease(l *lease) {
	s.held = slices.DeleteFunc(s.held, func(other *lease) bool { return other == l })
	if l.hasWorker {
		s.workers--
	}
}

func (s *scheduler) ask() frontier.Ask {
	return frontier.Ask{TTL: s.Lease, Delay: s.policy.Delay, Holder: s.holder, Brief: s.entries != nil}
}

// leaseDueHosts starts a worker for as many due hosts as there is room for.
func (s *scheduler) leaseDueHosts(ctx, saving context.Context) error {
	ask, deadline := s.ask(), time.Now().Add(s.Lease)
	ask.Hosts = s.room()
	offer, err := s.Store.Lease(saving, ask)
	if err != nil {
		return err
	}
	s.next = offer.Next
	if offer.JobLength > s.jobLength {
		if _, err := s.readJob(saving); err != nil {
			return err
		}
	}
	for _, granted := range offer.Leases {
		host, err := s.newHostLease(granted, deadline)
		if err != nil {
			return err
		}
		host.hasWorker = true
		s.held = append(s.held, &host.lease)
		s.workers++
		s.leases.open(&host.lease, 1)
		worker := &hostWorker{run: s.run, host: host, pending: granted.Entries, claimed: map[string]bool{}}
		s.running.Go(func() { worker.work(ctx) })
	}
	return nil
}
