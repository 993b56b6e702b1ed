package crawler

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/crawler/internal/downloader"
	"github.com/mannerbot/mannerbot/crawler/internal/schedule"
	"github.com/mannerbot/mannerbot/internal/budget"
	"github.com/mannerbot/mannerbot/internal/collybot"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// This file builds a run from its parts. It alone hands out the Crawler's settings, to each part those that it uses.

// treeBytes bounds the parsed pages that exist at once.
const treeBytes = 48 << 20

// newRun checks everything, and changes nothing in the store.
func newRun(ctx context.Context, c Crawler, seeds []string) (*run, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	c.setDefaults()
	before, err := stored.ReadJob(ctx, c.Store, 0)
	if err != nil {
		return nil, err
	}
	job, bot, err := c.newJob(before, seeds)
	if err != nil {
		return nil, asSettingsError(err)
	}
	if err := job.planRefresh(ctx, c.Refresh); err != nil {
		return nil, err
	}
	r := &run{job: job, control: &control{}, login: c.Login, onFinish: c.OnFinish, stop: c.Stop, maxTime: c.MaxTime}
	r.control.going, r.control.stop = context.WithCancelCause(ctx)
	r.closers = append(r.closers, func() { r.control.stop(nil) })
	if err := c.assemble(ctx, r, bot); err != nil {
		r.close()
		return nil, asSettingsError(err)
	}
	return r, nil
}

func asSettingsError(err error) error {
	if errors.Is(err, ErrSettings) {
		return err
	}
	return settingsError{err}
}

// newJob settles the crawler's settings, and returns the job that they make of the stored one.
func (c *Crawler) newJob(before stored.Job, typed []string) (_ *job, bot *collector, err error) {
	if before.Settings == nil && len(typed)+len(c.Requests) == 0 {
		return nil, nil, errors.New("there is nothing to crawl: give a URL, or a state that holds a crawl")
	}
	if err := checkUnset(c.Unset, before.Processors); err != nil {
		return nil, nil, err
	}
	// A collector brings a jar whether or not it has a login.
	secrets, isPrivate, isAudit := c.secrets(), c.IsPrivate(), c.Inspect && c.OnFinish == nil
	if bot, err = c.takeCollector(); err != nil {
		return nil, nil, err
	}
	settings, replaced, err := c.settle(before.Settings)
	if err != nil {
		return nil, nil, err
	}
	if err := checkSecrets(secrets, settings.Secrets, c.Unset); err != nil {
		return nil, nil, err
	}

	entry := &jobEntry{before: before, forget: c.Forget, replaced: replaced, revisit: c.Revisit, isAudit: isAudit}
	if entry.seeds, err = c.readSeeds(typed); err != nil {
		return nil, nil, err
	}
	entry.isPrivate = isPrivate || c.hasCookiesFor(entry.typedURLs())
	settings.Secrets, settings.Private = secrets, settings.Private || entry.isPrivate
	return &job{
		store: c.Store, logger: c.Logger, settings: &settings, entry: entry,
		keys: &keys{job: &settings, hasCollector: bot != nil}, scope: newScope(c.Scope, c.Include, c.Exclude),
	}, bot, nil
}

