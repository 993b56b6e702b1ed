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

// Staleness is a page's age times the square root of its smoothed rate of change.
// The page was last visited age ago, and has shown that many changes since it was first visited, lifetime ago.
func Staleness(age, lifetime time.Duration, changes int) float64 {
	return age.Seconds() * math.Sqrt((float64(changes)+priorChanges)/max(lifetime, time.Millisecond).Seconds())
}

// A Candidate is a stored URL that a partial refresh visits.
type Candidate struct {
	Key, Queue string
	staleness  float64
}

// Choose yields what a partial refresh begins with: the seeds, sitemaps and feeds, and that many of the stalest other URLs.
// Its memory grows with that number, and not with the crawl.
func Choose(visits iter.Seq2[*process.Visit, error], others int) iter.Seq2[Candidate, error] {
	return func(yield func(Candidate, error) bool) {
		now := time.Now()
		var stalest []Candidate
		trim := func() {
			slices.SortStableFunc(stalest, func(a, b Candidate) int { return cmp.Compare(b.staleness, a.staleness) })
			stalest = stalest[:min(len(stalest), others)]
		}
		for visit, err := range visits {
			var f facts
			if err == nil {
				f, err = factsOf(visit)
			}
			if err != nil {
				yield(Candidate{}, err)
				return
			}
			r, candidate := &visit.Record, Candidate{Key: visit.Key, Queue: visit.Queue}
			switch {
			case isRoot(r) || r.Depth == 0 && !r.Unlinked || f.IsWanted || r.Outcome == process.Blocked:
				// A blocked URL costs no request unless robots.txt has opened it.
				if !yield(candidate, nil) {
					return
				}
			case !r.Time.IsZero() && r.Method == "":
				candidate.staleness = Staleness(now.Sub(r.Time), now.Sub(cmp.Or(f.Since, r.Time)), f.Changes)
				if stalest = append(stalest, candidate); len(stalest)/2 > others {
					trim()
				}
			}
		}
		trim()
		for _, candidate := range stalest {
			if !yield(candidate, nil) {
				return
			}
		}
	}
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
