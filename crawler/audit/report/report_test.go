package report

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/robots"
)

func expectMatches(t *testing.T, text []byte, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).Match(text) {
			t.Errorf("no %s in\n%s", pattern, text)
		}
	}
}

func readCSV(t *testing.T, write func(io.Writer, *audit.Result) error, result *audit.Result) [][]string {
	t.Helper()
	rows, err := csv.NewReader(bytes.NewReader(render(t, write, result))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestTextHasAnswersThenFindingsThenBots(t *testing.T) {
	text := render(t, Text, sample(8))
	expectMatches(t, text,
		`(?s)Can AdSense.*Which AI bots.*\[broken-link\].*110 more of missing-title.*Pages by bot.*The audit has 1 error, 4 warnings`,
		`open closed refused noindex unreachable\n  Googlebot +7 +2 +0 +1 +0\n  \S.* and \d+ more +9 +0 +0 +1 +0\n  GPTBot +8 +0 +1 +1 +0\n`,
		`\n  GPTBot +robots.txt allows all; the server refused 1 of 5 \(403\)`,
		`carry ads\? Cannot tell\.\nLine 2 .*\n(  https://\S+\n){5}  and 3 more.*\nTo find out, run: mannerbot audit`, `† marks`)
	if bytes.ContainsRune(text, '\x1b') {
		t.Error("a site's text can act on the terminal")
	}
}

func TestWhatHappenedAtRobotsTxtIsSaid(t *testing.T) {
	for _, status := range []int{302, 403, 404} {
		result := sample(1)
		result.Files[0] = audit.File{URL: origin + "/robots.txt", Status: status}
		result.Replies[0].Plain, result.Replies[0].Account = false, "This is what happened."
		for _, write := range []func(io.Writer, *audit.Result) error{Text, HTML, Answers} {
			text := string(render(t, write, result))
			if !strings.Contains(text, "This is what happened.") || strings.Contains(text, "The file is empty") {
				t.Errorf("for %d, got %.2000s", status, text)
			}
		}
	}
}

func TestAIRowsClaimOnlyWhatIsKnown(t *testing.T) {
	agent := robots.Agent{Name: "bot", UserAgent: "bot/1"}
	for _, c := range []struct {
		bot            audit.AIBot
		robots, server string
	}{
		{audit.AIBot{Agent: agent}, "no page known", "not asked"},
		{audit.AIBot{Unknown: 3}, "not read", "sends no requests"},
		{
			audit.AIBot{Agent: agent, Open: 2, Unknown: 1, Asked: 1, Statuses: map[int]int{0: 1}},
			"not read for 1 of 3", "served 0 of 1 (no answer)",
		},
		{audit.AIBot{Agent: robots.Agent{IgnoresRobots: true, UserAgent: "bot/1"}, Open: 3}, "does not bind it", "not asked"},
		{audit.AIBot{Agent: agent, Closed: 3}, "closes all", "not asked"},
		{audit.AIBot{Agent: agent, Open: 2, Closed: 1, Asked: 2, Served: 2}, "closes 1 of 3", "served 2 of 2"},
		{
			audit.AIBot{Agent: agent, Open: 3, Asked: 3, Refused: 3, Statuses: map[int]int{403: 2, 401: 1}},
			"allows all", "refused 3 of 3 (401, 403)",
		},
	} {
		if robots, server := robotsPhrase(c.bot).Text, serverPhrase(c.bot).Text; robots != c.robots || server != c.server {
			t.Errorf("got %q and %q, want %q and %q", robots, server, c.robots, c.server)
		}
	}
}

func TestAnswersHoldAllTheEvidence(t *testing.T) {
	var got answers
	if err := json.Unmarshal(render(t, Answers, sample(160)), &got); err != nil {
		t.Fatal(err)
	}
	gptBot := got.AI[slices.IndexFunc(got.AI, func(a aiAnswer) bool { return a.Agent == "GPTBot" })]
	if got.AdSense.Answer != "unknown" || got.AdSense.Line != 2 || len(got.AdSense.URLs) != 160 || gptBot.Statuses[403] != 1 {
		t.Errorf("got %+v and %+v", got.AdSense, gptBot)
	}
}

func TestCSVHasURLsByBotsAndNoFormula(t *testing.T) {
	rows := readCSV(t, CSV, sample(2))
	for heading, want := range map[string]string{
		"Googlebot": "open closed noindex failed", "Bingbot": "open open noindex failed", "GPTBot": "refused open noindex failed",
	} {
		var got []string
		for _, row := range rows[1:] {
			got = append(got, row[slices.Index(rows[0], heading)])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s has %q, want %s", heading, got, want)
		}
	}
	if title := rows[1][3]; !strings.HasPrefix(title, "'=") {
		t.Errorf("the title is %q", title)
	}
}

func TestABotThatIsTurnedAwayHasNoOpenPage(t *testing.T) {
	result := sample(8)
	result.Views[1].TurnedAway = true
	expectMatches(t, render(t, Text, result), `open closed refused unknown `, `\n  GPTBot +0 +0 +1 +8 +0 +0\n`)
}

func TestLinksHasARowForEachPage(t *testing.T) {
	rows := readCSV(t, Links, sample(160))
	last := rows[len(rows)-1]
	want := []string{origin + "/gone", "404", origin + "/f3/page-159.html", "broken-link"}
	if len(rows) != 161 || !slices.Equal(last[:4], want) || !strings.HasPrefix(last[4], "'=") {
		t.Errorf("got %d rows, the last %q", len(rows), last)
	}
}

func TestALinkThatWasNotCheckedIsOneRow(t *testing.T) {
	result := sample(160)
	result.Findings[0].ID = "not-checked"
	if rows := readCSV(t, Links, result); len(rows) != 2 {
		t.Errorf("got %d rows", len(rows))
	}
}

func TestAURLThatWasNeverRequestedIsNotOpen(t *testing.T) {
	result := sample(1)
	result.URLs[0].Unrequested = true
	if rows := readCSV(t, CSV, result); slices.Contains(rows[1], "open") {
		t.Errorf("the row is %v", rows[1])
	}
}

func TestReadableDecodesOnlyWhatCanBeSeen(t *testing.T) {
	for text, want := range map[string]string{"/caf%C3%A9": "/café", "/%e6%97%a5%e6%9c%ac?q=%F0%9F%8C%B1": "/日本?q=🌱"} {
		if got := readable(text); got != want {
			t.Errorf("%s is shown as %s, want %s", text, got, want)
		}
	}
	for _, text := range []string{"/%2F%20%25%1B", "/50%off", "/caf%E9", "/%C3%A9%A9", "/%E2%80%AE", "/%C2%A0", "/%C2%9B", "/%E3%85%A4"} {
		if got := readable(text); got != text {
			t.Errorf("%s is shown as %q", text, got)
		}
	}
}

func TestALineBelongsToItsOwnOriginsFile(t *testing.T) {
	result := asDraft(sample(1))
	result.Files = append(result.Files, audit.File{Body: []byte("#")}, audit.File{Body: []byte("#")})
	result.Replies = append(result.Replies,
		audit.Reply{URL: "https://shop.example/robots.txt", Agents: []string{"mannerbot"}, File: 1},
		audit.Reply{URL: "https://shop.example/robots.txt", Agents: []string{"GPTBot"}, File: 2})
	for view, want := range []int{1, 2, 1} {
		if files := filesInForce(result, &result.Views[view]); files[origin] != 0 || files["https://shop.example"] != want {
			t.Errorf("view %d has %v", view, files)
		}
	}
}

func TestMapKeepsEveryPageWithinItsRows(t *testing.T) {
	result := sample(199)
	for i := range result.URLs {
		result.URLs[i].URL = fmt.Sprintf("%s/%d/deep/?to=/a/", origin, i/2)
	}
	m, pages := mapFolders(result, botsOf(result), origin), 0
	for _, row := range m.Folders {
		pages += row.Pages
	}
	if len(m.Folders) != maxFolders || len(m.Columns) != 3 || pages != 200 || m.Folders[0].Name != "/0/" {
		t.Errorf("got %d pages in %d rows, the first %s, and %d columns", pages, len(m.Folders), m.Folders[0].Name, len(m.Columns))
	}
}

func TestANewFindingWithNoPlaceIsTheAudits(t *testing.T) {
	result := sample(1)
	result.Findings = []audit.Finding{{File: -1, Baseline: audit.New}}
	expectMatches(t, render(t, Text, result), `\nnew: audit: `)
}

func TestTheReportOfAFolderNamesIt(t *testing.T) {
	result := sample(1)
	result.Folder = "public"
	expectMatches(t, render(t, HTML, result), "· read from public")
}
