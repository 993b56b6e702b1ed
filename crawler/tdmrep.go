package crawler

import (
	"context"
	"time"

	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/ticket"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// readTDMRep adds the origin's /.well-known/tdmrep.json to a note's copy. Unlike robots.txt, that file is subject
// to the rules. It counts as absent if they forbid it, if it moves to another origin, or after three faults.
func (v *visit) readTDMRep(ctx context.Context, agent *ticket.Identity, note *stored.Robots) error {
	rules := note.Copy.For(agent.Agent)
	v.introduce(agent, note.Origin, rules)
	if note.TDMRep == nil {
		note.TDMRep = &robots.Download{Origin: note.Origin}
	}
	for d := note.TDMRep; note.TDMRep != nil; {
		if time.Now().Before(d.Retry) {
			return &hold{until: d.Retry, why: "TDMRep's file cannot be read: " + d.Fault}
		}
		if d.Redirects == nil {
			d.Redirects = []string{note.Origin + "/.well-known/tdmrep.json"}
		}
		if _, err := v.turn.advance(ctx, d, &ticket.Ticket{Identity: agent, Rules: rules}); err != nil {
			return err
		}
		if d.Copy != nil || d.Failures >= maxTries || weburl.URL(d.URL()).Origin() != note.Origin {
			note.Copy.TDMRep, note.TDMRep = []byte{}, nil
		}
		if d.Copy != nil {
			note.Copy.TDMRep = append(note.Copy.TDMRep, d.Copy.Body...)
		}
		v.turn.add(noting(agent, note), nil)
	}
	return nil
}
