package crawler

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// A side request has no entry: a script, a login or a collector's clone is waiting for its reply.
// It is judged and paced like any other, under its host's lease, and it alone sleeps until that host is due.

const (
	// A side request waits between one and two times this long for a host that another process has. When two processes
	// need each other's hosts, one of them thus gives up first.
	borrowPatience = 5 * time.Second
	borrowPoll     = 50 * time.Millisecond
)

var errHostBusy = errors.New("another process has the host")

// sendAside completes a request with its rules, and sends it when its host is due.
func (r *run) sendAside(ctx context.Context, o *outgoing) (exchange gate.Exchange, err error) {
	host, err := r.borrowHost(ctx, o.url)
	if err != nil {
		return exchange, err
	}
	defer r.leases.leave(&host.lease)

	q := &rulesQuery{host: host, agent: o.agent, origin: o.url.Origin(), typed: o.typed, hopAway: r.hopAside, started: func() {}}
	err = r.whenDue(ctx, host, func() (err error) {
		o.rules, err = r.rulesFor(ctx, q)
		return err
	})
	if err != nil {
		return exchange, err
	}
	// A refusal does not wait for its turn.
	if verdict := o.rules.Check(o.url.Path()); !verdict.Allowed {
		return exchange, &gate.Refusal{URL: string(o.url), Verdict: verdict}
	}

	if err := host.line.Acquire(ctx); err != nil {
		return exchange, err
	}
	o.started = sync.OnceFunc(host.line.Release)
	defer o.started()
	err = r.whenDue(ctx, host, func() (err error) {
		exchange, err = r.exchange(ctx, host, o)
		return err
	})
	return exchange, err
}

func (r *run) borrowHost(ctx context.Context, u weburl.URL) (*hostLease, error) {
	deadline := time.Now().Add(borrowPatience + rand.N(borrowPatience))
	for time.Now().Before(deadline) {
		if l := r.leases.borrow(r.queueOf(u)); l != nil {
			return l.subject.(*hostLease), nil
		}
		if err := pace.Sleep(ctx, borrowPoll); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%w %s", errHostBusy, u.Host())
}

// whenDue calls try, and again after each wait that it meets.
func (r *run) whenDue(ctx context.Context, host *hostLease, try func() error) error {
	for host.isValid() {
		err := try()
		noRules, hasNoRules := errors.AsType[*noRules](err)
		switch wait := r.asWait(err); {
		case hasNoRules && (noRules.lasting || wait.parks):
			return fmt.Errorf("%w: %s", fetch.ErrNoRules, noRules.fault)
		case wait != nil && time.Until(wait.until) > r.policy.MaxWait:
			return fmt.Errorf("%w: %s", pace.ErrWaitTooLong, wait.why)
		case wait != nil:
			err = pace.Sleep(ctx, time.Until(wait.until))
		case errors.Is(err, gate.ErrNotDue):
			err = host.pace.Wait(ctx)
		default:
			return err
		}
		if err != nil {
			return err
		}
	}
	return fmt.Errorf("%w %s", errHostBusy, host.lent.Name)
}

// hopAside makes a hop of robots.txt under its own host's lease, if that host is due.
func (r *run) hopAside(ctx context.Context, q *rulesQuery, note *stored.Robots) error {
	host, err := r.borrowHost(ctx, weburl.URL(note.URL()))
	if err != nil {
		return err
	}
	defer r.leases.leave(&host.lease)
	note.Delegated = time.Time{}
	away := &rulesQuery{host: host, agent: q.agent, started: q.started}
	return r.whenDue(ctx, host, func() error { return r.requestRobots(ctx, away, note) })
}

// A sideTransport lets an http.Client make side requests, for as long as its context lasts.
type sideTransport struct {
	run *run
	ctx context.Context
	// isUsers is set if the user chose the URLs, and did not take them from a site.
	isUsers bool
}

func (t sideTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	var readErr error
	if request.Body != nil {
		body, readErr = io.ReadAll(request.Body)
		_ = request.Body.Close()
	}
	target, err := weburl.Parse(request.URL.String())
	if err := errors.Join(readErr, err, t.ctx.Err()); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(request.Context())
	defer cancel()
	defer context.AfterFunc(t.ctx, cancel)()

	exchange, err := t.run.sendAside(ctx, &outgoing{
		method: request.Method, url: target, header: request.Header, body: body, reading: gate.Reading{Limit: t.run.MaxBytes},
		// The caller chose the first address of a redirect chain, and a site chose the others.
		agent: t.run.agents[0], typed: request.Response == nil && t.isUsers,
	})
	if refusal, ok := errors.AsType[*gate.Refusal](err); ok {
		return nil, (*fetch.Refusal)(refusal)
	}
	if err != nil {
		return nil, err
	}
	exchange.Response.Request = request
	return exchange.Response, nil
}

// login lets the user's hook make its requests before any host is leased for a page.
func (r *run) login(ctx context.Context) {
	defer r.wake.signal()
	defer r.loggedIn.Store(true)
	if r.Login == nil {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if err := r.Login(ctx, &http.Client{Transport: sideTransport{run: r, ctx: ctx, isUsers: true}}); err != nil {
		r.fail(fmt.Errorf("the login failed: %w", err))
	}
}
