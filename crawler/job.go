package crawler

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/guard"
	"github.com/mannerbot/mannerbot/internal/rendering"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// A job is what the crawl is about: its seeds and settings, as this run brings them and as the store has them.
type job struct {
	store  frontier.Store
	keys   *keys
	scope  *scope
	guard  *guard.Guard
	logger *slog.Logger

	// settings never change once the job has been entered.
	settings *stored.Settings
	// entry is what enter needs.
	entry *jobEntry
	// id names this run among the undelivered ones, and covers those whose changes it writes again. It is empty outside a refresh.
	id     string
	covers []string

	// length is how much of the stored job has been read, and ranges are the address ranges that it has. The scheduler owns both.
	length int
	ranges guard.Ranges
}

// A jobEntry is what a run asks of the stored job.
type jobEntry struct {
	before     stored.Job
	seeds      []seed
	forget     []string
	processors map[string]*stored.Processor
	replaced   []Replacement
	// isPrivate is set if this run has credentials.
	isPrivate bool
	// beginsRefresh is set if the settings have a new Refreshed. revisit is as in a Crawler.
	beginsRefresh bool
	revisit       int
	maxWait       time.Duration
	// isAudit is set if the run inspects the site, and writes no records.
	isAudit bool
}

// A seed is a URL that the user named, with its task.
type seed struct {
	url      weburl.URL
	task     stored.Task
	priority int
}

func (c *Crawler) readSeeds(typed []string) (seeds []seed, err error) {
	requests := slices.Clone(c.Requests)
	for _, text := range typed {
		requests = append(requests, Request{URL: text})
	}
	for _, request := range requests {
		u, err := weburl.Typed(request.address())
		if err != nil {
			return nil, err
		}
		task, err := request.task()
		if err != nil {
			return nil, err
		}
		task.Seed, task.Sample = true, len(c.OtherAgents) > 0
		if c.Render.renders() {
			task.Route = rendering.Route(request.URL)
		}
		seeds = append(seeds, seed{u, task, request.priority()})
	}
	return seeds, nil
}

// typedURLs returns those that the user named: this run's seeds, or the crawl's if it has none.
func (e *jobEntry) typedURLs() (urls []weburl.URL) {
	for _, seed := range e.seeds {
		urls = append(urls, seed.url)
	}
	if urls == nil {
		for _, seed := range e.before.Seeds {
			urls = append(urls, weburl.URL(seed))
		}
	}
	return urls
}

// enter brings this run's seeds and settings into the store. A crash at any point leaves it to the next run to do again.
func (j *job) enter(ctx context.Context) error {
	e, work := j.entry, &result{}
	j.entry = nil
	amendment := stored.Job{Processors: e.processors}
	if err := j.forgetSeeds(e, work, &amendment); err != nil {
		return err
	}
	j.addSeeds(e, work, &amendment)
	if !isSameJSON(e.before.Settings, j.settings) {
		amendment.Settings = j.settings
	}
	if j.id != "" {
		amendment.Undelivered, j.covers = map[string]bool{j.id: true}, slices.Collect(maps.Keys(e.before.Undelivered))
	}
	if e.beginsRefresh {
		amendment.IsUnqueued = new(true)
	}
	if err := j.reopen(ctx, e); err != nil {
		return err
	}
	update := frontier.Update{Done: work.Done, Again: work.Again, Found: work.Found, Private: j.settings.Private}
	if !isSameJSON(amendment, stored.Job{}) {
		update.Job = [][]byte{stored.Encode(amendment)}
	}
	if _, err := j.store.Commit(ctx, []frontier.Update{update}); err != nil {
		return err
	}
	now, err := j.read(ctx)
	if err != nil {
		return err
	}
	j.ranges = j.guard.Permitted()
	if checkFixed(j.settings, now.Settings) != nil {
		return refuse("another process has just begun a crawl in this state with another agent or pace: " +
			"use the same settings, or a new state")
	}
	for _, replacement := range e.replaced {
		j.logger.WarnContext(ctx, "a setting replaces the stored one", "setting", replacement)
	}
	switch {
	case !now.Settings.Refreshed.Equal(j.settings.Refreshed):
		return errJoinRefresh
	case now.IsUnqueued != nil && *now.IsUnqueued:
		return j.queueRefresh(ctx, e)
	}
	return nil
}

