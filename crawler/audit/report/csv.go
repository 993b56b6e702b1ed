package report

import (
	"encoding/csv"
	"io"
	"strconv"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/internal/plain"
)

// CSV writes a row for each URL, with a column for each bot.
func CSV(w io.Writer, result *audit.Result) error {
	out, bots := csv.NewWriter(w), botsOf(result)
	row := []string{"url", "kind", "status", "title", "ads", "not_inspected"}
	for _, b := range bots {
		row = append(row, plain.Cell(b.Name))
	}
	if err := out.Write(row); err != nil {
		return err
	}
	cells := make([]string, len(result.Views))
	for i, url := range result.URLs {
		row = append(row[:0], plain.Cell(url.URL), string(url.Kind), statusCell(url.Status))
		row = append(row, plain.Cell(url.Title), strconv.FormatBool(url.Ads), plain.Cell(url.NotInspected))
		for v := range result.Views {
			view := &result.Views[v]
			cells[v] = stateNames[stateOf(result, view, i)]
			if view.Access[i].Changed {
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

// Links writes CSV with a row for each link that a finding is about, on each page that has it.
func Links(w io.Writer, result *audit.Result) error {
	out := csv.NewWriter(w)
	if err := out.Write([]string{"link", "status", "page", "finding", "reason"}); err != nil {
		return err
	}
	for _, f := range result.Findings {
		for _, link := range f.Links {
			row := []string{plain.Cell(link.URL), statusCell(link.Status), "", f.ID, plain.Cell(link.Reason)}
			for _, page := range link.Pages {
				row[2] = plain.Cell(page)
				if err := out.Write(row); err != nil {
					return err
				}
			}
		}
	}
	out.Flush()
	return out.Error()
}

func statusCell(status int) string {
	if status == 0 {
		return ""
	}
	return strconv.Itoa(status)
}
