package scan

import (
	"bytes"
	"html"
	"net/http"
	"regexp"
	"strings"

	"golang.org/x/net/html/atom"
	"golang.org/x/text/encoding"
)

// Page is [Text] for a reader of HTML. In XHTML it gives an end tag to each element that closes itself,
// since such a reader would take all that follows <script/> for the script.
func Page(header http.Header, body []byte) (text []byte, enc encoding.Encoding) {
	text, enc = Text(header, body)
	if mediaType, _ := contentType(header["Content-Type"]); mediaType == XHTML {
		text = withoutCDATA(WithEndTags(text))
	}
	return text, enc
}

// cdataOrCode matches a CDATA section, or a part of the page in which one is no text.
var cdataOrCode = regexp.MustCompile(`(?s)<!\[CDATA\[.*?(?:]]>|$)|<(?:script|style)\b.*?(?:</(?:script|style)|$)|<!--.*?(?:-->|$)`)

// withoutCDATA spells such sections as text, since a reader of HTML takes them for comments.
func withoutCDATA(page []byte) []byte {
	start := []byte("<![CDATA[")
	if !bytes.Contains(page, start) {
		return page
	}
	return cdataOrCode.ReplaceAllFunc(page, func(part []byte) []byte {
		if text, isCDATA := bytes.CutPrefix(part, start); isCDATA {
			return []byte(html.EscapeString(strings.TrimSuffix(string(text), "]]>")))
		}
		return part
	})
}

// WithEndTags makes XHTML or SVG fit for a reader of HTML.
func WithEndTags(page []byte) (whole []byte) {
	const closesItself = "/>"
	copied := 0
	for t := (tokenizer{page: page}); t.nextOfAnyName(); {
		var buf [longestName]byte
		switch traits := traitsOf[atom.Lookup(lowerName(&buf, t.tagName))]; {
		case t.closing, traits.is(void):
		case bytes.HasSuffix(t.tag(), []byte(closesItself)):
			whole = append(whole, page[copied:t.pos-len(closesItself)]...)
			whole = append(append(append(whole, "></"...), t.tagName...), '>')
			copied = t.pos
		case traits.is(rawText):
			t.rawText()
		}
	}
	return append(whole, page[copied:]...)
}
