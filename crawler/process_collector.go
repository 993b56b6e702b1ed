package crawler

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/gocolly/colly/v2"

	"github.com/mannerbot/mannerbot/internal/collybot"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// askCollector is the step in which a collector's OnRequest callbacks change a request that is due, or abort it.
func (w *hostWorker) askCollector(ctx context.Context, v *visit) error {
	if w.bot == nil || !v.kind.isPage {
		return nil
	}
	if !w.host.pace.Due() {
		return gate.ErrNotDue
	}
	prepared, err := w.bot.Prepare(ctx, v.firstKey(), v.asCollyVisit())
	if err != nil {
		return err
	}
	asked, err := weburl.Parse(prepared.URL)
	switch isRedirected := v.task.Chain != nil; {
	case prepared.Refusal != "":
		// Bots abort to end a run, so the next one asks again.
		v.retry = true
		v.end(Skipped, prepared.Refusal)
	case err != nil || !isRedirected && asked.Origin() != v.url.Origin():
		v.failForNow("the collector's OnRequest moved it to another site: abort it there, and visit the other URL")
	case isRedirected:
		v.header = v.headerAfterRedirect(asked, prepared.Header)
	default:
		v.url, v.header = w.clean(asked), prepared.Header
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

// collectorCallbacks hands each outcome to the collector's callbacks, and queues what they visit.
type collectorCallbacks struct{ *run }

func (c collectorCallbacks) process(ctx context.Context, v *visit) error {
	isFollowed := v.record.Outcome == Redirect && c.hasFollowed(v, weburl.URL(v.record.Location))
	if !v.kind.isPage || isFollowed {
		return nil
	}
	visits, err := c.bot.Deliver(ctx, v.firstKey(), v.asCollyVisit(), v.asCollyReply())
	if err != nil {
		return err
	}
	page := &Page{Record: v.record, base: v.base}
	for _, visit := range visits {
		request := Request{URL: visit.URL, Method: visit.Method, Header: visit.Header, Body: visit.Body, Data: collectorData{&visit.State}}
		if err := page.Queue(request); err != nil {
			c.bot.Warn("a visit cannot be made", "from", v.address(), "why", err)
		}
	}
	c.queueRequests(v, page.queued)
	return nil
}

// A collector has no way to hear that a page is unchanged.
func (collectorCallbacks) needsBody(*earlier) bool { return true }

func (v *visit) asCollyReply() collybot.Reply {
	r := &v.record
	reply := collybot.Reply{URL: string(v.url) + v.task.Route, Status: r.Status, Header: v.reply.Header.Clone(), Body: v.reply.Body}
	switch {
	case r.Outcome == Blocked:
		reply.Err = fmt.Errorf("%w: %s", colly.ErrRobotsTxtBlocked, r.Reason)
	case !v.hasContent && r.Status < http.StatusBadRequest:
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
