package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/render"
	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/cookies"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// crawlFlags are the flags of every command that crawls. One that is not given leaves its field zero,
// so that a resumed crawl keeps the setting it had.
type crawlFlags struct {
	commandLine []string
	crawler     crawler.Crawler
	live        *fetch.Gate
	state       stateFlags

	agents, headers, include, exclude   []string
	paceBy, logFormat, metrics, cookies string
	browser                             render.Browser
	signing                             signingFlags
	revisit                             int
	quiet, verbose                      bool
}

func (f *crawlFlags) register(cmd *cobra.Command, agentUsage string) {
	flags, c := cmd.Flags(), &f.crawler
	flags.SortFlags = false
	flags.StringArrayVar(&f.agents, "agent", nil, agentUsage)
	complete(cmd, "agent", agentNames)
	flags.StringVar(&c.UserAgent, "user-agent", "", "User-Agent `header` of a bot of your own")
	flags.StringArrayVar(&f.headers, "header", nil, "`\"Name: value\"` to send to the sites that you typed, and to no other; repeatable")
	flags.StringVar(&f.cookies, "cookies", "", "start from the cookies in this Netscape cookie `file`")
	flags.BoolVar(&c.FollowActions, "follow-actions", false,
		"with --cookies or --header, also request URLs that log out, delete or otherwise act")
	f.signing.register(cmd)
	f.live = addLiveFlags(cmd)

	addDelay(cmd, &c.Delay)
	flags.Var(delayFlag(&c.AddressDelay), "address-delay", "least time between requests to one IP address (default: a tenth of --delay)")
	flags.IntVar(&c.PerHost, "per-host", 0, "requests to one host that may overlap when there is no delay (default 1)")
	addChoice(cmd, &f.paceBy, "pace-by", "what counts as one host for the pace (default host)", "host", "domain")
	flags.IntVar(&c.Workers, "workers", 0, "URLs handled at once (default 256)")
	flags.Float64Var(&c.Rate, "rate", 0, "most requests a second from this process (default: no cap)")
	addDuration(cmd, &c.MaxWait, "max-wait", "park a host that asks for a longer wait (default 10m)")

	addChoice(cmd, &c.Scope, "scope", "where links may lead (default host)", "path", "host", "domain", "any")
	flags.StringArrayVar(&f.include, "include", nil, "follow only URLs that match this `regexp`; repeatable")
	flags.StringArrayVar(&f.exclude, "exclude", nil, "follow no URL that matches this `regexp`; repeatable")
	flags.StringArrayVar(&c.IgnoreParams, "ignore-param", nil,
		"take query parameters of this `name`, such as 'utm_*', out of URLs; repeatable")
	flags.Var(depthFlag(&c.MaxDepth), "depth", "most links from a seed; 0 is the seeds alone, -1 no limit (default: no limit)")
	flags.BoolVar(&c.Sitemaps, "sitemaps", false, "add the pages that the site's sitemaps list")
	addPurpose(cmd, &c.Purpose, "withhold the content of pages that refuse this use")
	flags.IntVar(&c.MaxPages, "max-pages", 0, "stop after this many pages in this run")
	addDuration(cmd, &c.MaxTime, "max-time", "stop after this long")
	flags.Var((*size)(&c.MaxBytes), "max-bytes", "skip a page that is larger after decompression (default 10MiB)")

	addChoice(cmd, &c.Render, "render", "run pages' scripts in a browser; auto does so for those that need it (default never)",
		crawler.RenderAlways, crawler.RenderAuto, crawler.RenderNever)
	flags.StringVar(&c.Click, "click", "", "in a rendered page, click what this CSS `selector` matches while that adds content")
	addBrowserFlags(cmd, &f.browser)
	flags.BoolVar(&c.Assets, "assets", false, "also fetch each page's stylesheets, scripts, pictures and fonts, on any host")

	f.state.register(cmd, "`file` or postgres:// URL that keeps the crawl, so that it can be resumed (default: a temporary file)")
	addDuration(cmd, &c.Lease, "lease", "how long a host stays with a process that has died (default 30s)")
	flags.BoolVar(&c.Refresh, "refresh", false, "revisit a finished crawl, and mark each record new, changed, unchanged or gone")
	flags.IntVar(&f.revisit, "revisit", 0,
		"refresh only the seeds, sitemaps and feeds, what those date anew, and this many of the stalest pages (default: all)")
	flags.BoolVar(&c.AcceptLosses, "accept-losses", false, "take the site as it now answers, even if most pages are lost or refused")
	flags.StringArrayVar(&c.Forget, "forget", nil, "take this seed `URL` out of the stored crawl; repeatable")
	flags.BoolVar(&c.KeepBodies, "keep-bodies", false, "keep the pages in the state, for a later export as WARC or Markdown")

	addChoice(cmd, &f.logFormat, "log-format", "how to write progress and messages (default text)", "text", "json")
	flags.StringVar(&f.metrics, "metrics", "", "serve Prometheus metrics at this `address`; a port alone means loopback")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "show no progress, and a summary only of what went wrong")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "log each URL")
}

