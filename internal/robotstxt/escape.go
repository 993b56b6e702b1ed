package robotstxt

import "strings"

const upperHex = "0123456789ABCDEF"

// A byte's class says how the RFC dialect spells it.
const (
	alwaysEscaped = iota
	alwaysPlain   // the escape means the same as the byte
	delimiter     // the byte gives a URL its structure, so its escape is a different thing
)

var classes = func() (table [256]uint8) {
	for c := range byte(0x80) {
		switch {
		case isLetter(c) || isDigit(c) || strings.IndexByte("-._~:@,!'()[]*$", c) >= 0:
			table[c] = alwaysPlain
		case strings.IndexByte("/?=&;+", c) >= 0:
			table[c] = delimiter
		}
	}
	return table
}()

// IsCanonical reports whether a path is sure to be in the form that patterns are matched against.
func IsCanonical(path string) bool {
	for i := range len(path) {
		if classes[path[i]] == alwaysEscaped {
			return false
		}
	}
	return true
}

// AppendCanonical appends a path and query in the form that patterns are matched against.
// Google takes a URL as it is sent. The RFC dialect gives all spellings of a URL one form.
func AppendCanonical(dst []byte, path string, d Dialect) []byte {
	for i := 0; i < len(path); i++ {
		c := path[i]
		plain := classes[c] != alwaysEscaped
		if d == Google {
			plain = c < 0x80
		} else if decoded, ok := escapeAt(path, i); ok {
			c, plain = decoded, classes[decoded] == alwaysPlain
			i += 2
		}
		if plain {
			dst = append(dst, c)
		} else {
			dst = append(dst, '%', upperHex[c>>4], upperHex[c&15])
		}
	}
	return dst
}

// canonicalLiteral returns the form of a piece of a pattern that has no wildcard.
func canonicalLiteral(literal string, d Dialect) string {
	if IsCanonical(literal) {
		return literal
	}
	form := AppendCanonical(nil, literal, d)
	if d == Google {
		// Google puts a pattern's escapes in upper case, and leaves a URL's alone.
		for i, text := 0, string(form); i < len(text); i++ {
			if c, ok := escapeAt(text, i); ok {
				form[i+1], form[i+2] = upperHex[c>>4], upperHex[c&15]
			}
		}
	}
	return string(form)
}

func escapeAt(s string, i int) (byte, bool) {
	if s[i] != '%' || i+2 >= len(s) {
		return 0, false
	}
	high, low := hexValue(s[i+1]), hexValue(s[i+2])
	return byte(high<<4 | low), high >= 0 && low >= 0
}

func hexValue(c byte) int {
	if isLetter(c) {
		c &^= 0x20
	}
	return strings.IndexByte(upperHex, c)
}
