package fetch

import (
	"cmp"
	"context"
	"net/http"

	"github.com/gocolly/colly/v2"
)

// A fetcher is a colly collector over a Gate, for one request at a time.
// colly's own robots.txt, limits, cookies, timeout and visited set are off.
type fetcher struct {
	collector colly.Collector
	gate      *Gate

	response *http.Response
	err      error
}

func (g *Gate) newFetcher() *fetcher {
	f := &fetcher{gate: g}
	// Unlike colly.NewCollector, Init lets no environment variable override a setting.
	f.collector.Init()
	f.collector.AllowURLRevisit = true
	f.collector.ParseHTTPErrorResponse = true
	f.collector.SetClient(&http.Client{Transport: f})
	return f
}

// RoundTrip keeps the reply and shows colly a bare one, because colly would copy, cut and transcode the body,
// and its client would follow a Location or fail on a sloppy one.
func (f *fetcher) RoundTrip(request *http.Request) (*http.Response, error) {
	if f.response, f.err = f.gate.RoundTrip(request); f.err != nil { //nolint:bodyclose // Get's caller closes it.
		return nil, f.err
	}
	return &http.Response{StatusCode: f.response.StatusCode, Body: http.NoBody, Uncompressed: true}, nil
}

// Get makes one request through the Gate. It does not follow a redirect. The header may be nil.
func (g *Gate) Get(ctx context.Context, url string, header http.Header) (*http.Response, error) {
	f, ok := g.fetchers.Get().(*fetcher)
	if !ok {
		f = g.newFetcher()
	}
	f.collector.Context = ctx
	err := f.collector.Request(http.MethodGet, url, nil, nil, header.Clone())
	response, err := f.response, cmp.Or(f.err, err)
	f.collector.Context, f.response, f.err = nil, nil, nil
	g.fetchers.Put(f)
	return response, err
}
