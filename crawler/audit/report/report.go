// Package report shows an audit's result: as text, as CSV, as JSON and as one HTML file. It judges nothing.
package report

import (
	"slices"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/internal/plain"
)

// abridge returns the first findings of each id, and how many of each it left out.
func abridge(findings []audit.Finding, most int) (shown []audit.Finding, omitted map[string]int) {
	counts, omitted := map[string]int{}, map[string]int{}
	for _, f := range findings {
		counts[f.ID]++
		if counts[f.ID] <= most {
			shown = append(shown, f)
		} else {
			omitted[f.ID]++
		}
	}
	return shown, omitted
}

// draftIndex returns the place of the draft among the files, or -1.
func draftIndex(result *audit.Result) int {
	return slices.IndexFunc(result.Files, func(f audit.File) bool { return f.Draft })
}

func siteName(result *audit.Result) string {
	if len(result.Seeds) > 1 {
		return result.Seeds[0] + " and " + plain.Counted(len(result.Seeds)-1, "other seed")
	}
	return result.Seeds[0]
}
