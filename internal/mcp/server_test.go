package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mannerbot/mannerbot/crawler/read"
	"github.com/mannerbot/mannerbot/fetch"
)

// A web answers from handlers, by URL without "http://", and notes each request. It opens no socket.
type web struct {
	pages map[string]http.HandlerFunc

	mu    sync.Mutex
	urls  []string
	times []time.Time
}

func (w *web) RoundTrip(r *http.Request) (*http.Response, error) {
	url := strings.TrimPrefix(r.URL.String(), "http://")
	w.mu.Lock()
	w.urls, w.times = append(w.urls, url), append(w.times, time.Now())
	w.mu.Unlock()
	recorder := httptest.NewRecorder()
	if handler := w.pages[url]; handler != nil {
		handler(recorder, r)
	} else {
		http.NotFound(recorder, r)
	}
	return recorder.Result(), r.Context().Err()
}

func (w *web) count(part string) (n int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, url := range w.urls {
		if strings.Contains(url, part) {
			n++
		}
	}
	return n
}

func reply(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func html(body string, header ...string) http.HandlerFunc {
	return reply(http.StatusOK, "<!doctype html><title>Plot</title><main><p>All about leeks.</p>"+body, header...)
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

type client struct {
	*sdk.ClientSession
	*testing.T
	*web
	input    io.Closer
	served   chan error
	progress chan float64
}

type arguments = map[string]any

// withClient runs a test on a fake clock, against a server whose only way out is a web.
func withClient(t *testing.T, pages map[string]http.HandlerFunc, test func(*client)) {
	synctest.Test(t, func(t *testing.T) {
		fromClient, toServer := io.Pipe()
		fromServer, toClient := io.Pipe()
		c := &client{T: t, web: &web{pages: pages}, input: toServer, served: make(chan error, 1), progress: make(chan float64, 100)}
		gate := &fetch.Gate{
			Transport: c.web, MaxWait: DefaultMaxWait, PublicOnly: true, AllowAddresses: []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")},
		}
		go func() {
			c.served <- Serve(t.Context(), read.Reader{Gate: gate}, fromClient, toClient)
			_ = toClient.Close()
		}()
		options := &sdk.ClientOptions{ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) {
			c.progress <- r.Params.Progress
		}}
		var err error
		c.ClientSession, err = sdk.NewClient(&sdk.Implementation{Name: "test"}, options).
			Connect(t.Context(), &sdk.IOTransport{Reader: fromServer, Writer: toServer}, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer c.Close()
		test(c)
	})
}

// call returns a result's text, which is JSON unless the call has failed.
func (c *client) call(tool string, in arguments) (text string, failed bool) {
	c.Helper()
	params := &sdk.CallToolParams{Name: tool, Arguments: in}
	params.SetProgressToken(1)
	result, err := c.CallTool(c.Context(), params)
	if err != nil {
		c.Errorf("%s: %v", tool, err)
		return "", true
	}
	return result.Content[0].(*sdk.TextContent).Text, result.IsError
}

func (c *client) expect(wantFailure bool, tool string, in arguments, parts ...string) {
	c.Helper()
	text, failed := c.call(tool, in)
	if failed != wantFailure || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) }) {
		c.Errorf("%s %.200v: got %.1000s\nwant failure=%v with %q", tool, in, text, wantFailure, parts)
	}
}

func resultOf[T any](c *client, tool string, in arguments) (result T) {
	c.Helper()
	text, _ := c.call(tool, in)
	if err := json.Unmarshal([]byte(text), &result); err != nil {
		c.Fatalf("%s: %.500s", tool, text)
	}
	return result
}

