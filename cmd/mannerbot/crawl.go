package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/export"
	"github.com/mannerbot/mannerbot/frontier/states"
	"github.com/mannerbot/mannerbot/internal/stored"
)

type crawlCommand struct {
	flags  crawlFlags
	output outputFlags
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
	c.output.register(cmd)
	addChoice(cmd, &c.flags.crawler.Compare, "compare",
		"what --refresh counts as a change: any byte, or the title, text and fields (default: content if there is text)",
		crawler.CompareBody, crawler.CompareContent)
	allowUnset(cmd)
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
	output, err := c.output.prepare(cmd, job.screen.above(cmd.OutOrStdout()), job.screen.notice)
	if err != nil {
		return err
	}
	state, err := c.flags.state.open(cmd.Context())
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, state.Close()) }()
	// The state may have been made just now, under another spelling of the output's name.
	if err := spareInputs(output.Path, inputFiles(cmd)); err != nil {
		return err
	}

	bot := job.crawler
	bot.Store = state.Store
	if output.Selection, err = c.output.selectionOver(cmd, state); err != nil {
		return err
	}
	bot.Unset = slices.DeleteFunc(bot.Unset, func(name string) bool { return name == stored.FieldsName })
	if output.Selection.IsZero() {
		bot.Unset = append(bot.Unset, stored.FieldsName)
	}
	report, err := attachOutput(cmd.Context(), output, job, state)
	if err != nil {
		return err
	}
	summary, err := job.run(cmd.Context(), state)
	if summary == nil {
		return err
	}
	return concludeOutput(report, job.screen.notice, err)
}

func attachOutput(ctx context.Context, output export.Output, job *crawlJob, state *states.State) (*export.Report, error) {
	bot := job.crawler
	bot.Text, bot.Content, bot.Drop = output.Text, output.Content, output.Drop
	if state.Temporary && output.Format == export.Markdown {
		// Nothing else will be exported from this state, so it needs the text and not the bodies.
		bot.Text = crawler.Markdown
	}
	report, err := output.Attach(ctx, bot)
	if _, ok := errors.AsType[*export.NoBodiesError](err); ok {
		return nil, fmt.Errorf("%w: add --refresh to fetch them again, or use a new --state", err)
	}
	if errors.Is(err, export.ErrNoRefresh) {
		return nil, errors.New("--changes writes what a refresh finds: add --refresh, and name the crawl with --state")
	}
	if err != nil {
		return nil, err
	}
	warnOfIdleSelectors(output, report, job.screen.notice)
	if output.Changes && !report.HasText {
		job.screen.notice("This crawl makes no text, so its changes have no diff: add --text markdown.")
	}
	job.remarks = func() []string { return outputRemarks(report) }
	return report, nil
}
