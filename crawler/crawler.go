// Package crawler crawls sites politely, and says what became of every URL.
//
// A [Crawler] with a name and an OnPage callback is a whole bot. It reads robots.txt before any page, keeps each
// host's pace, and honours noindex and nofollow. No setting turns any of that off.
package crawler

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"time"

	"github.com/gocolly/colly/v2"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/collybot"
	"github.com/mannerbot/mannerbot/internal/rendering"
	"github.com/mannerbot/mannerbot/robots"
)

// A Scope says where a crawl may go.
type Scope string

const (
	// ScopePath is the folder of each seed, with all that is under it.
	ScopePath Scope = "path"
	// ScopeHost is the seeds' hosts, with or without "www.", and where a seed has moved.
	ScopeHost Scope = "host"
	// ScopeDomain is all hosts under the same registrable domains.
	ScopeDomain Scope = "domain"
	// ScopeAny is the whole web.
	ScopeAny Scope = "any"
)

// A TextFormat is a way to write a page's main content.
type TextFormat string

// The formats of text.
const (
	Markdown  TextFormat = "markdown"
	PlainText TextFormat = "plain"
)

// A Comparison says what a refresh counts as a change.
type Comparison string

// CompareBody counts any byte of a reply, and CompareContent only a page's title, text and fields.
const (
	CompareBody    Comparison = "body"
	CompareContent Comparison = "content"
)

// A RenderMode says which pages a browser runs.
type RenderMode string

// RenderAuto renders only the pages that are nearly empty without their scripts.
const (
	RenderNever  RenderMode = "never"
	RenderAuto   RenderMode = "auto"
	RenderAlways RenderMode = "always"
)

// A Browser runs the scripts of pages. Package render has it, so that a bot which does not render links none.
type Browser = rendering.Browser

var (
	// ErrStop is for OnPage or OnRecord to return. It ends the run as closing [Crawler.Stop] does. The page counts as done.
	ErrStop = errors.New("stop the crawl")
	// ErrSettings matches every error for which Run refuses to start: a bad setting or seed, or a state of another crawl.
	ErrSettings = errors.New("bad settings")
	// ErrNothingFetched is the error for a crawl that ended without one page, because every seed was blocked or out of reach.
	ErrNothingFetched = errors.New("no page was fetched")
)

