package weburl

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// WithoutParams returns the URL without the query parameters whose names match. A name is unescaped first.
// The other parameters keep their order and spelling.
func (u URL) WithoutParams(matches func(name string) bool) URL {
	path, query, hasQuery := strings.Cut(string(u), "?")
	if !hasQuery {
		return u
	}
	params := strings.Split(query, "&")
	kept := slices.DeleteFunc(params, func(param string) bool { return matches(paramName(param)) })
	if len(kept) == len(params) {
		return u
	}
	query = strings.Join(kept, "&")
	if strings.Trim(query, "&") == "" {
		return URL(path)
	}
	return URL(path + "?" + query)
}

func paramName(param string) string {
	name, _, _ := strings.Cut(param, "=")
	if unescaped, err := url.QueryUnescape(name); err == nil {
		return unescaped
	}
	return name
}

// encodeQuery writes a link's query in the page's encoding, by the URL standard's "percent-encode after encoding".
func encodeQuery(ref string, page encoding.Encoding) string {
	link, _, _ := strings.Cut(ref, "#")
	path, query, _ := strings.Cut(link, "?")
	if !strings.ContainsFunc(query, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return ref
	}
	encoder := page.NewEncoder()
	// An encoding that changes ASCII is UTF-16, whose pages use UTF-8 in URLs.
	if mark, _ := encoder.String("?"); mark != "?" {
		return ref
	}
	encoded, err := encoder.String(escapeUnsupported(query, encoder))
	if err != nil {
		return ref
	}
	// In ISO-2022-JP, half of a character may be a number sign.
	return path + "?" + escapeBytes(encoded, func(c byte) bool { return c >= utf8.RuneSelf || c == '#' || c == '\x1b' }) + ref[len(link):]
}

// escapeUnsupported writes each character that the encoder lacks as an escaped HTML reference, such as %26%239731%3B.
func escapeUnsupported(text string, encoder *encoding.Encoder) string {
	var b strings.Builder
	for _, r := range text {
		// An encoder for HTML does not fail: it writes the reference itself, unescaped.
		if encoded, err := encoder.String(string(r)); err != nil || strings.HasPrefix(encoded, "&#") {
			fmt.Fprintf(&b, "%%26%%23%d%%3B", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
