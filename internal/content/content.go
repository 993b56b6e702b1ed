// Package content turns a parsed page into a document: its main content as Markdown or plain text, and a few facts about it.
//
// A page goes through four steps:
//
//  1. It is read into boxes, which are ours to change (read.go).
//  2. The main content is chosen among them (choose.go): hidden text goes, then boilerplate, then what surrounds an article.
//  3. The choice is rebuilt as a tidy tree, which holds only what Markdown can say (tidy.go).
//  4. That tree is written (markdown.go, plain.go).
package content

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"golang.org/x/net/html"

	"github.com/mannerbot/mannerbot/internal/scan"
)

// A Format is a way to write a document's text.
type Format string

// The formats.
const (
	Markdown Format = "markdown"
	Plain    Format = "plain"
)

// A Document is what a page says, without the site's boilerplate.
type Document struct {
	Text, Description, Lang, Canonical string
	// Author has the authors' names, with commas between them.
	Author string
	// Published is a date such as 2026-05-03, or a time as in RFC 3339.
	Published string
	// JSONLD has the page's JSON-LD objects. Each is valid JSON.
	JSONLD []json.RawMessage
	// Unmatched lists the selectors that matched nothing on the page.
	Unmatched []string
}

// ExtractPage is [Extract] for a page in UTF-8 that has not been parsed.
func ExtractPage(page []byte, pageURL string, format Format, selectors *Selectors) (Document, error) {
	root, err := scan.Parse(page)
	if err != nil {
		return Document{}, err
	}
	return Extract(root, pageURL, format, selectors)
}

// Extract returns the document of the page at pageURL. It does not change root, and is safe for concurrent use.
func Extract(root *html.Node, pageURL string, format Format, selectors *Selectors) (document Document, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			document, err = Document{}, fmt.Errorf("making the page's text failed: %v", cause)
		}
	}()
	if format != Markdown && format != Plain {
		return Document{}, fmt.Errorf("%q is not a format of text: use markdown or plain", format)
	}
	meta := readMetadata(root)
	links, err := newLinker(pageURL, meta)
	if err != nil {
		return Document{}, err
	}
	selected := newSelection(selectors)
	r := &reader{selection: selected, styles: meta.styles}
	defer r.release()
	page, err := r.readPage(root)
	if err != nil {
		return Document{}, err
	}
	document = Document{
		Description: meta.description(),
		Lang:        meta.language(),
		Canonical:   links.webAddress(meta.canonical),
		Author:      meta.author(),
		Published:   meta.published(),
		JSONLD:      meta.jsonLD.objects,
		Unmatched:   selected.unmatched(),
	}
	if len(selected.content) > 0 {
		page = chooseSelected(page)
	} else {
		shown := chooseMain(page, meta, links)
		document.Author, document.Published = cmp.Or(document.Author, shown.author), cmp.Or(document.Published, shown.published)
	}
	if format == Plain {
		document.Text = writePlain(tidy(page, nil))
		return document, nil
	}
	tree := tidy(page, links)
	if links.exhausted() {
		return Document{}, errTooManyLinks
	}
	document.Text = writeMarkdown(tree)
	return document, nil
}

// VisibleText returns a node's text on one line, as a reader sees it. A node that is itself unseen, such as a script, gives its text.
func VisibleText(node *html.Node) string {
	r := &reader{selection: &selection{}}
	defer r.release()
	page := r.read(node, nil)
	page.prune(func(b *box) bool { return b.hidden || b.disguised })
	return lineOf(page)
}

// Heading returns a title as a Markdown heading of the first level.
func Heading(title string) string {
	line := strings.Join(strings.Fields(printable(title)), " ")
	return "# " + escape(cmp.Or(line, "Untitled"), false)
}

// Hash returns the SHA-256 of a document's text, in hex.
func Hash(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