// A Crawler holds the settings of a crawl. The zero value works, and is polite.
//
// The fields marked "kept" are stored with the crawl: a later run on the same Store inherits those that it leaves zero.
// Of Header, Jar, Login, Signature, Proxy and Resolve the Store notes only that they were given. A later run must give them again.
type Crawler struct {
	// Agent is the bot's name, which picks its group in robots.txt. Empty means "mannerbot". Kept, and fixed.
	// The name of a known bot brings that bot's User-Agent, and is for auditing one's own site.
	Agent string
	// UserAgent is the header that a bot of your own sends. Empty means one made of Agent and Contact. Kept.
	UserAgent string
	// Contact is an e-mail address or a web page at which a site's owner can reach you. Kept.
	Contact string
	// Header is sent to the seeds' own origins and their https twins only, and is never stored or logged.
	Header http.Header
	// Signature, if not nil, signs every request. A known bot's name cannot be signed.
	Signature *fetch.Signature
	// Jar holds the cookies. Nil means an empty jar for each agent. It is never stored or logged.
	Jar http.CookieJar
	// Login is called in each run before the first page. Its client obeys robots.txt and the pace, and shares the crawl's
	// cookies. What it sends is never stored or logged. An error ends the run.
	Login func(ctx context.Context, client *http.Client) error
	// FollowActions lets a crawl with credentials make the requests that act, such as one to log out or to delete. Kept.
	FollowActions bool

	// Delay is the least time from one reply to the next request to that host. Zero means one second.
	// A negative delay leaves the pace to the site's Crawl-delay, Request-rate and Retry-After. Kept.
	Delay time.Duration
	// AddressDelay is the least time between requests to one IP address, whatever their host names.
	// Zero means a tenth of Delay, and a negative one none. It is off behind a proxy, where the address is not known. Kept.
	AddressDelay time.Duration
	// PerHost is how many requests to one host may overlap if neither side wants a delay. Zero means one.
	PerHost int
	// PaceByDomain paces all hosts of a registrable domain as one. Kept, and fixed.
	PaceByDomain bool
	// Workers is how many URLs are handled at once. Zero means 256. It is at most half the process's limit on open files.
	Workers int
	// Rate caps this process's requests a second. Zero means no cap.
	Rate float64
	// MaxWait is the longest wait for a host; one that asks for more is parked. Zero means ten minutes.
	MaxWait time.Duration

	// Timeout, MaxBytes, Proxy, Resolve and Transport are as in [fetch.Gate].
	// MaxBytes bounds pages, not sitemaps or robots.txt. It is kept.
	Timeout   time.Duration
	MaxBytes  int64
	Proxy     *url.URL
	Resolve   map[string]netip.Addr
	Transport http.RoundTripper

	// Scope says where links may lead. Empty means [ScopeHost]. Kept.
	Scope Scope
	// Include and Exclude narrow the scope: a URL must match one of Include, if there are any, and none of Exclude.
	// Seeds and sitemaps are exempt. Kept.
	Include, Exclude []*regexp.Regexp
	// IgnoreParams names the query parameters to take out of every URL. A name may be a pattern, such as "utm_*". Kept.
	IgnoreParams []string
	// MaxDepth is how many links away from a seed the crawl goes. Zero means no limit, and a negative one seeds only. Kept.
	MaxDepth int
	// Sitemaps adds the pages of the sitemaps that robots.txt names, or else of /sitemap.xml. Kept.
	Sitemaps bool
	// Purpose withholds the content of pages that refuse this use, as noindex does. Kept.
	Purpose robots.Purpose

	// Requests are seeds that need more than a URL.
	Requests []Request
	// Forget takes seeds out of a stored crawl, with their records and what is queued for their sites.
	Forget []string

	// Text, if not empty, adds each page's main content to its record. Kept.
	Text TextFormat
	// Content and Drop are CSS selectors that choose the main content by hand. Kept.
	Content, Drop []string
	// Render says which pages Browser runs before they are read. Empty means [RenderNever]. Kept.
	Render  RenderMode
	Browser Browser
	// Click is a CSS selector. A rendered page has what it matches clicked, while that adds content. Kept.
	Click string
	// Assets also fetches the stylesheets, scripts, pictures and fonts of each page, on any host. Kept.
	Assets bool
	// Downloads is the folder for [Request.SaveAs]. Empty means "downloads".
	Downloads string
	// MaxDownloadBytes bounds each such file. Zero means 1 GiB. Kept.
	MaxDownloadBytes int64

	// MaxPages ends this run after that many fetched pages, and MaxTime after that long. Zero means no limit.
	MaxPages int
	MaxTime  time.Duration
	// Stop, once closed, ends the run as soon as the requests under way are finished and saved.
	Stop <-chan struct{}

	// Store holds the crawl's state. Nil means a new one in memory.
	Store frontier.Store
	// Lease is how long a host stays with a process that has died or stalled. Zero means 30 seconds.
	Lease time.Duration
	// Unset names fields, such as "Assets" or "Jar", that a stored crawl had and should go on without.
	// It also takes the name of a processor.
	Unset []string
	// Refresh visits every URL of a finished crawl again, and sets each record's Change.
	// A refresh is finished once OnRecord and OnFinish have had it all. Until then, a run with Refresh goes on with it.
	Refresh bool
	// Revisit has a refresh request only the seeds, sitemaps and feeds, what those date anew,
	// and this many of the other URLs that are most likely to be stale. Zero means all, and a negative number none.
	Revisit int
	// AcceptLosses has a refresh take the site as it now answers, also if that is an [Outage] or a refusal.
	AcceptLosses bool
	// Compare says what counts as a change. Empty means [CompareContent] if the crawl makes text,
	// and otherwise [CompareBody]. [CompareContent] implies a Text. Kept.
	Compare Comparison
	// KeepBodies stores each reply with its record. Kept.
	KeepBodies bool

	// Inspect stores each page's links, tags and resources for package audit, and looks for /ads.txt. Kept.
	Inspect bool
	// CheckExternal, with Inspect, requests each link to another site once, and follows nothing there. Kept.
	CheckExternal bool
	// OtherAgents fetch what Agent may not or is refused, each in turn, and a small sample besides. Kept, and fixed.
	OtherAgents []string

	// Processors run on each page in their order, after its Text is made and before OnPage.
	Processors []*Processor
	// Follow decides whether a link in scope is followed. It may be asked about a URL many times.
	// It is called concurrently. An error ends the run.
	Follow func(ctx context.Context, link Link) (bool, error)
	// OnPage gets each fetched page whose content may be used. It is called concurrently, by up to Workers goroutines,
	// and a worker waits for it. A page may be delivered again after a crash.
	// An error ends the run and leaves the page queued; a panic costs that page only.
	OnPage func(ctx context.Context, page *Page) error
	// OnWithheld gets, in the same way, each page that says noindex or refuses the Purpose. It may queue requests,
	// which count unless the page also says nofollow. Nothing that it sets is stored.
	OnWithheld func(ctx context.Context, page *Page) error
	// Collector is a colly bot to run on this crawler. Its callbacks get the pages, one at a time, and the crawl follows
	// what they visit in place of every link. It must not be used otherwise during the run.
	Collector *colly.Collector
	// Clones are the Collector's clones, such as one for detail pages. Their visits are queued like its own.
	// Keep their order from run to run. A clone that is not listed obeys robots.txt and the pace, but is not retried or resumed.
	Clones []*colly.Collector
	// OnRecord hears once what became of each URL, fetched or not, after that is stored. An error ends the run.
	// In a fleet it may hear of a passing failure again, because a process that joins retries those.
	// It, OnRecap, OnProgress and OnFinish are called one at a time, on Run's goroutine. A slow one slows the crawl, and loses nothing.
	OnRecord func(ctx context.Context, record Record) error
	// OnRecap hears first of the records that stand from earlier runs. With OnRecord's, they name each URL once.
	OnRecap func(ctx context.Context, record Record) error
	// RecapAlongside lets a run fetch at once if it joins a fleet, or finds more than 10,000 earlier records.
	// OnRecap then hears of them between the calls of OnRecord. Without an OnRecap, such a run never waits for them.
	RecapAlongside bool
	// OnProgress is called when the crawl starts, about four times a second, and when it ends.
	OnProgress func(ctx context.Context, progress Progress) error

	// OnFinish is called once after the last record, with what Run is about to return. It is the place to close an output.
	// An error ends the run with that, and leaves a refresh unfinished.
	OnFinish func(ctx context.Context, summary *Summary, err error) error

	// Logger gets a debug line for each URL, and warnings about hosts. Nil means no log.
	Logger *slog.Logger
}

