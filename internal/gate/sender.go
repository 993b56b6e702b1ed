// Package gate is the only way to the network. It judges each request, and sends it if its host and address are due.
//
// A [Sender] never sleeps for a host: a caller that wants to uses [WhenDue]. The rules and the pace come with each request, as a [Permit].
// Only code in this module can make one, and none travels in a context.
package gate

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/mannerbot/mannerbot/internal/budget"
	"github.com/mannerbot/mannerbot/internal/guard"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/robots"
)

// The limits of a request, unless the user sets others.
const (
	DefaultTimeout  = 30 * time.Second
	DefaultMaxBytes = 10 << 20
)

// Settings hold for all of a sender's requests. Each may be zero, and is as in fetch.Gate.
type Settings struct {
	PerHost   int
	Rate      float64
	Timeout   time.Duration
	Proxy     *url.URL
	Resolve   map[string]netip.Addr
	Transport http.RoundTripper
}

// A Sender is safe for concurrent use.
type Sender struct {
	// Guard knows the private address ranges that the user has named.
	Guard guard.Guard

	timeout time.Duration
	rate    *pace.Rate
	network *network
}

// NewSender opens nothing yet.
func NewSender(settings Settings) (*Sender, error) {
	settings.Timeout = cmp.Or(settings.Timeout, DefaultTimeout)
	s := &Sender{timeout: settings.Timeout, rate: pace.NewRate(settings.Rate)}
	var err error
	s.network, err = newNetwork(settings, &s.Guard)
	return s, err
}

// A Permit is the authority for one request.
type Permit struct {
	Identity *Identity
	// Rules judge the request. They are nil only for a hop of robots.txt itself.
	Rules   *robots.Rules
	Host    *pace.Host
	Address AddressLine
	// Typed is set if the user named the address.
	Typed bool
	// Cookies may be nil.
	Cookies http.CookieJar
	// Waiting ends the wait for the overall rate, but not a request that has started.
	Waiting context.Context
	// Leased, if not nil, is asked just before the send whether the host is still ours.
	Leased func() bool
	// Started, if not nil, is called when the host has been claimed.
	Started func()
}

// A Request is an HTTP request, and what to do with the reply's body.
type Request struct {
	*http.Request
	BodyPolicy
	// Timeout, if not zero, takes the place of the sender's.
	Timeout time.Duration
}

// An Exchange is a request that was sent. After an error it has no Response.
type Exchange struct {
	// Response has been read and closed. Its Body reads Content.
	Response *http.Response
	// Content is the decompressed body, and Size its length, also if it went to a sink.
	Content []byte
	Size    int64
	// Began is when the request left, and Took leaves out our own waits.
	Began time.Time
	Took  time.Duration
}

// Do judges a request and sends it. An error that matches [ErrNotDue] means that nothing was sent, and that
// a later try may go through. Do closes the request's body only if it sends it.
func (s *Sender) Do(ctx context.Context, request Request, permit Permit) (Exchange, error) {
	if err := s.Judge(request.URL, permit); err != nil {
		return Exchange{}, err
	}
	if !permit.Host.Due() {
		return Exchange{}, ErrNotDue
	}
	route, err := s.network.route(ctx, request.URL, permit.Typed)
	if err != nil {
		return Exchange{Began: time.Now()}, err
	}
	address, err := holdAddress(route.ip, permit.Address)
	if err != nil {
		return Exchange{}, err
	}
	if !s.start(permit) {
		address.release(false)
		return Exchange{}, ErrNotDue
	}
	if permit.Started != nil {
		permit.Started()
	}

	exchange, err := s.send(ctx, request, permit, route, address)
	err = blameMachine(err)
	switch {
	case errors.Is(err, errOtherAddress):
		permit.Host.Cancel()
	case errors.Is(err, ErrMachine) || err != nil && exchange.Response == nil && ctx.Err() != nil:
		permit.Host.Abandon()
	case err != nil && ctx.Err() != nil && exchange.Response.StatusCode < http.StatusMultipleChoices:
		// How long a body took to be given up says nothing about the host.
		permit.Host.Abandon()
	default:
		// A reply whose body failed may still ask for a pause.
		permit.Host.End(exchange.Took, exchange.Response)
	}
	if err != nil {
		exchange.Response = nil
	}
	return exchange, err
}

// Judge holds a URL, in the very form that will be sent, against the rules and the address guard.
func (s *Sender) Judge(u *url.URL, permit Permit) error {
	if permit.Rules != nil {
		if verdict := permit.Rules.Check(u.RequestURI()); !verdict.Allowed {
			return &Refusal{URL: u.Redacted(), Verdict: verdict}
		}
	}
	return s.Guard.Check(u.Hostname(), permit.Typed)
}

// start waits for the overall rate, and claims the host if that is still due and ours.
func (s *Sender) start(permit Permit) bool {
	if s.rate.Wait(permit.Waiting) != nil {
		return false
	}
	if permit.Leased != nil && !permit.Leased() {
		return false
	}
	return permit.Host.Start()
}

// CloseIdleConnections closes the connections that no request is using.
func (s *Sender) CloseIdleConnections() { s.network.closeIdle() }

// BodyPolicy says how a reply's body is read.
type BodyPolicy struct {
	// Limit is the size of the largest body. One beyond it is cut if Truncate is set, and otherwise [ErrTooLarge].
	Limit    int64
	Truncate bool
	// LimitFor, if not nil, sees the start of a 2xx body that could be over the limit, and may return a greater limit.
	LimitFor func(start []byte) int64
	// IsRules is set for a file such as robots.txt, which counts only whole and in an encoding that we know.
	IsRules bool
	// Buffer is memory to use again, and Share, if not nil, is made to cover the body.
	Buffer []byte
	Share  *budget.Share
	// Sink, if not nil, takes a 2xx body in place of memory. The timeout then bounds each pause in it.
	Sink io.Writer
	// IsGzipFile is set for a file such as "a.tar.gz", whose own gzip many servers call a Content-Encoding.
	IsGzipFile bool
}
