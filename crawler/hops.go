package crawler

import (
	"context"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/ticket"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// An origin that waits for a hop on another host looks at its note after a quarter of the time it has waited so far.
const minHopPoll, maxHopPoll = 10 * time.Millisecond, 5 * time.Second

// delegate puts the next hop of a robots.txt at the head of its own host's queue, so that it keeps that host's pace.
// It returns the hold under which the origin waits for the outcome.
func (v *visit) delegate(agent *ticket.Identity, note *stored.Robots) *hold {
	r, hop := v.run, weburl.URL(note.URL())
	if note.Delegated.IsZero() {
		note.Delegated = time.Now()
		entry := r.entry(hop, 0, stored.Encode(stored.Task{Kind: stored.Hop, From: note.Origin, Agent: slices.Index(r.agents, agent) + 1}))
		entry.Key, entry.Priority = "hop "+entry.Host+" "+stored.RobotsKey(agent.Agent.Name, note.Origin), urgent
		work := noting(agent, note)
		work.Again = []frontier.Entry{entry}
		v.turn.add(work, nil)
	}
	waited := min(time.Since(note.Delegated), time.Since(r.started))
	return &hold{
		until: time.Now().Add(min(max(waited/4, minHopPoll), maxHopPoll)),
		park:  waited > r.policy.MaxWait,
		why:   note.Origin + "/robots.txt redirects to " + hop.Host() + ", which is not due",
	}
}

// makeHop takes another origin's download on until it ends or leaves this host.
func (v *visit) makeHop(ctx context.Context) error {
	t, agent := v.turn, v.run.agents[v.task.Agent-1]
	t.downloading.Lock()
	defer t.downloading.Unlock()
	note, err := t.note(ctx, agent, v.task.From)
	if err != nil {
		return err
	}
	isHere := func() bool {
		return note.Redirects != nil && v.run.queueOf(weburl.URL(note.URL())) == t.lease.Host.Name
	}
	var work frontier.Update
	for isHere() {
		if err := t.requestRobots(ctx, agent, note, false); err != nil {
			return err
		}
		if isHere() {
			t.add(noting(agent, note), nil)
		} else {
			// The note passes back to its origin in the same commit that finishes the hop.
			note.Delegated = time.Time{}
			work = noting(agent, note)
		}
	}
	work.Done = []frontier.Finish{{Entry: v.entry}}
	t.add(work, nil)
	return nil
}
