package report

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/mannerbot/mannerbot/crawler/audit"
)

var urlCount, findingCount = text("#urls .count"), text("#findings .count")

// chosen is the expression for what the controls of the table of URLs say.
const chosen = `[...document.querySelectorAll("#urls form [name]")].map((control) => control.value).join("|")`

// TestPage shares one browser, and each part loads the report afresh.
func TestPage(t *testing.T) {
	report := openReport(t, asDraft(sample(1200)))
	for _, part := range []struct {
		name string
		test func(tab)
	}{
		{"text stays text", textStaysText}, {"counts equal their rows", countsEqualTheirRows}, {"filters and Back", filtersAndBack},
		{"shared view", sharedView}, {"search", search}, {"findings", findings}, {"all URLs of a finding", allURLsOfAFinding},
		{"lines", lines}, {"copy", copyAFix}, {"dark", darkMode}, {"phone", phone},
	} {
		t.Run(part.name, func(t *testing.T) {
			report.TB = t
			report.open("")
			part.test(report)
		})
	}
}

func textStaysText(b tab) {
	b.open("#findings?number=2")
	b.expect(number("#findings li"), "2")
	b.expect(number("img, [href^='javascript']"), "0")
	b.expect(text("#urls .rows small"), `=1</script><img src=x onerror=alert(1)>\x1b[2J`)
	b.expect(`performance.getEntriesByType("resource").length`, "0")
}

func countsEqualTheirRows(b tab) {
	const counts = "header a, .counts a, .bots a, .map .mixed"
	b.expect(number(counts)+" > 20", "true")
	b.expect(`[...document.querySelectorAll("`+counts+`")].flatMap((link) => {
		link.click();
		const [said, shown] = [link.textContent.split(/\s/)[0], document.querySelector(".target .count").textContent];
		return shown.endsWith(" of " + said) ? [] : [link.hash + " says " + said + ", and shows " + shown];
	})`, "")
	b.click("header a[href*=failure]")
	b.expect(text("#urls .rows .state"), "failed")
}

func filtersAndBack(b tab) {
	b.press(".map .closed", kb.Enter)
	b.expect(urlCount, "1 to 50 of 300")
	b.press("#urls .next", kb.Enter+kb.Enter)
	b.expect(urlCount, "101 to 150 of 300")
	b.press("[name=q]", "page-11")
	b.expect(urlCount, "1 to 27 of 27")
	b.press("[name=bot]", kb.ArrowDown)
	b.expect(urlCount, "No URL matches.")
	b.click("nav [href='#bots']")
	b.expect("location.hash", "#bots?q=page-11&bot=Googlebot-Desktop&verdict=closed&folder=%2Ff1%2F")
	b.click("#urls .clear")
	b.expect(chosen+"+"+urlCount, "|Googlebot|||1 to 50 of 1,202")

	b.back()
	b.expect(chosen+"+"+urlCount, "page-11|Googlebot-Desktop|closed||/f1/No URL matches.")
	b.back()
	b.back()
	b.expect(chosen+"+"+urlCount, "page-11|Googlebot|closed||/f1/1 to 27 of 27")

	// The same holds on the way back from another page.
	b.do(chromedp.Navigate("about:blank"))
	b.value("history.back()")
	b.do(chromedp.WaitVisible(chromedp.CSS("#urls .rows tr")))
	b.expect(chosen+"+"+urlCount, "page-11|Googlebot|closed||/f1/1 to 27 of 27")

	b.back()
	b.expect(chosen+"+"+urlCount, "|Googlebot|closed||/f1/101 to 150 of 300")
}

func sharedView(b tab) {
	b.expect(`document.querySelector("#urls .clear").hidden`, "true")
	b.open("#urls?bot=GPTBot&verdict=refused&level=error")
	b.expect(chosen+"+"+urlCount+"+"+findingCount, "|GPTBot|refused||1 to 1 of 11 to 1 of 1")
	b.expect(`document.querySelector("#urls .rows tr").getBoundingClientRect().top < innerHeight`, "true")

	// A link from another report may name what this one lacks.
	b.open("#urls?bot=nobody&folder=/none/&urls-page=999&q=%")
	b.expect(chosen, "%|Googlebot|||")
	b.open("#urls?urls-page=999")
	b.expect(urlCount, "1,201 to 1,202 of 1,202")
}

