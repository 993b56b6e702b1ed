package robots_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/robots"
)

var (
	noon   = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	closed = []byte("User-agent: *\nDisallow: /\n")
)

func TestWhatEachStatusMeans(t *testing.T) {
	for status, want := range map[int]string{
		200: "blocked", 302: "allowed", 401: "allowed", 404: "allowed",
		206: "later", 304: "later", 407: "later", 408: "later", 429: "later", 500: "later",
	} {
		d, got := robots.Download{Origin: "http://x.test"}, "later"
		d.Answer(noon, status, "", closed)
		if d.Copy != nil {
			got, _, _ = strings.Cut(d.Copy.For(agent(t, "own")).Check("/").String(), " ")
		}
		if got != want {
			t.Errorf("%d means %s, want %s", status, got, want)
		}
	}
}

func TestFiveTries(t *testing.T) {
	d, now := robots.Download{Origin: "http://x.test"}, noon
	var waits []time.Duration
	for !d.GaveUp() {
		d.Fail(now, "down")
		if d.Due(now) {
			t.Fatal("the next try is due at once")
		}
		waits, now = append(waits, d.Retry.Sub(now)/time.Second), d.Retry
	}
	if want := []time.Duration{1, 2, 4, 8, 60}; !slices.Equal(waits, want) {
		t.Errorf("waits of %d seconds, want %d", waits, want)
	}
}

func TestARedirectLoopMeansNoRules(t *testing.T) {
	for name, location := range map[string]func(int) string{
		"loop":    func(int) string { return "http://x.test/robots.txt" },
		"endless": func(hop int) string { return fmt.Sprint("http://x.test/", hop) },
	} {
		d := robots.Download{Origin: "http://x.test"}
		for hop := 0; d.Due(noon) && hop <= 10; hop++ {
			d.Answer(noon, 301, location(hop), closed)
		}
		if d.Copy == nil || !d.Copy.For(agent(t, "own")).Check("/").Allowed {
			t.Errorf("%s: %+v", name, d)
		}
	}
}

func TestAFailedRereadKeepsTheLastCopy(t *testing.T) {
	d := robots.Download{Origin: "http://x.test"}
	d.Answer(noon, 200, "", closed)
	nextDay := noon.Add(24 * time.Hour)
	if d.Due(nextDay.Add(-time.Second)) || !d.Due(nextDay) {
		t.Fatalf("the copy expires at %s", d.Copy.Expires)
	}
	d.Answer(nextDay, 503, "", nil)
	if d.Due(nextDay) || !d.Due(nextDay.Add(time.Hour)) || d.Copy.For(agent(t, "own")).Check("/").Allowed {
		t.Errorf("after the failure: %+v", d)
	}
}
