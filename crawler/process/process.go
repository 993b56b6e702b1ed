// Package process is the contract between a crawl and the processors that plug into it.
//
// A [Processor] sees one URL at a time, through a [Pass]. It adds to the record, queues URLs, and stores facts under its own name.
// robots.txt, the pace and withholding are no processors. They are fixed steps, which come first.
//
// Package crawler has aliases for these types, so a bot need not import this one.
package process

import (
	"context"
	"iter"
	"net/http"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/text/encoding"
)

// A Processor is one capability of a crawl. Only Name and Run are needed. Its value serves one run at a time.
type Processor struct {
	// Name is that of its settings and facts in a state. A crawl that has had the processor does not go on without it.
	Name string
	// Settings is a pointer to a value that encoding/json can write. It is stored with the crawl.
	// A later run that leaves the value zero gets the stored one. Another value makes a refresh read every page again.
	Settings any

	// Start is called before any request, once Settings has its value. An error refuses the run.
	Start func() error
	// Run gets each page whose content was read and may be used. It is called concurrently.
	// An error ends the run, and leaves the page queued.
	Run func(ctx context.Context, pass *Pass) error
	// Finish is called when no host has work that is due. It must be safe to repeat, and to run in several processes at once.
	Finish func(ctx context.Context, state State) error

	// SeesAll has Run called for every URL, whatever its outcome: also for assets, sitemaps, probes and withheld pages.
	SeesAll bool
	// WantsLinks has [Pass.Links] and [Pass.NofollowLinks] filled, which takes time.
	WantsLinks bool
	// Files are paths, such as "/ads.txt", to probe on each origin in scope. Links to them are not followed.
	Files []string
	// NeedsBody reports whether a refresh must fetch a page whole, because its last visit left too little.
	NeedsBody func(last *Visit) bool
}

// A Pass is what a processor sees of one URL. It is valid until Run returns.
type Pass struct {
	// Visit is what will be stored. Only this may be changed.
	*Visit
	Crawl
	// Processor is the one that is running.
	Processor *Processor

	// Earlier is what the last visit left, or nil. IsOutdated is set if settings that shape a record have changed since.
	Earlier    *Visit
	IsOutdated bool
	// IsSeed is set on a seed and where it redirects. IsRequested is set if a bot asked for the URL.
	IsSeed, IsRequested bool
	// IsAnnounced is set if [Crawl.Revisit] has asked for it.
	IsAnnounced bool

	// Header and Body are the reply, if one came. Err is why none did.
	Header http.Header
	Body   []byte
	Err    error
	// IsRead is set if the reply is a 2xx whose content has been read, and HTML if that is a web page.
	IsRead bool
	HTML   *HTML
	// Base is what relative URLs are resolved against.
	Base string

	// Links are the URLs in scope that a page links to or a sitemap lists, and NofollowLinks those with rel=nofollow.
	Links, NofollowLinks []string
	// Dates has the dates that a sitemap or a feed gives, by URL.
	Dates map[string]string
	// Assets are those that processors have required so far.
	Assets []string

	// Probe is set if the URL was only probed. Such a visit leaves facts, but no record.
	Probe *Probe
	// Agent made the request, after the server had refused the agents in Refused. IsSample is set if every agent should try the URL.
	Agent    string
	Refused  []Answer
	IsSample bool
}

// SetFacts stores a value under the processor's name, as encoding/json writes it. [Visit.FactsOf] reads it.
func (p *Pass) SetFacts(value any) error { return p.SetFactsOf(p.Processor.Name, value) }

// HTML is a web page.
type HTML struct {
	// Text is the page in UTF-8, after its scripts have run if it was rendered. Charset is nil if it came in UTF-8.
	Text    []byte
	Charset encoding.Encoding
	// Rendering sets these. Raw is the text that the server sent, and Requested what its scripts asked for.
	// Loaded are those of the requests that were GETs and got an answer, and what the page wanted to prefetch.
	Raw               []byte
	Requested, Loaded []string
}

// A Probe asks for a URL only to see its status.
type Probe struct {
	URL string
	// Agent is the one that asks. Empty means the first that may.
	Agent string
	// IsExternal is set for a link to another site. That is asked once, under the crawl's own name. Redirects counts those so far.
	IsExternal bool
	Redirects  int
}

// An Answer is the status that an agent got.
type Answer struct {
	Agent  string `json:"agent"`
	Status int    `json:"status"`
}

// Crawl is what a pass may ask of the crawl. What it queues is stored together with the visit. Its URLs are absolute.
type Crawl interface {
	// Document returns the parsed page, which all processors share and none may change. It is empty if Pass.HTML is nil.
	Document(ctx context.Context) (*goquery.Document, error)
	// InScope reports whether the crawl would follow a link to a URL.
	InScope(url string) bool
	// Follow queues a URL as a link of the page would.
	Follow(ctx context.Context, url string) error
	// FollowRedirect queues a URL at the page's own depth, as a redirect would.
	FollowRedirect(url string)
	// Require queues a URL as an asset of the page, on any host and at any depth.
	Require(url string)
	// Revisit has a URL visited again, unless this refresh has done so.
	Revisit(ctx context.Context, url string) error
	// QueueProbe queues a probe. An external one of a host in scope is left out.
	QueueProbe(probe Probe)
}

// State is the stored crawl, as [Processor.Finish] sees it.
type State interface {
	// Visits yields the visits that have a record, without their bodies, in the order in which the URLs were found.
	Visits(ctx context.Context, onlyProvisional bool) iter.Seq2[*Visit, error]
	// Unfinished returns the names of the queues that still have entries.
	Unfinished(ctx context.Context) (map[string]bool, error)
	// Amend reads a provisional visit whole, and stores what change makes of it. If that is no longer provisional, it is reported.
	Amend(ctx context.Context, visit *Visit, change func(whole *Visit) error) error
	// Forget removes a URL and its visit from the crawl.
	Forget(ctx context.Context, visit *Visit) error
}
