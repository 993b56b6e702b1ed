package crawler_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/frontier"
)

type queues = map[string][]crawler.Request

func search(words string) url.Values { return url.Values{"q": {words}} }

func TestRequestsOnEachStore(t *testing.T) {
	t.Parallel()
	runOnEachStore(t, storeTests{
		"label and data survive redirects and restarts": func(t *testing.T, store frontier.Store) {
			b := newBotTest(store,
				map[string]route{"/": links("/1", "/2"), "/2": moved("http://b.test/2"), "http://b.test/2": status(302, "Location", "/3")},
				queues{"/": {{URL: "1", Label: "item", Data: 1}, {URL: "2", Label: "item", Data: []string{"é"}}}})
			b.runPageByPage(t, site)
			b.pages.has(t, "/", "/1 item 1", `http://b.test/3 item ["é"]`)
			b.sent.has(t, "GET /", "GET /1", "GET /2", "GET http://b.test/2", "GET http://b.test/3")
		},
		"a label arrives although a link was first": func(t *testing.T, store frontier.Store) {
			const withSession = "/id;jsessionid=0123456789ABCDEF0123456789ABCDEF"
			b := newBotTest(store, map[string]route{"/": links("/done", "/id", "/list", "/queued")},
				queues{"/list": {{URL: "/done", Label: "x"}, {URL: "/queued", Label: "x"}, {URL: withSession, Label: "x"}}})
			b.mustRun(t, site)
			b.pages.has(t, "/", "/done", "/id", "/list", "/done x", "/queued x", withSession+" x")
		},
		"method, body and label tell requests apart": func(t *testing.T, store frontier.Store) {
			requests := []crawler.Request{
				{URL: "/s", Form: search("a")}, {URL: "/s", Form: search("a"), Data: 1}, {URL: "/s", Form: search("b")},
				{URL: "/s", Method: "put", Body: []byte("q=a")}, {URL: "/s?old#top", Method: "get", Form: search("a b")},
				{URL: "/s", Label: "one"}, {URL: "/s", Label: "two"}, {URL: "/s", Label: "two", Data: 1},
			}
			b := newBotTest(store, map[string]route{"/": links("/again")}, queues{"/": requests, "/again": requests})
			b.runPageByPage(t, site)
			b.pages.has(t, "/", "/again", "POST /s", "POST /s", "PUT /s", "/s?q=a+b", "/s one", "/s two")
			b.sent.has(t, "GET /", "GET /again", "POST /s q=a", "POST /s q=b", "PUT /s q=a", "GET /s?q=a+b", "GET /s", "GET /s")
		},
		"a POST is redirected as in a browser": func(t *testing.T, store frontier.Store) {
			post := func(path string) crawler.Request {
				return crawler.Request{URL: path, Form: search("a"), Label: "found", Header: http.Header{"x-key": {"k"}}}
			}
			b := newBotTest(store, map[string]route{
				"/302": status(302, "Location", "/a"), "/307": status(307, "Location", "/b"),
				"/308":  status(308, "Location", "http://b.test/"),
				"/self": sequence(status(303, "Location", "/self"), links()), "/loop": status(307, "Location", "/loop"),
			}, queues{"/": {post("/302"), post("/307"), post("/308"), post("/self"), post("/loop")}})
			b.headers = []string{"Content-Type", "X-Key"}
			b.runPageByPage(t, site)
			b.pages.has(t, "/", "/a found", "POST /b found", "POST http://b.test/ found", "/self found")
			const form = " q=a application/x-www-form-urlencoded"
			b.sent.has(t, "GET /", "POST /302"+form+" k", "GET /a k", "POST /307"+form+" k", "POST /b"+form+" k",
				"POST /308"+form+" k", "POST http://b.test/"+form, "POST /self"+form+" k", "GET /self k", "POST /loop"+form+" k")
			b.ended(t, "/loop", crawler.Failed, "loop")
		},
		"no later run or refresh repeats a POST": func(t *testing.T, store frontier.Store) {
			b := newBotTest(store, map[string]route{"/bad": status(500), "/away": status(303, "Location", "/")}, nil)
			for _, path := range []string{"/good", "/bad", "/away"} {
				b.Requests = append(b.Requests, crawler.Request{URL: site + path, Form: search("a")})
			}
			b.mustRun(t)
			b.sent.has(t, "POST /good q=a", "POST /bad q=a", "POST /away q=a", "GET /")
			b.mustRun(t)
			b.sent.has(t)
			b.Refresh = true
			summary := b.mustRun(t)
			b.sent.has(t, "GET /")
			b.ended(t, "/bad", crawler.Failed, "a POST is not sent twice")
			if summary.Done() != 4 {
				t.Errorf("the totals are %+v", summary.Totals)
			}
		},
		"robots.txt judges every request": func(t *testing.T, store frontier.Store) {
			b := newBotTest(store,
				map[string]route{"/robots.txt": text("User-agent: *\nDisallow: /no"), "/yes": status(307, "Location", "/no3")},
				queues{"/": {{URL: "/no1", Form: search("a")}, {URL: "/no2", Label: "x"}, {URL: "/yes", Form: search("a")}}})
			if summary := b.mustRun(t, site); summary.Blocked != 3 {
				t.Errorf("the totals are %+v", summary.Totals)
			}
			b.sent.has(t, "GET /", "POST /yes q=a")
		},
		"Add frees a URL from the scope although a link was first": func(t *testing.T, store frontier.Store) {
			b := newBotTest(store, map[string]route{
				"/": links("/done", "/same", "/list", "/queued", "/never"), "/never": moved("http://b.test/never"),
				"/done": moved("http://b.test/done"), "/same": moved("http://b.test/same"), "/queued": moved("http://b.test/queued"),
			}, queues{"/": {{URL: "/same"}}, "/list": {{URL: "/done"}, {URL: "/queued"}}})
			b.mustRun(t, site)
			b.pages.has(t, "/", "/list", "http://b.test/done", "http://b.test/same", "http://b.test/queued")
			if len(b.sent.lines) != 9 {
				t.Errorf("a URL was requested twice: %q", b.sent.lines)
			}
		},
		"Add orders a host's queue, and fetches nothing twice": addKeepsItsPromises,
		"a login's cookie goes with every page of each run": func(t *testing.T, store frontier.Store) {
			b := newBotTest(store, map[string]route{
				"/": links("/1"), "/login": status(303, "Location", "/hello", "Set-Cookie", "id=7"),
			}, nil)
			b.headers, b.Login = []string{"Cookie"}, postPassword
			b.runPageByPage(t, site)
			b.sent.hasInOrder(t, "POST /login password=hunter2", "GET /hello id=7", "GET / id=7",
				"POST /login password=hunter2", "GET /hello id=7", "GET /1 id=7")
		},
	})
}

