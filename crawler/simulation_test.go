package crawler_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/frontier/sqlite"
)

const (
	simulatedHosts, simulatedPages            = 8, 12
	simulatedDelay                            = 200 * time.Millisecond
	simulatedAddresses, simulatedAddressDelay = 3, 400 * time.Millisecond
)

// A world is a random web, and what a faultless crawl of it would find.
type world struct {
	*web
	seeds  []string
	delays map[string]time.Duration
	// rules has for each host the URL that finally serves its robots.txt.
	rules map[string]string
	leads map[string][]string
	// addresses are fewer than the hosts.
	addresses map[string]netip.Addr
}

func newWorld(random *rand.Rand) *world {
	w := &world{web: newWeb(nil), delays: map[string]time.Duration{}, rules: map[string]string{}, leads: map[string][]string{}}
	w.addresses = map[string]netip.Addr{}
	host := func(i int) string { return fmt.Sprintf("h%d.test", i) }
	anyPage := func() string {
		folder := []string{"/", "/", "/", "/shed/"}[random.IntN(4)]
		return fmt.Sprint("http://", host(random.IntN(simulatedHosts)), folder, random.IntN(simulatedPages))
	}
	// The web's mutex guards random while the crawl runs.
	flaky := func(sound route) route {
		return func(r *http.Request) answer {
			a := sound(r)
			switch random.IntN(25) {
			case 0:
				a = answer{err: io.ErrUnexpectedEOF}
			case 1:
				a = answer{status: 500}
			case 2:
				a = status(429, "Retry-After", strconv.Itoa(1+random.IntN(20)))(r)
			}
			a.takes = time.Duration(random.IntN(900)) * time.Millisecond
			return a
		}
	}
	for i := range simulatedHosts {
		origin := "http://" + host(i)
		w.addresses[host(i)+":80"] = netip.AddrFrom4([4]byte{192, 0, 2, byte(random.IntN(simulatedAddresses))})
		w.seeds, w.delays[host(i)] = append(w.seeds, origin+"/0"), time.Duration(random.IntN(4))*time.Second
		w.rules[host(i)] = origin + "/robots.txt"
		if random.IntN(3) == 0 {
			w.rules[host(i)] = fmt.Sprint("http://", host(random.IntN(simulatedHosts)), "/rules-of-", i)
			w.routes[origin+"/robots.txt"] = flaky(moved(w.rules[host(i)]))
		}
		w.routes[w.rules[host(i)]] = flaky(text(fmt.Sprintf("%sCrawl-delay: %g\n", shed, w.delays[host(i)].Seconds())))
		for n := range simulatedPages {
			page := fmt.Sprint(origin, "/", n)
			w.leads[page] = []string{anyPage()}
			if n > 0 && random.IntN(5) == 0 {
				w.routes[page] = flaky(status(301+random.IntN(2), "Location", w.leads[page][0]))
				continue
			}
			w.leads[page] = append(w.leads[page], anyPage(), anyPage(), anyPage())
			w.routes[page] = flaky(links(w.leads[page]...))
		}
	}
	return w
}

func (w *world) reachable() map[string]bool {
	found := map[string]bool{}
	var visit func(urls []string)
	visit = func(urls []string) {
		for _, url := range urls {
			if !found[url] {
				found[url] = true
				visit(w.leads[url])
			}
		}
	}
	visit(w.seeds)
	return found
}

func hostOf(h *hit) string {
	u, _ := url.Parse(h.url)
	return u.Hostname()
}

// keptPace checks from the servers' side that each request came a whole gap, and any Retry-After, after the reply before it.
func keptPace(t *testing.T, w *web, gapAfter func(host string, previous *hit) time.Duration) {
	t.Helper()
	last := map[string]*hit{}
	for _, h := range w.hits {
		host := hostOf(h)
		if previous := last[host]; previous != nil {
			gap := gapAfter(host, previous)
			if seconds, _ := strconv.Atoi(previous.answer.header.Get("Retry-After")); previous.answer.err == nil {
				gap = max(gap, time.Duration(seconds)*time.Second)
			}
			if got := h.start.Sub(previous.end); got < gap {
				t.Errorf("%s came %s after %s, want %s", h.url, got, previous.url, gap)
			}
		}
		last[host] = h
	}
}

