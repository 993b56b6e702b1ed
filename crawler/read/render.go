package read

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/inspect"
	"github.com/mannerbot/mannerbot/internal/rendering"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// drawn is what came of a page's scripts.
type drawn struct {
	ran bool
	// incomplete is why the browser could not start or finish.
	incomplete error
	blocked    []string
	// navigation is the first URL that a script tried to go to.
	navigation  string
	needsReload bool
}

// render replaces the page's text with what its scripts make of it, if it needs them. Tags add up.
func (p *page) render(ctx context.Context) error {
	isWanted := p.Render == crawler.RenderAlways
	if p.Render == crawler.RenderNever || p.Browser == nil || !isWanted && p.route == "" && !inspect.NeedsScripts(p.reply.Text) {
		return nil
	}
	result, err := p.runScripts(ctx)
	if err != nil && isWanted {
		return err
	}
	p.drawn = drawn{ran: result.DOM != nil, incomplete: err, blocked: result.Blocked, needsReload: result.NeedsReload(p.reloads)}
	switch {
	case result.Incomplete != "":
		p.drawn.incomplete = errors.New(result.Incomplete)
	case result.Failed != nil && inspect.NeedsScripts(result.DOM):
		p.drawn.incomplete = errors.New(result.Failed[0].Why)
	case result.Blocked != nil:
		p.drawn.incomplete = fmt.Errorf("robots.txt forbids %s, which they asked for", result.Blocked[0])
	}
	if result.Navigations != nil {
		p.drawn.navigation = result.Navigations[0]
	}
	if p.drawn.ran {
		p.reply.Text = result.DOM
		p.Document.Read(result.DOM)
		p.Tags = append(p.Tags, p.Document.Tags()...)
	}
	return nil
}

func (p *page) runScripts(ctx context.Context) (rendering.Result, error) {
	if err := p.Browser.Start(ctx, cmp.Or(p.Gate.Logger, slog.New(slog.DiscardHandler))); err != nil {
		return rendering.Result{}, err
	}
	return p.Browser.Render(ctx, rendering.Page{
		URL: string(p.url) + p.route, Response: rendering.Response{Status: http.StatusOK, Header: p.header, Body: p.body},
		Agent: p.agent.Name, UserAgent: p.userAgent, Timeout: cmp.Or(p.Gate.Timeout, fetch.DefaultTimeout), Fetch: p.fetchForScript,
		Cookies: p.jar,
	})
}

func (p *page) fetchForScript(ctx context.Context, asked rendering.Request) (rendering.Response, error) {
	target, err := weburl.Parse(asked.URL)
	if err != nil {
		return rendering.Response{}, err
	}
	header := http.Header{}
	for name, values := range asked.Header {
		header[http.CanonicalHeaderKey(name)] = values
	}
	header.Del("Host")
	limit := max(p.Gate.MaxBytes, fetch.DefaultMaxBytes)
	answer, err := p.send(ctx, request{asked.Method, target, p.url, header, asked.Body, limit, asked.Anonymous})
	if errors.Is(err, fetch.ErrBlocked) {
		err = rendering.ErrBlocked
	}
	return rendering.Response{Status: answer.status, Header: answer.header, Body: answer.body}, err
}
