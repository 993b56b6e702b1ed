package crawler_test

import (
	"context"
	"fmt"
	"net/netip"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
)

// tenants returns the home pages of that many names, and the one address that they share.
func tenants(n int) (seeds []string, resolve map[string]netip.Addr) {
	resolve = map[string]netip.Addr{}
	for i := range n {
		seeds = append(seeds, fmt.Sprintf("http://shop%d.test/", i))
		resolve[fmt.Sprintf("shop%d.test:80", i)] = netip.MustParseAddr("192.0.2.1")
	}
	return seeds, resolve
}

// keptAddressPace checks from the servers' side that the requests to each address began a gap apart.
func keptAddressPace(t *testing.T, w *web, resolve map[string]netip.Addr, gap time.Duration) {
	t.Helper()
	last := map[netip.Addr]*hit{}
	for _, h := range w.hits {
		ip := resolve[hostOf(h)+":80"]
		if previous := last[ip]; ip.IsValid() && previous != nil && h.start.Sub(previous.start) < gap {
			t.Errorf("%s came %s after %s, want %s", h.url, h.start.Sub(previous.start), previous.url, gap)
		}
		last[ip] = h
	}
}

// plainStore has none of the optional interfaces.
type plainStore struct{ frontier.Store }

func TestAddressPace(t *testing.T) {
	for name, store := range map[string]frontier.Store{
		"a store that lends addresses": &frontier.Memory{}, "any store": plainStore{&frontier.Memory{}},
	} {
		virtual(t, "holds for every request, and is shared fairly, with "+name, func(t *testing.T) {
			seeds, resolve := tenants(5)
			w := newWeb(nil)
			for _, seed := range seeds {
				w.routes[seed], w.routes[seed+"old"] = html(`<a href=/old></a><a href=/1></a><img src=/i.png>`), moved("/new")
			}
			r := w.crawl(t, crawler.Crawler{Store: store, Resolve: resolve, AddressDelay: time.Second, Assets: true, PerHost: 4}, seeds...)
			keptAddressPace(t, w, resolve, time.Second)
			served := map[string]int{}
			for i, h := range w.hits {
				served[hostOf(h)]++
				if served[hostOf(h)] > i/len(seeds)+2 {
					t.Errorf("request %d is number %d of its host", i, served[hostOf(h)])
				}
			}
			if took := time.Since(w.hits[0].start); len(w.hits) != 30 || took > 32*time.Second || r.AddressWaits == 0 {
				t.Errorf("%d requests in %s; %+v", len(w.hits), took, r.Summary)
			}
		})
	}
	virtual(t, "is a tenth of the delay, and holds up no other address", func(t *testing.T) {
		seeds, resolve := tenants(50)
		w := newWeb(map[string]route{"/": links("/1")})
		w.crawl(t, crawler.Crawler{Resolve: resolve, Delay: time.Second, Workers: 1}, append(seeds, site)...)
		keptAddressPace(t, w, resolve, 100*time.Millisecond)
		for _, h := range w.hits {
			if at := h.start.Sub(w.hits[0].start); h.url == site+"/1" && at > 2100*time.Millisecond {
				t.Errorf("the other address had its last request after %s", at)
			}
		}
	})
	virtual(t, "outlasts the run, and progress names it", func(t *testing.T) {
		seeds, resolve := tenants(2)
		w, store := newWeb(nil), &frontier.Memory{}
		w.crawl(t, crawler.Crawler{Store: store, Resolve: resolve, AddressDelay: time.Minute, MaxPages: 1}, seeds...)
		var why string
		w.crawl(t, crawler.Crawler{Store: store, Resolve: resolve, OnProgress: func(_ context.Context, p crawler.Progress) error {
			if p.Waiting != nil {
				why = p.Waiting.Why
			}
			return nil
		}}, seeds...)
		keptAddressPace(t, w, resolve, time.Minute)
		if len(w.hits) != 4 || !strings.Contains(why, "192.0.2.1") || !strings.Contains(why, "every 1m0s") {
			t.Errorf("%d requests, and the wait was: %s", len(w.hits), why)
		}
	})
}

// A timer of a host's own would need a goroutine to wait for it.
func TestTenThousandNamesOnOneAddressWaitInTheStore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		seeds, resolve := tenants(10_000)
		w, before, waiting := newWeb(nil), runtime.NumGoroutine(), make(chan int, 1)
		time.AfterFunc(5*time.Second+time.Millisecond, func() { waiting <- runtime.NumGoroutine() - before })
		r := w.crawl(t, crawler.Crawler{Resolve: resolve, Delay: time.Second, MaxTime: 10 * time.Second}, seeds...)
		keptAddressPace(t, w, resolve, 100*time.Millisecond)
		if goroutines := <-waiting; goroutines > 20 || len(w.hits) < 90 || r.Parked != nil {
			t.Errorf("%d goroutines, %d requests, parked: %v", goroutines, len(w.hits), r.Parked)
		}
	})
}
