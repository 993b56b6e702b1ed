package crawler

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/fault"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/sitemap"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/ticket"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// maxKeptBuffer is the largest body buffer that is used again.
const maxKeptBuffer = 1 << 20

// A workspace holds the buffers that one visit after another uses.
type workspace struct {
	body, link []byte
	document   scan.Document
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// A reply is a response that has been read whole.
type reply struct {
	status int
	header http.Header
	body   []byte
}

// get completes a ticket and makes its request. The header is the request's own, and may be nil.
func (t *turn) get(ctx context.Context, u weburl.URL, header http.Header, pass *ticket.Ticket) (reply, error) {
	r := t.run
	if !t.pace.Due() {
		return reply{}, ticket.ErrNotDue
	}
	pass.Host, pass.Leased, pass.Guard, pass.Waiting = t.pace, t.leased, &r.guard, r.going
	pass.Cookies = r.jar(pass.Identity.Agent.Name, t.domain)
	if r.trusted[u.Origin()] {
		own := header
		header = r.Header.Clone()
		for name, values := range own {
			header[name] = values
		}
	}
	response, err := r.gate.Get(ticket.With(ctx, pass), string(u), header)
	t.hurry()
	if err != nil {
		return reply{}, err
	}
	return reply{response.StatusCode, response.Header, pass.Body}, response.Body.Close()
}

// interrupted reports whether a request's error says nothing about the site.
func interrupted(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || errors.Is(err, ticket.ErrNotDue))
}

// fetch requests the entry's URL and acts on the outcome.
func (v *visit) fetch(ctx context.Context) error {
	if !v.turn.pace.Due() {
		return ticket.ErrNotDue
	}
	if v.task.Kind == stored.Page {
		if !v.run.claimPage() {
			return &hold{until: time.Now().Add(tick), why: "the last pages within the limit are under way", wholeHost: true}
		}
		defer func() { v.run.settlePage(v.record.Outcome == Fetched) }()
	}
	space := workspaces.Get().(*workspace)
	pass := &ticket.Ticket{
		Identity: v.agent, Rules: v.rules, Seed: v.isTyped(), Body: space.body,
		Limit: v.run.pageLimit(), Truncate: v.task.Kind == stored.Probe,
	}
	if v.isSitemap() {
		pass.Limit = sitemap.MaxBytes
	}
	defer func() {
		if cap(pass.Body) <= maxKeptBuffer {
			space.body = pass.Body
			workspaces.Put(space)
		}
	}()

	began := time.Now()
	reply, err := v.turn.get(ctx, v.url, v.conditions(), pass)
	if interrupted(ctx, err) {
		return err
	}
	v.record.Status, v.record.Time = reply.status, began.UTC().Truncate(time.Millisecond)
	v.record.Seconds = float64(time.Since(began).Microseconds()) / 1e6
	if err != nil {
		return v.noReply(ctx, err)
	}
	if v.run.job.KeepBodies {
		v.record.Header = reply.header
	}
	if pace.IsFault(reply.status) {
		return v.fault(ctx, answers(reply.status))
	}
	v.turn.answered()
	return v.answered(ctx, reply, space)
}

// isTyped reports whether the user named the entry's very URL.
func (v *visit) isTyped() bool { return v.task.Seed && v.task.Chain == nil }

func (v *visit) noReply(ctx context.Context, err error) error {
	if refusal, ok := errors.AsType[*fetch.Refusal](err); ok {
		v.record = Record{Rule: refusal.Verdict.Rule(), Line: refusal.Verdict.Line}
		return v.finishAs(ctx, Blocked, refusal.Verdict.Reason())
	}
	why, lasting := fault.Describe(err)
	switch {
	case errors.Is(err, fetch.ErrTooLarge):
		v.turn.answered()
		return v.finishAs(ctx, Skipped, why)
	case lasting:
		v.retry = true
		return v.finishAs(ctx, Failed, why)
	}
	return v.fault(ctx, why)
}

func (v *visit) answered(ctx context.Context, reply reply, space *workspace) error {
	status := reply.status
	switch {
	case v.task.Kind == stored.Probe:
		v.record.ContentType = mediaType(reply)
		return v.finish(ctx)
	case status/100 == 2:
		return v.read(ctx, reply, space)
	case status == http.StatusNotModified && v.conditions() != nil:
		return v.notModified(ctx, reply)
	case status/100 == 3 && status != http.StatusNotModified:
		return v.redirected(ctx, reply)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		if len(v.run.agents) > 1 {
			v.task.Attempt.Refused = append(v.task.Attempt.Refused, stored.Answer{Agent: v.agent.Agent.Name, Status: status})
			v.requeue()
			return nil
		}
	}
	return v.finishAs(ctx, Failed, answers(status))
}

func (r *run) pageLimit() int64 { return cmp.Or(r.MaxBytes, fetch.DefaultMaxBytes) }

// claimPage reserves one of MaxPages, so that overlapping requests cannot overshoot it.
func (r *run) claimPage() bool {
	if r.MaxPages > 0 && r.claimed.Add(1) > int64(r.MaxPages) {
		r.claimed.Add(-1)
		return false
	}
	return true
}

func (r *run) settlePage(fetched bool) {
	switch {
	case r.MaxPages == 0:
	case !fetched:
		r.claimed.Add(-1)
	case r.fetched.Add(1) == int64(r.MaxPages):
		r.stop(stopCause(StoppedByMaxPages))
	}
}
