package crawler

import (
	"context"

	"github.com/mannerbot/mannerbot/internal/budget"
	"github.com/mannerbot/mannerbot/internal/content"
)

// textMaker adds a page's main content and what the page says of itself to its record.
type textMaker struct{ *run }

func (t textMaker) process(ctx context.Context, v *visit) error {
	if !v.hasUsableContent() || v.html == nil {
		return nil
	}
	document, err := t.extract(ctx, v, v.html.text)
	if err != nil {
		v.record.TextError = err.Error()
		return ctx.Err()
	}
	r := &v.record
	r.Text, r.Hash = document.Text, content.Hash(document.Text)
	r.Description, r.Lang, r.Canonical = document.Description, document.Lang, document.Canonical
	v.result.madeText, v.result.unmatched = true, document.Unmatched
	return nil
}

func (textMaker) needsBody(*earlier) bool { return false }

// extract makes a document of a version of the visit's page, once the budget has room for its tree.
func (r *run) extract(ctx context.Context, v *visit, page []byte) (content.Document, error) {
	loan, err := r.trees.Take(ctx, budget.TreeSize(page))
	if err != nil {
		return content.Document{}, err
	}
	defer loan.Release()
	return content.ExtractPage(page, string(v.url), content.Format(r.job.Text), r.selectors)
}
