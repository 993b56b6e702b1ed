package crawler

import (
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"

	"github.com/mannerbot/mannerbot/crawler/internal/schedule"
	"github.com/mannerbot/mannerbot/crawler/process"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/budget"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// assetPriority puts what a page needs before further pages, so that a crawl which is cut short has whole ones.
const assetPriority = 1

// passes shows visits to processors. It is safe for concurrent use.
type passes struct {
	store frontier.Store
	links *linker
	trees *budget.Pool
	// agents are the names of those that crawl.
	agents     []string
	refreshed  time.Time
	isOutdated func(last *Visit) bool
}

// open is the step that fills in the visit's pass.
func (p *passes) open(_ context.Context, v *visit) error {
	pass := &v.pass
	pass.Visit, pass.Crawl, pass.Earlier = &v.Visit, passCrawl{p, v}, v.earlier
	pass.IsOutdated = v.earlier != nil && p.isOutdated(v.earlier)
	pass.IsSeed, pass.IsRequested, pass.IsSample = v.task.Seed, v.task.Added, v.task.Sample
	pass.IsAnnounced = v.task.Attempt.Announced
	pass.Header, pass.Body, pass.Base = v.reply.Header, v.reply.Body, string(v.base)
	if v.html != nil && v.isRead {
		pass.HTML = &v.html.HTML
	}
	if v.agent != nil {
		pass.Agent = v.agent.Agent.Name
	}
	for _, answer := range v.task.Attempt.Refused {
		pass.Refused = append(pass.Refused, process.Answer(answer))
	}
	if v.kind.read == nil {
		pass.Probe = &process.Probe{URL: v.entry.URL, IsExternal: v.task.Kind == stored.LinkCheck, Redirects: len(v.task.Chain)}
	}
	return nil
}

// asStep returns the step that runs a processor on the visits that it sees.
func asStep(p *Processor) step {
	return func(ctx context.Context, v *visit) error {
		if isUsablePage := v.isRead && v.kind.isPage && v.Record.HasContent(); !isUsablePage && !p.SeesAll {
			return nil
		}
		v.pass.Processor, v.pass.IsRead = p, v.isRead
		return p.Run(ctx, &v.pass)
	}
}

// passCrawl implements [process.Crawl] for one visit.
type passCrawl struct {
	*passes
	v *visit
}

func (c passCrawl) Document(ctx context.Context) (*goquery.Document, error) {
	if c.v.html == nil {
		return goquery.NewDocumentFromNode(&html.Node{Type: html.DocumentNode}), nil
	}
	root, err := c.v.html.parse(ctx, c.trees)
	if err != nil {
		return nil, err
	}
	return goquery.NewDocumentFromNode(root), nil
}

func (c passCrawl) InScope(url string) bool {
	u, err := c.v.url.Resolve(url, nil) // Unlike Parse, this is quick for a plain URL, and an audit asks about every link.
	return err == nil && c.links.scope.has(u)
}

func (c passCrawl) Follow(ctx context.Context, url string) error {
	u, err := weburl.Parse(url)
	if err != nil || !c.links.scope.has(u) {
		return nil //nolint:nilerr // A link may lead to no web page.
	}
	c.v.pass.Links = append(c.v.pass.Links, string(c.links.keys.clean(u)))
	return c.links.follow(ctx, c.v, u, "")
}

func (c passCrawl) FollowRedirect(url string) {
	if u, err := weburl.Parse(url); err == nil && c.links.scope.has(u) && !c.links.readsUnasked(u) {
		c.v.result.Found = append(c.v.result.Found, c.links.keys.entry(c.links.keys.clean(u), c.v.entry.Depth, c.v.taskForLink("")))
	}
}

func (c passCrawl) Require(url string) {
	u, err := weburl.Parse(url)
	if err != nil || c.links.readsUnasked(u) {
		return
	}
	entry := c.links.keys.entry(u, c.v.entry.Depth+1, nil)
	c.v.pass.Assets = append(c.v.pass.Assets, entry.URL)
	if !c.links.seen.Has(entry.Key, schedule.AnyDepth) {
		entry.Priority, entry.Data = assetPriority, stored.Encode(c.v.nextTask(stored.Task{Kind: stored.Asset}))
		c.v.result.Found = append(c.v.result.Found, entry)
	}
}

func (c passCrawl) Revisit(ctx context.Context, url string) error {
	u, err := weburl.Parse(url)
	if err != nil {
		return nil //nolint:nilerr // The crawl has no such URL.
	}
	wanted := c.links.keys.entry(u, 0, nil)
	known, err := c.store.Entry(ctx, wanted.Host, pageKey(wanted))
	if err != nil || known == nil || known.Previous == nil {
		return err
	}
	last, err := process.Decode(*known.Previous)
	if err == nil && last.Record.Time.Before(c.refreshed) {
		c.v.result.Again, err = appendRevisit(c.v.result.Again, *known, true)
	}
	return err
}

func (c passCrawl) QueueProbe(probe process.Probe) {
	address, _, _ := strings.Cut(probe.URL, "#")
	u, err := weburl.Parse(address)
	if err != nil || probe.IsExternal && c.links.scope.hasHost(u.Host()) {
		return
	}
	name, task := "*", stored.Task{Kind: stored.Probe, Agent: slices.Index(c.agents, probe.Agent) + 1}
	if probe.IsExternal {
		name, task = "link", stored.Task{Kind: stored.LinkCheck, Agent: len(c.agents) + 1, Chain: make([]string, probe.Redirects)}
	} else if probe.Agent != "" {
		name = probe.Agent
	}
	task.Cause = string(c.v.causeOfNext())
	c.v.result.Found = append(c.v.result.Found, c.links.probeOf(u, name, task)...)
}

// finalState implements [process.State].
type finalState struct {
	store frontier.Store
	// report hears of each record that has become final.
	report func(key string, record *Record)
}

func (s finalState) Visits(ctx context.Context, onlyProvisional bool) iter.Seq2[*Visit, error] {
	return storedVisits(ctx, s.store, frontier.Filter{OnlyOpen: onlyProvisional, Facts: true})
}

func (s finalState) Unfinished(ctx context.Context) (map[string]bool, error) {
	names := map[string]bool{}
	for queue, err := range s.store.Queues(ctx) {
		if err != nil {
			return nil, err
		}
		names[queue.Host.Name] = true
	}
	return names, nil
}

func (s finalState) Amend(ctx context.Context, visit *Visit, change func(whole *Visit) error) error {
	entry, err := s.store.Entry(ctx, visit.Queue, visit.Key)
	if err != nil || entry == nil || entry.Previous == nil || !entry.Previous.Open {
		return err
	}
	whole, err := process.Decode(*entry.Previous)
	if err != nil {
		return err
	}
	if err := change(whole); err != nil {
		return err
	}
	saved, err := whole.Encode()
	if err != nil {
		return err
	}
	if _, err := s.store.Commit(ctx, []frontier.Update{{Done: []frontier.Finish{{Entry: *entry, Record: saved}}}}); err != nil {
		return err
	}
	if !whole.IsProvisional {
		s.report(visit.Key, &whole.Record)
	}
	return nil
}

func (s finalState) Forget(ctx context.Context, visit *Visit) error {
	_, err := s.store.Commit(ctx, []frontier.Update{{Forget: []frontier.Entry{{Key: visit.Key, Host: visit.Queue}}}})
	return err
}
