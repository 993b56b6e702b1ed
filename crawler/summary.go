package crawler

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/internal/weburl"
)

const (
	// maxListed bounds each list of a summary, and maxRulesCounted the rules that are told apart.
	maxListed       = 100
	maxRulesCounted = 10_000
)

// Totals count a crawl's URLs, those of earlier runs included. In a fleet they leave out what other processes do meanwhile.
type Totals struct {
	Fetched, Redirects, Blocked, Skipped, Failed int
	Queued                                       int
}

// Done returns the number of URLs that have a record.
func (t Totals) Done() int { return t.Fetched + t.Redirects + t.Blocked + t.Skipped + t.Failed }

// Progress is a crawl's state at one moment.
type Progress struct {
	Totals
	// Earlier is how many of the URLs with a record were not this run's work.
	Earlier int
	// Active is the number of hosts that this process is working on.
	Active int
	// Waiting is the host that falls due next, if there is nothing to do until then.
	Waiting *Wait
}

// A Wait is a host that is not due, and why.
type Wait struct {
	Host  string
	Until time.Time
	Why   string
}

// A Stopped says what ended a run while work remained.
type Stopped string

// What can stop a run. StoppedByCaller is Stop or ErrStop.
const (
	StoppedByMaxPages Stopped = "max-pages"
	StoppedByMaxTime  Stopped = "max-time"
	StoppedByCaller   Stopped = "caller"
)

type stopCause Stopped

func (s stopCause) Error() string { return "stopped by " + string(s) }

// A Summary is how a run ended. Each of its lists holds 100 items at most.
// If a run with no OnRecap is stopped soon, its Rules, Missed and Withheld may cover only the first 10,000 earlier records.
type Summary struct {
	Totals
	// Stopped is empty if the run did all that it could, or ended with an error.
	Stopped Stopped
	// Rules are the rules that blocked most, in that order.
	Rules []BlockingRule
	// Missed are the records of the seeds that led to no page.
	Missed []Record
	// Parked are the hosts whose URLs stay queued for a later run.
	Parked []Wait
	// Withheld counts the pages that say noindex or refuse the Purpose. OnPage got none of them.
	Withheld int
	// Kept counts the pages that have older content, because the refresh has not learnt what they say now.
	Kept int

	// The rest is of this run alone.
	// Outages are the hosts whose pages a refresh has kept as they were, because most of them seemed lost.
	Outages []Outage
	// LoginEnded are the parked hosts on which the login has ended, or never worked.
	LoginEnded []string
	// Refused counts the URLs that are closed to the login, and Actions those that were skipped because they act.
	Refused, Actions int
	// Untouched counts the stored pages that a setting has left out, by the name of its field, such as "Exclude".
	Untouched map[string]int
	LeftOut   LeftOut
	// NeedScripts counts the pages that were not rendered, and are nearly empty without their scripts.
	NeedScripts int
	// AddressWaits counts the times that a host was due and had to wait for its IP address.
	AddressWaits int
	// UnmatchedSelectors are those of Content and Drop that matched nothing on any page whose Text was made.
	UnmatchedSelectors []string
}

// LeftOut counts the links that were not followed. A link counts each time that it is met.
type LeftOut struct {
	// OutOfScope is beyond the Scope, and Filtered is ruled out by Include or Exclude.
	OutOfScope, Filtered int
	// TooDeep is beyond MaxDepth, and NoFollow is what the page or the link itself asks.
	TooDeep, NoFollow int
}

// observations are what a visit adds to the summary besides its record.
type observations struct {
	leftOut         LeftOut
	needsScripts    bool
	isRefused, acts bool
	// untouchedBy is the setting for which a stored page was left alone.
	untouchedBy string
}

// A BlockingRule is a line of an origin's robots.txt, and how many URLs it blocked.
type BlockingRule struct {
	Origin, Rule string
	Line, URLs   int
}

// A tally builds the summary from the results as they are reported.
type tally struct {
	Summary
	blocks map[BlockingRule]int
}

func (t *tally) count(r *Record) {
	switch r.Outcome {
	case Fetched:
		t.Fetched++
	case Redirect:
		t.Redirects++
	case Skipped:
		t.Skipped++
	case Failed:
		t.Failed++
	case Blocked:
		t.Blocked++
		t.countRule(BlockingRule{Origin: weburl.URL(r.URL).Origin(), Rule: r.Rule, Line: r.Line})
	}
	if r.Withheld {
		t.Withheld++
	}
	if r.Change == Unknown && r.HasContent() {
		t.Kept++
	}
	isMissedSeed := r.Depth == 0 && !r.Sitemap && !r.Unlinked && r.Outcome != Fetched && r.Reason != ""
	if isMissedSeed && len(t.Missed) < maxListed {
		t.Missed = append(t.Missed, *r)
	}
}

func (t *tally) countRule(rule BlockingRule) {
	if t.blocks == nil {
		t.blocks = map[BlockingRule]int{}
	}
	if t.blocks[rule] > 0 || len(t.blocks) < maxRulesCounted {
		t.blocks[rule]++
	}
}

func (t *tally) observe(o *observations) {
	t.LeftOut.OutOfScope += o.leftOut.OutOfScope
	t.LeftOut.Filtered += o.leftOut.Filtered
	t.LeftOut.TooDeep += o.leftOut.TooDeep
	t.LeftOut.NoFollow += o.leftOut.NoFollow
	if o.needsScripts {
		t.NeedScripts++
	}
	if o.isRefused {
		t.Refused++
	}
	if o.acts {
		t.Actions++
	}
	if o.untouchedBy != "" {
		if t.Untouched == nil {
			t.Untouched = map[string]int{}
		}
		t.Untouched[o.untouchedBy]++
	}
}

// finish returns the summary, and the run's error: the given one, or that nothing was fetched.
func (t *tally) finish(err error) (*Summary, error) {
	s := new(t.Summary)
	for rule, urls := range t.blocks {
		rule.URLs = urls
		s.Rules = append(s.Rules, rule)
	}
	slices.SortFunc(s.Rules, func(a, b BlockingRule) int {
		return cmp.Or(b.URLs-a.URLs, cmp.Compare(a.Origin, b.Origin), a.Line-b.Line)
	})
	s.Rules = s.Rules[:min(len(s.Rules), maxListed)]
	switch {
	case err != nil || s.Fetched > 0 || s.Stopped != "":
	case s.Missed != nil:
		err = fmt.Errorf("%w: %s: %s", ErrNothingFetched, s.Missed[0].URL, s.Missed[0].Reason)
	case s.Parked != nil:
		err = fmt.Errorf("%w: %s: %s", ErrNothingFetched, s.Parked[0].Host, s.Parked[0].Why)
	}
	return s, err
}
