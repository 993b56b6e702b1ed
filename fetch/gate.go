// Package fetch makes requests that a site has permitted, at the pace that it asks for.
//
// [Gate] gives the crawler's manners to any [net/http.Client] and, through [NewCollector], to a colly bot.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// The limits of a request, unless a [Gate] sets others.
const (
	DefaultTimeout  = gate.DefaultTimeout
	DefaultMaxBytes = gate.DefaultMaxBytes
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
	// Signature, if not nil, signs every request. A known bot's name cannot be signed.
	Signature *Signature

	// Delay is the least time from one reply to the next request to that host. Zero means one second.
	// A negative delay leaves the pace to the site's Crawl-delay, Request-rate and Retry-After.
	Delay time.Duration
	// AddressDelay is the least time between requests to one IP address, whatever their host names.
	// Zero means a tenth of Delay, and a negative one none. It is off behind a proxy, where the address is not known.
	AddressDelay time.Duration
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

	// Proxy is the proxy to use. Nil means the one that the environment names, if any. NO_PROXY holds for both.
	Proxy *url.URL
	// Resolve gives the address to dial for a "host:port", such as that of a staging server. It may be a private one.
	Resolve map[string]netip.Addr
	// Transport sends what the Gate has let through. Nil means the Gate's own.
	// With your own, Proxy is unused, and an address is known only where a URL or Resolve spells it out.
	Transport http.RoundTripper

	// Logger is told the first time that a collector's page is emptied. Nil means [slog.Default].
	Logger *slog.Logger

	once      sync.Once
	err       error
	identity  *gate.Identity
	policy    pace.Policy
	sender    *gate.Sender
	hosts     hostTable
	addresses pace.Addresses
}

func (g *Gate) init() error {
	g.initAs("")
	return g.err
}

// initAs lets the first user of a Gate that has no name give it a User-Agent.
func (g *Gate) initAs(offered string) {
	g.once.Do(func() { g.err = g.prepare(offered) })
}

func (g *Gate) prepare(offered string) (err error) {
	if g.Timeout < 0 || g.MaxBytes < 0 {
		return errors.New("the Gate's Timeout or MaxBytes is negative: leave it at zero for the default")
	}
	if err := pace.CheckDelay(g.Delay); err != nil {
		return err
	}
	name, userAgent := g.Agent, g.UserAgent
	if name == "" && userAgent == "" && offered != "" {
		name, userAgent = gate.Identify(offered)
	}
	g.identity, err = gate.NewIdentity(name, userAgent, g.Contact)
	if err != nil {
		return err
	}
	if err := g.identity.SignWith((*gate.Signature)(g.Signature)); err != nil {
		return err
	}
	g.policy = pace.NewPolicy(g.Delay, g.PerHost, g.MaxWait)
	g.addresses.Gap = g.policy.AddressGap(g.AddressDelay)
	g.sender, err = gate.NewSender(gate.Settings{
		PerHost: g.PerHost, Rate: g.Rate, Timeout: g.Timeout, Proxy: g.Proxy, Resolve: g.Resolve, Transport: g.Transport,
	})
	return err
}

// RoundTrip sends a request if robots.txt permits it, once its host is due.
// A forbidden request fails with a [*Refusal].
func (g *Gate) RoundTrip(request *http.Request) (*http.Response, error) {
	return g.roundTrip(gate.Request{Request: request, Reading: gate.Reading{Limit: cmp.Or(g.MaxBytes, DefaultMaxBytes)}})
}

func (g *Gate) roundTrip(request gate.Request) (*http.Response, error) {
	exchange, err := g.exchange(request)
	if err != nil {
		closeBody(request.Request)
		return nil, exported(err)
	}
	exchange.Response.Request = request.Request
	return exchange.Response, nil
}

func (g *Gate) exchange(request gate.Request) (none gate.Exchange, err error) {
	if err := g.init(); err != nil {
		return none, err
	}
	target, err := weburl.Parse(request.URL.String())
	if err != nil {
		return none, fmt.Errorf("cannot fetch %s: %w", request.URL.Redacted(), err)
	}
	// Servers resolve dot segments, so the request goes out in the form that is judged.
	request.Request = request.WithContext(request.Context())
	request.URL, err = url.Parse(string(target))
	if err != nil {
		return none, err
	}
	// The caller chose the first address of a redirect chain, and a site chose the others.
	typed := request.Response == nil
	reading, err := g.readRobots(request.Context(), target, typed)
	if err != nil {
		return none, err
	}
	return g.sendWhenDue(request, target, gate.Permit{Rules: reading.rules, Typed: typed})
}

func closeBody(request *http.Request) {
	if request.Body != nil {
		_ = request.Body.Close()
	}
}

// Get makes one request through the Gate. It does not follow a redirect. The header may be nil.
func (g *Gate) Get(ctx context.Context, url string, header http.Header) (response *http.Response, err error) {
	if err := g.init(); err != nil {
		return nil, err
	}
	err = g.sender.Fetch(ctx, http.MethodGet, url, header, nil, func(request *http.Request) (err error) {
		response, err = g.RoundTrip(request) //nolint:bodyclose // Get's caller closes it.
		return err
	})
	return response, err
}

// CloseIdleConnections closes the connections that no request is using.
func (g *Gate) CloseIdleConnections() {
	if g.init() == nil {
		g.sender.CloseIdleConnections()
	}
}
