package crawler

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/guard"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// enter brings this run's seeds and settings into the store. A crash at any point leaves it to the next run to do again.
func (r *run) enter(ctx context.Context) error {
	work := &result{format: r.job.Format()}
	var amendment stored.Job
	if err := r.forgetSeeds(work, &amendment); err != nil {
		return err
	}
	r.addSeeds(work, &amendment)
	if err := r.reopen(ctx); err != nil {
		return err
	}
	if !bytes.Equal(stored.Encode(r.before.Settings), stored.Encode(r.job)) {
		amendment.Settings = &r.job
	}
	update := frontier.Update{Done: work.done, Again: work.again, Found: work.found}
	if amendment.Settings != nil || amendment.Seeds != nil || amendment.Forgotten != nil {
		update.Job = [][]byte{stored.Encode(amendment)}
	}
	if err := r.raiseFormat(ctx, work.format); err != nil {
		return err
	}
	if _, err := r.Store.Commit(ctx, []frontier.Update{update}); err != nil {
		return err
	}
	r.seeds, r.before = nil, stored.Job{}

	job, err := r.readJob(ctx)
	if err != nil {
		return err
	}
	if !slices.EqualFunc(job.Settings.Agents, r.job.Agents, sameAgent) || job.Settings.PaceByDomain != r.job.PaceByDomain {
		return refuse("another process has just begun a crawl in this state with another agent or pace: " +
			"use the same settings, or a new state")
	}
	return nil
}

func (c *config) addSeeds(work *result, amendment *stored.Job) {
	known := map[string]bool{}
	for _, seed := range c.before.Seeds {
		known[seed] = true
	}
	for _, seed := range c.seeds {
		if !known[string(seed.url)] {
			known[string(seed.url)] = true
			amendment.Seeds = append(amendment.Seeds, string(seed.url))
			amendment.Ranges |= guard.RangeOf(seed.url.Host())
		}
		entry := c.entryFor(seed.url, 0, seed.task)
		entry.Priority = seed.priority
		if slices.Contains(c.before.Forgotten, string(seed.url)) {
			// The store still knows its key.
			work.again = append(work.again, entry)
		}
		c.enqueue(work, entry, seed.task)
	}
}

// forgetSeeds takes seeds out of the job, and their records out of the store.
func (c *config) forgetSeeds(work *result, amendment *stored.Job) error {
	for _, typed := range c.Forget {
		u, err := weburl.Typed(typed)
		switch {
		case err != nil:
			return settingsError{err}
		case slices.ContainsFunc(c.seeds, func(s seed) bool { return s.url == u }):
			return refuse("%s is both given as a seed and to be forgotten: drop one of the two", u)
		case slices.Contains(c.before.Forgotten, string(u)):
			continue
		case !slices.Contains(c.before.Seeds, string(u)):
			return refuse("%s cannot be forgotten, because it is no seed of this crawl: %s", u, listSeeds(c.before.Seeds))
		}
		amendment.Forgotten = append(amendment.Forgotten, string(u))
		work.done = append(work.done, frontier.Finish{Entry: c.entry(u, 0, nil)})
		work.format = stored.Format2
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

// reopen queues what this run must do again: passing failures, everything for a refresh, and old links for a greater depth.
func (r *run) reopen(ctx context.Context) error {
	how := frontier.Reopening{Near: r.policy.MaxWait}
	if r.Refresh {
		offer, err := r.Store.Lease(ctx, frontier.Ask{})
		if err != nil {
			return err
		}
		// A refresh that was cut short goes on, and does not start over.
		if offer.Next == nil || r.job.Refreshed.IsZero() {
			r.job.Refreshed, how.All, how.Open = time.Now(), true, true
		}
	}
	if r.before.Settings == nil {
		return nil
	}
	how.All = how.All || r.maxDepth > depthLimit(r.before.Settings.MaxDepth)
	return r.Store.Reopen(ctx, how)
}

// readJob takes in the amendments that are new to this run. It is the only way in which the scope widens.
func (r *run) readJob(ctx context.Context) (stored.Job, error) {
	job, err := stored.ReadJob(ctx, r.Store, r.jobLength)
	if err != nil {
		return job, err
	}
	r.jobLength = job.Length
	r.scope.widen(job)
	r.sender.Guard.Permit(job.Ranges)
	if job.Extraction != nil {
		r.extraction.Store(job.Extraction)
	}
	return job, nil
}

// raiseFormat marks the state before it takes anything that needs a later format.
func (r *run) raiseFormat(ctx context.Context, format int) error {
	store, isVersioned := r.Store.(frontier.Versioned)
	if format <= r.format || !isVersioned {
		return nil
	}
	r.format = format
	return store.RaiseFormat(ctx, format)
}
