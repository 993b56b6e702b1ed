// Package fetch makes requests that a site has permitted, at the pace that it asks for.
//
// [Gate] is the only way to the network, for the crawler, for any [net/http.Client] and, through [NewCollector], for a colly bot.
package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/mannerbot/mannerbot/internal/guard"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/ticket"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// The limits of a request, unless a [Gate] sets others.
const (
	DefaultTimeout  = 30 * time.Second
	DefaultMaxBytes = 10 << 20
)

// A Gate is an [http.RoundTripper] that reads robots.txt before anything else on an origin, refuses what that
// forbids, and keeps each host's pace. It sees every hop of a redirect. Nothing turns it off.
//
// The zero value works. A Gate is safe for concurrent use, and must not be changed or copied after its first request.
// Give one Gate to all clients that talk to the same hosts, since each Gate keeps its own pace.
//
// RoundTrip sleeps until the host is due, so leave [http.Client.Timeout] at zero and use the Gate's.
// It reads and decompresses the whole body before it returns, because the pace counts from the end of a reply.
type Gate struct {
	// Agent is the bot's name, which picks its group in robots.txt. Empty means "mannerbot".
	// The name of a known bot brings that bot's User-Agent, and is for auditing one's own site.
	Agent string
	// UserAgent is the header that a bot of your own sends. Empty means one made of Agent and Contact.
	// The Gate replaces a request's own User-Agent.
	UserAgent string
	// Contact is an e-mail address or a web page at which a site's owner can reach you.
	Contact string

	// Delay is the least time from one reply to the next request to that host. Zero means one second.
	// A negative delay leaves the pace to the site's Crawl-delay, Request-rate and Retry-After.
	Delay time.Duration
	// PerHost is how many requests to one host may overlap if neither side wants a delay. Zero means one.
	PerHost int
	// Rate caps the requests a second to all hosts together. Zero means no cap.
	Rate float64
	// MaxWait is the longest wait for a host; a longer one is [ErrWaitTooLong]. Zero means ten minutes.
	MaxWait time.Duration

	// Timeout bounds one request with its body, but not the wait before it. Zero means [DefaultTimeout].
	Timeout time.Duration
	// MaxBytes bounds a body after decompression; a larger one is [ErrTooLarge]. Zero means [DefaultMaxBytes].
	MaxBytes int64

	// Proxy is the proxy to use. Nil means the one that the environment names, if any.
	Proxy *url.URL
	// Transport sends what the Gate has let through. Nil means the Gate's own.
	// With your own, Proxy is unused, and private addresses are recognised only where a URL spells them out.
	Transport http.RoundTripper

	once      sync.Once
	err       error
	identity  *ticket.Identity
	policy    pace.Policy
	limiter   *rate.Limiter
	transport http.RoundTripper
	openConns atomic.Int64
	guard     guard.Guard
	hosts     hostTable
	fetchers  sync.Pool
}

func (g *Gate) init() error {
	g.initAs("")
	return g.err
}

// initAs lets the first user of a Gate that has no name give it a User-Agent.
func (g *Gate) initAs(offered string) {
	g.once.Do(func() {
		name, userAgent := g.Agent, g.UserAgent
		if name == "" && userAgent == "" && offered != "" {
			name, userAgent = identify(offered)
		}
		g.identity, g.err = ticket.NewIdentity(name, userAgent, g.Contact)
		if g.Timeout < 0 || g.MaxBytes < 0 {
			g.err = errors.New("the Gate's Timeout or MaxBytes is negative: leave it at zero for the default")
		}
		g.err = cmp.Or(g.err, pace.CheckDelay(g.Delay))
		g.policy = pace.NewPolicy(g.Delay, g.PerHost, g.MaxWait)
		if g.Rate > 0 {
			g.limiter = rate.NewLimiter(rate.Limit(g.Rate), 1)
		}
		if g.transport = g.Transport; g.transport == nil {
			g.transport = g.newTransport()
		}
	})
}

// RoundTrip sends a request if robots.txt permits it, once its host is due.
// A forbidden request fails with a [*Refusal].
func (g *Gate) RoundTrip(request *http.Request) (*http.Response, error) {
	return g.roundTrip(request, ticket.Ticket{Limit: cmp.Or(g.MaxBytes, DefaultMaxBytes)})
}

// roundTrip takes the ticket to begin with if the request carries none.
func (g *Gate) roundTrip(request *http.Request, blank ticket.Ticket) (_ *http.Response, err error) {
	defer func() {
		if err != nil {
			closeBody(request)
		}
	}()
	if err := g.init(); err != nil {
		return nil, err
	}
	if t := ticket.From(request.Context()); t != nil {
		if err := judge(request, t); err != nil {
			return nil, err
		}
		if !t.Host.Due() || !g.withinRate(t) || !t.Host.Start() {
			return nil, ticket.ErrNotDue
		}
		return g.send(request, t)
	}
	return g.roundTripAlone(request, blank)
}

func closeBody(request *http.Request) {
	if request.Body != nil {
		_ = request.Body.Close()
	}
}

// judge holds the very form that will be sent against the rules and the address guard.
func judge(request *http.Request, t *ticket.Ticket) error {
	if t.Rules != nil {
		if verdict := t.Rules.Check(request.URL.RequestURI()); !verdict.Allowed {
			return &Refusal{URL: request.URL.Redacted(), Verdict: verdict}
		}
	}
	return t.Guard.Check(request.URL.Hostname(), t.Seed)
}

func (g *Gate) withinRate(t *ticket.Ticket) bool {
	return g.limiter == nil || sleep(t.Waiting, g.limiter.Reserve().Delay()) == nil
}

// roundTripAlone fills in the ticket itself, as no crawler keeps rules and pace for it.
func (g *Gate) roundTripAlone(request *http.Request, t ticket.Ticket) (*http.Response, error) {
	target, err := weburl.Parse(request.URL.String())
	if err != nil {
		return nil, fmt.Errorf("cannot fetch %s: %w", request.URL.Redacted(), err)
	}
	// Servers resolve dot segments, so the request goes out in the form that is judged.
	normal, err := url.Parse(string(target))
	if err != nil {
		return nil, err
	}
	judged := request.WithContext(request.Context())
	judged.URL = normal
	// The caller chose the first address of a redirect chain, and a site chose the others.
	t.Seed = request.Response == nil
	origin, err := g.readRobots(request.Context(), target, t.Seed)
	if err != nil {
		return nil, err
	}
	t.Rules = origin.rules
	response, err := g.sendWhenDue(judged, target, &t)
	if err == nil {
		response.Request = request
	}
	return response, err
}

// CloseIdleConnections closes the connections that no request is using.
func (g *Gate) CloseIdleConnections() {
	_ = g.init()
	if closer, ok := g.transport.(interface{ CloseIdleConnections() }); ok {
		closer.CloseIdleConnections()
	}
}
