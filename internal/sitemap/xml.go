package sitemap

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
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
	in := &xmlInput{data: body}
	d := xml.NewDecoder(in)
	d.Strict = false // for bare ampersands
	d.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }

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

func brokenXML(line int, cause error) error {
	message := cause.Error()
	if syntax, ok := errors.AsType[*xml.SyntaxError](cause); ok {
		message = syntax.Msg
	}
	// The message may quote the file, so it is cut and escaped.
	return fmt.Errorf("sitemap's XML is broken on line %d (%.100q): mend it there, as the rest is unread", line, message)
}

// xmlReader picks URLs from a stream of tokens.
type xmlReader struct {
	*Sitemap
	root xml.Name
	open []string // names of the open elements in lower case; "" for an extension's
	text []byte   // of the open element that holds a URL
}

func (r *xmlReader) take(token xml.Token) error {
	switch token := token.(type) {
	case xml.StartElement:
		return r.start(token)
	case xml.CharData:
		if r.listForText() != nil {
			r.text = append(r.text, token...)
		}
	case xml.EndElement:
		list := r.listForText()
		r.open = r.open[:len(r.open)-1]
		if list != nil {
			address := string(r.text)
			r.text = r.text[:0]
			return r.add(list, address)
		}
	}
	return nil
}

func (r *xmlReader) start(element xml.StartElement) error {
	name := strings.ToLower(element.Name.Local)
	if r.root == (xml.Name{}) {
		if !slices.Contains(roots, name) {
			return ErrNotSitemap
		}
		r.root = element.Name
	}
	if len(r.open) == maxDepth {
		return errTooDeep
	}
	if space := element.Name.Space; space != r.root.Space && !slices.Contains(coreNamespaces, space) {
		name = ""
	}
	r.open = append(r.open, name)

	if r.in("entry", "link") {
		if rel := attribute(element, "rel"); rel == "" || rel == "alternate" {
			return r.add(&r.Pages, attribute(element, "href"))
		}
	}
	return nil
}

// listForText returns the list that the open element's text belongs in, if any.
func (r *xmlReader) listForText() *[]string {
	switch {
	case r.in("url", "loc"), r.in("item", "link"):
		return &r.Pages
	case r.in("sitemap", "loc"):
		return &r.Sitemaps
	}
	return nil
}

// in reports whether the two innermost open elements have these names.
func (r *xmlReader) in(parent, child string) bool {
	n := len(r.open)
	return n >= 2 && r.open[n-2] == parent && r.open[n-1] == child
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name == (xml.Name{Local: name}) {
			return a.Value
		}
	}
	return ""
}

// declaredEncoding returns the encoding named by body's XML declaration, if any.
func declaredEncoding(body []byte) (label string) {
	if body = bytes.TrimSpace(body); !bytes.HasPrefix(body, []byte("<?xml")) {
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
