// Package logs tells from a server's access logs which bots kept the rules of its robots.txt.
//
// Make a [Tally] with [New], pass each log to [Tally.Read], and ask for [Tally.Bots].
// Memory does not grow with the length of the logs.
package logs

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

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

// A Bot is the record of the requests that bear one name.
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
	// TooSoon counts the requests that were surely closer than that to the bot's previous one in the log.
	TooSoon int `json:"too_soon"`
	// KeptDelay is nil if no delay is asked, or the log's times cannot tell.
	KeptDelay *bool `json:"kept_delay,omitempty"`
}

// A Tally adds up access logs. It is not safe for concurrent use.
type Tally struct {
	file, mended *robots.File
	resolver     Resolver
	names        names
	visitors     map[string]*visitor // by name, in lower case
	strangers    int
	unnamed      *visitor                         // has the rules that all strangers share
	headers      *simplelru.LRU[string, *visitor] // nil for a header that names no bot
	claims       *simplelru.LRU[claim, Identity]
}

// A visitor is a bot's name, its rules and its records.
type visitor struct {
	agent        robots.Agent
	rules, meant *robots.Rules
	records      map[Identity]*record
}

type record struct {
	Bot
	last time.Time
	gaps int
}

// New returns an empty tally that judges by a robots.txt. If resolver is not nil, it tells real
// bots from impostors by forward-confirmed reverse DNS.
func New(robotsTxt []byte, resolver Resolver) *Tally {
	mended := lint.Fix(robotsTxt)
	t := &Tally{
		file: robots.Parse(robotsTxt), mended: robots.Parse(mended), resolver: resolver,
		names: namesIn(mended), visitors: map[string]*visitor{},
	}
	t.unnamed = t.newVisitor("*")
	t.visitors["*"] = t.unnamed
	// The only error is for a size below one.
	t.headers, _ = simplelru.NewLRU[string, *visitor](cachedHeaders, nil)
	t.claims, _ = simplelru.NewLRU[claim, Identity](cachedClaims, nil)
	return t
}

// Bots returns the bots seen so far, the busiest first. Requests that name no bot are left out.
func (t *Tally) Bots() []Bot {
	var bots []Bot
	for _, v := range t.visitors {
		for _, r := range v.records {
			bot := r.Bot
			if r.gaps > 0 {
				bot.KeptDelay = new(bot.TooSoon == 0)
			}
			bots = append(bots, bot)
		}
	}
	slices.SortFunc(bots, func(a, b Bot) int {
		return cmp.Or(b.Requests-a.Requests, cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Identity, b.Identity))
	})
	return bots
}

func (t *Tally) newVisitor(name string) *visitor {
	// Every name here is a token, so this cannot fail.
	agent, _ := robots.NewAgent(name)
	// A bot that is known to ignore robots.txt is still held to it.
	agent = agent.Polite()
	return &visitor{agent, t.file.For(agent), t.mended.For(agent), map[Identity]*record{}}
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
	switch v = t.visitors[key]; {
	case v != nil || name == "":
	case listed:
		v = t.newVisitor(name)
		t.visitors[key] = v
	case t.strangers < mostStrangers:
		t.strangers++
		v = &visitor{robots.Agent{Name: name}, t.unnamed.rules, t.unnamed.meant, map[Identity]*record{}}
		t.visitors[key] = v
	default:
		v = t.unnamed
	}
	t.headers.Add(strings.Clone(header), v)
	return v
}

func (t *Tally) add(ctx context.Context, req request) {
	v := t.visitorOf(req.userAgent)
	if v == nil {
		return
	}
	identity := t.identify(ctx, v.agent, req.client)
	r := v.records[identity]
	if r == nil {
		r = &record{Bot: Bot{Agent: v.agent.Name, Identity: identity, CrawlDelay: v.rules.Delay().Seconds()}}
		v.records[identity] = r
	}
	r.Requests++
	// A bot has to read robots.txt before it can keep it.
	if path, _, _ := strings.Cut(req.target, "?"); path == "" || path == "/robots.txt" {
		return
	}
	if !v.rules.Check(req.target).Allowed {
		r.Forbidden++
		r.FirstForbidden = cmp.Or(r.FirstForbidden, req.target)
	} else if !v.meant.Check(req.target).Allowed {
		r.MeantToBlock++
		r.FirstMeantToBlock = cmp.Or(r.FirstMeantToBlock, req.target)
	}
	r.pace(req.time, v.rules.Delay())
}

// pace compares a request with the one before. Any two that are too close break the delay, so their order is no matter.
func (r *record) pace(at time.Time, delay time.Duration) {
	if delay == 0 || at.IsZero() {
		return
	}
	// Whole seconds can make a gap look up to a second shorter. Finer times still vary with each reply's length.
	doubt := min(delay/10, time.Second)
	if at.Nanosecond() == 0 && r.last.Nanosecond() == 0 {
		doubt = time.Second
	}
	if !r.last.IsZero() && doubt <= delay {
		if r.gaps++; at.Sub(r.last).Abs() <= delay-doubt {
			r.TooSoon++
		}
	}
	r.last = at
}
