package crawler

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/mannerbot/mannerbot/internal/budget"
	"github.com/mannerbot/mannerbot/internal/fault"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/inspect"
	"github.com/mannerbot/mannerbot/internal/rendering"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

const (
	// maxLinksOfShell is the most links that a page can have and still count as empty without its scripts.
	maxLinksOfShell = 8
	// renderGrace is how long a page may stay in the browser once the crawl is stopping. At a slow pace it could need minutes.
	renderGrace = 3 * time.Second
)

var errStopping = errors.New("the crawl stopped before the page was rendered")

// prepareBrowser makes sure before any request that pages can be rendered. One that may never be needed is not started.
func (c *config) prepareBrowser(ctx context.Context) error {
	switch RenderMode(c.job.Render) {
	case RenderAlways:
		return c.Browser.Start(ctx, c.Logger)
	case RenderAuto:
		return c.Browser.Find()
	}
	return nil
}

// render replaces the page's text with what its scripts make of it, if the crawl renders such a page.
func (w *hostWorker) render(ctx context.Context, v *visit) error {
	page := v.html
	needsScripts := v.task.Route != "" || len(page.document.Links) <= maxLinksOfShell && inspect.NeedsScripts(page.text)
	if mode := RenderMode(w.job.Render); mode != RenderAlways && (mode != RenderAuto || !needsScripts) {
		v.result.needsScripts = needsScripts
		return nil
	}
	if err := w.Browser.Start(ctx, w.Logger); err != nil {
		return err
	}
	scripts := &scriptRequests{run: w.run, agent: v.agent, page: v.url}
	rendered, err := w.runScripts(ctx, v, scripts)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errStopping) && v.mayRetry():
		return &wait{until: time.Now(), why: err.Error(), wholeHost: true}
	case errors.Is(err, errHostBusy) && v.mayRetry():
		w.giveWay(v, err)
		return nil
	case errors.Is(err, rendering.ErrCrashed), errors.Is(err, errHostBusy), errors.Is(err, errStopping):
		v.useUpTry("it could not be rendered: " + err.Error())
		return nil
	case err != nil:
		return err
	}
	// A passing fault can keep the scripts from drawing the page at all.
	isLeftEmpty := rendered.Faulty != nil && inspect.NeedsScripts(rendered.DOM)
	deservesRetry := isLeftEmpty && v.mayRetry()
	hasTriesLeft := v.task.Attempt.Tries+1 < maxTries
	wouldLoseContent := v.wasRenderedWhole() && (isLeftEmpty || slices.ContainsFunc(rendered.Faulty, v.isOnOwnSite))
	if deservesRetry && hasTriesLeft || wouldLoseContent {
		v.useUpTry("it could not be rendered: " + rendered.Incomplete)
		return nil
	}
	v.retry = deservesRetry
	v.record.BlockedResources = rendered.Blocked
	v.record.Reason = cmp.Or(rendered.Incomplete, v.record.Reason)
	page.navigations = rendered.Navigations
	if rendered.DOM == nil {
		return nil
	}
	v.record.Rendered, v.reply.DOM, v.facts.DOMDigest = true, rendered.DOM, xxhash.Sum64(rendered.DOM)
	page.raw, page.text = page.text, rendered.DOM
	page.requested, page.loaded = distinct(scripts.requested), distinct(scripts.loaded)
	w.scanHTML(v)
	return nil
}

// wasRenderedWhole reports whether the last visit left content that a passing fault must not replace.
func (v *visit) wasRenderedWhole() bool {
	return v.earlier != nil && v.earlier.Rendered && (v.earlier.Reason == "" || v.earlier.Change == Unknown)
}

// isOnOwnSite is false for another site's widget, which may stay broken for good.
func (v *visit) isOnOwnSite(url string) bool {
	return weburl.Domain(weburl.URL(url).Host()) == weburl.Domain(v.url.Host())
}

