// Package change says how each URL differs from the crawl that a refresh revisits, and sees to it that no bad night destroys a copy.
//
// A refresh learns what a site says now. That replaces a good page only if it is about the page itself. So a visit that would
// lose a page is stored with the old content, and its own is held back until the refresh ends and an outage can be told.
// Whenever a crawl stops, its state thus has every page that it should.
package change

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/mannerbot/mannerbot/crawler/process"
	"github.com/mannerbot/mannerbot/internal/content"
	"github.com/mannerbot/mannerbot/internal/outage"
	"github.com/mannerbot/mannerbot/robots"
)

// name is that of the package's facts in a state.
const name = "change"

// A Detector serves one run. It is safe for concurrent use.
type Detector struct {
	// Refreshed is when the latest refresh began. It is zero during a first crawl.
	Refreshed time.Time
	// ChangesSince is that, or when an earlier refresh began whose changes nobody has written.
	ChangesSince time.Time
	// ByContent compares titles, texts and fields in place of bytes.
	ByContent bool
	// AcceptLosses takes the site as it now answers.
	AcceptLosses bool
	// IsPartial is set if the refresh visits only some pages. One that a sitemap dates anew is then added.
	IsPartial bool
	// HasAssets is set if the crawl fetches assets, and HasLogin if it has credentials.
	HasAssets, HasLogin bool
	Purpose             robots.Purpose
	// TextOf makes the text of a page that was stored with its body, but before the crawl made text.
	TextOf func(context.Context, *process.Record) (string, error)

	linked  linkSet
	outages []Outage
}

// Classifier returns the processor that sets a record's Change. It comes before a bot's callbacks, which may read that.
func (d *Detector) Classifier() *process.Processor {
	return &process.Processor{Name: name, SeesAll: true, Run: d.classify}
}

// Keeper returns the processor that comes last, and keeps what a visit must not replace.
func (d *Detector) Keeper() *process.Processor {
	return &process.Processor{Name: name, SeesAll: true, WantsLinks: d.tracksLinks(), Run: d.keep, Finish: d.settle}
}

func (d *Detector) isRefresh() bool { return !d.Refreshed.IsZero() }

// earlier returns the visit to compare with. A redirect that led back to its own URL is a part of this one.
func (d *Detector) earlier(pass *process.Pass) *process.Visit {
	last := pass.Earlier
	if last == nil || last.IsProvisional && last.Record.Change == process.New && !last.Record.ChangedAt.Before(d.Refreshed) &&
		!last.Record.HasContent() {
		return nil
	}
	return last
}

func (d *Detector) classify(ctx context.Context, pass *process.Pass) error {
	if !d.isRefresh() || pass.Probe != nil {
		return nil
	}
	last, now := d.earlier(pass), &pass.Record
	if last == nil {
		now.Change = process.New
		return nil
	}
	if old := &last.Record; old.Hash == "" && now.Hash != "" && old.Header != nil && old.HasContent() {
		if text, err := d.TextOf(ctx, old); err == nil {
			old.Text, old.Hash = text, content.Hash(text)
		}
	}
	if err := restoreAnswer(last); err != nil {
		return err
	}
	if isNotFound(pass, last) {
		now.Outcome, now.Reason = process.Failed, outage.NotFoundReason
		now.SetContent(&process.Record{})
		pass.Facts.Digest, pass.Facts.DOMDigest = 0, 0
	}
	switch {
	case pass.NeedsRetry:
		now.Change = process.Unknown
	case outage.IsGone(now) && (!outage.IsGone(&last.Record) || last.Record.HasContent()):
		now.Change = process.Gone
	case d.isSame(pass, last):
		now.Change = process.Unchanged
	case outage.IsRefusal(now) && !last.Record.HasContent() && !d.AcceptLosses:
		now.Change = process.Unknown
	default:
		now.Change = process.Changed
	}
	if now.Change != process.Changed || d.AcceptLosses {
		return nil
	}
	if why := whyNoPage(ctx, pass, last); why != "" {
		now.Change, now.Reason = process.Unknown, why
	}
	return ctx.Err()
}

func (d *Detector) isSame(pass *process.Pass, earlier *process.Visit) bool {
	last, now := &earlier.Record, &pass.Record
	hasTexts := last.Hash != "" && now.Hash != ""
	switch {
	case pass.Facts.Digest == 0:
		return now.Outcome == last.Outcome && now.Status == last.Status && now.Location == last.Location && !last.HasContent()
	case now.Withheld != last.Withheld:
		return false
	case d.ByContent && (now.Withheld || now.Sitemap && last.Sitemap), hasSameInput(pass, earlier):
		// A withheld page and a sitemap have no content to compare.
		return true
	case hasTexts && (d.ByContent || now.Rendered) && (last.Text != now.Text || last.Title != now.Title):
		return false
	case hasTexts && d.ByContent:
		return true
	case !hasTexts && pass.Facts.DOMDigest != earlier.Facts.DOMDigest:
		return false
	}
	return pass.Facts.Digest == earlier.Facts.Digest
}

// hasSameInput reports whether the same bytes were read under the same settings. Whatever else differs is no change of the page.
func hasSameInput(pass *process.Pass, last *process.Visit) bool {
	return !pass.IsOutdated && pass.Facts.Digest == last.Facts.Digest && pass.Facts.DOMDigest == last.Facts.DOMDigest
}

// complete finishes what classify began, now that callbacks have added their fields.
func (d *Detector) complete(pass *process.Pass, earlier *process.Visit) {
	now := &pass.Record
	if earlier != nil {
		last := &earlier.Record
		comparesFields := d.ByContent && now.Change == process.Unchanged && pass.IsRead && !hasSameInput(pass, earlier)
		if comparesFields && !isSameJSON([]any{last.Fields, last.Rows}, []any{now.Fields, now.Rows}) {
			now.Change = process.Changed
		}
		if now.Change == process.Changed && last.Hash != "" && now.Hash != "" {
			now.Diff = udiff.Unified("before", "after", last.Text+"\n", now.Text+"\n")
		}
		now.LastChange, now.ChangedAt = last.LatestChange()
	}
	switch {
	case now.Change == process.New || now.Change == process.Changed || now.Change == process.Gone:
		now.LastChange, now.ChangedAt = now.Change, timeNow()
	case now.Change == process.Unchanged && !now.ChangedAt.Before(d.ChangesSince):
		// A later visit must not hide a change that has not been written.
		now.Change, now.Diff = now.LastChange, earlier.Record.Diff
	}
}

func timeNow() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// isSameJSON compares values as a state holds them, where a struct has become a map.
func isSameJSON(a, b any) bool {
	canonical := func(value any) []byte {
		data, _ := json.Marshal(value) // A value that cannot be written fails the visit when that is stored.
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		var plain any
		_ = decoder.Decode(&plain)
		data, _ = json.Marshal(plain)
		return data
	}
	return bytes.Equal(canonical(a), canonical(b))
}
