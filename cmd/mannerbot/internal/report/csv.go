package report

import (
	"encoding/csv"
	"io"
	"strconv"

	"github.com/mannerbot/mannerbot/cmd/mannerbot/internal/output"
	"github.com/mannerbot/mannerbot/crawler/audit"
)

// CSV writes a row for each URL, with a column for each bot.
func CSV(w io.Writer, result *audit.Result) error {
	out, bots := csv.NewWriter(w), botsOf(result)
	row := []string{"url", "kind", "status", "title", "ads", "not_inspected"}
	for _, b := range bots {
		row = append(row, output.Cell(b.Name))
	}
	if err := out.Write(row); err != nil {
		return err
	}
	cells := make([]string, len(result.Views))
	for i, url := range result.URLs {
		status := ""
		if url.Status != 0 {
			status = strconv.Itoa(url.Status)
		}
		row = append(row[:0], output.Cell(url.URL), string(url.Kind), status, output.Cell(url.Title), strconv.FormatBool(url.Ads), output.Cell(url.NotInspected))
		for v, view := range result.Views {
			if cells[v] = stateNames[stateOf(view.Access[i])]; view.Access[i].Changed {
				cells[v] += " (changed)"
			}
		}
		for _, b := range bots {
			row = append(row, cells[b.view])
		}
		if err := out.Write(row); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}
