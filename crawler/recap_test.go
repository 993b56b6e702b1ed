package crawler_test

import (
	"context"
	"iter"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
)

// A busyStore has another process at work, and takes a second to read each record.
type busyStore struct{ frontier.Memory }

func (s *busyStore) Queues(ctx context.Context) iter.Seq2[frontier.Queue, error] {
	return func(yield func(frontier.Queue, error) bool) {
		for queue, err := range s.Memory.Queues(ctx) {
			queue.Holder = "another"
			if !yield(queue, err) {
				return
			}
		}
	}
}

func (s *busyStore) Records(ctx context.Context, filter frontier.Filter) iter.Seq2[frontier.Record, error] {
	return func(yield func(frontier.Record, error) bool) {
		// The read begins late enough to meet the records of the process that reads.
		time.Sleep(time.Second)
		for record, err := range s.Memory.Records(ctx, filter) {
			time.Sleep(time.Second)
			if !yield(record, err) {
				return
			}
		}
	}
}

func TestJoiningAFleet(t *testing.T) {
	for name, alongside := range map[string]bool{"fetches at once": true, "or recaps first": false} {
		virtual(t, name, func(t *testing.T) {
			w, store := newWeb(map[string]route{"/": links(series("/%d", 19)...)}), &busyStore{}
			w.crawl(t, crawler.Crawler{Store: store, MaxPages: 10})

			w.hits = nil
			var last crawler.Progress
			began := time.Now()
			r := w.crawl(t,
				crawler.Crawler{Store: store, RecapAlongside: alongside, OnProgress: func(_ context.Context, p crawler.Progress) error {
					last = p
					return nil
				}})
			if waited := w.hits[0].start.Sub(began); (waited < time.Second) != alongside {
				t.Errorf("the first request came after %s", waited)
			}
			if len(r.records) != 20 || r.Fetched != 20 || last.Earlier != 10 {
				t.Errorf("%d records; %+v; %+v", len(r.records), r.Summary, last)
			}
		})
	}
}