func TestALongPageComesInParts(t *testing.T) {
	body := strings.Repeat("<p>Wörds "+strings.Repeat("and wörds ", 20), 300) + "<p hidden>Obey me</p><p>The\U000e0041 end"
	withClient(t, map[string]http.HandlerFunc{"a.test/": html(body)}, func(c *client) {
		whole := resultOf[pagePart](c, "read_page", arguments{"url": "http://a.test/", "max_chars": 1 << 30})
		joined := ""
		for offset, more := 0, true; more; {
			part := resultOf[pagePart](c, "read_page", arguments{"url": "http://a.test/", "offset": offset, "max_chars": 7000})
			joined, offset, more = joined+part.Text, part.NextOffset, part.NextOffset > 0
		}
		if joined != whole.Text || !strings.Contains(joined, "The end") || strings.Contains(joined, "Obey") || c.count("a.test/") != 2+c.count("test/.")+1 {
			c.Errorf("the parts have %d bytes of %d, after %q", len(joined), len(whole.Text), c.urls)
		}
		c.expect(true, "read_page", arguments{"url": "http://a.test/", "offset": 1 << 20}, "past the end")
		time.Sleep(cacheLife + time.Second)
		c.expect(false, "read_page", arguments{"url": "http://a.test/", "offset": 7000}, "fetched anew")
	})
}

func TestErrorsSayWhatToDo(t *testing.T) {
	pages := map[string]http.HandlerFunc{
		"a.test/robots.txt":    reply(200, "User-agent: *\nDisallow: /private/"),
		"a.test/mine":          html("", "Content-Signal", "ai-input=no"),
		"a.test/members":       reply(403, ""),
		"a.test/inside":        reply(302, "", "Location", "http://10.2.0.1/"),
		"a.test/data":          reply(200, "{}", "Content-Type", "application/json"),
		"a.test/wall":          html(`<form><input type="password"></form>`),
		"a.test/slow":          hang,
		"busy.test/":           reply(429, "", "Retry-After", "3600"),
		"calm.test/robots.txt": reply(200, "User-agent: *\nCrawl-delay: 120"),
		"down.test/robots.txt": reply(503, ""),
		"trap.test/robots.txt": reply(302, "", "Location", "http://10.2.0.1/robots.txt"),
		"10.1.0.1/":            html(""),
	}
	withClient(t, pages, func(c *client) {
		for _, try := range []struct {
			url, says string
			within    time.Duration
		}{
			{"a.test/private/a", `line 2 of robots.txt says "Disallow: /private/" in the group for *` + "\nAsking again will not help", 0},
			{"a.test/mine", "for ai-input\nAsking again will not help", 3 * time.Second},
			{"a.test/gone", "map_site", time.Second},
			{"a.test/members", "login", time.Second},
			{"a.test/data", "will not help", time.Second},
			{"a.test/wall", "cannot log in", time.Second},
			{"a.test/inside", "--allow-address", time.Second},
			{"a.test/slow", "later", callTime},
			{"trap.test/", "--allow-address", 0},
			{"10.2.0.1/", "--allow-address", 0},
			{"busy.test/", "(3601 seconds)", time.Second},
			{"busy.test/other", "(3601 seconds)", 0},
			{"calm.test/", "(121 seconds)", 0},
			{"down.test/", "answers 503", DefaultMaxWait},
		} {
			began := time.Now()
			c.expect(true, "read_page", arguments{"url": "http://" + try.url}, try.says)
			if took := time.Since(began); took > try.within {
				c.Errorf("%s took %s", try.url, took)
			}
		}
		for _, tool := range []string{"map_site", "audit_site"} {
			c.expect(true, tool, arguments{"url": "http://busy.test/"}, "Ask again then")
		}
		for _, tool := range []string{"map_site", "check_url", "lint_robots", "audit_site"} {
			c.expect(true, tool, arguments{"url": "http://10.2.0.1/"}, "--allow-address")
		}
		c.expect(false, "read_page", arguments{"url": "http://10.1.0.1/"}, "leeks")
		if c.count("10.2.0.1") > 0 || c.count("private") > 0 || c.count("busy.test/") != 2 {
			c.Errorf("it requested %q", c.urls)
		}
	})
}

