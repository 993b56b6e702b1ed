package crawler

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"os"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/net/publicsuffix"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/guard"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/ticket"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// keptJars is for how many sites cookies are kept.
const keptJars = 10_000

// A run is what the goroutines of one call of Run share. Each field is fixed or safe for concurrent use.
type run struct {
	Crawler
	// job has the settings in force, which override the Crawler's fields of the same names.
	job     stored.Settings
	started time.Time
	holder  string

	agents   []*ticket.Identity
	tagNames map[string]bool // the meta tags that speak to a bot
	trusted  map[string]bool // the origins that get the user's headers
	policy   pace.Policy
	scope    *scope
	guard    guard.Guard
	gate     *fetch.Gate
	rules    robots.Cache
	jars     *lru.Cache[string, http.CookieJar]
	seen     *seenCache

	// jobLength is how much of the stored job has been read. Only the loop's goroutine uses it.
	jobLength int
	// extraction is the job's, if it has one.
	extraction atomic.Pointer[stored.Extraction]
	// slots has an element for each entry that is being handled.
	slots chan struct{}
	// claimed counts the pages fetched and those under way, and fetched the former alone.
	claimed, fetched atomic.Int64
	// wake calls the loop: a turn has ended, or has news that must be stored at once.
	wake chan struct{}
	// going ends when no more requests should start, and its cause says why.
	going context.Context
	stop  context.CancelCauseFunc
	// failure is the first error that ended the run.
	failure atomic.Pointer[error]
}

// newRun checks everything, and only then changes the store.
func newRun(ctx context.Context, c Crawler, typed []string) (*run, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	var seeds []weburl.URL
	for _, text := range typed {
		seed, err := weburl.Typed(text)
		if err != nil {
			return nil, settingsError{err}
		}
		seeds = append(seeds, seed)
	}
	if c.Store == nil {
		c.Store = &frontier.Memory{}
	}
	c.Workers, c.Lease = cmp.Or(c.Workers, defaultWorkers), cmp.Or(c.Lease, defaultLease)
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	before, err := stored.ReadJob(ctx, c.Store, 0)
	if err != nil {
		return nil, err
	}
	if before.Settings == nil && seeds == nil {
		return nil, refuse("there is nothing to crawl: give a URL, or a state that holds a crawl")
	}
	machine, _ := os.Hostname() // The holder is only shown to people.
	r := &run{
		Crawler: c, started: time.Now(), holder: fmt.Sprintf("%s:%d", machine, os.Getpid()),
		seen: newSeenCache(), slots: make(chan struct{}, c.Workers), wake: make(chan struct{}, 1),
	}
	if r.job, err = c.settle(before.Settings); err != nil {
		return nil, err
	}
	if r.agents, err = identities(r.job); err != nil {
		return nil, err
	}
	if r.scope, err = newScope(r.job); err != nil {
		return nil, err
	}
	if r.jars, err = lru.New[string, http.CookieJar](keptJars); err != nil {
		return nil, err
	}
	r.policy = pace.NewPolicy(r.job.Delay, c.PerHost, c.MaxWait)
	r.gate = &fetch.Gate{PerHost: c.PerHost, Rate: c.Rate, Timeout: c.Timeout, Proxy: c.Proxy, Transport: c.Transport}
	r.tagNames = tagNames(r.agents)
	r.trust(seeds, before.Seeds)
	return r, r.enter(ctx, before, seeds)
}

// trust notes the origins that the user typed: this run's seeds, or the crawl's if it has none.
func (r *run) trust(seeds []weburl.URL, earlier []string) {
	if len(r.Header) == 0 {
		return
	}
	header := http.Header{}
	for name, values := range r.Header {
		for _, value := range values {
			header.Add(name, value)
		}
	}
	r.Header, r.trusted = header, map[string]bool{}
	if seeds == nil {
		for _, seed := range earlier {
			seeds = append(seeds, weburl.URL(seed))
		}
	}
	for _, seed := range seeds {
		r.trusted[seed.Origin()] = true
		r.trusted[strings.Replace(seed.Origin(), "http://", "https://", 1)] = true
	}
}

// queueOf returns the name under which a URL's host is queued and paced.
func (r *run) queueOf(u weburl.URL) string {
	if r.job.PaceByDomain {
		return weburl.Domain(u.Host())
	}
	return u.Host()
}

func (r *run) entry(u weburl.URL, depth int, task []byte) frontier.Entry {
	// What is beyond the limit is never fetched, so its start is enough.
	u = u[:min(len(u), weburl.MaxLength+1)]
	key := u.Key()
	if u.HasSessionID(key) {
		key = unjudgedPrefix + key
	}
	return frontier.Entry{Key: key, Host: r.queueOf(u), URL: string(u), Depth: depth, Data: task}
}

// jar returns an agent's cookies for a site.
func (r *run) jar(agent, domain string) http.CookieJar {
	key := agent + " " + domain
	if jar, ok := r.jars.Get(key); ok {
		return jar
	}
	jar, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // It never fails.
	if other, ok, _ := r.jars.PeekOrAdd(key, jar); ok {
		return other
	}
	return jar
}

func (r *run) call() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// fail ends the run with an error.
func (r *run) fail(err error) {
	r.failure.CompareAndSwap(nil, &err)
	r.stop(err)
}
