package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// A person is waiting, so a visit gives up rather than wait longer than these.
const (
	longestQueue   = 5 * time.Second // for the visit before it
	longestBackoff = 2 * time.Second // for a site that is failing
	longestDelay   = time.Minute     // for a site's Crawl-delay
)

var errBusy = errors.New("a site is still being visited: wait for the audit to end, or stop it")

// A visitor makes all requests to sites. Each visit has a gate of its own, since the owner wants to see robots.txt
// as it is now. So visits take turns, and the visitor keeps the pace between them.
type visitor struct {
	settings *fetch.Gate
	// turn guards hosts, and is held throughout a visit.
	turn  pace.Lock
	hosts map[string]*visitedHost
}

type visitedHost struct {
	left time.Time
	// rules is nil until a visit has read them.
	rules *robots.Copy
}

// begin waits until the site may be visited under the default name and some others. The caller must then call end.
func (v *visitor) begin(ctx context.Context, site string, names ...string) (*visitedHost, error) {
	url, err := weburl.Typed(site)
	if err != nil {
		return nil, err
	}
	queued, cancel := context.WithTimeout(ctx, longestQueue)
	defer cancel()
	if v.turn.Acquire(queued) != nil {
		return nil, errBusy
	}
	host := cmp.Or(v.hosts[url.Host()], &visitedHost{})
	v.hosts[url.Host()] = host
	gap := cmp.Or(v.settings.Delay, time.Second)
	for _, name := range append([]string{gate.DefaultAgent}, names...) {
		if agent, err := robots.NewAgent(name); err == nil && host.rules != nil {
			gap = max(gap, host.rules.For(agent.Polite()).Delay())
		}
	}
	if wait := time.Until(host.left.Add(gap)); wait > longestDelay {
		err = fmt.Errorf("the site's Crawl-delay asks for %s between requests: try again in %s", gap, wait.Round(time.Second))
	} else {
		err = pace.Sleep(ctx, wait)
	}
	if err != nil {
		v.turn.Release()
	}
	return host, err
}

func (v *visitor) end(host *visitedHost) {
	host.left = time.Now()
	v.turn.Release()
}

func (v *visitor) gate(agent string, maxWait time.Duration) *fetch.Gate {
	s := v.settings
	return &fetch.Gate{
		Agent: agent, MaxWait: maxWait,
		Contact: s.Contact, Delay: s.Delay, Timeout: s.Timeout, Proxy: s.Proxy, Resolve: s.Resolve,
	}
}
