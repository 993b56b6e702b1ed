package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/robots/lint"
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

Exit status: 0 no verdict changes; 1 some do; 3 a site's robots.txt could not be read, or the rules are too complex.`,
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
	var bodies [2][]byte
	for i, arg := range args {
		source, err := readRobotsSource(cmd, d.gate, arg)
		if err != nil {
			return err
		}
		bodies[i] = source.body
	}
	diff, err := lint.Diff(bodies[0], bodies[1])
	if err != nil {
		return incomplete(fmt.Errorf("%w: compare smaller edits, or try the URLs that matter with \"mannerbot check\"", err))
	}
	write := writeChanges
	if d.format == "jsonl" {
		write = writeRows[lint.Change]
	}
	if err := write(cmd.OutOrStdout(), diff.Changes); err != nil {
		return err
	}
	mentionOtherChanges(cmd.ErrOrStderr(), diff)
	if len(diff.Changes) > 0 {
		return exitFindings
	}
	return nil
}

// alike gathers the agents of which the same is said, in the order in which it is first said.
type alike struct {
	texts  []string
	agents map[string][]string
}

func (a *alike) add(agent, text string) {
	if a.agents == nil {
		a.agents = map[string][]string{}
	}
	if a.agents[text] == nil {
		a.texts = append(a.texts, text)
	}
	a.agents[text] = append(a.agents[text], agent)
}

func (a *alike) names(text string) string {
	names := slices.Clone(a.agents[text])
	if names[0] == "*" {
		names = append(names[1:], "any bot that neither file names")
	}
	return english.WordSeries(names, "and")
}

// writeChanges shows together the agents that change alike. An agent's changes are next to each other.
func writeChanges(w io.Writer, changes []lint.Change) error {
	out, painter := bufio.NewWriter(w), newPainter(w)
	var groups alike
	var text strings.Builder
	for i, c := range changes {
		verb := painter.paint(red, "closes")
		if c.New == "allowed" {
			verb = painter.paint(green, "opens ")
		}
		change := fmt.Sprintf("%s  (was %s; now %s)", c.Path, decider(c.OldLine, c.OldRule), decider(c.NewLine, c.NewRule))
		fmt.Fprintf(&text, "  %s %s\n", verb, plain.Text(change))
		if i == len(changes)-1 || changes[i+1].Agent != c.Agent {
			groups.add(c.Agent, text.String())
			text.Reset()
		}
	}
	for i, text := range groups.texts {
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintf(out, "For %s:\n%s", groups.names(text), text)
	}
	return out.Flush()
}

func decider(line int, rule string) string {
	if line == 0 {
		return "no rule"
	}
	return fmt.Sprintf(`line %d, "%s"`, line, rule)
}

// mentionOtherChanges tells of those that touch no verdict.
func mentionOtherChanges(w io.Writer, diff lint.Difference) {
	var delays alike
	for _, d := range diff.Delays {
		delays.add(d.Agent, fmt.Sprintf("from %s to %s", delayText(d.Old), delayText(d.New)))
	}
	for _, text := range delays.texts {
		say(w, "The crawl delay changes %s for %s.", text, delays.names(text))
	}
	for _, url := range diff.RemovedSitemaps {
		say(w, "Sitemap removed: %s", url)
	}
	for _, url := range diff.AddedSitemaps {
		say(w, "Sitemap added: %s", url)
	}
}

func delayText(delay time.Duration) string {
	if delay == 0 {
		return "none"
	}
	return delay.String()
}
