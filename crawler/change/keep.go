package change

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"time"

	"github.com/mannerbot/mannerbot/crawler/process"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/outage"
)

// facts are what the package stores of a URL.
type facts struct {
	// Links are those of the stored content, with its assets. They are nil if they were not noted.
	Links links `json:"links,omitzero"`
	// Dates are a sitemap's URLs, each with its date.
	Dates links `json:"dates,omitempty"`
	// Since is when the URL was first visited, and Changes counts those that refreshes have found.
	Since   time.Time `json:"since,omitzero"`
	Changes int       `json:"changes,omitempty"`
	// IsExcused is set if the page has been refused since an ordinary night.
	IsExcused bool `json:"excused,omitempty"`

	// Answer is the last one that said something of a URL without content, while its record has a refusal, a fault or an outage's answer.
	Answer *answer `json:"answer,omitempty"`
	// IsWanted is set while the change that a sitemap has announced has not been seen.
	IsWanted bool `json:"wanted,omitempty"`

	Night night `json:"night,omitzero"`
	// Held is the visit itself, while the record has older content in its place.
	Held *heldVisit `json:"held,omitempty"`
}

type answer struct {
	Outcome  process.Outcome `json:"outcome"`
	Status   int             `json:"status,omitempty"`
	Location string          `json:"location,omitempty"`
	Reason   string          `json:"reason,omitempty"`
}

func answerOf(r *process.Record) *answer { return &answer{r.Outcome, r.Status, r.Location, r.Reason} }

// restoreAnswer puts the last real answer back into a record that has a refusal or a fault in its place.
func restoreAnswer(last *process.Visit) error {
	r := &last.Record
	if r.HasContent() && r.Change != process.Unknown {
		return nil // A good page has none, and its links are slow to decode.
	}
	f, err := factsOf(last)
	if a := f.Answer; a != nil {
		r.Outcome, r.Status, r.Location, r.Reason = a.Outcome, a.Status, a.Location, a.Reason
	}
	return err
}

// A night is what one refresh found. Settling does not change it, so that any process can repeat the verdict.
type night struct {
	Refreshed time.Time `json:"refreshed"`
	// Page is zero for a URL that was no good page.
	outage.Page
	// Counts is set if the fate says something of the host. IsLinked is set if something was known to lead to the URL.
	Counts   bool `json:"counts,omitempty"`
	IsLinked bool `json:"linked,omitempty"`
	IsSeed   bool `json:"seed,omitempty"`
	// IsOpen is set while the record is provisional for no other reason than that the refresh has not been settled.
	IsOpen bool `json:"open,omitempty"`
}

type heldVisit struct {
	Record        []byte `json:"record"`
	Facts         []byte `json:"facts"`
	Body          []byte `json:"body,omitempty"`
	IsProvisional bool   `json:"provisional,omitempty"`
	NeedsRetry    bool   `json:"retry,omitempty"`
	// OldLinks are those of the older content. The facts have a replaced page's new ones until it is known which content stays.
	OldLinks links `json:"old_links,omitzero"`
}

func (h *heldVisit) decode() (*process.Visit, error) {
	return process.Decode(frontier.Record{Data: h.Record, Facts: h.Facts, Body: h.Body, Open: h.IsProvisional, Retry: h.NeedsRetry})
}

func factsOf(visit *process.Visit) (f facts, err error) {
	if visit != nil {
		err = visit.FactsOf(name, &f)
	}
	return f, err
}

// withFacts calls a function for each visit, until that fails.
func withFacts(visits iter.Seq2[*process.Visit, error], do func(*process.Visit, facts) error) error {
	for visit, err := range visits {
		if err != nil {
			return err
		}
		f, err := factsOf(visit)
		if err != nil {
			return err
		}
		if err := do(visit, f); err != nil {
			return err
		}
	}
	return nil
}

func (d *Detector) keep(ctx context.Context, pass *process.Pass) error {
	last := d.earlier(pass)
	if pass.Probe != nil || last == nil && !d.tracksLinks() && pass.Dates == nil {
		return nil
	}
	old, err := factsOf(last)
	if err != nil {
		return err
	}
	if old.Held != nil && old.Night.Fate == outage.Replaced {
		old.Links = old.Held.OldLinks
	}
	f := facts{Links: d.linksOf(pass, old), Dates: old.Dates, Since: old.Since, Changes: old.Changes}
	if pass.IsRead {
		if f.Dates, err = d.readDates(ctx, pass, old); err != nil {
			return err
		}
	}
	if d.isRefresh() {
		d.complete(pass, last)
		f.Night = night{Refreshed: d.Refreshed, IsSeed: pass.IsSeed, IsLinked: d.isLinked(pass)}
	}
	if last != nil {
		f.Since = cmp.Or(f.Since, last.Record.ContentTime())
		if err := d.protect(pass, last, old, &f); err != nil {
			return err
		}
	}
	if d.isRefresh() {
		d.awaitVerdict(pass, &f)
	}
	return pass.SetFacts(&f)
}

