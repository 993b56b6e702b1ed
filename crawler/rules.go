package crawler

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/internal/fault"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// parseFactor is about how many times its size a robots.txt takes while it is read from the store and parsed.
const parseFactor = 16

// noRules is the error for an origin whose robots.txt cannot be read. It unwraps to the wait for the next try.
type noRules struct {
	fault string
	// lasting is set if waiting will not bring the origin back.
	lasting bool
	wait    *wait
}

func (n *noRules) Error() string { return n.wait.why }
func (n *noRules) Unwrap() error { return n.wait }

// A rulesQuery asks for an agent's rules on an origin of the host.
type rulesQuery struct {
	host   *hostLease
	agent  *gate.Identity
	origin string
	typed  bool
	// hopAway deals with a download that has been redirected to another host.
	hopAway func(ctx context.Context, q *rulesQuery, note *stored.Robots) error
	// started is as in an outgoing.
	started func()
}

// chooseAgent takes the first agent that may fetch the URL and has not been refused it, or else the first that is blocked.
func (w *hostWorker) chooseAgent(ctx context.Context, v *visit) (chosen robots.Verdict, err error) {
	agents := w.agents
	if v.task.Agent > 0 {
		agents = w.identities[v.task.Agent-1:][:1]
	}
	for _, agent := range agents {
		if hasAnswer(v.task.Attempt.Refused, agent) {
			continue
		}
		query := &rulesQuery{host: w.host, agent: agent, origin: v.url.Origin(), typed: v.isTyped(), hopAway: w.delegateHop}
		rules, err := w.rulesFor(ctx, query)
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

func hasAnswer(answers []stored.Answer, agent *gate.Identity) bool {
	return slices.ContainsFunc(answers, func(a stored.Answer) bool { return a.Agent == agent.Agent.Name })
}

// rulesFor returns the rules from the cache, else from the store, else from the site as far as its pace allows.
func (r *run) rulesFor(ctx context.Context, q *rulesQuery) (rules *robots.Rules, err error) {
	rules = r.rules.Get(q.agent.Agent.Name, q.origin, time.Now())
	if rules == nil {
		rules, err = r.readRules(ctx, q)
		if err != nil {
			return nil, err
		}
	}
	r.applyRules(q, rules)
	return rules, nil
}

// applyRules takes in what a robots.txt asks for and points to. Doing so again changes nothing.
func (r *run) applyRules(q *rulesQuery, rules *robots.Rules) {
	if q.host.applied.Load() == rules {
		return
	}
	q.host.pace.Ask(stored.RobotsKey(q.agent.Agent.Name, q.origin), rules.Delay())
	r.commitIfUrgent(q.host)
	if root := weburl.URL(q.origin + "/"); r.scope.hasHost(root.Host()) {
		if found := append(r.sitemapsOf(root, rules), r.adsFileOf(root)...); found != nil {
			q.host.addResult(&result{found: found})
		}
	}
	q.host.applied.Store(rules)
}

func (r *run) readRules(ctx context.Context, q *rulesQuery) (*robots.Rules, error) {
	if err := q.host.downloading.Acquire(ctx); err != nil {
		return nil, err
	}
	defer q.host.downloading.Release()
	served, note, err := r.bindingNote(ctx, q)
	if err != nil {
		return nil, err
	}
	if note.Copy == nil {
		why := "nothing may be fetched while " + q.origin + "/robots.txt cannot be read: " + note.Fault
		return nil, &noRules{note.Fault, note.Lasting, &wait{until: note.Retry, parks: note.GaveUp(), why: why}}
	}
	if r.job.Purpose != "" && note.Copy.TDMRep == nil {
		if err := r.downloadTDMRep(ctx, served, note); err != nil {
			return nil, err
		}
	}
	loan, err := r.parsing.Take(ctx, parseFactor*int64(len(note.Copy.Body)))
	if err != nil {
		return nil, err
	}
	defer loan.Release()
	return r.rules.Put(q.agent.Agent, q.origin, note.Copy), nil
}

// bindingNote returns the note that binds the query's agent, with the query of the agent that it was served to.
// An agent that is refused robots.txt obeys the file that another gets: a firewall must not open what the site forbids.
func (r *run) bindingNote(ctx context.Context, q *rulesQuery) (*rulesQuery, *stored.Robots, error) {
	own, err := r.downloadRules(ctx, q)
	if err != nil || own.Copy == nil || !httpstatus.IsRefusal(own.Copy.Status) {
		return q, own, err
	}
	for _, agent := range r.agents {
		other := *q
		other.agent = agent
		note, err := r.downloadRules(ctx, &other)
		if err != nil || note.Copy != nil && note.Copy.Status/100 == 2 {
			return &other, note, err
		}
	}
	return q, own, nil
}

// downloadRules returns the agent's note, once no request for it is due.
func (r *run) downloadRules(ctx context.Context, q *rulesQuery) (*stored.Robots, error) {
	note, err := r.noteFor(ctx, q.host, q.agent, q.origin)
	if err != nil {
		return nil, err
	}
	for note.Due(time.Now()) {
		if r.queueOf(weburl.URL(note.URL())) == q.host.lent.Name {
			err = r.requestRobots(ctx, q, note)
		} else {
			err = q.hopAway(ctx, q, note)
		}
		if err != nil {
			return nil, err
		}
		q.host.addResult(savingNote(q.agent, note))
	}
	return note, nil
}

// noteFor returns the lease's own copy of a note, which is ahead of the store's until the lease's results are committed.
func (r *run) noteFor(ctx context.Context, host *hostLease, agent *gate.Identity, origin string) (*stored.Robots, error) {
	key := stored.RobotsKey(agent.Agent.Name, origin)
	if note := host.notes[key]; note != nil {
		return note, nil
	}
	note, err := stored.ReadRobots(ctx, r.Store, agent.Agent.Name, origin)
	if err != nil {
		return nil, err
	}
	if note.Copy == nil && note.Answered.Before(r.started) {
		// A new run gives a failing origin all its tries again.
		note.Failures, note.Retry, note.Lasting = 0, time.Time{}, false
	} else if note.Copy != nil && note.Answered.Before(r.job.Refreshed) {
		note.Copy.Expires = time.Time{}
	}
	if host.notes == nil {
		host.notes = map[string]*stored.Robots{}
	}
	host.notes[key] = note
	return note, nil
}

func savingNote(agent *gate.Identity, note *stored.Robots) *result {
	return &result{notes: map[string][]byte{stored.RobotsKey(agent.Agent.Name, note.Origin): stored.Encode(note)}}
}

// requestRobots makes the next request of a note's download, which must be for the query's host.
func (r *run) requestRobots(ctx context.Context, q *rulesQuery, note *stored.Robots) error {
	lasting, err := r.advance(ctx, q, &note.Download, nil)
	if err != nil {
		return err
	}
	note.Lasting = lasting
	if lasting {
		note.Retry = time.Now().Add(parkedRetry)
	}
	if note.Redirects != nil {
		return nil
	}
	note.Answered = time.Now()
	if note.Failures > 0 {
		r.Logger.InfoContext(ctx, "robots.txt cannot be read", "origin", note.Origin, "why", note.Fault)
	} else {
		q.host.noteAnswer()
	}
	return nil
}

// advance makes one request of a download, under the rules if there are any, and passes it the outcome.
func (r *run) advance(ctx context.Context, q *rulesQuery, d *robots.Download, rules *robots.Rules) (lasting bool, err error) {
	hop := weburl.URL(d.URL())
	exchange, err := r.exchange(ctx, q.host, &outgoing{
		method: http.MethodGet, url: hop, reading: gate.RulesReading,
		agent: q.agent, rules: rules, typed: q.typed && hop.Origin() == d.Origin, started: q.started,
	})
	switch {
	case isInterruption(ctx, err):
		return false, err
	case errors.Is(err, gate.ErrBlocked):
		d.Answer(time.Now(), http.StatusForbidden, "", nil)
	case err != nil:
		why, lasting := fault.Describe(err)
		d.Fail(time.Now(), why)
		return lasting, nil
	default:
		exchange.Answer(d)
	}
	return false, nil
}

// downloadTDMRep adds the origin's /.well-known/tdmrep.json to a note's copy. Unlike robots.txt, that file is subject
// to the rules. It counts as absent if they forbid it, if it moves to another origin, or after three faults.
func (r *run) downloadTDMRep(ctx context.Context, q *rulesQuery, note *stored.Robots) error {
	rules := note.Copy.For(q.agent.Agent)
	r.applyRules(q, rules)
	if note.TDMRep == nil {
		note.TDMRep = &robots.Download{Origin: note.Origin}
	}
	for note.TDMRep != nil {
		d := note.TDMRep
		if time.Now().Before(d.Retry) {
			return &wait{until: d.Retry, why: "TDMRep's file cannot be read: " + d.Fault}
		}
		if d.Redirects == nil {
			d.Redirects = []string{note.Origin + "/.well-known/tdmrep.json"}
		}
		if _, err := r.advance(ctx, q, d, rules); err != nil {
			return err
		}
		if d.Copy != nil || d.Failures >= maxTries || weburl.URL(d.URL()).Origin() != note.Origin {
			note.Copy.TDMRep, note.TDMRep = []byte{}, nil
		}
		if d.Copy != nil {
			note.Copy.TDMRep = append(note.Copy.TDMRep, d.Copy.Body...)
		}
		q.host.addResult(savingNote(q.agent, note))
	}
	return nil
}