func (c *Crawler) assemble(ctx context.Context, r *run, bot *collector) error {
	job := r.job
	policy := pace.NewPolicy(c.Delay, c.PerHost, c.MaxWait)
	r.scheduler = schedule.New(schedule.Settings{
		Store: c.Store, Policy: policy, AddressGap: policy.AddressGap(c.AddressDelay), TTL: c.Lease, Workers: c.Workers, Logger: c.Logger,
	})
	r.notifier = &notifier{
		store: c.Store, job: job.settings, scheduler: r.scheduler, control: r.control, arrived: make(chan struct{}, 1),
		onRecord: c.OnRecord, onRecap: c.OnRecap, onProgress: c.OnProgress, recapsAlongside: c.RecapAlongside,
	}
	d, err := c.newDownloader(r)
	if err != nil {
		return err
	}
	r.closers = append(r.closers, d.Sender.CloseIdleConnections)
	r.side = downloader.Transport{Downloader: d, MaxBytes: c.MaxBytes}
	job.guard, job.entry.maxWait = &d.Sender.Guard, policy.MaxWait

	visitor, err := c.newVisitor(ctx, r, d, bot)
	if err != nil {
		return err
	}
	r.crew = &crew{visitor: visitor, notifier: r.notifier, control: r.control, slots: make(chan struct{}, c.Workers), perHost: policy.PerHost}
	if bot == nil {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	aside := r.side
	aside.Context, r.closers = ctx, append(r.closers, cancel)
	detach, err := bot.attach(job.entry.seeds, collybot.Crawl{
		Agent: d.Agents[0].Agent, Jar: c.Jar, Logger: c.Logger, Aside: aside, Fail: r.control.fail,
	})
	if err == nil {
		r.closers = append(r.closers, detach)
	}
	return err
}

func (c *Crawler) newDownloader(r *run) (*downloader.Downloader, error) {
	agents, outsider, err := c.identities()
	if err != nil {
		return nil, err
	}
	sender, err := gate.NewSender(gate.Settings{
		PerHost: c.PerHost, Rate: c.Rate, Timeout: c.Timeout, Proxy: c.Proxy, Resolve: c.Resolve, Transport: c.Transport,
	})
	if err != nil {
		return nil, err
	}
	return downloader.New(downloader.Settings{
		Sender: sender, Scheduler: r.scheduler, Store: c.Store, Logger: c.Logger, Going: r.control.going,
		Agents: agents, Outsider: outsider, Credentials: c.credentials(append(slices.Clip(agents), outsider), r.job.entry),
		QueueOf: r.job.keys.queueOf, Refreshed: r.job.settings.Refreshed, ReadsUsageFiles: c.Purpose != "",
	}), nil
}

// newVisitor builds the steps, and the processors after them.
func (c *Crawler) newVisitor(ctx context.Context, r *run, d *downloader.Downloader, bot *collector) (*visitor, error) {
	job, tags := r.job, tagNames(d.Agents)
	var agents []string
	for _, agent := range d.Agents {
		agents = append(agents, agent.Agent.Name)
	}
	processors, err := c.lineUp(job, func(name string) bool { return tags[name] }, agents)
	if err != nil {
		return nil, err
	}
	r.processors = processors

	links := &linker{
		keys: job.keys, scope: job.scope, seen: r.scheduler.Seen, maxDepth: depthLimit(c.MaxDepth), choose: c.Follow,
		storesLinks: c.Inspect || c.MaxDepth != 0,
	}
	for _, p := range processors.all() {
		links.listsLinks, links.files = links.listsLinks || p.WantsLinks, append(links.files, p.Files...)
	}
	reader := &reader{
		links: links, tagNames: tags, purpose: c.Purpose, maxBytes: c.MaxBytes, maxDownloadBytes: c.MaxDownloadBytes,
		downloads: c.Downloads, readsSitemaps: c.Sitemaps, acceptsLosses: c.AcceptLosses,
	}
	d.Discover = reader.discover
	redirects := &redirector{store: c.Store, keys: job.keys, scope: job.scope, links: links, botAllows: bot.allows, started: time.Now()}
	admission := &admission{store: c.Store, job: job.settings, keys: job.keys, links: links, redirects: redirects, downloader: d}
	pages := &pageLimit{limit: int64(c.MaxPages), reached: func() { r.control.stop(stopCause(StoppedByMaxPages)) }}
	requester := &requester{
		store: c.Store, downloader: d, keys: job.keys, reader: reader, redirects: redirects, pages: pages,
		needsBody: processors.needsBody, keepsBodies: c.KeepBodies,
	}
	r.logins = newLoginGuard(d, c.FollowActions, c.AcceptLosses)
	links.skipsActions = r.logins.skipsActions()
	renderer := &renderer{
		mode: c.Render, click: c.Click, browser: c.Browser, downloader: d, logins: r.logins, logger: c.Logger, going: r.control.going,
		timeout: c.Timeout, maxBytes: c.MaxBytes, acceptsLosses: c.AcceptLosses, bodies: budget.NewBodies(),
	}

	trees := budget.NewPool(treeBytes)
	passes := &passes{store: c.Store, links: links, trees: trees, agents: agents, refreshed: job.settings.Refreshed, isOutdated: processors.isOutdated}
	after := []step{passes.open}
	for _, p := range processors.first {
		after = append(after, asStep(p))
	}
	if c.OnPage != nil || c.OnWithheld != nil {
		callbacks := &pageCallbacks{c.OnPage, c.OnWithheld, links, r.control, trees, processors.text.Selectors}
		after = append(after, callbacks.call)
	}
	var prepare step
	if bot != nil {
		bot.links, bot.redirects = links, redirects
		prepare, after = bot.prepare, append(after, bot.deliver)
		// A collector has no way to hear that a page is unchanged.
		requester.needsBody = func(*Visit) bool { return true }
	}
	return &visitor{
		steps:      steps(admission, requester, reader, r.logins, prepare, renderer.render),
		processors: append(after, asStep(processors.last), r.logins.conclude),
		store:      c.Store, bodies: budget.NewBodies(), pages: pages, logger: c.Logger, namesAgents: len(agents) > 1,
	}, renderer.prepare(ctx)
}