func addKeepsItsPromises(t *testing.T, store frontier.Store) {
	b := newBotTest(store, map[string]route{"/": links("/link", "/raised")}, queues{
		"/":      {{URL: "/last", Priority: -1}, {URL: "/twice", Priority: 1}, {URL: "/first", Priority: 5}},
		"/first": {{URL: "/raised", Priority: 2}, {URL: "/twice", Priority: 3}, {URL: "/", Priority: 9}},
	})
	b.runPageByPage(t, site)
	b.sent.hasInOrder(t, "GET /", "GET /first", "GET /twice", "GET /raised", "GET /link", "GET /last")
}

func TestOnlyARepeatableRequestIsRetried(t *testing.T) {
	refused := answer{err: &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}}.route()
	for name, c := range map[string]struct {
		method string
		fault  route
		times  int
	}{
		"POST after a 503":       {"POST", status(503), 1},
		"POST after a 429":       {"POST", status(429, "Retry-After", "1"), 1},
		"POST after a hang-up":   {"POST", answer{err: io.EOF}.route(), 1},
		"PATCH after a timeout":  {"PATCH", answer{takes: time.Hour}.route(), 1},
		"POST that never left":   {"POST", refused, 2},
		"PUT after a 503":        {"PUT", status(503), 2},
		"DELETE after a hang-up": {"DELETE", answer{err: io.EOF}.route(), 2},
	} {
		virtual(t, name, func(t *testing.T) {
			b := newBotTest(&frontier.Memory{}, map[string]route{"/s": sequence(c.fault, links())},
				queues{"/": {{URL: "/s", Method: c.method, Body: []byte("body")}}})
			b.mustRun(t, site)
			b.mustRun(t, site)
			if times := strings.Count(strings.Join(b.sent.lines, "\n"), c.method+" /s body"); times != c.times {
				t.Errorf("it was sent %d times, want %d", times, c.times)
			}
		})
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	for words, request := range map[string]crawler.Request{
		"both a Form and a Body": {Form: search("a"), Body: []byte("b")},
		"not an HTTP method":     {Method: "GET /"},
		"cannot be stored":       {Data: func() {}},
		"names no file":          {SaveAs: "../up"},
		"names no file in":       {SaveAs: "a/.."},
		"may not set User-Agent": {Header: http.Header{"user-agent": {"other"}}},
		"does not allow":         {Header: http.Header{"X-Key": {"a\r\nb: c"}}},
	} {
		request.URL = site
		page := &crawler.Page{}
		if err := page.Queue(request); err == nil || !strings.Contains(err.Error(), words) || page.Queued() != nil {
			t.Errorf("Queue: %v, want %q", err, words)
		}
		b := newBotTest(nil, nil, nil)
		b.Requests = []crawler.Request{request}
		if _, err := b.Run(t.Context()); !errors.Is(err, crawler.ErrSettings) || !strings.Contains(err.Error(), words) {
			t.Errorf("Run: %v, want %q", err, words)
		}
	}
}

