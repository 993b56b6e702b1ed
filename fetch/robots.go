package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/mannerbot/mannerbot/internal/cookies"
	"github.com/mannerbot/mannerbot/internal/fault"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// An origin is the robots.txt of one scheme, host and port.
type origin struct {
	// lock guards the rest, and is held during a download so that there is only one.
	lock     pace.Lock
	download robots.Download
	reading  reading
	bytes    int // what the host has been charged for it
}

func (o *origin) size() int {
	if file := o.reading.file; file != nil {
		return originBytes + len(file.Body) + len(file.TDMRep) + o.reading.rules.Size()
	}
	return originBytes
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

// Rules returns what the robots.txt of a URL's origin says to the Gate's agent. The URL counts as one that a site chose.
func (g *Gate) Rules(ctx context.Context, url string) (*robots.Rules, error) {
	target, err := weburl.Typed(url)
	if err := cmp.Or(g.init(), err); err != nil {
		return nil, err
	}
	read, err := g.readRobots(ctx, target, false)
	return read.rules, err
}

// Usage returns what a site says about the uses of a URL, whose page has these tags.
func (g *Gate) Usage(ctx context.Context, url string, tags []robots.Tag) (robots.Usage, error) {
	rules, err := g.Rules(ctx, url)
	if err != nil {
		return nil, err
	}
	return rules.Usage(url, tags), nil
}

func (g *Gate) readRobots(ctx context.Context, target weburl.URL, typed bool) (reading, error) {
	h, done := g.hosts.use(target.Host(), g.policy)
	defer done()
	g.hosts.mu.Lock()
	o := h.origins[target.Origin()]
	if o == nil {
		o = &origin{lock: pace.NewLock(), download: robots.Download{Origin: target.Origin()}}
		h.origins[target.Origin()] = o
	}
	g.hosts.mu.Unlock()

	if err := o.lock.Acquire(ctx); err != nil {
		return reading{}, err
	}
	defer o.lock.Release()
	defer func() {
		if bytes := o.size(); bytes != o.bytes {
			g.hosts.charge(h, bytes-o.bytes)
			o.bytes = bytes
		}
	}()
	if err := g.download(ctx, &o.download, typed); err != nil {
		return reading{}, err
	}
	if file := o.download.Copy; file != o.reading.file {
		o.reading = reading{file, file.For(g.identity.Agent)}
		h.pace.Ask(target.Origin(), o.reading.rules.Delay())
	}
	return o.reading, nil
}

// download goes on until there is a copy in force, or no hope of one.
func (g *Gate) download(ctx context.Context, d *robots.Download, typed bool) error {
	var jar http.CookieJar
	for began := time.Now(); d.Copy == nil || d.Due(time.Now()); {
		if (d.GaveUp() || d.Retry.Sub(began) >= g.policy.MaxWait) && !d.Due(time.Now()) {
			return fmt.Errorf("%w from %s: %s", ErrNoRules, d.Origin, d.Fault)
		}
		if err := pace.Sleep(ctx, time.Until(d.Retry)); err != nil {
			return err
		}
		if jar == nil {
			jar = cookies.NewJar()
		}
		err := g.requestHop(ctx, d, typed, jar)
		if err == nil {
			continue
		}
		why, lasting := fault.Describe(err)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case d.Copy == nil && (lasting || errors.Is(err, ErrWaitTooLong) || errors.Is(err, gate.ErrMachine)):
			d.Redirects = nil
			return fmt.Errorf("%w from %s: %w", ErrNoRules, d.Origin, fault.Plain(err))
		}
		d.Fail(time.Now(), why)
	}
	return nil
}

func (g *Gate) requestHop(ctx context.Context, d *robots.Download, typed bool, jar http.CookieJar) error {
	hop := weburl.URL(d.URL())
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, string(hop), nil)
	if err != nil {
		return err
	}
	permit := gate.Permit{Typed: typed && hop.Origin() == d.Origin, Cookies: jar}
	exchange, err := g.sendWhenDue(gate.Request{Request: request, Reading: gate.RulesReading}, hop, permit)
	if err == nil {
		exchange.Answer(d)
	}
	return err
}
