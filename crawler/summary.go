package crawler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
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

// emit counts a record and tells the callback, unless the run has failed.
func (l *loop) emit(ctx context.Context, record *Record, callback func(context.Context, Record) error) {
	l.count(record)
	if callback != nil && !l.deaf {
		l.heed(callback(ctx, *record))
	}
}

// heed acts on what one of the loop's callbacks returned. After an error none of them is called again.
func (l *loop) heed(err error) {
	if errors.Is(err, ErrStop) {
		l.stop(stopCause(StoppedByCaller))
	} else if err != nil {
		l.deaf = true
		l.fail(err)
	}
}

// recap tells of the records that stand. The open ones are told when they are replaced, or else at the end.
func (l *loop) recap(ctx context.Context) error {
	if err := l.tell(ctx, false, l.OnRecap); err != nil {
		return err
	}
	err := l.readQueues(ctx)
	if err == nil {
		l.report(ctx)
	}
	return err
}

func (l *loop) conclude(ctx context.Context) error {
	if err := l.tell(ctx, true, l.OnRecord); err != nil {
		return err
	}
	err := l.readQueues(ctx)
	l.next = nil
	l.report(ctx)
	return err
}

func (l *loop) tell(ctx context.Context, open bool, callback func(context.Context, Record) error) error {
	for raw, err := range l.Store.Records(ctx, frontier.Filter{OnlyOpen: open, Bodies: callback != nil}) {
		if err != nil {
			return err
		}
		if raw.Data == nil || raw.Open != open {
			continue
		}
		record, err := decodeRecord(raw)
		if err != nil {
			return err
		}
		l.emit(ctx, &record, callback)
	}
	return nil
}

func (l *loop) readQueues(ctx context.Context) error {
	l.totals.Queued, l.parked = 0, nil
	for queue, err := range l.Store.Queues(ctx) {
		if err != nil {
			return err
		}
		if l.totals.Queued += queue.Entries; queue.Host.Parked && len(l.parked) < maxListed {
			l.parked = append(l.parked, Wait{queue.Host.Name, queue.Host.Wake, queue.Host.Why})
		}
	}
	return nil
}

func (l *loop) report(ctx context.Context) {
	if l.reported = time.Now(); l.OnProgress == nil || l.deaf {
		return
	}
	progress := Progress{Totals: l.totals, Active: len(l.turns)}
	progress.Queued = max(progress.Queued, 0)
	if len(l.turns) == 0 && l.next != nil {
		progress.Waiting = &Wait{l.next.Name, l.next.Wake, cmp.Or(l.next.Why, "another process has it")}
	}
	l.heed(l.OnProgress(ctx, progress))
}

func (l *loop) noteStop() {
	if cause, ok := errors.AsType[stopCause](context.Cause(l.going)); ok && l.next != nil {
		l.stopped = Stopped(cause)
	}
}

func (t *tally) summary(err error) (*Summary, error) {
	s := &Summary{Totals: t.totals, Stopped: t.stopped, Missed: t.missed, Parked: t.parked}
	for rule := range maps.Keys(t.blocks) {
		rule.URLs = t.blocks[rule]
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

func (r *run) log(ctx context.Context, record *Record) {
	if r.Logger.Enabled(ctx, slog.LevelDebug) {
		r.Logger.DebugContext(ctx, string(record.Outcome), "url", record.URL, "status", record.Status, "reason", record.Reason)
	}
}
