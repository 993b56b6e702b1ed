// Package read does two small jobs without a crawl: it reads one page or file as a document, and lists a site's URLs.
//
// Both go through a [fetch.Gate], so any number of calls share one pace and one copy of each robots.txt.
package read

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/extract"
	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/content"
	"github.com/mannerbot/mannerbot/internal/document"
	"github.com/mannerbot/mannerbot/internal/inspect"
	"github.com/mannerbot/mannerbot/internal/login"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// Why a page that was fetched gives no document. Other errors are the Gate's, or a [*StatusError].
var (
	// ErrWithheld is for a page that says noindex, or refuses the purpose.
	ErrWithheld = errors.New("its content is withheld")
	// ErrNeedsScripts is for a page that is nearly empty, and whose scripts did not run or did not fill it.
	ErrNeedsScripts = errors.New("it is empty without its scripts")
	// ErrNeedsLogin is for a URL that gives a login in its place.
	ErrNeedsLogin = errors.New("it asks for a login")
	// ErrNoText is for a page or a file that has none.
	ErrNoText = errors.New("it has no text")
)

// maxStubText is the most text in bytes that a page has if it only sends its readers elsewhere.
const maxStubText = 400

// maxFormText is the same for a page that is only a login form.
const maxFormText = 100

// A Reader holds the settings of [Reader.Read] and [Reader.Map]. It is safe for concurrent use.
type Reader struct {
	// Gate makes every request. It must not be nil.
	Gate *fetch.Gate
	// Purpose withholds a page that refuses this use, as noindex does.
	Purpose robots.Purpose
	// Text is the format. Empty means [crawler.Markdown].
	Text crawler.TextFormat
	// Content and Drop are CSS selectors that choose the main content by hand.
	Content, Drop []string
	// Browser, if not nil, runs the scripts of the pages that Render names. Empty means [crawler.RenderAuto].
	Browser crawler.Browser
	Render  crawler.RenderMode
}

// Read returns the record of the page or file at which a URL ends, with its text. It follows redirects, and no links.
// A URL such as "example.com" means "https://example.com/". PDF needs package crawler/pdf to be linked.
//
// If the page's scripts ran but did not finish, the record's Reason says so.
func (r *Reader) Read(ctx context.Context, url string) (crawler.Record, error) {
	selectors, err := content.NewSelectors(r.Content, r.Drop)
	if err != nil {
		return crawler.Record{}, err
	}
	s, err := r.newSession(url)
	if err != nil {
		return crawler.Record{}, err
	}
	target, from := s.seed, weburl.URL("")
	for range maxRedirects + 1 {
		reply, err := s.get(ctx, target, from, 0)
		if err != nil {
			return crawler.Record{}, err
		}
		page := page{session: s, reply: reply}
		if err := page.load(ctx, selectors); err != nil {
			return crawler.Record{}, err
		}
		if page.drawn.needsReload {
			s.reloads++
			continue
		}
		if target, from = page.leadsTo(), reply.url; target == "" {
			return page.record(ctx)
		}
	}
	return crawler.Record{}, errRedirects
}

// A page is a reply on its way to a record.
type page struct {
	*session
	*reply
	drawn drawn
	made  crawler.Record
	// unread is why there is no text. It counts only if the page is not withheld and leads nowhere else.
	unread error
}

func (p *page) load(ctx context.Context, selectors *content.Selectors) error {
	p.made = crawler.Record{
		URL: string(p.url), Outcome: crawler.Fetched, Status: p.status, ContentType: p.MediaType, Bytes: len(p.body), Time: p.time,
		Header: p.header, Body: p.body,
	}
	if (document.Source{Header: p.header, Body: p.body}).Kind() == document.HTML {
		if err := p.render(ctx); err != nil {
			return err
		}
		p.made.Title, p.made.DOM = p.Document.Title, p.reply.Text
	}
	text := extract.Text{Format: content.Format(cmp.Or(p.Reader.Text, crawler.Markdown)), Selectors: selectors}
	p.unread = text.AddTo(ctx, &p.made)
	switch {
	case p.unread != nil:
	case len(p.made.Text) <= maxFormText && len(p.Content) == 0 && login.IsLoginForm(p.made.DOM):
		p.unread = ErrNeedsLogin
	case p.made.DOM != nil && inspect.NeedsScripts(p.made.DOM) && (!p.drawn.ran || p.drawn.incomplete != nil):
		p.unread = fmt.Errorf("%w, and %w", ErrNeedsScripts, cmp.Or(p.drawn.incomplete, errors.New("no browser ran them")))
	case p.made.Text == "" && len(p.Content) > 0 && p.made.DOM != nil:
		p.unread = fmt.Errorf("%w in %s", ErrNoText, strings.Join(p.Content, ", "))
	case p.made.Text == "":
		p.unread = ErrNoText
	}
	return ctx.Err()
}

