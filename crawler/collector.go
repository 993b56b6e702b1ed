package crawler

import (
	"cmp"
	"context"
	"errors"
	"log/slog"

	"github.com/mannerbot/mannerbot/internal/collybot"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// collectorData is the Data of a collector's request.
type collectorData struct {
	Colly *collybot.State `json:"colly"`
}

// takeCollector refuses what a collector cannot do here, and takes those of its settings that the crawler leaves to it.
func (c *config) takeCollector() (err error) {
	if c.Collector == nil && c.Clones != nil {
		return errors.New("there are Clones and no Collector: set it to the one that they were cloned from")
	}
	if c.Collector == nil {
		return nil
	}
	c.bot, err = collybot.New(c.Collector, c.Clones)
	if err != nil {
		return err
	}
	settings := c.bot.Settings()
	if settings.UserAgent != "" && c.Agent == "" && c.UserAgent == "" {
		c.Agent, c.UserAgent = gate.Identify(settings.UserAgent)
	}
	if c.MaxBytes == gate.DefaultMaxBytes {
		c.MaxBytes = max(c.MaxBytes, settings.MaxBytes)
	}
	if c.Jar == nil {
		c.Jar = settings.Jar
	}
	c.Timeout = cmp.Or(c.Timeout, settings.Timeout)
	return nil
}

// botAllows reports whether the collector, if there is one, would request a URL.
func (c *config) botAllows(u weburl.URL) bool {
	return c.bot == nil || c.bot.Allows(string(u), u.Host())
}

// attachBot takes the collector over for the run, and makes the seeds its visits.
func (r *run) attachBot(ctx context.Context) (detach func(), err error) {
	if r.bot == nil {
		return func() {}, nil
	}
	for i := range r.seeds {
		seed := &r.seeds[i]
		if !r.botAllows(seed.url) {
			return nil, refuse("the collector's AllowedDomains or URL filters rule out the seed %s: change them, or the seed", seed.url)
		}
		seed.task.Added, seed.task.Request = true, cmp.Or(seed.task.Request, &stored.Request{})
		if seed.task.Request.Data == nil {
			seed.task.Request.Data = stored.Encode(collectorData{&collybot.State{URL: string(seed.url) + seed.task.Route}})
		}
	}
	logger := r.Logger
	if logger.Handler() == slog.DiscardHandler {
		// Its few warnings are all that tells a colly bot's author why it does not act as before.
		logger = slog.Default()
	}
	ctx, cancel := context.WithCancel(ctx)
	giveBack := r.bot.Attach(collybot.Crawl{
		Agent: r.agents[0].Agent, Jar: r.Jar, Logger: logger, Aside: sideTransport{run: r, ctx: ctx}, Fail: r.fail,
	})
	return func() {
		cancel()
		giveBack()
	}, nil
}
