package downloader

import (
	"context"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/crawler/internal/schedule"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/login"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// An origin that waits for a hop on another host looks at its note after a quarter of the time it has waited so far.
const minHopPoll, maxHopPoll = 10 * time.Millisecond, 5 * time.Second

// delegateHop puts the next hop of a robots.txt at the head of its own host's queue, so that it keeps that host's pace.
// It returns the wait for the outcome.
func (d *Downloader) delegateHop(_ context.Context, q *rulesQuery, note *stored.Robots) error {
	hop := weburl.URL(note.URL())
	if note.Delegated.IsZero() {
		note.Delegated = time.Now()
		host := d.QueueOf(hop)
		result := savingNote(q.agent, note)
		result.Again = []frontier.Entry{{
			Key: "hop " + host + " " + stored.RobotsKey(q.agent.Agent.Name, note.Origin), Host: host, URL: string(hop),
			Priority: schedule.HopPriority,
			Data: stored.Encode(stored.Task{Kind: stored.Hop,
				From: note.Origin, Cause: string(q.cause), Agent: slices.Index(append(slices.Clip(d.Agents), d.Outsider), q.agent) + 1,
			}),
		}}
		q.host.Add(result)
	}
	waited := min(time.Since(note.Delegated), time.Since(d.started))
	return &schedule.Wait{
		Until: time.Now().Add(min(max(waited/4, minHopPoll), maxHopPoll)),
		Parks: waited > d.Scheduler.Policy.MaxWait,
		Why:   note.Origin + "/robots.txt redirects to " + hop.Host() + ", which is not due",
	}
}

// MakeHop takes another origin's download on until it ends or leaves this host.
// The notes that it returns must be committed together with the end of the hop's entry.
func (d *Downloader) MakeHop(ctx context.Context, host *schedule.Host, task stored.Task) (notes map[string][]byte, err error) {
	q := &rulesQuery{host: host, agent: d.Identity(task.Agent), origin: task.From, cause: login.Cause(task.Cause)}
	if err := host.Robots.Lock.Acquire(ctx); err != nil {
		return nil, err
	}
	defer host.Robots.Lock.Release()
	note, err := d.noteFor(ctx, host, q.agent, q.origin)
	if err != nil {
		return nil, err
	}
	isHere := func() bool { return note.Redirects != nil && d.QueueOf(weburl.URL(note.URL())) == host.Name() }
	for isHere() {
		if err := d.requestRobots(ctx, q, note); err != nil {
			return nil, err
		}
		if !isHere() {
			// The note passes back to its origin.
			note.Delegated = time.Time{}
			return savingNote(q.agent, note).Notes, nil
		}
		host.Add(savingNote(q.agent, note))
	}
	return nil, nil
}