func (j *job) addSeeds(e *jobEntry, work *result, amendment *stored.Job) {
	known := map[string]bool{}
	for _, seed := range e.before.Seeds {
		known[seed] = true
	}
	for _, seed := range e.seeds {
		if !known[string(seed.url)] {
			known[string(seed.url)] = true
			amendment.Seeds = append(amendment.Seeds, string(seed.url))
			amendment.Ranges |= guard.RangeOf(seed.url.Host())
		}
		entry := j.keys.entryFor(seed.url, 0, seed.task)
		entry.Priority = seed.priority
		if slices.Contains(e.before.Forgotten, string(seed.url)) {
			// The store still knows its key.
			work.Again = append(work.Again, entry)
		}
		j.keys.enqueue(work, entry, seed.task)
	}
}

// forgetSeeds takes seeds out of the job, and their records out of the store.
func (j *job) forgetSeeds(e *jobEntry, work *result, amendment *stored.Job) error {
	for _, typed := range e.forget {
		u, err := weburl.Typed(typed)
		switch {
		case err != nil:
			return settingsError{err}
		case slices.ContainsFunc(e.seeds, func(s seed) bool { return s.url == u }):
			return refuse("%s is both given as a seed and to be forgotten: drop one of the two", u)
		case slices.Contains(e.before.Forgotten, string(u)):
			continue
		case !slices.Contains(e.before.Seeds, string(u)):
			return refuse("%s cannot be forgotten, because it is no seed of this crawl: %s", u, listSeeds(e.before.Seeds))
		}
		amendment.Forgotten = append(amendment.Forgotten, string(u))
		work.Done = append(work.Done, frontier.Finish{Entry: j.keys.entry(u, 0, nil)})
	}
	return nil
}

func listSeeds(seeds []string) string {
	const listed = 5
	if len(seeds) > listed {
		return fmt.Sprintf("its latest seeds are %q", seeds[len(seeds)-listed:])
	}
	return fmt.Sprintf("its seeds are %q", seeds)
}

// reopen queues what this run must do again: passing failures, and old links for a greater depth.
func (j *job) reopen(ctx context.Context, e *jobEntry) error {
	if e.before.Settings == nil {
		return nil
	}
	isDeeper := depthLimit(j.settings.MaxDepth) > depthLimit(e.before.Settings.MaxDepth)
	return j.store.Reopen(ctx, frontier.Reopening{Near: e.maxWait, All: isDeeper})
}

// read takes in the amendments that are new to this run. It is the only way in which the scope widens.
func (j *job) read(ctx context.Context) (stored.Job, error) {
	news, err := stored.ReadJob(ctx, j.store, j.length)
	if err != nil {
		return news, err
	}
	j.length = news.Length
	j.scope.widen(news)
	j.guard.Permit(news.Ranges)
	return news, nil
}

// ReadJob implements schedule.Crawl.
func (j *job) ReadJob(ctx context.Context, length int) (err error) {
	if length > j.length {
		_, err = j.read(ctx)
	}
	return err
}

// Amendments implements schedule.Crawl. It has the store learn of the address ranges that seeds have turned out to be in.
func (j *job) Amendments() [][]byte {
	if j.guard.Permitted() == j.ranges {
		return nil
	}
	j.ranges = j.guard.Permitted()
	return [][]byte{stored.Encode(stored.Job{Ranges: j.ranges})}
}

func (j *job) amend(ctx context.Context, amendment stored.Job) error {
	_, err := j.store.Commit(ctx, []frontier.Update{{Job: [][]byte{stored.Encode(amendment)}}})
	return err
}
