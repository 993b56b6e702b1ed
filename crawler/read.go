package crawler

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/text/encoding"

	"github.com/mannerbot/mannerbot/internal/budget"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/robots"
)

// maxTitle is the length in bytes at which a title is cut.
const maxTitle = 1 << 10

// An htmlPage is a reply that is a web page.
type htmlPage struct {
	// text is the page in UTF-8, and document what a scan has found in it. Both are of the rendered page, if there is one.
	text     []byte
	document *scan.Document
	charset  encoding.Encoding
	// Rendering sets these. raw is the text that the server sent, and requested and navigations are what its scripts asked for.
	// loaded are those of the requests that were GETs and got an answer.
	raw                            []byte
	requested, loaded, navigations []string

	// tree is parsed when a processor first needs it.
	tree     *html.Node
	treeLoan budget.Loan
}

// parse returns the page's tree, once the budget has room for it.
func (p *htmlPage) parse(ctx context.Context, trees *budget.Pool) (tree *html.Node, err error) {
	if p.tree != nil {
		return p.tree, nil
	}
	p.treeLoan.Release()
	p.treeLoan, err = trees.Take(ctx, budget.TreeSize(p.text))
	if err != nil {
		return nil, err
	}
	p.tree, err = scan.Parse(p.text)
	return p.tree, err
}

// readPage reads whatever a link or a seed has led to. The content decides what that is.
func (w *hostWorker) readPage(ctx context.Context, v *visit) error {
	w.noteFolder(v)
	if w.mayBeSitemap(v) {
		if isSitemap, err := w.readIfSitemap(ctx, v); isSitemap || err != nil {
			return err
		}
	}
	if scan.IsHTML(v.record.ContentType) {
		text, charset := scan.Page(v.reply.Header, v.reply.Body)
		v.html = &htmlPage{text: text, charset: charset, document: &v.space.document}
		w.scanHTML(v)
		if err := w.render(ctx, v); err != nil || v.ending != undecided {
			return err
		}
	}
	w.accept(v)
	return w.readLinks(ctx, v)
}

// readAsset reads a file that a page needs. A URL has only one entry, so one that turns out to be a page in scope is read as one.
func (w *hostWorker) readAsset(ctx context.Context, v *visit) error {
	if scan.IsHTML(v.record.ContentType) && w.scope.has(v.url) && v.entry.Depth <= w.maxDepth {
		return w.readAs(ctx, v, stored.Page)
	}
	w.accept(v)
	return nil
}

// scanHTML takes the title, the base and the tags from the page's text. Tags add up, so what a raw page says still holds.
func (w *hostWorker) scanHTML(v *visit) {
	document := v.html.document
	document.WantResources = w.job.Inspect
	document.Read(v.html.text)
	v.record.Title = document.Title
	if len(document.Title) > maxTitle {
		v.record.Title = strings.ToValidUTF8(document.Title[:maxTitle], "") + "…"
	}
	known := len(v.facts.Tags)
	for _, meta := range document.Metas {
		tag := robots.Tag{Name: meta.Name, Content: meta.Content}
		isFromRawPage := v.record.Rendered && slices.Contains(v.facts.Tags[:known], tag)
		if w.tagNames[meta.Name] && !isFromRawPage {
			v.facts.Tags = append(v.facts.Tags, tag)
		}
	}
	v.base = v.url
	if document.Base != "" {
		if base, err := v.url.Resolve(document.Base, v.html.charset); err == nil {
			v.base = base
		}
	}
}

// accept ends the visit of a reply whose tags have all been read. Every reader ends with it, so nothing can skip withholding.
func (w *hostWorker) accept(v *visit) {
	w.obey(v, &v.record, v.facts.Tags)
	v.ending = recorded
}

// obey sets in a record what the tags and the rules say, and withholds its content if they ask for that.
func (w *hostWorker) obey(v *visit, record *Record, tags []robots.Tag) {
	directives := v.agent.Agent.Directives(tags)
	record.NoIndex, record.NoFollow = directives.NoIndex, directives.NoFollow
	record.Usage = v.rules.Usage(v.url.Path(), tags)
	record.Withhold(robots.Purpose(w.job.Purpose))
}

// hasUsableContent reports whether the visit has read content that may be used.
func (v *visit) hasUsableContent() bool {
	return v.hasContent && v.record.Outcome == Fetched && !v.record.Withheld
}

// tagNames returns the names of the meta tags that speak to these agents or to a known one.
func tagNames(own []*gate.Identity) map[string]bool {
	names, agents := map[string]bool{"tdm-reservation": true}, robots.Agents()
	for _, identity := range own {
		agents = append(agents, identity.Agent)
	}
	for _, agent := range agents {
		for _, name := range agent.Polite().MetaNames {
			names[name] = true
		}
	}
	return names
}

// charset returns the encoding in which the page's links write their queries. Nil means UTF-8.
func (v *visit) charset() encoding.Encoding {
	if v.html == nil {
		return nil
	}
	return v.html.charset
}
