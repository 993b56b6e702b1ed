//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/pgtest"
)

const (
	fleetLease = 2 * time.Second
	// unpaced has no delay, so only its lease can keep a process from going on with it. A lease covers all its pages.
	unpaced, paced = "unpaced.test", "site-0.test"
)

var fleetHosts = append(numberedHosts(4), unpaced)

func fleetSiteOf(host string) fleetSite {
	if host == unpaced {
		return fleetSite{pages: 60, latency: 50 * time.Millisecond}
	}
	return fleetSite{pages: 10, delay: 200 * time.Millisecond, latency: 10 * time.Millisecond}
}

func TestFleet(t *testing.T) {
	t.Parallel()
	shared := pgtest.Start(t)
	var scenes sync.WaitGroup
	defer scenes.Wait()
	// They mostly wait, so they all run at once, which t.Parallel would not allow.
	scene := func(name string, play func(t *testing.T, job []string)) {
		scenes.Go(func() { t.Run(name, func(t *testing.T) { play(t, []string{"--job", name}) }) })
	}

	scene("processes join and share", func(t *testing.T, job []string) {
		w := newFleetWeb(t, shared.URL, fleetSiteOf)
		w.join(fleetHosts[:3], append(job, "--workers", "1")...)
		w.join(fleetHosts[2:], append(job, "--workers", "1")...)
		w.await("every host", func(hits []fleetHit) bool {
			return distinct(hits, func(h fleetHit) any { return h.host }) == len(fleetHosts)
		})
		w.join(nil, job...)
		w.finish(job, -1, time.Time{})
		if n := distinct(w.seen(), func(h fleetHit) any { return h.member }); n < 2 {
			t.Errorf("%d process did all the work", n)
		}
	})

	scene("one is killed", func(t *testing.T, job []string) {
		w := newFleetWeb(t, shared.URL, fleetSiteOf)
		hit := w.strike(job, paced, func(victim *fleetMember) error { return victim.Process.Kill() })
		w.finish(job, hit.member, hit.end)
	})

	for _, host := range []string{paced, unpaced} {
		scene("one is frozen on "+host, func(t *testing.T, job []string) {
			w := newFleetWeb(t, shared.URL, fleetSiteOf)
			hit := w.strike(job, host, func(victim *fleetMember) error { return victim.Process.Signal(syscall.SIGSTOP) })
			w.await("another process to take the host", func(hits []fleetHit) bool {
				return slices.ContainsFunc(hits, func(h fleetHit) bool { return h.host == host && h.path == "/6" })
			})
			if err := w.members[hit.member].Process.Signal(syscall.SIGCONT); err != nil {
				t.Fatal(err)
			}
			w.finish(job, -1, hit.end)
			if said := w.members[hit.member].stderr.String(); !strings.Contains(said, "the lease ran out") {
				t.Errorf("the frozen process said:\n%s", said)
			}
		})
	}

	scene("the database restarts", func(t *testing.T, job []string) {
		server := pgtest.Start(t)
		w := newFleetWeb(t, server.URL, fleetSiteOf)
		hit := w.strike(job, unpaced, func(*fleetMember) error { return nil })
		server.Crash()
		// A request that was started in time may take a moment to arrive.
		silent := time.Now().Add(fleetLease + fleetLease/4)
		time.Sleep(time.Until(silent) + fleetLease/4)
		back := time.Now()
		server.Resume()
		w.finish(job, -1, back)
		for _, hit := range w.seen() {
			if hit.start.After(silent) && hit.start.Before(back) {
				t.Errorf("%s%s was requested with no lease", hit.host, hit.path)
			}
		}
		if said := w.members[hit.member].stderr.String(); !strings.Contains(said, "waiting for the database") {
			t.Errorf("a process said:\n%s", said)
		}
	})

	scene("subdomains share a pace", func(t *testing.T, job []string) {
		const delay = 100 * time.Millisecond
		w := newFleetWeb(t, shared.URL, func(string) fleetSite { return fleetSite{pages: 3, delay: delay} })
		for _, host := range []string{"a.site.test", "b.site.test", "c.site.test"} {
			w.join([]string{host}, append(job, "--pace-by", "domain")...)
		}
		w.waitForMembers(-1)
		hits := w.seen()
		for i := 1; i < len(hits); i++ {
			if gap := hits[i].start.Sub(hits[i-1].end); gap < delay {
				t.Errorf("%s came only %v after %s", hits[i].host, gap, hits[i-1].host)
			}
		}
		if len(hits) != 3*5 {
			t.Errorf("the sites got %d requests, want 15", len(hits))
		}
	})
}

