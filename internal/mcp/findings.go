package mcp

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// findingsBytes is about two thousand words.
const findingsBytes = 16_000

// A finding is a [lint.Finding] in short.
type finding struct {
	ID       string   `json:"id"`
	Level    string   `json:"level"`
	Message  string   `json:"message"`
	Fix      string   `json:"fix"`
	Line     int      `json:"line,omitempty"`
	Text     string   `json:"text,omitempty"`
	URLs     []string `json:"urls,omitempty"`
	MoreURLs int      `json:"more_urls,omitempty"`
}

// heaviest takes findings in order of weight. It returns those that fit, at most perID of a kind, and a sentence on the rest.
func heaviest(all []lint.Finding, perID int) (shown []finding, leftOut string) {
	const mostURLs = 3
	shown = []finding{}
	counts, omitted, bytes := map[string]int{}, map[string]int{}, 0
	for _, f := range all {
		if counts[f.ID]++; counts[f.ID] > perID || bytes > findingsBytes {
			omitted[f.ID]++
			continue
		}
		short := finding{
			ID: f.ID, Level: string(f.Level), Message: clip(f.Message, longestLine), Fix: plain.Printable(visible(f.Fix)),
			Line: f.Line, Text: clip(f.Text, longestLine/2), MoreURLs: max(0, len(f.URLs)-mostURLs),
		}
		if len(short.Fix) > 4*longestLine {
			short.Fix = cut(short.Fix, 2*longestLine) + "\n# The rest of this fix is left out."
		}
		for _, url := range f.URLs[:len(f.URLs)-short.MoreURLs] {
			short.URLs = append(short.URLs, clip(url, longestLine/2))
		}
		shown, bytes = append(shown, short), bytes+len(fmt.Sprint(short))
	}
	var kinds []string
	for _, id := range slices.Sorted(maps.Keys(omitted)) {
		kinds = append(kinds, fmt.Sprint(omitted[id], " ", id))
	}
	if kinds != nil {
		leftOut = "Left out for length: " + strings.Join(kinds, ", ") + "."
	}
	return shown, leftOut
}
