// Package content turns a parsed page into a document: its main content as Markdown or plain text, and a few facts about it.
//
// A page goes through four steps, each linear in its size: it is read into boxes, the main content is chosen among them,
// the choice is rebuilt as a tidy tree that holds only what Markdown can say, and that tree is written.
package content

import (
	"cmp"
	"fmt"
	"strings"

	"golang.org/x/net/html"
)

// A Format is a way to write a document's text.
type Format string

// The formats.
const (
	Markdown Format = "markdown"
	Plain    Format = "plain"
)

// A Document is what a page says, without the site's furniture.
type Document struct {
	Text, Description, Lang, Canonical string
	// Unmatched lists the selectors that matched nothing on the page.
	Unmatched []string
}

// ExtractPage is [Extract] for a page in UTF-8 that has not been parsed. It is quicker, since it can parse less.
func ExtractPage(page []byte, pageURL string, format Format, selectors *Selectors) (Document, error) {
	root, err := parsePage(page, selectors)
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
	var head head
	head.read(root)
	links, err := newLinker(pageURL, head.base)
	if err != nil {
		return Document{}, err
	}
	selected := newSelection(selectors)
	page, err := readPage(root, selected)
	if err != nil {
		return Document{}, err
	}
	document = Document{
		Description: cmp.Or(head.description, head.socialDescription),
		Lang:        cmp.Or(head.lang, head.declaredLang),
		Canonical:   links.webAddress(head.canonical),
		Unmatched:   selected.unmatched(),
	}
	if len(selected.content) > 0 {
		page = chooseByHand(page)
	} else {
		page = chooseMain(page)
	}
	if format == Plain {
		document.Text = writePlain(tidy(page, nil))
		return document, nil
	}
	tree := tidy(page, links)
	if links.exhausted() {
		return Document{}, errTooManyLinks
	}
	document.Text, err = writeMarkdown(tree)
	return document, err
}

// VisibleText returns a node's text on one line, as a reader sees it. A node that is itself unseen, such as a script, gives its text.
func VisibleText(node *html.Node) string {
	page := (&reader{selection: &selection{}}).read(node, nil)
	page.prune(func(b *box) bool { return b.hidden })
	return lineOf(page)
}

// Heading returns a title as a Markdown heading of the first level.
func Heading(title string) string {
	line := strings.Join(strings.Fields(printable(title)), " ")
	return "# " + escape(cmp.Or(line, "Untitled"), false)
}
