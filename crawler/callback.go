package crawler

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"

	"golang.org/x/net/html"

	"github.com/mannerbot/mannerbot/internal/budget"
	"github.com/mannerbot/mannerbot/internal/content"
)

// pageCallbacks is the step that hands each page to OnPage, or to OnWithheld.
type pageCallbacks struct {
	onPage, onWithheld func(ctx context.Context, page *Page) error

	links     *linker
	control   *control
	trees     *budget.Pool
	selectors *content.Selectors
}

func (p *pageCallbacks) call(ctx context.Context, v *visit) error {
	callback := p.onPage
	if v.Record.Withheld {
		callback = p.onWithheld
	}
	// A reply that leaves the change unknown is not the page.
	if callback == nil || !v.isRead || !v.kind.isPage || v.Record.Outcome != Fetched || v.Record.Change == Unknown {
		return nil
	}
	page := p.newPage(ctx, v)
	err := callback(ctx, page)
	// The tree's loan ends with the visit, while the page may be kept.
	page.tree = nil

	v.Record.Fields = page.Fields
	if v.Record.Withheld && v.Record.NoFollow {
		v.report.leftOut.NoFollow += len(page.queued)
	} else {
		p.links.queueRequests(v, page.queued)
	}
	if errors.Is(err, ErrStop) {
		p.control.stop(stopCause(StoppedByCaller))
		return nil
	}
	return err
}

// newPage returns a page with its own copy of the reply, so that a callback cannot alter what is stored.
func (p *pageCallbacks) newPage(ctx context.Context, v *visit) *Page {
	page := &Page{Record: v.Record, base: v.base, selectors: p.selectors}
	page.Header, page.Body, page.DOM = v.reply.Header.Clone(), bytes.Clone(v.reply.Body), bytes.Clone(v.reply.DOM)
	page.Usage, page.BlockedResources = maps.Clone(page.Usage), slices.Clone(page.BlockedResources)
	if v.task.Request != nil {
		page.Data = bytes.Clone(v.task.Request.Data)
	}
	if v.html != nil {
		page.tree = func() (*html.Node, error) { return v.html.parse(ctx, p.trees) }
	}
	return page
}
