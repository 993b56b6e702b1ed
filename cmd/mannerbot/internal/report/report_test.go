package report

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
)

const hostile = "=1</script><img src=x onerror=alert(1)>\x1b[2J"

// sample returns a result with pages in four folders, of which /f1/ is closed to Googlebot alone.
// All text that a site controls is hostile.
func sample(pages int) *audit.Result {
	const origin = "https://site.example"
	known := robots.Agents()
	result := &audit.Result{
		Seeds: []string{origin + "/"}, FetchedAs: []string{"mannerbot"}, LeftOut: []string{hostile},
		AdSense: audit.AdSense{Answer: "yes", Reason: "It may."},
		Files:   []audit.File{{URL: origin + "/robots.txt", Status: 200, Body: []byte("User-agent: Googlebot\nDisallow: /f1/\n" + hostile), Decides: map[int]int{2: pages / 4}}},
		Findings: []audit.Finding{{Finding: lint.Finding{
			ID: "unknown-directive", Level: lint.Warning, Line: 3, Text: hostile, Message: hostile, Fix: hostile + "\n" + hostile,
			URLs: []string{"javascript:alert(1)", origin + "/" + strings.Repeat("long", 100)}, Agents: []string{hostile},
		}}},
		Views: []audit.View{{Agents: known[:1]}, {Agents: append(known[1:], robots.Agent{Name: "*"})}},
	}
	for i := range pages {
		result.URLs = append(result.URLs, audit.URL{URL: fmt.Sprintf("%s/f%d/page-%d.html", origin, i%4, i), Kind: audit.Page, Status: 200, Title: hostile})
		access := audit.Access{Allowed: true}
		result.Views[1].Access = append(result.Views[1].Access, access)
		if i%4 == 1 {
			access = audit.Access{Blocked: true, Line: 2}
		}
		result.Views[0].Access = append(result.Views[0].Access, access)
	}
	return result
}

func render(t testing.TB, write func(io.Writer, *audit.Result) error, result *audit.Result) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := write(&out, result); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestSummaryCountsPagesByBot(t *testing.T) {
	text := render(t, Summary, sample(8))
	for _, want := range []string{`Search\n  Googlebot +6 +2 +0 +0\n`, `Ads\n  Mediapartners-Google.* 8 +0 +0 +0\n`, `carry ads\? Yes\.`} {
		if !regexp.MustCompile(want).Match(text) {
			t.Errorf("no %s in\n%s", want, text)
		}
	}
}

func TestCSVHasURLsByBotsAndNoFormula(t *testing.T) {
	rows, err := csv.NewReader(bytes.NewReader(render(t, CSV, sample(2)))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	cell := func(heading string) string { return rows[2][slices.Index(rows[0], heading)] }
	if len(rows) != 3 || cell("Googlebot") != "closed" || cell("Bingbot") != "open" || !strings.HasPrefix(cell("title"), "'=") {
		t.Errorf("got %q", rows)
	}
}

func TestMapKeepsEveryPageWithinItsRows(t *testing.T) {
	result := sample(200)
	for i := range result.URLs {
		result.URLs[i].URL = fmt.Sprintf("https://site.example/%d/deep/?to=/a/", i/2)
	}
	m, pages := mapFolders(result, botsOf(result), "https://site.example"), 0
	for _, row := range m.Rows {
		pages += row.Pages
	}
	if len(m.Rows) != maxFolders || len(m.Columns) != 2 || pages != 200 || m.Rows[0].Name != "/0/" {
		t.Errorf("got %d pages in %d rows, the first %s, and %d columns", pages, len(m.Rows), m.Rows[0].Name, len(m.Columns))
	}
}
