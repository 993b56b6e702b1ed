package main

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/stored"
)

type crawlCommand struct {
	flags   crawlFlags
	records recordFlags
	extract []string
	text    textSettings
	compare string
}

func newCrawlCommand(commandLine []string) *cobra.Command {
	c := crawlCommand{flags: crawlFlags{commandLine: commandLine}}
	cmd := &cobra.Command{
		Use:   "crawl URL...",
		Short: "Crawl sites, and write one record for each URL",
		Long: `Crawl from the given URLs, and write one record for each URL: fetched, redirect, blocked, skipped or failed.
"-" reads URLs from standard input. robots.txt, Crawl-delay, Retry-After, noindex and nofollow are always obeyed.
With --state, the same command goes on where it stopped.`,
		Example: `  mannerbot crawl example.com --contact you@example.com --out pages.jsonl
  mannerbot crawl example.com --agent Googlebot --sitemaps --depth 2
  mannerbot crawl example.com --format markdown --out docs/
  mannerbot crawl example.com --state watch.db --compare content --refresh --changes
  mannerbot crawl - --state crawl.db --out pages.jsonl < seeds.txt`,
		RunE: c.run,
	}
	c.flags.register(cmd, "bot's `name`: your own, or one of \"mannerbot agents\" for a site of yours (default mannerbot)")
	c.records.register(cmd)
	c.text.register(cmd)
	addChoice(cmd, &c.compare, "compare", "what --refresh counts as a change: any byte, or the title and main content (default body)",
		string(crawler.CompareBody), string(crawler.CompareContent))
	cmd.Flags().StringArrayVar(&c.extract, "extract", nil,
		"add the field `NAME=SELECTOR` to each page's record: the first match's text, "+
			"or with SELECTOR@attr its attribute; NAME[] lists all; repeatable")
	return cmd
}

func (c *crawlCommand) run(cmd *cobra.Command, args []string) (err error) {
	if len(c.flags.agents) > 1 {
		return errors.New("a crawl has one agent: name one, or use \"mannerbot audit\" for several")
	}
	job, err := c.flags.prepare(cmd, args)
	if err != nil {
		return err
	}
	if _, err := newExtractor(c.extract); err != nil {
		return err
	}
	if _, err := c.text.selectors(); err != nil {
		return err
	}
	records, err := c.records.open(cmd, job.screen.above(cmd.OutOrStdout()), job.screen.notice)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, records.Close()) }()
	state, err := c.flags.state.open(cmd.Context())
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, state.Close()) }()

	if err := c.connect(cmd.Context(), job.crawler, state, records); err != nil {
		return err
	}
	job.remarks = records.digest.remarks
	summary, err := job.run(cmd.Context(), state)
	if summary != nil && records.sawNewText {
		records.queue.NoteUnmatched(summary.UnmatchedSelectors)
	}
	return err
}

// connect has the crawler extract fields and write records, in step with what earlier runs left in the store.
func (c *crawlCommand) connect(ctx context.Context, bot *crawler.Crawler, state *state, records *recordWriter) error {
	store := state.Store
	job, err := stored.ReadJob(ctx, store, 0)
	if err != nil {
		return err
	}
	before := cmp.Or(job.Settings, &stored.Settings{KeepBodies: true})
	if state.temporary && records.format.Markdown {
		// Nothing else will be exported from this state, so it needs the text and not the bodies.
		c.text.format = string(crawler.Markdown)
	}
	if err := c.connectText(bot, before, records); err != nil {
		return err
	}
	records.warnOfIdleSelectors(c.text)
	switch {
	case bot.Refresh:
	case records.needsBodies() && !before.KeepBodies:
		return records.errNoBodies("add --refresh to fetch them again, or use a new --state")
	case c.records.changes && before.Refreshed.IsZero():
		return errors.New("--changes writes what a refresh finds: add --refresh, and name the crawl with --state")
	}
	unsaved := c.extract != nil && !slices.Equal(c.extract, keptExtraction(job))
	if !unsaved {
		c.extract = keptExtraction(job)
	}
	fields, err := newExtractor(c.extract)
	if err != nil {
		return err
	}
	records.options.IgnoreParams = bot.IgnoreParams
	if len(bot.IgnoreParams) == 0 {
		records.options.IgnoreParams = before.IgnoreParams
	}
	records.purposes = []string{cmp.Or(string(bot.Purpose), before.Purpose)}
	bot.KeepBodies = bot.KeepBodies || records.needsBodies()
	records.options.Features.Assets = bot.Assets || before.Assets
	rendering := cmp.Or(bot.Render, crawler.RenderMode(before.Render), crawler.RenderNever)
	records.options.Features.Rendering = rendering != crawler.RenderNever
	records.digest.unmatchedFields = fields.names()
	bot.OnPage, bot.OnRecap, bot.OnRecord = fields.onPage(bot.Logger), records.write, records.write
	bot.OnProgress = func(ctx context.Context, _ crawler.Progress) error {
		// The first call comes when the crawl has been accepted, and before any request.
		if unsaved {
			if err := keepExtraction(ctx, store, c.extract); err != nil {
				return err
			}
			unsaved = false
		}
		return records.flush()
	}
	return records.findColumns(ctx, store, fields.names())
}

// connectText has the crawler make each page's text, and tells the output which records have the text that it wants.
func (c *crawlCommand) connectText(bot *crawler.Crawler, before *stored.Settings, records *recordWriter) error {
	kept := keptText(before)
	text := c.text.over(kept)
	bot.Compare = crawler.Comparison(c.compare)
	if bot.Compare == crawler.CompareContent {
		text.format = cmp.Or(text.format, string(crawler.Markdown))
	}
	bot.Text, bot.Content, bot.Drop = crawler.TextFormat(text.format), text.content, text.drop
	if c.records.changes && text.format == "" {
		records.options.Warn("This crawl makes no text, so its changes have no diff: add --text markdown.")
	}
	since := before.ReadingSince
	if !text.equal(kept) {
		since = records.opened
	}
	return records.useText(text, text, since)
}
