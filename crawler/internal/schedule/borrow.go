package schedule

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// maxSharing is how long a borrowed lease takes new users. After that it goes back, so that its own queue
// and other processes get their turn.
const maxSharing = 2 * time.Second

// A leaseTable lets the goroutines of a process share its leases. A lease is in it exactly while it has users.
type leaseTable struct {
	// wake calls the scheduler for a borrower, and finished for a lease whose last user has left.
	wake, finished signal
	// closed is closed when the scheduler has ended.
	closed chan struct{}

	mu     sync.Mutex
	byName map[string]*lease
	wanted borrowers
	over   returns
}

// returns are the leases that have ended since the last round began.
type returns struct {
	count int
	// firstDue is when the pace of one of them next allows a request.
	firstDue time.Time
}

func (t *leaseTable) returns() returns {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.over
}

func (t *leaseTable) clearReturns() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.over = returns{}
}

// borrowers are those who wait for the scheduler to borrow a name. Each gets the lease, or nil.
type borrowers map[string][]chan *lease

func newLeaseTable(wake signal) *leaseTable {
	return &leaseTable{wake: wake, finished: make(signal, 1), closed: make(chan struct{}), byName: map[string]*lease{}, wanted: borrowers{}}
}

// open adds a new lease with its first users.
func (t *leaseTable) open(l *lease, users int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	l.users, t.byName[l.lent.Name] = users, l
}

// join adds users to the process's lease of that name, if it has one that takes them. The caller holds mu.
func (t *leaseTable) join(name string, users int) *lease {
	l := t.byName[name]
	// A worker's lease always takes users, because its own page may be waiting for one of them.
	if l == nil || !l.IsValid() || !l.hasWorker && time.Since(l.began) > maxSharing {
		return nil
	}
	l.users += users
	return l
}

// leave has the lease returned if this was its last user.
func (t *leaseTable) leave(l *lease) {
	t.mu.Lock()
	defer t.mu.Unlock()
	l.users--
	if l.users > 0 {
		return
	}
	if t.byName[l.lent.Name] == l {
		delete(t.byName, l.lent.Name)
	}
	l.over.Store(true)
	if due := l.subject.notBefore(); t.over.count == 0 || due.Before(t.over.firstDue) {
		t.over.firstDue = due
	}
	t.over.count++
	t.finished.signal()
}

// borrow returns the lease of a host or an address, which the caller must leave. It is nil if that cannot be had now.
// It waits for one call of the store at most, and never for a pace.
func (t *leaseTable) borrow(name string) *lease {
	t.mu.Lock()
	if l := t.join(name, 1); l != nil {
		t.mu.Unlock()
		return l
	}
	answer := make(chan *lease, 1)
	t.wanted[name] = append(t.wanted[name], answer)
	t.mu.Unlock()
	t.wake.signal()
	select {
	case l := <-answer:
		return l
	case <-t.closed:
		return nil
	}
}

func (t *leaseTable) isWanted() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.wanted) > 0
}

// takeWanted answers those who can join a lease by now, and returns the others.
// A name that is about to be returned is left for the scheduler's next round.
func (t *leaseTable) takeWanted(isReturning func(name string) bool) borrowers {
	t.mu.Lock()
	defer t.mu.Unlock()
	var wanted borrowers
	for name, askers := range t.wanted {
		if isReturning(name) {
			continue
		}
		delete(t.wanted, name)
		if l := t.join(name, len(askers)); l != nil {
			answer(askers, l)
			continue
		}
		if wanted == nil {
			wanted = borrowers{}
		}
		wanted[name] = askers
	}
	return wanted
}

func answer(askers []chan *lease, l *lease) {
	for _, asker := range askers {
		asker <- l
	}
}

// isReturning reports whether a lease of that name waits for the round that returns it.
func (s *Scheduler) isReturning(name string) bool {
	return slices.ContainsFunc(s.held, func(l *lease) bool { return l.lent.Name == name && l.over.Load() })
}

func (s *Scheduler) toBorrow(wanted borrowers) (hosts []frontier.Host) {
	for name := range wanted {
		host := frontier.Host{Name: name, Delay: s.Policy.Delay}
		if isAddress(name) {
			host.Delay = s.AddressGap
		}
		hosts = append(hosts, host)
	}
	return hosts
}

func isAddress(name string) bool { return strings.HasPrefix(name, stored.AddressPrefix) }

func (s *Scheduler) newBorrowedLease(granted frontier.Lease, deadline time.Time) (*lease, error) {
	if isAddress(granted.Host.Name) {
		return s.newAddressLease(granted, deadline)
	}
	host, err := s.newHost(granted, deadline)
	if err != nil {
		return nil, err
	}
	return &host.lease, nil
}
