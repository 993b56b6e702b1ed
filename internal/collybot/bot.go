// Package collybot runs the callbacks of a colly collector on pages that someone else fetches.
//
// A visit by a callback runs the collector's filters and OnRequest callbacks, and is then handed out in place of being sent.
// When its reply has come, maybe in another process, [Bot.Deliver] runs the other callbacks.
package collybot

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gocolly/colly/v2"

	"github.com/mannerbot/mannerbot/internal/reduce"
	"github.com/mannerbot/mannerbot/robots"
)

// A Visit is a request that a callback has made.
type Visit struct {
	Method, URL string
	Header      http.Header
	Body        []byte
	State       State
}

// State is what colly carries from a request to its reply.
type State struct {
	Depth int               `json:"depth"`
	Ctx   map[string]string `json:"ctx,omitempty"`
}

// A Bot is a collector that has been taken over. It is safe for concurrent use, and runs callbacks one at a time, as colly does.
type Bot struct {
	collector *colly.Collector
	logger    *slog.Logger
	onRequest []colly.RequestCallback
	restore   func()
	aside     http.RoundTripper
	agent     robots.Agent
	warned    sync.Once

	// calling is held while callbacks run. It is a channel, so that a context can end the wait for it.
	calling chan struct{}
	// delivery is the reply that the collector's next request is for, until its transport has taken it.
	delivery atomic.Pointer[delivery]

	// mu guards the visits of the callbacks that are running. collecting is set while some are.
	mu         sync.Mutex
	visits     []Visit
	collecting bool
}

type delivery struct {
	response *http.Response
	err      error
	// started is set once the request for it has passed OnRequest.
	started bool
}

type deliveryKey struct{}

// New refuses a collector whose settings cannot hold on a frontier. It changes nothing.
func New(collector *colly.Collector, logger *slog.Logger) (*Bot, error) {
	return &Bot{collector: collector, logger: logger, calling: make(chan struct{}, 1)}, check(collector)
}

// UserAgent returns the collector's, and whether the user has set it.
func (b *Bot) UserAgent() (userAgent string, isSet bool) {
	var fresh colly.Collector
	fresh.Init()
	return b.collector.UserAgent, b.collector.UserAgent != fresh.UserAgent && b.collector.UserAgent != ""
}

// Jar returns the collector's cookies, or nil.
func (b *Bot) Jar() http.CookieJar { return clientOf(b.collector).Jar }

// Allows reports whether the collector's domains and filters let a URL through.
func (b *Bot) Allows(url, host string) bool {
	c, host := b.collector, strings.Trim(host, "[]")
	matches := func(filter *regexp.Regexp) bool { return filter.MatchString(url) }
	return (len(c.AllowedDomains) == 0 || slices.Contains(c.AllowedDomains, host)) && !slices.Contains(c.DisallowedDomains, host) &&
		(len(c.URLFilters) == 0 || slices.ContainsFunc(c.URLFilters, matches)) && !slices.ContainsFunc(c.DisallowedURLFilters, matches)
}

// Attach takes the collector over until [Bot.Detach]. Its clones cannot be taken over, so their requests go through aside.
func (b *Bot) Attach(aside http.RoundTripper, agent robots.Agent) {
	c, client, callbacks := b.collector, clientOf(b.collector), requestCallbacksOf(b.collector)
	oldClient, async, ignoresRobots, ctx := *client, c.Async, c.IgnoreRobotsTxt, c.Context
	b.aside, b.agent, b.onRequest = aside, agent, *callbacks
	b.restore = func() {
		*client, *callbacks = oldClient, b.onRequest
		c.Async, c.IgnoreRobotsTxt, c.AllowURLRevisit, c.Context = async, ignoresRobots, false, ctx
	}
	// The frontier judges, paces and deduplicates, and the gate keeps the cookies and the time.
	c.Async, c.IgnoreRobotsTxt, c.AllowURLRevisit = false, true, true
	*client = http.Client{Transport: b, CheckRedirect: client.CheckRedirect}
	*callbacks = []colly.RequestCallback{b.intercept}
}

