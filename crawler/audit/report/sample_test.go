package report

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
)

const (
	origin  = "https://site.example"
	hostile = "=1</script><img src=x onerror=alert(1)>\x1b[2J"
)

// sample returns a result with pages in four folders, then /café, which says noindex, and /gone, which every page links to.
// Line 2 closes /f1/ to Googlebot, and the server refuses GPTBot the first page. All text that a site controls is hostile.
func sample(pages int) *audit.Result {
	result := &audit.Result{
		Seeds: []string{origin + "/"}, FetchedAs: []string{"mannerbot"}, LeftOut: []string{hostile},
		Replies: []audit.Reply{{URL: origin + "/robots.txt", Agents: []string{"mannerbot"}, Status: 200, Plain: true}},
		Files: []audit.File{{
			URL: origin + "/robots.txt", Status: 200, Decides: map[int]int{2: pages / 4},
			Body: []byte("User-agent: Googlebot\nDisallow: /f1/\n" + hostile),
		}},
	}
	var urls []string
	for i := range pages {
		urls = append(urls, fmt.Sprintf("%s/f%d/page-%d.html", origin, i%4, i))
		result.URLs = append(result.URLs, audit.URL{URL: urls[i], Kind: audit.Page, Status: 200, Title: hostile})
	}
	result.URLs = append(result.URLs,
		audit.URL{URL: origin + "/caf%C3%A9", Kind: audit.Page, Status: 200},
		audit.URL{URL: origin + "/gone", Kind: audit.Failure, Status: 404, Reason: hostile})
	result.AdSense = audit.AdSense{
		Answer: "unknown", Reason: "Line 2 closes " + hostile,
		Evidence: &audit.Evidence{URLs: urls, Line: 2, Command: "mannerbot audit " + hostile},
	}
	addSampleViews(result, pages)
	result.Findings = sampleFindings(urls)
	return result
}

func addSampleViews(result *audit.Result, pages int) {
	const googlebot, gptBot, others = 0, 1, 2
	result.Views = make([]audit.View, 3)
	for _, agent := range append(robots.Agents(), robots.Agent{Name: "*"}) {
		view := others
		row := audit.AIBot{Agent: agent, Open: pages + 1, File: -1, Signals: []audit.Signal{{Name: hostile, Pages: 1}}}
		switch agent.Name {
		case "Googlebot":
			view = googlebot
		case "GPTBot":
			view = gptBot
			row.Asked, row.Served, row.Refused, row.Statuses = 5, 4, 1, map[int]int{200: 4, 403: 1}
		}
		result.Views[view].Agents = append(result.Views[view].Agents, agent)
		if strings.HasPrefix(agent.Purpose, "ai-") {
			result.AI = append(result.AI, row)
		}
	}
	for v := range result.Views {
		for i := range result.URLs {
			access := audit.Access{Allowed: true, NoIndex: i == pages, Refused: v == gptBot && i == 0}
			if v == googlebot && i < pages && i%4 == 1 {
				access = audit.Access{Blocked: true, Line: 2}
			}
			result.Views[v].Access = append(result.Views[v].Access, access)
		}
	}
}

func sampleFindings(pages []string) []audit.Finding {
	gone := origin + "/gone"
	findings := []audit.Finding{
		{
			Finding: lint.Finding{
				ID: "broken-link", Level: lint.Error, Message: "All link to /gone.", Fix: "Mend it.",
				URLs: append([]string{gone}, pages...),
			},
			File: -1, Targets: 1, Links: []audit.Link{{URL: gone, Status: 404, Reason: hostile + `, "so"`, Pages: pages}},
		},
		{Targets: 2, Finding: lint.Finding{
			ID: "unknown-directive", Level: lint.Warning, Line: 3, Text: hostile, Message: hostile, Fix: hostile + "\nAllow: /a\nAllow: /b",
			URLs: []string{"javascript:alert(1)", origin + "/" + strings.Repeat("long", 100)}, Agents: []string{hostile},
		}},
	}
	add := func(count int, id string, level lint.Level) {
		for range count {
			f := lint.Finding{ID: id, Level: level, Message: "See /caf%C3%A9.", Fix: "Look."}
			findings = append(findings, audit.Finding{File: -1, Finding: f})
		}
	}
	add(2, "soft-404", lint.Warning)
	add(1, "bad-canonical", lint.Warning)
	add(120, "missing-title", lint.Note)
	return findings
}

// asDraft makes the sample's file a draft, which is what closes /f1/ to Googlebot and opens its first page.
func asDraft(result *audit.Result) *audit.Result {
	result.Files[0].Draft, result.Files[0].Status, result.Replies[0].File = true, 0, -1
	for i, access := range result.Views[0].Access {
		result.Views[0].Access[i].Changed = access.Blocked || i == 0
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
