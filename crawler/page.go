package crawler

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/text/encoding"

	"github.com/mannerbot/mannerbot/internal/content"
	"github.com/mannerbot/mannerbot/internal/rendering"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// A Page is a fetched URL of any media type, with its own copy of the Header and Body.
// Its data may be kept, but Queue, Add and Set count only until the callback returns. It is not safe for concurrent use.
// A test may build one, from a Record or with package crawlertest.
type Page struct {
	Record
	// Data is the JSON of the Data of the page's [Request], or nil. [Page.Decode] reads it.
	Data json.RawMessage

	// base is what relative URLs are resolved against, once that is known.
	base weburl.URL
	// tree, if not nil, gives the parsed page within the crawl's budget.
	tree      func() (*html.Node, error)
	selectors *content.Selectors
	document  *goquery.Document
	queued    []queuedRequest
}

type queuedRequest struct {
	Request
	url  weburl.URL
	task stored.Task
}

// text returns the page as HTML in UTF-8. It is empty for a page that is not HTML.
func (p *Page) text() ([]byte, encoding.Encoding) {
	switch {
	case p.DOM != nil:
		return p.DOM, nil
	case scan.IsHTML(p.ContentType):
		return scan.Page(p.Header, p.Body)
	}
	return nil, nil
}

// Document parses the page, once, in whatever charset it has, and as it was rendered. It is empty for a page that is not HTML.
func (p *Page) Document() (*goquery.Document, error) {
	if p.document != nil {
		return p.document, nil
	}
	parse := p.tree
	if parse == nil {
		text, _ := p.text()
		parse = func() (*html.Node, error) { return scan.Parse(text) }
	}
	root, err := parse()
	if err != nil {
		return nil, err
	}
	p.document = goquery.NewDocumentFromNode(root)
	return p.document, nil
}

// Markdown returns the page's main content, without the site's menus and footers. It is empty for a page that is not HTML.
func (p *Page) Markdown() (string, error) { return p.mainContent(content.Markdown) }

// PlainText returns the same content as [Page.Markdown], without markup.
func (p *Page) PlainText() (string, error) { return p.mainContent(content.Plain) }

func (p *Page) mainContent(format content.Format) (string, error) {
	document, err := p.Document()
	if err != nil {
		return "", err
	}
	extracted, err := content.Extract(document.Get(0), p.URL, format, p.selectors)
	return extracted.Text, err
}

// Links returns the page's links to web pages, in their order, with absolute URLs.
// One whose Rel has nofollow, ugc or sponsored asks not to be followed, as do all if the page says NoFollow.
func (p *Page) Links() ([]Link, error) {
	document, err := p.Document()
	if err != nil {
		return nil, err
	}
	_, charset := p.text()
	var links []Link
	for _, a := range document.Find("a[href], area[href]").Not("template *").EachIter() {
		href := a.AttrOr("href", "")
		target, err := p.resolve(href, charset)
		if err != nil {
			continue
		}
		text := cmp.Or(content.VisibleText(a.Get(0)), a.AttrOr("alt", ""), a.Find("img").AttrOr("alt", ""))
		address := string(target) + p.routeOf(href)
		links = append(links, Link{URL: address, From: p.URL, Depth: p.Depth + 1, Text: text, Rel: a.AttrOr("rel", "")})
	}
	return links, nil
}

func (p *Page) routeOf(href string) string {
	if !p.Rendered {
		return ""
	}
	return rendering.Route(href)
}

func (p *Page) resolve(ref string, charset encoding.Encoding) (weburl.URL, error) {
	if p.base == "" {
		own, err := weburl.Parse(p.URL)
		if err != nil {
			return weburl.Parse(ref)
		}
		var document scan.Document
		text, _ := p.text()
		document.Read(text)
		p.base = document.BaseURL(own, charset)
	}
	return p.base.Resolve(ref, charset)
}

// Queue adds a request to the crawl, unless the crawl has made it already.
// It is exempt from scope and depth, but not from robots.txt.
func (p *Page) Queue(request Request) error {
	target, err := p.resolve(request.address(), nil)
	if err != nil {
		return fmt.Errorf("cannot add %q: %w", request.URL, err)
	}
	task, err := request.task()
	if err != nil {
		return fmt.Errorf("cannot add %q: %w", request.URL, err)
	}
	task.From, task.Added, task.Route = p.URL, true, p.routeOf(request.URL)
	request.URL = string(target) + task.Route
	p.queued = append(p.queued, queuedRequest{request, target, task})
	return nil
}

// Add is [Page.Queue] for a URL and its priority.
func (p *Page) Add(url string, priority int) error {
	return p.Queue(Request{URL: url, Priority: priority})
}

// Queued returns what has been queued from the page, with absolute URLs. It lets a test check a callback.
func (p *Page) Queued() (requests []Request) {
	for _, queued := range p.queued {
		requests = append(requests, queued.Request)
	}
	return requests
}

// Decode reads the Data of the page's request into a pointer, as [json.Unmarshal] does. Without any, it changes nothing.
func (p *Page) Decode(into any) error {
	if p.Data == nil {
		return nil
	}
	return json.Unmarshal(p.Data, into)
}
