package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/crawler/export"
	"github.com/mannerbot/mannerbot/robots"
)

type exportCommand struct {
	state   stateFlags
	output  outputFlags
	purpose string
}

func newExportCommand() *cobra.Command {
	var c exportCommand
	cmd := &cobra.Command{
		Use:   "export --state STATE",
		Short: "Write a stored crawl as JSONL, CSV, Markdown, an archive or a mirror",
		Long: `Write the records of a stored crawl. It uses no network, and the crawl may still be running.
Markdown, WARC, WACZ and a mirror need a crawl that kept its pages, with --keep-bodies or an --out in one of those formats.
So do --text, --content, --drop, --extract and --rows, unless they are the crawl's own.`,
		Example: `  mannerbot export --state crawl.db --out pages.csv
  mannerbot export --state crawl.db --out site.warc.gz
  mannerbot export --state crawl.db --format markdown --out docs/ --purpose ai-input`,
		Args: takes(cobra.NoArgs, "the crawl with --state and the file to write with --out"),
		RunE: c.run,
	}
	c.state.register(cmd, "`file` or postgres:// URL that holds the crawl")
	c.output.register(cmd)
	cmd.Flags().BoolVar(&c.output.output.AcceptLosses, "accept-losses", false,
		"replace an older copy in --out even if most of a host's pages are lost by that")
	addChoice(cmd, &c.purpose, "purpose", "also withhold the content of pages that refuse this use",
		string(robots.Search), string(robots.AIInput), string(robots.AITraining))
	return cmd
}

func (c *exportCommand) run(cmd *cobra.Command, _ []string) (err error) {
	defer limitHeap()()
	ctx := cmd.Context()
	state, err := c.state.read(ctx)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, state.Close()) }()
	notice := func(message string) { say(cmd.ErrOrStderr(), "%s", message) }
	output, err := c.output.prepare(cmd, cmd.OutOrStdout(), notice)
	if err != nil {
		return err
	}
	if output.Selection, err = c.output.selectionOver(cmd, state); err != nil {
		return err
	}
	output.Purpose = robots.Purpose(c.purpose)
	report, err := output.Export(ctx, state.Store)
	if report == nil {
		return explainExportRefusal(err)
	}
	warnOfIdleSelectors(output, report, notice)
	for _, sentence := range append(outputRemarks(report), outputWarnings(report)...) {
		notice(sentence)
	}
	return outputStatus(err)
}

func explainExportRefusal(err error) error {
	_, lacksBodies := errors.AsType[*export.NoBodiesError](err)
	switch {
	case lacksBodies:
		return fmt.Errorf("%w: run \"mannerbot crawl --refresh --keep-bodies\" on this --state first", err)
	case errors.Is(err, export.ErrNoCrawl):
		return fmt.Errorf("%w: begin one with \"mannerbot crawl URL --state ...\"", err)
	case errors.Is(err, export.ErrNoRefresh):
		return fmt.Errorf("%w: run \"mannerbot crawl --refresh\" on this --state first", err)
	}
	return err
}
