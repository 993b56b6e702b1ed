// Package extract has the processors that take things out of a page for its record: its text, and fields by CSS selector.
package extract

import (
	"context"
	"slices"
	"sync"

	"github.com/mannerbot/mannerbot/crawler/process"
	"github.com/mannerbot/mannerbot/internal/content"
	"github.com/mannerbot/mannerbot/internal/document"
)

// Text adds a page's main content, and what the page says of itself, to its record. It is safe for concurrent use.
type Text struct {
	Format    content.Format
	Selectors *content.Selectors

	// mu guards the rest. unmatched counts only once hasRun is set.
	mu        sync.Mutex
	hasRun    bool
	unmatched []string
}

// Processor returns the processor that makes each page's text.
func (t *Text) Processor() *process.Processor { return &process.Processor{Name: "text", Run: t.run} }

func (t *Text) run(ctx context.Context, pass *process.Pass) error {
	if pass.HTML == nil {
		return nil
	}
	var made content.Document
	page, err := pass.Document(ctx)
	if err == nil {
		made, err = content.Extract(page.Get(0), pass.Record.URL, t.Format, t.Selectors)
	}
	r := &pass.Record
	if err != nil {
		r.TextError = err.Error()
		return ctx.Err()
	}
	r.Text, r.Hash = made.Text, content.Hash(made.Text)
	r.Description, r.Lang, r.Canonical = made.Description, made.Lang, made.Canonical
	t.noteUnmatched(made.Unmatched)
	return nil
}

// Of returns the text of a stored reply.
func (t *Text) Of(ctx context.Context, r *process.Record) (string, error) {
	made, err := document.Read(ctx, document.Source{URL: r.URL, Header: r.Header, Body: r.Body, DOM: r.DOM}, t.Format, t.Selectors)
	return made.Text, err
}

func (t *Text) noteUnmatched(onPage []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.hasRun {
		t.hasRun, t.unmatched = true, onPage
	}
	t.unmatched = slices.DeleteFunc(t.unmatched, func(selector string) bool { return !slices.Contains(onPage, selector) })
}

// Unmatched returns the selectors that matched nothing on any page so far.
func (t *Text) Unmatched() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.unmatched)
}
