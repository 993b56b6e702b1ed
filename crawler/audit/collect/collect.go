// Package collect is the processor that keeps the facts which package audit judges a site by, and queues its probes.
package collect

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/crawler/process"
	"github.com/mannerbot/mannerbot/internal/fault"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/inspect"
	"github.com/mannerbot/mannerbot/internal/login"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/sitemap"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

const maxRedirects = 10

// A Collector has the settings of the processor.
type Collector struct {
	// Inspect stores each page's links, tags and resources. Without it, only what the agents were answered is kept.
	Inspect bool
	// CheckExternal requests each link to another site once.
	CheckExternal bool
	// Agents are the names of those that crawl.
	Agents      []string
	IsRobotsTag func(name string) bool
	// Purpose is the crawl's. Of a page that refuses it, no words are kept.
	Purpose robots.Purpose
}

// Processor returns the processor.
func (c Collector) Processor() *process.Processor {
	p := &process.Processor{Name: stored.AuditName, SeesAll: true, Run: c.run}
	if c.Inspect {
		p.WantsLinks, p.Files, p.NeedsBody = true, []string{stored.AdsPath}, needsBody
	}
	return p
}

func needsBody(last *process.Visit) bool {
	var facts stored.Audit
	err := last.FactsOf(stored.AuditName, &facts)
	return err != nil || !facts.Inspected || scan.IsHTML(last.Record.ContentType) &&
		(facts.Details == nil || facts.Details.Version != stored.DetailsVersion)
}

func (c Collector) run(ctx context.Context, pass *process.Pass) error {
	// After a 304 the earlier facts stand.
	var facts stored.Facts
	if err := pass.FactsOf(stored.AuditName, &facts.Audit); err != nil {
		return err
	}
	facts.Inspected, facts.Refused = c.Inspect, nil
	for _, answer := range pass.Refused {
		facts.Refused = append(facts.Refused, stored.Answer(answer))
	}
	if pass.Probe != nil {
		facts.Probe = probed(pass)
	}
	if pass.IsSample {
		c.sample(pass)
	}
	if c.Inspect && (pass.Probe == nil || !pass.Probe.IsExternal) {
		if err := c.inspect(ctx, pass, &facts); err != nil {
			return err
		}
	}
	return pass.SetFacts(&facts.Audit)
}

func (c Collector) inspect(ctx context.Context, pass *process.Pass, facts *stored.Facts) error {
	address, _, _ := strings.Cut(pass.Record.URL, "#")
	url := weburl.URL(address)
	if facts.TooLarge = errors.Is(pass.Err, gate.ErrTooLarge); pass.IsRead {
		facts.Size = len(pass.Body)
	}
	switch location := pass.Record.Location; {
	case pass.IsSeed && pass.Record.Outcome == process.Redirect && !pass.InScope(location):
		// The user asked where this URL ends, although the crawl does not go on there.
		pass.QueueProbe(process.Probe{URL: location, IsExternal: true})
	case httpstatus.IsGone(pass.Record.Status) && scan.IsHTML(scan.MediaType(pass.Header, pass.Body)):
		text, _ := scan.Text(pass.Header, pass.Body)
		inspect.ReadMissing(text, facts)
	case pass.IsRead && pass.Record.Sitemap && pass.HTML == nil:
		facts.Sitemaps = sitemapsIn(pass, url)
	case pass.IsRead && !pass.Record.Asset:
		inspect.Read(c.pageOf(pass, url), facts)
		for _, link := range pass.NofollowLinks {
			facts.NofollowLinks = append(facts.NofollowLinks, url.Shorten(weburl.URL(link)))
		}
	}
	if facts.Details == nil {
		return nil
	}
	if pass.Record.Usage.Refuses(c.Purpose) {
		dropWords(facts.Details)
	}
	return c.queue(ctx, pass, url, facts)
}

