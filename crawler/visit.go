package crawler

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/ticket"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// A visit is the handling of one entry, by one goroutine. It ends by finishing the entry, queueing it again or leaving it be.
type visit struct {
	run   *run
	turn  *turn
	entry frontier.Entry
	task  stored.Task
	url   weburl.URL
	// base is what relative links are resolved against.
	base weburl.URL

	agent *ticket.Identity
	rules *robots.Rules

	// before is what an earlier visit left, if there was one.
	before      *Record
	beforeFacts stored.Facts

	// These are the visit's results.
	record       Record
	facts        stored.Facts
	found, again []frontier.Entry
	job          [][]byte
	open, retry  bool
	// linkTask is the data of the entries for the page's links.
	linkTask []byte
}

// handle returns ticket.ErrNotDue if the entry must wait for its host. Any other error ends the run.
func (t *turn) handle(ctx context.Context, entry frontier.Entry) (err error) {
	v := &visit{run: t.run, turn: t, entry: entry}
	if err := v.load(); err != nil {
		return err
	}
	defer func() {
		if cause := recover(); cause != nil {
			t.run.Logger.ErrorContext(ctx, "a panic cost one page", "url", entry.URL, "panic", cause, "stack", string(debug.Stack()))
			v.record = Record{Status: v.record.Status}
			v.retry = true
			err = v.finishAs(ctx, Failed, fmt.Sprint("handling it caused a panic: ", cause))
		}
	}()
	err = v.handle(ctx)
	if h, ok := errors.AsType[*hold](err); ok {
		v.putOff(h)
		return nil
	}
	return err
}

func (v *visit) load() error {
	if previous := v.entry.Previous; previous != nil && previous.Data != nil {
		before, err := decodeRecord(*previous)
		if err := cmp.Or(err, stored.Decode(previous.Facts, &v.beforeFacts)); err != nil {
			return err
		}
		v.before = &before
	}
	err := stored.Decode(v.entry.Data, &v.task)
	v.url = weburl.URL(cmp.Or(v.task.Attempt.URL, v.entry.URL))
	v.base = v.url
	return err
}

func (v *visit) handle(ctx context.Context) error {
	switch {
	case v.task.Kind == stored.Hop:
		return v.makeHop(ctx)
	case v.stands() && !v.task.Attempt.Return:
		return v.replay(ctx)
	case v.url.Trap() != "":
		return v.finishAs(ctx, Skipped, v.url.Trap())
	case v.task.Kind == stored.Page && !v.task.Seed && !v.task.Added && !v.run.scope.passes(v.url):
		return v.finishAs(ctx, Skipped, "it was queued, and the include and exclude patterns have since ruled it out")
	case time.Now().Before(v.task.Attempt.After):
		return &hold{until: v.task.Attempt.After, why: "a page that failed will be tried again"}
	}
	verdict, err := v.chooseAgent(ctx)
	if lasting, ok := errors.AsType[unreachable](err); ok {
		v.retry = true
		return v.finishAs(ctx, Failed, string(lasting))
	} else if err != nil {
		return err
	}
	v.record.Rule, v.record.Line = verdict.Rule(), verdict.Line
	switch refused := v.task.Attempt.Refused; {
	case verdict.Allowed && v.isUnjudged():
		v.takeOwnKey()
		return nil
	case verdict.Allowed:
		return v.fetch(ctx)
	case refused != nil:
		last := refused[len(refused)-1]
		v.agent, v.record = nil, Record{Agent: last.Agent, Status: last.Status}
		return v.finishAs(ctx, Failed, answers(last.Status))
	}
	return v.finishAs(ctx, Blocked, verdict.Reason())
}

// stands reports whether the entry has a record that has been told of.
func (v *visit) stands() bool { return v.entry.Previous != nil && !v.entry.Previous.Open }

// chooseAgent takes the first agent that may fetch the URL and has not been refused it, or else the first that is blocked.
func (v *visit) chooseAgent(ctx context.Context) (first robots.Verdict, err error) {
	agents := v.run.agents
	if v.task.Agent > 0 {
		agents = agents[v.task.Agent-1:][:1]
	}
	for _, agent := range agents {
		if slices.ContainsFunc(v.task.Attempt.Refused, func(a stored.Answer) bool { return a.Agent == agent.Agent.Name }) {
			continue
		}
		rules, err := v.rulesFor(ctx, agent)
		if err != nil {
			return first, err
		}
		verdict := rules.Check(v.url.Path())
		if verdict.Allowed || v.agent == nil {
			v.agent, v.rules, first = agent, rules, verdict
		}
		if verdict.Allowed {
			break
		}
	}
	return first, nil
}

func answers(status int) string {
	return fmt.Sprintf("the server answers %d %s", status, cmp.Or(http.StatusText(status), "(an unknown status)"))
}

func (v *visit) finishAs(ctx context.Context, outcome Outcome, reason string) error {
	v.record.Outcome, v.record.Reason = outcome, reason
	return v.finish(ctx)
}

// describe fills in what the record says of its entry.
func (v *visit) describe() {
	r := &v.record
	r.URL, r.Depth, r.From = v.entry.URL, v.entry.Depth, v.task.From
	r.Sitemap = r.Sitemap || v.isSitemap()
	if len(v.run.agents) > 1 && v.agent != nil {
		r.Agent = v.agent.Agent.Name
	}
	if !v.run.job.Refreshed.IsZero() && r.Change == "" {
		r.Change = v.change()
	}
}

// finish takes the entry off its queue, with its record and all that it led to.
func (v *visit) finish(ctx context.Context) error {
	v.describe()
	if v.retry && v.facts.Digest == 0 {
		// A passing failure must not make the page look new when it is back.
		v.facts.Digest = v.beforeFacts.Digest
	}
	v.inspectOutcome()
	result := frontier.Record{Open: v.open && !v.stands(), Retry: v.retry}
	switch {
	case v.task.Kind == stored.Probe:
		result.Facts = stored.Encode(v.facts)
	case v.task.Kind != stored.Guess || v.record.Outcome == Fetched:
		data, err := json.Marshal(&v.record)
		if err != nil {
			return fmt.Errorf("a field of %s cannot be stored: %w", v.url, err)
		}
		result.Outcome, result.Data, result.Facts = string(v.record.Outcome), data, stored.Encode(&v.facts)
		result.Body = encodeReply(v.record.Header, v.record.Body)
		v.run.log(ctx, &v.record)
	}
	if v.task.Attempt.Streak > 0 || v.task.Attempt.Refused != nil || v.task.Attempt.Return {
		if v.task.Attempt.Return {
			v.task.Chain, v.task.Cookie = nil, false
		}
		v.task.Attempt = stored.Attempt{}
		v.entry.Data = stored.Encode(v.task)
	}
	v.entry.Priority = unshelved(v.entry.Priority)
	var told *Record
	if result.Data != nil && !result.Open && !v.stands() {
		told = new(v.record) // A copy lets the rest of the visit go.
	}
	v.turn.add(frontier.Update{Done: []frontier.Finish{{Entry: v.entry, Record: result}}, Found: v.found, Again: v.again, Job: v.job}, told)
	return nil
}
