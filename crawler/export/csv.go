package export

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/plain"
)

// CSV is a line for each URL, or for each of the rows that were selected.
var CSV = &Format{
	Name: "csv", Extensions: []string{".csv"}, needs: needs{columns: true}, outcomes: true, stream: newCSV,
	readPages: fromFile(readCSV), digest: recordDigest,
}

// A columnGroup is some of a record's fields, under their JSON names and in the order of their cells.
type columnGroup struct {
	inUse bool
	names []string
	cells func(r *crawler.Record) []string
}

// columnGroups returns the groups in use. A feature adds its columns only when it is on, so a plain crawl's stay as they are.
func columnGroups(on features, fields []string) []columnGroup {
	return slices.DeleteFunc([]columnGroup{
		{true, []string{
			"url", "outcome", "depth", "from", "agent", "status", "content_type", "bytes", "title", "sitemap", "location",
			"noindex", "nofollow", "usage", "withheld", "rule", "line", "reason", "change", "time", "seconds",
		}, basicCells},
		{on.Requests, []string{"method", "label", "file"}, func(r *crawler.Record) []string { return []string{r.Method, r.Label, r.File} }},
		{on.Assets, []string{"asset"}, func(r *crawler.Record) []string { return []string{ifSet(r.Asset)} }},
		{on.Rendering, []string{"rendered", "blocked_resources"}, renderingCells},
		{on.Text, []string{"captured", "description", "lang", "canonical", "hash", "text_error", "text"}, textCells},
		// A user's own field of such a name is the better one.
		{on.Text && !slices.Contains(fields, "author"), []string{"author"}, func(r *crawler.Record) []string { return []string{r.Author} }},
		{on.Text && !slices.Contains(fields, "published"), []string{"published"}, publishedCells},
		{on.Changes, []string{"diff", "last_change", "changed_at", "unlinked"}, changeCells},
	}, func(group columnGroup) bool { return !group.inUse })
}

func basicCells(r *crawler.Record) []string {
	seconds := ""
	if !r.Time.IsZero() {
		seconds = strconv.FormatFloat(r.Seconds, 'f', -1, 64)
	}
	return []string{
		r.URL, string(r.Outcome), strconv.Itoa(r.Depth), r.From, r.Agent, ifSet(r.Status), r.ContentType, ifSet(r.Bytes), r.Title,
		ifSet(r.Sitemap), r.Location, ifSet(r.NoIndex), ifSet(r.NoFollow), r.Usage.String(), ifSet(r.Withheld),
		r.Rule, ifSet(r.Line), r.Reason, string(r.Change), timeText(r.Time), seconds,
	}
}

func renderingCells(r *crawler.Record) []string {
	blocked := ""
	if len(r.BlockedResources) > 0 {
		blocked = fieldText(r.BlockedResources)
	}
	return []string{ifSet(r.Rendered), blocked}
}

func changeCells(r *crawler.Record) []string {
	return []string{r.Diff, string(r.LastChange), timeText(r.ChangedAt), ifSet(r.Unlinked)}
}

func publishedCells(r *crawler.Record) []string { return []string{r.Published} }

func textCells(r *crawler.Record) []string {
	return []string{timeText(r.Captured), r.Description, r.Lang, r.Canonical, r.Hash, r.TextError, r.Text}
}

// ifSet leaves a cell empty where JSON leaves the field out.
func ifSet[T comparable](value T) string {
	if value == *new(T) {
		return ""
	}
	return fmt.Sprint(value)
}

func timeText(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339Nano)
}

// fieldText returns a string as it is, and any other value as JSON.
func fieldText(value any) string {
	if text, ok := value.(string); ok || value == nil {
		return text
	}
	return strings.TrimSpace(jsonLine(value))
}

func newCSV(w io.Writer, l layout) (writer, error) {
	// The writer would flush w itself if w were a bufio.Writer, and that would cost a system call a row.
	table := csv.NewWriter(struct{ io.Writer }{w})
	writeRow := func(row []string) error {
		for i := range row {
			row[i] = plain.Cell(row[i])
		}
		return table.WriteAll([][]string{row})
	}
	groups := columnGroups(l.features, l.fields)
	return writerFunc(func(r crawler.Record) error {
		lines := r.Rows
		// Among rows, a URL without any has a line only if that is its change.
		if lines == nil && (!l.features.Rows || l.features.Changes) {
			lines = []map[string]any{nil}
		}
		for _, line := range lines {
			var row []string
			for _, group := range groups {
				row = append(row, group.cells(&r)...)
			}
			// A long page would otherwise take its size times its rows.
			r.Text, r.Diff = "", ""
			for _, name := range l.fields {
				value, isInRow := line[name]
				if !isInRow {
					value = r.Fields[name]
				}
				row = append(row, fieldText(value))
			}
			if err := writeRow(row); err != nil {
				return err
			}
		}
		return nil
	}), writeRow(heading(groups, l.fields))
}

func heading(groups []columnGroup, fields []string) (names []string) {
	for _, group := range groups {
		names = append(names, group.names...)
	}
	for _, name := range fields {
		if slices.Contains(names, name) {
			name = "fields." + name
		}
		names = append(names, name)
	}
	return names
}