// leadsTo returns where a page with next to no text sends a browser, by a refresh or a script, or "".
func (p *page) leadsTo() weburl.URL {
	if p.Document == nil || len(p.made.Text) > maxStubText || p.agent.Directives(p.Tags).NoFollow {
		return ""
	}
	ref := p.drawn.navigation
	if !p.drawn.ran && p.Document.Refresh != "" && (p.made.Text == "" || refreshesSoon(p.made.DOM)) {
		ref = p.Document.Refresh
	}
	target, err := p.Document.BaseURL(p.url, p.Charset).Resolve(ref, p.Charset)
	if ref == "" || err != nil || target == p.url {
		return ""
	}
	return target
}

// refreshesSoon tells a redirect from a session's timeout, and from a refresh for browsers without scripts.
func refreshesSoon(page []byte) bool {
	const longestWait = 10 // seconds
	root, err := scan.Parse(page)
	if err != nil {
		return false
	}
	// To the parser, what is in noscript is text.
	wait := math.MaxInt
	_, _ = fmt.Sscanf(goquery.NewDocumentFromNode(root).Find("meta[http-equiv=refresh i]").AttrOr("content", ""), "%d", &wait)
	return wait <= longestWait
}

func (p *page) record(ctx context.Context) (crawler.Record, error) {
	usage, err := p.usage(ctx)
	if err != nil {
		return crawler.Record{}, err
	}
	record, says := p.made, p.agent.Directives(p.Tags)
	record.NoIndex, record.NoFollow, record.Usage = says.NoIndex, says.NoFollow, usage
	record.Rendered, record.BlockedResources = p.drawn.ran, p.drawn.blocked
	if !record.Rendered {
		record.DOM = nil
	}
	if p.drawn.incomplete != nil {
		record.Reason = p.drawn.incomplete.Error()
	}
	if record.Withhold(p.Purpose); record.Withheld {
		return crawler.Record{}, fmt.Errorf("%w: %s", ErrWithheld, record.Reason)
	}
	if p.unread != nil {
		return crawler.Record{}, p.unread
	}
	return record, nil
}

// usage asks for the site's further files only if there is a purpose to hold against them.
func (p *page) usage(ctx context.Context) (robots.Usage, error) {
	if p.Purpose != "" {
		return p.Gate.Usage(ctx, string(p.url), p.Tags)
	}
	rules, err := p.Gate.Rules(ctx, string(p.url))
	if err != nil {
		return nil, err
	}
	return rules.Usage(p.url.Path(), p.Tags), nil
}

// maxLead is how much text in bytes may stand above a heading that is the title, such as a picture or a section's name.
const maxLead = 500

// Markdown returns a record's text under one title: its own first heading, else the record's title, else the file's name.
// Any other heading of the first level moves to the second.
func Markdown(record crawler.Record) string {
	var out strings.Builder
	hasTitle, copied := false, 0
	for start := range document.Titles(record.Text) {
		if hasTitle || start > maxLead {
			out.WriteString(record.Text[copied:start] + "#")
			copied = start
		} else {
			hasTitle = true
		}
	}
	out.WriteString(record.Text[copied:])
	if hasTitle {
		return out.String()
	}
	address, _, _ := strings.Cut(record.URL, "?")
	return content.Heading(cmp.Or(record.Title, path.Base(address))) + "\n\n" + out.String()
}
