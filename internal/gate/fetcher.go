package gate

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"

	"github.com/gocolly/colly/v2"
)

// A fetcher is a colly collector for one request at a time.
// colly's own robots.txt, limits, cookies, timeout and visited set are off.
type fetcher struct {
	collector colly.Collector
	send      func(*http.Request) error
	err       error
}

func newFetcher() any {
	f := &fetcher{}
	// Unlike colly.NewCollector, Init lets no environment variable override a setting.
	f.collector.Init()
	f.collector.AllowURLRevisit = true
	f.collector.SetClient(&http.Client{Transport: f})
	return f
}

// RoundTrip shows colly a bare reply, because colly would copy, cut and transcode the body,
// and its client would follow a Location or fail on a sloppy one.
func (f *fetcher) RoundTrip(request *http.Request) (*http.Response, error) {
	f.err = f.send(request)
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody, Uncompressed: true}, nil
}

// Fetch has colly make a request, and hands that to send, which keeps the reply. The header and the body may be nil.
func (s *Sender) Fetch(ctx context.Context, method, url string, header http.Header, body []byte, send func(*http.Request) error) error {
	var content io.Reader
	if body != nil {
		content = bytes.NewReader(body)
	}
	f := s.fetchers.Get().(*fetcher)
	f.collector.Context, f.send = ctx, send
	err := f.collector.Request(method, url, content, nil, header.Clone())
	err = cmp.Or(f.err, err)
	f.collector.Context, f.send, f.err = nil, nil, nil
	s.fetchers.Put(f)
	return err
}
