package assets

import (
	"bytes"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	headerCharset = regexp.MustCompile(`(?i);\s*charset\s*=\s*["']?([\w.:-]+)`)
	ownCharset    = regexp.MustCompile(`^(?:@charset "|<\?xml [^>]*encoding\s*=\s*["'])([\w.:-]+)`)
)

// Decode returns a stylesheet, a script or an XML file as UTF-8 without a BOM.
// It goes by the BOM, then the Content-Type header, then the file's own declaration.
// A file with none of these, if it is not UTF-8, is in the encoding of the page that uses it. That may be nil.
func Decode(body []byte, contentType string, page encoding.Encoding) []byte {
	var decoder transform.Transformer = transform.Nop
	if enc := declared(body, contentType); enc != nil {
		decoder = enc.NewDecoder()
	} else if page != nil && !utf8.Valid(body) {
		decoder = page.NewDecoder()
	}
	// These decoders never fail: a bad byte becomes U+FFFD.
	text, _, _ := transform.Bytes(unicode.BOMOverride(decoder), body)
	return text
}

func declared(body []byte, contentType string) encoding.Encoding {
	if match := headerCharset.FindStringSubmatch(contentType); match != nil {
		if enc, err := htmlindex.Get(match[1]); err == nil {
			return enc
		}
	}
	// A declaration that reads as ASCII is not in UTF-16, whatever it says.
	if match := ownCharset.FindSubmatch(body); match != nil && !bytes.HasPrefix(bytes.ToLower(match[1]), []byte("utf-16")) {
		if enc, err := htmlindex.Get(string(match[1])); err == nil {
			return enc
		}
	}
	return nil
}