func search(b tab) {
	for _, query := range []string{"café", "CAFE", "cafe\u0301", origin + "/caf%c3%a9"} {
		b.open("")
		b.press("[name=q]", query)
		b.expect(urlCount+"+"+text("#urls .rows a"), "1 to 1 of 1/café")
	}
	b.expect(`document.querySelector("#urls .rows a").href`, origin+"/caf%C3%A9")
	b.press("[name=text]", "café soft")
	b.expect(findingCount, "1 to 2 of 2")
	b.open("#findings?text=page-1199")
	b.expect(findingCount+"+"+text("#findings .rows code"), "1 to 1 of 1broken-link")
}

func findings(b tab) {
	b.expect(`[...document.querySelectorAll(".first .ways code")].map((id) => id.textContent)`, "broken-link,unknown-directive,soft-404")
	b.expect(findingCount, "1 to 50 of 125")
	b.expect(number(".finding[open]"), "0")
	b.click("#unfold")
	b.expect(number(".finding[open] .fix"), "50")
	b.click("#unfold")
	b.expect(number(".finding[open]"), "0")
	b.press("[name=level]", "w")
	b.expect(findingCount, "1 to 4 of 4")
	b.click(".first [href*=soft-404]")
	b.expect(findingCount, "1 to 2 of 2")
	b.back()
	b.expect(findingCount, "1 to 4 of 4")
}

func allURLsOfAFinding(b tab) {
	const pages = "#findings .finding details + details"
	b.click(".first [href*=number]")
	b.click(pages + " summary")
	b.expect(number(pages+" li"), "500")
	b.click(pages + " .more")
	b.click(pages + " .more")
	b.expect(number(pages+" li")+"+"+text(pages+" li:last-child"), "1200/f3/page-1199.html")
	b.expect(text("#evidence summary"), "1,200 pages")

	b.value(`URL.createObjectURL = (blob) => { window.saved = blob }, HTMLAnchorElement.prototype.click = () => {}`)
	b.click("#save-links")
	if b.value("await saved.text()") != string(render(b, Links, sample(1200))) {
		b.Errorf("the button saves other CSV than Links writes: %.300s", b.value("await saved.text()"))
	}
}

func lines(b tab) {
	b.expect(text("#line-0-2 td:last-child"), "300")
	b.click("#urls .rows small a")
	b.expect(text(".target code"), "Disallow: /f1/")
	b.click("#line-0-3 .badge")
	b.expect(findingCount, "1 to 1 of 1")
	b.click("#findings .quote a")
	b.expect(`document.activeElement.id`, "line-0-3")
}

func copyAFix(b tab) {
	b.value(`navigator.clipboard.writeText = async (text) => { window.copied = text }`)
	b.click(".first pre + .copy")
	b.expect("copied", "Allow: /a\nAllow: /b")
	b.click(".first [href*=number]")
	b.click("#findings .copy")
	b.expect("copied", "Mend it.")
}

func darkMode(b tab) {
	const isDark = `getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 64`
	b.prefer("light")
	b.expect(isDark, "false")
	b.prefer("dark")
	b.expect(isDark, "true")
}

func phone(b tab) {
	b.do(chromedp.EmulateViewport(360, 740))
	b.click("#unfold")
	b.value(`document.querySelectorAll("details").forEach((d) => { d.open = true })`)
	b.expect(`document.documentElement.scrollWidth <= document.documentElement.clientWidth`, "true")
	// Every bot's name is on show, unbroken, and each of the draft's counts has its label.
	const whole = `[...document.querySelectorAll(".bots .name")].filter((n) => n.getClientRects().length === 1).length`
	b.expect(whole, b.value(number("[name=bot] option")))
	b.expect(`getComputedStyle(document.querySelector(".bots td:last-child"), "::before").content`, `"Loses: "`)
}

func TestPageOfASiteThatGaveNothing(t *testing.T) {
	result := sample(0)
	empty := &audit.Result{Seeds: result.Seeds, Views: []audit.View{{Agents: result.Views[0].Agents}}}
	openReport(t, empty).expect(urlCount+"+"+findingCount, "No URL matches.No finding matches.")
}

// BenchmarkBrowser loads a report of 100,000 URLs, and searches it as far as a new layout.
func BenchmarkBrowser(b *testing.B) {
	report := openReport(b, sample(100_000))
	b.Run("load", func(b *testing.B) {
		report.TB = b
		for b.Loop() {
			report.open("")
		}
	})
	b.Run("search", func(b *testing.B) {
		report.TB = b
		for b.Loop() {
			report.value(`(q = document.querySelector("[name=q]"), q.value = q.value === "page-1" ? "page-2" : "page-1",
				q.dispatchEvent(new Event("input", { bubbles: true })), document.body.offsetHeight)`)
		}
	})
}
