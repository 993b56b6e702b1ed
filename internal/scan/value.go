package scan

import (
	"bytes"
	"slices"

	"golang.org/x/net/html"
)

// decode returns an attribute's value as a browser sees it.
func (d *Document) decode(value []byte) []byte {
	if len(value) == 0 {
		return value
	}
	value = cleanControls(value)
	start, copied := len(d.decoded), 0
	for i := find(value, 0, '&'); i < len(value); i = find(value, i+1, '&') {
		if text, size := reference(value[i:]); size > 0 {
			d.decoded = append(append(d.decoded, value[copied:i]...), text...)
			copied = i + size
		}
	}
	if copied == 0 {
		return value
	}
	d.decoded = append(d.decoded, value[copied:]...)
	return slices.Clip(d.decoded[start:])
}

// reference decodes the character reference that starts value, and returns its
// size, or 0 if the & stands for itself. html.UnescapeString alone will not do:
// it has the rules for text, which spoil ?a&copy=1 and ?a&notes.
func reference(value []byte) (text string, size int) {
	if bytes.HasPrefix(value, []byte("&amp;")) { // nearly all are, and this allocates nothing
		return "&", len("&amp;")
	}
	numeric := bytes.HasPrefix(value, []byte("&#"))
	size = len("&")
	if numeric {
		size = len("&#")
	}
	size = skipWhile(value, size, letter|digit)
	if size < len(value) && value[size] == ';' {
		size++
	} else if size < len(value) && value[size] == '=' && !numeric {
		return "", 0
	}
	ref := string(value[:size])
	text = html.UnescapeString(ref)
	// A name must match as a whole, so its last byte cannot be left over.
	if text == ref || !numeric && text == html.UnescapeString(ref[:size-1])+ref[size-1:] {
		return "", 0
	}
	return text, size
}

// cleanControls replaces NUL and CR as the HTML tokenizer does, on a copy.
func cleanControls(text []byte) []byte {
	if bytes.IndexByte(text, 0) >= 0 {
		text = bytes.ReplaceAll(text, []byte("\x00"), []byte("\uFFFD"))
	}
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return text
}

// decodeTitle decodes text and collapses its white space.
func (d *Document) decodeTitle(text []byte) string {
	text = cleanControls(text)
	if bytes.IndexByte(text, '&') >= 0 {
		text = []byte(html.UnescapeString(string(text)))
	}
	start := len(d.decoded)
	for i := skipWhile(text, 0, space); i < len(text); {
		if len(d.decoded) > start {
			d.decoded = append(d.decoded, ' ')
		}
		end := skipUntil(text, i, space)
		d.decoded = append(d.decoded, text[i:end]...)
		i = skipWhile(text, end, space)
	}
	return string(d.decoded[start:])
}

// hasWord reports whether a list split by white space or commas has one of words.
func hasWord(list []byte, words ...string) bool {
	for i := 0; i < len(list); {
		end := skipUntil(list, i, space|comma)
		for _, word := range words {
			if equalFold(list[i:end], word) {
				return true
			}
		}
		i = end + 1
	}
	return false
}

// RefreshTarget returns the URL in a Refresh header, unresolved, if it has one.
func RefreshTarget(value string) (string, bool) {
	target := refreshTarget([]byte(value))
	return string(target), len(target) > 0
}

// refreshTarget returns the URL in a value such as "5; url='/next'", if any, by
// the HTML standard's shared declarative refresh steps.
func refreshTarget(content []byte) []byte {
	content = trimLeft(content)
	rest := bytes.TrimLeft(content, "0123456789.")
	if len(rest) == len(content) || len(rest) == 0 || rest[0] != ';' && !is(rest[0], space|comma) {
		return nil
	}
	rest = trimLeft(rest)
	if len(rest) > 0 && (rest[0] == ';' || rest[0] == ',') {
		rest = trimLeft(rest[1:])
	}
	if n := len("url"); len(rest) > n && equalFold(rest[:n], "url") {
		if target, ok := bytes.CutPrefix(trimLeft(rest[n:]), []byte("=")); ok {
			rest = trimLeft(target)
		}
	}
	if len(rest) > 0 && is(rest[0], quote) {
		return slices.Clip(rest[1:find(rest, 1, rest[0])])
	}
	return rest
}

func trimLeft(text []byte) []byte { return text[skipWhile(text, 0, space):] }
