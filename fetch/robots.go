package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/mannerbot/mannerbot/internal/cookies"
	"github.com/mannerbot/mannerbot/internal/fault"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// An origin is the robots.txt of one scheme, host and port.
type origin struct {
	host *host
	// usageLock is held while the usage files are downloaded, which may need the robots.txt of any origin.
	usageLock pace.Lock
	// lock guards the rest, and is held during a download of robots.txt so that there is only one.
	lock  pace.Lock
	note  stored.Robots
	rules *robots.Rules
	// parsed is the copy that the rules are from.
	parsed *robots.Copy
	bytes  int // what the host has been charged for it
}

// charge has the host table count what the origin takes by now.
func (o *origin) charge(hosts *hostTable) {
	bytes := originBytes
	if file := o.parsed; file != nil {
		bytes += len(file.Body) + len(file.TDMRep) + o.rules.Size()
		for _, license := range file.Licenses {
			bytes += len(license)
		}
	}
	if bytes != o.bytes {
		hosts.charge(o.host, bytes-o.bytes)
		o.bytes = bytes
	}
}

// Robots returns the robots.txt of a URL's origin, which it downloads unless it has a fresh copy.
// The copy must not be changed. A file that stays out of reach is [ErrNoRules].
func (g *Gate) Robots(ctx context.Context, url string) (*robots.Copy, error) {
	target, err := weburl.Typed(url)
	if err := cmp.Or(g.init(), err); err != nil {
		return nil, err
	}
	note, _, err := g.readRobots(ctx, target, true)
	return note.Copy, err
}

// RecentRobots is like [Gate.Robots] for an owner who may have just changed the file. It asks the site again
// if the copy is older than maxAge. The new copy then serves all. A failure leaves the old one in force, and is an error.
func (g *Gate) RecentRobots(ctx context.Context, url string, maxAge time.Duration) (*robots.Copy, error) {
	began := time.Now()
	if file, err := g.Robots(ctx, url); err != nil || file.Age(began) <= maxAge {
		return file, err
	}
	target, _ := weburl.Typed(url) // Robots has read it.
	o, done := g.originOf(target)
	defer done()
	// A usage file under way would bring the old copy back.
	for _, lock := range []pace.Lock{o.usageLock, o.lock} {
		if err := lock.Acquire(ctx); err != nil {
			return nil, err
		}
		defer lock.Release()
	}
	if o.note.Copy == nil || o.note.Copy.Age(began) > maxAge {
		fresh := robots.Download{Origin: o.note.Origin}
		if err := g.download(ctx, &fresh, true); err != nil {
			return nil, err
		}
		o.note.Download = fresh
	}
	return o.note.Copy, nil
}

// Rules returns what the robots.txt of a URL's origin says to the Gate's agent. The URL counts as one that a site chose.
func (g *Gate) Rules(ctx context.Context, url string) (*robots.Rules, error) {
	target, err := weburl.Typed(url)
	if err := cmp.Or(g.init(), err); err != nil {
		return nil, err
	}
	_, rules, err := g.readRobots(ctx, target, false)
	return rules, err
}

// Usage returns what a site says about the uses of a URL, whose page has these tags. The URL counts as one that a site chose.
// It first downloads the origin's TDMRep file and its RSL licences. A licence that stays out of reach is [ErrNoLicense].
func (g *Gate) Usage(ctx context.Context, url string, tags []robots.Tag) (usage robots.Usage, err error) {
	target, err := weburl.Typed(url)
	if err := cmp.Or(g.init(), err); err != nil {
		return nil, err
	}
	o, done := g.originOf(target)
	defer done()
	if err := o.usageLock.Acquire(ctx); err != nil {
		return nil, err
	}
	defer o.usageLock.Release()
	for {
		note, rules, err := g.readRobots(ctx, target, false)
		if err != nil {
			return nil, err
		}
		if rules.LackedUsageFile() == "" {
			return rules.Usage(target.Path(), tags), nil
		}
		if err := g.advanceUsageFile(ctx, o, note, rules.LackedUsageFile()); err != nil {
			return nil, err
		}
	}
}

