package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/crawler"
)

type crawlCommand struct {
	flags   crawlFlags
	records recordFlags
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
  mannerbot crawl - --state crawl.db --out pages.jsonl < seeds.txt`,
		RunE: c.run,
	}
	c.flags.register(cmd, "bot's `name`: your own, or one of \"mannerbot agents\" for a site of yours (default mannerbot)")
	c.records.register(cmd)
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
	records, err := c.records.open(cmd, job.screen.above(cmd.OutOrStdout()), c.flags.state.name, nil)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, records.Close()) }()
	state, err := c.flags.state.open(cmd.Context())
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, state.Close()) }()

	job.crawler.KeepBodies = job.crawler.KeepBodies || records.format.Bodies
	job.crawler.OnRecap, job.crawler.OnRecord = records.write, records.write
	job.crawler.OnProgress = func(context.Context, crawler.Progress) error { return records.flush() }
	_, err = job.run(cmd.Context(), state)
	return err
}
