package urllist

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	separators = "\t,;|"
	// sampleRows is how many rows decide whether a text is a table.
	sampleRows = 50
)

// A table says where a text has its URLs.
type table struct {
	separator     rune
	header        row // zero if there is none
	column, width int
	note          string
}

// findTable reports whether text is a table. A URL may hold a comma, so commas alone do not make one.
func findTable(text string) (table, bool) {
	for _, find := range []func(text string, separator rune) (table, bool){withHeader, withoutHeader} {
		for _, separator := range separators {
			if t, ok := find(text, separator); ok {
				t.separator = separator
				return t, true
			}
		}
	}
	return table{}, false
}

func firstRows(text string, separator rune) (some []row) {
	for r := range rows(text, separator) {
		some = append(some, r)
		if len(some) == sampleRows {
			break
		}
	}
	return some
}

// withHeader finds a row of several titles right above the first row that has a URL.
func withHeader(text string, separator rune) (table, bool) {
	sample := firstRows(text, separator)
	first := slices.IndexFunc(sample, func(r row) bool { return slices.ContainsFunc(r.cells, likeURL.MatchString) })
	if first < 0 {
		first = len(sample)
	}
	// The first rows under a known heading may lack their URLs.
	above := sample[:first]
	for i, header := range slices.Backward(above) {
		if len(header.cells) > 1 && slices.ContainsFunc(header.cells, heading.MatchString) {
			return newTable(header, sample[i+1:]), true
		}
	}
	if first == 0 || first == len(sample) {
		return table{}, false
	}
	header := above[first-1]
	return newTable(header, sample[first:]), len(header.cells) > 1 && len(header.cells) == len(sample[first].cells)
}

// withoutHeader finds rows of one width, if anything in them could hardly be part of a URL.
func withoutHeader(text string, separator rune) (table, bool) {
	sample := firstRows(text, separator)
	if len(sample) == 0 {
		return table{}, false
	}
	width := len(sample[0].cells)
	if width < 2 || slices.ContainsFunc(sample, func(r row) bool { return len(r.cells) != width }) {
		return table{}, false
	}
	// No URL holds a tab or a bare quote.
	certain := separator == '\t' || strings.Contains(text, string(separator)+`"`) || strings.Contains(text, `"`+string(separator))
	t := table{width: width, column: slices.IndexFunc(sample[0].cells, likeURL.MatchString)}
	// A file's name, such as report.pdf, is like a host's.
	t.column = max(t.column, slices.IndexFunc(sample[0].cells, hasScheme.MatchString))
	t.note = fmt.Sprintf("The list looks like a table, so its URLs are taken from column %d. "+
		"If each line is one URL, put the heading URL above them.", t.column+1)
	return t, t.column > 0 || t.column == 0 && (certain || hasOwnCells(sample))
}

// hasOwnCells reports whether what follows the first cells is words, dates, always a title, or always a status code or nothing.
func hasOwnCells(sample []row) bool {
	allCodes, allTitles := true, len(sample) > 1
	for _, r := range sample {
		if slices.ContainsFunc(r.cells[1:], isWordsOrDate) {
			return true
		}
		code, _ := strconv.Atoi(r.cells[1])
		allCodes = allCodes && (r.cells[1] == "" || http.StatusText(code) != "")
		initial, _ := utf8.DecodeRuneInString(r.cells[1])
		allTitles = allTitles && unicode.IsUpper(initial) && !strings.Contains(r.cells[0], "?")
	}
	return allCodes || allTitles
}

func isWordsOrDate(cell string) bool {
	return strings.Contains(cell, " ") || len(cell) == len("2006-01-02") && cell[4] == '-' && cell[7] == '-'
}

// newTable picks the column: what is like a URL counts most, then a known heading, then whole URLs, then the leftmost.
func newTable(header row, sample []row) table {
	t := table{header: header, width: len(header.cells)}
	best, tied := 0, false
	for column, title := range header.cells {
		score := 0
		if slices.ContainsFunc(sample, func(r row) bool { return hasScheme.MatchString(r.cell(column)) }) {
			score += 2
		}
		if slices.ContainsFunc(sample, func(r row) bool { return likeURL.MatchString(r.cell(column)) }) {
			score += 4
		}
		if heading.MatchString(title) {
			score += 3
		}
		if score > best {
			t.column, best, tied = column, score, false
		} else if score == best {
			tied = true
		}
	}
	if tied {
		t.note = fmt.Sprintf("The table has several columns of URLs. Only the first, %q, is read.", header.cells[t.column])
	}
	return t
}

func (t table) read(text string, list *List, check func(string) error) {
	checkCell := func(url string) error {
		err := check(url)
		if err == nil && !likeURL.MatchString(url) {
			return fmt.Errorf("%q in column %d is not a URL: remove the row, or write its URL with https://", url, t.column+1)
		}
		return err
	}
	var empty []int
	for r := range rows(text, t.separator) {
		switch url := r.cell(t.column); {
		case r.line <= t.header.line || slices.Equal(r.cells, t.header.cells):
		case len(r.cells) > t.width && slices.ContainsFunc(r.cells[t.width:], isFilled):
			list.refuse(r.line, errors.New("it has more cells than the first row: put quotes around a cell that holds the separator"))
		case url == "":
			empty = append(empty, r.line)
		default:
			list.add(r.line, url, checkCell)
		}
	}
	if t.note != "" {
		list.Notes = append(list.Notes, t.note)
	}
	if empty != nil {
		note := fmt.Sprintf("Rows with nothing in column %d are left out: %d, first on line %d.", t.column+1, len(empty), empty[0])
		list.Notes = append(list.Notes, note)
	}
}
