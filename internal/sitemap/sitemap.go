// Package sitemap reads the URLs in a sitemap, a sitemap index, an RSS or Atom
// feed, or a plain list. It judges a file by its content alone.
package sitemap

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits that sitemaps.org sets for one file.
const (
	MaxBytes = 50 << 20 // after decompression
	MaxURLs  = 50000    // pages and sitemaps together
)

// maxGzipLayers allows for a .gz file that a server compressed once more.
const maxGzipLayers = 2

// ErrNotSitemap reports content of some other kind, such as an HTML page.
var ErrNotSitemap = errors.New("not a sitemap: expected a urlset, a sitemapindex, RSS, Atom, or text with one URL a line")

var (
	errTooLarge = fmt.Errorf("sitemap is over %d MiB uncompressed: split it and list the parts in a sitemap index", MaxBytes>>20)
	errTooMany  = fmt.Errorf("sitemap has over %d URLs: split it and list the parts in a sitemap index", MaxURLs)
)

// Sitemap holds a file's URLs in order, trimmed but not resolved.
type Sitemap struct {
	Pages    []string
	Sitemaps []string // the entries of an index
}

// Parse reads body, which may be gzipped. For a file that is broken or past a
// limit, it returns the whole URLs before that point along with the error.
func Parse(body []byte) (Sitemap, error) {
	body, cut := unpack(body)
	// A BOM settles the encoding. Without one, the bytes pass unchanged. A bad
	// byte becomes U+FFFD, so there is no error.
	body, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), body)

	var s Sitemap
	var err error
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) {
		err = s.readXML(body)
	} else {
		if cut != nil { // the last line may be half a URL
			body = body[:bytes.LastIndexAny(body, "\r\n")+1]
		}
		err = s.readText(body)
	}
	if cut != nil && !errors.Is(err, errTooMany) {
		return s, cut // the cause of whatever else went wrong
	}
	return s, err
}

// unpack returns at most MaxBytes of content, and the reason if that is not all.
func unpack(body []byte) (content []byte, cut error) {
	for layers := 0; ; layers++ {
		if len(body) > MaxBytes {
			body, cut = body[:MaxBytes], errTooLarge
		}
		if !bytes.HasPrefix(body, []byte("\x1f\x8b")) {
			return body, cut
		}
		if layers == maxGzipLayers {
			return nil, fmt.Errorf("sitemap is gzipped more than %d times: compress it once", maxGzipLayers)
		}
		var err error
		if body, err = gunzip(body); err != nil && cut == nil {
			cut = fmt.Errorf("sitemap's gzip data is broken (%w): compress it again", err)
		}
	}
}

func gunzip(packed []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(r, MaxBytes+1))
}

// add appends a URL to list, which is one of s's own.
func (s *Sitemap) add(list *[]string, address string) error {
	if address = strings.TrimSpace(address); address == "" {
		return nil
	}
	if len(s.Pages)+len(s.Sitemaps) == MaxURLs {
		return errTooMany
	}
	*list = append(*list, address)
	return nil
}

// readText reads one absolute URL a line.
func (s *Sitemap) readText(body []byte) error {
	for line := range bytes.FieldsFuncSeq(body, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line := strings.TrimSpace(string(line))
		if u, err := url.Parse(line); err == nil && u.Host != "" {
			if err := s.add(&s.Pages, line); err != nil {
				return err
			}
		}
	}
	if len(s.Pages) == 0 {
		return ErrNotSitemap
	}
	return nil
}
