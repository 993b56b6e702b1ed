package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/crawler/audit/logs"
	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/robots/source"
)

// A logReader holds the logs command's flags.
type logReader struct {
	robots, format, agent string
	state                 stateFlags
	ranges                []string
	verify                bool
	gate                  *fetch.Gate
}

func newLogsCommand() *cobra.Command {
	var r logReader
	cmd := &cobra.Command{
		Use:   "logs FILE... --robots FILE",
		Short: "Say which bots kept the rules, from access logs",
		Long: `Count the requests of each client that is no browser, those that robots.txt forbids, those that a faulty rule
was meant to block, and those that came too soon.
It reads the combined format, W3C extended (IIS, CloudFront), AWS load balancers, and JSON lines (nginx, Caddy, Traefik, Cloudflare).
A log may be gzipped. "-" is standard input.

Exit status: 0 done, whatever the bots did; 2 a log could not be read to its end, or no line could be read.`,
		Example: `  mannerbot logs access.log --robots robots.txt
  mannerbot logs /var/log/nginx/access.log* --robots example.com --verify
  mannerbot logs access.log --robots robots.txt --ranges GPTBot=gptbot.json --out bots.csv
  mannerbot logs access.log --state site.db --agent Googlebot --format urls`,
		Args: takes(cobra.MinimumNArgs(1), "at least one log"),
		RunE: r.run,
	}
	cmd.Flags().StringVar(&r.robots, "robots", "", "robots.txt to judge by: a `file`, or a site")
	cmd.Flags().BoolVar(&r.verify, "verify", false, "tell real bots from impostors by DNS lookups of their addresses")
	cmd.Flags().StringArrayVar(&r.ranges, "ranges", nil, "tell a bot from impostors by its published addresses, as `BOT=FILE`; repeatable")
	cmd.Flags().StringVar(&r.agent, "agent", "", "count only the bot of this `name`")
	complete(cmd, "agent", agentNames)
	r.state.register(cmd, "crawl to set the requests beside, for --format urls: a `file` or a postgres:// URL")
	for _, flag := range []string{"agent", "state"} {
		// In a config these say how to crawl.
		cmd.Flags().Lookup(flag).Annotations = map[string][]string{commandLineOnly: {}}
	}
	r.format = "text"
	addChoice(cmd, &r.format, "format", "how to write the result; urls is CSV with a row for each path", "text", "jsonl", "csv", "urls")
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
	faults = append(faults, r.write(cmd.OutOrStdout(), tally, rows))
	if tally.URLs != nil && tally.URLs.LeftOut > 0 {
		faults = append(faults, incomplete(fmt.Errorf("the table is full, so it lacks the paths of %s: give fewer logs at a time",
			plain.Counted(tally.URLs.LeftOut, "request"))))
	}
	byBots := 0
	for _, row := range rows {
		byBots += row.Requests
	}
	say(cmd.ErrOrStderr(), "Read %s, %s of them from %s.", plain.Counted(read, "request"), humanize.Comma(int64(byBots)), cmp.Or(r.agent, "bots"))
	return errors.Join(faults...)
}

func (r *logReader) newTally(cmd *cobra.Command, names []string) (*logs.Tally, error) {
	switch {
	case r.state.name != "" && r.format != "urls":
		return nil, errors.New("--state is for --format urls: add that, or drop --state")
	case r.robots == "" && r.format != "urls":
		return nil, errors.New("there are no rules to judge by: give --robots with the site's robots.txt, or with its URL")
	case r.robots == "-" && slices.Contains(names, "-"):
		return nil, errors.New("standard input can be read only once: give --robots a file")
	}
	var rules source.File
	if r.robots != "" {
		var err error
		if rules, err = loadRobots(cmd, r.gate, r.robots); err != nil {
			return nil, err
		}
		if err := rules.Validate(); err != nil {
			return nil, fmt.Errorf("--robots: %w", err)
		}
	}
	var resolver logs.Resolver
	if r.verify {
		resolver = net.DefaultResolver
	}
	tally := logs.New(rules.Body, resolver)
	for _, pair := range r.ranges {
		if err := addRanges(cmd, tally, pair); err != nil {
			return nil, fmt.Errorf("--ranges %s: %w", pair, err)
		}
	}
	if r.agent != "" {
		agent, err := namedAgent(cmd, r.agent)
		if err = cmp.Or(err, tally.Only(agent)); err != nil {
			return nil, err
		}
	}
	if r.format == "urls" {
		tally.URLs = &logs.URLTable{}
	}
	return tally, r.addCrawl(cmd, tally.URLs)
}

func (r *logReader) addCrawl(cmd *cobra.Command, table *logs.URLTable) error {
	if r.state.name == "" {
		return nil
	}
	state, err := r.state.read(cmd.Context())
	if err != nil {
		return err
	}
	doubts, err := table.AddCrawl(cmd.Context(), state.Store)
	sayAll(cmd, doubts)
	return cmp.Or(err, state.Close())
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
	prefixes, err := readFile(file, logs.ReadRanges)
	if err != nil {
		return err
	}
	if len(prefixes) == 0 {
		say(cmd.ErrOrStderr(), "mannerbot: %s lists no addresses, so it proves nothing about %s.", file, agent.Name)
	}
	tally.AddRanges(agent, prefixes)
	return nil
}

func readLog(cmd *cobra.Command, tally *logs.Tally, name string) (logs.Lines, error) {
	if name == "-" {
		return tally.Read(cmd.Context(), cmd.InOrStdin())
	}
	return readFile(name, func(log io.Reader) (logs.Lines, error) { return tally.Read(cmd.Context(), log) })
}

func readFile[T any](name string, read func(io.Reader) (T, error)) (none T, err error) {
	file, err := os.Open(name)
	if err != nil {
		return none, err
	}
	defer file.Close()
	return read(file)
}

func mentionSkipped(w io.Writer, name string, lines logs.Lines) {
	if lines.Unreadable > 0 {
		say(w, "%s: skipped %s, the first at line %d.", name, plain.Counted(lines.Unreadable, "unreadable line"), lines.FirstUnreadable)
	}
	if lines.WithoutAgent > 0 {
		say(w, "%s: in %s of them the User-Agent is not logged, so no bot can be told. "+
			"Set the server to log it, as the combined format does.", name, humanize.Comma(int64(lines.WithoutAgent)))
	}
}

func (r *logReader) write(w io.Writer, tally *logs.Tally, rows []logs.Row) error {
	switch r.format {
	case "jsonl":
		return writeRows(w, rows)
	case "csv":
		return logs.WriteCSV(w, rows)
	case "urls":
		return tally.URLs.WriteCSV(w)
	}
	return logs.WriteTable(w, rows, r.robots)
}
