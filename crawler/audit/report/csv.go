package report

import (
	"encoding/csv"
	"io"
	"strconv"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/internal/plain"
)

// A sheet writes CSV in which no spreadsheet finds a formula. It keeps its first error for close.
type sheet struct{ out *csv.Writer }

func newSheet(w io.Writer, headings ...string) sheet {
	s := sheet{csv.NewWriter(w)}
	s.row(headings...)
	return s
}

// row changes its argument, and reports whether there is any use in writing more.
func (s sheet) row(cells ...string) bool {
	for i, cell := range cells {
		cells[i] = plain.Cell(cell)
	}
	return s.out.Write(cells) == nil
}

func (s sheet) close() error {
	s.out.Flush()
	return s.out.Error()
}

// CSV writes a row for each URL, with a column for each bot.
func CSV(w io.Writer, result *audit.Result) error {
	bots, row := botsOf(result), []string{"url", "kind", "status", "title", "ads", "not_inspected"}
	for _, b := range bots {
		row = append(row, b.Name)
	}
	s, cells := newSheet(w, row...), make([]string, len(result.Views))
	for i, url := range result.URLs {
		row = append(row[:0], url.URL, string(url.Kind), statusCell(url.Status), url.Title, strconv.FormatBool(url.Ads), url.NotInspected)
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
		s.row(row...)
	}
	return s.close()
}

// Pages writes CSV with a row for each URL that is no sitemap or resource: where it ends, and whether Google may index it.
func Pages(w io.Writer, result *audit.Result) error {
	s := newSheet(w, "url", "status", "final_url", "final_status", "hops", "indexable", "why_not",
		"title", "description", "canonical", "inlinks", "in_sitemap", "depth")
	for _, url := range result.URLs {
		if url.Indexing == "" {
			continue
		}
		depth := ""
		if url.Depth >= 0 {
			depth = strconv.Itoa(url.Depth)
		}
		s.row(url.URL, statusCell(url.Status), url.FinalURL, statusCell(url.FinalStatus), strconv.Itoa(url.Hops),
			string(url.Indexing), url.WhyNot, url.Title, url.Description, url.Canonical,
			strconv.Itoa(len(url.Inlinks)), strconv.FormatBool(url.InSitemap), depth)
	}
	return s.close()
}

// Inlinks writes CSV with a row for each link on each page. The audit's store must still be open.
func Inlinks(w io.Writer, result *audit.Result) error {
	s := newSheet(w, "page", "link", "text", "rel", "status")
	for link, err := range result.Inlinks {
		if err != nil {
			return err
		}
		if !s.row(link.Page, link.Link, link.Text, link.Rel, statusCell(link.Status)) {
			break
		}
	}
	return s.close()
}

// Links writes CSV with a row for each link that a finding is about, on each page that has it.
// A link that was only not checked asks for no edit, so it has one row, with its first page.
func Links(w io.Writer, result *audit.Result) error {
	s := newSheet(w, "link", "status", "page", "finding", "reason")
	for _, f := range result.Findings {
		if f.Baseline == audit.Fixed {
			continue
		}
		for _, link := range f.Links {
			pages := link.Pages
			if len(pages) == 0 {
				pages = []string{""} // The user gave the URL.
			} else if f.ID == "not-checked" {
				pages = pages[:1]
			}
			for _, page := range pages {
				s.row(link.URL, statusCell(link.Status), page, f.ID, link.Reason)
			}
		}
	}
	return s.close()
}

func statusCell(status int) string {
	if status == 0 {
		return ""
	}
	return strconv.Itoa(status)
}
