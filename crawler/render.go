package crawler

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/mannerbot/mannerbot/internal/budget"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/inspect"
	"github.com/mannerbot/mannerbot/internal/rendering"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// maxLinksOfShell is the most links that a page can have and still count as empty without its scripts.
const maxLinksOfShell = 8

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
	rendered, err := w.Browser.Render(ctx, rendering.Page{
		URL:      string(v.url) + v.task.Route,
		Response: rendering.Response{Status: v.record.Status, Header: v.reply.Header, Body: v.reply.Body},
		Agent:    v.agent.Agent.Name, UserAgent: v.agent.Header.Get("User-Agent"),
		Timeout: cmp.Or(w.Timeout, gate.DefaultTimeout), Fetch: scripts.fetch,
	})
	if ctx.Err() != nil || err != nil && !errors.Is(err, rendering.ErrCrashed) {
		return cmp.Or(ctx.Err(), err)
	}
	if err := cmp.Or(err, scripts.busy); err != nil {
		v.useUpTry("it could not be rendered: " + err.Error())
		return nil //nolint:nilerr // It is the URL's outcome.
	}
	v.record.BlockedResources = rendered.Blocked
	v.record.Reason = cmp.Or(rendered.Incomplete, v.record.Reason)
	page.navigations = rendered.Navigations
	if rendered.DOM == nil {
		return nil
	}
	v.record.Rendered, v.reply.DOM = true, rendered.DOM
	page.raw, page.text, page.requested = page.text, rendered.DOM, distinct(scripts.urls)
	w.scanHTML(v)
	return nil
}

// scriptRequests sends the requests of one page's scripts through the gate.
type scriptRequests struct {
	run   *run
	agent *gate.Identity
	page  weburl.URL

	mu   sync.Mutex
	urls []string
	// busy is set if a host could not be had from another process, so that the page is worth another try.
	busy error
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
	s.note(target, err)
	if errors.Is(err, gate.ErrBlocked) {
		return rendering.Response{}, rendering.ErrBlocked
	}
	if err != nil {
		return rendering.Response{}, err
	}
	return rendering.Response{Status: exchange.Response.StatusCode, Header: exchange.Response.Header, Body: exchange.Content}, nil
}

func (s *scriptRequests) note(target weburl.URL, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.urls = append(s.urls, string(target))
	if errors.Is(err, errHostBusy) {
		s.busy = err
	}
}

// routeOf returns the route in a link of a rendered page, or "".
func (v *visit) routeOf(href []byte) string {
	if !v.record.Rendered || !bytes.Contains(href, []byte("#")) {
		return ""
	}
	return routeIn(string(href))
}

// routeIn returns a URL's fragment if that is a page of a single-page application, such as "#/about", and otherwise "".
// A query in it is cut off, since that usually names a heading.
func routeIn(url string) string {
	_, fragment, _ := strings.Cut(url, "#")
	fragment, _, _ = strings.Cut(strings.TrimSpace(fragment), "?")
	fragment, _, _ = strings.Cut(fragment, "#")
	isRoute := strings.HasPrefix(fragment, "/") || strings.HasPrefix(fragment, "!")
	if !isRoute || slices.Contains([]string{"/", "!", "!/"}, fragment) {
		return ""
	}
	// A route is spelt as a path is, which also makes it fit for a key.
	spelt, err := weburl.Parse("http://route.invalid/" + fragment)
	if err != nil || spelt.Trap() != "" {
		return ""
	}
	return "#" + spelt.Path()[1:]
}
