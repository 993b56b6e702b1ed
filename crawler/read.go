package crawler

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/net/html"
	"golang.org/x/text/encoding"

	"github.com/mannerbot/mannerbot/crawler/process"
	"github.com/mannerbot/mannerbot/internal/budget"
	"github.com/mannerbot/mannerbot/internal/inspect"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/robots"
)

// maxTitle is the length in bytes at which a title is cut.
const maxTitle = 1 << 10

// A reader takes in replies, obeys their robots tags and finds their links. It is safe for concurrent use.
type reader struct {
	links *linker
	// tagNames are the meta tags that speak to a bot.
	tagNames map[string]bool
	purpose  robots.Purpose

	maxBytes, maxDownloadBytes   int64
	downloads                    string
	readsSitemaps, acceptsLosses bool
}

// An htmlPage is a reply that is a web page.
type htmlPage struct {
	process.HTML
	// document is what a scan has found in the Text, and navigations are where the page's scripts wanted to go.
	document    *scan.Document
	navigations []string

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
	p.treeLoan, err = trees.Take(ctx, budget.TreeSize(p.Text))
	if err != nil {
		return nil, err
	}
	p.tree, err = scan.Parse(p.Text)
	return p.tree, err
}

// decode is the step that takes in a 2xx reply by the reader of its kind. Only a page's visit goes on from there.
func (r *reader) decode(ctx context.Context, v *visit) error {
	header, body := v.reply.Header, v.reply.Body
	v.isRead = true
	v.Record.Outcome, v.Record.ContentType, v.Record.Bytes = Fetched, scan.MediaType(header, body), len(body)
	v.Facts.ETag, v.Facts.Modified = header.Get("Etag"), header.Get("Last-Modified")
	v.Facts.Digest, v.Facts.Tags = xxhash.Sum64(body), robots.HeaderTags(header)
	return v.kind.read(r, ctx, v)
}

// parse is the step that obeys a page's tags and follows its links, as they are after any rendering.
func (r *reader) parse(ctx context.Context, v *visit) error {
	if v.Record.Rendered {
		r.scanHTML(v)
	}
	noteCanonical(v)
	r.accept(v)
	return r.links.readLinks(ctx, v)
}

// noteCanonical lets a sitemap be made from any crawl.
func noteCanonical(v *visit) {
	if v.html == nil {
		return
	}
	if href := cmp.Or(v.html.document.Canonical, inspect.HeaderCanonical(v.url, v.reply.Header)); href != "" {
		if url, err := v.base.Resolve(href, v.html.Charset); err == nil && url.Key() != v.url.Key() {
			v.Facts.OtherCanonical = string(url)
		}
	}
}

// readPage reads whatever a link or a seed has led to. The content decides what that is.
func (r *reader) readPage(ctx context.Context, v *visit) error {
	r.links.scope.noteFolder(v)
	if r.mayBeSitemap(v) {
		if isSitemap, err := r.readIfSitemap(ctx, v); isSitemap || err != nil {
			return err
		}
	}
	if scan.IsHTML(v.Record.ContentType) {
		r.readHTML(v, v.reply.Body)
	}
	return nil
}

func (r *reader) readHTML(v *visit, body []byte) {
	text, charset := scan.Page(v.reply.Header, body)
	v.html = &htmlPage{HTML: process.HTML{Text: text, Charset: charset}, document: &v.space.document}
	r.scanHTML(v)
}

// readAsset reads a file that a page needs. A URL has only one entry, so one that turns out to be a page in scope is read as one.
func (r *reader) readAsset(ctx context.Context, v *visit) error {
	if scan.IsHTML(v.Record.ContentType) && r.links.scope.has(v.url) && v.entry.Depth <= r.links.maxDepth {
		return r.readAs(ctx, v, stored.Page)
	}
	r.accept(v)
	return nil
}

// scanHTML takes the title, the base and the tags from the page's text. Tags add up, so what a raw page says still holds.
func (r *reader) scanHTML(v *visit) {
	document := v.html.document
	document.Read(v.html.Text)
	v.Record.Title = document.Title
	if len(document.Title) > maxTitle {
		v.Record.Title = strings.ToValidUTF8(document.Title[:maxTitle], "") + "…"
	}
	known := len(v.Facts.Tags)
	for _, tag := range document.Tags() {
		isFromRawPage := v.Record.Rendered && slices.Contains(v.Facts.Tags[:known], tag)
		if r.tagNames[tag.Name] && !isFromRawPage {
			v.Facts.Tags = append(v.Facts.Tags, tag)
		}
	}
	v.base = document.BaseURL(v.url, v.html.Charset)
}

// accept ends the visit of a reply whose tags have all been read. Every reader ends with it, so nothing can skip withholding.
func (r *reader) accept(v *visit) {
	r.obey(v, &v.Record, v.Facts.Tags)
	v.ending = recorded
}

// obey sets in a record what the tags and the rules say, and withholds its content if they ask for that.
func (r *reader) obey(v *visit, record *Record, tags []robots.Tag) {
	directives := v.agent.Agent.Directives(tags)
	record.NoIndex, record.NoFollow = directives.NoIndex, directives.NoFollow
	record.Usage = v.rules.Usage(v.url.Path(), tags)
	record.Withhold(r.purpose)
}

// charset returns the encoding in which the page's links write their queries. Nil means UTF-8.
func (v *visit) charset() encoding.Encoding {
	if v.html == nil {
		return nil
	}
	return v.html.Charset
}
