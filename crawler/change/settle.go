package change

import (
	"context"
	"time"

	"github.com/mannerbot/mannerbot/crawler/process"
	"github.com/mannerbot/mannerbot/internal/outage"
)

// settle ends a refresh: each visit that was held back takes its record's place, or is dropped.
// A host that still has work to do is left for a later run.
func (d *Detector) settle(ctx context.Context, state process.State) error {
	isOpen, hasUnlinked := false, false
	err := d.each(ctx, state, true, func(_ *process.Visit, f facts) error {
		isOpen, hasUnlinked = isOpen || f.Night.IsOpen, hasUnlinked || f.Night.IsOpen && !f.Night.IsLinked
		return nil
	})
	if err != nil || !isOpen {
		return err
	}
	if hasUnlinked {
		if err := d.addReachable(ctx, state); err != nil {
			return err
		}
	}
	v, err := d.judge(ctx, state)
	if err != nil {
		return err
	}
	unfinished, err := state.Unfinished(ctx)
	if err != nil {
		return err
	}
	return d.each(ctx, state, true, func(visit *process.Visit, f facts) error {
		isUnlinked := !f.Night.IsLinked && !d.linked.has(&visit.Record)
		isUnneeded := isUnlinked && visit.Record.Asset && v.knowsAllLinks && len(v.outages) == 0
		switch {
		case !f.Night.IsOpen || unfinished[visit.Queue]:
			return nil
		case isUnneeded && visit.Record.Unlinked:
			return state.Forget(ctx, visit)
		}
		return state.Amend(ctx, visit, func(whole *process.Visit) error {
			if err := d.apply(whole, v); err != nil {
				return err
			}
			whole.Record.Unlinked = isUnlinked
			if isUnneeded {
				dropAsset(whole)
			}
			return nil
		})
	})
}

// each calls a function for the visits of this refresh.
func (d *Detector) each(ctx context.Context, state process.State, onlyProvisional bool, do func(*process.Visit, facts) error) error {
	if !d.isRefresh() {
		return nil
	}
	return withFacts(state.Visits(ctx, onlyProvisional), func(visit *process.Visit, f facts) error {
		if !f.Night.Refreshed.Equal(d.Refreshed) {
			return nil
		}
		return do(visit, f)
	})
}

// apply gives a provisional visit its final form.
func (d *Detector) apply(visit *process.Visit, v *verdict) error {
	f, err := factsOf(visit)
	if err != nil {
		return err
	}
	r := &visit.Record
	h, isOutage := v.hosts[hostOf(visit)], v.outages[hostOf(visit)]
	isLostWithMost := r.Asset && f.Night.Fate == outage.Lost && h != nil && h.assets.IsOutage() && (f.Night.IsLinked || d.linked.has(r))
	isNeeded := (r.Asset || r.Sitemap) && r.HasContent() && (len(v.outages) > 0 || v.needed.has(r) || isLostWithMost)
	visit.IsProvisional = false
	switch {
	case f.Held == nil:
	case !d.AcceptLosses && (isOutage || isNeeded || f.Night.Fate == outage.Refused):
		visit.NeedsRetry = f.Held.NeedsRetry
		if f.Night.Fate == outage.Replaced {
			f.Links = f.Held.OldLinks
		}
		r.Reason, f.IsExcused = explain(r), f.Night.Fate == outage.Refused && (f.IsExcused || !isOutage)
	default:
		held, err := f.Held.decode()
		if err != nil {
			return err
		}
		if f, err = factsOf(held); err != nil {
			return err
		}
		if f.Night.Fate == outage.Replaced && (outage.IsShrunk(r.Bytes, held.Record.Bytes) || h != nil && h.all.IsHarmed(f.Night.Page)) {
			// It may be a notice. That is newer than the page, which would then seem unmodified when it is back.
			held.Facts.Modified = ""
		}
		*visit = *held
		// Whoever asks what is new since some time must not miss a change that was held back then.
		if r.Change != process.Unchanged {
			r.LastChange = process.Changed
			if r.Change == process.Gone {
				r.LastChange = process.Gone
			}
			r.Change, r.ChangedAt = r.LastChange, timeNow()
		}
	}
	f.Held, f.Night.IsOpen = nil, false
	return visit.SetFactsOf(name, &f)
}

func dropAsset(visit *process.Visit) {
	r := &visit.Record
	r.SetContent(&process.Record{})
	r.Outcome, r.Reason, r.Captured = process.Skipped, "no page needs it any more", time.Time{}
	r.Change, r.LastChange, r.ChangedAt = process.Gone, process.Gone, timeNow()
	visit.Facts = process.Facts{}
}
