package collybot

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/gocolly/colly/v2"
)

// largestBody stands for a MaxBodySize of zero, which in colly is no limit.
const largestBody = 1 << 30

// defaults returns a collector on which nothing is set.
var defaults = sync.OnceValue(func() *colly.Collector {
	c := new(colly.Collector)
	c.Init()
	return c
})

// unsupported are the settings that cannot hold on a frontier.
var unsupported = []struct {
	name, wayOut string
	isSet        func(*colly.Collector) bool
}{
	{"Limit", "set the Crawler's Delay and PerHost", hasLimits},
	{"SetStorage", "give the Crawler a Store", hasOwnStorage},
	{"SetRedirectHandler", "drop it; AllowedDomains and the URL filters judge each redirect", hasRedirectHandler},
	{
		"SetProxy, WithTransport or fetch.NewCollector", "use colly.NewCollector, and the Crawler's Proxy or Transport",
		func(c *colly.Collector) bool { return clientOf(c).Transport != nil },
	},
	{"AllowURLRevisit", "drop it; the Crawler's Refresh revisits", func(c *colly.Collector) bool { return c.AllowURLRevisit }},
	{"MaxRequests", "set the Crawler's MaxPages", func(c *colly.Collector) bool { return c.MaxRequests > 0 }},
	{"CacheDir", "give the Crawler a Store", func(c *colly.Collector) bool { return c.CacheDir != "" }},
	{"CheckHead", "drop it; the Crawler's MaxBytes ends a large download", func(c *colly.Collector) bool { return c.CheckHead }},
	{"TraceHTTP", "drop it; each record has its Seconds", func(c *colly.Collector) bool { return c.TraceHTTP }},
}

// check names each unsupported setting of a collector and its clones, with what to use instead.
func check(collectors []*colly.Collector) error {
	if !hasKnownFields() {
		return errors.New("this version of colly cannot be run as a Collector: require colly v2.3.0")
	}
	for i, c := range collectors {
		switch {
		case !isReady(c):
			return errors.New("a collector is not ready: make the Collector with colly.NewCollector, and Clones with its Clone")
		case clientOf(c) != clientOf(collectors[0]) || slices.Contains(collectors[:i], c):
			return fmt.Errorf("number %d of Clones is no clone of the Collector, or is listed twice: make it with Clone", i)
		}
	}
	var problems []error
	for _, setting := range unsupported {
		if slices.ContainsFunc(collectors, setting.isSet) {
			problems = append(problems, fmt.Errorf("a Collector cannot have %s: %s", setting.name, setting.wayOut))
		}
	}
	return errors.Join(problems...)
}

// Settings are those of a collector that a crawl takes over. All but Jar are zero unless the user has set them.
type Settings struct {
	UserAgent string
	Timeout   time.Duration
	MaxBytes  int64
	Jar       http.CookieJar
}

// Settings returns those of the collector. Its clones share all but the User-Agent and the limit for a body.
func (b *Bot) Settings() Settings {
	c := b.members[0].Collector
	s := Settings{Jar: clientOf(c).Jar}
	if s.Jar == nil {
		s.Jar = noCookies{}
	}
	if c.UserAgent != defaults().UserAgent {
		s.UserAgent = c.UserAgent
	}
	if timeout := clientOf(c).Timeout; timeout != clientOf(defaults()).Timeout {
		s.Timeout = timeout
	}
	for _, m := range b.members {
		switch {
		case m.MaxBodySize <= 0:
			s.MaxBytes = max(s.MaxBytes, largestBody)
		case m.MaxBodySize > defaults().MaxBodySize:
			s.MaxBytes = max(s.MaxBytes, int64(m.MaxBodySize))
		}
	}
	return s
}

// noCookies is the jar after DisableCookies.
type noCookies struct{}

func (noCookies) SetCookies(*url.URL, []*http.Cookie) {}

func (noCookies) Cookies(*url.URL) []*http.Cookie { return nil }
