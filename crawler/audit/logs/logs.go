// Package logs tells from a server's access logs which bots kept the rules of its robots.txt.
//
// Make a [Tally] with [New], pass each log to [Tally.Read], and ask for [Tally.Rows].
// Memory is bounded, however long the logs are.
package logs

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
)

const (
	// mostStrangers is how many bots that are neither known nor in the file get a row. The rest share "*".
	mostStrangers = 1000
	// These are the sizes of the caches of User-Agent headers and of DNS results.
	cachedHeaders, cachedClaims = 10_000, 100_000
	// longestHeader is how much of a User-Agent header is searched for a name.
	longestHeader = 512
)

// A Bot is the record of the requests that bear one name. Any client but a browser is one, and "-" stands for those with no name.
type Bot struct {
	Agent string `json:"agent"`
	// Identity is empty unless the tally has a resolver. Then a name has one Bot for each identity.
	Identity Identity `json:"identity,omitempty"`
	Requests int      `json:"requests"`
	// Forbidden counts the requests that robots.txt forbids.
	Forbidden int `json:"forbidden"`
	// MeantToBlock counts those that it allows, but would forbid once mended by [lint.Fix].
	MeantToBlock int `json:"meant_to_block"`
	// FirstForbidden and FirstMeantToBlock are examples, as the client sent them.
	FirstForbidden    string `json:"first_forbidden,omitempty"`
	FirstMeantToBlock string `json:"first_meant_to_block,omitempty"`
	// CrawlDelay is the gap in seconds that the file asks of the bot, or zero.
	CrawlDelay float64 `json:"crawl_delay,omitempty"`
	// TooSoon counts the requests that surely began closer than that to the bot's previous one, in any of the logs.
	TooSoon int `json:"too_soon"`
	// KeptDelay is nil if no delay is asked, or the log's times cannot tell.
	KeptDelay *bool `json:"kept_delay,omitempty"`
}

// A Row is a [Bot] with what it asked for and what it got.
type Row struct {
	Bot
	// Statuses counts the replies by their status, such as "200". It is "unknown" where the log has none.
	Statuses map[string]int `json:"statuses"`
	// TopPaths are the ten paths that the bot requested most.
	TopPaths []PathCount `json:"top_paths"`
	// TopPathsApproximate is set if there were too many paths to remember. Their counts may then be too low.
	TopPathsApproximate bool `json:"top_paths_approximate,omitempty"`
	// TooSoonApproximate is set if there were too many requests to put in order. TooSoon may then be too low.
	TooSoonApproximate bool `json:"too_soon_approximate,omitempty"`
	// Impostors counts the requests from outside the bot's ranges, and is nil if it has none.
	// They count in Requests and in nothing else.
	Impostors *int `json:"impostors,omitempty"`
	// Unverifiable counts the requests that the ranges cannot judge, as the log has no public address. They count as the bot's.
	Unverifiable int `json:"unverifiable,omitempty"`
}

// A Tally adds up access logs. It is not safe for concurrent use.
type Tally struct {
	// URLs, if it is set, is given each request that counts as a bot's own.
	URLs *URLTable

	file, mended *robots.File
	resolver     Resolver
	names        names
	visitors     map[string]*visitor // by name, in lower case
	strangers    int
	unnamed      *visitor                         // has the rules that all strangers share
	headers      *simplelru.LRU[string, *visitor] // nil for a header that names no bot
	claims       *simplelru.LRU[claim, Identity]
	ranges       map[string]*addressSet // by name, in lower case
	paths        pathCounters
	timelines    timelines
	only         *visitor // nil for all
}

// A visitor is a bot's name, its rules and its records.
type visitor struct {
	agent        robots.Agent
	rules, meant *robots.Rules
	ranges       *addressSet // nil if none are known
	records      map[Identity]*record
}

type record struct {
	Bot
	statuses                map[string]int
	paths                   *pathCounter
	impostors, unverifiable int
	timeline                *timeline
}

// New returns an empty tally that judges by a robots.txt. If resolver is not nil, it tells real
// bots from impostors by forward-confirmed reverse DNS.
func New(robotsTxt []byte, resolver Resolver) *Tally {
	mended := lint.Fix(robotsTxt)
	t := &Tally{
		file: robots.Parse(robotsTxt), mended: robots.Parse(mended), resolver: resolver,
		names: namesIn(mended), visitors: map[string]*visitor{},
		ranges: map[string]*addressSet{}, paths: pathCounters{budget: pathBudget}, timelines: timelines{budget: mostStarts},
	}
	t.unnamed = t.newVisitor("*")
	t.visitors["*"] = t.unnamed
	// The only error is for a size below one.
	t.headers, _ = simplelru.NewLRU[string, *visitor](cachedHeaders, nil)
	t.claims, _ = simplelru.NewLRU[claim, Identity](cachedClaims, nil)
	return t
}

