package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mannerbot/mannerbot/internal/guard"
)

const (
	// maxIdleConns bounds the connections that stay open to hosts which are waiting their turn.
	maxIdleConns   = 512
	maxHeaderBytes = 1 << 20
	// failoverTimeout is how long an address has to accept a connection while its host has another to try.
	failoverTimeout = 3 * time.Second
)

// A network knows the way to each URL: through the user's transport, through a proxy, or straight to an address.
type network struct {
	settings        Settings
	guard           *guard.Guard
	resolver        *resolver
	proxyFor        func(*url.URL) (*url.URL, error)
	connect         func(ctx context.Context, network, address string) (net.Conn, error)
	direct, proxied *http.Transport
	// net/http does not close HTTP/2 connections to keep within its idle limit, so beyond maxOpen each is used only once.
	open    atomic.Int64
	maxOpen int64
}

// MaxRequests returns how many requests may be under way at once within the process's limit on open files.
// That leaves a quarter of it to idle connections, and a quarter to everything else.
func MaxRequests() int { return max(openFileLimit()/2, 1) }

func newNetwork(settings Settings, guard *guard.Guard) (*network, error) {
	idle := max(min(maxIdleConns, openFileLimit()/8), 1)
	n := &network{settings: settings, guard: guard, proxyFor: proxyChooser(settings.Proxy), maxOpen: int64(2 * idle)}
	n.connect = new(net.Dialer).DialContext
	n.direct = &http.Transport{
		DialContext:            n.dialGuarded,
		TLSHandshakeTimeout:    settings.Timeout,
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		MaxIdleConns:           idle,
		MaxIdleConnsPerHost:    max(settings.PerHost, 1),
		IdleConnTimeout:        30 * time.Second,
		MaxResponseHeaderBytes: maxHeaderBytes,
	}
	n.proxied = n.direct.Clone()
	n.proxied.Proxy = func(request *http.Request) (*url.URL, error) { return n.proxyFor(request.URL) }
	n.proxied.DialContext = func(ctx context.Context, _, address string) (net.Conn, error) {
		return n.dial(ctx, address, settings.Timeout)
	}
	for address := range settings.Resolve {
		if proxy, _ := n.proxyFor(&url.URL{Scheme: "http", Host: address}); proxy != nil && settings.Proxy != nil {
			return nil, fmt.Errorf("%s has an address of its own, which the proxy would not use: list the host in NO_PROXY, or drop one", address)
		}
	}
	var err error
	// A connection to a name's old address would escape the pace of that address.
	n.resolver, err = newResolver(settings.Resolve, settings.Timeout, n.direct.CloseIdleConnections)
	return n, err
}

// A route is how one request will go. Its address is not valid if it cannot be known.
type route struct {
	transport http.RoundTripper
	ip        netip.Addr
}

// route judges the address that will be dialled. One that the user typed opens its range.
func (n *network) route(ctx context.Context, u *url.URL, typed bool) (route, error) {
	host, port := u.Hostname(), portOf(u)
	ip, isFixed := n.resolver.fixed(host, port)
	if n.settings.Transport != nil {
		return route{n.settings.Transport, ip}, nil
	}
	proxy, err := n.proxyFor(u)
	if err != nil {
		return route{}, err
	}
	// A proxy looks a name up itself, and would not reach the address that the user has given for it.
	if proxy != nil && !isFixed {
		return route{transport: n.proxied}, n.judgeForProxy(ctx, host)
	}
	if !ip.IsValid() {
		ip, _, err = n.resolver.current(ctx, host)
		if err != nil {
			return route{}, err
		}
	}
	return route{n.direct, ip}, n.guard.Check(ip.String(), typed || isFixed)
}

// judgeForProxy keeps a name that the user did not choose from leading a proxy to a private address.
// The proxy makes its own lookup. A name that has no address here is left to it, since many such networks have no outside DNS.
func (n *network) judgeForProxy(ctx context.Context, host string) error {
	if _, err := netip.ParseAddr(host); err == nil || !n.guard.PublicOnly {
		return nil
	}
	ips, _ := n.resolver.lookUp(ctx, host)
	for _, ip := range ips {
		if err := n.guard.Check(ip.String(), false); err != nil {
			return err
		}
	}
	return nil
}

func portOf(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}

// A dialFailure is a connection that could not be made to one of a host's addresses, while it has another.
type dialFailure struct{ error }

func (d dialFailure) Unwrap() error { return d.error }

// failOver turns a failure that another address may mend into errOtherAddress, if the request can be made again.
func failOver(err error, request *http.Request) error {
	_, hasOther := errors.AsType[dialFailure](err)
	if hasOther && (request.Body == nil || request.Body == http.NoBody || request.GetBody != nil) {
		return errOtherAddress
	}
	return err
}

// dialGuarded connects to the address that route chose. It judges that again, since the name may have been looked up anew.
func (n *network) dialGuarded(ctx context.Context, _, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	ip, _ := n.resolver.fixed(host, port)
	timeout, hasOther := n.settings.Timeout, false
	if !ip.IsValid() {
		ip, hasOther, err = n.resolver.current(ctx, host)
	}
	if err := cmp.Or(err, n.guard.Check(ip.String(), false)); err != nil {
		return nil, err
	}
	if hasOther {
		timeout = min(timeout/2, failoverTimeout)
	}
	conn, err := n.dial(ctx, net.JoinHostPort(ip.String(), port), timeout)
	if errors.Is(blameMachine(err), ErrMachine) {
		return nil, err
	}
	n.resolver.dialled(host, ip, err == nil)
	if err != nil && hasOther {
		return nil, dialFailure{err}
	}
	return conn, err
}

func (n *network) dial(ctx context.Context, address string, timeout time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	conn, err := n.connect(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	n.open.Add(1)
	return &countedConn{conn, sync.OnceFunc(func() { n.open.Add(-1) })}, nil
}

func (n *network) isFull() bool { return n.open.Load() >= n.maxOpen }

func (n *network) closeIdle() {
	for _, transport := range []http.RoundTripper{n.settings.Transport, n.direct, n.proxied} {
		if closer, ok := transport.(interface{ CloseIdleConnections() }); ok {
			closer.CloseIdleConnections()
		}
	}
}

type countedConn struct {
	net.Conn
	closed func()
}

func (c *countedConn) Close() error {
	c.closed()
	return c.Conn.Close()
}
