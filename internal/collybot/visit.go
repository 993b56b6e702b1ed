package collybot

import (
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/gocolly/colly/v2"
)

// A Visit is a request that a callback has made.
type Visit struct {
	Method string
	Header http.Header
	Body   []byte
	State
}

// State is what colly carries from a request to its reply, through any redirects. It is stored with the crawl.
type State struct {
	// URL is the one that was visited.
	URL string `json:"url"`
	// Clone counts the listed clones from one. Zero is the collector itself.
	Clone int               `json:"clone,omitempty"`
	Depth int               `json:"depth,omitempty"`
	Ctx   map[string]string `json:"ctx,omitempty"`
}

// intercept stands in for a collector's OnRequest callbacks. It lets only the request for a delivery go on.
func (b *Bot) intercept(clone int, request *colly.Request) {
	if d := b.delivery.Load(); d != nil && d.start(request) {
		return
	}
	request.Abort()
	if request.URL.Scheme != "http" && request.URL.Scheme != "https" {
		return
	}
	visit := b.visitOf(clone, request)
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.collecting {
		const wayOut = "make it a seed, or log in with a clone that is not listed"
		b.crawl.Fail(fmt.Errorf("the collector visited %s%s outside its callbacks: %s", request.URL.Host, request.URL.Path, wayOut))
	}
	b.visits = append(b.visits, visit)
}

func (b *Bot) visitOf(clone int, request *colly.Request) Visit {
	visit := Visit{Method: request.Method, Header: request.Headers.Clone()}
	visit.State = State{URL: request.URL.String(), Clone: clone, Depth: request.Depth, Ctx: b.stringsOf(request.Ctx)}
	// What every request gets is added when it is sent, so that it is never stored.
	for name, values := range b.members[clone].usualHeader() {
		if slices.Equal(visit.Header[name], values) {
			delete(visit.Header, name)
		}
	}
	b.removeIdentity(visit.Header)
	if request.Method == http.MethodPost && visit.Header.Get("Content-Type") == "" {
		visit.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if request.Body != nil {
		visit.Body, _ = io.ReadAll(request.Body) // colly's own bodies are in memory.
	}
	return visit
}

func (b *Bot) stringsOf(ctx *colly.Context) map[string]string {
	texts := map[string]string{}
	ctx.ForEach(func(key string, value any) any {
		if text, isString := value.(string); isString {
			texts[key] = text
		} else {
			b.Warn("a visit takes only the strings of its Ctx with it, so a value was left behind", "key", key)
		}
		return nil
	})
	return texts
}

// usualHeader returns what colly puts in each of the collector's requests.
func (m *member) usualHeader() http.Header {
	header := http.Header{}
	if m.Headers != nil {
		for name, values := range *m.Headers {
			header[http.CanonicalHeaderKey(name)] = slices.Clone(values)
		}
	}
	for name, value := range map[string]string{"User-Agent": m.UserAgent, "Accept": "*/*"} {
		if header[name] == nil {
			header.Set(name, value)
		}
	}
	return header
}

// removeIdentity takes out the headers that would make another group of robots.txt apply, or another site's.
func (b *Bot) removeIdentity(header http.Header) {
	isOwn := func(m *member) bool { return m.UserAgent == header.Get("User-Agent") }
	if slices.ContainsFunc(b.members, isOwn) {
		header.Del("User-Agent")
	}
	for _, name := range []string{"User-Agent", "Host", "X-Audit-By"} {
		if header[name] != nil {
			b.Warn("a request cannot set " + name + ", because the crawl's agent and the URL decide it")
			header.Del(name)
		}
	}
}