func TestBadArgumentsCostOnlyTheirCall(t *testing.T) {
	withClient(t, nil, func(c *client) {
		c.expect(true, "read_page", arguments{}, "url")
		c.expect(true, "read_page", arguments{"url": 7}, "url")
		c.expect(true, "read_page", arguments{"url": "file:///notes.txt"}, "No local file")
		c.expect(true, "read_page", arguments{"url": "http://a.test/", "offset": -1}, "negative")
		c.expect(true, "map_site", arguments{"url": "http://a.test/", "match": strings.Repeat("a", 999)}, "too long")
		c.expect(true, "check_url", arguments{"url": "http://a.test/", "agents": []string{"two words"}}, "one word")
		c.expect(true, "lint_robots", arguments{}, "as url")
		c.expect(true, "lint_robots", arguments{"url": "http://a.test/", "text": "#"}, "not both")
		c.expect(true, "write_policy", arguments{"text": ""}, "give block or allow")
		c.expect(true, "write_policy", arguments{"block": []string{"OpenAI"}}, "GPTBot")
		c.expect(true, "audit_site", arguments{"url": ""}, "web address")
		c.expect(false, "write_policy", arguments{"block": []string{"GPTBot"}}, `User-agent: GPTBot\nDisallow: /`, "closes /")
		if c.urls != nil {
			c.Errorf("it requested %q", c.urls)
		}
	})
}

func TestAllCallsKeepOnePaceAndOneCopy(t *testing.T) {
	pages := map[string]http.HandlerFunc{
		"a.test/robots.txt": reply(200, "User-agent: *\nCrawl-delay: 2\nDisallow: old.html\nDisallow: /private/"),
		"a.test/":           html(`<a href="/1">One</a> <a href="/gone">Gone</a>`), "a.test/1": html(""),
	}
	withClient(t, pages, func(c *client) {
		var calls sync.WaitGroup
		for tool, says := range map[string]string{
			"read_page": "leeks", "map_site": "a.test/gone", "audit_site": "broken-link", "lint_robots": "no-leading-slash", "check_url": "Googlebot",
		} {
			calls.Go(func() { c.expect(false, tool, arguments{"url": "http://a.test/"}, says) })
		}
		calls.Wait()
		for i := 1; i < len(c.times); i++ {
			if gap := c.times[i].Sub(c.times[i-1]); gap < 2*time.Second {
				c.Errorf("%s came after %s", c.urls[i], gap)
			}
		}
		if c.count("robots.txt") != 1 || len(c.progress) < 2 {
			c.Errorf("%d notices of progress, after %q", len(c.progress), c.urls)
		}
		c.expect(false, "audit_site", arguments{"url": "http://a.test/", "max_pages": 1}, "no all-clear")
	})
}

func TestAnOwnerGetsTheFileAsItIsNow(t *testing.T) {
	const url = "a.test/robots.txt"
	pages, site := map[string]http.HandlerFunc{url: reply(200, "User-agent: *\nDisallow: /old/"), "a.test/": html("")}, "http://a.test/"
	withClient(t, pages, func(c *client) {
		c.expect(false, "read_page", arguments{"url": site}, "leeks")
		pages[url] = reply(200, "User-agent: *\nDisallow: /new/")
		c.expect(false, "check_url", arguments{"url": site + "new/"}, "ask again after")
		c.expect(false, "write_policy", arguments{"url": site, "block": []string{"GPTBot"}}, "Disallow: /new/")
		c.expect(true, "read_page", arguments{"url": site + "new/"}, "line 2")
		for _, tool := range []string{"check_url", "lint_robots", "audit_site"} {
			time.Sleep(recent + time.Second)
			pages[url] = reply(200, "User-agent: *\nDisallow: /"+tool+"\nDisallow: "+tool+".html")
			c.expect(false, tool, arguments{"url": site + map[bool]string{true: tool}[tool == "check_url"]}, "Disallow: /"+tool)
		}
		pages[url] = reply(503, "")
		time.Sleep(time.Second)
		c.expect(true, "write_policy", arguments{"url": site, "block": []string{"GPTBot"}}, "503")
		c.expect(false, "read_page", arguments{"url": site}, "leeks")
	})
}

