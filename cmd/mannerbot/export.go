package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/robots"
)

type exportCommand struct {
	state   stateFlags
	records recordFlags
	purpose string
}

func newExportCommand() *cobra.Command {
	var c exportCommand
	cmd := &cobra.Command{
		Use:   "export --state STATE",
		Short: "Write a stored crawl as JSONL, CSV, WARC or Markdown",
		Long: `Write the records of a stored crawl. It uses no network, and the crawl may still be running.
WARC and Markdown need a crawl that kept its pages, with --keep-bodies or an --out in one of those formats.`,
		Example: `  mannerbot export --state crawl.db --out pages.csv
  mannerbot export --state crawl.db --out site.warc.gz
  mannerbot export --state crawl.db --format markdown --purpose ai-input`,
		Args: takes(cobra.NoArgs, "the crawl with --state and the file to write with --out"),
		RunE: c.run,
	}
	c.state.register(cmd, "`file` or postgres:// URL that holds the crawl")
	c.records.register(cmd)
	addChoice(cmd, &c.purpose, "purpose", "also withhold the content of pages that refuse this use",
		string(robots.Search), string(robots.AIInput), string(robots.AITraining))
	return cmd
}

func (c *exportCommand) run(cmd *cobra.Command, _ []string) (err error) {
	ctx := cmd.Context()
	state, err := c.state.read(ctx)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, state.Close()) }()
	job, err := stored.ReadJob(ctx, state, 0)
	if err != nil {
		return err
	}
	records, err := c.records.open(cmd, cmd.OutOrStdout(), c.state.name, func(message string) { say(cmd.ErrOrStderr(), "%s", message) })
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, records.Close()) }()
	switch {
	case job.Settings == nil:
		return errors.New("the state holds no crawl: begin one with \"mannerbot crawl URL --state ...\"")
	case records.format.Bodies && !job.Settings.KeepBodies:
		return errNoBodies(records.format, "run \"mannerbot crawl --refresh --keep-bodies\" on this --state first")
	}
	records.purposes = []string{c.purpose, job.Settings.Purpose}
	fields, err := newExtractor(keptExtraction(job))
	if err != nil {
		return err
	}
	if err := records.findColumns(ctx, state, fields.names()); err != nil {
		return err
	}
	for record, err := range crawler.Records(ctx, state, records.format.Bodies) {
		if err != nil {
			return err
		}
		if err := records.write(ctx, record); err != nil {
			return incomplete(err)
		}
	}
	if err := records.flush(); err != nil {
		return incomplete(err)
	}
	return nil
}
