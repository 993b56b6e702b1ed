package collybot

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"

	"github.com/gocolly/colly/v2"
)

// A Prepared is a visit as OnRequest has left it. It is never stored, and does not change.
type Prepared struct {
	URL    string
	Header http.Header
	// Refusal says why it must not be sent. It is empty if it may be.
	Refusal string

	member  *member
	request *colly.Request
	// visits are those that OnRequest made.
	visits []Visit
}

// Prepare runs OnRequest, unless that has been done for the key. All tries and redirects of a visit share a key.
func (b *Bot) Prepare(ctx context.Context, key string, visit Visit) (*Prepared, error) {
	if p, ok := b.prepared.Get(key); ok {
		return p, nil
	}
	if visit.Clone >= len(b.members) {
		return nil, fmt.Errorf("the state has a visit by number %d of Clones, which is missing: list the same as before", visit.Clone)
	}
	p := &Prepared{member: b.members[visit.Clone]}
	target, err := url.Parse(visit.URL)
	if err != nil || !p.member.allows(visit.URL, target.Hostname()) {
		p.Refusal = "the collector's domains or filters rule it out"
		return p, nil //nolint:nilerr // It is the URL's outcome.
	}
	p.request = p.member.newRequest(target, visit)
	p.visits, err = b.call(ctx, func() {
		for _, callback := range p.member.onRequest {
			callback(p.request)
		}
	})
	if err != nil {
		return nil, err
	}
	p.URL, p.Header = p.request.URL.String(), p.request.Headers.Clone()
	b.removeIdentity(p.Header)
	if p.request.IsAbort() {
		p.Refusal = "the collector's OnRequest aborted it"
	}
	b.prepared.Add(key, p)
	return p, nil
}

func (m *member) newRequest(target *url.URL, visit Visit) *colly.Request {
	// This is the only way to make a request that belongs to a collector.
	request, _ := m.UnmarshalRequest([]byte("{}"))
	header := m.usualHeader()
	maps.Copy(header, visit.Header.Clone())
	request.URL, request.Host, request.Method, request.Headers = target, target.Host, visit.Method, &header
	request.Depth, request.Body = max(visit.Depth, 1), nil
	if visit.Body != nil {
		request.Body = bytes.NewReader(visit.Body)
	}
	for key, value := range visit.Ctx {
		request.Ctx.Put(key, value)
	}
	return request
}
