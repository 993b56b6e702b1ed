package fetch

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/mannerbot/mannerbot/internal/ticket"
)

// timeoutKey carries a collector's timeout, which takes the place of the Gate's.
type timeoutKey struct{}

// send makes a request that has been judged and whose host has been claimed. It gives the host back.
func (g *Gate) send(request *http.Request, t *ticket.Ticket) (response *http.Response, err error) {
	start := time.Now()
	defer func() {
		// A reply whose body failed may still ask for a pause.
		if t.Host.End(time.Since(start), response); err != nil {
			response = nil
		}
	}()
	if t.Leased != nil && !t.Leased() {
		return nil, ticket.ErrNotDue
	}

	timeout, _ := request.Context().Value(timeoutKey{}).(time.Duration)
	timeout = cmp.Or(timeout, g.Timeout, DefaultTimeout)
	ctx, cancel := context.WithCancelCause(request.Context())
	defer cancel(nil)
	timer := time.AfterFunc(timeout, func() {
		cancel(fmt.Errorf("no whole reply came within %s: %w", timeout, context.DeadlineExceeded))
	})
	defer timer.Stop()
	ctx = g.paceResends(ctx, t, func(wait func()) {
		timer.Stop()
		wait()
		timer.Reset(timeout)
	})

	response, err = g.transport.RoundTrip(g.outgoing(ctx, request, t))
	if err == nil {
		err = readBody(response, t)
	}
	if err != nil {
		return response, cmp.Or(context.Cause(ctx), err)
	}
	if t.Cookies != nil && response.Header["Set-Cookie"] != nil {
		t.Cookies.SetCookies(request.URL, response.Cookies())
	}
	response.Request, response.Body = request, io.NopCloser(bytes.NewReader(t.Body))
	return response, nil
}

// outgoing returns a copy of the request under the ticket's identity.
func (g *Gate) outgoing(ctx context.Context, request *http.Request, t *ticket.Ticket) *http.Request {
	out := request.WithContext(g.withDialGuard(ctx, request, t))
	out.Close = out.Close || g.openConns.Load() >= maxOpenConns
	out.Header = make(http.Header, len(request.Header)+len(t.Identity.Header)+1)
	maps.Copy(out.Header, request.Header)
	maps.Copy(out.Header, t.Identity.Header)
	if out.Header["Range"] == nil {
		out.Header["Accept-Encoding"] = acceptEncoding
	}
	if t.Cookies != nil {
		for _, cookie := range t.Cookies.Cookies(request.URL) {
			out.AddCookie(cookie)
		}
	}
	return out
}

// paceResends makes net/http wait like anyone else when it silently repeats a request on another connection.
// The wait is handed to untimed.
func (g *Gate) paceResends(ctx context.Context, t *ticket.Ticket, untimed func(wait func())) context.Context {
	gap := t.Host.State().Gap
	if gap == 0 && g.limiter == nil {
		return ctx
	}
	var sent atomic.Bool
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		WroteHeaders: func() { sent.Store(true) },
		GetConn: func(string) {
			if sent.Swap(false) {
				untimed(func() {
					_ = sleep(ctx, gap)
					g.withinRate(t)
				})
			}
		},
	})
}

func sleep(ctx context.Context, wait time.Duration) error {
	if wait <= 0 {
		return ctx.Err()
	}
	timer := time.NewTimer(wait)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
