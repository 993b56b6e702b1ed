package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/crawler/export"
)

type exportCommand struct {
	state  stateFlags
	output outputFlags
}

func newExportCommand() *cobra.Command {
	var c exportCommand
	cmd := &cobra.Command{
		Use:   "export --state STATE",
		Short: "Write a stored crawl as JSONL, CSV, Markdown, an archive, a mirror, a sitemap or llms.txt",
		Long: `Write the records of a stored crawl. It uses no network, and the crawl may still be running.
Markdown, WARC, WACZ and a mirror need a crawl that kept its pages, with --keep-bodies or an --out in one of those formats.
So do --text, --content, --drop, --extract and --rows, unless they are the crawl's own.`,
		Example: `  mannerbot export --state crawl.db --out pages.csv
  mannerbot export --state crawl.db --out site.warc.gz
  mannerbot export --state crawl.db --out sitemap.xml
  mannerbot export --state crawl.db --since 2026-05-03
  mannerbot export --state crawl.db --format markdown --out docs/ --purpose ai-input`,
		Args: takes(cobra.NoArgs, "the crawl with --state and the file to write with --out"),
		RunE: c.run,
	}
	c.state.register(cmd, "`file` or postgres:// URL that holds the crawl")
	c.output.register(cmd)
	cmd.Flags().Var(sinceFlag(&c.output.output.Since), "since",
		"write only what became new, changed or gone since a time such as 2026-05-03T02:00:00Z, a date, or an age such as 36h")
	cmd.Flags().BoolVar(&c.output.output.AcceptLosses, "accept-losses", false,
		"replace an older copy in --out even if most of a host's pages are lost by that")
	addPurpose(cmd, &c.output.output.Purpose, "also withhold the content of pages that refuse this use")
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
	report, err := output.Export(ctx, state.Store)
	if report == nil {
		return explainExportRefusal(err)
	}
	warnOfIdleSelectors(output, report, notice)
	sayAll(cmd, outputRemarks(report))
	if _, ok := errors.AsType[*export.WriteError](err); ok {
		err = incomplete(err)
	}
	return concludeOutput(report, notice, err)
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

// sinceFlag is for a time in the past. One without a zone is in UTC, as the times of records are.
func sinceFlag(since *time.Time) parsed {
	return parsed{"time", func(text string) error {
		text = strings.TrimSpace(text)
		if age, err := time.ParseDuration(strings.ToLower(text)); err == nil && age > 0 {
			*since = time.Now().Add(-age)
			return nil
		}
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
			if t, err := time.Parse(layout, strings.ToUpper(strings.Replace(text, " ", "T", 1))); err == nil {
				*since = t
				return nil
			}
		}
		return errors.New("give a time such as 2026-05-03T02:00:00Z, a date such as 2026-05-03, or an age such as 36h")
	}}
}
