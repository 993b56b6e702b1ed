package crawler

import (
	"context"
	"slices"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/fault"
	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/inspect"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// auditor keeps the facts that package audit judges a site by, and queues its probes.
type auditor struct{ *run }

func (a auditor) process(ctx context.Context, v *visit) error {
	v.facts.Inspected, v.facts.Refused = a.job.Inspect, v.task.Attempt.Refused
	if v.kind.read == nil {
		v.facts.Probe = a.probed(v)
	}
	if v.task.Sample {
		a.sample(v)
	}
	isMissing := httpstatus.IsGone(v.record.Status)
	switch {
	case v.task.Kind == stored.LinkCheck:
		a.checkRedirectOfLink(v)
	case !a.job.Inspect:
	case isMissing && scan.IsHTML(scan.MediaType(v.reply.Header, v.reply.Body)):
		text, _ := scan.Text(v.reply.Header, v.reply.Body)
		inspect.ReadMissing(text, &v.facts)
	case v.hasContent && v.kind.isPage:
		a.inspect(v)
		fallthrough
	default:
		a.checkExternalLinks(v)
		return a.followCanonical(ctx, v)
	}
	return nil
}

func (a auditor) needsBody(last *earlier) bool {
	return a.job.Inspect && (!last.facts.Inspected || scan.IsHTML(last.ContentType) && last.facts.Details == nil)
}

func (a auditor) inspect(v *visit) {
	page := inspect.Page{
		URL: v.url, Base: v.base, Header: v.reply.Header, InScope: a.scope.has,
		IsRobotsTag: func(name string) bool { return a.tagNames[name] },
	}
	if html := v.html; html != nil {
		page.Text, page.Raw, page.Requested, page.Charset, page.Document = html.text, html.raw, html.requested, html.charset, html.document
	}
	inspect.Read(page, &v.facts)
}

func (a auditor) followCanonical(ctx context.Context, v *visit) error {
	if !v.hasContent || v.facts.Canonical == "" || !a.scope.has(v.expand(v.facts.Canonical)) {
		return nil
	}
	return a.follow(ctx, v, v.expand(v.facts.Canonical), "")
}

func (a auditor) probed(v *visit) *stored.Probed {
	r := &v.record
	probe := &stored.Probed{
		URL: v.entry.URL, Answer: stored.Answer{Status: r.Status}, External: v.task.Kind == stored.LinkCheck, Blocked: r.Outcome == Blocked,
	}
	if v.agent != nil {
		probe.Agent = v.agent.Agent.Name
	}
	if r.Status != 0 {
		probe.HTML = scan.IsHTML(scan.MediaType(v.reply.Header, v.reply.Body))
	} else if !probe.Blocked {
		probe.Fault, probe.UnknownHost = r.Reason, fault.IsUnknownHost(r.Reason)
	}
	return probe
}

// sample has the agents that have not asked for the URL try it too.
func (a auditor) sample(v *visit) {
	for i, other := range a.agents {
		if name := other.Agent.Name; name != v.record.Agent && !hasAnswer(v.facts.Refused, other) {
			v.result.found = append(v.result.found, a.probe(v.url, name, stored.Task{Kind: stored.Probe, Agent: i + 1}))
		}
	}
}

// checkExternalLinks queues one request for each link to another site.
func (a auditor) checkExternalLinks(v *visit) {
	if !a.job.CheckExternal || v.facts.Details == nil {
		return
	}
	for _, link := range v.facts.Details.External {
		a.checkLink(v, v.expand(link), nil)
	}
}

// checkRedirectOfLink goes on to where a link ends, since only that shows whether it is broken.
func (a auditor) checkRedirectOfLink(v *visit) {
	if v.record.Status/100 != 3 {
		return
	}
	target, err := v.url.Location(v.reply.Header)
	if err != nil || len(target) > weburl.MaxLength {
		return
	}
	v.facts.Probe.Location = string(target)
	if len(v.task.Chain) < maxRedirects {
		a.checkLink(v, target, append(slices.Clip(v.task.Chain), v.entry.Key))
	}
}

func (a auditor) checkLink(v *visit, target weburl.URL, chain []string) {
	entry := a.probe(target, "link", stored.Task{Kind: stored.LinkCheck, Agent: len(a.identities), Chain: chain})
	if !a.scope.hasHost(target.Host()) && !a.seen.has(entry.Key, 0) {
		v.result.found = append(v.result.found, entry)
	}
}

func (c *config) probe(u weburl.URL, name string, task stored.Task) frontier.Entry {
	entry := c.entry(u, 0, stored.Encode(task))
	entry.Key = "probe " + name + " " + entry.Key
	return entry
}

// adsFileOf returns the probe that shows an audit whether an origin has an /ads.txt.
func (r *run) adsFileOf(root weburl.URL) []frontier.Entry {
	if !r.job.Inspect {
		return nil
	}
	entry := r.probe(weburl.URL(root.Origin()+stored.AdsPath), "*", stored.Task{Kind: stored.Probe})
	if r.seen.has(entry.Key, 0) {
		return nil
	}
	return []frontier.Entry{entry}
}
