package crawler

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/mannerbot/mannerbot/robots"
)

// conditions returns the headers with which an unchanged page needs no body, or nil if the stored one would not do.
func (r *requester) conditions(v *visit) http.Header {
	if !r.canReuse(v) {
		return nil
	}
	header := http.Header{}
	if etag := v.earlier.Facts.ETag; etag != "" {
		header.Set("If-None-Match", etag)
	}
	if modified := v.earlier.Facts.Modified; modified != "" {
		header.Set("If-Modified-Since", modified)
	}
	return header
}

func (r *requester) canReuse(v *visit) bool {
	last := v.earlier
	switch {
	case last == nil || last.Record.Outcome != Fetched || last.Facts.ETag+last.Facts.Modified == "":
		return false
	case v.task.Attempt.Whole || v.method() != http.MethodGet:
		return false
	case last.Record.Rendered:
		// What scripts show can change while the page itself does not.
		return false
	case last.Record.Withheld && !r.isWithheld(v, last.Facts.Tags):
		return false
	}
	return !r.needsBody(last)
}

func (r *requester) isWithheld(v *visit, tags []robots.Tag) bool {
	var record Record
	r.reader.obey(v, &record, tags)
	return record.Withheld
}

// keepUnmodified keeps the stored page after a 304, under today's rules and with that reply's headers.
func (r *requester) keepUnmodified(ctx context.Context, v *visit) error {
	tags := replaceHeaderTags(v.earlier.Facts.Tags, robots.HeaderTags(v.reply.Header))
	if v.earlier.Record.Withheld && !r.isWithheld(v, tags) {
		// The content may be used now, and was never kept.
		v.task.Attempt.Whole, v.ending = true, requeued
		return nil
	}
	now := v.Record
	v.keepEarlier()
	v.Record.Rule, v.Record.Line, v.Record.Time, v.Record.Seconds = now.Rule, now.Line, now.Time, now.Seconds
	v.Record.Change, v.Record.Diff, v.Record.Captured = "", "", v.earlier.Record.ContentTime()
	v.takeNewHeaders(tags)
	r.reader.obey(v, &v.Record, tags)
	v.ending, v.NeedsRetry = recorded, false
	return r.reader.links.followStored(ctx, v)
}

// bodyHeaders describe the stored body, so a 304 does not replace them.
var bodyHeaders = []string{"Content-Encoding", "Content-Length", "Content-Range", "Content-Type", "Transfer-Encoding"}

func (v *visit) takeNewHeaders(tags []robots.Tag) {
	header := v.reply.Header
	v.Facts.Tags = tags
	v.Facts.ETag = cmp.Or(header.Get("Etag"), v.Facts.ETag)
	v.Facts.Modified = cmp.Or(header.Get("Last-Modified"), v.Facts.Modified)
	for name, values := range header {
		if v.Record.Header != nil && !slices.Contains(bodyHeaders, name) {
			v.Record.Header[name] = values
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
