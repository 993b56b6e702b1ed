package change

import (
	"cmp"
	"context"
	"slices"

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
	// assets counts the files that pages still need. If most are lost they stay, though that is no outage.
	assets  outage.Tally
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
		return w.isSeed && d.HasLogin || (w.isSeed || h.origins[w.id]) && (w.isDeadEnd || h.all.IsHarmed(w.Page))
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

// growingHosts returns those on which a partial refresh has read new pages. It asks for the stalest others, and on a site
// that replaces its pages, most of those are gone on any night.
func (d *Detector) growingHosts(ctx context.Context, state process.State) (map[string]bool, error) {
	hosts := map[string]bool{}
	if !d.IsPartial {
		return hosts, nil
	}
	return hosts, d.each(ctx, state, false, func(visit *process.Visit, _ facts) error {
		if r := &visit.Record; r.Change == process.New && r.HasContent() && !r.Asset && !r.Sitemap {
			hosts[hostOf(visit)] = true
		}
		return nil
	})
}

func (d *Detector) judge(ctx context.Context, state process.State) (*verdict, error) {
	isGrowing, err := d.growingHosts(ctx, state)
	if err != nil {
		return nil, err
	}
	hosts := map[string]*host{}
	v := &verdict{hosts: hosts, outages: map[string]bool{}, knowsAllLinks: len(d.linked.unread) == 0}
	err = d.each(ctx, state, false, func(visit *process.Visit, f facts) error {
		r, name := &visit.Record, hostOf(visit)
		if d.HasAssets && (f.Night.Fate == outage.Refused || f.Night.Fate == outage.Unreached || r.Asset && v.needed.has(r)) {
			v.needed.add(idOf(r.URL), f.Links)
		}
		if hosts[name] == nil {
			hosts[name] = &host{origins: map[id]bool{}}
		}
		switch isLinked := f.Night.IsLinked || d.linked.has(r); {
		case r.Asset && isLinked && f.Night.Fate != "":
			hosts[name].assets.Add(outage.Page{Fate: f.Night.Fate})
		case !f.Night.Counts, isGrowing[name] && outage.IsGone(r) && !f.Night.IsSeed:
		default:
			// A site takes the links to its private pages away from those who are logged out.
			hosts[name].count(visit, f, isLinked || d.HasLogin && f.Night.Fate == outage.Refused)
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
