package schedule

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
)

const (
	// Tick is the longest that finished work stays uncommitted.
	Tick = 250 * time.Millisecond
	// maxBatchBytes ends a worker whose results the scheduler is slow to take, so that pages cannot pile up.
	maxBatchBytes = 256 << 10
)

// A lease is this process's sole right to a host or an address. Its users add results, and the scheduler commits them.
type lease struct {
	// lent is the host as the store lent it.
	lent  frontier.Host
	token int64
	began time.Time
	// subject is the *Host or *addressLease that this is part of.
	subject subject
	// deadline is when the lease runs out, by this process's monotonic clock.
	deadline atomic.Pointer[time.Time]
	// over is set when its last user has left.
	over atomic.Bool
	// hasWorker is set if it came with entries. The lease table guards users.
	hasWorker bool
	users     int

	// mu guards the rest.
	mu    sync.Mutex
	batch batch
	// depths has the least depth at which this lease has queued each key.
	depths    map[string]int
	committed time.Time
}

// A subject is what a lease is for.
type subject interface {
	// hasUrgentState reports whether it has learnt of a wait that a crash must not forget.
	hasUrgentState() bool
	// notBefore returns when its pace allows the next request.
	notBefore() time.Time
	// state returns what the store should keep.
	state(isFinal bool) frontier.Host
}

func (l *lease) init(granted frontier.Lease, subject subject, deadline time.Time) {
	l.lent, l.token, l.subject = granted.Host, granted.Token, subject
	l.began, l.committed, l.depths = time.Now(), time.Now(), map[string]int{}
	l.setDeadline(deadline)
}

func (l *lease) setDeadline(deadline time.Time) { l.deadline.Store(&deadline) }

// IsValid reports whether the lease has not run out.
func (l *lease) IsValid() bool { return time.Now().Before(*l.deadline.Load()) }

func (l *lease) add(r *Result) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.batch.add(r, l.depths)
}

// IsFull reports whether so much waits for the next commit that no more should be added.
func (l *lease) IsFull() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.batch.bytes > maxBatchBytes
}

// takeBatch hands over what has been done, if there is a reason to commit it now. The commit renews the lease or returns it.
func (l *lease) takeBatch(now time.Time, ttl time.Duration) (b batch, ok bool) {
	// This is read first, so that no result can come after the batch that returns the lease.
	over := l.over.Load()
	l.mu.Lock()
	defer l.mu.Unlock()
	age := now.Sub(l.committed)
	hasOldWork := l.batch.isUrgent || l.batch.bytes > 0 && age >= Tick/2
	if !over && !hasOldWork && age < ttl/3 && !l.subject.hasUrgentState() {
		return b, false
	}
	b, l.batch, l.committed = l.batch, batch{}, now
	b.update.Token, b.update.TTL, b.update.Return, b.update.Host = l.token, ttl, over, l.subject.state(over)
	return b, true
}
