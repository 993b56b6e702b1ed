package crawler

import (
	"context"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// A store keeps the task with which a key was first found, and a link may have found it before a bot asks for it.
// So a bot's request comes with a claim. The claim goes first on the URL's own host, where nothing else
// can change the entry meanwhile, and gives it the bot's task.

// queueRequests adds a bot's requests to the visit's result, but for those that the store is known to have.
func (r *run) queueRequests(v *visit, requests []queuedRequest) {
	depth := v.entry.Depth + 1
	for _, request := range requests {
		entry := r.entryFor(request.url, depth, request.task)
		entry.Priority = request.priority()
		key := entry.Key
		if r.needsClaim(request.task) {
			key = claimKey(key, request.task.Request)
		}
		if entry.Priority > 0 || !r.seen.has(key, r.seenDepth(depth)) {
			r.enqueue(v.result, entry, request.task)
		}
	}
}

// needsClaim reports whether a task is a bot's, and has a key that a link may have too.
func (c *config) needsClaim(task stored.Task) bool {
	request := task.Request
	// A collector follows no links, so its visits have nothing to be told apart from.
	isCollectors := c.bot != nil && request != nil && request.Label == "" && request.SaveAs == ""
	return (task.Added || request != nil) && isPlainGet(request) && !isCollectors
}

// enqueue adds to a result whatever brings a task to its entry, which must be from entryFor.
func (c *config) enqueue(r *result, entry frontier.Entry, task stored.Task) {
	if task.Request != nil {
		r.format = stored.Format2
	}
	switch {
	case !c.needsClaim(task):
	case c.entries != nil:
		r.found = append(r.found, claimFor(entry, task))
		r.claims, r.format = append(r.claims, entry.Key), stored.Format2
	case task.Request != nil:
		// This store cannot show whether a link was first.
		entry.Key = requestKey(entry.Key, task.Request)
	}
	r.found = append(r.found, entry)
}

func claimFor(entry frontier.Entry, task stored.Task) frontier.Entry {
	claimed := &stored.Claimed{Key: entry.Key, Priority: entry.Priority, Task: task}
	entry.Key, entry.Priority = claimKey(entry.Key, task.Request), claimPriority
	entry.Data = stored.Encode(stored.Task{Kind: stored.Claim, Claimed: claimed})
	return entry
}

// settleClaim gives the claim's task to the entry of its URL. If that is finished or another request's,
// a request with a label or data gets an entry of its own, so that the bot still hears of it.
func (w *hostWorker) settleClaim(ctx context.Context, v *visit) error {
	claimed, task := v.task.Claimed, v.task.Claimed.Task
	v.ending = removed
	known, err := w.entries.Entry(ctx, v.entry.Host, claimed.Key)
	if err != nil || known == nil {
		return err
	}
	var old stored.Task
	if err := stored.Decode(known.Data, &old); err != nil {
		return err
	}
	entry := frontier.Entry{Key: claimed.Key, Host: v.entry.Host, URL: v.entry.URL, Depth: v.entry.Depth, Priority: claimed.Priority}

	switch {
	case hasTask(old, task):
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
		entry.Priority, entry.Data = atFront(known.Priority), stored.Encode(old)
		v.result.again = append(v.result.again, entry)
	}
	return nil
}

// hasTask reports whether an entry's task already is all that a bot asks for.
func hasTask(old, asked stored.Task) bool {
	if asked.Request == nil {
		return old.Added
	}
	return old.Request != nil && requestID(old.Request) == requestID(asked.Request)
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
