// Package document is the one route from a reply to its text, whether that is a web page, a PDF, Markdown or plain text.
package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/mannerbot/mannerbot/internal/content"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/internal/scan"
)

// ErrNoReader is the error for a file of a kind that has no text, or none that can be read here.
var ErrNoReader = errors.New("text is read only from HTML, PDF, Markdown and plain text")

// A Source is a reply. DOM is the page after its scripts have run, or nil.
type Source struct {
	URL       string
	Header    http.Header
	Body, DOM []byte
	// Tree, if not nil, gives a web page as its caller has parsed it.
	Tree func() (*html.Node, error)
}

// A Document is a reply's text, with what the reply says of itself.
type Document struct {
	content.Document
	// Title is that of a file. It is empty for a web page, whose title the scan has found.
	Title string
}

// A Kind is how a reply is read.
type Kind int

// The kinds.
const (
	Other Kind = iota
	HTML
	PDF
	Markdown
	Text
)

// Kind goes by the bytes for a PDF, and by the name where a server does not know a text file's type.
func (s Source) Kind() Kind {
	mediaType := scan.MediaType(s.Header, s.Body)
	name, _, _ := strings.Cut(s.URL, "?")
	extension := strings.ToLower(path.Ext(name))
	isUnknownText := strings.HasSuffix(mediaType, "/octet-stream") && strings.HasPrefix(http.DetectContentType(s.Body), "text/")
	switch {
	case bytes.HasPrefix(bytes.TrimLeft(s.Body, "\uFEFF \t\r\n"), []byte("%PDF-")):
		return PDF
	case scan.IsHTML(mediaType) || s.DOM != nil:
		return HTML
	case mediaType == "application/pdf":
		return PDF
	case mediaType == "text/markdown", mediaType == "text/x-markdown",
		slices.Contains([]string{".md", ".markdown"}, extension) && (isUnknownText || mediaType == "text/plain"):
		return Markdown
	case mediaType == "text/plain", extension == ".txt" && isUnknownText:
		return Text
	}
	return Other
}

// Read returns a reply's document. The selectors, which may be nil, count only for a web page.
// A Markdown or text file is kept as it is written, in either format.
func Read(ctx context.Context, source Source, format content.Format, selectors *content.Selectors) (document Document, err error) {
	switch kind := source.Kind(); kind {
	case HTML:
		tree, err := source.Parse()
		if err == nil {
			document.Document, err = content.Extract(tree, source.URL, format, selectors)
		}
		return document, err
	case PDF:
		return readPDF(ctx, source, format)
	case Markdown, Text:
		return readText(source, kind)
	}
	return document, fmt.Errorf("it is %s: %w", scan.MediaType(source.Header, source.Body), ErrNoReader)
}

// Parse returns the tree of a web page.
func (s Source) Parse() (*html.Node, error) {
	if s.Tree != nil {
		return s.Tree()
	}
	page := s.DOM
	if page == nil {
		page, _ = scan.Page(s.Header, s.Body)
	}
	return scan.Parse(page)
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\f", "\n")

func readText(source Source, kind Kind) (document Document, err error) {
	text, _ := scan.Text(source.Header, source.Body)
	if bytes.IndexByte(text, 0) >= 0 {
		return document, fmt.Errorf("it is served as text, but is binary: %w", ErrNoReader)
	}
	document.Text = strings.TrimRight(strings.TrimLeft(plain.Printable(lineEnds.Replace(string(text))), "\n"), " \t\n")
	if kind == Markdown {
		for start, end := range Titles(document.Text) {
			document.Title = shortLine(document.Text[start+len("# ") : end])
			break
		}
	}
	return document, nil
}

// maxLine is the length in bytes at which a title or an author is cut.
const maxLine = 1 << 10

func shortLine(text string) string {
	line := strings.Join(strings.Fields(plain.Printable(text[:min(len(text), maxLine)])), " ")
	return strings.Clone(strings.ToValidUTF8(line, ""))
}
