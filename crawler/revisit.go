package crawler

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// replay passes a smaller depth, or a greater limit, on to the links of a finished entry. It makes no request.
func (w *hostWorker) replay(ctx context.Context, v *visit) error {
	if err := w.loadEarlier(ctx, v); err != nil {
		return err
	}
	v.ending = replayed
	if v.earlier == nil {
		return nil
	}
	v.record, v.facts, v.retry = v.earlier.Record, v.earlier.facts, v.entry.Previous.Retry
	v.record.Depth = v.entry.Depth
	if v.entry.Previous.Open && !w.job.Refreshed.IsZero() {
		// A refresh does not repeat this request.
		v.record.Change, v.record.Diff = Unknown, ""
	}
	if target := weburl.URL(v.record.Location); v.record.Outcome == Redirect && v.task.Request == nil && w.hasFollowed(v, target) {
		task := w.taskAfterRedirect(v, target)
		v.result.found = append(v.result.found, w.entryFor(target, v.entry.Depth, task))
	}
	return w.followStored(ctx, v)
}

func (r *run) hasFollowed(v *visit, target weburl.URL) bool {
	return r.mayRedirectTo(v, target) && !r.readsUnasked(target)
}

// conditions returns the headers with which an unchanged page needs no body, or nil if the stored one would not do.
func (w *hostWorker) conditions(v *visit) http.Header {
	if !w.canReuse(v) {
		return nil
	}
	header := http.Header{}
	if etag := v.earlier.facts.ETag; etag != "" {
		header.Set("If-None-Match", etag)
	}
	if modified := v.earlier.facts.Modified; modified != "" {
		header.Set("If-Modified-Since", modified)
	}
	return header
}

func (w *hostWorker) canReuse(v *visit) bool {
	last := v.earlier
	switch {
	case last == nil || last.Outcome != Fetched || last.facts.ETag+last.facts.Modified == "":
		return false
	case v.task.Attempt.Whole || v.method() != http.MethodGet:
		return false
	case last.Rendered || last.captured().Before(w.job.ReadingSince):
		// What scripts show can change while the page itself does not.
		return false
	case last.Withheld && !w.isWithheld(v, last.facts.Tags):
		return false
	}
	return !slices.ContainsFunc(w.processors, func(p processor) bool { return p.needsBody(last) })
}

func (w *hostWorker) isWithheld(v *visit, tags []robots.Tag) bool {
	var record Record
	w.obey(v, &record, tags)
	return record.Withheld
}

// keepUnmodified keeps the stored page after a 304, under today's rules and with that reply's headers.
func (w *hostWorker) keepUnmodified(ctx context.Context, v *visit) error {
	tags := replaceHeaderTags(v.earlier.facts.Tags, robots.HeaderTags(v.reply.Header))
	if v.earlier.Withheld && !w.isWithheld(v, tags) {
		// The content may be used now, and was never kept.
		v.task.Attempt.Whole, v.ending = true, requeued
		return nil
	}
	now := v.record
	v.record, v.facts = v.earlier.Record, v.earlier.facts
	v.record.Rule, v.record.Line, v.record.Time, v.record.Seconds = now.Rule, now.Line, now.Time, now.Seconds
	v.record.Change, v.record.Diff, v.record.Captured = Unchanged, "", v.earlier.captured()
	v.takeNewHeaders(tags)
	w.obey(v, &v.record, tags)
	if v.record.Withheld != v.earlier.Withheld {
		v.record.Change = Changed
	}
	v.ending = recorded
	return w.followStored(ctx, v)
}

// bodyHeaders describe the stored body, so a 304 does not replace them.
var bodyHeaders = []string{"Content-Encoding", "Content-Length", "Content-Range", "Content-Type", "Transfer-Encoding"}

func (v *visit) takeNewHeaders(tags []robots.Tag) {
	header := v.reply.Header
	v.facts.Tags = tags
	v.facts.ETag = cmp.Or(header.Get("Etag"), v.facts.ETag)
	v.facts.Modified = cmp.Or(header.Get("Last-Modified"), v.facts.Modified)
	for name, values := range header {
		if v.record.Header != nil && !slices.Contains(bodyHeaders, name) {
			v.record.Header[name] = values
		}
	}
}

// replaceHeaderTags returns the old tags, with those of each header that came again replaced.
func replaceHeaderTags(old, fresh []robots.Tag) []robots.Tag {
	isReplaced := func(tag robots.Tag) bool {
		return tag.Header && slices.ContainsFunc(fresh, func(other robots.Tag) bool { return headerOf(other) == headerOf(tag) })
	}
	return append(slices.DeleteFunc(slices.Clone(old), isReplaced), fresh...)
}

func headerOf(tag robots.Tag) string {
	if slices.Contains([]string{"content-usage", "content-signal", "tdm-reservation"}, tag.Name) {
		return tag.Name
	}
	return "x-robots-tag"
}