// A Link is a URL that was found on a page or in a sitemap.
type Link struct {
	URL, From string
	// Depth is the depth that the URL would have.
	Depth int
	// Text and Rel are those of the link's element. Only [Page.Links] sets them.
	Text, Rel string
}

// Run crawls from the seeds, and goes on with whatever the Store holds, until nothing is left or a limit is reached.
// A seed such as "example.com" means "https://example.com/".
//
// Ending ctx abandons the requests under way, saves the rest and returns the context's error.
// However a run ends, another on the same Store goes on where it stopped.
// The summary is nil only if the crawl did not start.
func (c *Crawler) Run(ctx context.Context, seeds ...string) (*Summary, error) {
	ctx, release := collybot.WithContexts(ctx, append([]*colly.Collector{c.Collector}, c.Clones...))
	defer release()
	summary, err := c.run(ctx, seeds)
	if errors.Is(err, errJoinRefresh) {
		return c.run(ctx, seeds)
	}
	return summary, err
}

func (c *Crawler) run(ctx context.Context, seeds []string) (*Summary, error) {
	r, err := newRun(ctx, *c, seeds)
	if err != nil {
		return nil, err
	}
	defer r.close()
	if err := r.job.enter(ctx); err != nil {
		return nil, err
	}
	return r.crawl(ctx)
}
