package sitemap

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
)

// encoding/xml keeps every open element and every attribute of a tag in memory,
// at many times their size in the file, so both are limited.
const (
	maxDepth    = 1000
	maxTagBytes = 1 << 20
)

var (
	errTooDeep    = fmt.Errorf("elements nest over %d deep", maxDepth)
	errTagTooLong = fmt.Errorf("a tag is over %d MiB long", maxTagBytes>>20)
)

var roots = []string{"urlset", "sitemapindex", "rss", "rdf", "feed"}

// coreNamespaces may hold URLs whatever the root's namespace is. Any other
// belongs to an extension, such as image:loc or xhtml:link.
var coreNamespaces = []string{"", "http://www.sitemaps.org/schemas/sitemap/0.9", "http://purl.org/rss/1.0/"}

// readXML reads body, which is UTF-8 whatever it declares.
func (s *Sitemap) readXML(body []byte) error {
	body, illegalLine := markIllegal(body)
	in := &xmlInput{data: body}
	d := newDecoder(in)
	r := xmlReader{Sitemap: s}
	for {
		in.startToken(int(d.InputOffset()))
		token, err := d.Token()
		if err == nil {
			err = r.take(token)
		}
		switch {
		case err == nil:
		case r.root == xml.Name{}:
			return ErrNotSitemap
		case errors.Is(err, io.EOF) && illegalLine > 0:
			return illegalCharacter(illegalLine, r.lost)
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, errTooMany):
			return err
		default:
			line, _ := d.InputPos()
			return brokenXML(line, err)
		}
	}
}

func newDecoder(utf8 io.Reader) *xml.Decoder {
	d := xml.NewDecoder(utf8)
	d.Strict = false // for bare ampersands
	d.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return d
}

func brokenXML(line int, cause error) error {
	message := cause.Error()
	if syntax, ok := errors.AsType[*xml.SyntaxError](cause); ok {
		message = syntax.Msg
	}
	// The message may quote the file, so it is cut and escaped.
	return fmt.Errorf("sitemap's XML is broken on line %d (%.100q): mend it there, as the rest is unread", line, message)
}

// declaredEncoding returns the encoding named by body's XML declaration, if any.
func declaredEncoding(body []byte) (label string) {
	body = bytes.TrimSpace(body)
	if !bytes.HasPrefix(body, []byte("<?xml")) {
		return ""
	}
	d := xml.NewDecoder(bytes.NewReader(body))
	d.CharsetReader = func(declared string, r io.Reader) (io.Reader, error) {
		label = declared
		return r, nil
	}
	_, _ = d.RawToken() // readXML meets any fault again
	return label
}
