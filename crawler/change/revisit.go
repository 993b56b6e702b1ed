package change

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/mannerbot/mannerbot/crawler/process"
)

// priorChanges is how many changes every page is credited with, so that one which has never changed still has its turn.
const priorChanges = 0.5

// staleness is a page's age times the square root of its smoothed rate of change.
// The page was last visited age ago, and has shown that many changes since it was first visited, lifetime ago.
func staleness(age, lifetime time.Duration, changes int) float64 {
	return age.Seconds() * math.Sqrt((float64(changes)+priorChanges)/max(lifetime, time.Millisecond).Seconds())
}

// Choose calls take for what a partial refresh begins with: the seeds, sitemaps and feeds, and that many of the stalest other URLs.
// Its memory grows with that number, and not with the crawl.
func Choose(visits iter.Seq2[*process.Visit, error], others int, take func(queue, key string) error) error {
	type candidate struct {
		queue, key string
		staleness  float64
	}
	now := time.Now()
	var stalest []candidate
	trim := func() {
		slices.SortStableFunc(stalest, func(a, b candidate) int { return cmp.Compare(b.staleness, a.staleness) })
		stalest = stalest[:min(len(stalest), others)]
	}
	err := withFacts(visits, func(visit *process.Visit, f facts) error {
		switch r := &visit.Record; {
		case isRoot(r) || r.Depth == 0 && !r.Unlinked || f.IsWanted || r.Outcome == process.Blocked:
			// A blocked URL costs no request unless robots.txt has opened it.
			return take(visit.Queue, visit.Key)
		case !r.Time.IsZero() && r.Method == "":
			score := staleness(now.Sub(r.Time), now.Sub(cmp.Or(f.Since, r.Time)), f.Changes)
			if stalest = append(stalest, candidate{visit.Queue, visit.Key, score}); len(stalest)/2 > others {
				trim()
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	trim()
	for _, c := range stalest {
		if err := take(c.queue, c.key); err != nil {
			return err
		}
	}
	return nil
}

// readDates returns the dates that a sitemap or a feed gives. A partial refresh revisits the URLs whose dates are new.
func (d *Detector) readDates(ctx context.Context, pass *process.Pass, old facts) (links, error) {
	if pass.Dates == nil {
		return nil, nil
	}
	known := slices.Collect(old.Dates.all())
	var dates []id
	for url, date := range pass.Dates {
		dated := idOf(url) ^ id(xxhash.Sum64String(date))
		dates = append(dates, dated)
		if _, isKnown := slices.BinarySearch(known, dated); d.IsPartial && !isKnown {
			if err := pass.Revisit(ctx, url); err != nil {
				return nil, err
			}
		}
	}
	return newLinks(dates), nil
}
