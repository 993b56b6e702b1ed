package crawler

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"

	"golang.org/x/net/html"
)

// pageCallback hands each page to OnPage, or to OnWithheld.
type pageCallback struct{ *run }

func (p pageCallback) process(ctx context.Context, v *visit) error {
	callback := p.OnPage
	if v.record.Withheld {
		callback = p.OnWithheld
	}
	if callback == nil || !v.hasContent || !v.kind.isPage || v.record.Outcome != Fetched {
		return nil
	}
	page := p.newPage(ctx, v)
	err := callback(ctx, page)
	// The tree's loan ends with the visit, while the page may be kept.
	page.tree = nil

	if !v.record.Withheld {
		v.record.Fields = page.Fields
	}
	if v.record.Withheld && v.record.NoFollow {
		v.result.leftOut.NoFollow += len(page.queued)
	} else {
		p.queueRequests(v, page.queued)
	}
	if errors.Is(err, ErrStop) {
		p.stop(stopCause(StoppedByCaller))
		return nil
	}
	return err
}

// needsBody is true for a page that was read before the command's --extract flags last changed.
func (p pageCallback) needsBody(last *earlier) bool {
	extraction := p.extraction.Load()
	return extraction != nil && last.captured().Before(extraction.Since)
}

// newPage returns a page with its own copy of the reply, so that a callback cannot alter what is stored.
func (p pageCallback) newPage(ctx context.Context, v *visit) *Page {
	page := &Page{Record: v.record, base: v.base, selectors: p.selectors}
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
