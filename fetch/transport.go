package fetch

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
	"sync"
	"syscall"
	"time"

	"github.com/mannerbot/mannerbot/internal/ticket"
)

const (
	// maxIdleConns bounds the connections that stay open to hosts which are waiting their turn.
	maxIdleConns = 512
	// net/http does not close HTTP/2 connections to keep within that, so beyond maxOpenConns each is used only once.
	maxOpenConns   = 2 * maxIdleConns
	maxHeaderBytes = 1 << 20
)

func (g *Gate) newTransport() *http.Transport {
	return &http.Transport{
		Proxy:                  g.proxyFor,
		DialContext:            g.dial,
		TLSHandshakeTimeout:    cmp.Or(g.Timeout, DefaultTimeout),
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		MaxIdleConns:           maxIdleConns,
		MaxIdleConnsPerHost:    g.policy.PerHost,
		IdleConnTimeout:        30 * time.Second,
		MaxResponseHeaderBytes: maxHeaderBytes,
	}
}

func (g *Gate) dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: cmp.Or(g.Timeout, DefaultTimeout), ControlContext: guardDial}
	conn, err := dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	g.openConns.Add(1)
	return &countedConn{conn, sync.OnceFunc(func() { g.openConns.Add(-1) })}, nil
}

type countedConn struct {
	net.Conn
	closed func()
}

func (c *countedConn) Close() error {
	c.closed()
	return c.Conn.Close()
}

func (g *Gate) proxyFor(request *http.Request) (*url.URL, error) {
	if g.Proxy != nil {
		return g.Proxy, nil
	}
	return http.ProxyFromEnvironment(request)
}

type dialGuardKey struct{}

// withDialGuard has the address judged that the request's host resolves to, unless the dial goes to the user's proxy.
func (g *Gate) withDialGuard(ctx context.Context, request *http.Request, t *ticket.Ticket) context.Context {
	if proxy, _ := g.proxyFor(request); proxy != nil {
		return ctx
	}
	return context.WithValue(ctx, dialGuardKey{}, t)
}

// guardDial runs after the name is resolved and before the connection is made, so DNS cannot change its answer in between.
func guardDial(ctx context.Context, _, address string, _ syscall.RawConn) error {
	t, ok := ctx.Value(dialGuardKey{}).(*ticket.Ticket)
	if !ok {
		return nil
	}
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return err
	}
	return t.Guard.Check(host, t.Seed)
}
