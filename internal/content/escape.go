package content

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

var entity = regexp.MustCompile(`^&#?\w{1,32};`)

// escape makes text mean itself in Markdown.
func escape(text string, startsLine bool) string {
	var escaped strings.Builder
	copied, opener := 0, -1
	if startsLine {
		opener = blockOpener(text)
	}
	for i := range len(text) {
		if i != opener && !isMarkup(text, i) {
			continue
		}
		escaped.WriteString(text[copied:i])
		copied = i + 1
		switch {
		case text[i] == '<':
			escaped.WriteString("&lt;")
		case text[i] == '~' && copied == len(text):
			// Some parsers see no strike after a tilde, even an escaped one.
			escaped.WriteString("&#126;")
		default:
			escaped.Write([]byte{'\\', text[i]})
		}
	}
	if copied == 0 {
		return text
	}
	return escaped.String() + text[copied:]
}

// blockOpener returns the index of the sign that would make a line a list, a heading, a quote or a table's rule, or -1.
func blockOpener(line string) int {
	rest := strings.TrimLeft(line, "0123456789")
	switch {
	case rest == "":
	case rest == line && strings.ContainsRune("#>-+=|:", rune(line[0])):
		return 0
	case rest != line && (rest[0] == '.' || rest[0] == ')') && (len(rest) == 1 || rest[1] == ' '):
		return len(line) - len(rest)
	}
	return -1
}

// isMarkup reports whether a byte could be read as Markdown, wherever its line starts.
func isMarkup(text string, i int) bool {
	switch text[i] {
	case '\\', '`', '*', '[', ']', '~', '<':
		return true
	case '_':
		before, _ := utf8.DecodeLastRuneInString(text[:i])
		after, _ := utf8.DecodeRuneInString(text[i+1:])
		return !isAlphanumeric(before) || !isAlphanumeric(after)
	case '&':
		return entity.MatchString(text[i:min(len(text), i+35)])
	case '#':
		// It would close a heading.
		return i == len(text)-1
	}
	return false
}
