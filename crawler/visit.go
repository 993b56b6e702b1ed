package crawler

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// This file is a URL's whole way from task to result:
//
//	admit ─▶ rules ─▶ send ─▶ status ─▶ render, parse ─▶ processors ─▶ result
//
// Any step may end the visit, and then the later steps are skipped. None goes back.
// A step that cannot go on yet returns a [*wait] or [gate.ErrNotDue]. Any other error ends the run.
type step func(w *hostWorker, ctx context.Context, v *visit) error

var steps = []step{
	(*hostWorker).admit,
	(*hostWorker).checkRules,
	(*hostWorker).askCollector,
	(*hostWorker).send,
	(*hostWorker).checkStatus,
	(*hostWorker).read,
}

// visit turns one entry into its result. It writes nothing to the store.
func (w *hostWorker) visit(ctx context.Context, entry frontier.Entry) (*result, error) {
	v, err := w.newVisit(entry)
	if err != nil {
		return nil, err
	}
	defer w.release(v)

	err = w.recovering(ctx, v, w.runSteps)
	if err == nil && v.ending == recorded {
		err = w.recovering(ctx, v, w.runProcessors)
	}
	if err != nil && !w.postpone(ctx, v, err) {
		return nil, err
	}
	return w.resultOf(ctx, v)
}

func (w *hostWorker) runSteps(ctx context.Context, v *visit) error {
	for _, step := range steps {
		if err := step(w, ctx, v); err != nil || v.ending != undecided {
			return err
		}
	}
	return nil
}

// admit ends the visits that need no request for the entry's own URL.
func (w *hostWorker) admit(ctx context.Context, v *visit) error {
	switch trap := v.url.Trap(); {
	case v.kind.handle != nil:
		return v.kind.handle(w, ctx, v)
	case v.isSettled():
		return w.replay(ctx, v)
	case !v.isExempt() && w.scope.isForgotten(v.url.Host()):
		v.ending = removed
	case trap != "":
		v.end(Skipped, trap)
	case v.kind.scoped && !v.task.Seed && !v.isExempt() && !w.scope.passesFilters(v.url):
		v.end(Skipped, "it was queued, and the include and exclude patterns have since ruled it out")
	case time.Now().Before(v.task.Attempt.After):
		return &wait{until: v.task.Attempt.After, why: "a page that failed will be tried again"}
	}
	return nil
}

// checkRules picks the agent, and ends the visit unless robots.txt lets that one fetch the URL.
func (w *hostWorker) checkRules(ctx context.Context, v *visit) error {
	verdict, err := w.chooseAgent(ctx, v)
	if noRules, ok := errors.AsType[*noRules](err); ok && (noRules.lasting || v.kind.triesOnce) {
		v.failForNow(noRules.fault)
		return nil
	}
	if err != nil {
		return err
	}
	v.record.Rule, v.record.Line = verdict.Rule(), verdict.Line
	switch refusals := v.task.Attempt.Refused; {
	case verdict.Allowed && hasSessionKey(v.entry):
		w.moveToPageKey(v)
	case verdict.Allowed:
	case refusals != nil:
		// Every agent that may ask has been refused.
		last := refusals[len(refusals)-1]
		v.agent, v.record = nil, Record{Agent: last.Agent, Status: last.Status}
		v.end(Failed, describeStatus(last.Status))
	default:
		v.end(Blocked, verdict.Reason())
	}
	return nil
}

// send makes the request, and ends the visit if no whole reply comes.
func (w *hostWorker) send(ctx context.Context, v *visit) error {
	if !w.host.pace.Due() {
		return gate.ErrNotDue
	}
	if v.kind.isPage && !w.pages.reserve(v) {
		return &wait{until: time.Now().Add(tick), why: "the last pages within the limit are under way", wholeHost: true}
	}
	request, err := w.requestFor(ctx, v)
	if err != nil {
		return err
	}
	request.header = overlay(request.header, v.header)
	exchange, err := w.exchange(ctx, w.host, request)
	if isInterruption(ctx, err) {
		return err
	}
	v.takeExchange(exchange, err)
	if err != nil {
		w.handleNoReply(v, err)
	}
	return nil
}

// checkStatus ends the visit unless the reply has content to read.
func (w *hostWorker) checkStatus(ctx context.Context, v *visit) error {
	status := v.record.Status
	if w.job.KeepBodies {
		v.record.Header = v.reply.Header
	}
	if pace.IsFault(status) {
		w.handleFault(v, describeStatus(status))
		return nil
	}
	w.host.noteAnswer()
	switch {
	case v.kind.read == nil:
		// Only the status was wanted.
		v.ending = recorded
	case status/100 == 2:
	case status == http.StatusNotModified && v.isConditional:
		return w.keepUnmodified(ctx, v)
	case status/100 == 3 && status != http.StatusNotModified:
		return w.followRedirect(ctx, v)
	case httpstatus.IsRefusal(status) && len(w.agents) > 1 && v.task.Agent == 0 && v.isRepeatable():
		// The next agent tries.
		v.task.Attempt.Refused = append(v.task.Attempt.Refused, stored.Answer{Agent: v.agent.Agent.Name, Status: status})
		v.ending = requeued
	default:
		v.end(Failed, describeStatus(status))
	}
	return nil
}

// read takes in a 2xx reply by the reader of its kind. That renders and parses it, obeys its tags, and finds its links.
func (w *hostWorker) read(ctx context.Context, v *visit) error {
	v.takeContent()
	return v.kind.read(w, ctx, v)
}

// runProcessors lets each processor add to a visit that has its outcome. What is withheld is gone from the record by then.
func (w *hostWorker) runProcessors(ctx context.Context, v *visit) error {
	if err := w.loadEarlier(ctx, v); err != nil {
		return err
	}
	w.describe(v)
	for _, p := range w.processors {
		if err := p.process(ctx, v); err != nil {
			return err
		}
	}
	return nil
}

// recovering lets a panic cost one page.
func (w *hostWorker) recovering(ctx context.Context, v *visit, work func(context.Context, *visit) error) error {
	defer func() {
		if cause := recover(); cause != nil {
			w.Logger.ErrorContext(ctx, "a panic cost one page", "url", v.entry.URL, "panic", cause, "stack", string(debug.Stack()))
			v.failForNow(fmt.Sprint("handling it caused a panic: ", cause))
			w.describe(v)
		}
	}()
	return work(ctx, v)
}
