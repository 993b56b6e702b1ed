package fetch

import (
	"cmp"
	"errors"
	"log/slog"
	"math"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/gocolly/colly/v2"

	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/reduce"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// NewCollector is [colly.NewCollector] with manners. It is [Gate.NewCollector] on a new Gate,
// which leaves at least one second between requests to a host.
func NewCollector(options ...colly.CollectorOption) *colly.Collector {
	return new(Gate).NewCollector(options...)
}

// NewCollector returns a colly collector whose requests, and those of its clones, all pass the Gate.
// Its callbacks get only the links of a noindex page, and a nofollow page without its links.
// A link that says nofollow, ugc or sponsored comes without its href.
//
// A Gate that has no Agent or UserAgent and has not been used takes both from the collector's UserAgent,
// as that is at the first request. SetRequestTimeout bounds each hop, but not the wait before it.
// A refusal also matches [colly.ErrRobotsTxtBlocked].
//
// Init, and SetClient with a client that has no transport, keep the Gate.
// After any setter has brought another transport, every request fails with [ErrTransportReplaced].
// Abort in OnResponseHeaders skips the other callbacks, but not the download.
func (g *Gate) NewCollector(options ...colly.CollectorOption) *colly.Collector {
	m := &manners{gate: g}
	var initial, chosen string
	// Ours goes first, so that the other options and the COLLY_ variables act on our client.
	c := colly.NewCollector(func(c *colly.Collector) {
		initial = c.UserAgent
		m.install(c)
		for _, option := range options {
			option(c)
		}
		chosen = c.UserAgent
	})
	if chosen != initial {
		// COLLY_USER_AGENT must not take a bot out of its group in robots.txt.
		c.UserAgent = chosen
	}
	return c
}

// manners is the transport of a collector and its clones, which share one client.
type manners struct {
	gate      *Gate
	collector *colly.Collector
	// unnamed is the User-Agent of a collector that was given none.
	unnamed string
	emptied sync.Once

	// mu guards the rest, and our writes to a client. A request passes it before colly reads the client.
	mu sync.Mutex
	// clients has the client that we put in each of colly's backends, by the field that holds it. Init makes a new backend.
	clients map[**http.Client]*http.Client
	timeout time.Duration
}

func (m *manners) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, timeout := request.Context(), m.reclaim()
	if ctx.Value(colly.CheckRevisitKey) == nil {
		// Only colly's own look at robots.txt lacks this key. It is shown no file, because the Gate judges.
		return &http.Response{StatusCode: http.StatusNotFound, Body: http.NoBody, Request: request}, nil
	}
	// A clone or a callback may name a bot whose first collector has no name.
	userAgent := m.collector.UserAgent
	if userAgent == m.unnamed || userAgent == "" {
		userAgent = cmp.Or(request.UserAgent(), m.unnamed)
	}
	m.gate.initAs(userAgent)
	response, err := m.gate.roundTrip(gate.Request{Request: request, BodyPolicy: m.bodyLimit(), Timeout: timeout}, false)
	if errors.Is(err, ErrBlocked) {
		return nil, blockedInColly{err}
	} else if err != nil {
		return nil, err
	}
	// net/http fails on a Location that browsers follow, such as /50%off.
	if _, err := url.Parse(response.Header.Get("Location")); err != nil {
		base, _ := weburl.Parse(request.URL.String()) // The Gate has parsed it.
		if target, err := base.Location(response.Header); err == nil {
			response.Header.Set("Location", string(target))
		}
	}
	says, err := reduce.Response(response, m.gate.identity.Agent)
	if err != nil {
		return nil, err
	}
	if says.NoIndex {
		m.emptied.Do(func() {
			const message = "a page says noindex, so the callbacks get only its links; others like it will not be logged"
			cmp.Or(m.gate.Logger, slog.Default()).WarnContext(ctx, message, "url", request.URL.Redacted())
		})
	}
	return response, nil
}

// bodyLimit keeps colly's way with a long body, which is to cut it, unless the Gate has a limit of its own.
func (m *manners) bodyLimit() gate.BodyPolicy {
	switch {
	case m.gate.MaxBytes != 0:
		return gate.BodyPolicy{Limit: m.gate.MaxBytes}
	case m.collector.MaxBodySize <= 0:
		return gate.BodyPolicy{Limit: math.MaxInt64}
	}
	// The page is read beyond a small limit, so that its robots meta tag is seen.
	return gate.BodyPolicy{Limit: max(int64(m.collector.MaxBodySize), DefaultMaxBytes), Truncate: true}
}

type blockedInColly struct{ error }

func (b blockedInColly) Unwrap() []error { return []error{b.error, colly.ErrRobotsTxtBlocked} }
