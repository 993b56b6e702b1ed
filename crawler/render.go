package crawler

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/mannerbot/mannerbot/crawler/internal/downloader"
	"github.com/mannerbot/mannerbot/crawler/internal/schedule"
	"github.com/mannerbot/mannerbot/fetch"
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

// A renderer is the step that has a browser run a page's scripts. It is safe for concurrent use.
type renderer struct {
	mode       RenderMode
	browser    Browser
	downloader *downloader.Downloader
	logger     *slog.Logger
	// going ends when the crawl is stopping.
	going    context.Context
	timeout  time.Duration
	maxBytes int64
	// bodies is the budget for what scripts request. A page's own body is holding a part of the crawl's.
	bodies *budget.Bodies
}

func (m RenderMode) renders() bool { return m == RenderAlways || m == RenderAuto }

// prepare makes sure before any request that pages can be rendered. A browser that may never be needed is not started.
func (r *renderer) prepare(ctx context.Context) error {
	switch {
	case !r.mode.renders():
		return nil
	case r.browser == nil:
		return fmt.Errorf("the crawl renders pages (%s) and has no browser: set Browser to a *render.Browser, or Render to never", r.mode)
	case r.mode == RenderAuto:
		return r.browser.Find()
	}
	return r.browser.Start(ctx, r.logger)
}

// render replaces the page's text with what its scripts make of it, if the crawl renders such a page.
func (r *renderer) render(ctx context.Context, v *visit) error {
	if v.html == nil {
		return nil
	}
	page := v.html
	needsScripts := v.task.Route != "" || len(page.document.Links) <= maxLinksOfShell && inspect.NeedsScripts(page.Text)
	if r.mode != RenderAlways && (r.mode != RenderAuto || !needsScripts) {
		v.report.needsScripts = needsScripts
		return nil
	}
	if err := r.browser.Start(ctx, r.logger); err != nil {
		return err
	}
	scripts := &scriptRequests{renderer: r, agent: v.agent, page: v.url}
	rendered, err := r.runScripts(ctx, v, scripts)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errStopping) && v.mayRetry():
		return &schedule.Wait{Until: time.Now(), Why: err.Error(), WholeHost: true}
	case errors.Is(err, schedule.ErrHostBusy) && v.mayRetry():
		v.giveWay(err)
		return nil
	case errors.Is(err, rendering.ErrCrashed), errors.Is(err, schedule.ErrHostBusy), errors.Is(err, errStopping):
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
	v.NeedsRetry = deservesRetry
	v.Record.BlockedResources = rendered.Blocked
	v.Record.Reason = cmp.Or(rendered.Incomplete, v.Record.Reason)
	page.navigations = rendered.Navigations
	if rendered.DOM == nil {
		return nil
	}
	v.Record.Rendered, v.reply.DOM, v.Facts.DOMDigest = true, rendered.DOM, xxhash.Sum64(rendered.DOM)
	page.Raw, page.Text = page.Text, rendered.DOM
	page.Requested, page.Loaded = distinct(scripts.requested), distinct(scripts.loaded)
	return nil
}

// wasRenderedWhole reports whether the last visit left content that a passing fault must not replace.
func (v *visit) wasRenderedWhole() bool {
	return v.earlier != nil && v.earlier.Record.Rendered && (v.earlier.Record.Reason == "" || v.earlier.Record.Change == Unknown)
}

// isOnOwnSite is false for another site's widget, which may stay broken for good.
func (v *visit) isOnOwnSite(url string) bool {
	return weburl.Domain(weburl.URL(url).Host()) == weburl.Domain(v.url.Host())
}

// runScripts hands the page to the browser. It gives up with schedule.ErrHostBusy or errStopping if the page cannot be finished now.
func (r *renderer) runScripts(ctx context.Context, v *visit, scripts *scriptRequests) (rendering.Result, error) {
	ctx, scripts.giveUp = context.WithCancelCause(ctx)
	defer scripts.giveUp(nil)
	stopped, release := withGrace(r.going, renderGrace)
	defer release()
	defer context.AfterFunc(stopped, func() { scripts.giveUp(errStopping) })()

	rendered, err := r.browser.Render(ctx, rendering.Page{
		URL:      string(v.url) + v.task.Route,
		Response: rendering.Response{Status: v.Record.Status, Header: v.reply.Header, Body: v.reply.Body},
		Agent:    v.agent.Agent.Name, UserAgent: v.agent.Header.Get("User-Agent"),
		Timeout: cmp.Or(r.timeout, gate.DefaultTimeout), Fetch: scripts.fetch,
	})
	return rendered, cmp.Or(context.Cause(ctx), err)
}

// giveWay ends the lease and rests the host, because the process that has what this page needs may be waiting for this host.
// It costs the page no try: the other process will finish, or its lease will run out.
func (v *visit) giveWay(busy error) {
	v.sendToBack()
	until := time.Now().Add(2 * downloader.BorrowPatience)
	v.host.NoteWait(&schedule.Wait{Until: until, Why: "a page's scripts must wait: " + busy.Error(), WholeHost: true})
	v.endsLease = true
}

// scriptRequests sends the requests of one page's scripts through the gate.
type scriptRequests struct {
	renderer *renderer
	agent    *gate.Identity
	page     weburl.URL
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
	share := budget.Share{Budget: s.renderer.bodies}
	defer share.Release()
	header := canonical(request.Header)
	header.Del("Host")
	exchange, err := s.renderer.downloader.SendAside(ctx, &downloader.Request{
		Method: request.Method, URL: target, Header: header, Body: request.Body, Agent: s.agent,
		Reading: gate.Reading{Limit: max(s.renderer.maxBytes, gate.DefaultMaxBytes), Share: &share},
		// One site's scripts must not act with the user's login at another.
		Anonymous: weburl.Domain(target.Host()) != weburl.Domain(s.page.Host()),
	})
	s.note(target, err == nil && request.Method == http.MethodGet && exchange.Response.StatusCode < http.StatusBadRequest)
	if errors.Is(err, schedule.ErrHostBusy) {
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
	if lasting || errors.Is(err, fetch.ErrNoRules) || errors.Is(err, gate.ErrTooLarge) {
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
	if !v.Record.Rendered || !bytes.Contains(href, []byte("#")) {
		return ""
	}
	return rendering.Route(string(href))
}
