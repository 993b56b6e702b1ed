// Package render runs the scripts of pages in an installed Chromium or Chrome, for a crawler: set a [Browser] as its Browser field.
//
// The browser has no network of its own. The crawler fetches all that a page asks for, under robots.txt and at each site's pace.
package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/mannerbot/mannerbot/internal/rendering"
)

const (
	defaultTabs    = 8
	defaultTimeout = 30 * time.Second
)

var (
	// ErrNotFound matches the error for a machine on which no browser is installed.
	ErrNotFound = errors.New("rendering needs Chromium or Chrome, and none was found")
	// ErrNoSandbox matches the error for a browser whose sandbox cannot start, as in some containers.
	ErrNoSandbox = errors.New("the browser's sandbox cannot start here, and a site's scripts run only in it")
)

// A Browser is one Chromium, started when it is first needed and again after a crash.
// The zero value is ready to use. It is safe for concurrent use, and its fields must not change after that.
type Browser struct {
	// Path is the program to run. If empty, one is looked for on the PATH and in the system's usual places.
	Path string
	// Tabs is the most pages that are rendered at once. If not positive, it is 8.
	Tabs int
	// NoSandbox runs a site's scripts without the browser's sandbox. It is for sites that you trust, where none can start.
	NoSandbox bool

	files fileCache

	mu      sync.Mutex // held while a process starts or stops
	turns   chan struct{}
	logger  *slog.Logger
	process *process
}

var _ rendering.Browser = (*Browser)(nil)

// Find makes sure that there is a browser, and starts nothing. Its error says how to get one.
func (b *Browser) Find() error {
	_, err := find(b.Path)
	return err
}

// Start makes sure that the browser runs. Its error says how to get one. The crawler calls it.
func (b *Browser) Start(ctx context.Context, logger *slog.Logger) error {
	b.mu.Lock()
	b.logger = logger
	b.mu.Unlock()
	_, err := b.running(ctx)
	return err
}

// Render waits for a free tab, and returns the page once it is quiet or its time is up. The crawler calls it.
func (b *Browser) Render(ctx context.Context, page rendering.Page) (rendering.Result, error) {
	page.Timeout = cmp.Or(page.Timeout, defaultTimeout)
	turns := b.queue()
	select {
	case turns <- struct{}{}:
		defer func() { <-turns }()
	case <-ctx.Done():
		return rendering.Result{}, ctx.Err()
	}
	process, err := b.running(ctx)
	if err != nil {
		return rendering.Result{}, err
	}
	result, err := process.render(ctx, page, &b.files)
	switch {
	case ctx.Err() != nil:
		return rendering.Result{}, ctx.Err()
	case err != nil:
		// Only the text is kept, since chromedp's error would match context.Canceled.
		return rendering.Result{}, fmt.Errorf("%w: %s", rendering.ErrCrashed, err.Error())
	}
	return result, nil
}

// Close stops the browser and removes its profile. A later crawl starts a new one.
func (b *Browser) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.process == nil {
		return nil
	}
	err := b.process.stop()
	b.process = nil
	return err
}

// queue holds a value for each tab at work.
func (b *Browser) queue() chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.turns == nil {
		b.turns = make(chan struct{}, b.tabs())
	}
	return b.turns
}

func (b *Browser) tabs() int {
	if b.Tabs <= 0 {
		return defaultTabs
	}
	return b.Tabs
}

func (b *Browser) running(ctx context.Context) (*process, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.logger == nil {
		b.logger = slog.New(slog.DiscardHandler)
	}
	if b.process != nil && b.process.alive() {
		return b.process, nil
	}
	if b.process != nil {
		b.logger.Info("the browser crashed, and is started again")
		_ = b.process.stop() // At worst a temporary folder stays, which is no reason to fail a page.
		b.process = nil
	}
	program, err := find(b.Path)
	if err != nil {
		return nil, err
	}
	b.process, err = launch(ctx, program, b.tabs(), b.NoSandbox)
	return b.process, err
}
