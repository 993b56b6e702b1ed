// Package content turns a parsed page into a document: its main content as Markdown or plain text, and a few facts about it.
package content

import (
	"strings"

	markdown "github.com/JohannesKaufmann/html-to-markdown/v2"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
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

// Extract returns the document of the page at pageURL. It does not change root, and is safe for concurrent use.
func Extract(root *html.Node, pageURL string, format Format, selectors *Selectors) (Document, error) {
	document := Document{Unmatched: selectors.match(root).unmatched}
	if format == Plain {
		document.Text = VisibleText(root)
		return document, nil
	}
	var page strings.Builder
	err := html.Render(&page, root)
	if err == nil {
		document.Text, err = markdown.ConvertString(page.String(), converter.WithDomain(pageURL))
	}
	return document, err
}

// VisibleText returns a node's text on one line, as a reader sees it.
func VisibleText(node *html.Node) string {
	var text strings.Builder
	for n := range node.Descendants() {
		if n.Type == html.TextNode && n.Parent.Data != "script" && n.Parent.Data != "style" {
			text.WriteString(n.Data + " ")
		}
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

// Heading returns a title as a Markdown heading of the first level.
func Heading(title string) string {
	heading, _ := markdown.ConvertString("<h1>" + html.EscapeString(title) + "</h1>")
	return heading
}
