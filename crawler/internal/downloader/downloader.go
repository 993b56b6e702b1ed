// Package downloader makes a crawl's requests under the leases of their hosts, and reads robots.txt for them.
package downloader

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"time"

	"github.com/mannerbot/mannerbot/crawler/internal/schedule"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/budget"
	"github.com/mannerbot/mannerbot/internal/gate"
	"github.com/mannerbot/mannerbot/internal/login"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// parsingBytes bounds the robots.txt files that are being parsed at once.
const parsingBytes = 16 << 20

// Settings are those of a [Downloader].
type Settings struct {
	Sender    *gate.Sender
	Scheduler *schedule.Scheduler
	Store     frontier.Store
	Logger    *slog.Logger
	// Going ends when no more visits should start.
	Going context.Context

	// Agents are those that crawl, and Outsider is the one that checks links to other sites.
	Agents      []*gate.Identity
	Outsider    *gate.Identity
	Credentials *login.Credentials
	// QueueOf returns the name under which a URL's host is queued and paced.
	QueueOf func(weburl.URL) string

	// Refreshed is when the latest refresh began. A robots.txt from before then is read again.
	Refreshed time.Time
	// ReadsUsageFiles adds an origin's TDMRep file and its licences to its rules.
	ReadsUsageFiles bool
	// Discover returns the entries that an origin's rules lead to, such as its sitemaps.
	Discover func(origin string, rules *robots.Rules) []frontier.Entry
}

// A Downloader is safe for concurrent use.
type Downloader struct {
	Settings
	started time.Time
	rules   robots.Cache
	parsing *budget.Pool
}

// New returns the downloader for one run.
func New(settings Settings) *Downloader {
	return &Downloader{Settings: settings, started: time.Now(), parsing: budget.NewPool(parsingBytes)}
}

// Identity returns an agent by its number in a task. The Outsider comes after the others.
func (d *Downloader) Identity(number int) *gate.Identity {
	if number > len(d.Agents) {
		return d.Outsider
	}
	return d.Agents[number-1]
}

// A Request is one request of a crawl, of any sort.
type Request struct {
	Method     string
	URL        weburl.URL
	Header     http.Header
	Body       []byte
	BodyPolicy gate.BodyPolicy

	Agent *gate.Identity
	// Rules are nil only for robots.txt itself.
	Rules *robots.Rules
	// Typed is set if the user named the URL.
	Typed bool
	// Cause decides which credentials go with it, and with the requests for its robots.txt.
	Cause login.Cause
	// Anonymous keeps the user's headers and cookies back.
	Anonymous bool

	// started is set for a side request, whose sender waits for it. It is called when the host is claimed.
	started func()
}

// Send passes a request to the gate, if its host is due. Every request of a crawl goes through here.
func (d *Downloader) Send(ctx context.Context, host *schedule.Host, r *Request) (gate.Exchange, error) {
	if !host.Pace.Due() {
		return gate.Exchange{}, gate.ErrNotDue
	}
	permit := gate.Permit{
		Identity: r.Agent, Rules: r.Rules, Typed: r.Typed, Host: host.Pace, Leased: host.IsValid,
		Address: host.AddressLine(r.started != nil), Waiting: d.Going, Started: r.started,
	}
	if r.started != nil {
		// What has begun is finished, also when the crawl is stopping.
		permit.Waiting = ctx
	}
	var body io.Reader
	if r.Body != nil {
		body = bytes.NewReader(r.Body)
	}
	request, err := http.NewRequestWithContext(ctx, r.Method, string(r.URL), body)
	if err != nil {
		return gate.Exchange{}, err
	}
	if !r.Anonymous {
		header, jar := d.Credentials.For(r.Agent.Agent.Name, r.URL, r.Cause)
		maps.Copy(request.Header, header)
		permit.Cookies = jar
	}
	maps.Copy(request.Header, r.Header)
	defer host.SavePace()
	return d.Sender.Do(ctx, gate.Request{Request: request, BodyPolicy: r.BodyPolicy}, permit)
}

// IsInterruption reports whether a request's error says nothing about the site.
func IsInterruption(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || gate.IsWait(err))
}