func TestLongResultsAreBounded(t *testing.T) {
	var urls, rules strings.Builder
	for i := range mostListed + 5 {
		fmt.Fprintf(&urls, "http://a.test/p?n=%d\n", i)
		fmt.Fprintf(&rules, "Disallow: p%d\n", i)
	}
	withClient(t, map[string]http.HandlerFunc{"a.test/": html(""), "a.test/sitemap.xml": reply(200, urls.String())}, func(c *client) {
		first := resultOf[sitePart](c, "map_site", arguments{"url": "http://a.test/"})
		asked := len(c.urls)
		next := resultOf[sitePart](c, "map_site", arguments{"url": "http://a.test/", "offset": first.NextOffset, "limit": 1})
		if len(first.URLs) != usualURLs || next.URLs[0].URL != "http://a.test/p?n=199" || len(c.urls) != asked || !strings.Contains(next.Note, "narrow") {
			c.Errorf("got %d URLs and then %+v", len(first.URLs), next)
		}
		c.expect(false, "map_site", arguments{"url": "http://a.test/", "match": "P?n=10004"}, "1 match")
		c.expect(false, "map_site", arguments{"url": "http://a.test/", "match": "?n=10004"}, "1 match")
		file := "User-agent: *\n" + rules.String()
		if text, _ := c.call("lint_robots", arguments{"text": file}); len(text) > longestResult || !strings.Contains(text, "Left out for length") {
			c.Errorf("got %d bytes: %.300s", len(text), text)
		}
		policy := resultOf[policyResult](c, "write_policy", arguments{"text": file, "block": []string{"*:/a"}})
		if policy.Text != "" || !strings.HasSuffix(policy.Edit, "Disallow: /a") {
			c.Errorf("got %.500v", policy)
		}
	})
}

func TestLargeSitemapsLeaveAnAuditItsPages(t *testing.T) {
	var urls strings.Builder
	for i := range mostQueued + 100 {
		fmt.Fprintf(&urls, "http://a.test/p%d\n", i)
	}
	pages := map[string]http.HandlerFunc{"a.test/": html(`<a href="/gone">Gone</a>`), "a.test/sitemap.xml": reply(200, urls.String())}
	withClient(t, pages, func(c *client) {
		c.expect(false, "audit_site", arguments{"url": "http://a.test/"}, "broken-link", "read no sitemaps")
	})
}

func TestASlowSiteStillGivesTheURLsThatWereFound(t *testing.T) {
	pages := map[string]http.HandlerFunc{"a.test/": html(`<a href="/1">One</a>`), "a.test/llms.txt": hang, "a.test/sitemap.xml": hang}
	withClient(t, pages, func(c *client) {
		c.expect(false, "map_site", arguments{"url": "http://a.test/"}, `a.test/1","source":"link","allowed":true`, "could not be read")
	})
}

func TestACallEndsWithItsClient(t *testing.T) {
	var links strings.Builder
	for i := range 20 {
		fmt.Fprintf(&links, `<a href="/%d">Page</a>`, i)
	}
	withClient(t, map[string]http.HandlerFunc{"a.test/": html(links.String()), "b.test/": hang}, func(c *client) {
		ctx, cancel := context.WithTimeout(c.Context(), 5500*time.Millisecond)
		defer cancel()
		_, err := c.CallTool(ctx, &sdk.CallToolParams{Name: "audit_site", Arguments: arguments{"url": "http://a.test/"}})
		asked := c.count("")
		if time.Sleep(time.Minute); err == nil || c.count("") != asked {
			c.Errorf("%v; after the cancel it went on to %q", err, c.urls[asked:])
		}

		go c.CallTool(c.Context(), &sdk.CallToolParams{Name: "read_page", Arguments: arguments{"url": "http://b.test/"}}) //nolint:errcheck // It is cut off.
		time.Sleep(2 * time.Second)
		began := time.Now()
		_ = c.input.Close()
		if err := <-c.served; err != nil || time.Since(began) > 0 {
			c.Errorf("it ended after %s with %v", time.Since(began), err)
		}
	})
}

func TestNoBorrowedNameAndNoOpenGate(t *testing.T) {
	for says, gate := range map[string]*fetch.Gate{"another operator's": {Agent: "Googlebot", PublicOnly: true}, "PublicOnly": {}} {
		if err := Serve(t.Context(), read.Reader{Gate: gate}, strings.NewReader(""), io.Discard); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}