// protect puts the last good content into the record, if the visit may not replace that yet.
func (d *Detector) protect(pass *process.Pass, last *process.Visit, old facts, f *facts) error {
	fate, isNews := d.fateOf(pass, last, old.Links), false
	if last.Record.HasContent() {
		isPage := !pass.Record.Asset && !last.Record.Asset && !last.Record.Sitemap
		f.IsExcused = old.IsExcused && fate == outage.Refused
		f.Night.Fate, f.Night.Counts = fate, isPage && !f.IsExcused
	} else {
		// There is no content to keep. But no fault, refusal or redirect that may lead back must make the next answer look new.
		isUnknown := pass.Record.Change == process.Unknown
		if isUnknown {
			f.Answer = answerOf(&last.Record)
		}
		isFinal := !isUnknown && !pass.NeedsRetry && !pass.IsProvisional
		// Nor must an outage give it content: a notice would become a good page, whose loss is the next night's outage.
		isNews = isFinal && d.isRefresh() && (pass.Record.Change == process.Changed || pass.Record.Change == process.Gone)
		if isNews {
			fate = outage.Replaced
		} else if last.Facts.Digest == 0 || isFinal {
			fate = outage.Intact
		}
	}
	if fate == outage.Replaced {
		f.Night.Before, f.Night.Now = cmp.Or(last.Facts.DOMDigest, last.Facts.Digest), likeness(pass, last)
	}
	own := *f
	if pass.Record.Change == process.Changed {
		own.Changes++
	}
	if fate == outage.Intact || !d.isRefresh() && fate != outage.Unreached {
		*f = own
		return nil
	}
	if fate != outage.Unreached {
		own.IsExcused = false
		if err := pass.SetFacts(&own); err != nil {
			return err
		}
		raw, err := pass.Encode()
		if err != nil {
			return err
		}
		f.Held = &heldVisit{Record: raw.Data, Facts: raw.Facts, Body: raw.Body, IsProvisional: pass.IsProvisional, NeedsRetry: pass.NeedsRetry}
		if fate == outage.Replaced {
			f.Held.OldLinks = old.Links
		}
		// If this run is cut short, the next may come after the site is back. It asks once more.
		pass.NeedsRetry = pass.NeedsRetry || !old.Night.Refreshed.Equal(d.Refreshed)
	}
	if fate != outage.Replaced {
		f.Links, f.Dates = old.Links, old.Dates
	}
	f.IsWanted = (pass.IsAnnounced || old.IsWanted) && !f.IsExcused
	restore(pass.Visit, last, fate == outage.Unreached)
	if isNews {
		f.Answer = answerOf(&last.Record)
		keepEmpty(&pass.Record)
	}
	if d.isRefresh() {
		pass.Record.Change = process.Unknown
	}
	return nil
}

// keepEmpty sees to it that a record to which no content was restored does not claim any.
func keepEmpty(r *process.Record) {
	r.Captured = time.Time{}
	if r.HasContent() {
		r.Outcome, r.Reason = process.Failed, "it had no content before, and what it has now may be an outage's notice"
	}
}

// restore gives a visit the content of an earlier one. Its record still says what the server answered,
// and so do its facts unless there was no answer.
func restore(visit, earlier *process.Visit, isUnanswered bool) {
	last, now := &earlier.Record, &visit.Record
	now.SetContent(last)
	now.ContentType, now.Bytes, now.Rendered, now.Captured = last.ContentType, last.Bytes, last.Rendered, last.ContentTime()
	now.NoIndex, now.NoFollow, now.Usage, now.Withheld = last.NoIndex, last.NoFollow, last.Usage, last.Withheld
	now.Sitemap, now.Asset, now.Diff = last.Sitemap, last.Asset, ""
	now.LastChange, now.ChangedAt = last.LatestChange()
	if isUnanswered {
		visit.Facts = earlier.Facts
		visit.Facts.Of = maps.Clone(earlier.Facts.Of)
	}
	// A 304 could be about the other content.
	visit.Facts.ETag, visit.Facts.Modified = "", ""
	visit.Facts.Digest, visit.Facts.DOMDigest = earlier.Facts.Digest, earlier.Facts.DOMDigest
}

// awaitVerdict keeps the record provisional if only the end of the refresh can tell what it should say.
func (d *Detector) awaitVerdict(pass *process.Pass, f *facts) {
	pass.Record.Unlinked = false
	if f.Night.IsLinked {
		d.linked.add(idOf(pass.Record.URL), f.Links)
	}
	if f.Held != nil || !f.Night.IsLinked && !pass.IsProvisional {
		f.Night.IsOpen, pass.IsProvisional = true, true
		// An asset is forgotten once two refreshes have found that nothing needs it.
		pass.Record.Unlinked = pass.Earlier != nil && pass.Earlier.Record.Unlinked && !f.Night.IsLinked
	}
}
