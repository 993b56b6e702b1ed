package crawler

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/ticket"
	"github.com/mannerbot/mannerbot/robots"
)

const (
	defaultWorkers = 128
	defaultLease   = 30 * time.Second
	// A shorter lease could run out between two renewals.
	minLease = time.Second
)

// A settingsError matches ErrSettings without saying so.
type settingsError struct{ error }

func (e settingsError) Unwrap() []error { return []error{ErrSettings, e.error} }

func refuse(format string, args ...any) error { return settingsError{fmt.Errorf(format, args...)} }

// check refuses the settings that are wrong whatever the store holds.
func (c *Crawler) check() error {
	switch {
	case !slices.Contains([]Scope{"", ScopeHost, ScopeDomain, ScopeAny}, c.Scope):
		return refuse("the scope %q is unknown: choose host, domain or any", c.Scope)
	case !slices.Contains([]robots.Purpose{"", robots.Search, robots.AIInput, robots.AITraining}, c.Purpose):
		return refuse("the purpose %q is unknown: choose search, ai-input or ai-training", c.Purpose)
	case min(c.PerHost, c.Workers, c.MaxPages) < 0 || min(c.MaxWait, c.Timeout, c.MaxTime) < 0 || c.MaxBytes < 0 || !(c.Rate >= 0):
		return refuse("a number of requests, workers, pages or bytes, a rate or a time limit is negative: leave it at zero for the default")
	case c.Lease != 0 && c.Lease < minLease:
		return refuse("a lease of %s is too short to be renewed: give at least %s", c.Lease, minLease)
	}
	if err := pace.CheckDelay(c.Delay); err != nil {
		return settingsError{err}
	}
	for name, values := range c.Header {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(strings.Join(values, "")) {
			return refuse("the header %q has a name or value that HTTP does not allow", name)
		}
		if name := http.CanonicalHeaderKey(name); name == "User-Agent" || name == "Host" || name == "X-Audit-By" {
			return refuse("a header may not set %s, because the agent and the URL decide which rules apply: set those instead", name)
		}
	}
	return nil
}

// settle lays the crawler's settings over those of the runs before it, of which there may be none.
func (c *Crawler) settle(before *stored.Settings) (stored.Settings, error) {
	old := *cmp.Or(before, &stored.Settings{})
	s := stored.Settings{
		Agents:       old.Agents,
		PaceByDomain: c.PaceByDomain || old.PaceByDomain,
		UserAgent:    cmp.Or(c.UserAgent, old.UserAgent),
		Contact:      cmp.Or(c.Contact, old.Contact),
		Delay:        cmp.Or(c.Delay, old.Delay),
		Scope:        cmp.Or(string(c.Scope), old.Scope),
		Include:      sources(c.Include, old.Include),
		Exclude:      sources(c.Exclude, old.Exclude),
		MaxDepth:     cmp.Or(c.MaxDepth, old.MaxDepth),
		Sitemaps:     c.Sitemaps || old.Sitemaps,
		Purpose:      cmp.Or(string(c.Purpose), old.Purpose),
		KeepBodies:   c.KeepBodies || old.KeepBodies,
		Inspect:      c.Inspect || old.Inspect,
		Refreshed:    old.Refreshed,
	}
	if c.Agent != "" || c.OtherAgents != nil || before == nil {
		s.Agents = append([]string{cmp.Or(c.Agent, ticket.DefaultAgent)}, c.OtherAgents...)
	}
	switch {
	case before == nil:
	case !slices.EqualFunc(s.Agents, old.Agents, sameAgent):
		return s, refuse("the state is of a crawl as %s, and cannot go on as %s: name the same agent, or use a new state",
			strings.Join(old.Agents, " and "), strings.Join(s.Agents, " and "))
	case s.PaceByDomain != old.PaceByDomain:
		return s, refuse("the state's queues are by host, and cannot be paced by domain: use a new state")
	default:
		// Notes are kept under the first spelling.
		s.Agents = old.Agents
	}
	return s, nil
}

func sameAgent(a, b string) bool {
	a, _, _ = strings.Cut(a, "/")
	b, _, _ = strings.Cut(b, "/")
	return strings.EqualFold(a, b)
}

func sources(patterns []*regexp.Regexp, otherwise []string) (texts []string) {
	if len(patterns) == 0 {
		return otherwise
	}
	for _, pattern := range patterns {
		texts = append(texts, pattern.String())
	}
	return texts
}

func identities(s stored.Settings) (all []*ticket.Identity, err error) {
	for i, name := range s.Agents {
		identity, err := ticket.NewIdentity(name, s.UserAgent, s.Contact)
		switch {
		case err != nil:
			return nil, settingsError{err}
		case identity.Agent.Known() && Scope(s.Scope) == ScopeAny:
			return nil, refuse("the name %s is borrowed, for auditing a site of your own: it cannot have the scope any", identity.Agent.Name)
		case slices.ContainsFunc(s.Agents[:i], func(earlier string) bool { return sameAgent(earlier, name) }):
			return nil, refuse("the agent %s is named twice: name it once", name)
		}
		all = append(all, identity)
	}
	return all, nil
}

// depthLimit returns the greatest depth that is fetched.
func depthLimit(maxDepth int) int {
	if maxDepth == 0 {
		return math.MaxInt
	}
	return max(maxDepth, 0)
}
