package fetch

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
	"syscall"
	"time"

	"github.com/mannerbot/mannerbot/internal/ticket"
)

const (
	// maxIdleConns bounds the connections that stay open to hosts which are waiting their turn.
	maxIdleConns   = 512
	maxHeaderBytes = 1 << 20
)

func (g *Gate) newTransport() *http.Transport {
	timeout := cmp.Or(g.Timeout, DefaultTimeout)
	return &http.Transport{
		Proxy:                  g.proxyFor,
		DialContext:            (&net.Dialer{Timeout: timeout, ControlContext: guardDial}).DialContext,
		TLSHandshakeTimeout:    timeout,
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		MaxIdleConns:           maxIdleConns,
		MaxIdleConnsPerHost:    g.policy.PerHost,
		IdleConnTimeout:        30 * time.Second,
		MaxResponseHeaderBytes: maxHeaderBytes,
	}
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
