package crawler

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/fault"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/ticket"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// unreachable is the error for an origin that waiting will not bring back. It says why.
type unreachable string

func (u unreachable) Error() string { return string(u) }

// rulesFor returns an agent's rules for the visit's origin, and downloads them as far as the host's pace allows.
func (v *visit) rulesFor(ctx context.Context, agent *ticket.Identity) (*robots.Rules, error) {
	origin := v.url.Origin()
	rules := v.run.rules.Get(agent.Agent.Name, origin, time.Now())
	if rules == nil {
		var err error
		if rules, err = v.readRules(ctx, agent, origin); err != nil {
			return nil, err
		}
	}
	v.introduce(agent, origin, rules)
	return rules, nil
}

// introduce takes in what a robots.txt asks for and points to. Doing so again changes nothing.
func (v *visit) introduce(agent *ticket.Identity, origin string, rules *robots.Rules) {
	if v.turn.introduced.Load() == rules {
		return
	}
	v.turn.pace.Ask(stored.RobotsKey(agent.Agent.Name, origin), rules.Delay())
	v.turn.hurry()
	if root := weburl.URL(origin + "/"); v.run.scope.hasHost(root.Host()) {
		if found := append(v.run.sitemapsOf(root, rules), v.run.adsFileOf(root)...); found != nil {
			v.turn.add(frontier.Update{Found: found}, nil)
		}
	}
	v.turn.introduced.Store(rules)
}

func (v *visit) readRules(ctx context.Context, agent *ticket.Identity, origin string) (*robots.Rules, error) {
	t := v.turn
	t.downloading.Lock()
	defer t.downloading.Unlock()
	note, err := t.note(ctx, agent, origin)
	if err != nil {
		return nil, err
	}
	for note.Due(time.Now()) {
		if v.run.queueOf(weburl.URL(note.URL())) != t.lease.Host.Name {
			return nil, v.delegate(agent, note)
		}
		if err := t.requestRobots(ctx, agent, note, v.isTyped()); err != nil {
			return nil, err
		}
		t.add(noting(agent, note), nil)
	}
	switch {
	case note.Copy == nil && note.Lasting:
		return nil, unreachable(note.Fault)
	case note.Copy == nil:
		return nil, &hold{until: note.Retry, park: note.GaveUp(), why: "nothing may be fetched while " + origin + "/robots.txt cannot be read: " + note.Fault}
	}
	if v.run.job.Purpose != "" && note.Copy.TDMRep == nil {
		if err := v.readTDMRep(ctx, agent, note); err != nil {
			return nil, err
		}
	}
	return v.run.rules.Put(agent.Agent, origin, note.Copy), nil
}

// note returns the turn's own copy of a note, which is ahead of the store's until the turn is committed.
func (t *turn) note(ctx context.Context, agent *ticket.Identity, origin string) (*stored.Robots, error) {
	key := stored.RobotsKey(agent.Agent.Name, origin)
	if note := t.notes[key]; note != nil {
		return note, nil
	}
	note, err := stored.ReadRobots(ctx, t.run.Store, agent.Agent.Name, origin)
	if err != nil {
		return nil, err
	}
	if note.Copy == nil && note.Answered.Before(t.run.started) {
		// A new run gives a failing origin all its tries again.
		note.Failures, note.Retry, note.Lasting = 0, time.Time{}, false
	} else if note.Copy != nil && note.Answered.Before(t.run.job.Refreshed) {
		note.Copy.Expires = time.Time{}
	}
	if t.notes == nil {
		t.notes = map[string]*stored.Robots{}
	}
	t.notes[key] = note
	return note, nil
}

func noting(agent *ticket.Identity, note *stored.Robots) frontier.Update {
	return frontier.Update{Notes: map[string][]byte{stored.RobotsKey(agent.Agent.Name, note.Origin): stored.Encode(note)}}
}

// requestRobots makes the next request of a note's download, which must be for this turn's host.
func (t *turn) requestRobots(ctx context.Context, agent *ticket.Identity, note *stored.Robots, typed bool) error {
	pass := &ticket.Ticket{Identity: agent, Seed: typed && weburl.URL(note.URL()).Origin() == note.Origin}
	lasting, err := t.advance(ctx, &note.Download, pass)
	if err != nil {
		return err
	}
	if note.Lasting = lasting; lasting {
		note.Retry = time.Now().Add(parkedRetry)
	}
	if note.Redirects == nil {
		note.Answered = time.Now()
	}
	if note.Redirects == nil && note.Failures > 0 {
		t.run.Logger.InfoContext(ctx, "robots.txt cannot be read", "origin", note.Origin, "why", note.Fault)
	} else if note.Redirects == nil {
		t.answered()
	}
	return nil
}

// advance makes one request of a download and passes it the outcome.
func (t *turn) advance(ctx context.Context, d *robots.Download, pass *ticket.Ticket) (lasting bool, err error) {
	hop := weburl.URL(d.URL())
	pass.Limit, pass.Truncate = robots.MaxSize+1, true
	reply, err := t.get(ctx, hop, nil, pass)
	switch {
	case interrupted(ctx, err):
		return false, err
	case errors.Is(err, fetch.ErrBlocked):
		d.Answer(time.Now(), http.StatusForbidden, "", nil)
	case err != nil:
		why, lasting := fault.Describe(err)
		d.Fail(time.Now(), why)
		return lasting, nil
	default:
		location, _ := hop.Location(reply.header) // Empty says that it leads nowhere.
		d.Answer(time.Now(), reply.status, string(location), reply.body)
	}
	return false, nil
}
