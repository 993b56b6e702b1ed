package schedule

import (
	"context"
	"time"
)

// A round costs more than a page does. So a busy scheduler makes few rounds, each for many hosts:
// it leases hosts before they are due, and lets a finished lease wait until its host is needed again. Neither takes a worker.
const (
	// busyLeases is how many make a scheduler busy.
	busyLeases = 8
	// aheadPerWorker bounds the hosts that are leased ahead.
	aheadPerWorker = 3
	// smoothing is over about how many leases the time of their work is averaged.
	smoothing = 16
	// roundTime is how long before a host is due its round begins.
	roundTime = 10 * time.Millisecond
	// leastPause lets those who ask for a round at about the same time share it.
	leastPause = 4 * time.Millisecond
	// While hosts wait for workers, one worker in workersPerIdler may wait for a round, for as long as maxIdling.
	workersPerIdler, maxIdling = 16, 30 * time.Millisecond
)

func (s *Scheduler) isBusy() bool { return len(s.held) >= busyLeases }

// room returns how many more hosts may be leased for their entries. None should wait here while another process could serve it.
// So one that is due needs an idle worker, and no more are leased ahead than the workers get through in that time.
func (s *Scheduler) room(going context.Context) int {
	if going.Err() != nil || !s.isOpen.Load() || s.crawl.IsBehind() {
		return 0
	}
	ahead := int(int64(s.Workers) * int64(Tick) / max(s.workTime.Load(), int64(Tick/aheadPerWorker)))
	room := max(s.Workers+ahead-int(s.unfinished.Load()), 0)
	if s.isBusy() && s.next != nil && time.Now().Before(s.next.Wake) && s.idle() > 0 {
		return room
	}
	return min(room, s.idle())
}

// idle returns the number of workers that have no host.
func (s *Scheduler) idle() int { return max(s.Workers-int(s.working.Load()), 0) }

// sleep waits until there is a reason for another round.
func (s *Scheduler) sleep(going context.Context, timer *time.Timer) {
	stopped, last, isWoken := going.Done(), time.Now(), false
	if going.Err() != nil {
		stopped = nil
	}
	for {
		wait := s.pause(going, last, isWoken) - time.Since(last)
		if wait <= 0 {
			return
		}
		timer.Reset(wait)
		select {
		case <-s.leases.finished:
		case <-s.wake:
			isWoken = true
		case <-timer.C:
			return
		case <-stopped:
			return
		}
	}
}

// pause returns how long after the last round the next should begin, as things stand.
func (s *Scheduler) pause(going context.Context, last time.Time, isWoken bool) time.Duration {
	returns := s.leases.returns()
	isBusy := s.isBusy() && going.Err() == nil && returns.count < len(s.held)
	pause, lead := Tick, roundTime
	switch {
	case !isBusy && (isWoken || returns.count > 0):
		return 0
	case !isBusy:
		lead = 0
	case isWoken || s.leases.isWanted():
		pause = leastPause
	case returns.count > 0:
		pause = min(pause, max(returns.firstDue.Sub(last.Add(lead)), leastPause))
	}
	room := s.room(going)
	if s.next == nil || room == 0 {
		return pause
	}
	// A host that is due and was not lent is in another process's hands for a moment.
	least := time.Millisecond
	if isBusy && room*workersPerIdler < s.Workers {
		least = maxIdling
	}
	return min(pause, max(s.next.Wake.Sub(last.Add(lead)), least))
}
