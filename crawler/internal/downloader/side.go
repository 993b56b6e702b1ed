package downloader

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/mannerbot/mannerbot/crawler/internal/schedule"
	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/login"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// A side request has no entry: a script, a login or a collector's clone is waiting for its reply.
// It is judged and paced like any other, under its host's lease, and it alone sleeps until that host is due.

const (
	// BorrowPatience is the least that a side request waits for a host that another process has. It may wait twice as long.
	// When two processes need each other's hosts, one of them thus gives up first.
	BorrowPatience = 5 * time.Second
	borrowPoll     = 50 * time.Millisecond
)

// SendAside completes a request with its rules, and sends it when its host is due.
func (d *Downloader) SendAside(ctx context.Context, o *Request) (exchange gate.Exchange, err error) {
	host, err := d.borrowHost(ctx, o.URL)
	if err != nil {
		return exchange, err
	}
	defer host.Leave()

	q := &rulesQuery{
		host: host, agent: o.Agent, origin: o.URL.Origin(), typed: o.Typed, cause: o.Cause, hopAway: d.hopAside, started: func() {},
	}
	err = whenDue(ctx, host, func() (err error) {
		o.Rules, err = d.rulesFor(ctx, q)
		return err
	})
	if err != nil {
		return exchange, err
	}
	// A refusal does not wait for its turn.
	if verdict := o.Rules.Check(o.URL.Path()); !verdict.Allowed {
		return exchange, &gate.Refusal{URL: string(o.URL), Verdict: verdict}
	}

	err = gate.InTurn(ctx, host.Pace, func(started func()) error {
		return underLease(host, func() (err error) {
			o.started = started
			exchange, err = d.Send(ctx, host, o)
			return err
		})
	})
	return exchange, err
}

func (d *Downloader) borrowHost(ctx context.Context, u weburl.URL) (*schedule.Host, error) {
	deadline := time.Now().Add(BorrowPatience + rand.N(BorrowPatience))
	for time.Now().Before(deadline) {
		if host := d.Scheduler.Borrow(d.QueueOf(u)); host != nil {
			return host, nil
		}
		if err := pace.Sleep(ctx, borrowPoll); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%w %s", schedule.ErrHostBusy, u.Host())
}

func whenDue(ctx context.Context, host *schedule.Host, try func() error) error {
	return gate.WhenDue(ctx, host.Pace, func() error { return underLease(host, try) })
}

// underLease makes one try while the lease lasts. What would park the host is no wait to sit out.
func underLease(host *schedule.Host, try func() error) error {
	if !host.IsValid() {
		return fmt.Errorf("%w %s", schedule.ErrHostBusy, host.Name())
	}
	err := try()
	wait := host.WaitFor(err)
	if noRules, ok := errors.AsType[*NoRules](err); ok && (noRules.Lasting || wait.Parks) {
		return fmt.Errorf("%w: %s", fetch.ErrNoRules, noRules.Fault)
	}
	if wait != nil {
		return wait
	}
	return err
}

// hopAside makes a hop of robots.txt under its own host's lease, if that host is due.
func (d *Downloader) hopAside(ctx context.Context, q *rulesQuery, note *stored.Robots) error {
	host, err := d.borrowHost(ctx, weburl.URL(note.URL()))
	if err != nil {
		return err
	}
	defer host.Leave()
	note.Delegated = time.Time{}
	away := &rulesQuery{host: host, agent: q.agent, cause: q.cause, started: q.started}
	return whenDue(ctx, host, func() error { return d.requestRobots(ctx, away, note) })
}

// A Transport lets an http.Client make side requests as the first agent, for as long as its context lasts.
type Transport struct {
	Downloader *Downloader
	Context    context.Context
	MaxBytes   int64
	// Typed is set if the user chose the URLs, and did not take them from a site.
	Typed bool
}

// RoundTrip implements [http.RoundTripper].
func (t Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	var readErr error
	if request.Body != nil {
		body, readErr = io.ReadAll(request.Body)
		_ = request.Body.Close()
	}
	target, err := weburl.Parse(request.URL.String())
	if err := errors.Join(readErr, err, t.Context.Err()); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(request.Context())
	defer cancel()
	defer context.AfterFunc(t.Context, cancel)()

	exchange, err := t.Downloader.SendAside(ctx, &Request{
		Method: request.Method, URL: target, Header: request.Header, Body: body, BodyPolicy: gate.BodyPolicy{Limit: t.MaxBytes},
		// The caller chose the first address of a redirect chain, and a site chose the others.
		Agent: t.Downloader.Agents[0], Typed: request.Response == nil && t.Typed,
		// A login may lead through other sites, and needs its cookies on each.
		Cause: login.User,
	})
	if err != nil {
		return nil, err
	}
	exchange.Response.Request = request
	return exchange.Response, nil
}
