package crawler

import (
	"context"
	"maps"
	"net/http"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/mannerbot/mannerbot/internal/fault"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// An outgoing is one request of a crawl, of any sort.
type outgoing struct {
	method  string
	url     weburl.URL
	header  http.Header
	body    []byte
	reading gate.Reading

	agent *gate.Identity
	// rules are nil only for robots.txt itself.
	rules *robots.Rules
	// typed is set if the user named the URL.
	typed bool
	// anonymous keeps the user's headers and cookies back.
	anonymous bool
	// started is set for a side request, whose sender waits for it. It is called when the host is claimed.
	started func()
}

// requestFor returns the request for the entry's own URL.
func (w *hostWorker) requestFor(ctx context.Context, v *visit) (*outgoing, error) {
	if err := w.loadEarlier(ctx, v); err != nil {
		return nil, err
	}
	reading, err := v.kind.reading(w, v)
	if err != nil {
		return nil, err
	}
	reading.Buffer, reading.Share = v.space.body, &v.share
	request := &outgoing{
		method: v.method(), url: v.url, header: w.conditions(v), reading: reading, agent: v.agent, rules: v.rules, typed: v.isTyped(),
	}
	v.isConditional = request.header != nil
	if asked := v.task.Request; asked != nil {
		request.header, request.body = overlay(asked.Header, request.header), asked.Body
	}
	return request, nil
}

// exchange sends a request through colly and the gate, under a host's lease. Every request of a crawl goes through here.
func (r *run) exchange(ctx context.Context, host *hostLease, o *outgoing) (exchange gate.Exchange, err error) {
	if !host.pace.Due() {
		return exchange, gate.ErrNotDue
	}
	permit := gate.Permit{
		Identity: o.agent, Rules: o.rules, Typed: o.typed, Host: host.pace, Leased: host.isValid,
		ClaimAddress: r.addressClaimer(host, o.started != nil), Waiting: r.going, Started: o.started,
	}
	if o.started != nil {
		// What has begun is finished, also when the crawl is stopping.
		permit.Waiting = ctx
	}
	header := o.header
	if !o.anonymous {
		permit.Cookies = r.jars[o.agent]
		if r.trusted[o.url.Origin()] {
			header = overlay(r.Header, header)
		}
	}
	err = r.sender.Fetch(ctx, o.method, string(o.url), header, o.body, func(request *http.Request) (err error) {
		exchange, err = r.sender.Do(ctx, gate.Request{Request: request, Reading: o.reading}, permit)
		return err
	})
	r.commitIfUrgent(host)
	return exchange, err
}

// commitIfUrgent has a longer delay or a pause stored at once, so that a crash cannot forget it.
func (r *run) commitIfUrgent(host *hostLease) {
	if host.hasUrgentState() {
		r.wake.signal()
	}
}

// overlay returns the headers of both, with those of top winning. It changes neither.
func overlay(base, top http.Header) http.Header {
	if len(base) == 0 {
		return top
	}
	both := maps.Clone(base)
	maps.Copy(both, top)
	return both
}

// takeExchange notes when the request was made, and its reply if there is one.
func (v *visit) takeExchange(exchange gate.Exchange, err error) {
	v.sent = err == nil || !fault.IsBeforeSending(err)
	if exchange.Began.IsZero() {
		exchange.Began = time.Now()
	}
	v.record.Time = exchange.Began.UTC().Truncate(time.Millisecond)
	v.record.Seconds = float64(exchange.Took.Microseconds()) / 1e6
	if err == nil {
		v.record.Status = exchange.Response.StatusCode
		v.reply = stored.Reply{Header: exchange.Response.Header, Body: exchange.Content}
	}
}

// takeContent notes what every kind of content has.
func (v *visit) takeContent() {
	header, body := v.reply.Header, v.reply.Body
	v.hasContent = true
	v.record.Outcome, v.record.ContentType, v.record.Bytes = Fetched, scan.MediaType(header, body), len(body)
	v.facts.ETag, v.facts.Modified = header.Get("Etag"), header.Get("Last-Modified")
	v.facts.Digest, v.facts.Tags = xxhash.Sum64(body), robots.HeaderTags(header)
}
