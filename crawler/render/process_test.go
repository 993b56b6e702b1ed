package render

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/mannerbot/mannerbot/internal/rendering"
)

func TestACrashCostsOnePage(t *testing.T) {
	s := newSite(t, nil)
	s.ownBrowser(t, 1)
	works := func() {
		t.Helper()
		equal(t, "the page", shown(s.render(t, s.page(app(`show("done")`)))), "done")
	}
	works()
	for _, what := range []string{"tab", "browser"} {
		tab, doomed := s.browser.process.idle[0], s.page(app(`fetch("/api")`))
		doomed.Fetch = func(ctx context.Context, _ rendering.Request) (rendering.Response, error) {
			if what == "tab" {
				_ = send(tab.ctx, page.Crash, cdp.Empty{}) // A tab that has crashed does not answer.
			} else if err := chromedp.FromContext(tab.ctx).Browser.Process().Kill(); err != nil {
				t.Error(err)
			}
			<-ctx.Done()
			return rendering.Response{}, ctx.Err()
		}
		if _, err := s.browser.Render(t.Context(), doomed); !errors.Is(err, rendering.ErrCrashed) || errors.Is(err, context.Canceled) {
			t.Errorf("a crashed %s gave %v", what, err)
		}
		works()
	}
}

func TestCloseLeavesNothingBehind(t *testing.T) {
	s := newSite(t, nil)
	folder, err := os.MkdirTemp("", "") // t.TempDir is too long a path for the browser's socket.
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(folder)
	t.Setenv("TMPDIR", folder)
	s.ownBrowser(t, 0)
	s.render(t, s.page(app("")))
	own := s.browser.process.folder
	process := chromedp.FromContext(s.browser.process.root).Browser.Process()
	if err := s.browser.Close(); err != nil {
		t.Error(err)
	}
	if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
	if _, err := os.Stat(own); err == nil {
		t.Errorf("left %s", own)
	}
	if process.Kill() == nil {
		t.Error("the browser was still running")
	}
}
