package audit

import (
	"iter"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// A Result is a site as the bots see it.
type Result struct {
	// Seeds are where the crawl began, and FetchedAs the agents under whose names it was made.
	Seeds, FetchedAs []string
	// Folder is the folder that was read in place of the site, if any.
	Folder string
	// Private is set if the crawl had credentials, so that the result is for its owner alone.
	Private bool
	// Began and Crawled are the times of the oldest and the latest answer that the findings rest on. They are zero if there was none.
	Began, Crawled time.Time
	// Queued counts the site's URLs that the crawl has yet to visit. Links and assets on other hosts are not among them.
	Queued int
	// Findings are in order of weight, heaviest first: by level, then by the pages affected.
	// With a baseline the new ones come first, and the fixed ones last.
	Findings []Finding
	// LeftOut says, in a sentence each, which checks could not be made and why.
	LeftOut []string
	// NotAsked says, in a sentence each, which checks the site has use for that cost more requests and were not asked for.
	NotAsked []string
	AdSense  AdSense
	// AI has a row for each known bot that gathers pages for AI, in the order of [robots.Agents].
	AI []AIBot
	// Replies say what happened at /robots.txt, on each origin of the site. Agents that fared alike share one.
	Replies []Reply
	Files   []File
	// URLs are all that the crawl came across on the site, fetched or not, in the order in which they were found.
	URLs []URL
	// Views hold each known bot once, then the crawl's own agents, then "*" for any other bot.
	Views []View
	// Inlinks yields every link of every page. It reads the store again, since the links of a large site would fill the memory.
	Inlinks iter.Seq2[Inlink, error]
}

// Fails reports whether a finding reaches the level, leaving aside those that are known or fixed.
func (r *Result) Fails(level lint.Level) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool {
		return f.Level.Compare(level) >= 0 && f.Baseline != Known && f.Baseline != Fixed
	})
}

// An Inlink is a link on a page. Status is what the link answers, or 0 if it was not requested.
type Inlink struct {
	Page, Link, Text, Rel string
	Status                int
}

// A Standing is how a finding compares with a baseline.
type Standing string

// A finding is New if the baseline lacks one of its causes, or has it at a lighter level. A Fixed one is the baseline's own.
const (
	New   Standing = "new"
	Known Standing = "known"
	Fixed Standing = "fixed"
)

// A Finding is a mistake in a robots.txt or on the site. Its URLs are absolute and complete:
// first those that are at fault, then those that lead to them.
type Finding struct {
	lint.Finding
	// File is the index in [Result.Files] of the robots.txt that it is about, or -1.
	File int `json:"-"`
	// Targets counts the URLs that are at fault, so that URLs[Targets:] are those that lead to them.
	Targets int `json:"targets,omitempty"`
	// Pages counts the pages affected.
	Pages int `json:"pages,omitempty"`
	// Links pair each URL with the pages that refer to it. Only findings about links and resources have them.
	Links []Link `json:"links,omitempty"`
	// Cause is set if one thing other than a line of robots.txt is behind all the URLs. See [Finding.Causes].
	Cause string `json:"cause,omitempty"`
	// Baseline is empty if the audit has none. NewURLs are those that make a finding new, if the baseline has the rest.
	Baseline Standing `json:"baseline,omitempty"`
	NewURLs  []string `json:"new_urls,omitempty"`
	// Paths name the first files to look at, in an audit of a folder.
	Paths []string `json:"-"`
	// Source is the URL or the file name of the robots.txt that it is about.
	Source string `json:"file,omitempty"`
}

// maxPlaces is how many URLs [Finding.Places] returns.
const maxPlaces = 100

// Places returns the first URLs at which to mend a finding: those that lead to the ones at fault, then those themselves.
func (f *Finding) Places() []string {
	sources, targets := f.URLs[f.Targets:], f.URLs[:f.Targets]
	places := slices.Concat(sources[:min(len(sources), maxPlaces)], targets[:min(len(targets), maxPlaces)])
	return places[:min(len(places), maxPlaces)]
}

