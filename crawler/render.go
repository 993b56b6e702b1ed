package crawler

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/PuerkitoBio/goquery"
	"github.com/cespare/xxhash/v2"

	"github.com/mannerbot/mannerbot/crawler/internal/downloader"
	"github.com/mannerbot/mannerbot/crawler/internal/schedule"
	"github.com/mannerbot/mannerbot/internal/budget"
	"github.com/mannerbot/mannerbot/internal/content"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/inspect"
	"github.com/mannerbot/mannerbot/internal/login"
	"github.com/mannerbot/mannerbot/internal/rendering"
	"github.com/mannerbot/mannerbot/internal/scan"
)

const (
	// maxLinksOfShell is the most links that a page can have and still count as empty without its scripts.
	maxLinksOfShell = 8
	// renderGrace is how long a page may stay in the browser once the crawl is stopping. At a slow pace it could need minutes.
	renderGrace = 3 * time.Second
)

var (
	// ErrClickNeedsRender refuses a Click in a crawl that does not render.
	ErrClickNeedsRender = errors.New("only a rendered page can be clicked")

	errStopping = errors.New("the crawl stopped before the page was rendered")
)

// A renderer is the step that has a browser run a page's scripts. It is safe for concurrent use.
type renderer struct {
	mode       RenderMode
	click      string
	browser    Browser
	logins     *loginGuard
	downloader *downloader.Downloader
	logger     *slog.Logger
	// going ends when the crawl is stopping.
	going         context.Context
	timeout       time.Duration
	maxBytes      int64
	acceptsLosses bool
	// bodies is the budget for what scripts request. A page's own body is holding a part of the crawl's.
	bodies *budget.Bodies
}

func (m RenderMode) renders() bool { return m == RenderAlways || m == RenderAuto }

// prepare makes sure before any request that pages can be rendered. A browser that may never be needed is not started.
func (r *renderer) prepare(ctx context.Context) error {
	_, badSelector := content.NewSelectors([]string{cmp.Or(r.click, "*")}, nil)
	switch {
	case r.click != "" && !r.mode.renders():
		return ErrClickNeedsRender
	case !r.mode.renders() || badSelector != nil:
		return badSelector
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
	if !r.renders(v, needsScripts) {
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
	if v.isRepeatable() && rendered.NeedsReload(v.task.Attempt.Reloads) {
		v.task.Attempt.Reloads++
		v.task.Attempt.Whole, v.ending = true, requeued
		return nil
	}
	if err := r.judge(ctx, v, &rendered, scripts); err != nil || v.ending != undecided {
		return err
	}
	v.Record.BlockedResources = rendered.Blocked
	v.Record.Reason = cmp.Or(rendered.Incomplete, v.Record.Reason)
	page.navigations = rendered.Navigations
	if rendered.DOM == nil {
		return nil
	}
	v.Record.Rendered, v.reply.DOM, v.Facts.DOMDigest = true, rendered.DOM, xxhash.Sum64(rendered.DOM)
	page.Raw, page.Text = page.Text, rendered.DOM
	page.Requested, page.Loaded = distinct(scripts.requested), distinct(slices.Concat(scripts.loaded, rendered.Prefetched))
	return nil
}

// renders reports whether the crawl renders a page. One that has something to click needs its scripts, however full it is.
func (r *renderer) renders(v *visit, needsScripts bool) bool {
	if r.mode != RenderAuto || needsScripts || r.click == "" {
		return r.mode == RenderAlways || r.mode == RenderAuto && needsScripts
	}
	root, err := scan.Parse(v.html.Text)
	return err != nil || goquery.NewDocumentFromNode(root).Find(r.click).Length() > 0
}

// runScripts hands the page to the browser. It gives up with schedule.ErrHostBusy or errStopping if the page cannot be finished now.
func (r *renderer) runScripts(ctx context.Context, v *visit, scripts *scriptRequests) (rendering.Result, error) {
	ctx, scripts.giveUp = context.WithCancelCause(ctx)
	defer scripts.giveUp(nil)
	stopped, release := withGrace(r.going, renderGrace)
	defer release()
	defer context.AfterFunc(stopped, func() { scripts.giveUp(errStopping) })()

	name := v.agent.Agent.Name
	_, jar := r.downloader.Credentials.For(name, v.url, login.CauseAt(v.url))
	if r.downloader.Credentials.IsPrivate() {
		// A browser may serve other crawls too, and they must get nothing of this login from its storage or its cache.
		name += " " + r.logins.run
	}
	rendered, err := r.browser.Render(ctx, rendering.Page{
		URL:      string(v.url) + v.task.Route,
		Response: rendering.Response{Status: v.Record.Status, Header: v.reply.Header, Body: v.reply.Body},
		Agent:    name, UserAgent: v.agent.Header.Get("User-Agent"), Cookies: jar, Click: r.click,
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

// routeOf returns the route in a link of a rendered page, or "".
func (v *visit) routeOf(href []byte) string {
	if !v.Record.Rendered || !bytes.Contains(href, []byte("#")) {
		return ""
	}
	return rendering.Route(string(href))
}
