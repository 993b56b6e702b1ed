package change

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/crawler/process"
	"github.com/mannerbot/mannerbot/internal/outage"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// An Outage is a host on which a refresh found most good pages lost, refused, emptied, or alike. They have kept their content.
type Outage struct {
	Host string
	// Harmed is how many of the host's Pages that was.
	Harmed, Pages int
	// URL is one of them, and Why says what became of it.
	URL, Why string
}

// Outages returns those that the end of the run has found.
func (d *Detector) Outages() []Outage { return d.outages }

// A host is how one host's good pages have fared.
type host struct {
	// linked counts the pages that something still leads to. all counts the others too, and holds if a way to them has fared as badly.
	linked, all outage.Tally
	// ways are the seeds that are not intact, and the linked pages that are replaced, whose old links are then gone.
	ways []way
	// origins are the pages on which those without a link were first found.
	origins map[id]bool
	example Outage
}

type way struct {
	outage.Page
	id id
	// isDeadEnd is set if it now has no link at all, as no ordinary list of pages does.
	isSeed, isDeadEnd bool
}

func (h *host) count(visit *process.Visit, f facts, isLinked bool) {
	n := f.Night
	h.all.Add(n.Page)
	if isLinked {
		h.linked.Add(n.Page)
	} else {
		h.origins[idOf(visit.Record.From)] = true
	}
	if n.Fate == outage.Intact || n.Fate == outage.Unreached {
		return
	}
	if isReplaced := n.Fate == outage.Replaced; isLinked && (n.IsSeed || isReplaced) {
		h.ways = append(h.ways, way{n.Page, idOf(visit.Record.URL), n.IsSeed, isReplaced && len(f.Links) == 0})
	}
	if h.example.URL == "" {
		h.example.URL, h.example.Why = visit.Record.URL, explain(&visit.Record)
	}
}

// judgeHost returns the tally that holds, and whether it is an outage.
func (d *Detector) judgeHost(h *host) (tally *outage.Tally, isOutage bool) {
	hasFaredBadly := func(w way) bool {
		// Behind a login, a seed with quite other content may be the welcome for those who are logged out.
		return w.isSeed && (d.HasLogin || h.all.IsHarmed(w.Page)) || h.origins[w.id] && (w.isDeadEnd || h.all.IsHarmed(w.Page))
	}
	if !slices.ContainsFunc(h.ways, hasFaredBadly) {
		return &h.linked, h.linked.IsOutage()
	}
	// A partial refresh may visit too few pages for an outage, and would then lose some each night.
	harmed, pages := h.all.Count()
	return &h.all, h.all.IsOutage() || d.IsPartial && harmed > 0 && harmed == pages
}

// explain says why a record does not have the content of its own visit.
func explain(r *process.Record) string {
	if r.Outcome == process.Redirect {
		return cmp.Or(r.Reason, "it redirects to "+r.Location)
	}
	return cmp.Or(r.Reason, "it has quite other content than before")
}

// A verdict is what the end of a refresh has found.
type verdict struct {
	hosts   map[string]*host
	outages map[string]bool
	// needed is what the pages lead to that keep older content.
	needed linkSet
	// knowsAllLinks is set if every page's links were noted, so that an asset without one is surely not needed.
	knowsAllLinks bool
}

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

func (d *Detector) judge(ctx context.Context, state process.State) (*verdict, error) {
	hosts := map[string]*host{}
	v := &verdict{hosts: hosts, outages: map[string]bool{}, knowsAllLinks: len(d.linked.unread) == 0}
	err := d.each(ctx, state, false, func(visit *process.Visit, f facts) error {
		r := &visit.Record
		if d.HasAssets && (f.Night.Fate == outage.Refused || f.Night.Fate == outage.Unreached || r.Asset && v.needed.has(r)) {
			v.needed.add(idOf(r.URL), f.Links)
		}
		if name := hostOf(visit); f.Night.Counts {
			if hosts[name] == nil {
				hosts[name] = &host{origins: map[id]bool{}}
			}
			// A site takes the links to its private pages away from those who are logged out.
			hosts[name].count(visit, f, f.Night.IsLinked || d.linked.has(r) || d.HasLogin && f.Night.Fate == outage.Refused)
		}
		return nil
	})
	for name, h := range hosts {
		if tally, isOutage := d.judgeHost(h); isOutage && !d.AcceptLosses {
			v.outages[name], h.example.Host = true, name
			h.example.Harmed, h.example.Pages = tally.Count()
			d.outages = append(d.outages, h.example)
		}
	}
	slices.SortFunc(d.outages, func(a, b Outage) int { return cmp.Compare(a.Host, b.Host) })
	return v, err
}

func hostOf(visit *process.Visit) string { return weburl.URL(visit.Record.URL).Host() }

// apply gives a provisional visit its final form.
func (d *Detector) apply(visit *process.Visit, v *verdict) error {
	f, err := factsOf(visit)
	if err != nil {
		return err
	}
	r := &visit.Record
	isOutage := v.outages[hostOf(visit)]
	isNeeded := (r.Asset || r.Sitemap) && r.HasContent() && (len(v.outages) > 0 || v.needed.has(r))
	visit.IsProvisional = false
	switch {
	case f.Held == nil:
	case !d.AcceptLosses && (isOutage || isNeeded || f.Night.Fate == outage.Refused):
		visit.NeedsRetry = f.Held.NeedsRetry
		r.Reason, f.IsExcused = explain(r), f.Night.Fate == outage.Refused && (f.IsExcused || !isOutage)
	default:
		held, err := f.Held.decode()
		if err != nil {
			return err
		}
		if f, err = factsOf(held); err != nil {
			return err
		}
		h := v.hosts[hostOf(visit)]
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
