// Package pagetest drives a page in Chromium, for the tests of the report and of the local page.
package pagetest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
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
		chromedp.ExecPath(program), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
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

// A Tab shows a page. Whatever goes wrong fails its test.
type Tab struct {
	testing.TB
	ctx context.Context
	url string
}

// Start opens a browser on a page.
func Start(t testing.TB, url string) Tab {
	t.Helper()
	b := Tab{t, openBrowser(t), url}
	b.Do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(url))
	return b
}

// Do runs steps in the browser.
func (b Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

// Value returns an expression's value as a string. The expression may use await.
func (b Tab) Value(expression string) string {
	b.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("(async () => String("+expression+"))()", chromedp.EvalAwaitPromise))
	if err != nil {
		b.Fatal(err)
	}
	return got
}

// Expect waits for an expression to have a value.
func (b Tab) Expect(expression, want string) {
	b.Helper()
	deadline := time.Now().Add(time.Minute)
	for got := b.Value(expression); got != want; got = b.Value(expression) {
		if time.Now().After(deadline) {
			b.Fatalf("%s is %q, want %q", expression, got, want)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// Print prints the page, and returns what an expression was meanwhile.
func (b Tab) Print(expression string) string {
	b.Helper()
	b.Value(`addEventListener("beforeprint", () => { window.printed = String(` + expression + `) }, { once: true })`)
	if _, err := chromedp.Call(b.ctx, page.PrintToPDF, page.PrintToPDFParams{}); err != nil {
		b.Fatal(err)
	}
	return b.Value("printed")
}

// Save clicks what saves a file, and returns the file.
func (b Tab) Save(selector string) string {
	b.Helper()
	b.Value(`URL.createObjectURL = (blob) => { window.saved = blob }, HTMLAnchorElement.prototype.click = () => {}`)
	b.Click(selector)
	return b.Value("await saved.text()")
}

// Prefer sets the colour scheme.
func (b Tab) Prefer(scheme string) {
	b.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
		b.Fatal(err)
	}
}

// Text returns the expression for the text of the first element that a selector matches.
func Text(selector string) string {
	return fmt.Sprintf("document.querySelector(%q)?.textContent", selector)
}

// Number returns the expression for how many elements a selector matches.
func Number(selector string) string {
	return fmt.Sprintf("document.querySelectorAll(%q).length", selector)
}

// Click uses the mouse, so it fails on an element that cannot be seen.
func (b Tab) Click(selector string) {
	b.Helper()
	b.Expect(fmt.Sprintf("document.querySelector(%q)?.checkVisibility()", selector), "true")
	b.Value(fmt.Sprintf(`document.querySelector(%q).scrollIntoView({ block: "center" })`, selector))
	b.Do(chromedp.Click(chromedp.CSS(selector)))
	b.Value("await new Promise(requestAnimationFrame)")
}

// Press types into an element.
func (b Tab) Press(selector, keys string) {
	b.Helper()
	b.Do(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(keys))
}

// Back goes one step back within the page.
func (b Tab) Back() {
	b.Helper()
	b.Value(`await new Promise((done) => { addEventListener("popstate", done, { once: true }); history.back() })`)
}

// Go follows a link to a fragment of the page.
func (b Tab) Go(fragment string) {
	b.Helper()
	b.Value(fmt.Sprintf(`await new Promise((done) => { addEventListener("popstate", done, { once: true }); location.hash = %q })`, fragment))
}

// Open loads the page afresh, as someone does who is sent a link.
func (b Tab) Open(fragment string) {
	b.Helper()
	b.Do(chromedp.Navigate("about:blank"), chromedp.Navigate(b.url+fragment))
}