// Detach gives the collector back as it was.
func (b *Bot) Detach() { b.restore() }

// Start returns what a visit to a seed comes to.
func (b *Bot) Start(url string) (visits []Visit, err error) {
	visits = b.collect(func() { err = b.collector.Visit(url) })
	return visits, err
}

// Deliver runs the callbacks for a visit's reply, or for its failure, and returns what they visit.
func (b *Bot) Deliver(ctx context.Context, visit Visit, response *http.Response, failure error) []Visit {
	select {
	case b.calling <- struct{}{}:
		defer func() { <-b.calling }()
	case <-ctx.Done():
		return nil
	}
	d := &delivery{response: response, err: failure}
	b.delivery.Store(d)
	defer b.delivery.Store(nil)
	b.collector.Context = context.WithValue(ctx, deliveryKey{}, d)

	// colly's serial form of a request is the only way to give one its depth.
	serial, _ := json.Marshal(map[string]any{
		"URL": visit.URL, "Method": visit.Method, "Body": visit.Body, "Depth": max(visit.State.Depth, 1), "Ctx": visit.State.Ctx,
		"Headers": visit.Header,
	})
	return b.collect(func() {
		if request, err := b.collector.UnmarshalRequest(serial); err == nil {
			_ = request.Do() // OnError has heard of it.
		}
	})
}

func (b *Bot) collect(call func()) []Visit {
	b.setCollecting(true)
	defer b.setCollecting(false)
	call()
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.visits
}

func (b *Bot) setCollecting(on bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.collecting, b.visits = on, nil
}

// intercept stands in for the collector's OnRequest callbacks.
func (b *Bot) intercept(request *colly.Request) {
	if d := b.delivery.Load(); d != nil && !d.started {
		// They ran when it was queued.
		d.started = true
		return
	}
	for _, callback := range b.onRequest {
		callback(request)
	}
	isWanted := !request.IsAbort() && (request.URL.Scheme == "http" || request.URL.Scheme == "https")
	request.Abort()
	if !isWanted {
		return
	}
	visit := b.visitOf(request)
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.collecting {
		b.logger.Error("a visit was lost, because it was made outside the collector's callbacks", "url", request.URL.Redacted())
	}
	b.visits = append(b.visits, visit)
}

func (b *Bot) visitOf(request *colly.Request) Visit {
	visit := Visit{Method: request.Method, URL: request.URL.String(), Header: request.Headers.Clone()}
	// The crawl's agent and the URL decide these.
	visit.Header.Del("User-Agent")
	visit.Header.Del("Host")
	if request.Body != nil {
		visit.Body, _ = io.ReadAll(request.Body) // colly's own bodies are in memory.
	}
	visit.State = State{Depth: request.Depth, Ctx: map[string]string{}}
	request.Ctx.ForEach(func(key string, value any) any {
		if text, isString := value.(string); isString {
			visit.State.Ctx[key] = text
		} else {
			b.warned.Do(func() {
				b.logger.Warn("only strings in a request's Ctx reach its reply, so a value was dropped", "key", key)
			})
		}
		return nil
	})
	return visit
}

// RoundTrip answers the request for a delivery from memory. Any other is a clone's.
func (b *Bot) RoundTrip(request *http.Request) (response *http.Response, err error) {
	d, _ := request.Context().Value(deliveryKey{}).(*delivery)
	if d != nil && b.delivery.CompareAndSwap(d, nil) {
		response, err = d.response, d.err
	} else {
		response, err = b.aside.RoundTrip(request)
	}
	if err != nil {
		return nil, err
	}
	response.Request = request
	if _, err := reduce.Response(response, b.agent); err != nil {
		return nil, err
	}
	return response, nil
}
