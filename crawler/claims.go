package crawler

import (
	"context"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// A store keeps the task with which a key was first found, and a link may have found it before a bot asks for it.
// So a bot's request is queued as a claim. The claim goes first on the URL's own host, where nothing else
// can change the entry meanwhile, and gives it the bot's task.

// enqueue adds to a result whatever brings a task to its entry, which must be from entryFor.
func (c *config) enqueue(r *result, entry frontier.Entry, task stored.Task) {
	if task.Request != nil {
		r.format = stored.Format2
	}
	switch isBots := task.Added || task.Request != nil; {
	case !isBots || !isPlainGet(task.Request):
	case c.entries != nil:
		claimed := &stored.Claimed{Key: entry.Key, Priority: entry.Priority, Task: task}
		r.claims, r.format = append(r.claims, entry.Key), stored.Format2
		entry.Key = claimPrefix + requestID(task.Request) + " " + entry.Key
		entry.Priority, entry.Data = claimPriority, stored.Encode(stored.Task{Kind: stored.Claim, Claimed: claimed})
	case task.Request != nil:
		// This store cannot show whether a link was first.
		entry.Key = requestKey(entry.Key, task.Request)
	}
	r.found = append(r.found, entry)
}

// settleClaim gives the claim's task to the entry of its URL. If that is finished or another request's,
// a request with a label or data gets an entry of its own, so that the bot still hears of it.
func (w *hostWorker) settleClaim(ctx context.Context, v *visit) error {
	claimed := v.task.Claimed
	known, err := w.entries.Entry(ctx, v.entry.Host, claimed.Key)
	if err != nil {
		return err
	}
	var old stored.Task
	if known != nil {
		if err := stored.Decode(known.Data, &old); err != nil {
			return err
		}
	}
	task := claimed.Task
	entry := frontier.Entry{Key: claimed.Key, Host: v.entry.Host, URL: v.entry.URL, Depth: v.entry.Depth, Priority: claimed.Priority}
	v.ending = removed

	switch {
	case known == nil:
		entry.Data = stored.Encode(task)
		v.result.again = append(v.result.again, entry)
	case task.Request != nil && old.Request != nil && requestID(task.Request) == requestID(old.Request):
		// A claim that was found again at a smaller depth has nothing new.
	case task.Request != nil && (old.Request != nil || hasFinalRecord(known)):
		entry.Key, entry.Data = requestKey(entry.Key, task.Request), stored.Encode(task)
		v.result.found = append(v.result.found, entry)
	case hasFinalRecord(known):
		return w.resumeRedirect(v, known, task)
	default:
		old.Added, old.Seed = old.Added || task.Added, old.Seed || task.Seed
		if task.Request != nil {
			old.Kind, old.Request = task.Kind, task.Request
		}
		entry.Priority, entry.Data = max(entry.Priority, atFront(known.Priority)), stored.Encode(old)
		v.result.again = append(v.result.again, entry)
		// Only this takes the claim's depth, if that is smaller.
		v.result.found = append(v.result.found, entry)
	}
	return nil
}

// resumeRedirect follows a finished entry's redirect, which the scope may have stopped before the bot asked for the URL.
func (w *hostWorker) resumeRedirect(v *visit, known *frontier.Entry, task stored.Task) error {
	record, err := decodeRecord(*known.Previous)
	if target := weburl.URL(record.Location); err == nil && record.Outcome == Redirect && !w.readsUnasked(target) {
		task.From = known.URL
		w.enqueue(v.result, w.entryFor(target, v.entry.Depth, task), task)
	}
	return err
}
