package fetch

import (
	"errors"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"time"

	"github.com/gocolly/colly/v2"
	"github.com/gocolly/colly/v2/debug"
	"github.com/gocolly/colly/v2/storage"
	"golang.org/x/net/publicsuffix"

	"github.com/mannerbot/mannerbot/internal/collybot"
)

// colly's setters replace a collector's client or its transport without telling anyone.
// So hooks look at the client before each request, and put the Gate back.

// ErrTransportReplaced fails the requests of a collector that was given another transport,
// by SetProxy, SetProxyFunc, WithTransport or SetClient.
var ErrTransportReplaced = errors.New("another transport or a proxy would drop robots.txt and the pace, so nothing was sent: " +
	"use (&fetch.Gate{Proxy: proxy}).NewCollector() or (&fetch.Gate{Transport: transport}).NewCollector() instead")

// install hooks in at four places, since each alone can be lost: a clone has none of its parent's
// callbacks, and the user may set another debugger, storage or cookie jar.
func (m *manners) install(c *colly.Collector) {
	m.collector, m.unnamed, m.clients = c, c.UserAgent, map[**http.Client]*http.Client{}
	_ = c.SetStorage(watchingStorage{&storage.InMemoryStorage{}, m})                 // It never fails.
	jar, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // Nor does this.
	c.SetClient(&http.Client{Jar: jar})
	// This gives the new client colly's own redirect checks, such as AllowedDomains.
	c.SetRedirectHandler(nil)
	c.SetDebugger(watchingDebugger{m})
	c.OnRequestHeaders(func(*colly.Request) { m.reclaim() })
	m.reclaim()
}

// reclaim undoes what colly's setters did, and returns the timeout that the user has set, if any.
func (m *manners) reclaim() time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	if field := collybot.ClientField(m.collector); m.clients[field] == nil {
		m.clients[field] = new(http.Client)
	}
	for field, client := range m.clients {
		if *field != client {
			client = m.adopt(**field)
			*field, m.clients[field] = client, client
		}
		// No hook can return an error, so a foreign transport gives way to one that fails.
		if client.Transport != m && client.Transport != (replaced{}) {
			client.Transport = replaced{}
		}
		if client.Timeout != 0 {
			m.timeout, client.Timeout = client.Timeout, 0
		}
	}
	return m.timeout
}

// adopt takes a copy, since the user's client may serve others too.
func (m *manners) adopt(client http.Client) *http.Client {
	if client.Transport == nil || client.Transport == m.gate {
		client.Transport = m
	}
	if client.Jar != nil {
		client.Jar = watchingJar{client.Jar, m}
	}
	return &client
}

type replaced struct{}

func (replaced) RoundTrip(request *http.Request) (*http.Response, error) {
	closeBody(request)
	return nil, ErrTransportReplaced
}

// A watchingJar is asked on every hop, just before the client reads its transport.
type watchingJar struct {
	http.CookieJar
	manners *manners
}

func (j watchingJar) Cookies(u *url.URL) []*http.Cookie {
	j.manners.reclaim()
	return j.CookieJar.Cookies(u)
}

// A watchingStorage is asked about each visit, unless revisits are allowed.
type watchingStorage struct {
	storage.Storage
	manners *manners
}

func (s watchingStorage) IsVisited(request uint64) (bool, error) {
	s.manners.reclaim()
	return s.Storage.IsVisited(request)
}

// A watchingDebugger hears of the requests of clones too.
type watchingDebugger struct{ manners *manners }

func (watchingDebugger) Init() error { return nil }

func (d watchingDebugger) Event(event *debug.Event) {
	if event.Type == "request" || event.Type == "requestHeaders" {
		d.manners.reclaim()
	}
}