func (w *world) checkManners(t *testing.T) {
	keptAddressPace(t, w.web, w.addresses, simulatedAddressDelay)
	// learnt is when each host's rules first reached the crawler.
	learnt := map[string]time.Time{}
	for _, h := range w.hits {
		for host, url := range w.rules {
			if _, known := learnt[host]; !known && h.url == url && h.answer.err == nil && h.answer.body != "" {
				learnt[host] = h.end
			}
		}
	}
	// A delay binds from the host's first page, or from a reply of its own that holds the rules.
	bound := map[string]bool{}
	keptPace(t, w.web, func(host string, previous *hit) time.Duration {
		bound[host] = bound[host] || w.leads[previous.url] != nil || previous.url == w.rules[host] && previous.end.Equal(learnt[host])
		if bound[host] {
			return max(simulatedDelay, w.delays[host])
		}
		return simulatedDelay
	})
	for _, h := range w.hits {
		since, known := learnt[hostOf(h)]
		if strings.Contains(h.url, "/shed") || w.leads[h.url] != nil && (!known || h.start.Before(since)) {
			t.Errorf("%s was requested against the rules, or before them", h.url)
		}
	}
}

// A mortalStore stops saving at the moment that its process is killed.
type mortalStore struct {
	frontier.Store
	dead atomic.Bool
}

var errKilled = errors.New("killed")

func (s *mortalStore) Commit(ctx context.Context, updates []frontier.Update) (frontier.Receipt, error) {
	if s.dead.Load() {
		return frontier.Receipt{}, errKilled
	}
	return s.Store.Commit(ctx, updates)
}

func (s *mortalStore) Lease(ctx context.Context, ask frontier.Ask) (frontier.Offer, error) {
	if s.dead.Load() {
		return frontier.Offer{}, errKilled
	}
	return s.Store.Lease(ctx, ask)
}

// live runs one process, which is killed after its lifetime.
func (w *world) live(t *testing.T, store frontier.Store, lifetime time.Duration) result {
	ctx, kill := context.WithCancel(t.Context())
	defer kill()
	mortal := &mortalStore{Store: store}
	// Replies come at whole milliseconds, so a kill never falls between one and its commit.
	defer time.AfterFunc(lifetime+time.Millisecond/3, func() {
		mortal.dead.Store(true)
		kill()
	}).Stop()
	r := w.crawlUntil(ctx, t, crawler.Crawler{
		Store: mortal, Delay: simulatedDelay, AddressDelay: simulatedAddressDelay, Resolve: w.addresses,
		Workers: 4, PerHost: 2, Lease: 3 * time.Second,
	}, w.seeds...)
	if r.err != nil && !mortal.dead.Load() && !errors.Is(r.err, crawler.ErrNothingFetched) {
		t.Error(r.err)
	}
	return r
}

// finish runs until no passing failure is left, and checks that no URL was lost.
func (w *world) finish(t *testing.T, run func(time.Duration) result) {
	var r result
	for range 4 {
		r = run(time.Hour)
	}
	want := w.reachable()
	for url := range want {
		if record, ok := r.records[url]; !ok || record.Outcome == crawler.Failed && !strings.Contains(record.Reason, "loop") {
			t.Errorf("%s was lost: %+v", url, record)
		}
	}
	if len(r.records) != len(want) || r.Queued != 0 || r.Blocked == 0 {
		t.Errorf("%d records, want %d; %+v", len(r.records), len(want), r.Summary)
	}
	w.checkManners(t)
}

func TestSimulation(t *testing.T) {
	for seed := range uint64(3) {
		virtual(t, fmt.Sprint("one process with a file/", seed), func(t *testing.T) {
			w, lifetimes := newWorld(rand.New(rand.NewPCG(seed, 1))), rand.New(rand.NewPCG(seed, 2))
			path := filepath.Join(t.TempDir(), "state.db")
			run := func(lifetime time.Duration) result {
				store, err := sqlite.Open(path)
				if err != nil {
					t.Fatal(err)
				}
				defer store.Close()
				return w.live(t, store, lifetime)
			}
			for range 8 {
				run(time.Duration(lifetimes.IntN(9000)) * time.Millisecond)
			}
			w.finish(t, run)
		})
	}
	for seed := range uint64(12) {
		virtual(t, fmt.Sprint("a fleet/", seed), func(t *testing.T) {
			w, store := newWorld(rand.New(rand.NewPCG(seed, 3))), &frontier.Memory{}
			w.fleet = true
			var machines sync.WaitGroup
			for machine := range uint64(3) {
				machines.Go(func() {
					for lifetimes := rand.New(rand.NewPCG(seed, machine)); lifetimes.IntN(8) > 0; {
						w.live(t, store, time.Duration(lifetimes.IntN(9000))*time.Millisecond)
					}
				})
			}
			machines.Wait()
			w.finish(t, func(lifetime time.Duration) result { return w.live(t, store, lifetime) })
		})
	}
}