// runScripts hands the page to the browser. It gives up with errHostBusy or errStopping if the page cannot be finished now.
func (w *hostWorker) runScripts(ctx context.Context, v *visit, scripts *scriptRequests) (rendering.Result, error) {
	ctx, scripts.giveUp = context.WithCancelCause(ctx)
	defer scripts.giveUp(nil)
	stopped, release := withGrace(w.going, renderGrace)
	defer release()
	defer context.AfterFunc(stopped, func() { scripts.giveUp(errStopping) })()

	rendered, err := w.Browser.Render(ctx, rendering.Page{
		URL:      string(v.url) + v.task.Route,
		Response: rendering.Response{Status: v.record.Status, Header: v.reply.Header, Body: v.reply.Body},
		Agent:    v.agent.Agent.Name, UserAgent: v.agent.Header.Get("User-Agent"),
		Timeout: cmp.Or(w.Timeout, gate.DefaultTimeout), Fetch: scripts.fetch,
	})
	return rendered, cmp.Or(context.Cause(ctx), err)
}

// giveWay ends the lease and rests the host, because the process that has what this page needs may be waiting for this host.
// It costs the page no try: the other process will finish, or its lease will run out.
func (w *hostWorker) giveWay(v *visit, busy error) {
	v.sendToBack()
	w.host.noteWait(&wait{until: time.Now().Add(2 * borrowPatience), why: "a page's scripts must wait: " + busy.Error(), wholeHost: true})
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pending = nil
}

// scriptRequests sends the requests of one page's scripts through the gate.
type scriptRequests struct {
	run   *run
	agent *gate.Identity
	page  weburl.URL
	// giveUp ends the page's stay in the browser.
	giveUp context.CancelCauseFunc

	// mu guards the lists, which are as in an htmlPage.
	mu                sync.Mutex
	requested, loaded []string
}

func (s *scriptRequests) fetch(ctx context.Context, request rendering.Request) (rendering.Response, error) {
	target, err := weburl.Parse(request.URL)
	if err != nil {
		return rendering.Response{}, err
	}
	// The page's own body is holding a part of the crawl's budget, so this one must not wait for the same.
	share := budget.Share{Budget: s.run.scriptBodies}
	defer share.Release()
	header := canonical(request.Header)
	header.Del("Host")
	exchange, err := s.run.sendAside(ctx, &outgoing{
		method: request.Method, url: target, header: header, body: request.Body, agent: s.agent,
		reading: gate.Reading{Limit: max(s.run.MaxBytes, gate.DefaultMaxBytes), Share: &share},
		// One site's scripts must not act with the user's login at another.
		anonymous: weburl.Domain(target.Host()) != weburl.Domain(s.page.Host()),
	})
	s.note(target, err == nil && request.Method == http.MethodGet && exchange.Response.StatusCode < http.StatusBadRequest)
	if errors.Is(err, errHostBusy) {
		s.giveUp(err)
	}
	if errors.Is(err, gate.ErrBlocked) {
		return rendering.Response{}, rendering.ErrBlocked
	}
	if err != nil {
		return rendering.Response{}, markPassing(err)
	}
	return rendering.Response{Status: exchange.Response.StatusCode, Header: exchange.Response.Header, Body: exchange.Content}, nil
}

// markPassing marks a fault that another try may mend. A robots.txt that cannot be read has had its own tries.
func markPassing(err error) error {
	_, lasting := fault.Describe(err)
	if _, hasNoRules := errors.AsType[*noRules](err); lasting || hasNoRules || errors.Is(err, gate.ErrTooLarge) {
		return err
	}
	return fmt.Errorf("%w: %w", rendering.ErrPassing, err)
}

func (s *scriptRequests) note(target weburl.URL, isLoaded bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requested = append(s.requested, string(target))
	if isLoaded {
		s.loaded = append(s.loaded, string(target))
	}
}

// routeOf returns the route in a link of a rendered page, or "".
func (v *visit) routeOf(href []byte) string {
	if !v.record.Rendered || !bytes.Contains(href, []byte("#")) {
		return ""
	}
	return rendering.Route(string(href))
}
