package crawler

import (
	"bytes"
	"context"
	"slices"

	"golang.org/x/text/encoding"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// sampleSize is how many of a seed's links every agent tries, besides the seed.
const sampleSize = 4

var adMarkers = [][]byte{[]byte("adsbygoogle"), []byte("pagead2.googlesyndication.com"), []byte("google_ad_client")}

// inspectPage notes what an audit needs to know of a page.
func (v *visit) inspectPage(ctx context.Context, document *scan.Document, text []byte, charset encoding.Encoding) error {
	if !v.run.job.Inspect {
		return nil
	}
	facts := &v.facts
	facts.Ads = slices.ContainsFunc(adMarkers, func(marker []byte) bool { return bytes.Contains(text, marker) })
	for _, meta := range document.Metas {
		if v.run.tagNames[meta.Name] && (!meta.HasContent || meta.Unclosed || meta.OutsideHead) {
			facts.FaultyTags = append(facts.FaultyTags, stored.Meta{
				Name: meta.Name, Content: meta.Content, NoContent: !meta.HasContent, Unclosed: meta.Unclosed, OutsideHead: meta.OutsideHead,
			})
		}
	}
	for _, resource := range document.Resources {
		if u, err := v.base.Resolve(resource.Href, charset); err == nil && v.run.scope.hasHost(u.Host()) {
			facts.Resources = append(facts.Resources, stored.Resource{Kind: resource.Kind, URL: v.shorten(u)})
		}
	}
	if canonical, err := v.base.Resolve(document.Canonical, charset); err == nil && document.Canonical != "" {
		if facts.Canonical = v.shorten(canonical); v.run.scope.has(canonical) {
			return v.follow(ctx, canonical)
		}
	}
	return nil
}

// inspectOutcome notes how the agents fared, and has the others try a sampled URL too.
func (v *visit) inspectOutcome() {
	if v.stands() && !v.task.Attempt.Return {
		return
	}
	v.facts.Inspected, v.facts.Refused = v.run.job.Inspect, v.task.Attempt.Refused
	if v.task.Kind == stored.Probe {
		v.facts.Probe = &stored.Probed{URL: v.entry.URL, Answer: stored.Answer{Status: v.record.Status}, HTML: isHTML(v.record.ContentType)}
		if v.agent != nil {
			v.facts.Probe.Agent = v.agent.Agent.Name
		}
	}
	if !v.task.Sample {
		return
	}
	for i, other := range v.run.agents {
		name := other.Agent.Name
		if name != v.record.Agent && !slices.ContainsFunc(v.facts.Refused, func(a stored.Answer) bool { return a.Agent == name }) {
			v.found = append(v.found, v.run.probe(v.url, i+1, name))
		}
	}
}

func (r *run) probe(u weburl.URL, agent int, name string) frontier.Entry {
	entry := r.entry(u, 0, stored.Encode(stored.Task{Kind: stored.Probe, Agent: agent}))
	entry.Key = "probe " + name + " " + entry.Key
	return entry
}

// adsFileOf returns the probe that shows an audit whether an origin has an /ads.txt.
func (r *run) adsFileOf(root weburl.URL) []frontier.Entry {
	if !r.job.Inspect {
		return nil
	}
	if entry := r.probe(weburl.URL(root.Origin()+stored.AdsPath), 0, "*"); !r.seen.has(entry.Key, 0) {
		return []frontier.Entry{entry}
	}
	return nil
}
