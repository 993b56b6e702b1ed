package sitemap

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode/utf8"
)

// mark stands for a character that XML forbids. XML allows the mark itself, and no URL holds it.
const mark = '\x7f'

// markIllegal returns text with a mark for each character at which encoding/xml would give up, and the line of the
// first, or 0. It leaves text as it is.
func markIllegal(text []byte) (marked []byte, firstLine int) {
	copied := 0
	for i := 0; i < len(text); {
		if c := text[i]; ' ' <= c && c < utf8.RuneSelf && c != '&' {
			i++
			continue
		}
		size, legal := nextCharacter(text[i:])
		if !legal {
			if marked == nil {
				marked, firstLine = make([]byte, 0, len(text)), 1+bytes.Count(text[:i], []byte("\n"))
			}
			marked = append(append(marked, text[copied:i]...), mark)
			copied = i + size
		}
		i += size
	}
	if marked == nil {
		return text, 0
	}
	return append(marked, text[copied:]...), firstLine
}

// nextCharacter reads the character, or the numeric reference to one, that text starts with.
func nextCharacter(text []byte) (size int, legal bool) {
	const longestReference = 24
	if digits, ok := bytes.CutPrefix(text[:min(len(text), longestReference)], []byte("&#")); ok {
		digits, _, closed := bytes.Cut(digits, []byte(";"))
		size = len("&#;") + len(digits)
		digits, isHex := bytes.CutPrefix(digits, []byte("x"))
		base := 10
		if isHex {
			base = 16
		}
		if code, err := strconv.ParseUint(string(digits), base, 64); closed && err == nil {
			return size, code <= utf8.MaxRune && isLegal(rune(code))
		}
	}
	r, size := utf8.DecodeRune(text)
	return size, isLegal(r) && (r != utf8.RuneError || size > 1)
}

// isLegal is the Char production of XML 1.0.
func isLegal(r rune) bool {
	return r == '\t' || r == '\n' || r == '\r' || r >= ' ' && r != 0xFFFE && r != 0xFFFF && utf8.ValidRune(r)
}

func illegalCharacter(line, lost int) error {
	return fmt.Errorf("sitemap's XML has a control character or invalid UTF-8, first on line %d "+
		"(URLs left out: %d): remove it there", line, lost)
}
