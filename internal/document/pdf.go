package document

import (
	"context"
	"errors"

	"github.com/mannerbot/mannerbot/internal/content"
)

// ReadPDF is set by package crawler/pdf when a program links that.
var ReadPDF func(ctx context.Context, file []byte, format content.Format) (Document, error)

// ErrPDFNotLinked is the error for a PDF in a program that cannot read one.
var ErrPDFNotLinked = errors.New("it is a PDF, which a program reads only if it imports package crawler/pdf")

func readPDF(ctx context.Context, source Source, format content.Format) (Document, error) {
	if ReadPDF == nil {
		return Document{}, ErrPDFNotLinked
	}
	document, err := ReadPDF(ctx, source.Body, format)
	document.Title, document.Author = shortLine(document.Title), shortLine(document.Author)
	return document, err
}
