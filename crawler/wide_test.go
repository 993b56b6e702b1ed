package crawler_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/frontier/sqlite"
)

// patientWeb is any number of hosts that each ask for nine minutes between requests.
type patientWeb struct{ requests atomic.Int64 }

func (w *patientWeb) RoundTrip(*http.Request) (*http.Response, error) {
	w.requests.Add(1)
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(shed + "Crawl-delay: 540\n"))}, nil
}

// whileAllWait reads the robots.txt of many hosts, and then says what the waiting crawl adds to the process.
func whileAllWait(t testing.TB, store frontier.Store, hosts int) (goroutines int, heapMiB float64) {
	seeds := make([]string, hosts)
	for i := range seeds {
		seeds[i] = fmt.Sprintf("http://h%d.test/", i)
	}
	var w patientWeb
	before := runtime.NumGoroutine()
	c := crawler.Crawler{Store: store, Transport: &w, OnProgress: func(_ context.Context, p crawler.Progress) error {
		if p.Waiting == nil || w.requests.Load() < int64(hosts) {
			return nil
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		goroutines, heapMiB = runtime.NumGoroutine()-before, float64(memory.HeapAlloc)/(1<<20)
		return crawler.ErrStop
	}}
	if summary, err := c.Run(t.Context(), seeds...); err != nil || summary.Queued != hosts {
		t.Fatalf("%+v, %v", summary, err)
	}
	return goroutines, heapMiB
}

func TestAWaitingHostCostsNoGoroutine(t *testing.T) {
	if goroutines, _ := whileAllWait(t, &frontier.Memory{}, 1000); goroutines > 5 {
		t.Errorf("1000 waiting hosts take %d goroutines", goroutines)
	}
}

func BenchmarkWideCrawl(b *testing.B) {
	for b.Loop() {
		store, err := sqlite.Open(filepath.Join(b.TempDir(), "state.db"))
		if err != nil {
			b.Fatal(err)
		}
		goroutines, heapMiB := whileAllWait(b, store, 100_000)
		b.ReportMetric(float64(goroutines), "goroutines")
		b.ReportMetric(heapMiB, "heap-MiB")
		if err := store.Close(); err != nil {
			b.Fatal(err)
		}
	}
}
