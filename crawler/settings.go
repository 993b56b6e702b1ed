package crawler

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/net/http/httpguts"

	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/robots"
)

// A shorter lease could run out between two renewals.
const minLease = time.Second

// A settingsError matches ErrSettings without saying so.
type settingsError struct{ error }

func (e settingsError) Unwrap() []error { return []error{ErrSettings, e.error} }

func refuse(format string, args ...any) error { return settingsError{fmt.Errorf(format, args...)} }

// check refuses the settings that are wrong whatever the store holds.
func (c *Crawler) check() error {
	err := cmp.Or(
		oneOf("scope", c.Scope, ScopePath, ScopeHost, ScopeDomain, ScopeAny),
		oneOf("purpose", c.Purpose, robots.Search, robots.AIInput, robots.AITraining),
		oneOf("text format", c.Text, Markdown, PlainText),
		oneOf("comparison", c.Compare, CompareBody, CompareContent),
		oneOf("render mode", c.Render, RenderAlways, RenderAuto, RenderNever),
		pace.CheckDelay(c.Delay),
		checkHeader(c.Header),
	)
	isNegative := min(c.PerHost, c.Workers, c.MaxPages) < 0 || min(c.MaxWait, c.Timeout, c.MaxTime) < 0 ||
		min(c.MaxBytes, c.MaxDownloadBytes) < 0 || !(c.Rate >= 0)
	switch {
	case err != nil:
		return settingsError{err}
	case isNegative:
		return refuse("a number of requests, workers, pages or bytes, a rate or a time limit is negative: leave it at zero for the default")
	case c.Lease != 0 && c.Lease < minLease:
		return refuse("a lease of %s is too short to be renewed: give at least %s", c.Lease, minLease)
	}
	for _, pattern := range c.IgnoreParams {
		if _, err := path.Match(pattern, ""); err != nil || pattern == "" || strings.ContainsAny(pattern, "=&,") || pattern[0] == '?' {
			return refuse("%q cannot be ignored: give one parameter's bare name at a time, or a pattern such as utm_*. "+
				`Write [ as \[`, pattern)
		}
	}
	return nil
}

// oneOf refuses a value that is neither empty nor one of the choices.
func oneOf[T ~string](name string, value T, choices ...T) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	var words []string
	for _, choice := range choices {
		words = append(words, string(choice))
	}
	return fmt.Errorf("the %s %q is unknown: choose %s", name, value, english.WordSeries(words, "or"))
}

func checkHeader(header http.Header) error {
	for name, values := range header {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(strings.Join(values, "")) {
			return fmt.Errorf("the header %q has a name or value that HTTP does not allow", name)
		}
		if name := http.CanonicalHeaderKey(name); name == "User-Agent" || name == "Host" || name == "X-Audit-By" {
			return fmt.Errorf("a header may not set %s, because the agent and the URL decide which rules apply: set those instead", name)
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
		Include:      listOr(sources(c.Include), old.Include),
		Exclude:      listOr(sources(c.Exclude), old.Exclude),
		MaxDepth:     cmp.Or(c.MaxDepth, old.MaxDepth),
		Sitemaps:     c.Sitemaps || old.Sitemaps,
		Purpose:      cmp.Or(string(c.Purpose), old.Purpose),
		KeepBodies:   c.KeepBodies || old.KeepBodies,
		Inspect:      c.Inspect || old.Inspect,
		Refreshed:    old.Refreshed,

		AddressDelay:  cmp.Or(c.AddressDelay, old.AddressDelay),
		IgnoreParams:  listOr(c.IgnoreParams, old.IgnoreParams),
		CheckExternal: c.CheckExternal || old.CheckExternal,
		Compare:       cmp.Or(string(c.Compare), old.Compare),
		ReadingSince:  old.ReadingSince,
		Reading: stored.Reading{
			Text:    cmp.Or(string(c.Text), old.Text),
			Content: listOr(c.Content, old.Content),
			Drop:    listOr(c.Drop, old.Drop),
			Render:  cmp.Or(string(c.Render), old.Render),
			Assets:  c.Assets || old.Assets,
		},
	}
	if s.Compare == string(CompareContent) {
		s.Text = cmp.Or(s.Text, string(Markdown))
	}
	if before != nil && !bytes.Equal(stored.Encode(s.Reading), stored.Encode(old.Reading)) {
		s.ReadingSince = time.Now().Truncate(time.Millisecond)
	}
	if c.Agent != "" || c.OtherAgents != nil || before == nil {
		s.Agents = append([]string{cmp.Or(c.Agent, gate.DefaultAgent)}, c.OtherAgents...)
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

func listOr(list, otherwise []string) []string {
	if len(list) == 0 {
		return otherwise
	}
	return list
}

func sources(patterns []*regexp.Regexp) (texts []string) {
	for _, pattern := range patterns {
		texts = append(texts, pattern.String())
	}
	return texts
}

// depthLimit returns the greatest depth that is fetched.
func depthLimit(maxDepth int) int {
	if maxDepth == 0 {
		return math.MaxInt
	}
	return max(maxDepth, 0)
}
