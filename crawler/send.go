package crawler

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mannerbot/mannerbot/crawler/internal/downloader"
	"github.com/mannerbot/mannerbot/crawler/internal/schedule"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/fault"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/robots"
)

// A requester judges an entry's URL by robots.txt, requests it, and acts on the status. It is safe for concurrent use.
type requester struct {
	store      frontier.Store
	downloader *downloader.Downloader
	keys       *keys
	reader     *reader
	redirects  *redirector
	pages      *pageLimit
	// needsBody reports whether a 304 would not do for a page.
	needsBody   func(last *Visit) bool
	keepsBodies bool
}

// mayWaitFor reports whether a visit is worth the wait for a robots.txt that fails.
// Another site's asset gets the first, short one: a dead host must not hold the crawl up.
func (r *requester) mayWaitFor(v *visit, noRules *downloader.NoRules) bool {
	if wait, ok := errors.AsType[*schedule.Wait](noRules); ok && v.kind.isAsset && !r.reader.links.scope.has(v.url) {
		return !wait.Parks && time.Until(wait.Until) <= time.Second
	}
	return !v.kind.triesOnce
}

// checkRules picks the agent, and ends the visit unless robots.txt lets that one fetch the URL.
func (r *requester) checkRules(ctx context.Context, v *visit) error {
	verdict, err := r.chooseAgent(ctx, v)
	if noRules, ok := errors.AsType[*downloader.NoRules](err); ok && (noRules.Lasting || !r.mayWaitFor(v, noRules)) {
		v.failForNow(noRules.Fault)
		v.pass.Err = noRules.Cause()
		return nil
	}
	if err != nil {
		return err
	}
	v.Record.Rule, v.Record.Line = verdict.Rule(), verdict.Line
	switch refusals := v.task.Attempt.Refused; {
	case verdict.Allowed && hasSessionKey(v.entry):
		r.keys.moveToPageKey(v)
	case verdict.Allowed:
	case refusals != nil:
		// Every agent that may ask has been refused.
		last := refusals[len(refusals)-1]
		v.agent, v.Record = nil, Record{Agent: last.Agent, Status: last.Status}
		v.end(Failed, describeStatus(last.Status))
	default:
		v.end(Blocked, verdict.Reason())
	}
	return nil
}

// chooseAgent takes the first agent that may fetch the URL and has not been refused it, or else the first that is blocked.
func (r *requester) chooseAgent(ctx context.Context, v *visit) (chosen robots.Verdict, err error) {
	agents := r.downloader.Agents
	if v.task.Agent > 0 {
		agents = []*gate.Identity{r.downloader.Identity(v.task.Agent)}
	}
	for _, agent := range agents {
		if slices.ContainsFunc(v.task.Attempt.Refused, func(a stored.Answer) bool { return a.Agent == agent.Agent.Name }) {
			continue
		}
		rules, err := r.downloader.Rules(ctx, v.host, &downloader.Request{URL: v.url, Agent: agent, Typed: v.isTyped(), Cause: v.cause()})
		if err != nil {
			return chosen, err
		}
		verdict := rules.Check(v.url.Path())
		if verdict.Allowed || v.agent == nil {
			v.agent, v.rules, chosen = agent, rules, verdict
		}
		if verdict.Allowed {
			break
		}
	}
	return chosen, nil
}

// send makes the request, and ends the visit if no whole reply comes.
func (r *requester) send(ctx context.Context, v *visit) error {
	if !v.host.Pace.Due() {
		return gate.ErrNotDue
	}
	if v.kind.isPage && !r.pages.reserve(v) {
		return &schedule.Wait{Until: time.Now().Add(schedule.Tick), Why: "the last pages within the limit are under way", WholeHost: true}
	}
	request, err := r.requestFor(ctx, v)
	if err == nil && !v.isRepeatable() {
		err = v.markAsSent(ctx)
	}
	if err != nil {
		return err
	}
	exchange, err := r.downloader.Send(ctx, v.host, request)
	if downloader.IsInterruption(ctx, err) {
		return err
	}
	v.takeExchange(exchange, err)
	if err != nil {
		v.handleNoReply(err)
	}
	return nil
}

// markAsSent has the store know of a request before it leaves, so that no later run sends it again.
// The visit's own result takes the mark away. Only a run that ends before that leaves it.
func (v *visit) markAsSent(ctx context.Context) error {
	entry, task := v.entry, v.task
	task.Attempt.Sent, v.isMarked = true, true
	entry.Data = stored.Encode(task)
	return v.host.Commit(ctx, schedule.Result{Again: []frontier.Entry{entry}})
}

// requestFor returns the request for the entry's own URL.
func (r *requester) requestFor(ctx context.Context, v *visit) (*downloader.Request, error) {
	if err := v.loadEarlier(ctx, r.store); err != nil {
		return nil, err
	}
	bodyPolicy, err := v.kind.bodyPolicy(r.reader, v)
	if err != nil {
		return nil, err
	}
	bodyPolicy.Buffer, bodyPolicy.Share = v.space.body, &v.share
	request := &downloader.Request{
		Method: v.method(), URL: v.url, Header: r.conditions(v), BodyPolicy: bodyPolicy,
		Agent: v.agent, Rules: v.rules, Typed: v.isTyped(), Cause: v.cause(),
	}
	v.isConditional = request.Header != nil
	if asked := v.task.Request; asked != nil {
		request.Header, request.Body = overlay(asked.Header, request.Header), asked.Body
	}
	request.Header = overlay(request.Header, v.header)
	return request, nil
}

// overlay returns the headers of both, with those of top winning. It changes neither.
func overlay(base, top http.Header) http.Header {
	if len(base) == 0 {
		return top
	}
	both := maps.Clone(base)
	maps.Copy(both, top)
	return both
}

// takeExchange notes when the request was made, and its reply if there is one.
func (v *visit) takeExchange(exchange gate.Exchange, err error) {
	v.pass.Err = err
	v.sent = err == nil || !fault.IsBeforeSending(err)
	if exchange.Began.IsZero() {
		exchange.Began = time.Now()
	}
	v.Record.Time = exchange.Began.UTC().Truncate(time.Millisecond)
	v.Record.Seconds = float64(exchange.Took.Microseconds()) / 1e6
	if err == nil {
		v.Record.Status = exchange.Response.StatusCode
		v.reply = stored.Reply{Header: exchange.Response.Header, Body: exchange.Content}
	}
}

// A pageLimit keeps overlapping requests from overshooting MaxPages. A limit of zero is none.
type pageLimit struct {
	limit   int64
	reached func()
	// reserved counts the pages fetched and those under way, and fetched the former alone.
	reserved, fetched atomic.Int64
}

func (p *pageLimit) reserve(v *visit) bool {
	if p.limit == 0 {
		return true
	}
	v.reservesPage = p.reserved.Add(1) <= p.limit
	if !v.reservesPage {
		p.reserved.Add(-1)
	}
	return v.reservesPage
}

func (p *pageLimit) settle(v *visit) {
	switch {
	case !v.reservesPage:
	case v.ending != recorded || v.Record.Outcome != Fetched:
		p.reserved.Add(-1)
	case p.fetched.Add(1) == p.limit:
		p.reached()
	}
}