// A Link is a URL as pages refer to it.
type Link struct {
	URL string `json:"url"`
	// Status is the answer at the end of its redirects. Reason says what is wrong if that does not, or if there was none.
	Status int    `json:"status,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Redirects are the URLs that it is sent on to.
	Redirects []string `json:"redirects,omitempty"`
	Pages     []string `json:"pages"`
}

// AdSense answers whether Mediapartners-Google can read the pages that carry its ad code.
type AdSense struct {
	// Answer is "yes", "no", "no ads" or "unknown", and Reason explains it in whole sentences.
	Answer, Reason string
	// Evidence is nil if there is nothing to look at or to run.
	Evidence *Evidence
}

// Evidence is what an answer rests on.
type Evidence struct {
	// URLs are the pages that stand in the way of a yes.
	URLs []string
	// File is the index in [Result.Files] of the robots.txt whose Line closes most of them. Without a line it is -1.
	File, Line int
	// Command, if there is one, is the audit that would tell.
	Command string
}

// An AIBot is how the site treats one bot that gathers pages for AI.
type AIBot struct {
	Agent robots.Agent
	// Open, Closed and Unknown count the pages by what robots.txt says.
	Open, Closed, Unknown int
	// OnlyAdminClosed is set if some pages are closed, and all of them are a login or an admin area.
	OnlyAdminClosed bool
	// File is the index in [Result.Files] of the robots.txt whose Line closes most pages. Without a line it is -1.
	File, Line int
	// Asked counts the URLs that the audit requested under the bot's name, robots.txt aside. If it is zero, nothing is known of the server.
	// Served of them got a status below 400, and Refused got 401 or 403. Statuses counts them all; 0 stands for no answer.
	Asked, Served, Refused int
	Statuses               map[int]int
	// Signals are what the site says of the pages that are open to the bot, commonest first.
	Signals []Signal
}

// A Signal is one statement about the use of pages: "noindex", or a purpose with its answer, as in "ai-training=no".
type Signal struct {
	Name  string
	Pages int
}

// A Reply is how a request for robots.txt ended.
type Reply struct {
	URL    string
	Agents []string
	// Status is that of the last hop, or 0 if the file could not be read.
	Status int
	// File is the index in [Result.Files] of what was served, or -1 if nothing was or a draft takes its place.
	File int
	// Plain is set if the file came at once with a 2xx, and is no web page.
	Plain bool
	// Account says what happened and what crawlers make of it, in whole sentences.
	Account string
}

// A File is a robots.txt. Origins and agents that are served the same one share it.
type File struct {
	URL string
	// Status is the server's answer. Only a 2xx has a body, and a draft has no status.
	Status int
	Draft  bool
	Body   []byte
	// Decides gives, by line number, how many URLs a line decides for at least one bot.
	Decides map[int]int
}

// A Kind is what a URL turned out to be.
type Kind string

// The kinds of URL. One that is linked to but was not fetched counts as a Page.
const (
	Page     Kind = "page"
	Redirect Kind = "redirect"
	Failure  Kind = "failure"
	Sitemap  Kind = "sitemap"
	Resource Kind = "resource"
)

// A URL is one address on the site.
type URL struct {
	URL  string
	Kind Kind
	// Status is zero if the URL was not requested, or gave no answer.
	Status int
	// Title and Description are known even if the page says noindex. Canonical is the URL that it names as such.
	Title, Description, Canonical string
	// Ads is set if the page carries AdSense code.
	Ads bool
	// NotInspected says why a page's content is unknown. It is empty if the page was read.
	NotInspected string
	// Reason says why a Failure is one.
	Reason string
	// Unrequested is set if the crawl never asked for the URL, although it might have. So there may be no such page.
	Unrequested bool

	// Location is where the URL redirects. After Hops redirects it ends at FinalURL, which is itself if there are none.
	Location, FinalURL string
	Hops, FinalStatus  int

	// Indexing is empty for a sitemap or a resource. WhyNot explains any other value but [Indexable].
	Indexing Indexing
	WhyNot   string
	// Inlinks are the indexes in [Result.URLs] of the other pages that link here, in rising order.
	Inlinks   []int32
	InSitemap bool
	// Depth is the fewest links that lead here from a seed, or -1 if none do.
	Depth int
}

// Indexing says whether Googlebot may index a URL under that address.
type Indexing string

// Undecided is for a page that the audit did not read.
const (
	Indexable    Indexing = "true"
	NotIndexable Indexing = "false"
	Undecided    Indexing = "unknown"
)

// A View is the site as some bots see it, all alike.
type View struct {
	Agents []robots.Agent
	// Access has an element for each of [Result.URLs].
	Access []Access
	// TurnedAway is set if the audit requested URLs under the names of these bots, and the server refused every one.
	TurnedAway bool
}

// Access is what a bot may do with a URL. Neither Allowed nor Blocked is set if robots.txt could not be read.
type Access struct {
	// Line is the line of robots.txt that decides, or 0.
	Line             int32
	Allowed, Blocked bool
	// NoIndex is set if the page was read, and tells this bot not to index it.
	NoIndex bool
	// Unreachable is set if it is certain that no link or sitemap leads the bot to a page that it may fetch.
	Unreachable bool
	// Changed is set if the draft allows what the live file does not, or the reverse.
	Changed bool
	// Refused is set if robots.txt allows the URL, but the server answered 401 or 403 to a request under this bot's name.
	Refused bool
}
