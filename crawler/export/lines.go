package export

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/plain"
)

var (
	// JSONL is an object for each URL.
	JSONL = &Format{
		Name: "jsonl", Extensions: []string{".jsonl", ".ndjson", ".json"}, outcomes: true, stream: newJSONL,
		readPages: fromFile(readJSONL), digest: recordDigest,
	}
	// Text is a line for each URL, for people.
	Text = &Format{
		Name: "text", Extensions: []string{".txt"}, outcomes: true, stream: newText,
		readPages: fromFile(readText), digest: titleDigest,
	}
)

func newJSONL(w io.Writer, _ layout) (writer, error) {
	encoder := plain.NewJSONEncoder(w)
	current := new(crawler.Record) // Encode would move each record to the heap.
	return writerFunc(func(r crawler.Record) error {
		*current = r
		return encoder.Encode(current)
	}), nil
}

func jsonLine(value any) string {
	var line strings.Builder
	_ = plain.NewJSONEncoder(&line).Encode(value) // It is one of ours, or has been stored as JSON.
	return line.String()
}

func newText(w io.Writer, l layout) (writer, error) {
	return writerFunc(func(r crawler.Record) error {
		below := r.Text
		if l.features.Changes && r.Diff != "" {
			below = r.Diff
		}
		var rows strings.Builder
		for _, row := range r.Rows {
			rows.WriteString("  " + plain.Text(describeFields(row, l.fields)) + "\n")
		}
		_, err := io.WriteString(w, plain.Text(describe(&r, l.fields))+"\n"+rows.String()+indent(below))
		return err
	}), nil
}

func describe(r *crawler.Record, fields []string) string {
	line := fmt.Sprintf("%-8s %s", r.Outcome, r.URL)
	if r.Change != "" {
		line = fmt.Sprintf("%-9s %s", r.Change, line)
	}
	switch {
	case r.Outcome == crawler.Blocked:
		line += fmt.Sprintf("  (line %d, %s)", r.Line, r.Rule)
	case r.Reason != "":
		line += "  (" + r.Reason + ")"
	case r.TextError != "":
		line += "  (no text: " + r.TextError + ")"
	case r.Location != "":
		line += " -> " + r.Location
	case r.Title != "":
		line += "  " + r.Title
	}
	return line + describeFields(r.Fields, fields)
}

func describeFields(values map[string]any, fields []string) (line string) {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(values)), func(name string) bool { return slices.Contains(fields, name) })
	for _, name := range slices.Concat(fields, others) {
		if value, ok := values[name]; ok {
			line += fmt.Sprintf("  %s=%s", name, fieldText(value))
		}
	}
	return line
}

// indent sets a page's lines off, so that none of them passes for a record.
func indent(text string) string {
	const margin = "    "
	var lines strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(text, "\t", margin)) {
		lines.WriteString(margin + plain.Text(strings.TrimSuffix(line, "\n")) + "\n")
	}
	return lines.String()
}
