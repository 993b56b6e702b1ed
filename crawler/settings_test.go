package crawler_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gocolly/colly/v2"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/extract"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/cookies"
)

func TestASecretMustBeGivenAgain(t *testing.T) {
	for field, first := range map[string]crawler.Crawler{
		"Jar":     {Jar: cookies.NewJar()},
		"Header":  {Header: http.Header{"x-key": {"hunter2"}}},
		"Login":   {Login: func(context.Context, *http.Client) error { return nil }},
		"Resolve": {Resolve: map[string]netip.Addr{"a.test:80": netip.MustParseAddr("192.0.2.1")}},
	} {
		virtual(t, field, func(t *testing.T) {
			w := newWeb(nil)
			first.Store = &frontier.Memory{}
			w.crawl(t, first)
			w.hits = nil
			later := crawler.Crawler{Store: first.Store, Refresh: true}
			missing, ok := errors.AsType[*crawler.MissingError](w.crawl(t, later).err)
			if !ok || !slices.Equal(missing.Fields, []string{field}) || w.hits != nil {
				t.Errorf("after %d requests, missing is %v", len(w.hits), missing)
			}
			later.Unset = []string{field}
			if r := w.crawl(t, later); r.err != nil {
				t.Error(r.err)
			}
			if job, _ := first.Store.Job(t.Context(), 0); bytes.Contains(bytes.Join(job, nil), []byte("hunter2")) {
				t.Errorf("the job is %s", job)
			}
		})
	}
}

func TestAKeptSetting(t *testing.T) {
	virtual(t, "holds until a run replaces it, which says so", func(t *testing.T) {
		var log bytes.Buffer
		w := newWeb(map[string]route{"/": html("<img src=/a.png>" + strings.Repeat("long ", 100))})
		c := crawler.Crawler{Store: &frontier.Memory{}, Refresh: true, Logger: slog.New(slog.NewTextHandler(&log, nil))}
		first := c
		first.MaxBytes, first.Assets = 100, true
		w.crawl(t, first)
		w.crawl(t, c).is(t, "/", crawler.Skipped, "too large")
		if log.Len() > 0 {
			t.Errorf("it has logged %s", &log)
		}
		w.hits, c.MaxBytes, c.Unset = nil, 1000, []string{"Assets"}
		w.crawl(t, c)
		w.saw(t, "/robots.txt /")
		if !strings.Contains(log.String(), "Field:MaxBytes Old:100 New:1000") || !strings.Contains(log.String(), "Field:Assets") {
			t.Errorf("it has logged %s", &log)
		}
	})
}

func TestAProcessor(t *testing.T) {
	counter := func(word string) *crawler.Processor {
		return &crawler.Processor{Name: "count", Settings: &word, Run: func(_ context.Context, pass *crawler.Pass) error {
			pass.Record.Set("count", bytes.Count(pass.Body, []byte(word)))
			return nil
		}}
	}
	unmodified := func(r *http.Request) answer {
		if r.Header.Get("If-None-Match") != "" {
			return answer{status: http.StatusNotModified}
		}
		return html("<h1>leek leek bean</h1><a href=/hidden></a>", "ETag", `"1"`)(r)
	}
	virtual(t, "keeps its settings, and new ones read every page again", func(t *testing.T) {
		w := newWeb(map[string]route{"/": unmodified, "/hidden": html("<meta name=robots content=noindex>leek")})
		c := crawler.Crawler{Store: &frontier.Memory{}, Text: crawler.PlainText, Processors: []*crawler.Processor{counter("leek")}}
		if r := w.crawl(t, c); r.records["/"].Fields["count"] != 2 || r.records["/hidden"].Fields != nil {
			t.Errorf("the records are %+v", r.records)
		}
		c.Processors = []*crawler.Processor{counter("")}
		if got := w.refresh(t, c); got.Fields["count"] != 2.0 || got.Change != crawler.Unchanged {
			t.Errorf("with no setting it is %s, with %v", got.Change, got.Fields)
		}
		c.Processors = []*crawler.Processor{counter("bean")}
		if got := w.refresh(t, c); got.Fields["count"] != 1 || got.Change != crawler.Changed {
			t.Errorf("with another it is %s, with %v", got.Change, got.Fields)
		}
		c.Processors = nil
		if r := w.crawl(t, c); !errors.Is(r.err, crawler.ErrSettings) || !strings.Contains(r.err.Error(), `"count"`) {
			t.Errorf("without it the error is %v", r.err)
		}
		c.Unset = []string{"count"}
		if got := w.refresh(t, c); got.Fields != nil {
			t.Errorf("once it is taken out, the fields are %v", got.Fields)
		}
	})
	virtual(t, "for fields goes on in a run that does not name it", func(t *testing.T) {
		w, store := newWeb(map[string]route{"/": unmodified}), &frontier.Memory{}
		w.crawl(t, crawler.Crawler{Store: store, Processors: []*crawler.Processor{extract.Selection{Fields: []string{"h=h1"}}.Processor(nil)}})
		if got := w.refresh(t, crawler.Crawler{Store: store, Inspect: true}); got.Fields["h"] != "leek leek bean" {
			t.Errorf("the fields are %v", got.Fields)
		}
	})
}

func TestAFieldComesBackExactly(t *testing.T) {
	virtual(t, "and is a float64 where that can hold it", func(t *testing.T) {
		c := crawler.Crawler{Store: &frontier.Memory{}, OnPage: func(_ context.Context, page *crawler.Page) error {
			page.Set("numbers", []any{int64(9007199254740993), 0.1, 12})
			return nil
		}}
		w := newWeb(nil)
		w.crawl(t, c)
		got, _ := w.crawl(t, c).records["/"].Fields["numbers"].([]any)
		if !slices.Equal(got, []any{json.Number("9007199254740993"), 0.1, 12.0}) {
			t.Errorf("got %#v", got)
		}
	})
}

func TestAPostLeavesAtMostOnce(t *testing.T) {
	post := queues{"/": {{URL: "/order", Body: []byte("leeks")}}}
	runOnEachStore(t, storeTests{"when the run is cancelled as it is sent": func(t *testing.T, store frontier.Store) {
		ctx, cancel := context.WithCancel(t.Context())
		b := newBotTest(store, map[string]route{"/order": func(*http.Request) answer {
			cancel()
			return answer{takes: time.Minute}
		}}, post)
		b.headers = []string{"Content-Type"}
		if _, err := b.Run(ctx, site); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		for range 2 {
			b.mustRun(t)
			b.ended(t, "/order", crawler.Failed, "outcome is unknown")
			b.Refresh = true
		}
		b.sent.has(t, "GET /", "POST /order leeks", "GET /")
	}})
	virtual(t, "but does leave if it had only been waiting", func(t *testing.T) {
		b := newBotTest(&frontier.Memory{}, nil, post)
		b.Rate, b.MaxTime = 0.1, 15*time.Second
		b.mustRun(t, site)
		b.sent.has(t, "GET /")
		b.mustRun(t)
		b.sent.has(t, "POST /order leeks")
	})
}

func TestACollectorsContextEndsTheRun(t *testing.T) {
	virtual(t, "with its error", func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		b := newCollyTest(&frontier.Memory{}, map[string]route{"/": answer{takes: 5 * time.Second}.route()}, colly.StdlibContext(ctx))
		if summary, err := b.Run(t.Context(), site); !errors.Is(err, context.DeadlineExceeded) || summary.Queued != 1 {
			t.Errorf("%v, with %+v", err, summary)
		}
	})
}
