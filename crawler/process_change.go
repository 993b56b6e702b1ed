package crawler

import (
	"context"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/scan"
)

// changeDetector says how a URL differs from the crawl that a refresh revisits.
type changeDetector struct{ *run }

func (c changeDetector) process(ctx context.Context, v *visit) error {
	last, now := v.earlier, &v.record
	if v.retry && last != nil {
		v.keepLastContent()
	}
	if v.open && last != nil && last.facts.Digest != 0 {
		v.facts.Displaced = &last.raw
	}
	if c.job.Refreshed.IsZero() || now.Change != "" {
		return nil
	}
	texts := c.texts(ctx, v)
	now.Change = c.change(v, texts)
	if now.Change == Changed && texts != nil {
		now.Diff = udiff.Unified("before", "after", texts.before+"\n", texts.after+"\n")
	}
	return ctx.Err()
}

func (changeDetector) needsBody(*earlier) bool { return false }

func (c changeDetector) change(v *visit, texts *textPair) Change {
	last, now := v.earlier, &v.record
	switch {
	case last == nil:
		return New
	case v.retry:
		return Unknown
	case httpstatus.IsGone(now.Status) && !httpstatus.IsGone(last.Status):
		return Gone
	case c.isSame(v, texts):
		return Unchanged
	}
	return Changed
}

func (c changeDetector) isSame(v *visit, texts *textPair) bool {
	last, now := v.earlier, &v.record
	byContent := Comparison(c.job.Compare) == CompareContent
	switch {
	case v.facts.Digest == 0:
		return now.Outcome == last.Outcome && now.Status == last.Status && now.Location == last.Location
	case now.Withheld != last.Withheld:
		return false
	case byContent && now.Withheld:
		return true
	case (byContent || now.Rendered) && texts != nil && (texts.before != texts.after || now.Title != last.Title):
		return false
	case byContent && texts != nil:
		return true
	case texts == nil && v.facts.DOMDigest != last.facts.DOMDigest:
		return false
	}
	return v.facts.Digest == last.facts.Digest
}

// A textPair is a page's text at two visits, made in the same way.
type textPair struct{ before, after string }

// texts returns nil if a visit has no text. If the earlier one's was made under other settings, its kept body must serve.
func (c changeDetector) texts(ctx context.Context, v *visit) *textPair {
	last, now := v.earlier, &v.record
	switch {
	case last == nil || now.Hash == "" || v.retry:
		return nil
	case last.Hash != "" && !last.captured().Before(c.job.ReadingSince):
		return &textPair{last.Text, now.Text}
	case last.Header == nil || !scan.IsHTML(last.ContentType):
		return nil
	}
	page, _ := (&Page{Record: last.Record}).text()
	document, err := c.extract(ctx, v, page)
	if err != nil {
		return nil
	}
	return &textPair{document.Text, now.Text}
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
