package crawler

import (
	"context"
	"net/http"

	"github.com/aymanbagabas/go-udiff"
)

// changeDetector says how a URL differs from the crawl that a refresh revisits.
type changeDetector struct{ *run }

func (c changeDetector) process(_ context.Context, v *visit) error {
	last, now := v.earlier, &v.record
	if v.retry && last != nil {
		v.keepLastContent()
	}
	if c.job.Refreshed.IsZero() || now.Change != "" {
		return nil
	}
	now.Change = c.change(v)
	if now.Change == Changed && c.hasComparableText(v) {
		now.Diff = udiff.Unified("before", "after", last.Text+"\n", now.Text+"\n")
	}
	return nil
}

func (changeDetector) needsBody(*earlier) bool { return false }

func (c changeDetector) change(v *visit) Change {
	last, now := v.earlier, &v.record
	isGone := func(r *Record) bool { return r.Status == http.StatusNotFound || r.Status == http.StatusGone }
	switch {
	case last == nil:
		return New
	case v.retry:
		return Unknown
	case isGone(now) && !isGone(&last.Record):
		return Gone
	case c.isSame(v):
		return Unchanged
	}
	return Changed
}

func (c changeDetector) isSame(v *visit) bool {
	last, now := v.earlier, &v.record
	byContent := Comparison(c.job.Compare) == CompareContent
	switch {
	case v.facts.Digest == 0:
		return now.Outcome == last.Outcome && now.Status == last.Status && now.Location == last.Location
	case now.Withheld != last.Withheld:
		return false
	case byContent && now.Withheld:
		return true
	case (byContent || now.Rendered) && c.hasComparableText(v) && (now.Hash != last.Hash || now.Title != last.Title):
		return false
	case byContent && c.hasComparableText(v):
		return true
	}
	return v.facts.Digest == last.facts.Digest
}

// hasComparableText reports whether both visits have text, made in the same way.
func (c changeDetector) hasComparableText(v *visit) bool {
	return v.record.Hash != "" && v.earlier.Hash != "" && !v.earlier.captured().Before(c.job.ReadingSince)
}

// keepLastContent lets a passing fault erase nothing, and keeps the page from looking new when it is back.
func (v *visit) keepLastContent() {
	last, now := v.earlier, &v.record
	if last.facts.Digest == 0 {
		return
	}
	v.facts = last.facts
	now.setContent(&last.Record)
	now.ContentType, now.Bytes, now.Rendered, now.Captured = last.ContentType, last.Bytes, last.Rendered, last.captured()
	now.NoIndex, now.NoFollow, now.Usage, now.Withheld = last.NoIndex, last.NoFollow, last.Usage, last.Withheld
}
