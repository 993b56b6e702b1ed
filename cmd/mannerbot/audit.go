package main

import (
	"cmp"
	"errors"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/robots/lint"
)

type auditCommand struct {
	flags              crawlFlags
	findings           findingFlags
	draft, out, format string
}

func newAuditCommand(commandLine []string) *cobra.Command {
	c := auditCommand{flags: crawlFlags{commandLine: commandLine}}
	cmd := &cobra.Command{
		Use:   "audit URL",
		Short: "Crawl a site once, and show it as each known bot sees it",
		Long: `Crawl a site once, sitemaps included, and say for every known bot which pages it may fetch, can reach and may index.
It answers whether AdSense and each AI bot can read the site.
The findings cover robots.txt, tags, sitemaps, redirects, links and ads, and the expectations in the config.
No page is fetched that robots.txt closes to the audit's own agents; it says which --agent would open one.
With --state and no URL, a stored crawl is judged again with no network, by the live robots.txt or by a draft.

Exit status: 0 clean; 1 a finding reaches --fail-on, or the URL led to no page;
3 a host of the site is parked or could not be reached, or the output could not be written.`,
		Example: `  mannerbot audit example.com --out report.html
  mannerbot audit example.com --agent Googlebot --agent Mediapartners-Google --state site.db
  mannerbot audit --state site.db --robots draft.txt
  mannerbot audit --state site.db --format links --out links.csv`,
		RunE: c.run,
	}
	flags := cmd.Flags()
	flags.StringVarP(&c.out, "out", "o", "", "write to this `file`, such as report.html, instead of standard output")
	addChoice(cmd, &c.format, "format", "how to write the result (default: by the extension of --out, else text)", auditFormatNames()...)
	flags.StringVar(&c.draft, "robots", "", "judge the site by this draft `file` instead of its live robots.txt")
	c.findings.register(cmd)
	c.flags.register(cmd,
		"`name` to fetch as, for a site of yours; repeatable, and a URL goes to the first that may fetch it (default mannerbot)")
	flags.BoolVar(&c.flags.crawler.CheckExternal, "external", false,
		"also request each link to another site once, and report the broken ones")
	flags.Lookup("sitemaps").Hidden = true // An audit always reads them.
	allowUnset(cmd)
	return cmd
}

func (c *auditCommand) run(cmd *cobra.Command, args []string) (err error) {
	options, err := c.options(cmd)
	if err != nil {
		return err
	}
	job, err := c.flags.prepare(cmd, args)
	if err != nil {
		return err
	}
	// The config's URLs do not send the trial of a draft back to the site.
	stored := c.flags.state.name != "" && !job.crawler.Refresh && len(args) == 0 && (len(job.seeds) == 0 || c.draft != "")
	if !stored && len(job.seeds) == 0 && !job.crawler.Refresh {
		return errors.New("name a site, as in \"mannerbot audit example.com\", or a stored crawl with --state")
	}
	out, err := openOut(c.out, cmd.OutOrStdout(), inputFiles(cmd)...)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(writeFault(out.Close()), err) }()
	format := c.chooseFormat(job.screen)
	open := c.flags.state.open
	if stored {
		open = c.flags.state.read
	}
	state, err := open(cmd.Context())
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, state.Close()) }()

	var summary *crawler.Summary
	var crawlStatus error
	if stored {
		sayWhatNeedsRequests(job)
	} else {
		job.crawler.Inspect, job.crawler.Sitemaps = true, true
		summary, crawlStatus = job.run(cmd.Context(), state)
		if summary == nil {
			return crawlStatus
		}
	}
	// The link graph is large and lives to the end. By default the heap would grow to twice its size.
	usualGrowth := debug.SetGCPercent(40)
	defer debug.SetGCPercent(usualGrowth)
	result, err := audit.Run(cmd.Context(), state.Store, options)
	if err != nil {
		return errors.Join(crawlStatus, err)
	}
	if crawlStatus == error(exitIncomplete) && summary.Missed == nil && result.Queued == 0 { //nolint:errorlint // A wrapped one is a fault.
		// Only other people's hosts are parked, and the note not-checked names their URLs.
		crawlStatus = nil
	}
	runtime.GC() // The link graph is garbage now, and the output can take its place.
	result.Findings = slices.DeleteFunc(result.Findings, func(f audit.Finding) bool {
		return len(c.findings.keep([]lint.Finding{f.Finding})) == 0
	})
	if err := c.write(cmd, out, format, result); err != nil {
		return err
	}
	c.tell(cmd, job.screen, format, result)
	return cmp.Or(crawlStatus, c.findings.status(lintFindings(result)))
}

// sayWhatNeedsRequests names the flags that do nothing to a state which is only read.
func sayWhatNeedsRequests(job *crawlJob) {
	if c := job.crawler; c.Assets || c.CheckExternal || c.Render != "" && c.Render != crawler.RenderNever {
		job.screen.notice("The state is only read, so --assets, --external and --render request nothing: add --refresh.")
	}
}

func (c *auditCommand) options(cmd *cobra.Command) (options audit.Options, err error) {
	options.Expect, err = readExpectations(cmd)
	if err != nil || c.draft == "" {
		return options, err
	}
	options.Draft, err = readRobotsFile(c.draft)
	if options.Draft == nil {
		options.Draft = []byte{} // An empty draft is one too.
	}
	return options, err
}
