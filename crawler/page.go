package crawler

import (
	"bytes"
	"fmt"

	"github.com/PuerkitoBio/goquery"

	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// A Page is a fetched URL of any media type, with its Header and Body.
// Its data may be kept, but Add and Set work only until the callback returns. It is not safe for concurrent use.
type Page struct {
	Record

	visit    *visit
	document *goquery.Document
}

// Document parses the page, once, in whatever charset it has. It is empty for a page that is not HTML.
func (p *Page) Document() (*goquery.Document, error) {
	if p.document != nil {
		return p.document, nil
	}
	var text []byte
	if isHTML(p.ContentType) {
		text, _ = scan.UTF8(p.Body, p.Header.Get("Content-Type"))
	}
	var err error
	p.document, err = goquery.NewDocumentFromReader(bytes.NewReader(text))
	return p.document, err
}

// Add queues a URL, which may be relative to the page, unless the crawl has fetched it already.
// On its host it goes before those of a lower priority; links have zero.
// It is exempt from scope and depth, but not from robots.txt.
func (p *Page) Add(url string, priority int) error {
	target, err := p.visit.base.Resolve(url, nil)
	if err != nil {
		return fmt.Errorf("cannot add %q: %w", url, err)
	}
	entry := p.visit.run.entry(target, p.Depth+1, stored.Encode(stored.Task{From: p.URL, Added: true}))
	entry.Priority = min(max(priority, -maxPriority), maxPriority)
	p.visit.found = append(p.visit.found, entry)
	return nil
}

// Set adds a field to the page's record. The value must be one that encoding/json can write.
func (p *Page) Set(name string, value any) {
	if p.Fields == nil {
		p.Fields = map[string]any{}
	}
	p.Fields[name] = value
}

const xhtml = "application/xhtml+xml"

func isHTML(mediaType string) bool { return mediaType == "text/html" || mediaType == xhtml }
