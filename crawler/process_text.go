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
	loan, err := t.trees.Take(ctx, budget.TreeSize(v.html.text))
	if err != nil {
		return err
	}
	defer loan.Release()
	document, err := content.ExtractPage(v.html.text, string(v.url), content.Format(t.job.Text), t.selectors)
	if err != nil {
		v.record.TextError = err.Error()
		return nil
	}
	r := &v.record
	r.Text, r.Hash = document.Text, content.Hash(document.Text)
	r.Description, r.Lang, r.Canonical = document.Description, document.Lang, document.Canonical
	v.result.madeText, v.result.unmatched = true, document.Unmatched
	return nil
}

func (textMaker) needsBody(*earlier) bool { return false }
