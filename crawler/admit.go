package crawler

import (
	"context"
	"maps"
	"time"

	"github.com/mannerbot/mannerbot/crawler/internal/downloader"
	"github.com/mannerbot/mannerbot/crawler/internal/schedule"
	"github.com/mannerbot/mannerbot/crawler/process"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// An admission ends the visits that need no request for the entry's own URL. It is safe for concurrent use.
type admission struct {
	store      frontier.Store
	job        *stored.Settings
	keys       *keys
	links      *linker
	redirects  *redirector
	downloader *downloader.Downloader
}

func (a *admission) admit(ctx context.Context, v *visit) (err error) {
	switch trap := v.url.Trap(); {
	case v.task.Kind == stored.Hop:
		v.ending = removed
		v.result.Notes, err = a.downloader.MakeHop(ctx, v.host, v.task)
		return err
	case v.task.Kind == stored.Merge:
		return a.merge(ctx, v)
	case v.task.Attempt.Sent:
		v.sent = true
		v.failForNow("its outcome is unknown: the run ended while it was being sent, and a " + v.method() + " is not sent twice")
	case v.isSettled():
		return a.replay(ctx, v)
	case !v.isExempt() && a.links.scope.isForgotten(v.url.Host()):
		v.ending = removed
	case trap != "":
		v.end(Skipped, trap)
	case a.excludedBy(v) != "":
		return a.leaveOut(ctx, v)
	case time.Now().Before(v.task.Attempt.After):
		return &schedule.Wait{Until: v.task.Attempt.After, Why: "a page that failed will be tried again"}
	}
	return nil
}

// excludedBy names the setting that has ruled an entry out since it was queued, if one has.
func (a *admission) excludedBy(v *visit) (field string) {
	scope := a.links.scope
	switch {
	case v.task.Seed || v.isExempt():
	case v.kind.isAsset && !a.job.Assets:
		return "Assets"
	case v.kind.isSitemap && !a.job.Sitemaps && v.task.Nesting == 0:
		return "Sitemaps"
	case !v.kind.scoped:
	case !scope.passesFilters(v.url):
		if scope.isExcluded(v.url) {
			return "Exclude"
		}
		return "Include"
	case v.entry.Depth > a.links.maxDepth:
		return "MaxDepth"
	case v.entry.Depth > 0 && !scope.covers(v.url):
		return "Scope"
	}
	return ""
}

// leaveOut ends the visit of an entry that a setting rules out. One that has a record keeps it, untouched.
func (a *admission) leaveOut(ctx context.Context, v *visit) error {
	if err := v.loadEarlier(ctx, a.store); err != nil {
		return err
	}
	if v.earlier == nil {
		// The next run may have other settings.
		v.NeedsRetry = true
		v.end(Skipped, "it was queued, and the crawl's scope, patterns or depth have since ruled it out")
		return nil
	}
	v.keepEarlier()
	dropOldChange(&v.Visit, a.job)
	if v.Record.HasContent() {
		v.report.untouchedBy = a.excludedBy(v)
	}
	return nil
}

// replay passes a smaller depth, or a greater limit, on to the links of a finished entry.
func (a *admission) replay(ctx context.Context, v *visit) error {
	if err := v.loadEarlier(ctx, a.store); err != nil {
		return err
	}
	v.ending = replayed
	if v.earlier == nil {
		return nil
	}
	v.keepEarlier()
	if v.earlier.IsProvisional && !a.job.Refreshed.IsZero() {
		// A refresh does not repeat this request.
		v.Record.Change, v.Record.Diff = Unknown, ""
	}
	if v.task.Request == nil && a.redirects.hasFollowed(v) {
		target := weburl.URL(v.Record.Location)
		v.result.Found = append(v.result.Found, a.keys.entryFor(target, v.entry.Depth, a.redirects.taskAfterRedirect(v, target)))
	}
	return a.links.followStored(ctx, v)
}

// loadEarlier reads the entry's last visit, which a lease leaves out.
func (v *visit) loadEarlier(ctx context.Context, store frontier.Store) error {
	if v.entry.Previous == nil || v.hasLoadedEarlier {
		return nil
	}
	whole, err := store.Entry(ctx, v.entry.Host, v.entry.Key)
	if err != nil || whole == nil || whole.Previous == nil {
		return err
	}
	v.entry.Previous, v.hasLoadedEarlier = whole.Previous, true
	if whole.Previous.Data != nil {
		v.earlier, err = process.Decode(*whole.Previous)
	}
	return err
}

// keepEarlier ends the visit with what the last one left.
func (v *visit) keepEarlier() {
	v.Record, v.Facts, v.NeedsRetry, v.ending = v.earlier.Record, v.earlier.Facts, v.earlier.NeedsRetry, replayed
	v.Record.Depth, v.Facts.Of = v.entry.Depth, maps.Clone(v.Facts.Of)
}
