package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/audit"
)

type auditCommand struct {
	flags              crawlFlags
	findings           findingFlags
	draft, out, format string
	baseURL, baseline  string
}

func newAuditCommand(commandLine []string) *cobra.Command {
	c := auditCommand{flags: crawlFlags{commandLine: commandLine}}
	cmd := &cobra.Command{
		Use:   "audit URL...|DIR",
		Short: "Crawl a site once, and show it as each known bot sees it",
		Long: `Crawl a site once, sitemaps included, and say for every known bot which pages it may fetch, can reach and may index.
It answers whether AdSense and each AI bot can read the site.
The findings cover robots.txt, tags, sitemaps, redirects, links and ads, and the expectations in the config.
No page is fetched that robots.txt closes to the audit's own agents; it says which --agent would open one.
With --state and no URL, a stored crawl is judged again with no network, by the live robots.txt or by a draft.
With --base-url, a folder is read as the site that it will be. "-" reads URLs from standard input, and judges each.

Exit status: 0 clean; 1 a finding that --baseline lacks reaches --fail-on;
3 a host of the site is parked or could not be reached, or the output could not be written.`,
		Example: `  mannerbot audit example.com --out report.html
  mannerbot audit example.com --agent Googlebot --agent Mediapartners-Google --state site.db
  mannerbot audit --state site.db --robots draft.txt
  mannerbot audit public --base-url https://example.com/ --assets --out audit.sarif
  mannerbot audit - --format pages --out moved.csv < old-urls.txt
  mannerbot audit example.com --baseline known.jsonl`,
		RunE: c.run,
	}
	flags := cmd.Flags()
	flags.StringVarP(&c.out, "out", "o", "", "write to this `file`, such as report.html, instead of standard output")
	addChoice(cmd, &c.format, "format", "how to write the result (default: by the extension of --out, else text)", auditFormatNames()...)
	flags.StringVar(&c.draft, "robots", "", "judge the site by this draft `file` instead of its live robots.txt")
	flags.StringVar(&c.baseURL, "base-url", "", "read the folder that is named as the site at this `URL`, with no network")
	flags.StringVar(&c.baseline, "baseline", "", "mark each finding new, known or fixed by this `file`, an earlier jsonl; only new ones fail")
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
	start := time.Now()
	options, err := c.options(cmd)
	if err != nil {
		return err
	}
	if options.Folder, err = c.openFolder(cmd, args); err != nil {
		return err
	}
	if options.Folder != nil {
		defer options.Folder.Close()
		args = []string{c.baseURL}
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
	out, err := openOut(c.out, cmd.OutOrStdout(), append(inputFiles(cmd), c.baseline)...)
	if err != nil {
		return err
	}
	format := c.chooseFormat(cmd, job.screen)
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
		job.crawler.Store, job.isFolder, job.screen.isAudit = state.Store, options.Folder != nil, true
		if job.seeds, err = audit.Prepare(cmd.Context(), job.crawler, options, job.seeds); err != nil {
			return err
		}
		if summary, crawlStatus = job.run(cmd.Context(), state); summary == nil {
			return crawlStatus
		}
	}
	result, err := audit.Run(cmd.Context(), state.Store, options)
	if err != nil {
		return errors.Join(crawlStatus, err)
	}
	if err := out.write(result.Private, func(w io.Writer) error { return format.Write(w, result) }); err != nil {
		return err
	}
	c.tell(cmd, job.screen, format, result, start)
	return c.status(crawlStatus, summary, result)
}

// status leaves it to the findings whether a site that answered is at fault. Summary is nil if the state was only read.
func (c *auditCommand) status(crawlStatus error, summary *crawler.Summary, result *audit.Result) error {
	status, _ := crawlStatus.(exitStatus) //nolint:errorlint // A wrapped one is a fault of the run itself.
	if crawlStatus != nil && status != exitFindings && status != exitIncomplete {
		return crawlStatus
	}
	// Other people's hosts may be parked, and the note not-checked then names their URLs.
	if status == exitIncomplete && (result.Queued > 0 && summary.Parked != nil || isOutOfReach(summary)) {
		return crawlStatus
	}
	if c.findings.failOn != neverFail && result.Fails(c.findings.failOn) {
		return exitFindings
	}
	return nil
}

// isOutOfReach leaves an outage aside: an audit reports what the server said, and page-lost has that.
func isOutOfReach(s *crawler.Summary) bool {
	return errors.Is(statusOf(&crawler.Summary{Totals: s.Totals, Missed: s.Missed}), exitIncomplete)
}

// openFolder returns nil unless the argument is a built site.
func (c *auditCommand) openFolder(cmd *cobra.Command, args []string) (*audit.Folder, error) {
	isFolder := len(args) == 1 && isDirectory(args[0])
	switch typed := slices.IndexFunc(notForFolders, cmd.Flags().Changed); {
	case c.baseURL == "" && isFolder && !looksLikeSite(args[0]):
		return nil, fmt.Errorf("%s is a folder: say where it will be published, as in --base-url https://example.com/", args[0])
	case c.baseURL == "":
		return nil, nil
	case !isFolder:
		return nil, errors.New(`--base-url goes with one folder that exists, as in "mannerbot audit public --base-url https://example.com/"`)
	case typed >= 0:
		return nil, fmt.Errorf("a folder is read whole each time, with no network: drop --%s", notForFolders[typed])
	}
	return audit.OpenFolder(args[0], c.baseURL)
}

var notForFolders = []string{"state", "refresh", "external", "depth", "scope"}

func isDirectory(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// looksLikeSite is true for a name such as example.com, which a copy of that site may also have as its folder.
func looksLikeSite(name string) bool {
	host, _, _ := strings.Cut(name, "/")
	return strings.Contains(strings.Trim(host, "."), ".")
}

// sayWhatNeedsRequests names the flags that do nothing to a state which is only read.
func sayWhatNeedsRequests(job *crawlJob) {
	if c := job.crawler; c.Assets || c.CheckExternal || c.Render != "" && c.Render != crawler.RenderNever {
		job.screen.notice("The state is only read, so --assets, --external and --render request nothing: add --refresh.")
	}
}

func (c *auditCommand) options(cmd *cobra.Command) (options audit.Options, err error) {
	options.Ignore, options.DraftName = c.findings.ignore, c.draft
	if options.Expect, err = readExpectations(cmd); err != nil {
		return options, err
	}
	if c.baseline != "" {
		if options.Baseline, err = readFile(c.baseline, audit.ReadBaseline); err != nil {
			return options, fmt.Errorf("--baseline: %w. To make one, audit with --out baseline.jsonl", err)
		}
	}
	if c.draft != "" {
		options.Draft, err = readRobotsFile(c.draft)
		options.Draft = append([]byte{}, options.Draft...) // An empty draft is one too.
	}
	return options, err
}
