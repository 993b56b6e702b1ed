package output

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/mannerbot/mannerbot/crawler"
)

// columns are a record's fields under their JSON names, in the order of cells.
var columns = []string{
	"url", "outcome", "depth", "from", "agent", "status", "content_type", "bytes", "title", "sitemap", "location",
	"noindex", "nofollow", "usage", "withheld", "rule", "line", "reason", "change", "time", "seconds",
}

func cells(r *crawler.Record) []string {
	var when, seconds string
	if !r.Time.IsZero() {
		when, seconds = r.Time.Format(time.RFC3339Nano), strconv.FormatFloat(r.Seconds, 'f', -1, 64)
	}
	return []string{
		r.URL, string(r.Outcome), strconv.Itoa(r.Depth), r.From, r.Agent, ifSet(r.Status), r.ContentType, ifSet(r.Bytes), r.Title,
		ifSet(r.Sitemap), r.Location, ifSet(r.NoIndex), ifSet(r.NoFollow), r.Usage.String(), ifSet(r.Withheld),
		r.Rule, ifSet(r.Line), r.Reason, string(r.Change), when, seconds,
	}
}

// ifSet leaves a cell empty where JSON leaves the field out.
func ifSet[T comparable](value T) string {
	if value == *new(T) {
		return ""
	}
	return fmt.Sprint(value)
}

func newCSV(w io.Writer, options Options) (func(crawler.Record) error, error) {
	// The writer would flush w itself if w were a bufio.Writer, and that would cost a system call a row.
	table := csv.NewWriter(struct{ io.Writer }{w})
	writeRow := func(row []string) error {
		for i := range row {
			row[i] = Cell(row[i])
		}
		return table.WriteAll([][]string{row})
	}
	heading := slices.Clone(columns)
	for _, name := range options.Fields {
		if slices.Contains(columns, name) {
			name = "fields." + name
		}
		heading = append(heading, name)
	}
	return func(r crawler.Record) error {
		row := cells(&r)
		for _, name := range options.Fields {
			row = append(row, fieldText(r.Fields[name]))
		}
		return writeRow(row)
	}, writeRow(heading)
}

// fieldText returns a string as it is, and any other value as JSON.
func fieldText(value any) string {
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // The record has been stored as JSON.
	return strings.TrimSpace(text.String())
}

// Cell returns text in a form that no spreadsheet takes for a formula.
func Cell(text string) string {
	text = printable(text)
	visible := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	if first, _ := utf8.DecodeRuneInString(visible); strings.ContainsRune("=+-@＝＋－＠", first) || strings.HasPrefix(text, "\t") {
		return "'" + text
	}
	return text
}

// printable returns valid UTF-8 whose only control characters are tabs and line feeds.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case unicode.IsControl(r) && r != '\t' && r != '\n':
			return utf8.RuneError
		}
		return r
	}, text)
}
