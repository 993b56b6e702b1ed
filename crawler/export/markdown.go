package export

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/extract"
	"github.com/mannerbot/mannerbot/internal/content"
	"github.com/mannerbot/mannerbot/internal/plain"
)

// Markdown is the text of each page: all in one stream, or a file for each.
var Markdown = &Format{
	Name: "markdown", Extensions: []string{".md", ".markdown"}, needs: needs{markdown: true},
	stream: newMarkdown, folder: newMarkdownFolder, readPages: fromFile(readMarkdown), digest: markdownDigest,
}

func newMarkdown(w io.Writer, _ layout) (writer, error) {
	separator := ""
	return writerFunc(func(r crawler.Record) error {
		if !extract.IsDocument(&r) {
			return nil
		}
		if r.TextError != "" {
			return leaveOut(errors.New(r.TextError))
		}
		document := fmt.Sprintf("%s\n\n<%s>\n\n%s", content.Heading(r.Title), r.URL, r.Text)
		_, err := fmt.Fprintf(w, "%s%s\n", separator, plain.Printable(strings.TrimSpace(document)))
		separator = "\n---\n\n"
		return err
	}), nil
}
