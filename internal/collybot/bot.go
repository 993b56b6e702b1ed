// Package collybot runs the callbacks of a colly collector on pages that someone else fetches.
//
// A request goes through three stages, which may be in different processes. A callback's visit passes the collector's filters,
// and is handed out as a [Visit] in place of being sent. [Bot.Prepare] runs OnRequest when its turn has come.
// [Bot.Deliver] runs the other callbacks on its reply.
package collybot

import (
	"context"
	"log/slog"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gocolly/colly/v2"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/mannerbot/mannerbot/robots"
)

// maxPrepared bounds the requests that wait between OnRequest and their replies. One that is forgotten passes OnRequest again.
const maxPrepared = 1 << 14

// A Bot is a collector and its clones. It is safe for concurrent use, and runs callbacks one at a time, as colly does.
type Bot struct {
	members []*member
	crawl   Crawl
	// prepared has the requests that have passed OnRequest, by their keys.
	prepared *lru.Cache[string, *Prepared]
	// warned has the warnings that were given.
	warned sync.Map

	// calling is held while callbacks run. It is a channel, so that a context can end the wait for it.
	calling chan struct{}
	// delivery is the reply that a collector's next request is for, until its transport has taken it.
	delivery atomic.Pointer[delivery]
	// hasBegun is set once callbacks have run, and sentAside if the latest have made a request through Crawl.Aside.
	hasBegun, sentAside atomic.Bool

	// mu guards the visits of the callbacks that are running. collecting is set while some are.
	mu         sync.Mutex
	visits     []Visit
	collecting bool
}

// A member is one collector of a bot.
type member struct {
	*colly.Collector
	// onRequest are its OnRequest callbacks and then those of OnRequestHeaders, which it does not run itself during a crawl.
	onRequest []colly.RequestCallback
}

// A Crawl is what a bot needs of the crawl that it runs on.
type Crawl struct {
	Agent  robots.Agent
	Jar    http.CookieJar
	Logger *slog.Logger
	// Aside sends the requests of the clones that the bot was not given.
	Aside http.RoundTripper
	// Fail ends the crawl.
	Fail func(error)
}

// New refuses collectors whose settings cannot hold on a frontier. It changes nothing.
func New(collector *colly.Collector, clones []*colly.Collector) (*Bot, error) {
	collectors := append([]*colly.Collector{collector}, clones...)
	if err := check(collectors); err != nil {
		return nil, err
	}
	b := &Bot{calling: make(chan struct{}, 1)}
	b.prepared, _ = lru.New[string, *Prepared](maxPrepared) // The size is valid.
	for _, c := range collectors {
		b.members = append(b.members, &member{Collector: c})
	}
	return b, nil
}

// Allows reports whether the domains and filters of any of the collectors let a URL through.
func (b *Bot) Allows(url, host string) bool {
	return slices.ContainsFunc(b.members, func(m *member) bool { return m.allows(url, host) })
}

func (m *member) allows(url, host string) bool {
	host = strings.Trim(host, "[]")
	matches := func(filter *regexp.Regexp) bool { return filter.MatchString(url) }
	isWanted := (len(m.AllowedDomains) == 0 || slices.Contains(m.AllowedDomains, host)) &&
		(len(m.URLFilters) == 0 || slices.ContainsFunc(m.URLFilters, matches))
	return isWanted && !slices.Contains(m.DisallowedDomains, host) && !slices.ContainsFunc(m.DisallowedURLFilters, matches)
}

// Attach takes the collectors over. Calling detach gives them back as they were.
func (b *Bot) Attach(crawl Crawl) (detach func()) {
	b.crawl = crawl
	// Clones share the client. The gate keeps the time.
	client := clientOf(b.members[0].Collector)
	oldClient := *client
	*client = http.Client{Transport: b, Jar: crawl.Jar, CheckRedirect: client.CheckRedirect}
	var restorers []func()
	for i, m := range b.members {
		restorers = append(restorers, m.attach(func(request *colly.Request) { b.intercept(i, request) }))
	}
	return func() {
		*client = oldClient
		for _, restore := range restorers {
			restore()
		}
	}
}

func (m *member) attach(intercept colly.RequestCallback) (restore func()) {
	onRequest, onHeaders := callbacksOf(m.Collector, requestCallbacks), callbacksOf(m.Collector, headersCallbacks)
	oldOnRequest, oldOnHeaders := *onRequest, *onHeaders
	m.onRequest = slices.Concat(oldOnRequest, oldOnHeaders)
	*onRequest, *onHeaders = []colly.RequestCallback{intercept}, nil

	// The crawl schedules, judges and deduplicates, and sets the limit for a body unless the user has.
	async, ignoresRobots, maxBody, ctx := m.Async, m.IgnoreRobotsTxt, m.MaxBodySize, m.Context
	m.Async, m.IgnoreRobotsTxt, m.AllowURLRevisit = false, true, true
	if maxBody == defaults().MaxBodySize {
		m.MaxBodySize = 0
	}
	return func() {
		*onRequest, *onHeaders = oldOnRequest, oldOnHeaders
		m.Async, m.IgnoreRobotsTxt, m.AllowURLRevisit = async, ignoresRobots, false
		m.MaxBodySize, m.Context = maxBody, ctx
	}
}

// call runs callbacks when no others are running, and returns what they visit. After an error they must be run again.
func (b *Bot) call(ctx context.Context, callbacks func()) ([]Visit, error) {
	select {
	case b.calling <- struct{}{}:
		defer func() { <-b.calling }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	b.hasBegun.Store(true)
	b.sentAside.Store(false)
	b.setCollecting(true)
	defer b.setCollecting(false)
	callbacks()
	if b.sentAside.Load() && ctx.Err() != nil {
		// A clone's requests were cut off, and are in no queue.
		return nil, ctx.Err()
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.visits, nil
}

func (b *Bot) setCollecting(on bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.collecting, b.visits = on, nil
}

// Warn gives each warning once.
func (b *Bot) Warn(message string, args ...any) {
	_, wasGiven := b.warned.LoadOrStore(message, true)
	if !wasGiven {
		b.crawl.Logger.Warn(message+"; others like it will not be logged", args...)
	}
}
