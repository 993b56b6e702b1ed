package pace

import (
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mannerbot/mannerbot/internal/stored"
)

// exchange waits for the host, makes a request that takes so long, and returns the wait that follows.
func exchange(t *testing.T, h *Host, took time.Duration, status int, header ...string) time.Duration {
	t.Helper()
	time.Sleep(time.Until(h.State().NotBefore))
	if !h.Start() {
		t.Fatal("the host is not due at its time")
	}
	response := &http.Response{StatusCode: status, Header: http.Header{}}
	for pair := range slices.Chunk(header, 2) {
		response.Header.Set(pair[0], pair[1])
	}
	h.End(took, response)
	return time.Until(h.State().NotBefore)
}

func TestAFailingOrSlowHostGetsMoreTimeAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := NewHost(NewPolicy(0, 0, 0), stored.Pace{})
		var got []time.Duration
		for _, status := range []int{200, 503, 500, 429, 200, 404, 200, 200} {
			got = append(got, exchange(t, h, 0, status)/time.Second)
		}
		got = append(got, exchange(t, h, 5*time.Second, 200)/time.Second)
		if want := []time.Duration{1, 2, 4, 8, 4, 2, 1, 1, 5}; !slices.Equal(got, want) {
			t.Errorf("waits of %d seconds, want %d", got, want)
		}
	})
}

func TestWithoutADelayOnlyTheSiteCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := NewHost(NewPolicy(-1, 2, 0), stored.Pace{})
		if wait := exchange(t, h, time.Minute, 503); wait != 0 {
			t.Errorf("a slow failure brings a wait of %s", wait)
		}
		slowClock := time.Now().Add(-time.Hour)
		for want, header := range map[time.Duration][]string{
			7 * time.Second: {"Retry-After", "7"},
			9 * time.Second: {
				"Retry-After", slowClock.Add(9 * time.Second).UTC().Format(http.TimeFormat),
				"Date", slowClock.UTC().Format(http.TimeFormat),
			},
			8 * time.Second: {"Retry-After", "2, 8"},
			time.Minute:     {"Retry-After", slowClock.UTC().Format(http.TimeFormat) + ", 60"},
			0:               {"Retry-After", "-3"},
			longestWait:     {"Retry-After", "99999999999999999999"},
		} {
			if wait := exchange(t, h, 0, 429, header...); wait != want {
				t.Errorf("%q brings a wait of %s, want %s", header, wait, want)
			}
		}
	})
}

func TestADelayCountsFromTheReplyThatBroughtIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := NewHost(NewPolicy(0, 0, 0), stored.Pace{})
		exchange(t, h, 0, 200)
		h.Ask("one port", 10*time.Second)
		h.Ask("another port", 0)
		if wait := time.Until(h.State().NotBefore); wait != 10*time.Second {
			t.Errorf("the wait is %s", wait)
		}
	})
}

func TestRequestsOverlapOnlyWithoutAGap(t *testing.T) {
	for delay, want := range map[time.Duration]int{-1: 3, time.Millisecond: 1} {
		h, started := NewHost(NewPolicy(delay, 3, 0), stored.Pace{}), 0
		for started < 9 && h.Start() {
			started++
		}
		if started != want {
			t.Errorf("with a delay of %s, %d requests overlap", delay, started)
		}
	}
}
