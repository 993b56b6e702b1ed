// Package sitemap reads the URLs in a sitemap, a sitemap index, an RSS or Atom
// feed, or a plain list. It judges a file by its content alone.
package sitemap

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/net/html/charset"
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

// ErrBuried matches [ErrNotSitemap], and reports a sitemap that has something else before it.
var ErrBuried error = buried{}

type buried struct{}

func (buried) Error() string {
	return "not a sitemap: its XML has other text before it, such as a script's warning: remove that"
}

func (buried) Unwrap() error { return ErrNotSitemap }

var rootTag = regexp.MustCompile(`<(urlset|sitemapindex)[\s>]`)

var (
	errTooLarge = fmt.Errorf("sitemap is over %d MiB uncompressed: split it and list the parts in a sitemap index", MaxBytes>>20)
	errTooMany  = fmt.Errorf("sitemap has over %d URLs: split it and list the parts in a sitemap index", MaxURLs)
)

// Sitemap holds a file's URLs in order, trimmed, and resolved only against an xml:base.
type Sitemap struct {
	Pages    []string
	Sitemaps []string // the entries of an index
	// Details has what the file says about a page or a sitemap, by its URL as those lists have it.
	Details map[string]Detail
}

// A Detail holds an entry's title and the date of its last change, as the file spells them. Either may be empty.
type Detail struct{ Title, Modified string }

// Parse reads body, which may be gzipped. For a file that is broken or past a
// limit, it returns the URLs that it could read along with the error. It never
// returns a URL that was cut short.
func Parse(body []byte) (Sitemap, error) {
	body, cut := unpack(body)
	body = toUTF8(body)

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
	if errors.Is(err, ErrNotSitemap) && rootTag.Match(body[:min(len(body), StartBytes)]) {
		err = ErrBuried
	}
	isOtherContent := errors.Is(err, ErrNotSitemap) && len(body) >= StartBytes && !Looks(body)
	if cut != nil && !errors.Is(err, errTooMany) && !isOtherContent {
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
		if !isGzip(body) {
			return body, cut
		}
		if layers == maxGzipLayers {
			return nil, fmt.Errorf("sitemap is gzipped more than %d times: compress it once", maxGzipLayers)
		}
		var err error
		body, err = gunzip(body, MaxBytes)
		if err != nil && cut == nil {
			cut = fmt.Errorf("sitemap's gzip data is broken (%w): compress it again", err)
		}
	}
}

func isGzip(data []byte) bool { return bytes.HasPrefix(data, []byte("\x1f\x8b")) }

// gunzip stops one byte past limit. Like the gzip command, it joins members
// and lets stray bytes follow the last one.
func gunzip(packed []byte, limit int) ([]byte, error) {
	in := bytes.NewBuffer(packed)
	var out []byte
	var r gzip.Reader
	for isGzip(in.Bytes()) && len(out) <= limit {
		if err := r.Reset(in); err != nil {
			return out, err
		}
		r.Multistream(false)
		member, err := io.ReadAll(io.LimitReader(&r, int64(limit+1-len(out))))
		if out == nil {
			out = member
		} else {
			out = append(out, member...)
		}
		if err != nil {
			return out, err
		}
	}
	return out, nil
}

// toUTF8 decodes body by its BOM, or else by its XML declaration.
func toUTF8(body []byte) []byte {
	enc, name, hasBOM := charset.DetermineEncoding(body, "")
	if !hasBOM {
		enc, name = charset.Lookup(declaredEncoding(body))
		// A declaration that could be read as ASCII is wrong to claim UTF-16.
		if enc == nil || strings.HasPrefix(name, "utf-16") {
			return body
		}
	}
	if name != "utf-8" {
		body, _ = enc.NewDecoder().Bytes(body) // never fails: a bad byte becomes U+FFFD
	}
	return bytes.TrimPrefix(body, []byte("\uFEFF"))
}

// add appends a URL to list, which is one of s's own.
func (s *Sitemap) add(list *[]string, address string) error {
	address = strings.TrimSpace(address)
	if address == "" {
		return nil
	}
	if len(s.Pages)+len(s.Sitemaps) == MaxURLs {
		return errTooMany
	}
	*list = append(*list, address)
	return nil
}
