package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/robots"
)

type exportCommand struct {
	state   stateFlags
	records recordFlags
	text    textSettings
	purpose string
}

func newExportCommand() *cobra.Command {
	var c exportCommand
	cmd := &cobra.Command{
		Use:   "export --state STATE",
		Short: "Write a stored crawl as JSONL, CSV, Markdown, an archive or a mirror",
		Long: `Write the records of a stored crawl. It uses no network, and the crawl may still be running.
Markdown, WARC, WACZ and a mirror need a crawl that kept its pages, with --keep-bodies or an --out in one of those formats.
So do --text, --content and --drop, unless they are the crawl's own.`,
		Example: `  mannerbot export --state crawl.db --out pages.csv
  mannerbot export --state crawl.db --out site.warc.gz
  mannerbot export --state crawl.db --format markdown --out docs/ --purpose ai-input`,
		Args: takes(cobra.NoArgs, "the crawl with --state and the file to write with --out"),
		RunE: c.run,
	}
	c.state.register(cmd, "`file` or postgres:// URL that holds the crawl")
	c.records.register(cmd)
	c.text.register(cmd)
	addChoice(cmd, &c.purpose, "purpose", "also withhold the content of pages that refuse this use",
		string(robots.Search), string(robots.AIInput), string(robots.AITraining))
	return cmd
}

func (c *exportCommand) run(cmd *cobra.Command, _ []string) (err error) {
	defer tuneGC()()
	defer limitHeap()()
	ctx := cmd.Context()
	state, err := c.state.read(ctx)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, state.Close()) }()
	notice := func(message string) { say(cmd.ErrOrStderr(), "%s", message) }
	records, err := c.records.open(cmd, cmd.OutOrStdout(), notice)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, records.Close()) }()
	if err := c.prepare(ctx, state, records); err != nil {
		return err
	}
	for record, err := range crawler.Records(ctx, state, records.usesBodies()) {
		if err != nil {
			return err
		}
		if err := records.write(ctx, record); err != nil {
			return err
		}
	}
	if err := records.flush(); err != nil {
		return err
	}
	for _, sentence := range records.digest.remarks() {
		notice(sentence)
	}
	return nil
}

// prepare fits the output to the stored crawl, or says what the crawl lacks for it.
func (c *exportCommand) prepare(ctx context.Context, store frontier.Store, records *recordWriter) error {
	job, err := stored.ReadJob(ctx, store, 0)
	if err != nil {
		return err
	}
	if job.Settings == nil {
		return errors.New("the state holds no crawl: begin one with \"mannerbot crawl URL --state ...\"")
	}
	kept := keptText(job.Settings)
	if err := records.useText(c.text.over(kept), kept, job.Settings.ReadingSince); err != nil {
		return err
	}
	records.warnOfIdleSelectors(c.text)
	switch {
	case records.needsBodies() && !job.Settings.KeepBodies:
		return records.errNoBodies("run \"mannerbot crawl --refresh --keep-bodies\" on this --state first")
	case c.records.changes && job.Settings.Refreshed.IsZero():
		return errors.New("--changes writes what a refresh found: run \"mannerbot crawl --refresh\" on this --state first")
	}
	records.options.IgnoreParams = job.Settings.IgnoreParams
	records.purposes = []string{c.purpose, job.Settings.Purpose}
	fields, err := newExtractor(keptExtraction(job))
	if err != nil {
		return err
	}
	return records.findColumns(ctx, store, fields.names())
}
