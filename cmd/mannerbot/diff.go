package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/robots/lint"
	"github.com/mannerbot/mannerbot/robots/source"
)

// A differ holds the diff command's flags.
type differ struct {
	format string
	gate   *fetch.Gate
}

func newDiffCommand() *cobra.Command {
	var d differ
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Say what a new robots.txt changes, and for whom",
		Long: `Compare two robots.txt files by meaning, over all URLs and all bots. Each may be a file, a site, or "-" for standard input.
Every change comes with an example path. No output means that no verdict changes.

Exit status: 0 no verdict changes; 1 some do; 2 a file is no robots.txt;
3 a site's robots.txt could not be read, or the rules are too complex.`,
		Example: `  mannerbot diff robots.txt draft.txt
  mannerbot diff example.com public/robots.txt
  git show HEAD:robots.txt | mannerbot diff - robots.txt --format jsonl`,
		Args: takes(cobra.ExactArgs(2), "the old file or site and the new one"),
		RunE: d.run,
	}
	addFormat(cmd, &d.format)
	d.gate = addLiveFlags(cmd)
	return cmd
}

func (d *differ) run(cmd *cobra.Command, args []string) error {
	if args[0] == "-" && args[1] == "-" {
		return errors.New("standard input can be read only once: name a file or a site for the other side")
	}
	var files [2]source.File
	for i, arg := range args {
		var err error
		if files[i], err = loadRobots(cmd, d.gate, arg); err != nil {
			return err
		}
	}
	diff, err := source.Diff(files[0], files[1])
	switch {
	case errors.Is(err, lint.ErrNotRobotsTxt):
		return fmt.Errorf("%w.\nTo compare two audits, give the earlier one's JSON Lines to \"mannerbot audit --baseline FILE\"", err)
	case err != nil:
		return incomplete(fmt.Errorf("%w: compare smaller edits, or try the URLs that matter with \"mannerbot check\"", err))
	}
	write := newPrinter(cmd.OutOrStdout()).Changes
	if d.format == "jsonl" {
		write = writeRows[lint.Change]
	}
	if err := write(cmd.OutOrStdout(), diff.Changes); err != nil {
		return err
	}
	sayAll(cmd, diff.Others())
	if len(diff.Changes) > 0 {
		return exitFindings
	}
	return nil
}
