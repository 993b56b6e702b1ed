package lint

import (
	"bytes"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const bom = "\ufeff"

// decode returns a whole file without its byte order mark, and in UTF-8 if that mark says UTF-16.
func decode(body []byte) string {
	// The decoders replace what they cannot read, so there is no error.
	text, _, _ := transform.Bytes(textunicode.BOMOverride(transform.Nop), body)
	return string(text)
}

func isUTF16(body []byte) bool {
	return bytes.HasPrefix(body, []byte{0xff, 0xfe}) || bytes.HasPrefix(body, []byte{0xfe, 0xff})
}

func isRTF(text string) bool { return strings.HasPrefix(text, `{\rtf`) }

// badBytes reports whether a line holds a NUL, or invalid UTF-8 outside its comment.
func badBytes(line string) bool {
	code, _, _ := strings.Cut(line, "#")
	return strings.Contains(line, "\x00") || !utf8.ValidString(code)
}

// recode reads each byte that is not UTF-8 as Windows-1252, which old editors save.
func recode(code string) string {
	var text strings.Builder
	for i, r := range code {
		if r == utf8.RuneError && !strings.HasPrefix(code[i:], string(utf8.RuneError)) {
			r = charmap.Windows1252.DecodeByte(code[i])
		}
		text.WriteRune(r)
	}
	return text.String()
}

// lookalike returns the name of a character that is not what it seems, and what to type instead.
// For any other character the name is "".
func lookalike(r rune) (name, plain string) {
	switch {
	case r < utf8.RuneSelf:
		return "", ""
	case r == '\ufeff':
		return "a byte order mark", ""
	case r == '\u00a0':
		return "a no-break space", " "
	case r == '\u200b':
		return "a zero-width space", ""
	case r == '：':
		return "a full-width colon", ":"
	case strings.ContainsRune("‘’“”„", r):
		return "a curly quote", ""
	case unicode.Is(unicode.Zs, r):
		return "a special space", " "
	case unicode.Is(unicode.Cf, r):
		return "an invisible character", ""
	}
	return "", ""
}

// retype replaces the lookalikes in a line without its comment. One that belongs to a word of
// a path, such as an apostrophe or a Persian non-joiner, is escaped instead, which keeps its meaning.
func retype(code string) string {
	var text strings.Builder
	runes := []rune(code)
	inPath := false
	for i, r := range runes {
		name, plain := lookalike(r)
		switch {
		case name == "":
			text.WriteRune(r)
		case inPath && i+1 < len(runes) && belongsToWord(runes[i-1], r, runes[i+1]):
			text.WriteString(url.PathEscape(string(r)))
		default:
			text.WriteString(plain)
		}
		inPath = inPath || r == '/'
	}
	return text.String()
}

func belongsToWord(before, r, after rune) bool {
	return unicode.IsLetter(before) && unicode.IsLetter(after) && (r == '’' || min(before, after) >= utf8.RuneSelf)
}
