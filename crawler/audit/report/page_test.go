package report

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/internal/pagekit/pagetest"
)

type tab = pagetest.Tab

var (
	text, number           = pagetest.Text, pagetest.Number
	urlCount, findingCount = text("#urls .count"), text("#findings .count")
)

func openReport(t testing.TB, result *audit.Result) tab {
	t.Helper()
	file := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(file, render(t, HTML, result), 0o600); err != nil {
		t.Fatal(err)
	}
	return pagetest.Start(t, "file://"+filepath.ToSlash(file))
}

// explained gives a sample what the view of one URL shows. Its third page names the first as canonical, and has a title in Arabic.
func explained(result *audit.Result) *audit.Result {
	for i := range result.URLs {
		result.URLs[i].Indexing = audit.Indexable
	}
	copied, gone := &result.URLs[2], &result.URLs[len(result.URLs)-1]
	copied.Title, copied.Canonical, copied.Inlinks = "مرحبا!", result.URLs[0].URL, []int32{0, 7, 8, 9, 1100}
	copied.Indexing, copied.WhyNot = audit.NotIndexable, "its canonical is elsewhere"
	gone.Indexing, gone.WhyNot = audit.NotIndexable, hostile
	return result
}

// everyText is the expression for the text of all elements that a selector matches, a line each.
func everyText(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility()).map((e) => e.textContent).join("\n")`, selector)
}

// chosen is the expression for what the controls of the table of URLs say.
const chosen = `[...document.querySelectorAll("#urls form [name]")].map((control) => control.value).join("|")`

// TestPage shares one browser, and each part loads the report afresh.
func TestPage(t *testing.T) {
	report := openReport(t, explained(asDraft(sample(1200))))
	for _, part := range []struct {
		name string
		test func(tab)
	}{
		{"text stays text", textStaysText}, {"counts equal their rows", countsEqualTheirRows}, {"filters and Back", filtersAndBack},
		{"shared view", sharedView}, {"search", search}, {"findings", findings}, {"all URLs of a finding", allURLsOfAFinding},
		{"first screen", firstScreen}, {"one URL", oneURL}, {"printed and saved", printedAndSaved}, {"a finding's link", findingsLink},
		{"lines", lines}, {"copy", copyAFix}, {"dark", darkMode}, {"phone", phone},
	} {
		t.Run(part.name, func(t *testing.T) {
			report.TB = t
			report.Open("")
			part.test(report)
		})
	}
}

func textStaysText(b tab) {
	b.Go("#findings?number=2")
	b.Expect(number("#findings li"), "2")
	b.Expect(number("img, [href^='javascript']"), "0")
	b.Click("nav [href='#urls']")
	b.Expect(text("#urls .rows small"), `=1</script><img src=x onerror=alert(1)>\x1b[2J`)
	b.Expect(`performance.getEntriesByType("resource").length`, "0")
}

func countsEqualTheirRows(b tab) {
	const counts = "header a, #draft a, .counts a, .bots a, .map .mixed"
	b.Expect(number(counts)+" > 20", "true")
	b.Expect(`[...document.querySelectorAll("`+counts+`")].flatMap((link) => {
		link.click();
		const [said, shown] = [link.textContent.split(/\s/)[0], document.querySelector(".target .count").textContent];
		return shown.endsWith(" of " + said) ? [] : [link.hash + " says " + said + ", and shows " + shown];
	})`, "")
	b.Click("header a[href*=failure]")
	b.Expect(text("#urls .rows .state"), "failed")
}

func filtersAndBack(b tab) {
	b.Click("nav [href='#bots']")
	b.Press(".map .closed", kb.Enter)
	b.Expect(urlCount, "1 to 50 of 300")
	b.Press("#urls .below .next", kb.Enter+kb.Enter)
	b.Expect(`document.activeElement.matches(".next") && document.activeElement.getBoundingClientRect().bottom < innerHeight`, "true")
	b.Expect(urlCount, "101 to 150 of 300")
	b.Press("[name=q]", "page-11")
	b.Expect(urlCount, "1 to 27 of 27")
	b.Press("[name=bot]", kb.ArrowDown+kb.ArrowDown+kb.ArrowUp)
	b.Expect(urlCount, "No URL matches.")
	b.Click("nav [href='#bots']")
	b.Expect("location.hash", "#bots?q=page-11&bot=Googlebot-Desktop&verdict=closed&kind=page&folder=%2Ff1%2F")
	b.Click("nav [href='#urls']")
	b.Click("#urls .clear")
	b.Expect(chosen+"+"+urlCount, "|Googlebot|||1 to 50 of 1,202")

	b.Back()
	b.Expect(chosen+"+"+urlCount, "page-11|Googlebot-Desktop|closed|page|/f1/No URL matches.")
	b.Back()
	b.Back()
	b.Back()
	b.Expect(chosen+"+"+urlCount, "page-11|Googlebot|closed|page|/f1/1 to 27 of 27")

	// The same holds on the way back from another page.
	b.Do(chromedp.Navigate("about:blank"))
	b.Value("history.back()")
	b.Do(chromedp.WaitVisible(chromedp.CSS("#urls .rows tr")))
	b.Expect(chosen+"+"+urlCount, "page-11|Googlebot|closed|page|/f1/1 to 27 of 27")

	b.Back()
	b.Expect(chosen+"+"+urlCount, "|Googlebot|closed|page|/f1/101 to 150 of 300")
}

func sharedView(b tab) {
	b.Go("#urls")
	b.Expect(`document.querySelector("#urls .clear").hidden`, "true")
	b.Open("#urls?bot=gptbot&verdict=refused")
	b.Expect(chosen+"+"+urlCount, "|GPTBot|refused||1 to 1 of 1")
	b.Expect(`document.querySelector("#urls .rows tr").getBoundingClientRect().top < innerHeight`, "true")
	b.Open("#urls")
	b.Expect("await new Promise((done) => setTimeout(() => done(scrollY)))", "0")

	// A link from another report may name what this one lacks.
	b.Go("#urls?bot=nobody&folder=/none/&urls-page=999&q=%")
	b.Expect(urlCount+"+"+number("#urls .rows tr"), "This report has no bot “nobody”.0")
	b.Go("#urls?folder=/&kind=failure")
	b.Expect(text("#urls .rows a"), "/gone")
	b.Go("#urls?urls-page=999")
	b.Expect(urlCount, "1,201 to 1,202 of 1,202")
}

func search(b tab) {
	for _, query := range []string{"café", "CAFE", "cafe\u0301", origin + "/caf%c3%a9", "www.site.example/café/?utm_source=a&fbclid=b#top"} {
		b.Go(viewLink("urls", "q", query))
		b.Expect(urlCount+"+"+text("#urls .rows a"), "1 to 1 of 1/café")
	}
	b.Click("#urls .rows a")
	b.Expect(`document.querySelector("#url .ways a").href`, origin+"/caf%C3%A9")
	b.Click("nav [href='#findings']")
	b.Press("[name=text]", "café soft")
	b.Expect(findingCount, "1 to 2 of 2")
	b.Go("#findings?text=page-1199")
	b.Expect(findingCount+"+"+text("#findings .rows code"), "1 to 1 of 1broken-link")
}

func findings(b tab) {
	b.Expect(`[...document.querySelectorAll(".first .ways code")].map((id) => id.textContent)`, "broken-link,unknown-directive,soft-404")
	b.Click("nav [href='#findings']")
	b.Expect(findingCount, "1 to 50 of 125")
	b.Expect(number(".finding[open]"), "0")
	b.Click("#unfold")
	b.Expect(number(".finding[open] .fix"), "50")
	b.Click("#unfold")
	b.Expect(number(".finding[open]"), "0")
	b.Press("[name=level]", "w")
	b.Expect(findingCount, "1 to 4 of 4")
	b.Click("nav [href='#summary']")
	b.Click(".first [href*=soft-404]")
	b.Expect(findingCount, "1 to 2 of 2")
	b.Back()
	b.Back()
	b.Expect(findingCount, "1 to 4 of 4")
}

func allURLsOfAFinding(b tab) {
	const pages = "#findings .finding details + details"
	b.Click(".first [href*=number]")
	b.Click(pages + " summary")
	b.Expect(number(pages+" li"), "500")
	b.Click(pages + " button")
	b.Click(pages + " button")
	b.Expect(number(pages+" li")+"+"+text(pages+" li:last-child"), "1200/f3/page-1199.html")
	b.Expect(text("#evidence summary"), "1,200 pages")
}

func firstScreen(b tab) {
	b.Do(chromedp.EmulateViewport(390, 740))
	defer b.Do(chromedp.EmulateViewport(1280, 800))
	b.Expect(`document.querySelector("#summary .answer").innerText`, "It closes 300 of 1,201 pages to Googlebot.")
	b.Expect(`document.querySelector("#adsense .answer").getBoundingClientRect().bottom < innerHeight`, "true")
	b.Expect(`[...document.querySelectorAll("nav a")].every((link) => link.offsetHeight >= 44 && link.offsetWidth >= 44)`, "true")
}

func oneURL(b tab) {
	b.Press("#look-up input", origin+"/f2/page-2.html/?utm_medium=mail#comments"+kb.Enter)
	b.Expect(everyText("#url .indexable p"), "No.\nIts canonical is elsewhere.")
	b.Expect(`getComputedStyle(document.querySelector("#url h2 + p")).direction`, "rtl")
	b.Expect(everyText("#url .inlinks li"), "/f0/page-0.html\n/f3/page-7.html\n/f0/page-8.html\n/f1/page-9.html\n/f0/page-1100.html")
	b.Click("#url .facts a")
	b.Expect(text("#url h2"), "/f0/page-0.html")
	b.Open("#url?address=/f1/page-1.html")
	b.Expect(text("#url .verdicts .quote")+"+"+text("#url .verdicts th"), "line 2Disallow: /f1/Googlebot")
	b.Go("#url?address=/f0/page-0.html")
	b.Expect(text("#url .verdicts tr:last-child th")+`.includes("Bingbot")`, "true")
	b.Go("#url?address=/gone")
	b.Expect(text("#url .about")+"+"+number("img"), "error All link to /gone. Details0")
	b.Go("#url?address=/never")
	b.Expect(number("#url .answer"), "0")
}

// printedAndSaved compares paper and CSV with the rows that the reader sees by turning the pages.
func printedAndSaved(b tab) {
	const links = "#urls .rows td:first-child > a"
	b.Go("#urls?verdict=closed&q=page-1")
	shown := b.Value(everyText(links))
	b.Click("#urls .next")
	b.Expect(urlCount, "51 to 78 of 78")
	shown += "\n" + b.Value(everyText(links))
	if printed := b.Print(everyText(links)); printed != shown {
		b.Errorf("the view has\n%s\nand the paper\n%s", shown, printed)
	}
	b.Expect(urlCount, "51 to 78 of 78")
	rows, err := csv.NewReader(strings.NewReader(b.Save("#urls .save"))).ReadAll()
	if err != nil {
		b.Fatal(err)
	}
	var saved []string
	for _, row := range rows[1:] {
		saved = append(saved, strings.TrimPrefix(row[0], origin))
		if !strings.HasPrefix(row[1], "'=") {
			b.Errorf("the title %q is a formula", row[1])
		}
	}
	if !slices.Equal(saved, strings.Split(shown, "\n")) {
		b.Errorf("the view has\n%s\nand the file %q", shown, saved)
	}

	b.Go("#findings?text=broken")
	b.Click(".finding summary")
	if printed := b.Print(everyText("#findings li")); strings.Count(printed, "\n") != 1200 {
		b.Errorf("a folded finding of 1,201 URLs prints %.300s", printed)
	}
	if got := b.Save("#findings .save"); strings.Count(got, "\nbroken-link,") != 1201 {
		b.Errorf("a finding of 1,201 URLs is saved as %.300s", got)
	}
	if got := b.Save("#save-links"); got != string(render(b, Links, sample(1200))) {
		b.Errorf("the button saves other CSV than Links writes: %.300s", got)
	}
	b.Go("#findings?level=note")
	if got := b.Save("#save-links"); strings.Count(got, "\n") != 1 {
		b.Errorf("no note has links, but these are saved: %.300s", got)
	}
}

func findingsLink(b tab) {
	const second = ".finding:nth-child(2)"
	b.Go("#findings")
	b.Click(second + " summary")
	b.Click(second + " .ways a")
	b.Expect("location.hash+"+findingCount, "#findings?number=21 to 1 of 1")
	b.Back()
	b.Do(chromedp.Reload())
	b.Expect(everyText(".finding[open] > summary code"), "unknown-directive, line 3")
}

func lines(b tab) {
	b.Expect(text("#line-0-2 td:last-child"), "300")
	b.Click("nav [href='#urls']")
	b.Click("#urls .rows small a")
	b.Expect(text(".target code"), "Disallow: /f1/")
	b.Click("#line-0-3 .badge")
	b.Expect(findingCount, "1 to 1 of 1")
	b.Click("#findings .quote a")
	b.Expect(`document.activeElement.id`, "line-0-3")
}

func copyAFix(b tab) {
	b.Value(`navigator.clipboard.writeText = async (text) => { window.copied = text }`)
	b.Click(".first pre + .copy")
	b.Expect("copied", "Allow: /a\nAllow: /b")
}

func darkMode(b tab) {
	const isDark = `getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 64`
	b.Prefer("light")
	b.Expect(isDark, "false")
	b.Prefer("dark")
	b.Expect(isDark, "true")
}

func phone(b tab) {
	b.Do(chromedp.EmulateViewport(360, 740))
	for _, view := range []string{"summary", "findings?number=2", "urls", "url?address=/gone", "robots", "bots"} {
		b.Go("#" + view)
		b.Expect(`document.documentElement.scrollWidth <= document.documentElement.clientWidth`, "true")
	}
	// Every bot's name is on show, unbroken, and each of the draft's counts has its label.
	const whole = `[...document.querySelectorAll(".bots .name")].filter((n) => n.getClientRects().length === 1).length`
	b.Expect(whole, b.Value(number("[name=bot] option")))
	b.Expect(`getComputedStyle(document.querySelector(".bots td:last-child"), "::before").content`, `"Loses: "`)
}

func TestPageOfASiteThatGaveNothing(t *testing.T) {
	result := sample(0)
	empty := &audit.Result{Seeds: result.Seeds, Views: []audit.View{{Agents: result.Views[0].Agents}}}
	b := openReport(t, empty)
	b.Click("nav [href='#urls']")
	b.Click("nav [href='#findings']")
	b.Expect(urlCount+"+"+findingCount, "No URL matches.No finding matches.")
}

func TestPageWithABaseline(t *testing.T) {
	result := sample(1)
	result.Findings = result.Findings[:3]
	for i, standing := range []audit.Standing{audit.New, audit.Known, audit.Fixed} {
		result.Findings[i].Baseline = standing
	}
	b := openReport(t, result)
	b.Expect(`[...document.querySelectorAll(".counts a")].map((count) => count.innerText)`, "1 error,1 warning,0 notes,1 new,1 known,1 fixed")
	b.Expect(everyText(".first .ways code"), "broken-link\nunknown-directive")
	b.Click(".counts .fixed")
	b.Expect(everyText(".finding summary code"), "soft-404")
	b.Back()
	b.Click(".counts .warning")
	b.Expect(findingCount, "1 to 1 of 1")
}

// BenchmarkBrowser loads a report of 100,000 URLs with 20 scattered inlinks each, and searches it as far as a new layout.
func BenchmarkBrowser(b *testing.B) {
	result, random := explained(sample(100_000)), rand.New(rand.NewPCG(1, 2))
	for i := range result.URLs {
		url := &result.URLs[i]
		url.Title, url.Inlinks = fmt.Sprint("The title of page ", i), nil
		for range 20 {
			url.Inlinks = append(url.Inlinks, random.Int32N(100_000))
		}
		slices.Sort(url.Inlinks)
	}
	report := openReport(b, result)
	b.Run("load", func(b *testing.B) {
		report.TB = b
		for b.Loop() {
			report.Open("#urls")
		}
	})
	b.Run("search", func(b *testing.B) {
		report.TB = b
		for b.Loop() {
			report.Value(`(q = document.querySelector("[name=q]"), q.value = q.value === "page-1" ? "page-2" : "page-1",
				q.dispatchEvent(new Event("input", { bubbles: true })), document.body.offsetHeight)`)
		}
	})
}
