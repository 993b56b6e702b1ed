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
}

// A BlockingRule is a line of an origin's robots.txt, and how many URLs it blocked.
type BlockingRule struct {
	Origin, Rule string
	Line, URLs   int
}

// A tally builds the summary from the records as they are told.
type tally struct {
	totals  Totals
	stopped Stopped
	blocks  map[BlockingRule]int
	missed  []Record
	parked  []Wait
}

func (t *tally) count(r *Record) {
	switch r.Outcome {
	case Fetched:
		t.totals.Fetched++
	case Redirect:
		t.totals.Redirects++
	case Skipped:
		t.totals.Skipped++
	case Failed:
		t.totals.Failed++
	case Blocked:
		t.totals.Blocked++
		if t.blocks == nil {
			t.blocks = map[BlockingRule]int{}
		}
		if rule := (BlockingRule{Origin: weburl.URL(r.URL).Origin(), Rule: r.Rule, Line: r.Line}); t.blocks[rule] > 0 || len(t.blocks) < maxRulesCounted {
			t.blocks[rule]++
		}
	}
	if r.Depth == 0 && !r.Sitemap && r.Outcome != Fetched && r.Reason != "" && len(t.missed) < maxListed {
		t.missed = append(t.missed, *r)
	}
}

func (t *tally) summary(err error) (*Summary, error) {
	s := &Summary{Totals: t.totals, Stopped: t.stopped, Missed: t.missed, Parked: t.parked}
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
