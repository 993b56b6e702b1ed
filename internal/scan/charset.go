package scan

import (
	"bytes"
	"net/http"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
)

// Text is [UTF8] for a reply with these headers.
func Text(header http.Header, body []byte) ([]byte, encoding.Encoding) {
	_, label := contentType(header["Content-Type"])
	return decodePage(body, label)
}

// UTF8 decodes a page as a browser does: by its BOM, its Content-Type header or
// a meta tag in its first 1,024 bytes. An undeclared page is UTF-8 if it is
// valid as such. The text has no BOM.
//
// For a UTF-8 page, text shares body's memory and enc is nil. Otherwise enc is
// the page's encoding, which may be UTF-16.
func UTF8(body []byte, contentType string) (text []byte, enc encoding.Encoding) {
	return Text(http.Header{"Content-Type": {contentType}}, body)
}

func decodePage(body []byte, label string) (text []byte, enc encoding.Encoding) {
	enc, name, _ := charset.DetermineEncoding(body, "text/html;charset="+label)
	// A declared encoding comes wrapped, so the bare value is the library's
	// guess, which saw only the start of the page.
	guessed := enc == charmap.Windows1252
	if name == "utf-8" || guessed && utf8.Valid(body) {
		text, enc = body, nil
	} else {
		// These decoders never fail: a bad byte becomes U+FFFD.
		text, _ = enc.NewDecoder().Bytes(body)
	}
	return bytes.TrimPrefix(text, []byte("\uFEFF")), enc
}
