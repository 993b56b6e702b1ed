package crawler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/gocolly/colly/v2"

	"github.com/mannerbot/mannerbot/internal/collybot"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// takeCollector refuses what a collector cannot do here, and takes its name and its cookies unless the crawler has its own.
func (c *config) takeCollector() (err error) {
	if c.Collector == nil {
		return nil
	}
	c.bot, err = collybot.New(c.Collector, c.Logger)
	if err != nil {
		return err
	}
	if userAgent, isSet := c.bot.UserAgent(); isSet && c.Agent == "" && c.UserAgent == "" {
		c.Agent, c.UserAgent = gate.Identify(userAgent)
	}
	if c.Jar == nil {
		c.Jar = c.bot.Jar()
	}
	return nil
}

// botAllows reports whether the collector, if there is one, would follow a redirect to a URL.
func (c *config) botAllows(u weburl.URL) bool {
	return c.bot == nil || c.bot.Allows(string(u), u.Host())
}

// attachBot takes the collector over for the run, and passes the plain seeds through its filters and OnRequest.
func (r *run) attachBot(ctx context.Context) (detach func(), err error) {
	if r.bot == nil {
		return func() {}, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	r.bot.Attach(sideTransport{run: r, ctx: ctx}, r.agents[0].Agent)
	detach = func() {
		cancel()
		r.bot.Detach()
	}
	var seeds []seed
	for _, given := range r.seeds {
		if given.task.Request != nil {
			seeds = append(seeds, given)
			continue
		}
		visits, err := r.bot.Start(string(given.url) + given.task.Route)
		requests, queueErr := requestsOf(&Page{Record: Record{Rendered: r.renders()}}, visits)
		if err := errors.Join(err, queueErr); err != nil {
			detach()
			return nil, refuse("the collector does not take the seed %s: %w", given.url, err)
		}
		for _, request := range requests {
			request.task.Seed = true
			seeds = append(seeds, seed{url: request.url, task: request.task})
		}
	}
	r.seeds = seeds
	return detach, nil
}

func requestsOf(page *Page, visits []collybot.Visit) ([]queuedRequest, error) {
	for _, visit := range visits {
		err := page.Queue(Request{URL: visit.URL, Method: visit.Method, Header: visit.Header, Body: visit.Body, Data: visit.State})
		if err != nil {
			return nil, err
		}
	}
	return page.queued, nil
}

// collectorCallbacks hands each outcome to the collector's callbacks, and queues what they visit.
type collectorCallbacks struct{ *run }

func (c collectorCallbacks) process(ctx context.Context, v *visit) error {
	isFollowed := v.record.Outcome == Redirect && c.hasFollowed(v, weburl.URL(v.record.Location))
	if !v.kind.isPage || isFollowed {
		return nil
	}
	visit := collybot.Visit{URL: v.address(), Method: v.method()}
	if request := v.task.Request; request != nil {
		visit.Header, visit.Body = request.Header, request.Body
		// Data that another kind of bot has stored leaves the state empty.
		_ = stored.Decode(request.Data, &visit.State)
	}
	response, failure := responseOf(v) //nolint:bodyclose // It is in memory.
	visits := c.bot.Deliver(ctx, visit, response, failure)
	requests, err := requestsOf(&Page{Record: v.record, base: v.base}, visits)
	if err != nil {
		return fmt.Errorf("the collector's callbacks on %s: %w", v.url, err)
	}
	c.queueRequests(v, requests)
	return nil
}

// A collector has no way to hear that a page is unchanged.
func (collectorCallbacks) needsBody(*earlier) bool { return true }

// responseOf returns the visit as colly would have seen it: a reply, or the reason why there is none.
func responseOf(v *visit) (*http.Response, error) {
	r := &v.record
	switch {
	case r.Outcome == Blocked:
		return nil, fmt.Errorf("%w: %s", colly.ErrRobotsTxtBlocked, r.Reason)
	case v.reply.Header == nil || !v.hasContent && r.Status < http.StatusBadRequest:
		return nil, errors.New(r.Reason)
	}
	header, body := v.reply.Header.Clone(), v.reply.Body
	if v.reply.DOM != nil {
		body = v.reply.DOM
		header.Set("Content-Type", "text/html; charset=utf-8")
	}
	if r.Withheld {
		header.Add("X-Robots-Tag", "noindex")
	}
	if r.NoFollow {
		header.Add("X-Robots-Tag", "nofollow")
	}
	return &http.Response{StatusCode: r.Status, Header: header, Body: io.NopCloser(bytes.NewReader(body)), Uncompressed: true}, nil
}
