package crawler

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/mannerbot/mannerbot/crawler/internal/downloader"
	"github.com/mannerbot/mannerbot/crawler/internal/schedule"
	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/budget"
	"github.com/mannerbot/mannerbot/internal/fault"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/login"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/rendering"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// scriptRequests sends the requests of one page's scripts through the gate.
type scriptRequests struct {
	renderer *renderer
	agent    *gate.Identity
	page     weburl.URL
	// giveUp ends the page's stay in the browser.
	giveUp context.CancelCauseFunc

	mu sync.Mutex
	// requested and loaded are as in a process.HTML. answered is loaded for any method.
	requested, loaded, answered []string
	// witness is the last call that read data with the login, if any did.
	witness *login.Witness
}

func (s *scriptRequests) fetch(ctx context.Context, request rendering.Request) (rendering.Response, error) {
	target, err := weburl.Parse(request.URL)
	if err != nil {
		return rendering.Response{}, err
	}
	header := canonical(request.Header)
	header.Del("Host")
	if s.renderer.logins.skipsActions() {
		if why := login.CallActs(target, header, request.Body); why != "" {
			return rendering.Response{}, errors.New(describeAction(why))
		}
	}
	share := budget.Share{Budget: s.renderer.bodies}
	defer share.Release()
	out := &downloader.Request{
		Method: request.Method, URL: target, Header: header, Body: request.Body, Agent: s.agent,
		BodyPolicy: gate.BodyPolicy{Limit: max(s.renderer.maxBytes, gate.DefaultMaxBytes), Share: &share},
		Cause:      login.CauseAt(s.page), Anonymous: request.Anonymous,
	}
	exchange, err := s.renderer.downloader.SendAside(ctx, out)
	s.note(out, exchange, err)
	switch {
	case errors.Is(err, schedule.ErrHostBusy):
		s.giveUp(err)
	case errors.Is(err, gate.ErrBlocked):
		return rendering.Response{}, rendering.ErrBlocked
	case err == nil:
		return rendering.Response{Status: exchange.Response.StatusCode, Header: exchange.Response.Header, Body: exchange.Content}, nil
	}
	return rendering.Response{}, markPassing(err)
}

// markPassing marks a fault that another try may mend. A robots.txt that cannot be read has had its own tries.
func markPassing(err error) error {
	_, lasting := fault.Describe(err)
	if lasting || errors.Is(err, fetch.ErrNoRules) || errors.Is(err, pace.ErrWaitTooLong) || errors.Is(err, gate.ErrTooLarge) {
		return err
	}
	return fmt.Errorf("%w: %w", rendering.ErrPassing, err)
}

func (s *scriptRequests) note(request *downloader.Request, exchange gate.Exchange, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requested = append(s.requested, string(request.URL))
	if err != nil || exchange.Response.StatusCode >= http.StatusBadRequest {
		return
	}
	s.answered = append(s.answered, string(request.URL))
	if request.Method != http.MethodGet {
		return
	}
	s.loaded = append(s.loaded, string(request.URL))
	isData := exchange.Response.StatusCode == http.StatusOK && strings.Contains(exchange.Response.Header.Get("Content-Type"), "json")
	// A token of the script's own may run out long before the login does.
	if isData && !request.Anonymous && request.Header.Get("Authorization") == "" && isSameSite(request.URL, s.page) {
		s.witness = &login.Witness{URL: request.URL, Header: overlay(http.Header{"Accept": {"*/*"}}, request.Header)}
	}
}

func isSameSite(a, b weburl.URL) bool { return weburl.Domain(a.Host()) == weburl.Domain(b.Host()) }
