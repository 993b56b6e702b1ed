package urllist

import (
	"encoding/csv"
	"errors"
	"iter"
	"slices"
	"strings"
)

// A row has its cells trimmed, and at least one is not empty.
type row struct {
	line  int
	cells []string
}

func (r row) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

func isFilled(cell string) bool { return cell != "" }

// rows yields the rows of a table. From a quote that breaks the rules of CSV on, each line is a row,
// so that a quote which is never closed cannot swallow the rest.
func rows(text string, separator rune) iter.Seq[row] {
	return func(yield func(row) bool) {
		offer := func(line int, cells []string) bool {
			for i := range cells {
				cells[i] = strings.TrimSpace(cells[i])
			}
			return !slices.ContainsFunc(cells, isFilled) || yield(row{line, cells})
		}
		strict := newReader(text, separator)
		cells, err := strict.Read()
		for ; err == nil; cells, err = strict.Read() {
			if line, _ := strict.FieldPos(0); !offer(line, cells) {
				return
			}
		}
		broken, ok := errors.AsType[*csv.ParseError](err)
		if !ok {
			return
		}
		for number, line := range contentLines(text) {
			if number >= broken.StartLine && !offer(number, cellsOf(line, separator)) {
				return
			}
		}
	}
}

// cellsOf splits one line. If it is no CSV, its quotes are taken for text.
func cellsOf(line string, separator rune) []string {
	if cells, err := newReader(line, separator).Read(); err == nil {
		return cells
	}
	return strings.Split(line, string(separator))
}

func newReader(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.Comment, r.FieldsPerRecord, r.TrimLeadingSpace = separator, '#', -1, separator != '\t'
	return r
}
