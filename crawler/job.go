package crawler

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/guard"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// enter brings this run's seeds and settings into the store. A crash at any point leaves it to the next run to do again.
func (r *run) enter(ctx context.Context, before stored.Job, seeds []weburl.URL) error {
	if err := r.reopen(ctx, before.Settings); err != nil {
		return err
	}
	var amendment stored.Job
	if !bytes.Equal(stored.Encode(before.Settings), stored.Encode(r.job)) {
		amendment.Settings = &r.job
	}
	known := map[string]bool{}
	for _, seed := range before.Seeds {
		known[seed] = true
	}
	var update frontier.Update
	task := stored.Encode(stored.Task{Seed: true, Sample: len(r.agents) > 1})
	for _, seed := range seeds {
		if !known[string(seed)] {
			known[string(seed)] = true
			amendment.Seeds = append(amendment.Seeds, string(seed))
			amendment.Ranges |= guard.RangeOf(seed.Host())
			update.Found = append(update.Found, r.entry(seed, 0, task))
		}
	}
	if amendment.Settings != nil || amendment.Seeds != nil {
		update.Job = [][]byte{stored.Encode(amendment)}
		if _, err := r.Store.Commit(ctx, []frontier.Update{update}); err != nil {
			return err
		}
	}
	job, err := r.readJob(ctx)
	if err != nil {
		return err
	}
	// Another process may have begun another crawl here in the same moment.
	if !slices.EqualFunc(job.Settings.Agents, r.job.Agents, sameAgent) || job.Settings.PaceByDomain != r.job.PaceByDomain {
		return refuse("another process has just begun a crawl in this state with another agent or pace: use the same settings, or a new state")
	}
	return nil
}

// reopen queues what this run must do again: passing failures, everything for a refresh, and old links for a greater depth.
func (r *run) reopen(ctx context.Context, before *stored.Settings) error {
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
	if before == nil {
		return nil
	}
	how.All = how.All || depthLimit(r.job.MaxDepth) > depthLimit(before.MaxDepth)
	return r.Store.Reopen(ctx, how)
}

// readJob takes in the amendments that are new to this run.
func (r *run) readJob(ctx context.Context) (stored.Job, error) {
	job, err := stored.ReadJob(ctx, r.Store, r.jobLength)
	if err != nil {
		return job, err
	}
	r.jobLength = job.Length
	for _, seed := range job.Seeds {
		r.scope.add(weburl.URL(seed).Host())
	}
	for _, host := range job.Moved {
		r.scope.add(host)
	}
	if job.Extraction != nil {
		r.extraction.Store(job.Extraction)
	}
	r.guard.Permit(job.Ranges)
	return job, nil
}