func distinct(hits []fleetHit, of func(fleetHit) any) int {
	values := map[any]bool{}
	for _, hit := range hits {
		values[of(hit)] = true
	}
	return len(values)
}

// strike starts three processes, and lets a mishap befall the one that is waiting for a host's third page.
// Each has one worker, so the victim has no other request half sent.
func (w *fleetWeb) strike(job []string, host string, mishap func(victim *fleetMember) error) fleetHit {
	var struck atomic.Pointer[fleetHit]
	w.mu.Lock()
	w.onHit = func(hit fleetHit) {
		if hit.host == host && hit.path == "/2" && struck.Load() == nil {
			if err := mishap(w.members[hit.member]); err != nil {
				w.t.Error(err)
			}
			hit.end = time.Now()
			struck.Store(&hit)
		}
	}
	w.mu.Unlock()
	for range 3 {
		w.join(fleetHosts, append(job, "--workers", "1", "--lease", fleetLease.String())...)
	}
	w.await("the mishap", func([]fleetHit) bool { return struck.Load() != nil })
	return *struck.Load()
}

func (w *fleetWeb) waitForMembers(dead int) {
	w.t.Helper()
	for i, member := range w.members {
		if err := member.Wait(); (err != nil) != (i == dead) || strings.Contains(member.stderr.String(), pgtest.Password) {
			w.t.Errorf("process %d ended with %v, and said:\n%s", i, err, &member.stderr)
		}
	}
}

// finish waits for the crawl's end, and checks it. Only what was requested before the trouble was over may be repeated.
func (w *fleetWeb) finish(job []string, dead int, troubleOver time.Time) {
	w.t.Helper()
	w.waitForMembers(dead)
	w.checkManners()
	requested := map[string]time.Time{}
	for _, hit := range w.seen() {
		url := "http://" + hit.host + hit.path
		if requested[url].After(troubleOver) {
			w.t.Errorf("%s was requested again, by process %d", url, hit.member)
		}
		requested[url] = hit.start
	}

	var want, got []string
	for _, host := range fleetHosts {
		want = append(want, "blocked http://"+host+"/private", "fetched http://"+host+"/")
		for page := range w.site(host).pages {
			want = append(want, fmt.Sprintf("fetched http://%s/%d", host, page))
		}
	}
	exported, _ := runInProcess(w.t, 0, append([]string{"export", "--state", w.state, "--format", "jsonl"}, job...)...)
	for line := range strings.Lines(exported) {
		var record crawler.Record
		err := json.Unmarshal([]byte(line), &record)
		if err != nil || requested[record.URL].IsZero() == (record.Outcome == crawler.Fetched) {
			w.t.Errorf("the sites know nothing of this record: %s (%v)", line, err)
		}
		got = append(got, string(record.Outcome)+" "+record.URL)
	}
	slices.Sort(want)
	if !slices.Equal(slices.Sorted(slices.Values(got)), want) {
		w.t.Errorf("the export has %d records, want %d:\n%s", len(got), len(want), strings.Join(got, "\n"))
	}
}

// BenchmarkFleet measures the pages a second of a fleet whose processes are held back by their workers alone:
// 32 each, on pages that take 250 ms. The hosts would allow 615 a second. Run it with -benchtime 1x.
func BenchmarkFleet(b *testing.B) {
	const settling, window = 4 * time.Second, 15 * time.Second
	hosts := numberedHosts(2000)
	for _, processes := range []int{1, 2, 4} {
		b.Run(fmt.Sprint("processes=", processes), func(b *testing.B) {
			server := pgtest.Start(b, "fsync=on")
			w := newFleetWeb(b, server.URL, func(string) fleetSite {
				return fleetSite{pages: 20, delay: 3 * time.Second, latency: 250 * time.Millisecond}
			})
			for range processes {
				w.join(hosts, "--workers", "32")
			}
			w.await("every robots.txt", func(hits []fleetHit) bool { return len(hits) >= len(hosts) })
			time.Sleep(settling)
			cpu, before := server.CPU(), len(w.seen())
			for b.Loop() {
				time.Sleep(window)
			}
			pages := float64(len(w.seen()) - before)
			b.ReportMetric(pages/b.Elapsed().Seconds(), "pages/s")
			b.ReportMetric(float64((server.CPU()-cpu).Microseconds())/pages, "db-µs/page")
			b.ReportMetric(w.checkManners().Seconds(), "shortest-gap-s")
		})
	}
}
