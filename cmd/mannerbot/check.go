package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/crawler/check"
	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/internal/robotstxt"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/source"
)

// A checker holds the check command's flags.
type checker struct {
	check.Checker
	file, format string
	dialect      robots.Dialect
	names        []string
}

func newCheckCommand() *cobra.Command {
	var c checker
	cmd := &cobra.Command{
		Use:   "check URL...",
		Short: "Say whether a bot may fetch a URL, and why",
		Long: `Say whether a bot may fetch each URL, and which line of robots.txt decides. "-" reads URLs from standard input.
It requests robots.txt and nothing else; with --robots it uses no network, and a bare /path will do.
With --page it also requests each page that is allowed, and reports its status, noindex and canonical URL.

Exit status: 0 all allowed, 1 something is blocked, 3 a robots.txt or an allowed page could not be read.`,
		Example: `  mannerbot check https://example.com/archive/ --agent Googlebot
  mannerbot check https://example.com/archive/ --agent Googlebot --page
  mannerbot check /archive/ /ads.txt --robots robots.txt --agent all
  mannerbot check - --robots robots.txt --agent GPTBot --format jsonl < urls.txt`,
		RunE: c.run,
	}
	cmd.Flags().StringArrayVar(&c.names, "agent", nil,
		"bot's `name`; repeat it, or give all for every known bot, or * for any that the file does not name (default mannerbot)")
	complete(cmd, "agent", func() []string { return append(agentNames(), "all") })
	cmd.Flags().StringVar(&c.file, "robots", "", "judge by this `file` instead of the live one")
	cmd.Flags().BoolVar(&c.Page, "page", false, "also request the page, if it is allowed, and report its status, noindex and canonical URL")
	addChoice(cmd, &c.dialect, "dialect", "how to read the file (default: as each bot does)", robots.Google, robots.RFC)
	addFormat(cmd, &c.format)
	c.Gate = addLiveFlags(cmd)
	return cmd
}

func (c *checker) run(cmd *cobra.Command, args []string) error {
	urls, err := c.prepare(cmd, args)
	if err != nil {
		return err
	}
	defer c.Gate.CloseIdleConnections()
	var status exitStatus
	var anyAllowed bool
	out, hasColour := bufio.NewWriter(cmd.OutOrStdout()), takesColour(cmd.OutOrStdout())
	encoder := plain.NewJSONEncoder(out)
	var live *robots.Copy
	for _, url := range urls {
		verdicts, err := c.Check(cmd.Context(), url)
		if err != nil {
			return err
		}
		if file := verdicts[0].Robots; file != nil && file != live {
			live = file
			warnOfWebPage(cmd, "the site's robots.txt", file.Body)
		}
		for _, verdict := range verdicts {
			if errors.Is(verdict.Err, fetch.ErrBlocked) {
				verdict.PageReason += " (give one --agent that may fetch it)"
			}
			status, anyAllowed = max(status, statusOfVerdict(verdict)), anyAllowed || verdict.Allowed
			if c.format == "jsonl" {
				_ = encoder.Encode(verdict) // Flush reports it.
			} else {
				fmt.Fprintln(out, describeVerdict(verdict, hasColour))
			}
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	if !c.Page && c.format == "text" {
		c.mentionLimit(cmd, anyAllowed)
	}
	if status == 0 {
		return nil
	}
	return status
}

// mentionLimit keeps "allowed" from being taken for "served" or "indexed".
func (c *checker) mentionLimit(cmd *cobra.Command, anyAllowed bool) {
	message := "Only robots.txt was read."
	if anyAllowed {
		message += " An allowed page may still be missing, refused or noindex: --page asks the live site."
	}
	say(cmd.ErrOrStderr(), "%s", message)
}

func (c *checker) prepare(cmd *cobra.Command, args []string) ([]string, error) {
	if c.Page && c.file != "" {
		return nil, errors.New("--page makes requests, which only the site's live robots.txt can allow: leave out --page or --robots")
	}
	if err := c.readAgents(cmd); err != nil {
		return nil, err
	}
	urls, err := readURLs(cmd, args, func(url string) error {
		start, _, _ := strings.Cut(url, "/")
		switch isPath := strings.HasPrefix(url, "/"); {
		case isPath && c.file == "":
			return fmt.Errorf("%q names no site: give a whole URL, or a file with --robots", url)
		case isPath:
			return nil
		case c.file != "" && !strings.ContainsAny(start, ".:"):
			return fmt.Errorf("%q could be a path or a host: begin it with / or with https://", url)
		}
		return checkTyped(url)
	})
	switch {
	case err != nil:
		return nil, err
	case urls == nil:
		return nil, errors.New("there is nothing to check: give a URL, as in \"mannerbot check https://example.com/page\"")
	case c.file != "":
		body, err := readRobotsFile(c.file)
		if err != nil {
			return nil, err
		}
		c.File = robots.Parse(body)
		file := source.File{Name: c.file, Body: body}
		if remark := file.Remark(); remark != "" {
			say(cmd.ErrOrStderr(), "%s", remark)
		} else if err := file.Validate(); err != nil {
			say(cmd.ErrOrStderr(), "%s. These verdicts are those that crawlers would give it.", err)
		}
	}
	g := c.Gate
	if g.Agent = check.AgentToAskAs(c.Agents); g.Agent != "" && !strings.EqualFold(g.Agent, gate.DefaultAgent) {
		c.Second = &fetch.Gate{Contact: g.Contact, Timeout: g.Timeout, Proxy: g.Proxy, Resolve: g.Resolve}
	}
	return urls, nil
}

func (c *checker) readAgents(cmd *cobra.Command) error {
	if c.names == nil {
		c.names = []string{gate.DefaultAgent}
	}
	for _, name := range c.names {
		if bots := check.AgentsCalled(name); len(bots) > 0 {
			c.Agents = append(c.Agents, bots...)
			continue
		}
		agent, err := namedAgent(cmd, name)
		if err != nil {
			return err
		}
		c.Agents = append(c.Agents, agent)
	}
	for i := range c.Agents {
		c.Agents[i].Dialect = cmp.Or(c.dialect, c.Agents[i].Dialect)
	}
	return nil
}

// warnOfWebPage keeps "allowed" from reassuring someone whose server answers every path with a page.
func warnOfWebPage(cmd *cobra.Command, name string, body []byte) {
	if robotstxt.IsHTML(body) {
		say(cmd.ErrOrStderr(), "mannerbot: %s is an HTML page, not plain text. \"mannerbot lint\" says more.", name)
	}
}

func checkTyped(url string) error {
	_, err := weburl.Typed(url)
	return err
}

func statusOfVerdict(v check.Verdict) exitStatus {
	switch {
	case v.Err != nil:
		return exitIncomplete
	case !v.Allowed:
		return exitFindings
	}
	return 0
}

func describeVerdict(v check.Verdict, hasColour bool) string {
	const red, green, reset = "\x1b[31m", "\x1b[32m", "\x1b[0m"
	word := v.Word()
	if hasColour && v.Allowed {
		word = green + word + reset
	} else if hasColour {
		word = red + word + reset
	}
	return plain.Text(v.URL) + " is " + word + " " + plain.Text(v.Why())
}
