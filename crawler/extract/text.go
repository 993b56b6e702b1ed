// Package extract has the processors that take things out of a page for its record: its text, and fields and rows by CSS selector.
package extract

import (
	"context"
	"net/http"
	"slices"
	"sync"

	"golang.org/x/net/html"

	"github.com/mannerbot/mannerbot/crawler/process"
	"github.com/mannerbot/mannerbot/internal/content"
	"github.com/mannerbot/mannerbot/internal/document"
)

// Text adds the text of a page or a file, and what that says of itself, to its record. It is safe for concurrent use.
type Text struct {
	Format    content.Format
	Selectors *content.Selectors

	// mu guards the rest. unmatched counts only once hasRun is set.
	mu        sync.Mutex
	hasRun    bool
	unmatched []string
}

// Processor returns the processor that makes each page's text.
func (t *Text) Processor() *process.Processor {
	return &process.Processor{Name: "text", Run: t.run, NeedsBody: func(last *process.Visit) bool {
		return CanHaveText(&last.Record) && last.Record.Hash == "" && last.Record.TextError == ""
	}}
}

// CanHaveText reports whether a record is that of a page or a linked file, which gets a text or a reason why it has none.
func CanHaveText(r *process.Record) bool {
	return r.HasContent() && !r.Sitemap && !r.Asset && r.File == ""
}

// IsDocument reports whether such a record is of a kind whose text can be read, unlike a picture or an archive.
func IsDocument(r *process.Record) bool {
	kind := document.Source{URL: r.URL, Header: http.Header{"Content-Type": {r.ContentType}}}.Kind()
	return CanHaveText(r) && (r.Hash != "" || kind != document.Other)
}

func (t *Text) run(ctx context.Context, pass *process.Pass) error {
	if !CanHaveText(&pass.Record) {
		return nil
	}
	source := document.Source{URL: pass.Record.URL, Header: pass.Header, Body: pass.Body}
	if pass.HTML != nil {
		source.Tree = func() (*html.Node, error) {
			page, err := pass.Document(ctx)
			if err != nil {
				return nil, err
			}
			return page.Get(0), nil
		}
	}
	if t.add(ctx, &pass.Record, source) != nil {
		return ctx.Err()
	}
	return nil
}

// AddTo makes the text of a record anew, from its Header and its Body or DOM. An error is also in its TextError.
func (t *Text) AddTo(ctx context.Context, r *process.Record) error {
	return t.add(ctx, r, document.Source{URL: r.URL, Header: r.Header, Body: r.Body, DOM: r.DOM})
}

// Of returns the text of a stored reply.
func (t *Text) Of(ctx context.Context, r *process.Record) (string, error) {
	stored := *r
	err := t.AddTo(ctx, &stored)
	return stored.Text, err
}

func (t *Text) add(ctx context.Context, r *process.Record, source document.Source) error {
	made, err := document.Read(ctx, source, t.Format, t.Selectors)
	if err != nil {
		FailText(r, err)
		return err
	}
	setText(r, made)
	r.Hash = content.Hash(r.Text)
	if source.Kind() == document.HTML {
		t.NoteUnmatched(made.Unmatched)
	} else {
		r.Title = made.Title
	}
	return nil
}

// FailText empties a record's text and what comes with that, and says why.
func FailText(r *process.Record, why error) {
	setText(r, document.Document{})
	r.TextError = why.Error()
}

func setText(r *process.Record, d document.Document) {
	r.Text, r.Hash, r.TextError = d.Text, "", ""
	r.Description, r.Lang, r.Canonical = d.Description, d.Lang, d.Canonical
	r.Author, r.Published, r.JSONLD = d.Author, d.Published, d.JSONLD
}

// NoteUnmatched counts a page, whose text may have been made elsewhere, on which these selectors matched nothing.
func (t *Text) NoteUnmatched(onPage []string) {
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
