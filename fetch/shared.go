package fetch

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"sync"

	"github.com/mannerbot/mannerbot/internal/sitemap"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// Shared returns a Transport for one run of a crawler that must keep the Gate's pace beside the Gate's other users.
// It answers for robots.txt from the Gate's copy, redirects included, so that the site is not asked twice.
//
// Give the crawler the Gate's name, a negative Delay, and a Timeout that leaves room for the Gate's waits.
// Every URL counts as one that a site chose.
func (g *Gate) Shared() http.RoundTripper { return &shared{gate: g, hops: map[string]replay{}} }

type shared struct {
	gate *Gate

	mu sync.Mutex
	// hops holds the redirects of robots.txt that have been handed out, and not yet followed.
	hops map[string]replay
}

// A replay is a copy of robots.txt, and how many of its redirects have been answered.
type replay struct {
	file *robots.Copy
	hop  int
}

func (s *shared) RoundTrip(request *http.Request) (*http.Response, error) {
	url := request.URL.String()
	s.mu.Lock()
	r, isHop := s.hops[url]
	delete(s.hops, url)
	s.mu.Unlock()
	if !isHop {
		if request.URL.RequestURI() != "/robots.txt" || request.Method != http.MethodGet {
			// The crawler has limits of its own, of which a sitemap's is the greatest.
			return s.gate.Do(Request{Request: request, FromSite: true, MaxBytes: max(s.gate.MaxBytes, sitemap.MaxBytes)})
		}
		target, err := weburl.Parse(url)
		if err := cmp.Or(s.gate.init(), err); err != nil {
			return nil, err
		}
		note, _, err := s.gate.readRobots(request.Context(), target, false)
		if err != nil {
			return nil, err
		}
		r.file = note.Copy
	}
	response := &http.Response{
		StatusCode: r.file.Status, Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(r.file.Body)), Request: request,
	}
	if r.hop < len(r.file.Redirects) {
		next := r.file.Redirects[r.hop]
		response.StatusCode, response.Body = http.StatusFound, http.NoBody
		response.Header.Set("Location", next)
		s.mu.Lock()
		s.hops[next] = replay{r.file, r.hop + 1}
		s.mu.Unlock()
	}
	return response, nil
}
