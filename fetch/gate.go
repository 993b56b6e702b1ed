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
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// The limits of a request, unless a [Gate] sets others.
const (
	DefaultTimeout  = gate.DefaultTimeout
	DefaultMaxBytes = gate.DefaultMaxBytes
)

// A Signature proves to a site whose bot a request is from, by Web Bot Auth (RFC 9421). It has these fields:
//
//   - Key, an [crypto/ed25519.PrivateKey], is never stored or logged.
//   - Agent is the URL of the site that publishes the key, such as "https://bot.example".
//   - Dictionary writes the Signature-Agent header as the IETF's draft does. Cloudflare takes only the older form.
type Signature = gate.Signature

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
	// PublicOnly is for URLs that the user did not choose, such as a model's: it refuses every loopback, private
	// or link-local address but those in AllowAddresses. Otherwise only a site is kept from leading to one.
	PublicOnly     bool
	AllowAddresses []netip.Prefix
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
	if err := g.identity.SignWith(g.Signature); err != nil {
		return err
	}
	g.policy = pace.NewPolicy(g.Delay, g.PerHost, g.MaxWait)
	g.addresses.Gap = g.policy.AddressGap(g.AddressDelay)
	g.sender, err = gate.NewSender(gate.Settings{
		PerHost: g.PerHost, Rate: g.Rate, Timeout: g.Timeout, Proxy: g.Proxy, Resolve: g.Resolve, Transport: g.Transport,
	})
	g.sender.Guard.PublicOnly, g.sender.Guard.Allowed = g.PublicOnly, g.AllowAddresses
	return err
}

// RoundTrip sends a request if robots.txt permits it, once its host is due.
// A forbidden request fails with a [*Refusal].
func (g *Gate) RoundTrip(request *http.Request) (*http.Response, error) {
	return g.Do(Request{Request: request})
}

// A Request is an HTTP request with what a [Gate] cannot tell from it.
type Request struct {
	*http.Request
	// FromSite says that a site chose the URL, as in a link. Like a redirect, it then cannot lead to a private address.
	FromSite bool
	// MaxBytes, if not zero, takes the place of the Gate's.
	MaxBytes int64
}

// Do is [Gate.RoundTrip] with options. It does not follow a redirect.
func (g *Gate) Do(request Request) (*http.Response, error) {
	reading := gate.BodyPolicy{Limit: cmp.Or(request.MaxBytes, g.MaxBytes, DefaultMaxBytes)}
	return g.roundTrip(gate.Request{Request: request.Request, BodyPolicy: reading}, request.FromSite)
}

func (g *Gate) roundTrip(request gate.Request, fromSite bool) (*http.Response, error) {
	// The caller chose the first address of a redirect chain, and a site chose the others.
	typed := request.Response == nil && !fromSite
	exchange, err := g.exchange(request, typed)
	if err != nil {
		closeBody(request.Request)
		return nil, err
	}
	exchange.Response.Request = request.Request
	return exchange.Response, nil
}

func (g *Gate) exchange(request gate.Request, typed bool) (none gate.Exchange, err error) {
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
	_, rules, err := g.readRobots(request.Context(), target, typed)
	if err != nil {
		return none, err
	}
	return g.sendWhenDue(request, target, gate.Permit{Rules: rules, Typed: typed})
}

func closeBody(request *http.Request) {
	if request.Body != nil {
		_ = request.Body.Close()
	}
}

// Get makes one request through the Gate. It does not follow a redirect. The header may be nil.
func (g *Gate) Get(ctx context.Context, url string, header http.Header) (*http.Response, error) {
	target, err := weburl.Parse(url)
	if err != nil {
		return nil, fmt.Errorf("cannot fetch %q: %w", url, err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, string(target), nil)
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, header)
	return g.RoundTrip(request)
}

// Identity returns the agent whose rules the Gate obeys, and the User-Agent that it sends. It fails if a setting is bad.
func (g *Gate) Identity() (agent robots.Agent, userAgent string, err error) {
	if err := g.init(); err != nil {
		return agent, "", err
	}
	return g.identity.Agent, g.identity.Header.Get("User-Agent"), nil
}

// CloseIdleConnections closes the connections that no request is using.
func (g *Gate) CloseIdleConnections() {
	if g.init() == nil {
		g.sender.CloseIdleConnections()
	}
}
