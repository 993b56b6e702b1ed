package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"time"

	"github.com/mannerbot/mannerbot/internal/fault"
	"github.com/mannerbot/mannerbot/internal/ticket"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// An origin is the robots.txt of one scheme, host and port, for a Gate that is used alone.
type origin struct {
	// lock guards the rest, and is held during a download so that there is only one.
	lock     lock
	download robots.Download
	reading  reading
}

// A reading is a copy and the rules that it holds for the Gate's agent.
type reading struct {
	file  *robots.Copy
	rules *robots.Rules
}

// Robots returns the robots.txt of a URL's origin, which it downloads unless it has a fresh copy.
// The copy must not be changed. A file that stays out of reach is [ErrNoRules].
func (g *Gate) Robots(ctx context.Context, url string) (*robots.Copy, error) {
	if err := g.init(); err != nil {
		return nil, err
	}
	target, err := weburl.Typed(url)
	if err != nil {
		return nil, err
	}
	read, err := g.readRobots(ctx, target, true)
	return read.file, err
}

func (g *Gate) readRobots(ctx context.Context, target weburl.URL, seed bool) (reading, error) {
	h, done := g.hosts.use(target.Host(), g.policy)
	defer done()
	g.hosts.mu.Lock()
	o := h.origins[target.Origin()]
	if o == nil {
		o = &origin{lock: make(lock, 1), download: robots.Download{Origin: target.Origin()}}
		h.origins[target.Origin()] = o
	}
	g.hosts.mu.Unlock()

	if err := o.lock.acquire(ctx); err != nil {
		return reading{}, err
	}
	defer o.lock.release()
	if err := g.download(ctx, &o.download, seed); err != nil {
		return reading{}, err
	}
	if file := o.download.Copy; file != o.reading.file {
		o.reading = reading{file, file.For(g.identity.Agent)}
		h.pace.Ask(target.Origin(), o.reading.rules.Delay())
	}
	return o.reading, nil
}

// download goes on until there is a copy in force, or no hope of one.
func (g *Gate) download(ctx context.Context, d *robots.Download, seed bool) error {
	var cookies http.CookieJar
	for d.Copy == nil || d.Due(time.Now()) {
		if d.GaveUp() && !d.Due(time.Now()) {
			return fmt.Errorf("%w from %s: %s", ErrNoRules, d.Origin, d.Fault)
		}
		if err := sleep(ctx, time.Until(d.Retry)); err != nil {
			return err
		}
		if cookies == nil {
			cookies, _ = cookiejar.New(nil) // it never fails
		}
		hop := weburl.URL(d.URL())
		t := &ticket.Ticket{Seed: seed && hop.Origin() == d.Origin, Cookies: cookies, Limit: robots.MaxSize + 1, Truncate: true}
		err := g.requestHop(ctx, d, hop, t)
		if err == nil {
			continue
		}
		why, lasting := fault.Describe(err)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case d.Copy == nil && (lasting || errors.Is(err, ErrWaitTooLong)):
			d.Redirects = nil
			return fmt.Errorf("%w from %s: %w", ErrNoRules, d.Origin, described{why, err})
		}
		d.Fail(time.Now(), why)
	}
	return nil
}

func (g *Gate) requestHop(ctx context.Context, d *robots.Download, hop weburl.URL, t *ticket.Ticket) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, string(hop), nil)
	if err != nil {
		return err
	}
	response, err := g.sendWhenDue(request, hop, t)
	if err != nil {
		return err
	}
	location, _ := hop.Location(response.Header)
	d.Answer(time.Now(), response.StatusCode, string(location), t.Body)
	return response.Body.Close()
}

// described is an error in plain words that still unwraps to its cause.
type described struct {
	why   string
	cause error
}

func (d described) Error() string { return d.why }
func (d described) Unwrap() error { return d.cause }
