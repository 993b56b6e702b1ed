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

// A slowStore takes a millisecond to read each record.
type slowStore struct{ frontier.Memory }

func (s *slowStore) Records(ctx context.Context, filter frontier.Filter) iter.Seq2[frontier.Record, error] {
	return func(yield func(frontier.Record, error) bool) {
		for record, err := range s.Memory.Records(ctx, filter) {
			time.Sleep(time.Millisecond)
			if !yield(record, err) {
				return
			}
		}
	}
}

func TestALargeCrawlGoesOnAtOnce(t *testing.T) {
	virtual(t, "with and without OnRecap", func(t *testing.T) {
		const earlier = 15_000
		w, store := newWeb(map[string]route{"/": links(series("/%d", 19)...)}), &slowStore{}
		w.crawl(t, crawler.Crawler{Store: store, MaxPages: 1})
		var updates []frontier.Update
		for _, path := range series("/old/%d", earlier) {
			entry := frontier.Entry{Key: site + path, Host: "a.test"}
			record := frontier.Record{Outcome: "fetched", Data: []byte(`{"url":"` + entry.Key + `","outcome":"fetched"}`)}
			updates = append(updates,
				frontier.Update{Found: []frontier.Entry{entry}}, frontier.Update{Done: []frontier.Finish{{Entry: entry, Record: record}}})
		}
		if _, err := store.Commit(t.Context(), updates); err != nil {
			t.Fatal(err)
		}

		began := time.Now()
		c := crawler.Crawler{Store: store, Transport: w, Delay: -1, MaxPages: 4}
		summary, err := c.Run(t.Context())
		if took := time.Since(began); err != nil || summary.Fetched != earlier+5 || took >= earlier*time.Millisecond {
			t.Fatalf("a run that wants no records ended after %s with %+v, %v", took, summary, err)
		}

		w.hits, began = nil, time.Now()
		r := w.crawl(t, crawler.Crawler{Store: store, RecapAlongside: true})
		if waited := w.hits[0].start.Sub(began); waited > time.Second || len(r.records) != earlier+20 || r.Fetched != earlier+20 {
			t.Errorf("the first request came after %s; %d records; %+v", waited, len(r.records), r.Summary)
		}
	})
}
