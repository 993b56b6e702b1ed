package crawler

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/collybot"
	"github.com/mannerbot/mannerbot/internal/content"
	"github.com/mannerbot/mannerbot/internal/cookies"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/rendering"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

const (
	defaultWorkers          = 128
	defaultLease            = 30 * time.Second
	defaultMaxDownloadBytes = 1 << 30
)

// A config is the settings of a run, checked and with their defaults. Nothing changes it once the crawl has begun.
type config struct {
	Crawler
	// job has the settings in force, which override the Crawler's fields of the same names.
	job stored.Settings
	// before is the job as earlier runs left it.
	before  stored.Job
	seeds   []seed
	started time.Time
	holder  string

	// agents are those that crawl. identities has them, and last the one that checks links to other sites.
	agents, identities []*gate.Identity
	jars               map[*gate.Identity]http.CookieJar
	tagNames           map[string]bool // the meta tags that speak to a bot
	trusted            map[string]bool // the origins that get the user's headers

	policy     pace.Policy
	addressGap time.Duration
	maxDepth   int
	selectors  *content.Selectors
	// bot is nil without a Collector. borrower and entries are nil if the store is not one.
	bot      *collybot.Bot
	borrower frontier.Borrower
	entries  frontier.EntryReader
}

// A seed is a URL that the user named, with its task.
type seed struct {
	url      weburl.URL
	task     stored.Task
	priority int
}

func newConfig(ctx context.Context, crawler Crawler, typed []string) (c *config, err error) {
	if err := crawler.check(); err != nil {
		return nil, err
	}
	machine, _ := os.Hostname() // The holder is only shown to people.
	c = &config{Crawler: crawler, started: time.Now(), holder: fmt.Sprintf("%s:%d", machine, os.Getpid())}
	c.setDefaults()
	c.before, err = stored.ReadJob(ctx, c.Store, 0)
	if err != nil {
		return nil, err
	}
	if c.before.Settings == nil && len(typed)+len(c.Requests) == 0 {
		return nil, refuse("there is nothing to crawl: give a URL, or a state that holds a crawl")
	}
	for _, prepare := range []func() error{c.takeCollector, c.takeSettings, c.makeIdentities, c.checkNeeds} {
		if err := prepare(); err != nil {
			return nil, settingsError{err}
		}
	}
	if err := c.readSeeds(typed); err != nil {
		return nil, settingsError{err}
	}
	c.trustSeeds()
	return c, nil
}

func (c *config) setDefaults() {
	if c.Store == nil {
		c.Store = &frontier.Memory{}
	}
	c.borrower, _ = c.Store.(frontier.Borrower)
	c.entries, _ = c.Store.(frontier.EntryReader)
	c.Workers = min(cmp.Or(c.Workers, defaultWorkers), gate.MaxRequests())
	c.Lease = cmp.Or(c.Lease, defaultLease)
	c.MaxBytes = cmp.Or(c.MaxBytes, gate.DefaultMaxBytes)
	c.MaxDownloadBytes = cmp.Or(c.MaxDownloadBytes, defaultMaxDownloadBytes)
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	c.Header = canonical(c.Header)
}

// canonical returns a copy of a header whose names are spelt as net/http looks them up.
func canonical(header http.Header) (copied http.Header) {
	for name, values := range header {
		if copied == nil {
			copied = http.Header{}
		}
		for _, value := range values {
			copied.Add(name, value)
		}
	}
	return copied
}

func (c *config) takeSettings() (err error) {
	c.job, err = c.settle(c.before.Settings)
	if err != nil {
		return err
	}
	c.policy = pace.NewPolicy(c.job.Delay, c.PerHost, c.MaxWait)
	c.addressGap = c.policy.AddressGap(c.job.AddressDelay)
	c.maxDepth = depthLimit(c.job.MaxDepth)
	c.selectors, err = content.NewSelectors(c.job.Content, c.job.Drop)
	return err
}

func (c *config) makeIdentities() error {
	for i, name := range c.job.Agents {
		identity, err := gate.NewIdentity(name, c.job.UserAgent, c.job.Contact)
		switch {
		case err != nil:
			return err
		case identity.Agent.Known() && Scope(c.job.Scope) == ScopeAny:
			return fmt.Errorf("the name %s is borrowed, for auditing a site of your own: it cannot have the scope any", identity.Agent.Name)
		case slices.ContainsFunc(c.job.Agents[:i], func(earlier string) bool { return sameAgent(earlier, name) }):
			return fmt.Errorf("the agent %s is named twice: name it once", name)
		}
		c.agents = append(c.agents, identity)
	}
	// A borrowed name is for the user's own site only.
	outside := c.agents[0]
	if outside.Agent.Known() {
		outside, _ = gate.NewIdentity("", "", c.job.Contact) // The contact has passed above.
	}
	c.identities = append(slices.Clip(c.agents), outside)

	c.jars = map[*gate.Identity]http.CookieJar{}
	for _, identity := range c.identities {
		c.jars[identity] = c.Jar
		if c.Jar == nil {
			c.jars[identity] = cookies.NewJar()
		}
		if err := identity.SignWith((*gate.Signature)(c.Signature)); err != nil {
			return err
		}
	}
	c.tagNames = tagNames(c.agents)
	return nil
}

// checkNeeds refuses a feature for which something is missing.
func (c *config) checkNeeds() error {
	const lacks = "%s needs a store that lends hosts by name, and this one is no frontier.Borrower: use one of mannerbot's own"
	switch {
	case c.renders() && c.Browser == nil:
		return fmt.Errorf("the crawl renders pages (%s) and has no browser: set Browser to a *render.Browser, or Render to never",
			c.job.Render)
	case c.borrower != nil:
	case c.renders():
		return fmt.Errorf(lacks, "rendering")
	case c.Login != nil:
		return fmt.Errorf(lacks, "a login")
	case c.Collector != nil:
		return fmt.Errorf(lacks, "a collector")
	}
	return nil
}

func (c *config) renders() bool { return c.job.Render != "" && c.job.Render != string(RenderNever) }

func (c *config) readSeeds(typed []string) error {
	requests := slices.Clone(c.Requests)
	for _, text := range typed {
		requests = append(requests, Request{URL: text})
	}
	for _, request := range requests {
		u, err := weburl.Typed(request.address())
		if err != nil {
			return err
		}
		task, err := request.task()
		if err != nil {
			return err
		}
		task.Seed, task.Sample = true, len(c.agents) > 1
		if c.renders() {
			task.Route = rendering.Route(request.URL)
		}
		c.seeds = append(c.seeds, seed{u, task, request.priority()})
	}
	return nil
}

// trustSeeds notes the origins that the user typed: this run's seeds, or the crawl's if it has none.
func (c *config) trustSeeds() {
	if len(c.Header) == 0 {
		return
	}
	c.trusted = map[string]bool{}
	trust := func(u weburl.URL) { c.trusted[u.Origin()], c.trusted[httpsTwin(u.Origin())] = true, true }
	for _, seed := range c.seeds {
		trust(seed.url)
	}
	if c.seeds == nil {
		for _, seed := range c.before.Seeds {
			trust(weburl.URL(seed))
		}
	}
}

func httpsTwin(origin string) string { return strings.Replace(origin, "http://", "https://", 1) }
