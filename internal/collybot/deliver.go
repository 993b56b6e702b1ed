package collybot

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gocolly/colly/v2"

	"github.com/mannerbot/mannerbot/internal/reduce"
	"github.com/mannerbot/mannerbot/internal/sitemap"
)

// A Reply is what became of a visit.
type Reply struct {
	// URL is where its redirects ended.
	URL    string
	Status int
	Header http.Header
	Body   []byte
	// Err is set in place of the last three if there is no reply.
	Err error
}

// A delivery is a reply on its way through colly, which believes that it is making the request.
type delivery struct {
	Reply
	prepared *colly.Request
	started  atomic.Bool
}

type deliveryKey struct{}

// Deliver runs the callbacks for a reply, and returns what they visit.
func (b *Bot) Deliver(ctx context.Context, key string, visit Visit, reply Reply) ([]Visit, error) {
	// OnError may count on OnRequest, also for a URL that was never sent.
	p, err := b.Prepare(ctx, key, visit)
	if err != nil {
		return nil, err
	}
	defer b.prepared.Remove(key)
	if p.Refusal != "" {
		return p.visits, nil
	}
	request := *p.request
	request.Headers = new(request.Headers.Clone())
	if final, err := url.Parse(reply.URL); err == nil {
		request.URL = final
	}
	visits, err := b.call(ctx, func() {
		d := &delivery{Reply: reply, prepared: p.request}
		b.delivery.Store(d)
		defer b.delivery.Store(nil)
		p.member.Context = context.WithValue(ctx, deliveryKey{}, d)
		if err := request.Do(); err != nil && !d.started.Load() {
			b.Warn("the collector did not take a reply", "url", reply.URL, "why", err)
		}
	})
	return slices.Concat(p.visits, visits), err
}

// start reports whether a request is the delivery's own, and if so makes it the one that OnRequest saw.
func (d *delivery) start(request *colly.Request) bool {
	isOwn := request.Ctx == d.prepared.Ctx && d.started.CompareAndSwap(false, true)
	if isOwn {
		request.ID, request.ResponseCharacterEncoding = d.prepared.ID, d.prepared.ResponseCharacterEncoding
	}
	return isOwn
}

// RoundTrip answers the request for a delivery from memory. Any other is from a clone that the bot was not given.
func (b *Bot) RoundTrip(request *http.Request) (response *http.Response, err error) {
	d, _ := request.Context().Value(deliveryKey{}).(*delivery)
	if d != nil && b.delivery.CompareAndSwap(d, nil) {
		response, err = d.response(request)
	} else {
		response, err = b.sendAside(request)
	}
	if err != nil {
		return nil, err
	}
	says, err := reduce.Response(response, b.crawl.Agent)
	if err != nil {
		return nil, err
	}
	if says.NoIndex {
		b.Warn("a page says noindex or refuses the purpose, so the callbacks get only its links", "url", request.URL.Redacted())
	}
	return response, nil
}

func (b *Bot) sendAside(request *http.Request) (*http.Response, error) {
	// Before any callback has run, it is a login.
	if b.hasBegun.Load() {
		b.Warn("a clone that is not in Clones made a request, which is not queued, retried or waited for", "host", request.URL.Host)
	}
	b.sentAside.Store(true)
	return b.crawl.Aside.RoundTrip(request)
}

func (r *Reply) response(request *http.Request) (*http.Response, error) {
	if r.Err != nil {
		return nil, r.Err
	}
	response := &http.Response{StatusCode: r.Status, Header: r.Header, Body: io.NopCloser(bytes.NewReader(r.Body)), Request: request}
	// colly unzips such a file itself, with no limit.
	isNamedGzip := strings.Contains(strings.ToLower(r.Header.Get("Content-Type")), "gzip") ||
		strings.HasSuffix(strings.ToLower(request.URL.Path), ".xml.gz")
	size, isGzip := unzippedSize(r.Body, sitemap.MaxBytes+1)
	response.Uncompressed = !isNamedGzip || !isGzip
	if !response.Uncompressed && size > sitemap.MaxBytes {
		return nil, fmt.Errorf("it unzips to more than %d MiB", sitemap.MaxBytes>>20)
	}
	return response, nil
}

func unzippedSize(body []byte, limit int64) (size int64, isGzip bool) {
	unzipped, err := gzip.NewReader(bytes.NewReader(body))
	if err != nil {
		return 0, false
	}
	size, _ = io.CopyN(io.Discard, unzipped, limit) // colly reports a broken file.
	return size, true
}
