package crawler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/gocolly/colly/v2"

	"github.com/mannerbot/mannerbot/internal/collybot"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// A collector runs a colly bot on the crawl, as two steps. A nil one stands for a crawl that has no such bot.
type collector struct {
	bot       *collybot.Bot
	links     *linker
	redirects *redirector
}

// collectorData is the Data of a collector's request.
type collectorData struct {
	Colly *collybot.State `json:"colly"`
}

// takeCollector refuses what a collector cannot do here, and takes those of its settings that the crawler leaves to it.
func (c *Crawler) takeCollector() (*collector, error) {
	if c.Collector == nil && c.Clones != nil {
		return nil, errors.New("there are Clones and no Collector: set it to the one that they were cloned from")
	}
	if c.Collector == nil {
		return nil, nil
	}
	bot, err := collybot.New(c.Collector, c.Clones)
	if err != nil {
		return nil, err
	}
	settings := bot.Settings()
	if settings.UserAgent != "" && c.Agent == "" && c.UserAgent == "" {
		c.Agent, c.UserAgent = gate.Identify(settings.UserAgent)
	}
	if c.MaxBytes == 0 && settings.MaxBytes > gate.DefaultMaxBytes {
		c.MaxBytes = settings.MaxBytes
	}
	if c.Jar == nil {
		c.Jar = settings.Jar
	}
	c.Timeout = cmp.Or(c.Timeout, settings.Timeout)
	return &collector{bot: bot}, nil
}

// allows reports whether the collector, if there is one, would request a URL.
func (c *collector) allows(u weburl.URL) bool { return c == nil || c.bot.Allows(string(u), u.Host()) }

// attach takes the collector over for the run, and makes the seeds its visits.
func (c *collector) attach(seeds []seed, crawl collybot.Crawl) (detach func(), err error) {
	for i := range seeds {
		seed := &seeds[i]
		if !c.allows(seed.url) {
			return nil, fmt.Errorf("the collector's AllowedDomains or URL filters rule out the seed %s: change them, or the seed", seed.url)
		}
		seed.task.Added, seed.task.Request = true, cmp.Or(seed.task.Request, &stored.Request{})
		if seed.task.Request.Data == nil {
			seed.task.Request.Data = stored.Encode(collectorData{&collybot.State{URL: string(seed.url) + seed.task.Route}})
		}
	}
	if crawl.Logger.Handler() == slog.DiscardHandler {
		// Its few warnings are all that tells a colly bot's author why it does not act as before.
		crawl.Logger = slog.Default()
	}
	return c.bot.Attach(crawl), nil
}

// prepare is the step in which a collector's OnRequest callbacks change a request that is due, or abort it.
func (c *collector) prepare(ctx context.Context, v *visit) error {
	if !v.kind.isPage {
		return nil
	}
	if !v.host.Pace.Due() {
		return gate.ErrNotDue
	}
	prepared, err := c.bot.Prepare(ctx, v.firstKey(), v.asCollyVisit())
	if err != nil {
		return err
	}
	asked, err := weburl.Parse(prepared.URL)
	switch isRedirected := v.task.Chain != nil; {
	case prepared.Refusal != "":
		// Bots abort to end a run, so the next one asks again.
		v.NeedsRetry = true
		v.end(Skipped, prepared.Refusal)
	case err != nil || !isRedirected && asked.Origin() != v.url.Origin():
		v.failForNow("the collector's OnRequest moved it to another site: abort it there, and visit the other URL")
	case isRedirected:
		v.header = v.headerAfterRedirect(asked, prepared.Header)
	default:
		v.url, v.header = c.links.keys.clean(asked), prepared.Header
		v.base = v.url
	}
	return nil
}

// headerAfterRedirect returns what colly would still send of the first request's header.
func (v *visit) headerAfterRedirect(first weburl.URL, header http.Header) http.Header {
	header = header.Clone()
	if isPlainGet(v.task.Request) {
		header.Del("Content-Type")
	}
	if !isSameOrSecured(first, v.url) {
		header.Del("Authorization")
		header.Del("Cookie")
	}
	return header
}

// firstKey returns the key of the entry with which the visit's redirects began.
func (v *visit) firstKey() string {
	if len(v.task.Chain) > 0 {
		return v.task.Chain[0]
	}
	return v.entry.Key
}

func (v *visit) asCollyVisit() collybot.Visit {
	visit := collybot.Visit{Method: v.method(), State: collybot.State{URL: v.address()}}
	request := v.task.Request
	if request == nil {
		return visit
	}
	visit.Header, visit.Body = request.Header, request.Body
	var data collectorData
	// The data of a request that the collector did not make may be anything.
	if stored.Decode(request.Data, &data) == nil && data.Colly != nil {
		visit.State = *data.Colly
	}
	return visit
}

// deliver is the step that hands each outcome to the collector's callbacks, and queues what they visit.
func (c *collector) deliver(ctx context.Context, v *visit) error {
	if !v.kind.isPage || c.redirects.hasFollowed(v) {
		return nil
	}
	visits, err := c.bot.Deliver(ctx, v.firstKey(), v.asCollyVisit(), v.asCollyReply())
	if err != nil {
		return err
	}
	page := &Page{Record: v.Record, base: v.base}
	for _, visit := range visits {
		request := Request{URL: visit.URL, Method: visit.Method, Header: visit.Header, Body: visit.Body, Data: collectorData{&visit.State}}
		if err := page.Queue(request); err != nil {
			c.bot.Warn("a visit cannot be made", "from", v.address(), "why", err)
		}
	}
	c.links.queueRequests(v, page.queued)
	return nil
}

func (v *visit) asCollyReply() collybot.Reply {
	r := &v.Record
	reply := collybot.Reply{URL: string(v.url) + v.task.Route, Status: r.Status, Header: v.reply.Header.Clone(), Body: v.reply.Body}
	switch {
	case r.Outcome == Blocked:
		reply.Err = fmt.Errorf("%w: %s", colly.ErrRobotsTxtBlocked, r.Reason)
	case !v.isRead && r.Status < http.StatusBadRequest:
		reply.Err = errors.New(r.Reason)
	}
	if reply.Header == nil {
		reply.Header = http.Header{}
	}
	if v.reply.DOM != nil {
		reply.Body = v.reply.DOM
		reply.Header.Set("Content-Type", "text/html; charset=utf-8")
	}
	if r.Withheld {
		reply.Header.Add("X-Robots-Tag", "noindex")
	}
	if r.NoFollow {
		reply.Header.Add("X-Robots-Tag", "nofollow")
	}
	return reply
}
