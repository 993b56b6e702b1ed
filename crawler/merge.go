package crawler

import (
	"context"

	"github.com/mannerbot/mannerbot/crawler/internal/schedule"
	"github.com/mannerbot/mannerbot/crawler/process"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// A store keeps the task with which a key was first found, and a link may have found it before a bot asks for it.
// So a bot's request comes with a second entry, a merge. That goes first on the URL's own host, where nothing else
// can change the URL's entry meanwhile, and gives it the bot's task.

// mergePriority puts a merge before the entry that it is for.
const mergePriority = schedule.MaxPriority + 1

// queueRequests adds a bot's requests to the visit's result, but for those that the store is known to have.
func (l *linker) queueRequests(v *visit, requests []queuedRequest) {
	depth := v.entry.Depth + 1
	for _, request := range requests {
		entry := l.keys.entryFor(request.url, depth, request.task)
		entry.Priority = request.priority()
		key := entry.Key
		if l.keys.needsMerge(request.task) {
			key = mergeKey(key, request.task.Request)
		}
		if entry.Priority > 0 || !l.seen.Has(key, l.seenDepth(depth)) {
			l.keys.enqueue(&v.result, entry, request.task)
		}
	}
}

// needsMerge reports whether a task is a bot's, and has a key that a link may have too.
func (k *keys) needsMerge(task stored.Task) bool {
	request := task.Request
	// A collector follows no links, so its visits have nothing to be told apart from.
	isCollectors := k.hasCollector && request != nil && request.Label == "" && request.SaveAs == ""
	return (task.Added || request != nil) && isPlainGet(request) && !isCollectors
}

// enqueue adds to a result whatever brings a task to its entry, which must be from entryFor.
func (k *keys) enqueue(r *result, entry frontier.Entry, task stored.Task) {
	if k.needsMerge(task) {
		merge := entry
		merge.Key, merge.Priority = mergeKey(entry.Key, task.Request), mergePriority
		target := &stored.MergeTarget{Key: entry.Key, Priority: entry.Priority, Task: task}
		merge.Data = stored.Encode(stored.Task{Kind: stored.Merge, MergeInto: target})
		r.Found, r.merges = append(r.Found, merge), append(r.merges, entry.Key)
	}
	r.Found = append(r.Found, entry)
}

// merge gives a merge's task to the entry of its URL. If that is finished or another request's,
// a request with a label or data gets an entry of its own, so that the bot still hears of it.
func (a *admission) merge(ctx context.Context, v *visit) error {
	target, task := v.task.MergeInto, v.task.MergeInto.Task
	v.ending = removed
	known, err := a.store.Entry(ctx, v.entry.Host, target.Key)
	if err != nil || known == nil {
		return err
	}
	var old stored.Task
	if err := stored.Decode(known.Data, &old); err != nil {
		return err
	}
	entry := frontier.Entry{Key: target.Key, Host: v.entry.Host, URL: v.entry.URL, Depth: v.entry.Depth, Priority: target.Priority}

	switch {
	case hasTask(old, task):
	case task.Request != nil && (old.Request != nil || hasFinalRecord(known)):
		entry.Key, entry.Data = requestKey(entry.Key, task.Request), stored.Encode(task)
		v.result.Found = append(v.result.Found, entry)
	case hasFinalRecord(known):
		return a.resumeRedirect(v, known, task)
	default:
		old.Added, old.Seed = old.Added || task.Added, old.Seed || task.Seed
		if task.Request != nil {
			old.Kind, old.Request = task.Kind, task.Request
		}
		entry.Priority, entry.Data = schedule.AtFront(known.Priority), stored.Encode(old)
		v.result.Again = append(v.result.Again, entry)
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
func (a *admission) resumeRedirect(v *visit, known *frontier.Entry, task stored.Task) error {
	last, err := process.Decode(*known.Previous)
	if err != nil {
		return err
	}
	if target := weburl.URL(last.Record.Location); last.Record.Outcome == Redirect && !a.links.readsUnasked(target) {
		task.From = known.URL
		a.keys.enqueue(&v.result, a.keys.entryFor(target, v.entry.Depth, task), task)
	}
	return nil
}