// Only has the tally pass over all other bots. It must come before the logs.
// It fails for a known bot that no log can tell, since it sends no requests or another's User-Agent.
func (t *Tally) Only(agent robots.Agent) error {
	if name, _ := t.names.botIn(agent.UserAgent); agent.Known() && name != agent.Name {
		if agent.UserAgent == "" {
			return fmt.Errorf("%s is only a name in robots.txt, so no log has it: name a bot that sends requests", agent.Name)
		}
		return fmt.Errorf("%s sends the User-Agent of %s, so no log tells them apart: name that one", agent.Name, name)
	}
	key := strings.ToLower(agent.Name)
	if t.visitors[key] == nil {
		t.visitors[key] = t.newVisitor(agent.Name)
	}
	t.only, t.names[key] = t.visitors[key], agent.Name
	return nil
}

// Rows returns the bots seen so far, the busiest first. Browsers are left out.
func (t *Tally) Rows() []Row {
	var rows []Row
	for _, v := range t.visitors {
		for _, r := range v.records {
			row := Row{
				Bot: r.Bot, Statuses: maps.Clone(r.statuses), Unverifiable: r.unverifiable,
				TopPaths: r.paths.top(topPaths), TopPathsApproximate: r.paths.pruned,
			}
			gaps, tooSoon := r.timeline.count()
			row.TooSoon, row.TooSoonApproximate = tooSoon, r.timeline.partial
			if tooSoon > 0 || gaps > 0 && !r.timeline.partial {
				row.KeptDelay = new(tooSoon == 0)
			}
			if v.ranges != nil {
				row.Impostors = new(r.impostors)
			}
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, func(a, b Row) int {
		return cmp.Or(b.Requests-a.Requests, cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Identity, b.Identity))
	})
	return rows
}

func (t *Tally) newVisitor(name string) *visitor {
	// Every name here is a token, so this cannot fail.
	agent, _ := robots.NewAgent(name)
	// A bot that is known to ignore robots.txt is still held to it.
	agent = agent.Polite()
	return &visitor{agent, t.file.For(agent), t.mended.For(agent), t.ranges[strings.ToLower(name)], map[Identity]*record{}}
}

// visitorOf returns the bot that a User-Agent header names, or nil.
func (t *Tally) visitorOf(header string) *visitor {
	header = header[:min(len(header), longestHeader)]
	v, cached := t.headers.Get(header)
	if cached {
		return v
	}
	name, listed := t.names.botIn(header)
	key := strings.ToLower(name)
	v = t.visitors[key]
	switch {
	case v != nil || name == "":
	case listed:
		v = t.newVisitor(name)
		t.visitors[key] = v
	case t.strangers < mostStrangers:
		t.strangers++
		v = &visitor{robots.Agent{Name: name}, t.unnamed.rules, t.unnamed.meant, nil, map[Identity]*record{}}
		t.visitors[key] = v
	default:
		v = t.unnamed
	}
	t.headers.Add(strings.Clone(header), v)
	return v
}

func (t *Tally) add(ctx context.Context, req request) {
	v := t.visitorOf(req.userAgent)
	if v == nil || t.only != nil && v != t.only {
		return
	}
	identity := t.identify(ctx, v.agent, req.client)
	r := v.records[identity]
	if r == nil {
		r = &record{
			Bot:      Bot{Agent: v.agent.Name, Identity: identity, CrawlDelay: v.rules.Delay().Seconds()},
			statuses: map[string]int{}, paths: t.paths.newCounter(), timeline: t.timelines.newTimeline(v.rules.Delay()),
		}
		v.records[identity] = r
	}
	r.Requests++
	if v.ranges != nil {
		switch v.ranges.identify(req.client) {
		case Impostor:
			r.impostors++
			return
		case Unverifiable:
			r.unverifiable++
		}
	}
	r.countStatus(req.status)
	path := pathOf(req.target)
	if path == "" {
		return
	}
	t.paths.add(r.paths, path)
	if t.URLs != nil && identity != Impostor {
		t.URLs.add(req)
	}
	// A bot has to read robots.txt before it can keep it.
	if path != "/robots.txt" {
		r.judge(req, v)
		t.timelines.add(r.timeline, req)
	}
}

func (r *record) countStatus(status string) {
	if !isStatus(status) {
		status = "unknown"
	}
	// A map keeps the latest key, which would keep its whole line.
	r.statuses[strings.Clone(status)]++
}

func (r *record) judge(req request, v *visitor) {
	if !v.rules.Check(req.target).Allowed {
		r.Forbidden++
		r.FirstForbidden = cmp.Or(r.FirstForbidden, req.target)
	} else if !v.meant.Check(req.target).Allowed {
		r.MeantToBlock++
		r.FirstMeantToBlock = cmp.Or(r.FirstMeantToBlock, req.target)
	}
}
