package crawler

import (
	"context"
	"net/http"
	"slices"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// replay passes a smaller depth, or a greater limit, on to the links of a finished entry. It makes no request.
func (v *visit) replay(ctx context.Context) error {
	if v.before == nil {
		v.turn.add(frontier.Update{Done: []frontier.Finish{{Entry: v.entry, Record: *v.entry.Previous}}}, nil)
		return nil
	}
	v.record, v.facts, v.retry = *v.before, v.beforeFacts, v.entry.Previous.Retry
	if v.record.Outcome == Redirect && v.record.Reason == "" {
		v.found = append(v.found, v.run.entry(weburl.URL(v.record.Location), v.entry.Depth, stored.Encode(stored.Task{From: v.entry.URL})))
	}
	if err := v.followStored(ctx); err != nil {
		return err
	}
	return v.finish(ctx)
}

// conditions returns the headers with which an unchanged page needs no body, or nil if the stored one would not do.
func (v *visit) conditions() http.Header {
	before, facts, job := v.before, &v.beforeFacts, &v.run.job
	extraction := v.run.extraction.Load()
	switch {
	case before == nil || before.Outcome != Fetched || facts.ETag+facts.Modified == "":
		return nil
	case job.KeepBodies && before.Header == nil && !before.Withheld, job.Inspect && !facts.Inspected:
		return nil
	case extraction != nil && before.Time.Before(extraction.Since):
		return nil
	case before.Withheld && !before.NoIndex && !v.rules.Usage(v.url.Path(), facts.Tags).Refuses(robots.Purpose(job.Purpose)):
		return nil
	}
	header := http.Header{}
	if facts.ETag != "" {
		header.Set("If-None-Match", facts.ETag)
	}
	if facts.Modified != "" {
		header.Set("If-Modified-Since", facts.Modified)
	}
	return header
}

// notModified keeps the stored page, under today's rules.
func (v *visit) notModified(ctx context.Context, reply reply) error {
	now := v.record
	v.record, v.facts = *v.before, v.beforeFacts
	v.record.Rule, v.record.Line, v.record.Time, v.record.Seconds, v.record.Change = now.Rule, now.Line, now.Time, now.Seconds, Unchanged
	for _, tag := range robots.HeaderTags(reply.header) {
		if !slices.Contains(v.facts.Tags, tag) {
			v.facts.Tags = append(v.facts.Tags, tag)
		}
	}
	v.obey()
	if err := v.followStored(ctx); err != nil {
		return err
	}
	return v.finish(ctx)
}

func (v *visit) change() Change {
	before, now := v.before, &v.record
	isGone := func(r *Record) bool { return r.Status == http.StatusNotFound || r.Status == http.StatusGone }
	switch {
	case before == nil:
		return New
	case isGone(now) && !isGone(before):
		return Gone
	case v.facts.Digest != 0 && v.facts.Digest == v.beforeFacts.Digest:
		return Unchanged
	case v.facts.Digest == 0 && now.Outcome == before.Outcome && now.Status == before.Status && now.Location == before.Location:
		return Unchanged
	}
	return Changed
}
