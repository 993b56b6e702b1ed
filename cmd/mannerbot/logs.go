package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/crawler/audit/logs"
	"github.com/mannerbot/mannerbot/fetch"
)

// A logReader holds the logs command's flags.
type logReader struct {
	robots, format string
	ranges         []string
	verify         bool
	gate           *fetch.Gate
}

func newLogsCommand() *cobra.Command {
	var r logReader
	cmd := &cobra.Command{
		Use:   "logs FILE... --robots FILE",
		Short: "Say which bots kept the rules, from access logs",
		Long: `Count each bot's requests, those that robots.txt forbids, those that a faulty rule was meant to block,
and those that came too soon.
It reads the combined format, W3C extended (IIS, CloudFront), AWS load balancers, and JSON lines (nginx, Caddy, Traefik, Cloudflare).
A log may be gzipped. "-" is standard input.

Exit status: 0 done, whatever the bots did; 2 a log could not be read to its end, or no line could be read.`,
		Example: `  mannerbot logs access.log --robots robots.txt
  mannerbot logs /var/log/nginx/access.log* --robots example.com --verify
  mannerbot logs access.log --robots robots.txt --ranges GPTBot=gptbot.json --out bots.csv`,
		Args: takes(cobra.MinimumNArgs(1), "at least one log"),
		RunE: r.run,
	}
	cmd.Flags().StringVar(&r.robots, "robots", "", "robots.txt to judge by: a `file`, or a site")
	cmd.Flags().BoolVar(&r.verify, "verify", false, "tell real bots from impostors by DNS lookups of their addresses")
	cmd.Flags().StringArrayVar(&r.ranges, "ranges", nil, "tell a bot from impostors by its published addresses, as `BOT=FILE`; repeatable")
	addFormatWith(cmd, &r.format, "csv")
	r.gate = addLiveFlags(cmd)
	return cmd
}

func (r *logReader) run(cmd *cobra.Command, names []string) error {
	tally, err := r.newTally(cmd, names)
	if err != nil {
		return err
	}
	// A log that fails does not cost the others their result.
	var faults []error
	read, unreadable := 0, 0
	for _, name := range names {
		lines, err := readLog(cmd, tally, name)
		if err != nil {
			faults = append(faults, fmt.Errorf("cannot read all of %s: %w", name, err))
		}
		mentionSkipped(cmd.ErrOrStderr(), name, lines)
		read, unreadable = read+lines.Read, unreadable+lines.Unreadable
	}
	if read == 0 && unreadable > 0 {
		faults = append(faults, errors.New("no line could be read: a log must include the User-Agent, "+
			"JSON must have one object a line, and a W3C log needs its #Fields line (\"mannerbot logs --help\" lists the formats)"))
	}
	rows := tally.Rows()
	faults = append(faults, r.write(cmd.OutOrStdout(), rows))
	byBots := 0
	for _, row := range rows {
		byBots += row.Requests
	}
	say(cmd.ErrOrStderr(), "Read %s, %s of them from bots.", counted(read, "request"), commas(byBots))
	return errors.Join(faults...)
}

func (r *logReader) newTally(cmd *cobra.Command, names []string) (*logs.Tally, error) {
	switch {
	case r.robots == "":
		return nil, errors.New("there are no rules to judge by: give --robots with the site's robots.txt, or with its URL")
	case r.robots == "-" && slices.Contains(names, "-"):
		return nil, errors.New("standard input can be read only once: give --robots a file")
	}
	source, err := loadRobots(cmd, r.gate, r.robots)
	if err != nil {
		return nil, err
	}
	var resolver logs.Resolver
	if r.verify {
		resolver = net.DefaultResolver
	}
	tally := logs.New(source.Body, resolver)
	for _, pair := range r.ranges {
		if err := addRanges(cmd, tally, pair); err != nil {
			return nil, fmt.Errorf("--ranges %s: %w", pair, err)
		}
	}
	return tally, nil
}

// cutRanges splits a value of --ranges. A config's map gives "BOT: FILE".
func cutRanges(pair string) (bot, file string) {
	at := strings.IndexAny(pair, "=:")
	if at < 0 {
		return "", ""
	}
	return strings.TrimSpace(pair[:at]), strings.TrimSpace(pair[at+1:])
}

func addRanges(cmd *cobra.Command, tally *logs.Tally, pair string) error {
	bot, file := cutRanges(pair)
	if bot == "" || bot == "*" || file == "" || strings.Contains(pair, "://") {
		return errors.New("save the list that the operator publishes, and give it as BOT=FILE, such as GPTBot=gptbot.json")
	}
	agent, err := namedAgent(cmd, bot)
	if err != nil {
		return err
	}
	if out, _ := cmd.Flags().GetString("out"); filepath.Clean(out) == filepath.Clean(file) {
		return errors.New("--out would overwrite this list: name another file")
	}
	prefixes, err := readRanges(file)
	if err != nil {
		return err
	}
	if len(prefixes) == 0 {
		say(cmd.ErrOrStderr(), "mannerbot: %s lists no addresses, so it proves nothing about %s.", file, agent.Name)
	}
	tally.AddRanges(agent, prefixes)
	return nil
}

func readRanges(name string) ([]netip.Prefix, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return logs.ReadRanges(file)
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

func mentionSkipped(w io.Writer, name string, lines logs.Lines) {
	if lines.Unreadable > 0 {
		say(w, "%s: skipped %s, the first at line %d.", name, counted(lines.Unreadable, "unreadable line"), lines.FirstUnreadable)
	}
	if lines.WithoutAgent > 0 {
		say(w, "%s: in %s of them the User-Agent is not logged, so no bot can be told. "+
			"Set the server to log it, as the combined format does.", name, commas(lines.WithoutAgent))
	}
}

func (r *logReader) write(w io.Writer, rows []logs.Row) error {
	switch r.format {
	case "jsonl":
		return writeRows(w, rows)
	case "csv":
		return writeLogCSV(w, rows)
	}
	return writeLogTable(w, rows, r.robots)
}
