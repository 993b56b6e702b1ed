package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// A fleetWeb is any number of sites behind one proxy on loopback, and the processes that crawl them.
// A site's home page links to its other pages and to a forbidden one.
type fleetWeb struct {
	t     testing.TB
	proxy string
	state string
	site  func(host string) fleetSite

	mu sync.Mutex
	// onHit, if set, hears of each request before it is answered, with mu held.
	onHit   func(fleetHit)
	hits    []fleetHit
	members []*fleetMember
}

type fleetSite struct {
	pages          int
	delay, latency time.Duration
}

// A fleetHit is a request as a site saw it. It ends just before its reply is sent.
type fleetHit struct {
	host, path string
	member     int
	start, end time.Time
}

type fleetMember struct {
	*exec.Cmd
	stderr bytes.Buffer
}

func newFleetWeb(t testing.TB, state string, site func(host string) fleetSite) *fleetWeb {
	w := &fleetWeb{t: t, state: state, site: site}
	server := httptest.NewServer(w)
	t.Cleanup(server.Close)
	w.proxy = server.URL
	return w
}

func (w *fleetWeb) ServeHTTP(reply http.ResponseWriter, r *http.Request) {
	hit, site := fleetHit{host: r.Host, path: r.URL.Path, start: time.Now()}, w.site(r.Host)
	hit.member, _ = strconv.Atoi(r.Header.Get("X-Member"))
	w.mu.Lock()
	if w.onHit != nil {
		w.onHit(hit)
	}
	w.mu.Unlock()
	body := fmt.Sprintf("User-agent: *\nDisallow: /private\nCrawl-delay: %g\n", site.delay.Seconds())
	if hit.path != "/robots.txt" {
		time.Sleep(site.latency)
		body = "<html><title>A page</title><a href=/>home</a>"
	}
	if hit.path == "/" {
		body += "<a href=/private>private</a>"
		for page := range site.pages {
			body += fmt.Sprintf("<a href=/%d>page</a>", page)
		}
	}
	w.mu.Lock()
	hit.end = time.Now()
	w.hits = append(w.hits, hit)
	w.mu.Unlock()
	fmt.Fprint(reply, body)
}

// join starts a process, which is killed after two minutes or at the end of the test.
func (w *fleetWeb) join(hosts []string, args ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	args = append([]string{
		"crawl", "--state", w.state, "--proxy", w.proxy, "--delay", "0s", "--header", fmt.Sprint("X-Member: ", len(w.members)),
	}, args...)
	for _, host := range hosts {
		args = append(args, "http://"+host+"/")
	}
	ctx, cancel := context.WithTimeout(w.t.Context(), 2*time.Minute)
	member := &fleetMember{Cmd: exec.CommandContext(ctx, "mannerbot", args...)}
	member.Stderr = &member.stderr
	if err := member.Start(); err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() {
		cancel()
		_ = member.Wait() // The test has done so, unless it failed or does not care.
	})
	w.members = append(w.members, member)
}

// seen returns the requests that have been answered, in the order of their starts.
func (w *fleetWeb) seen() []fleetHit {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.SortedFunc(slices.Values(w.hits), func(a, b fleetHit) int { return a.start.Compare(b.start) })
}

func (w *fleetWeb) await(what string, done func([]fleetHit) bool) {
	w.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(w.seen()); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatal("gave up waiting for ", what)
		}
	}
}

// checkManners fails the test if a site could complain. It returns the shortest gap between requests to one host.
func (w *fleetWeb) checkManners() time.Duration {
	w.t.Helper()
	last, shortest := map[string]fleetHit{}, time.Hour
	for _, hit := range w.seen() {
		previous, again := last[hit.host]
		gap := hit.start.Sub(previous.end)
		last[hit.host] = hit
		if !again && hit.path != "/robots.txt" || hit.path == "/private" {
			w.t.Errorf("%s%s was requested without leave", hit.host, hit.path)
		}
		shortest = min(shortest, gap)
		if gap < w.site(hit.host).delay {
			w.t.Errorf("%s%s came from process %d only %v after %s from process %d",
				hit.host, hit.path, hit.member, gap, previous.path, previous.member)
		}
	}
	return shortest
}

func numberedHosts(n int) (hosts []string) {
	for i := range n {
		hosts = append(hosts, fmt.Sprintf("site-%d.test", i))
	}
	return hosts
}

// runInProcess runs a command that must end with the given status, and returns all that it wrote.
func runInProcess(t testing.TB, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, messages bytes.Buffer
	if got := run(args, strings.NewReader(""), &out, &messages); got != status {
		t.Fatalf("%q ended with %d, want %d:\n%s", args, got, status, &messages)
	}
	return out.String(), messages.String()
}
