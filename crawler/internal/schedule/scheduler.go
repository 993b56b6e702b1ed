// Package schedule leases the hosts that are due, and commits what is done under those leases.
// It knows nothing of pages: an entry goes to a function, and a [Result] comes back.
package schedule

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/pace"
)

// Settings are those of a [Scheduler].
type Settings struct {
	Store      frontier.Store
	Policy     pace.Policy
	AddressGap time.Duration
	// TTL is how long a lease lasts, and Workers the most hosts that are worked on at once.
	TTL     time.Duration
	Workers int
	Logger  *slog.Logger
}

// A Crawl is what a scheduler works for.
type Crawl interface {
	// Work handles a lease's entries, on a goroutine of its own. The host goes back when it returns.
	Work(ctx context.Context, host *Host, entries []frontier.Entry)
	// IsBehind reports whether so much is committed and not yet reported that no host should be leased.
	IsBehind() bool
	// ReadJob hears of the length of the stored job before any work that could depend on it.
	ReadJob(ctx context.Context, length int) error
	// Amendments returns what the next commit should add to the job.
	Amendments() [][]byte
}

// A Scheduler leases hosts, starts a worker for each, commits their results and renews their leases.
// It never runs a user's code, or waits for any. Its methods are safe for concurrent use.
type Scheduler struct {
	Settings
	// Seen has the keys that the store has accepted.
	Seen *Seen

	holder  string
	leases  *leaseTable
	wake    signal
	isOpen  atomic.Bool
	running sync.WaitGroup
	// unfinished counts the leases whose entries are not yet handled, and working those of them that are due.
	unfinished, working atomic.Int32
	// workTime is about how long the work on a lease has lately taken.
	workTime atomic.Int64

	// These belong to the goroutine of Run. held are the leases that have not been returned.
	crawl Crawl
	held  []*lease
	// next is the host that falls due first, or nil if nothing is left.
	next *frontier.Host

	// mu guards activity.
	mu       sync.Mutex
	activity Activity
}

// Activity is what a scheduler is doing.
type Activity struct {
	Workers int
	// Next is the host that falls due first, or nil if nothing is left.
	Next *frontier.Host
	// Queued is by how much its commits have changed the number of queued entries.
	Queued int
	// AddressWaits counts the times that a host was due and had to wait for its IP address.
	AddressWaits int
}

// A signal wakes one goroutine, now or when it next waits.
type signal chan struct{}

func (s signal) signal() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// New returns a scheduler that lends hosts to borrowers, but starts no worker before [Scheduler.Open].
func New(settings Settings) *Scheduler {
	machine, _ := os.Hostname() // The holder is only shown to people.
	s := &Scheduler{Settings: settings, Seen: NewSeen(), holder: fmt.Sprintf("%s:%d", machine, os.Getpid()), wake: make(signal, 1)}
	s.leases = newLeaseTable(s.wake)
	s.workTime.Store(int64(time.Second))
	return s
}

// Open lets workers start.
func (s *Scheduler) Open() {
	s.isOpen.Store(true)
	s.Wake()
}

// Wake has the scheduler look for work now.
func (s *Scheduler) Wake() { s.wake.signal() }

// Holder returns the name under which this process holds leases.
func (s *Scheduler) Holder() string { return s.holder }

// Activity returns what the scheduler was doing in its latest round.
func (s *Scheduler) Activity() Activity {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.activity
}

func (s *Scheduler) note(change func(*Activity)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.activity)
}

// Run goes on until the crawl is over, or going has ended and every lease is returned. Its errors are the store's.
// Workers get ctx, and have ended when it returns. The store gets saving, which lasts longer.
func (s *Scheduler) Run(ctx, going, saving context.Context, crawl Crawl) error {
	s.crawl = crawl
	ctx, abortWork := context.WithCancel(ctx)
	defer s.running.Wait()
	defer close(s.leases.closed)
	defer abortWork()
	timer := time.NewTimer(Tick)
	defer timer.Stop()
	for {
		isOpen := s.isOpen.Load()
		if err := s.round(ctx, going, saving); err != nil {
			return err
		}
		s.note(func(a *Activity) { a.Workers, a.Next = min(int(s.unfinished.Load()), s.Workers), s.next })
		if isOpen && len(s.held) == 0 && (s.next == nil || going.Err() != nil) {
			return nil
		}
		s.sleep(going, timer)
	}
}
