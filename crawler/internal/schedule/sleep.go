package schedule

import (
	"context"
	"time"
)

// A round costs more than a page does. So a busy scheduler makes few rounds, each for many hosts:
// it leases hosts a little before they are due, and lets finished leases wait for each other. Neither delays a request.
const (
	// busyWorkers is how many make a scheduler busy.
	busyWorkers = 8
	leaseAhead  = 60 * time.Millisecond
	// gathering is the longest that a finished lease waits.
	gathering = 30 * time.Millisecond
	// roundTime is how long before a host is due its round begins.
	roundTime = 5 * time.Millisecond
	// While hosts wait for workers, at most one worker in this many waits for a round.
	workersPerIdler = 16
)

func (s *Scheduler) isBusy() bool { return s.workers >= busyWorkers }

// sleep waits until there is a reason for another round.
func (s *Scheduler) sleep(going context.Context, timer *time.Timer) {
	wait, stopped := Tick, going.Done()
	if going.Err() != nil {
		stopped = nil
	}
	if s.next != nil && s.room(going) > 0 {
		untilDue := time.Until(s.next.Wake)
		if s.isBusy() {
			untilDue -= roundTime
		}
		// A host that is due and was not lent is in another process's hands for a moment.
		wait = min(wait, max(untilDue, time.Millisecond))
	}
	end := time.Now().Add(wait)
	timer.Reset(wait)
	for {
		select {
		case <-s.leases.finished:
			if !s.canGather(going) {
				return
			}
			if time.Until(end) > gathering {
				end = time.Now().Add(gathering)
				timer.Reset(gathering)
			}
			continue
		case <-timer.C:
		case <-s.wake:
		case <-stopped:
		}
		return
	}
}

// canGather reports whether nothing is lost if the finished leases wait for more.
func (s *Scheduler) canGather(going context.Context) bool {
	if !s.isBusy() || going.Err() != nil || s.leases.isWanted() {
		return false
	}
	idle, soon := 0, time.Now().Add(gathering+roundTime)
	for _, l := range s.held {
		if !l.over.Load() {
			continue
		}
		if l.subject.hasUrgentState() || l.subject.notBefore().Before(soon) {
			return false
		}
		idle++
	}
	return s.workers < s.Workers || idle*workersPerIdler < s.workers
}
