package web

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/mannerbot/mannerbot/internal/demosite"
	"github.com/mannerbot/mannerbot/internal/pagekit/pagetest"
)

type tab = pagetest.Tab

const editorText = `document.querySelector("#text").value`

var (
	text, number = pagetest.Text, pagetest.Number
	verdict      = text("#verdict .answer")
)

func contains(expression, part string) string {
	return fmt.Sprintf("%s?.includes(%q)", expression, part)
}

func startSite(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	site := httptest.NewServer(handler)
	t.Cleanup(site.Close)
	return site.URL
}

func checkSite(b tab, address string) {
	b.Helper()
	b.Value(`document.querySelector("#site").value = ""`)
	b.Press("#site", address+kb.Enter)
}

func paste(b tab, expression string) {
	b.Helper()
	b.Value(editorText + " = " + expression + `, document.querySelector("#text").dispatchEvent(new Event("input"))`)
}

// TestAnOwnersVisit follows a blogger from "crawler blocked" to a mended file and a report.
func TestAnOwnersVisit(t *testing.T) {
	blog := demosite.Handler()
	site := startSite(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/robots.txt" && strings.Contains(r.UserAgent(), "Googlebot") {
			http.Error(w, "no bots", http.StatusForbidden)
			return
		}
		blog.ServeHTTP(w, r)
	})
	s, stop := serve(t)
	b := pagetest.Start(t, s.URL())

	checkSite(b, site+"/posts/garlic")
	b.Expect(verdict+"+"+text("#verdict .quote"), "No, AdSense may not read it.line 7Disallow: /posts/")
	b.Expect(text("#lines .error .numeral"), "4")
	b.Click("#verdict .actions button")
	b.Expect(verdict, "Yes, AdSense may read it.")
	b.Expect(contains(text("#verdict .notice"), "still closed"), "true")
	b.Click("#undo")
	b.Expect(editorText, demosite.Robots(site))

	b.Press("#bot", kb.ArrowDown)
	b.Expect(verdict+`+document.querySelector("#ask").disabled`, "Yes, Google Search may read it.true")
	b.Expect(contains(text("#elsewhere"), "Disallow: /2026/"), "true")
	b.Press("#server .owner", " "+kb.Tab+kb.Enter)
	b.Expect(text("#server-answer .answer"), "No, it refused that name.")

	b.Click("nav [href='#switches']")
	b.Expect(text("#closed-ads"), "Some or all of them may not read /posts/, /2026/, /admin/")
	b.Press("[data-purpose=ai-search] input", " ")
	b.Expect(text("[data-purpose=ai-search] .position"), "Kept out")
	b.Expect(contains(text("[data-purpose=ai-search] .effect"), "Closes the site to "), "true")
	b.Press("[data-purpose=ai-search] input", " ")
	b.Expect(editorText, demosite.Robots(site))

	paste(b, `"User-agent: *\nDisallow: /\nDisallow: /a/\n"`)
	b.Expect(text("[data-purpose=seo] .position")+`+document.querySelector("#closed-seo").checkVisibility()`, "Kept outfalse")
	b.Click("#revert")

	b.Click("nav [href='#mistakes']")
	b.Click("#mend")
	mended := strings.Replace(demosite.Robots(site), " drafts", " /drafts", 1)
	b.Expect(editorText, mended)
	b.Do(chromedp.Reload())
	if got := b.Save("#save-text"); got != mended {
		t.Errorf("after a reload, this is saved:\n%s", got)
	}

	b.Click("nav [href='#audit']")
	b.Click("#audit-form button")
	b.Expect(text("#audit-state .answer"), "No.")
	b.Expect(contains(`(await (await fetch(document.querySelector("#audit-state a").href)).text())`, "What does the draft change?"), "true")

	b.Do(chromedp.EmulateViewport(360, 740))
	for _, question := range []string{"page", "mistakes", "switches", "audit"} {
		b.Click("nav [href='#" + question + "']")
		b.Expect(`document.documentElement.scrollWidth <= document.documentElement.clientWidth`, "true")
	}

	stop()
	b.Press("#text", "#")
	b.Expect(contains(text("#trouble"), "Your text is kept"), "true")
	b.Expect(fmt.Sprintf("JSON.parse(localStorage[%q]).edit === %s", "work "+site, editorText), "true")
}

func TestOddSitesAndFiles(t *testing.T) {
	const hostile = "</textarea></script><img src=x onerror=alert(1)>"
	s, _ := serve(t)
	b := pagetest.Start(t, s.URL())

	b.Click("#paste")
	b.Expect(verdict, "There is no file yet.")
	b.Press("#address", "folder-9000/")
	paste(b, `"User-agent: Mediapartners-Google\n" + Array.from({ length: 21000 }, (_, i) => "Disallow: /folder-" + i + "/\n").join("")`)
	b.Expect(text("#verdict .quote"), "line 9,002Disallow: /folder-9000/")
	b.Expect(number("#lines > div")+" < 30", "true")
	paste(b, `""`)

	checkSite(b, startSite(t, http.NotFound))
	b.Expect(contains(text("#source"), "has no robots.txt")+"+"+verdict, "trueYes, AdSense may read it.")

	checkSite(b, startSite(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "86400")
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	b.Expect(contains(text("#site-status .answer"), "Cannot read"), "true")
	b.Expect(`document.querySelector("#verdict").checkVisibility()`, "false")

	// This site has no end, so only Stop ends its audit.
	checkSite(b, startSite(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/robots.txt":
			_, _ = io.WriteString(w, "User-agent: *\nDisallow: "+hostile)
		case "/slow":
			<-r.Context().Done()
		default:
			_, _ = io.WriteString(w, `<!doctype html><a href="/slow">on</a>`)
		}
	}))
	b.Expect(contains(text("#findings"), hostile), "true")
	b.Expect(number("img"), "0")
	b.Click("nav [href='#audit']")
	b.Click("#audit-form button")
	b.Expect(number("#audit-state progress"), "1")
	b.Do(chromedp.Reload())
	b.Click("#audit-state button")
	b.Expect(contains(text("#audit-state"), "was stopped"), "true")
	b.Expect(text("#audit-state a"), "Open the report")
}
