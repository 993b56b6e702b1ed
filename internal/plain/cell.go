package plain

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	formulaSigns = "=+-@＝＋－＠"
	// A spreadsheet that expects another separator than the comma ignores our quotes, and begins a cell after any of these.
	cellBreaks = ";\t\n"
)

// Cell returns text in a form in which no spreadsheet finds a formula, whether it splits at commas, semicolons or tabs.
func Cell(text string) string {
	text = Printable(text)
	var cell strings.Builder
	if strings.HasPrefix(text, "\t") {
		cell.WriteByte('\'')
	}
	for text != "" {
		end := len(text)
		if i := strings.IndexAny(text, cellBreaks); i >= 0 {
			end = i + 1
		}
		if isFormula(text[:end]) {
			cell.WriteByte('\'')
		}
		cell.WriteString(text[:end])
		text = text[end:]
	}
	return cell.String()
}

// isFormula looks past what a spreadsheet may strip from the start of a cell.
func isFormula(cell string) bool {
	visible := strings.TrimLeftFunc(cell, func(r rune) bool { return r == '"' || unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	first, _ := utf8.DecodeRuneInString(visible)
	return strings.ContainsRune(formulaSigns, first)
}

// Printable returns valid UTF-8 whose only control characters are tabs and line feeds.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case ' ' <= r && r <= '~':
		case r == '\r':
			return -1
		case unicode.IsControl(r) && r != '\t' && r != '\n':
			return utf8.RuneError
		}
		return r
	}, text)
}
