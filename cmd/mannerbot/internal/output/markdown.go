package output

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"codeberg.org/readeck/go-readability/v2"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"

	"github.com/mannerbot/mannerbot/crawler"
)

// maxElements bounds the time that one page can take to convert.
const maxElements = 100_000

func newMarkdown(w io.Writer, _ Options) (func(crawler.Record) error, error) {
	convert := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), strikethrough.NewStrikethroughPlugin(), table.NewTablePlugin()))
	separator := ""
	return func(r crawler.Record) error {
		if r.Outcome != crawler.Fetched || r.Withheld || r.ContentType != "text/html" && r.ContentType != "application/xhtml+xml" {
			return nil
		}
		if err := missingBody(&r); err != nil {
			return err
		}
		text, err := toMarkdown(convert, r)
		if err != nil {
			return &PageError{err}
		}
		_, err = io.WriteString(w, separator+printable(text)+"\n")
		separator = "\n---\n\n"
		return err
	}, nil
}

// toMarkdown returns a page's title, its URL and its main content.
func toMarkdown(convert *converter.Converter, r crawler.Record) (text string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("converting it caused a panic: %v", cause)
		}
	}()
	content, err := mainContent(r)
	if err != nil {
		return "", err
	}
	// The title goes through the converter too, which escapes it.
	heading, err := convert.ConvertString("<h1>" + html.EscapeString(cmp.Or(r.Title, "Untitled")) + "</h1>")
	if err != nil {
		return "", err
	}
	var body []byte
	if content != nil {
		dropActiveLinks(content)
		body, err = convert.ConvertNode(content)
	}
	return strings.TrimSpace(fmt.Sprintf("%s\n\n<%s>\n\n%s", heading, r.URL, body)), err
}

// mainContent returns the page without its navigation, and with absolute links. It is nil for a page without text.
func mainContent(r crawler.Record) (*html.Node, error) {
	document, err := (&crawler.Page{Record: r}).Document()
	if err != nil {
		return nil, err
	}
	address, err := url.Parse(r.URL)
	if err != nil {
		return nil, err
	}
	if declared, err := address.Parse(strings.TrimSpace(document.Find("base[href]").AttrOr("href", ""))); err == nil {
		address = declared
	}
	parser := readability.NewParser()
	// Classes name the language of a code block.
	parser.MaxElemsToParse, parser.KeepClasses = maxElements, true
	article, err := parser.ParseAndMutate(document.Get(0), address)
	return article.Node, err
}

// dropActiveLinks removes the addresses, such as javascript: and data:, that could act in a Markdown viewer.
func dropActiveLinks(content *html.Node) {
	for node := range content.Descendants() {
		node.Attr = slices.DeleteFunc(node.Attr, func(a html.Attribute) bool {
			if a.Key != "href" && a.Key != "src" {
				return false
			}
			target, err := url.Parse(strings.TrimSpace(a.Val))
			return err != nil || !slices.Contains([]string{"", "http", "https", "ftp", "mailto", "tel"}, target.Scheme)
		})
	}
}
