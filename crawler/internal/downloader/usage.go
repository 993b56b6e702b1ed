package downloader

import (
	"context"
	"errors"
	"time"

	"github.com/mannerbot/mannerbot/crawler/internal/schedule"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// withUsageFiles returns the rules once they lack no usage file.
// A licence that cannot be read closes its origin as robots.txt would, so that no page is taken or dropped on a guess.
func (d *Downloader) withUsageFiles(ctx context.Context, q *rulesQuery) (*robots.Rules, error) {
	if err := q.host.Robots.UsageLock.Acquire(ctx); err != nil {
		return nil, err
	}
	defer q.host.Robots.UsageLock.Release()
	for {
		rules, err := d.rulesFor(ctx, q)
		if err != nil || rules.LackedUsageFile() == "" {
			return rules, err
		}
		err = d.advanceUsageFile(ctx, q, rules.LackedUsageFile())
		if unread, ok := errors.AsType[*gate.UsageFault](err); ok {
			wait := &schedule.Wait{Until: unread.Retry, Parks: unread.GaveUp(), Why: "the uses of its pages are unknown while " + err.Error()}
			return nil, &NoRules{Fault: wait.Why, Lasting: unread.Lasting, wait: wait}
		}
		if err != nil {
			return nil, err
		}
	}
}

// advanceUsageFile works on a copy of the note, which it writes back after the request.
func (d *Downloader) advanceUsageFile(ctx context.Context, q *rulesQuery, name string) error {
	var served *rulesQuery
	var kept *stored.Robots
	var note stored.Robots
	err := withNotes(ctx, q.host, func() (err error) {
		if served, kept, err = d.bindingNote(ctx, q); err == nil {
			note = *kept
		}
		return err
	})
	if err != nil {
		return err
	}
	if note.Copy == nil {
		// The rules came from a lease that was lost before it could store them.
		return &schedule.Wait{Until: note.Retry, Parks: note.GaveUp(), Why: "robots.txt cannot be read: " + note.Fault}
	}
	err = gate.AdvanceUsageFile(ctx, &note, name, func(hop weburl.URL) (gate.Exchange, error) { return d.getUsageFile(ctx, served, hop) })
	if err != nil {
		return err
	}
	return withNotes(ctx, q.host, func() error {
		kept.Copy, kept.UsageFile = note.Copy, note.UsageFile
		q.host.Add(savingNote(served.agent, kept))
		d.rules.Put(q.agent.Agent, q.origin, kept.Copy)
		return nil
	})
}

func withNotes(ctx context.Context, host *schedule.Host, use func() error) error {
	if err := host.Robots.Lock.Acquire(ctx); err != nil {
		return err
	}
	defer host.Robots.Lock.Release()
	return use()
}

// getUsageFile makes a side request for a hop on another origin, such as a collective's licence.
func (d *Downloader) getUsageFile(ctx context.Context, q *rulesQuery, hop weburl.URL) (exchange gate.Exchange, err error) {
	request := d.hopRequest(q, q.origin, hop)
	if hop.Origin() == q.origin {
		if request.Rules, err = d.rulesFor(ctx, q); err != nil {
			return exchange, err
		}
		return d.Send(ctx, q.host, request)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(d.Going, cancel)()
	exchange, err = d.SendAside(ctx, request)
	if err != nil && (d.Going.Err() != nil || errors.Is(err, schedule.ErrHostBusy)) {
		return exchange, &schedule.Wait{Until: time.Now().Add(BorrowPatience), Why: "its licence must wait: " + err.Error()}
	}
	return exchange, err
}