func (g *Gate) advanceUsageFile(ctx context.Context, o *origin, note stored.Robots, name string) error {
	err := gate.WhenDue(ctx, o.host.pace, func() error {
		err := gate.AdvanceUsageFile(ctx, &note, name, func(hop weburl.URL) (gate.Exchange, error) {
			request, err := rulesRequest(ctx, hop)
			if err != nil {
				return gate.Exchange{}, err
			}
			return g.exchange(request, false)
		})
		if unread, ok := errors.AsType[*gate.UsageFault](err); ok && (unread.Lasting || unread.GaveUp()) {
			return fmt.Errorf("%w: %s: %s", ErrNoLicense, unread.File, unread.Fault)
		}
		return err
	})
	if err == nil {
		err = o.lock.Acquire(ctx)
	}
	if err == nil {
		o.note.Copy, o.note.UsageFile = note.Copy, note.UsageFile
		o.lock.Release()
	}
	return err
}

// originOf returns a URL's origin, and the function to call when that is no longer needed.
func (g *Gate) originOf(target weburl.URL) (o *origin, done func()) {
	h, done := g.hosts.use(target.Host(), g.policy)
	g.hosts.mu.Lock()
	defer g.hosts.mu.Unlock()
	if o = h.origins[target.Origin()]; o == nil {
		o = &origin{host: h, lock: pace.NewLock(), usageLock: pace.NewLock()}
		o.note.Origin, h.origins[target.Origin()] = target.Origin(), o
	}
	return o, done
}

func (g *Gate) readRobots(ctx context.Context, target weburl.URL, typed bool) (stored.Robots, *robots.Rules, error) {
	o, done := g.originOf(target)
	defer done()
	if err := o.lock.Acquire(ctx); err != nil {
		return stored.Robots{}, nil, err
	}
	defer o.lock.Release()
	defer o.charge(&g.hosts)
	if err := g.download(ctx, &o.note.Download, typed); err != nil {
		return stored.Robots{}, nil, err
	}
	if o.note.Copy != o.parsed {
		o.parsed, o.rules = o.note.Copy, o.note.Copy.For(g.identity.Agent)
		o.host.pace.Ask(target.Origin(), o.rules.Delay())
	}
	return o.note, o.rules, nil
}

// download goes on until there is a copy in force, or no hope of one.
func (g *Gate) download(ctx context.Context, d *robots.Download, typed bool) error {
	jar := sync.OnceValue(cookies.NewJar)
	for began := time.Now(); d.Copy == nil || d.Due(time.Now()); {
		if (d.GaveUp() || d.Retry.Sub(began) >= g.policy.MaxWait) && !d.Due(time.Now()) {
			return fmt.Errorf("%w from %s: %s", ErrNoRules, d.Origin, d.Fault)
		}
		if err := pace.Sleep(ctx, time.Until(d.Retry)); err != nil {
			return err
		}
		failure, err := gate.Advance(ctx, d, func(hop weburl.URL) (gate.Exchange, error) {
			request, err := rulesRequest(ctx, hop)
			if err != nil {
				return gate.Exchange{}, err
			}
			return g.sendWhenDue(request, hop, gate.Permit{Typed: typed && hop.Origin() == d.Origin, Cookies: jar()})
		})
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil || d.Copy == nil && (fault.IsLasting(failure) || errors.Is(failure, ErrWaitTooLong)) {
			// The next request may be the user's own, or come at a better time.
			*d = robots.Download{Origin: d.Origin, Copy: d.Copy}
			return fmt.Errorf("%w from %s: %w", ErrNoRules, d.Origin, cmp.Or(err, failure))
		}
	}
	return nil
}

func rulesRequest(ctx context.Context, url weburl.URL) (gate.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, string(url), nil)
	return gate.Request{Request: request, BodyPolicy: gate.RulesBody}, err
}
