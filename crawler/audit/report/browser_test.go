package report

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/mannerbot/mannerbot/crawler/audit"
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
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // Chromium refuses to run as root otherwise.
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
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

func openReport(t testing.TB, result *audit.Result) tab {
	t.Helper()
	file := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(file, render(t, HTML, result), 0o600); err != nil {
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
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("(async () => String("+expression+"))()", chromedp.EvalAwaitPromise))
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

// text returns the expression for the text of the first element that a selector matches.
func text(selector string) string {
	return fmt.Sprintf("document.querySelector(%q).textContent", selector)
}

// number returns the expression for how many elements a selector matches.
func number(selector string) string {
	return fmt.Sprintf("document.querySelectorAll(%q).length", selector)
}

// click uses the mouse, so it fails on an element that cannot be seen.
func (b tab) click(selector string) {
	b.Helper()
	b.value(fmt.Sprintf(`document.querySelector(%q).scrollIntoView({ block: "center" })`, selector))
	b.do(chromedp.Click(chromedp.CSS(selector)))
	b.value("await new Promise(requestAnimationFrame)")
}

func (b tab) press(selector, keys string) {
	b.Helper()
	b.do(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(keys))
}

func (b tab) back() {
	b.Helper()
	b.value(`await new Promise((done) => { addEventListener("popstate", done, { once: true }); history.back() })`)
}

// open loads the report afresh, as someone does who is sent a link.
func (b tab) open(fragment string) {
	b.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(b.url+fragment))
}