// prepare turns the flags and arguments into a crawl that is ready to run. It opens nothing.
func (f *crawlFlags) prepare(cmd *cobra.Command, args []string) (*crawlJob, error) {
	c := f.crawler
	c.Timeout, c.Proxy, c.Resolve, c.Contact = f.live.Timeout, f.live.Proxy, f.live.Resolve, f.live.Contact
	c.PaceByDomain, c.Unset = f.paceBy == "domain", unsetFields(cmd)
	if f.paceBy == "host" {
		c.Unset = append(c.Unset, "PaceByDomain")
	}
	if cmd.Flags().Changed("revisit") {
		c.Revisit = cmp.Or(f.revisit, -1) // To the library, zero means all.
	}
	if err := f.takeAgents(cmd, &c); err != nil {
		return nil, err
	}
	var problems [6]error
	var seeds []string
	c.Header, problems[0] = parseHeaders(f.headers)
	c.Include, problems[1] = parsePatterns("include", f.include)
	c.Exclude, problems[2] = parsePatterns("exclude", f.exclude)
	c.Signature, problems[3] = f.signing.signature()
	if f.cookies != "" {
		c.Jar, problems[4] = cookies.ReadFile(f.cookies)
	}
	seeds, problems[5] = readURLs(cmd, args, checkTyped)
	if err := errors.Join(problems[:]...); err != nil {
		return nil, err
	}
	f.state.private = c.IsPrivate()
	switch {
	case f.revisit < 0:
		return nil, errors.New("--revisit takes a number of pages, such as 0 or 500")
	case c.Revisit != 0 && !c.Refresh:
		return nil, errors.New("--revisit chooses what a refresh requests: add --refresh")
	case f.state.name != "":
	case c.Refresh:
		return nil, errors.New("--refresh revisits a stored crawl: name it with --state")
	case c.Forget != nil:
		return nil, errors.New("--forget takes a seed out of a stored crawl: name that with --state")
	}
	if seeds == nil && f.state.isMissing() {
		return nil, fmt.Errorf("there is nothing to crawl: the state %s does not exist, and no URL is given", f.state.name)
	}
	screen := newScreen(cmd.ErrOrStderr(), f.logFormat == "json", f.quiet, f.verbose)
	c.Logger, screen.whyNoRequest = screen.logger, "This crawl had finished, so no page is requested. Add --refresh to revisit it."
	if c.Refresh {
		screen.whyNoRequest = "The last refresh was not written out, so this run only writes it. The next begins a new one."
	}
	if c.Jar != nil && seeds != nil && !hasCookieFor(c.Jar, seeds) {
		screen.notice(fmt.Sprintf("No cookie in %s is for the URLs given: check their host, scheme and path.", f.cookies))
	}
	return &crawlJob{crawler: &c, seeds: seeds, screen: screen, commandLine: f.commandLine, metrics: f.metrics, browser: &f.browser}, nil
}

// depthFlag spells a depth as the library does, for which zero means the default.
func depthFlag(maxDepth *int) parsed {
	return parsed{"int", func(text string) error {
		depth, err := strconv.ParseInt(text, 0, 0)
		if depth < 0 {
			depth = math.MaxInt32
		}
		*maxDepth = cmp.Or(int(depth), -1)
		return err
	}}
}

func (f *crawlFlags) takeAgents(cmd *cobra.Command, c *crawler.Crawler) error {
	for i, name := range f.agents {
		if strings.EqualFold(name, "all") {
			return errors.New(`--agent is the name to fetch under, so it cannot be all: ` +
				`"mannerbot audit" judges every known bot without it`)
		}
		if _, err := namedAgent(cmd, name); err != nil {
			return err
		}
		if i == 0 {
			c.Agent = name
		} else {
			c.OtherAgents = append(c.OtherAgents, name)
		}
	}
	return nil
}

func hasCookieFor(jar http.CookieJar, seeds []string) bool {
	return slices.ContainsFunc(seeds, func(seed string) bool {
		typed, _ := weburl.Typed(seed) // It has been checked.
		u, err := url.Parse(string(typed))
		return err == nil && len(jar.Cookies(u)) > 0
	})
}

func parseHeaders(lines []string) (http.Header, error) {
	header := http.Header{}
	for _, line := range lines {
		name, value, ok := strings.Cut(line, ":")
		if !ok {
			// The line may be a secret, so it is not repeated.
			return nil, errors.New("a --header has no colon: write it as \"Name: value\"")
		}
		header.Add(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	return header, nil
}

func parsePatterns(flag string, texts []string) (patterns []*regexp.Regexp, err error) {
	for _, text := range texts {
		pattern, err := regexp.Compile(text)
		if err != nil {
			return nil, fmt.Errorf("--%s takes a regular expression, such as '\\.pdf$' or '/blog/': %w", flag, err)
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}
