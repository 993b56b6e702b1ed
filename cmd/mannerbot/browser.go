package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/render"
)

func addBrowserFlags(cmd *cobra.Command, browser *render.Browser) {
	cmd.Flags().StringVar(&browser.Path, "browser", "", "`path` of Chromium or Chrome (default: the one that is installed)")
	cmd.Flags().BoolVar(&browser.NoSandbox, "no-sandbox", false, "run scripts without the browser's sandbox; only for sites that you trust")
}

// explainBrowser adds the flag that is the way out of an error, if it is one about rendering.
func explainBrowser(err error) error {
	switch {
	case errors.Is(err, render.ErrNotFound):
		return fmt.Errorf("%w, or name its program with --browser", err)
	case errors.Is(err, render.ErrNoSandbox):
		return fmt.Errorf("%w. For a site that you trust, --no-sandbox goes without it", err)
	case errors.Is(err, crawler.ErrClickNeedsRender):
		return fmt.Errorf("%w: give --click with --render auto", err)
	}
	return err
}

// tryBrowser returns the flags with which our own pages can be rendered here. They need no sandbox.
func tryBrowser(ctx context.Context) (flags []string, err error) {
	var browser render.Browser
	if err = browser.Start(ctx, nil); errors.Is(err, render.ErrNoSandbox) {
		browser.NoSandbox, flags = true, []string{"--no-sandbox"}
		err = browser.Start(ctx, nil)
	}
	return flags, errors.Join(err, browser.Close())
}
