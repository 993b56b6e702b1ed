package gate

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"

	"github.com/mannerbot/mannerbot/internal/contentcoding"
	"github.com/mannerbot/mannerbot/internal/cookies"
	"github.com/mannerbot/mannerbot/internal/pace"
)

var (
	acceptAll      = []string{"*/*"}
	acceptEncoding = []string{contentcoding.Accept}
	// partialHeaders can make a server leave out a file, or a part of it.
	partialHeaders = []string{"If-Match", "If-Modified-Since", "If-None-Match", "If-Range", "If-Unmodified-Since", "Range"}
)

// send makes a request that has been judged, and whose host and address have been claimed.
func (s *Sender) send(ctx context.Context, request Request, permit Permit, route route, address *addressHold) (Exchange, error) {
	defer address.release(true)
	address.limit()
	ctx, clock := startClock(ctx, cmp.Or(request.Timeout, s.timeout))
	defer clock.stop()
	exchange := Exchange{Began: clock.began}

	out, err := s.outgoing(s.trace(ctx, permit, clock, address), request, permit)
	if err != nil {
		return exchange, err
	}
	response, err := route.transport.RoundTrip(out) //nolint:bodyclose // readBody closes it.
	address.release(true)
	if err == nil {
		cookies.Store(permit.Cookies, request.URL, response.Header["Set-Cookie"])
		response.Request, exchange.Response = request.Request, response
		err = readBody(ctx, &exchange, request.BodyPolicy, clock)
		response.Body = io.NopCloser(bytes.NewReader(exchange.Content))
	}
	exchange.Took = clock.elapsed()
	if err != nil {
		return exchange, cmp.Or(context.Cause(ctx), failOver(err, request.Request))
	}
	return exchange, nil
}

// outgoing returns a copy of the request under the permit's identity.
func (s *Sender) outgoing(ctx context.Context, request Request, permit Permit) (out *http.Request, err error) {
	out = request.WithContext(ctx)
	out.Close = out.Close || s.network.isFull()
	out.Header = make(http.Header, len(request.Header)+len(permit.Identity.Header)+2)
	out.Header["Accept"] = acceptAll
	maps.Copy(out.Header, request.Header)
	maps.Copy(out.Header, permit.Identity.Header)
	if request.Response == nil {
		// A client copies the header to a redirect, whose host is another matter.
		out.Host = cmp.Or(out.Header.Get("Host"), out.Host)
	}
	if request.IsRules {
		for _, name := range partialHeaders {
			delete(out.Header, name)
		}
	}
	if out.Header["Range"] == nil {
		out.Header["Accept-Encoding"] = acceptEncoding
	}
	if permit.Cookies != nil {
		cookie := cookies.Header(permit.Cookies, request.URL, strings.Join(out.Header["Cookie"], "; "))
		delete(out.Header, "Cookie")
		if cookie != "" {
			out.Header["Cookie"] = []string{cookie}
		}
	}
	if permit.Identity.signer != nil {
		permit.Identity.signer.Sign(out)
	}
	if request.GetBody != nil && request.Body != nil {
		// An earlier try may have closed the body without reading it.
		_ = request.Body.Close()
		out.Body, err = request.GetBody()
	}
	return out, err
}

// trace has the address held from when there is a connection until the request has left. It also makes net/http wait like anyone else
// when it silently repeats a request on another connection.
func (s *Sender) trace(ctx context.Context, permit Permit, clock *clock, address *addressHold) context.Context {
	gap := permit.Host.State().Gap
	if gap == 0 && s.rate == nil && address == nil {
		return ctx
	}
	var sent atomic.Bool
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		WroteHeaders: func() { sent.Store(true) },
		WroteRequest: func(httptrace.WroteRequestInfo) { address.release(true) },
		// A wait that the context ends also ends the request.
		GotConn: func(httptrace.GotConnInfo) {
			if !address.limit() {
				_ = clock.pause(func() error { return address.regain(ctx) })
			}
		},
		GetConn: func(string) {
			isRepeat := sent.Swap(false)
			if isRepeat {
				_ = clock.pause(func() error { return cmp.Or(pace.Sleep(ctx, gap), s.rate.Wait(ctx)) })
			}
		},
	})
}