// queue has a page's canonical and alternate URLs crawled, and its links to other sites checked.
func (c Collector) queue(ctx context.Context, pass *process.Pass, url weburl.URL, facts *stored.Facts) error {
	external := facts.Details.External
	// The user asked where a seed ends, whatever the depth and the scope.
	switch target := string(url.Expand(facts.Details.Refresh)); {
	case !pass.IsSeed || facts.Details.Refresh == "":
	case pass.InScope(target):
		pass.FollowRedirect(target)
	default:
		pass.QueueProbe(process.Probe{URL: target, IsExternal: true})
	}
	if canonical := string(url.Expand(facts.Canonical)); canonical != "" && pass.InScope(canonical) {
		if err := pass.Follow(ctx, canonical); err != nil {
			return err
		}
	}
	for _, alternate := range facts.Details.Alternates {
		if other := string(url.Expand(alternate.URL)); !pass.InScope(other) {
			external = append(slices.Clip(external), other)
		} else if err := pass.Follow(ctx, other); err != nil {
			return err
		}
	}
	if c.CheckExternal {
		for _, link := range external {
			pass.QueueProbe(process.Probe{URL: string(url.Expand(link)), IsExternal: true})
		}
	}
	return nil
}

func dropWords(details *stored.Details) {
	links := slices.Collect(details.Hyperlinks.All())
	for i := range links {
		links[i].Text = ""
	}
	details.Title, details.Description, details.Hyperlinks = "", "", stored.NewHyperlinks(links)
}

// sitemapsIn returns what an index lists. The crawl has read it already, but keeps only which index first led to a sitemap.
func sitemapsIn(pass *process.Pass, url weburl.URL) (sitemaps []string) {
	if len(pass.Links) > 0 {
		return nil
	}
	index, _ := sitemap.Parse(pass.Body) // The record has the fault.
	for _, name := range index.Sitemaps {
		if target, err := url.Resolve(name, nil); err == nil {
			sitemaps = append(sitemaps, url.Shorten(target))
		}
	}
	return sitemaps
}

func (c Collector) pageOf(pass *process.Pass, url weburl.URL) inspect.Page {
	page := inspect.Page{
		URL: url, Base: weburl.URL(pass.Base), Header: pass.Header, IsRobotsTag: c.IsRobotsTag,
		InScope: func(u weburl.URL) bool { return pass.InScope(string(u)) },
	}
	if html := pass.HTML; html != nil {
		page.Text, page.Raw, page.Requested, page.Charset = html.Text, html.Raw, html.Requested, html.Charset
		page.Document = &scan.Document{WantResources: true}
		page.Document.Read(html.Text)
	}
	return page
}

// probed returns the outcome of a probe. That of a link goes on to where the link ends, since only that shows whether it is broken.
func probed(pass *process.Pass) *stored.Probed {
	r, probe := &pass.Record, pass.Probe
	probed := &stored.Probed{
		URL: probe.URL, Answer: stored.Answer{Agent: pass.Agent, Status: r.Status}, External: probe.IsExternal,
		Blocked: r.Outcome == process.Blocked,
	}
	if r.Status != 0 {
		probed.HTML = scan.IsHTML(scan.MediaType(pass.Header, pass.Body))
		probed.StandIn = !probe.IsExternal && r.Status/100 == 2 && login.StandIn(weburl.URL(probe.URL), pass.Header, pass.Body) != ""
	} else if !probed.Blocked {
		probed.Fault, probed.UnknownHost = r.Reason, fault.IsNoSuchHost(pass.Err)
	}
	if !probe.IsExternal || r.Status/100 != 3 {
		return probed
	}
	if target, err := weburl.URL(probe.URL).Location(pass.Header); err == nil && len(target) <= weburl.MaxLength {
		probed.Location = string(target)
		if probe.Redirects < maxRedirects {
			pass.QueueProbe(process.Probe{URL: probed.Location, IsExternal: true, Redirects: probe.Redirects + 1})
		}
	}
	return probed
}

// sample has the agents that have not asked for the URL try it too.
func (c Collector) sample(pass *process.Pass) {
	for _, agent := range c.Agents {
		hasAsked := slices.ContainsFunc(pass.Refused, func(answer process.Answer) bool { return answer.Agent == agent })
		if agent != pass.Record.Agent && !hasAsked {
			pass.QueueProbe(process.Probe{URL: pass.Record.URL, Agent: agent})
		}
	}
}
