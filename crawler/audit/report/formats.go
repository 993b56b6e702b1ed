package report

import (
	"io"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/crawler/audit/sarif"
	"github.com/mannerbot/mannerbot/internal/plain"
)

// A Format is one way to write a result. A file's name implies it by one of the Extensions.
type Format struct {
	Name       string
	Extensions []string
	Write      func(io.Writer, *audit.Result) error
}

// Formats returns them all, beginning with text.
func Formats() []Format {
	return []Format{
		{"text", []string{".txt"}, Text},
		{"html", []string{".html", ".htm"}, HTML},
		{"jsonl", []string{".jsonl", ".ndjson", ".json"}, JSONL},
		{"sarif", []string{".sarif"}, SARIF},
		{"csv", []string{".csv"}, CSV},
		{"pages", nil, Pages},
		{"inlinks", nil, Inlinks},
		{"links", nil, Links},
		{"answers", nil, Answers},
	}
}

// JSONL writes a line for each finding. [audit.ReadBaseline] reads them.
func JSONL(w io.Writer, result *audit.Result) error {
	encoder := plain.NewJSONEncoder(w)
	for _, f := range result.Findings {
		if err := encoder.Encode(f); err != nil {
			return err
		}
	}
	return nil
}

// SARIF writes the findings for code scanning.
func SARIF(w io.Writer, result *audit.Result) error {
	return sarif.Write(w, result.Findings, result.LeftOut...)
}
