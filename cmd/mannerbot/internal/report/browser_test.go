package report

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func openBrowser(t testing.TB) context.Context {
	t.Helper()
	var program string
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil && program == "" {
			program = path
		}
	}
	if program == "" {
		const advice = "this test needs a browser: install Chromium, as with \"apt-get install chromium\""
		if os.Getenv("MANNERBOT_TEST_NO_SKIP") != "" {
			t.Fatal(advice)
		}
		t.Skip(advice)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium refuses to run as root otherwise.
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

// A tab shows a report.
type tab struct {
	testing.TB
	ctx context.Context
	url string
}

func openReport(t testing.TB, pages int) tab {
	t.Helper()
	file := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(file, render(t, HTML, sample(pages)), 0o600); err != nil {
		t.Fatal(err)
	}
	b := tab{t, openBrowser(t), "file://" + filepath.ToSlash(file)}
	b.do(chromedp.Navigate(b.url))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func (b tab) value(expression string) string {
	b.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		b.Fatal(err)
	}
	return got
}

func (b tab) expect(expression, want string) {
	b.Helper()
	if got := b.value(expression); got != want {
		b.Errorf("%s is %q, want %q", expression, got, want)
	}
}

func (b tab) prefer(scheme string) {
	b.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
		b.Fatal(err)
	}
}

func TestReportInABrowser(t *testing.T) {
	const count = `document.getElementById("count").textContent`
	b := openReport(t, 50_000)
	b.expect(count, "1 to 50 of 50,000")
	b.expect(`document.querySelectorAll("#rows tr").length`, "50")

	// A site's text stays text, and the page loads nothing.
	b.expect(`document.querySelectorAll("img, [href^='javascript']").length`, "0")
	b.expect(`document.querySelector("#rows small").textContent`, `=1</script><img src=x onerror=alert(1)>\x1b[2J`)
	b.expect(`performance.getEntriesByType("resource").length`, "0")

	// A line and its finding lead to each other.
	b.expect(`document.querySelector("#line-0-2 td:last-child").textContent`, "12,500")
	b.expect(`document.querySelector("#line-0-3 a").hash + document.querySelector("#finding-1 .quote a").hash`, "#finding-1#line-0-3")

	// The keyboard alone works the map, the pager and the filters.
	b.do(chromedp.Focus(chromedp.CSS(".map .closed")), chromedp.KeyEvent(kb.Enter))
	b.expect(count, "1 to 50 of 12,500")
	b.expect(`document.querySelector("#rows td:last-child").textContent`, "closedline 2")
	b.do(chromedp.Focus(chromedp.CSS("#next")), chromedp.KeyEvent(kb.Enter))
	b.expect(count, "51 to 100 of 12,500")
	b.do(chromedp.Focus(chromedp.CSS("#search")), chromedp.KeyEvent("PAGE-4999"))
	b.expect(count, "1 to 2 of 2")
	b.do(chromedp.KeyEvent(kb.Tab + kb.Tab + "o"))
	b.expect(count, "No URL matches.")
	b.do(chromedp.Focus(chromedp.CSS("#bot")), chromedp.KeyEvent("Bing"))
	b.expect(count, "1 to 2 of 2")

	b.do(chromedp.EmulateViewport(360, 740))
	b.value(`document.querySelectorAll("details").forEach((d) => { d.open = true })`)
	b.expect(`document.documentElement.scrollWidth <= document.documentElement.clientWidth`, "true")

	const isDark = `getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 64`
	b.prefer("light")
	b.expect(isDark, "false")
	b.prefer("dark")
	b.expect(isDark, "true")
}

// BenchmarkBrowser loads a report of 50,000 URLs, and searches it as far as a new layout.
func BenchmarkBrowser(b *testing.B) {
	report := openReport(b, 50_000)
	b.Run("load", func(b *testing.B) {
		report.TB = b
		for b.Loop() {
			report.do(chromedp.Navigate(report.url))
		}
	})
	b.Run("search", func(b *testing.B) {
		report.TB = b
		for b.Loop() {
			report.value(`(search.value = "page-1", search.dispatchEvent(new Event("input", { bubbles: true })), document.body.offsetHeight)`)
		}
	})
}
