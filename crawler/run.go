package crawler

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/mannerbot/mannerbot/crawler/internal/downloader"
	"github.com/mannerbot/mannerbot/crawler/internal/schedule"
	"github.com/mannerbot/mannerbot/internal/pace"
)

// saveGrace is how long the store has to save after the run's context has ended.
const saveGrace = 3 * time.Second

// A run is one call of Run, from its first request to its summary. It belongs to that goroutine, and no part knows of it.
type run struct {
	control    *control
	job        *job
	scheduler  *schedule.Scheduler
	crew       *crew
	notifier   *notifier
	processors *lineup
	logins     *loginGuard

	// side makes the requests of the Login.
	side     downloader.Transport
	login    func(ctx context.Context, client *http.Client) error
	onFinish func(ctx context.Context, summary *Summary, err error) error
	stop     <-chan struct{}
	maxTime  time.Duration
	// closers are called when the run is over.
	closers []func()
}

// A control lets any part end the run. It is safe for concurrent use.
type control struct {
	// going ends when no more visits should start, and its cause says why.
	going context.Context
	stop  context.CancelCauseFunc
	// failure is the first error that ended the run.
	failure atomic.Pointer[error]
}

// fail ends the run with an error.
func (c *control) fail(err error) {
	c.failure.CompareAndSwap(nil, &err)
	c.stop(err)
}

// finalError returns what ended the run: a failure, else the store's error, else the caller's context.
func (c *control) finalError(parent context.Context, err error) error {
	if failure := c.failure.Load(); failure != nil {
		err = *failure
	}
	if parent.Err() != nil && (err == nil || errors.Is(err, context.Canceled)) {
		return parent.Err()
	}
	return err
}

func (r *run) close() {
	for _, closer := range r.closers {
		closer()
	}
}

// crawl does the work, and ends the run.
func (r *run) crawl(ctx context.Context) (*Summary, error) {
	saving, stopSaving := withGrace(ctx, saveGrace)
	defer stopSaving()
	n := r.notifier
	err := n.begin(ctx)
	if err == nil {
		err = r.work(ctx, saving)
	}
	activity := r.scheduler.Activity()
	if err == nil && activity.Next == nil && r.control.finalError(ctx, nil) == nil {
		err = r.finishProcessors(ctx)
	}
	if err == nil {
		err = n.conclude(saving)
	}
	if cause, ok := errors.AsType[stopCause](context.Cause(r.control.going)); ok && activity.Next != nil && err == nil {
		n.tally.Stopped = Stopped(cause)
	}
	n.tally.AddressWaits = activity.AddressWaits
	n.tally.LoginEnded = r.logins.ended()
	r.processors.summarize(&n.tally.Summary)

	fault := r.control.finalError(ctx, err)
	summary, err := n.tally.finish(fault)
	if r.onFinish != nil {
		if finishErr := r.onFinish(saving, summary, err); finishErr != nil && fault == nil {
			fault, err = finishErr, finishErr
		}
	}
	if deliveryErr := r.job.noteDelivery(saving, fault == nil); deliveryErr != nil && fault == nil {
		err = deliveryErr
	}
	return summary, err
}

// work runs the scheduler on a goroutine of its own, and the user's callbacks on this one.
func (r *run) work(parent, saving context.Context) (err error) {
	ctx, abort := context.WithCancel(parent)
	defer r.watchLimits()()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		err = r.scheduler.Run(ctx, r.control.going, saving, struct {
			*crew
			*notifier
			*job
		}{r.crew, r.notifier, r.job})
	}()
	// A callback that panics must leave nothing running.
	defer func() {
		r.control.stop(nil)
		abort()
		r.scheduler.Open()
		<-ended
	}()
	r.logIn(ctx)
	r.scheduler.Open()
	r.notifier.recapAlongside(ctx)
	r.notifier.serve(ctx, ended)
	return err
}

// watchLimits stops the run at its MaxTime, or when its Stop is closed.
func (r *run) watchLimits() (unwatch func()) {
	var deadline <-chan time.Time
	if r.maxTime > 0 {
		deadline = time.After(r.maxTime)
	}
	select {
	case <-r.stop:
		r.control.stop(stopCause(StoppedByCaller))
	default:
	}
	done := make(chan struct{})
	go func() {
		select {
		case <-r.stop:
			r.control.stop(stopCause(StoppedByCaller))
		case <-deadline:
			r.control.stop(stopCause(StoppedByMaxTime))
		case <-done:
		}
	}()
	return func() { close(done) }
}

// logIn lets the user's hook make its requests before any host is leased for a page.
func (r *run) logIn(ctx context.Context) {
	if r.login == nil {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	transport := r.side
	transport.Context, transport.Typed = ctx, true
	if err := r.login(ctx, &http.Client{Transport: transport}); err != nil {
		r.control.fail(fmt.Errorf("the login failed: %w", err))
	}
}

func (r *run) finishProcessors(ctx context.Context) error {
	state := finalState{r.job.store, func(key string, record *Record) { r.notifier.reportFinal(ctx, key, record) }}
	for _, p := range r.processors.all() {
		if p.Finish == nil {
			continue
		}
		if err := p.Finish(ctx, state); err != nil {
			return err
		}
	}
	return nil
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
