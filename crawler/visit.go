package crawler

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/mannerbot/mannerbot/crawler/internal/schedule"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/budget"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// This file is a URL's whole way from task to result:
//
//	admit ─▶ rules ─▶ send ─▶ status ─▶ decode ─▶ render ─▶ parse ─▶ processors ─▶ result
//
// Any step may end the visit, and then the later ones before the processors are skipped. None goes back.
// A step that cannot go on yet returns a [*schedule.Wait] or [gate.ErrNotDue]. Any other error ends the run.
type step func(ctx context.Context, v *visit) error

// steps returns those that lead to a visit's outcome. A capability that the crawl lacks has a nil step.
func steps(admission *admission, requester *requester, reader *reader, logins *loginGuard, prepare, render step) []step {
	return slices.DeleteFunc([]step{
		admission.admit,
		logins.screen,
		requester.checkRules,
		prepare,
		logins.watching(requester.send),
		requester.checkStatus,
		reader.decode,
		render,
		reader.parse,
	}, func(s step) bool { return s == nil })
}

// A visitor turns entries into results. It writes nothing to the store, and is safe for concurrent use.
type visitor struct {
	steps []step
	// processors add to a visit that has its outcome. What is withheld is gone from the record by then.
	processors []step

	store  frontier.Store
	bodies *budget.Bodies
	pages  *pageLimit
	logger *slog.Logger
	// namesAgents is set if the crawl has several.
	namesAgents     bool
	warnedOfMachine sync.Once
}

// visit returns a visit with its result and report, or nil if the entry stays queued as it is.
func (t *visitor) visit(ctx context.Context, host *schedule.Host, entry frontier.Entry) (*visit, error) {
	v, err := newVisit(host, entry, t.bodies)
	if err != nil {
		return nil, err
	}
	defer v.release()
	defer t.pages.settle(v)

	err = t.recovering(ctx, v, t.runSteps)
	if err == nil && v.ending == recorded {
		err = t.runProcessors(ctx, v)
	}
	if err != nil && !t.postpone(ctx, v, err) {
		return nil, err
	}
	switch v.ending {
	case waiting:
		return nil, nil
	case requeued:
		v.entry.Data = stored.Encode(v.task)
		v.result, v.report = result{Result: schedule.Result{Again: []frontier.Entry{v.entry}, Notes: v.result.Notes}}, report{}
	case removed:
		v.result.Done = append(v.result.Done, frontier.Finish{Entry: v.entry})
	default:
		return v, t.finish(ctx, v)
	}
	return v, nil
}

func (t *visitor) runSteps(ctx context.Context, v *visit) error {
	for _, step := range t.steps {
		if err := step(ctx, v); err != nil || v.ending != undecided {
			return err
		}
	}
	return nil
}

func (t *visitor) runProcessors(ctx context.Context, v *visit) error {
	if err := v.loadEarlier(ctx, t.store); err != nil {
		return err
	}
	t.describe(v)
	for _, process := range t.processors {
		if err := t.recovering(ctx, v, process); err != nil {
			return err
		}
		if v.Record.Withheld {
			v.Record.SetContent(&Record{})
		}
	}
	return nil
}

// describe fills in what the record says of its entry.
func (t *visitor) describe(v *visit) {
	r := &v.Record
	r.URL, r.Depth, r.From = v.address(), v.entry.Depth, v.task.From
	r.Sitemap = r.Sitemap || v.kind.isSitemap || v.isLostGuess()
	r.Asset = v.kind.isAsset
	if request := v.task.Request; request != nil {
		r.Method, r.Label = request.Method, request.Label
	}
	if t.namesAgents && v.agent != nil {
		r.Agent = v.agent.Agent.Name
	}
}

// recovering lets a panic cost one page.
func (t *visitor) recovering(ctx context.Context, v *visit, work step) error {
	defer func() {
		if cause := recover(); cause != nil {
			t.logger.ErrorContext(ctx, "a panic cost one page", "url", v.entry.URL, "panic", cause, "stack", string(debug.Stack()))
			v.failForNow(fmt.Sprint("handling it caused a panic: ", cause))
			t.describe(v)
		}
	}()
	return work(ctx, v)
}

// postpone leaves the entry queued if the error only means "not now", and reports whether it does.
// The host's other entries go first. Only when waiting ones head its queue does the host itself wait.
func (t *visitor) postpone(ctx context.Context, v *visit, err error) bool {
	v.ending = waiting
	if v.isMarked && !v.sent {
		v.ending = requeued
	}
	wait := v.host.WaitFor(err)
	if wait == nil {
		v.host.NoteProgress()
		return errors.Is(err, gate.ErrNotDue)
	}
	if errors.Is(err, gate.ErrMachine) {
		t.warnedOfMachine.Do(func() { t.logger.WarnContext(ctx, "requests wait, through no fault of the sites", "why", err) })
	}
	if !wait.WholeHost && !schedule.IsAtBack(v.entry.Priority) {
		v.sendToBack()
	}
	v.host.NoteWait(wait)
	return true
}

// finish takes the entry off its queue, with what its kind stores.
func (t *visitor) finish(ctx context.Context, v *visit) (err error) {
	isReported := hasFinalRecord(&v.entry) && !v.task.Attempt.Revisit
	v.IsProvisional = v.IsProvisional && !isReported
	saved := frontier.Record{Open: v.IsProvisional, Retry: v.NeedsRetry}
	switch stores := v.kind.stores(v); {
	case v.ending == replayed && v.earlier == nil:
		saved = *v.entry.Previous
	case stores == onlyFacts:
		saved.Facts = stored.Encode(&v.Facts)
	case stores == wholeRecord:
		if saved, err = v.Encode(); err != nil {
			return err
		}
		if r := &v.Record; t.logger.Enabled(ctx, slog.LevelDebug) {
			t.logger.DebugContext(ctx, string(r.Outcome), "url", r.URL, "status", r.Status, "reason", r.Reason)
		}
	}
	v.clearAttempt()
	v.result.Done = append(v.result.Done, frontier.Finish{Entry: v.entry, Record: saved})

	if saved.Data != nil && !saved.Open && !isReported {
		v.report.key, v.report.record = v.entry.Key, new(v.Record) // A copy lets the rest of the visit go.
	}
	if v.Record.Body != nil || v.Record.Text != "" {
		v.report.loan, v.share.Loan = v.share.Loan, budget.Loan{}
	}
	return nil
}

// clearAttempt lets a later visit of the entry start afresh.
func (v *visit) clearAttempt() {
	v.entry.Priority = schedule.AtFront(v.entry.Priority)
	if reflect.ValueOf(&v.task.Attempt).Elem().IsZero() {
		return
	}
	if v.task.Attempt.Return {
		v.task.Chain, v.task.Cookie = nil, false
	}
	v.task.Attempt = stored.Attempt{}
	v.entry.Data = stored.Encode(v.task)
}
