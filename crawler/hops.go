package crawler

import (
	"context"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// An origin that waits for a hop on another host looks at its note after a quarter of the time it has waited so far.
const minHopPoll, maxHopPoll = 10 * time.Millisecond, 5 * time.Second

// delegateHop puts the next hop of a robots.txt at the head of its own host's queue, so that it keeps that host's pace.
// It returns the wait for the outcome.
func (r *run) delegateHop(_ context.Context, q *rulesQuery, note *stored.Robots) error {
	hop := weburl.URL(note.URL())
	if note.Delegated.IsZero() {
		note.Delegated = time.Now()
		host := r.queueOf(hop)
		result := savingNote(q.agent, note)
		result.again = []frontier.Entry{{
			Key: "hop " + host + " " + stored.RobotsKey(q.agent.Agent.Name, note.Origin), Host: host, URL: string(hop),
			Priority: hopPriority,
			Data:     stored.Encode(stored.Task{Kind: stored.Hop, From: note.Origin, Agent: slices.Index(r.identities, q.agent) + 1}),
		}}
		q.host.addResult(result)
	}
	waited := min(time.Since(note.Delegated), time.Since(r.started))
	return &wait{
		until: time.Now().Add(min(max(waited/4, minHopPoll), maxHopPoll)),
		parks: waited > r.policy.MaxWait,
		why:   note.Origin + "/robots.txt redirects to " + hop.Host() + ", which is not due",
	}
}

// makeHop takes another origin's download on until it ends or leaves this host.
func (w *hostWorker) makeHop(ctx context.Context, v *visit) error {
	q := &rulesQuery{host: w.host, agent: w.identities[v.task.Agent-1], origin: v.task.From}
	if err := w.host.downloading.Acquire(ctx); err != nil {
		return err
	}
	defer w.host.downloading.Release()
	note, err := w.noteFor(ctx, w.host, q.agent, q.origin)
	if err != nil {
		return err
	}
	isHere := func() bool { return note.Redirects != nil && w.queueOf(weburl.URL(note.URL())) == w.host.lent.Name }
	for isHere() {
		if err := w.requestRobots(ctx, q, note); err != nil {
			return err
		}
		if isHere() {
			w.host.addResult(savingNote(q.agent, note))
		} else {
			// The note passes back to its origin in the same commit that finishes the hop.
			note.Delegated = time.Time{}
			v.result = savingNote(q.agent, note)
		}
	}
	v.ending = removed
	return nil
}
