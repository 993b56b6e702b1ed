package crawler

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mannerbot/mannerbot/internal/budget"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/robots"
)

const (
	// saveGrace is how long the store has to save after the run's context has ended.
	saveGrace = 3 * time.Second
	// treeBytes bounds the parsed pages that exist at once, and parsingBytes the robots.txt files that are being parsed.
	treeBytes, parsingBytes = 48 << 20, 16 << 20
)

// A run is what the goroutines of one call of Run share. Each field is fixed or safe for concurrent use.
type run struct {
	*config
	sender     *gate.Sender
	processors []processor
	leases     *leaseTable
	// addresses is used only with a store that is no Borrower.
	addresses pace.Addresses
	// detours lives as long as the cookies do.
	detours detourTable

	// These learn only what the store has accepted. rules is a cache of what sites have answered.
	scope      *scope
	seen       *seenCache
	extraction atomic.Pointer[stored.Extraction]
	rules      robots.Cache
	// jobLength is how much of the stored job has been read, and format the state's. Only the scheduler uses them.
	jobLength, format int

	bodies, scriptBodies *budget.Bodies
	trees, parsing       *budget.Pool
	// slots has an element for each entry that is being handled.
	slots chan struct{}
	pages pageLimit

	addressWaits    atomic.Int64
	warnedOfMachine sync.Once
	loggedIn        atomic.Bool
	// wake calls the scheduler.
	wake signal
	// going ends when no more visits should start, and its cause says why.
	going context.Context
	stop  context.CancelCauseFunc
	// failure is the first error that ended the run.
	failure atomic.Pointer[error]
}

// A signal wakes one goroutine, now or when it next waits.
type signal chan struct{}

func (s signal) signal() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// newRun checks everything, and changes nothing in the store.
func newRun(ctx context.Context, c Crawler, seeds []string) (*run, error) {
	config, err := newConfig(ctx, c, seeds)
	if err != nil {
		return nil, err
	}
	r := &run{
		config: config, seen: newSeenCache(), slots: make(chan struct{}, config.Workers), wake: make(signal, 1), format: stored.Format1,
		bodies: budget.NewBodies(), scriptBodies: budget.NewBodies(),
		trees: budget.NewPool(treeBytes), parsing: budget.NewPool(parsingBytes),
	}
	r.leases = newLeaseTable(r.wake)
	r.addresses.Gap = r.addressGap
	r.pages = pageLimit{limit: int64(r.MaxPages), reached: func() { r.stop(stopCause(StoppedByMaxPages)) }}
	r.processors = newProcessors(r)
	r.scope, err = newScope(r.job)
	if err != nil {
		return nil, err
	}
	r.sender, err = gate.NewSender(gate.Settings{
		PerHost: r.PerHost, Rate: r.Rate, Timeout: r.Timeout, Proxy: r.Proxy, Resolve: r.Resolve, Transport: r.Transport,
	})
	if err != nil {
		return nil, settingsError{err}
	}
	if err := r.prepareBrowser(ctx); err != nil {
		return nil, settingsError{err}
	}
	return r, nil
}

// crawl runs the scheduler on a goroutine of its own, and the user's callbacks on this one.
func (r *run) crawl(parent context.Context) (*Summary, error) {
	ctx, abort := context.WithCancel(parent)
	defer abort()
	r.going, r.stop = context.WithCancelCause(ctx)
	defer r.stop(nil)
	if r.MaxTime > 0 {
		defer time.AfterFunc(r.MaxTime, func() { r.stop(stopCause(StoppedByMaxTime)) }).Stop()
	}
	saving, stopSaving := withGrace(parent, saveGrace)
	defer stopSaving()

	n := &notifier{run: r, arrived: make(signal, 1)}
	if err := n.begin(ctx); err != nil {
		return n.tally.finish(r.finalError(parent, err))
	}
	s := &scheduler{run: r, notifier: n, ranges: r.sender.Guard.Permitted()}
	var err error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		work, abortWork := context.WithCancel(ctx)
		err = s.schedule(work, saving)
		abortWork()
		close(r.leases.closed)
		s.running.Wait()
	}()
	// A callback that panics must leave nothing running.
	defer func() {
		abort()
		r.loggedIn.Store(true)
		<-ended
	}()
	r.login(ctx)
	n.recapAlongside(ctx)
	n.serve(ctx, ended)

	if err == nil {
		err = n.conclude(saving)
	}
	if cause, ok := errors.AsType[stopCause](context.Cause(r.going)); ok && s.next != nil && err == nil {
		n.tally.Stopped = Stopped(cause)
	}
	n.tally.AddressWaits = int(r.addressWaits.Load())
	return n.tally.finish(r.finalError(parent, err))
}

// finalError returns what ended the run: a failure, else the store's error, else the caller's context.
func (r *run) finalError(parent context.Context, err error) error {
	if failure := r.failure.Load(); failure != nil {
		err = *failure
	}
	if parent.Err() != nil && (err == nil || errors.Is(err, context.Canceled)) {
		return parent.Err()
	}
	return err
}

// fail ends the run with an error.
func (r *run) fail(err error) {
	r.failure.CompareAndSwap(nil, &err)
	r.stop(err)
}

// withGrace returns a context that ends some time after its parent.
func withGrace(parent context.Context, grace time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	stopWatching := context.AfterFunc(parent, func() {
		_ = pace.Sleep(ctx, grace)
		cancel()
	})
	return ctx, func() {
		stopWatching()
		cancel()
	}
}

// A pageLimit keeps overlapping requests from overshooting MaxPages. A limit of zero is none.
type pageLimit struct {
	limit   int64
	reached func()
	// reserved counts the pages fetched and those under way, and fetched the former alone.
	reserved, fetched atomic.Int64
}

func (p *pageLimit) reserve(v *visit) bool {
	if p.limit == 0 {
		return true
	}
	v.reservesPage = p.reserved.Add(1) <= p.limit
	if !v.reservesPage {
		p.reserved.Add(-1)
	}
	return v.reservesPage
}

func (p *pageLimit) settle(v *visit) {
	switch {
	case !v.reservesPage:
	case v.ending != recorded || v.record.Outcome != Fetched:
		p.reserved.Add(-1)
	case p.fetched.Add(1) == p.limit:
		p.reached()
	}
}
