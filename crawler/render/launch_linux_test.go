package render

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/systeminfo"
	"github.com/chromedp/chromedp"
	"github.com/prometheus/procfs"

	"github.com/mannerbot/mannerbot/internal/rendering"
)

func TestTheBrowserRunsInItsSandboxAndNotAsRoot(t *testing.T) {
	s := newSite(t, nil)
	if shared.NoSandbox {
		t.Skip("no sandbox can start here")
	}
	s.render(t, s.page(app("")))
	process, err := procfs.NewProc(chromedp.FromContext(shared.process.root).Browser.Process().Pid)
	if err != nil {
		t.Fatal(err)
	}
	arguments, _ := process.CmdLine()
	status, err := process.NewStatus()
	if err != nil || slices.Contains(arguments, "--no-sandbox") || slices.Contains(status.UIDs[:], 0) {
		t.Errorf("it runs as %v with %v (%v)", status.UIDs, arguments, err)
	}
}

func TestWithoutASandboxNothingIsRendered(t *testing.T) {
	program := filepath.Join(t.TempDir(), "chromium") // Under root, the user nobody cannot even reach it.
	if err := os.WriteFile(program, []byte("#!/bin/sh\necho 'No usable sandbox!' >&2; exit 1\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := (&Browser{Path: program}).Start(t.Context(), nil); !errors.Is(err, ErrNoSandbox) {
		t.Errorf("got %v", err)
	}
}

// killTabs kills the processes of the browser's tabs, as a system that is short of memory does.
func killTabs(root context.Context) {
	all, _ := chromedp.CallBrowser(root, systeminfo.GetProcessInfo, cdp.Empty{}) // A browser that is gone has none.
	for _, process := range all.ProcessInfo {
		if process.Type == "renderer" && process.ID > 0 {
			_ = syscall.Kill(int(process.ID), syscall.SIGKILL)
		}
	}
}

func TestAKilledTabDoesNotHoldAPage(t *testing.T) {
	s := newSite(t, nil)
	s.ownBrowser(t, 1)
	s.timeout = time.Hour
	s.render(t, s.page(app("")))
	root := s.browser.process.root
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	// The kill meets the tab as it is opened, shows the page, or is cleared.
	for after := time.Duration(0); after < 400*time.Millisecond; after += 25 * time.Millisecond {
		killed := make(chan struct{})
		time.AfterFunc(after, func() { killTabs(root); close(killed) })
		if _, err := s.browser.Render(ctx, s.page(app(""))); err != nil && !errors.Is(err, rendering.ErrCrashed) {
			t.Fatalf("a kill after %v gave %v", after, err)
		}
		<-killed
	}
}
