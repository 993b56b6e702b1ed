package crawler

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/net/http/httpguts"

	"github.com/mannerbot/mannerbot/internal/pace"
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
	case c.Revisit != 0 && !c.Refresh:
		return refuse("Revisit chooses what a refresh requests: set Refresh too")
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