func postPassword(_ context.Context, client *http.Client) error {
	response, err := client.PostForm(site+"/login", url.Values{"password": {"hunter2"}})
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// mustKeepSecret runs a bot on SQLite with a full log, and looks for "hunter2" in both.
func mustKeepSecret(t *testing.T, b *botTest) {
	t.Helper()
	folder, log := t.TempDir(), &bytes.Buffer{}
	store := openSQLiteIn(t, folder)
	b.Store, b.KeepBodies, b.Logger = store, true, slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	b.runPageByPage(t, site)
	written := log.Bytes()
	files, _ := filepath.Glob(filepath.Join(folder, "*"))
	for _, file := range files {
		content, _ := os.ReadFile(file)
		written = append(written, content...)
	}
	// A body is stored in base64.
	for _, secret := range []string{"hunter2", "cGFzc3dvcmQ9aHVudGVyMg"} {
		if bytes.Contains(written, []byte(secret)) || !bytes.Contains(written, []byte(site)) {
			t.Errorf("the state or the log holds %q, or nothing", secret)
		}
	}
}

func TestLogin(t *testing.T) {
	t.Run("its password and cookie are not stored or logged", func(t *testing.T) {
		b := newBotTest(nil, map[string]route{"/login": status(302, "Location", "/in?token=hunter2", "Set-Cookie", "id=hunter2")}, nil)
		b.Login = postPassword
		mustKeepSecret(t, b)
	})
	virtual(t, "it keeps the pace, and fills the user's jar", func(t *testing.T) {
		b := newBotTest(nil, map[string]route{
			"/robots.txt": text("User-agent: *\nCrawl-delay: 5"), "/login": status(302, "Location", "/in", "Set-Cookie", "id=7"),
		}, nil)
		b.Login = postPassword
		b.Jar, _ = cookiejar.New(nil)
		b.mustRun(t, site)
		times, cookies := b.web.times(), b.Jar.Cookies(&url.URL{Scheme: "http", Host: "a.test"})
		if times != "0 5 10 15" || len(cookies) != 1 {
			t.Errorf("the times are %s, and the cookies %v", times, cookies)
		}
	})
	virtual(t, "robots.txt can forbid it, which ends the run", func(t *testing.T) {
		b := newBotTest(nil, map[string]route{"/robots.txt": text("User-agent: *\nDisallow: /login")}, nil)
		b.Login = postPassword
		if _, err := b.Run(t.Context(), site); !errors.Is(err, fetch.ErrBlocked) {
			t.Error(err)
		}
		b.sent.has(t)
	})
	virtual(t, "its client is of no use afterwards", func(t *testing.T) {
		var kept *http.Client
		b := newBotTest(nil, nil, nil)
		b.Login = func(_ context.Context, client *http.Client) error {
			kept = client
			return nil
		}
		b.mustRun(t, site)
		if err := postPassword(t.Context(), kept); err == nil {
			t.Error("it sent a request")
		}
	})
}
