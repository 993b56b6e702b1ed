package main

import (
	"bufio"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/internal/robotstxt"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// A checker holds the check command's flags, and the rules of the origin that it last looked at.
type checker struct {
	file, dialect, format string
	names                 []string
	page                  bool
	gate                  *fetch.Gate

	agents []robots.Agent
	copy   *robots.Copy
	rules  []*robots.Rules // one for each agent
}

type checkRow struct {
	URL     string       `json:"url"`
	Agent   string       `json:"agent"`
	Allowed bool         `json:"allowed"`
	Reason  string       `json:"reason"`
	Group   string       `json:"group,omitempty"`
	Rule    string       `json:"rule,omitempty"`
	Line    int          `json:"line,omitempty"`
	Usage   robots.Usage `json:"usage,omitempty"`
	// Unknown is set if robots.txt could not be read.
	Unknown bool `json:"unknown,omitempty"`
	pageAnswer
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
	cmd.Flags().BoolVar(&c.page, "page", false, "also request the page, if it is allowed, and report its status, noindex and canonical URL")
	addChoice(cmd, &c.dialect, "dialect", "how to read the file (default: as each bot does)", string(robots.Google), string(robots.RFC))
	addFormat(cmd, &c.format)
	c.gate = addLiveFlags(cmd)
	return cmd
}

func (c *checker) run(cmd *cobra.Command, args []string) error {
	urls, err := c.prepare(cmd, args)
	if err != nil {
		return err
	}
	defer c.gate.CloseIdleConnections()
	var status exitStatus
	var anyAllowed bool
	out, painter := bufio.NewWriter(cmd.OutOrStdout()), newPainter(cmd.OutOrStdout())
	encoder := newJSONL(out)
	for _, url := range urls {
		rows := c.judge(cmd, url)
		if c.page {
			c.addPage(cmd, rows)
		}
		for _, row := range rows {
			status, anyAllowed = max(status, row.exitStatus()), anyAllowed || row.Allowed
			if c.format == "jsonl" {
				_ = encoder.Encode(row) // Flush reports it.
			} else {
				fmt.Fprintln(out, row.sentence(painter))
			}
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	if !c.page && c.format == "text" {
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
	if c.page && c.file != "" {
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
		c.use(robots.Parse(body).For)
		robotsSource{name: c.file, body: body}.warnIfEmpty(cmd)
		warnOfWebPage(cmd, c.file, body)
		return urls, nil
	}
	// A server may have a file for each bot, so one bot alone asks under its own name.
	c.gate.Agent = gate.DefaultAgent
	if _, err := gate.NewIdentity(c.agents[0].Name, "", ""); err == nil && len(c.agents) == 1 {
		c.gate.Agent = c.agents[0].Name
	}
	return urls, nil
}

func (c *checker) readAgents(cmd *cobra.Command) error {
	if c.names == nil {
		c.names = []string{gate.DefaultAgent}
	}
	for _, name := range c.names {
		if strings.EqualFold(name, "all") {
			c.agents = append(c.agents, robots.Agents()...)
			continue
		}
		agent, err := namedAgent(cmd, name)
		if err != nil {
			return err
		}
		c.agents = append(c.agents, agent)
	}
	for i := range c.agents {
		if c.dialect != "" {
			c.agents[i].Dialect = robots.Dialect(c.dialect)
		}
	}
	return nil
}

func (c *checker) use(rulesFor func(robots.Agent) *robots.Rules) {
	c.rules = nil
	for _, agent := range c.agents {
		c.rules = append(c.rules, rulesFor(agent))
	}
}

func (c *checker) judge(cmd *cobra.Command, url string) (rows []checkRow) {
	if c.file == "" {
		file, err := c.gate.Robots(cmd.Context(), url)
		if err != nil {
			for _, agent := range c.agents {
				rows = append(rows, checkRow{URL: url, Agent: agent.Name, Reason: err.Error(), Unknown: true})
			}
			return rows
		}
		if file != c.copy {
			c.copy = file
			c.use(file.For)
			warnOfWebPage(cmd, "the site's robots.txt", file.Body)
		}
	}
	target := asJudged(url)
	for _, rules := range c.rules {
		v := rules.Check(target)
		rows = append(rows, checkRow{
			URL: url, Agent: v.Agent(), Allowed: v.Allowed, Reason: v.Reason(), Group: v.Group(), Rule: v.Rule(), Line: v.Line,
			Usage: rules.Usage(target, nil),
		})
	}
	return rows
}

// addPage requests a URL once, and adds the answer to the rows of the agents that may fetch it.
func (c *checker) addPage(cmd *cobra.Command, rows []checkRow) {
	read := sync.OnceValues(func() (checkedPage, error) { return readPage(cmd.Context(), c.gate, rows[0].URL) })
	for i := range rows {
		row := &rows[i]
		if !row.Allowed {
			row.PageReason = "it is blocked"
			continue
		}
		page, err := read()
		if err != nil {
			row.PageReason = whyUnread(err)
			continue
		}
		row.pageAnswer = page.answerFor(c.agents[i])
		row.Usage = c.rules[i].Usage(asJudged(row.URL), page.tags)
	}
}

// warnOfWebPage keeps "allowed" from reassuring someone whose server answers every path with a page.
func warnOfWebPage(cmd *cobra.Command, name string, body []byte) {
	if robotstxt.IsHTML(body) {
		say(cmd.ErrOrStderr(), "mannerbot: %s is an HTML page, not plain text. \"mannerbot lint\" says more.", name)
	}
}

var dotSegment = regexp.MustCompile(`(?i)/(\.|%2e){1,2}($|[/?#])`)

// asJudged keeps a URL's own spelling, on which Google's verdict depends, unless no client would send it so.
func asJudged(url string) string {
	if strings.HasPrefix(url, "/") || !dotSegment.MatchString(url) {
		return url
	}
	sent, _ := weburl.Typed(url) // It has been checked.
	return string(sent)
}

func checkTyped(url string) error {
	_, err := weburl.Typed(url)
	return err
}

func (r checkRow) exitStatus() exitStatus {
	switch {
	case r.Unknown, r.Allowed && r.PageReason != "":
		return exitIncomplete
	case !r.Allowed:
		return exitFindings
	}
	return 0
}

func (r checkRow) sentence(p painter) string {
	word := p.paint(green, "allowed")
	if !r.Allowed {
		word = p.paint(red, "blocked")
	}
	if r.Unknown {
		word += " for now"
	}
	if r.Agent == "*" {
		r.Agent = "any bot that the file does not name"
	}
	rest := fmt.Sprintf("for %s, because %s.", r.Agent, r.Reason)
	if len(r.Usage) > 0 {
		rest += fmt.Sprintf(" On its use the site says: %s.", r.Usage)
	}
	if page := r.pageAnswer.sentence(); page != "" {
		rest += " " + page
	}
	return plain.Text(r.URL) + " is " + word + " " + plain.Text(rest)
}
