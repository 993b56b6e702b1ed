package scan

import (
	"bytes"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
)

var xmlDeclaration = regexp.MustCompile(`^<\?xml[^>]*\sencoding\s*=\s*["']([\w-]+)`)

// Text decodes a page as a browser does: by its BOM, its Content-Type header, a
// meta tag or its XML declaration. A page that declares nothing in its first
// 1,024 bytes is UTF-8 if it is valid as such. The text has no BOM.
//
// For a UTF-8 page, text shares body's memory and enc is nil. Otherwise enc is
// the page's encoding, which may be UTF-16.
func Text(header http.Header, body []byte) (text []byte, enc encoding.Encoding) {
	_, label := contentType(header["Content-Type"])
	enc, name, _ := charset.DetermineEncoding(body, "text/html;charset="+label)
	// A declared encoding comes wrapped, so the bare value is the library's
	// guess, which saw only the start of the page.
	if enc == charmap.Windows1252 {
		enc, name = undeclared(body)
	}
	if name == "utf-8" {
		text, enc = body, nil
	} else {
		// These decoders never fail: a bad byte becomes U+FFFD.
		text, _ = enc.NewDecoder().Bytes(body)
	}
	return bytes.TrimPrefix(text, []byte("\uFEFF")), enc
}

// UTF8 is [Text] for a reply with this Content-Type.
func UTF8(body []byte, contentType string) (text []byte, enc encoding.Encoding) {
	return Text(http.Header{"Content-Type": {contentType}}, body)
}

// undeclared returns the encoding of a page that has no meta tag for it at its start.
func undeclared(body []byte) (enc encoding.Encoding, name string) {
	if utf8.Valid(body) {
		return nil, "utf-8"
	}
	// A browser that meets the tag later, behind long scripts or comments, reads the page again.
	for t := (tokenizer{page: body}); t.next() && t.element != tagBody; {
		if t.element == tagMeta {
			enc, name, _ = charset.DetermineEncoding(t.tag(), "")
			if enc != charmap.Windows1252 && enc != encoding.Nop {
				return enc, name
			}
		} else if t.element.holdsText(false) {
			t.rawText()
		}
	}
	if found := xmlDeclaration.FindSubmatch(body); found != nil {
		// A declaration that could be read as ASCII is wrong to claim UTF-16.
		enc, name = charset.Lookup(string(found[1]))
		if enc != nil && !strings.HasPrefix(name, "utf-16") {
			return enc, name
		}
	}
	return charmap.Windows1252, "windows-1252"
}
