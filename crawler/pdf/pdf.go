// Package pdf lets a program read the text of PDF files. Import it for that effect alone:
//
//	import _ "github.com/mannerbot/mannerbot/crawler/pdf"
//
// It runs PDFium as WebAssembly, which sees no file, no network and no other document, and starts at the first PDF.
package pdf

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/mannerbot/mannerbot/internal/content"
	"github.com/mannerbot/mannerbot/internal/document"
)

// The limits of one file.
const (
	maxTime      = 2 * time.Minute
	maxMemoryMiB = 512
	maxTextMiB   = 16
)

// Why a file has no text.
var (
	ErrEncrypted = errors.New("the PDF is encrypted with a password")
	ErrScanned   = errors.New("the PDF has no text: its pages are blank or pictures, as in a scan")
	ErrBroken    = errors.New("the PDF is broken or cut short")
	ErrTooLarge  = fmt.Errorf("the PDF takes more than %s or %d MiB to read, or has more than %d MiB of text", maxTime, maxMemoryMiB, maxTextMiB)
)

func init() {
	document.ReadPDF = func(ctx context.Context, file []byte, format content.Format) (document.Document, error) {
		return read(ctx, file, format, maxTime)
	}
}

func read(ctx context.Context, file []byte, format content.Format, limit time.Duration) (d document.Document, err error) {
	var pages [][]line
	err = inSandbox(ctx, limit, func(engine pdfium.Pdfium) error {
		opened, err := engine.OpenDocument(&requests.OpenDocument{File: &file})
		if err != nil {
			return explain(err)
		}
		d.Title, d.Author = property(engine, opened.Document, "Title"), property(engine, opened.Document, "Author")
		d.Published = dayOf(property(engine, opened.Document, "CreationDate"))
		pages, err = readPages(engine, opened.Document)
		return explain(err)
	})
	if err != nil {
		return document.Document{}, err
	}
	if d.Text, err = write(pages, format); err == nil && d.Text == "" {
		err = ErrScanned
	}
	return d, err
}

// explain puts the library's errors, which may hold a trace of its stack, into plain words.
func explain(err error) error {
	switch {
	case err == nil, errors.Is(err, ErrTooLarge):
		return err
	case errors.Is(err, pdferrors.ErrPassword), errors.Is(err, pdferrors.ErrSecurity):
		return ErrEncrypted
	case errors.Is(err, pdferrors.ErrFormat), errors.Is(err, pdferrors.ErrFile), errors.Is(err, pdferrors.ErrPage):
		return ErrBroken
	}
	return fmt.Errorf("%w, or it takes more than %d MiB to read", ErrBroken, maxMemoryMiB)
}

// property returns "" for one that the file lacks, or that cannot be read.
func property(engine pdfium.Pdfium, file references.FPDF_DOCUMENT, name string) string {
	found, err := engine.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: file, Tag: name})
	if err != nil {
		return ""
	}
	return found.Value
}

// dayOf reads a date such as D:20260503120000Z.
func dayOf(date string) string {
	const layout = "20060102"
	date = strings.TrimPrefix(date, "D:")
	day, err := time.Parse(layout, date[:min(len(date), len(layout))])
	if err != nil {
		return ""
	}
	return day.Format(time.DateOnly)
}
