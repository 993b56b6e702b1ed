package crawler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/mannerbot/mannerbot/crawler/internal/schedule"
	"github.com/mannerbot/mannerbot/internal/fault"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/stored"
)

const maxTries = 3

// checkStatus ends the visit unless the reply has content to read.
func (r *requester) checkStatus(ctx context.Context, v *visit) error {
	status := v.Record.Status
	if r.keepsBodies {
		v.Record.Header = v.reply.Header
	}
	if pace.IsFault(status) {
		v.handleFault(describeStatus(status))
		return nil
	}
	v.host.NoteAnswer()
	switch {
	case v.kind.read == nil:
		// Only the status was wanted.
		v.ending = recorded
	case httpstatus.IsPart(status, v.reply.Header) && !v.asksForPart():
		v.failForNow("the server sends only a part of the file, though none was asked for")
	case status/100 == 2:
	case status == http.StatusNotModified && v.isConditional:
		return r.keepUnmodified(ctx, v)
	case status/100 == 3 && status != http.StatusNotModified:
		return r.redirects.followRedirect(ctx, v)
	case httpstatus.IsRefusal(status) && len(r.downloader.Agents) > 1 && v.task.Agent == 0 && v.isRepeatable():
		// The next agent tries.
		v.task.Attempt.Refused = append(v.task.Attempt.Refused, stored.Answer{Agent: v.agent.Agent.Name, Status: status})
		v.ending = requeued
	default:
		v.end(Failed, describeStatus(status))
	}
	return nil
}

func (v *visit) asksForPart() bool {
	return v.agent.Header.Get("Range") != "" || v.task.Request != nil && v.task.Request.Header.Get("Range") != ""
}

func describeStatus(status int) string {
	return fmt.Sprintf("the server answers %d %s", status, cmp.Or(http.StatusText(status), "(an unknown status)"))
}

// handleNoReply ends a visit whose request failed.
func (v *visit) handleNoReply(err error) {
	refusal, isRefusal := errors.AsType[*gate.Refusal](err)
	why, lasting := fault.Describe(err)
	switch {
	case isRefusal:
		v.Record = Record{Rule: refusal.Verdict.Rule(), Line: refusal.Verdict.Line}
		v.end(Blocked, refusal.Verdict.Reason())
	case errors.Is(err, gate.ErrTooLarge):
		v.host.NoteAnswer()
		v.end(Skipped, why)
	case lasting || v.download.hasFailed():
		v.failForNow(why)
	default:
		v.handleFault(why)
	}
}

// handleFault deals with a request that may go better later.
func (v *visit) handleFault(why string) {
	if v.host.NoteFault(v.entry.Key, &v.task.Attempt, v.Record.Status, why) || !v.mayRetry() {
		v.useUpTry(why)
	} else {
		v.sendToBack()
	}
}

func (v *visit) mayRetry() bool { return !v.kind.triesOnce && (!v.sent || v.isRepeatable()) }

// useUpTry sends the entry to the back of its queue, or fails it if it has no try left.
func (v *visit) useUpTry(why string) {
	attempt := &v.task.Attempt
	attempt.Tries++
	switch {
	case v.kind.triesOnce:
		v.failForNow(why)
	case !v.mayRetry():
		v.failForNow(fmt.Sprintf("%s (a %s is not sent twice)", why, v.method()))
	case attempt.Tries >= maxTries:
		v.failForNow(fmt.Sprintf("%s (tried %d times)", why, maxTries))
	default:
		attempt.After = time.Now().Add(time.Second << (attempt.Tries - 1))
		v.sendToBack()
	}
}

func (v *visit) sendToBack() {
	v.ending, v.entry.Priority = requeued, schedule.AtBack(v.entry.Priority)
}
