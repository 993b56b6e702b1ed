package main

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestMetricsAreOnLoopbackByDefault(t *testing.T) {
	for given, want := range map[string]string{
		"9090": "127.0.0.1:9090", ":9090": "127.0.0.1:9090", "0.0.0.0:9090": "0.0.0.0:9090", "[::1]:9090": "[::1]:9090",
	} {
		if got := loopbackByDefault(given); got != want {
			t.Errorf("%s means %s, want %s", given, got, want)
		}
	}
}

func TestMetricsOnABusyPortStartNoCrawl(t *testing.T) {
	t.Parallel()
	w := newFleetWeb(t, filepath.Join(t.TempDir(), "state.db"), func(string) fleetSite { return fleetSite{} })
	_, said := runInProcess(t, 2, "crawl", w.proxy, "--state", w.state, "--metrics", strings.TrimPrefix(w.proxy, "http://"))
	if _, err := os.Stat(w.state); err == nil || !strings.Contains(said, "--metrics takes a free port") || len(w.seen()) > 0 {
		t.Errorf("it made a state or a request, or said %q", said)
	}
}

func TestMetricsOfARunningCrawl(t *testing.T) {
	t.Parallel()
	// The second site keeps the crawl waiting, until its first page ends it.
	w := newFleetWeb(t, "", func(host string) fleetSite {
		if host == "slow.test" {
			return fleetSite{delay: 3 * time.Second}
		}
		return fleetSite{pages: 2}
	})
	log, stderr := io.Pipe()
	ended := make(chan int, 1)
	go func() {
		defer stderr.Close()
		ended <- run([]string{
			"crawl", "http://quick.test/", "http://slow.test/", "--proxy", w.proxy, "--delay", "0s", "--metrics", "0",
			"--log-format", "json",
		},
			strings.NewReader(""), io.Discard, stderr)
	}()
	var first struct{ URL string }
	if err := json.NewDecoder(log).Decode(&first); err != nil || !strings.HasPrefix(first.URL, "http://127.0.0.1:") {
		t.Fatalf("the metrics are at %q: %v", first.URL, err)
	}
	go io.Copy(io.Discard, log) //nolint:errcheck // It ends with the crawl.

	want := []string{
		`mannerbot_urls_total{outcome="fetched"} 3`, `mannerbot_urls_total{outcome="blocked"} 1`,
		`mannerbot_urls_total{outcome="failed"} 0`,
		`mannerbot_replies_total{class="2xx"} 3`, "mannerbot_request_seconds_count 3", "mannerbot_queued_urls 1",
		"mannerbot_active_hosts 0",
	}
	for text, complete := "", false; !complete; time.Sleep(20 * time.Millisecond) {
		reply, err := http.Get(first.URL)
		if err != nil {
			t.Fatalf("%v; the last metrics were:\n%s", err, text)
		}
		body, err := io.ReadAll(reply.Body)
		reply.Body.Close()
		text = string(body)
		if err != nil || strings.Contains(text, "quick.test") {
			t.Fatalf("%v, or a host is named:\n%s", err, text)
		}
		complete = !strings.Contains(text, "\nmannerbot_wait_seconds 0\n") &&
			!strings.Contains(text, "\nmannerbot_waited_seconds_total 0\n")
		for _, line := range want {
			complete = complete && strings.Contains(text, "\n"+line+"\n")
		}
	}
	if status := <-ended; status != 0 {
		t.Errorf("the crawl ended with %d", status)
	}
}
