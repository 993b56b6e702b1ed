package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/crawler/audit/logs"
	"github.com/mannerbot/mannerbot/fetch"
)

// A logReader holds the logs command's flags.
type logReader struct {
	robots, format string
	verify         bool
	gate           *fetch.Gate
}

func newLogsCommand() *cobra.Command {
	var r logReader
	cmd := &cobra.Command{
		Use:   "logs FILE... --robots FILE",
		Short: "Say which bots kept the rules, from access logs",
		Long: `Count each bot's requests, those that robots.txt forbids, those that a faulty rule was meant to block, and those that came too soon.
Logs are in the combined format or in the JSON of nginx or Caddy, plain or gzipped. "-" is standard input.

Exit status: 0 done, whatever the bots did; 2 a log could not be read to its end, or no line could be read.`,
		Example: `  mannerbot logs access.log --robots robots.txt
  mannerbot logs /var/log/nginx/access.log* --robots example.com --verify`,
		Args: takes(cobra.MinimumNArgs(1), "at least one log"),
		RunE: r.run,
	}
	cmd.Flags().StringVar(&r.robots, "robots", "", "robots.txt to judge by: a `file`, or a site")
	cmd.Flags().BoolVar(&r.verify, "verify", false, "tell real bots from impostors by DNS lookups of their addresses")
	addFormat(cmd, &r.format)
	r.gate = addLiveFlags(cmd)
	return cmd
}

func (r *logReader) run(cmd *cobra.Command, names []string) error {
	switch {
	case r.robots == "":
		return errors.New("there are no rules to judge by: give --robots with the site's robots.txt, or with its URL")
	case r.robots == "-" && slices.Contains(names, "-"):
		return errors.New("standard input can be read only once: give --robots a file")
	}
	source, err := readRobotsSource(cmd, r.gate, r.robots)
	if err != nil {
		return err
	}
	var resolver logs.Resolver
	if r.verify {
		resolver = net.DefaultResolver
	}
	tally := logs.New(source.body, resolver)
	// A log that fails does not cost the others their result.
	var faults []error
	read, unreadable := 0, 0
	for _, name := range names {
		lines, err := readLog(cmd, tally, name)
		if err != nil {
			faults = append(faults, fmt.Errorf("cannot read all of %s: %w", name, err))
		}
		if lines.Unreadable > 0 {
			say(cmd.ErrOrStderr(), "%s: skipped %s, the first at line %d.", name, counted(lines.Unreadable, "unreadable line"), lines.FirstUnreadable)
		}
		read, unreadable = read+lines.Read, unreadable+lines.Unreadable
	}
	if read == 0 && unreadable > 0 {
		faults = append(faults, errors.New("no line could be read: a log must be in the combined format or in JSON, and include the User-Agent"))
	}
	bots, write := tally.Bots(), r.writeTable
	if r.format == "jsonl" {
		write = writeRows[logs.Bot]
	}
	faults = append(faults, write(cmd.OutOrStdout(), bots))
	byBots := 0
	for _, bot := range bots {
		byBots += bot.Requests
	}
	say(cmd.ErrOrStderr(), "Read %s, %s of them from bots.", counted(read, "request"), commas(byBots))
	return errors.Join(faults...)
}

func readLog(cmd *cobra.Command, tally *logs.Tally, name string) (logs.Lines, error) {
	if name == "-" {
		return tally.Read(cmd.Context(), cmd.InOrStdin())
	}
	file, err := os.Open(name)
	if err != nil {
		return logs.Lines{}, err
	}
	defer file.Close()
	return tally.Read(cmd.Context(), file)
}

func (r *logReader) writeTable(w io.Writer, bots []logs.Bot) error {
	if len(bots) == 0 {
		return nil
	}
	out := bufio.NewWriter(w)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "BOT\tREQUESTS\tFORBIDDEN\tMEANT TO BLOCK\tCRAWL-DELAY")
	var remarks []string
	for _, bot := range bots {
		name := bot.Agent
		if bot.Identity != "" {
			name += " (" + string(bot.Identity) + ")"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", name, commas(bot.Requests), commas(bot.Forbidden), commas(bot.MeantToBlock), delayKept(bot))
		if bot.Forbidden > 0 {
			remarks = append(remarks, fmt.Sprintf("%s asked for %s, which robots.txt forbids.", name, bot.FirstForbidden))
		}
		if bot.MeantToBlock > 0 {
			remarks = append(remarks, fmt.Sprintf("%s asked for %s, which a faulty rule fails to block: see \"mannerbot lint %s\".", name, bot.FirstMeantToBlock, r.robots))
		}
	}
	_ = table.Flush() // The last Flush reports it.
	if remarks != nil {
		fmt.Fprintln(out)
	}
	for _, remark := range remarks {
		say(out, "%s", remark)
	}
	return out.Flush()
}

func delayKept(bot logs.Bot) string {
	switch {
	case bot.CrawlDelay == 0:
		return "none asked"
	case bot.KeptDelay == nil:
		return fmt.Sprintf("%gs: cannot tell", bot.CrawlDelay)
	case *bot.KeptDelay:
		return fmt.Sprintf("%gs: kept", bot.CrawlDelay)
	}
	return fmt.Sprintf("%gs: %s too soon", bot.CrawlDelay, counted(bot.TooSoon, "request"))
}

func commas(n int) string { return humanize.Comma(int64(n)) }
