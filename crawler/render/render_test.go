package render

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/internal/cookies"
	"github.com/mannerbot/mannerbot/internal/rendering"
)

const origin = "https://site.test"

// shared serves the tests that leave the browser as they found it.
var shared Browser

func TestMain(m *testing.M) {
	status := m.Run()
	if err := shared.Close(); err != nil {
		fmt.Println(err)
		status = 1
	}
	os.Exit(status)
}

func needBrowser(t testing.TB) {
	t.Helper()
	_, err := find("")
	if err != nil && os.Getenv("MANNERBOT_TEST_NO_SKIP") != "" {
		t.Fatal(err)
	}
	if err != nil {
		t.Skip(err)
	}
	findSandbox()
}

// findSandbox lets the tests, whose pages are their own, run where no sandbox can start.
var findSandbox = sync.OnceFunc(func() {
	shared.NoSandbox = errors.Is(shared.Start(context.Background(), nil), ErrNoSandbox)
})

// ownBrowser gives the site a browser that no other test uses.
func (s *site) ownBrowser(t *testing.T, tabs int) {
	s.browser = &Browser{Tabs: tabs, NoSandbox: shared.NoSandbox}
	t.Cleanup(func() { s.browser.Close() })
}

// A site stands in for the crawler's gate. It has no socket.
type site struct {
	browser *Browser
	agent   string
	jar     *cookies.Jar
	timeout time.Duration
	latency time.Duration
	files   map[string]string // by path, or by URL if on another host

	mu       sync.Mutex
	requests []rendering.Request
}

func newSite(t *testing.T, files map[string]string) *site {
	t.Helper()
	needBrowser(t)
	return &site{browser: &shared, agent: "bot", jar: cookies.NewJar(), timeout: time.Minute, files: files}
}

func (s *site) fetch(ctx context.Context, request rendering.Request) (rendering.Response, error) {
	u, _ := url.Parse(request.URL)
	if u != nil && !request.Anonymous && request.Header != nil {
		request.Header.Add("Cookie", cookies.Header(s.jar, u, ""))
	}
	s.mu.Lock()
	s.requests = append(s.requests, request)
	s.mu.Unlock()
	select {
	case <-time.After(s.latency):
	case <-ctx.Done():
		return rendering.Response{}, ctx.Err()
	}
	path := strings.TrimPrefix(request.URL, origin)
	header := http.Header{"Access-Control-Allow-Origin": {"*"}, "Content-Encoding": {"gzip"}, "Cache-Control": {"no-store"}}
	response := rendering.Response{Status: http.StatusOK, Header: header, Body: []byte(s.files[path])}
	switch {
	case strings.HasPrefix(path, "/private/"):
		return rendering.Response{}, fmt.Errorf("line 2: %w", rendering.ErrBlocked)
	case strings.HasPrefix(path, "/moved/"):
		response.Status = http.StatusFound
		header.Set("Location", strings.TrimPrefix(path, "/moved"))
	case strings.HasPrefix(path, "/set?"):
		line, _ := url.QueryUnescape(u.RawQuery)
		header.Set("Set-Cookie", line)
		cookies.Store(s.jar, u, header["Set-Cookie"])
	case strings.HasPrefix(path, "https://api.test/"):
		header.Set("Access-Control-Allow-Headers", "*")
	case strings.HasSuffix(path, ".m3u8"):
		header.Set("Content-Type", "application/vnd.apple.mpegurl")
	case path == "/closed":
		response.Status = http.StatusForbidden
	case path == "/down":
		response.Status = 599
	case strings.HasSuffix(path, ".js"):
		header.Set("Content-Type", "text/javascript")
	}
	return response, nil
}

func (s *site) page(html string) rendering.Page {
	header := http.Header{"Content-Type": {"text/html; charset=utf-8"}}
	return rendering.Page{
		URL: origin + "/dir/page", Response: rendering.Response{Status: http.StatusOK, Header: header, Body: []byte(html)},
		Agent: s.agent, UserAgent: s.agent + "/1.0", Timeout: s.timeout, Fetch: s.fetch, Cookies: s.jar,
	}
}

func (s *site) render(t *testing.T, page rendering.Page) rendering.Result {
	t.Helper()
	result, err := s.browser.Render(t.Context(), page)
	if err != nil {
		t.Error(err)
	}
	return result
}

// app is a page whose script may call show(text).
func app(script string) string {
	return `<body><a href="/"></a><output></output><script>const show = (text) => document.querySelector("output").append(text);` +
		script + `</script><p>The end</p>`
}

func shown(result rendering.Result) string {
	_, text, _ := strings.Cut(string(result.DOM), "<output>")
	text, _, _ = strings.Cut(text, "</output>")
	return text
}

func (s *site) asked() (lines []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.requests {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s", r.Method, strings.TrimPrefix(r.URL, origin), r.Body)))
	}
	slices.Sort(lines)
	return lines
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if fmt.Sprintf("%q", any(got)) != fmt.Sprintf("%q", any(want)) {
		t.Errorf("%s: got %q, want %q", what, any(got), any(want))
	}
}

func TestPutOffWorkIsAwaited(t *testing.T) {
	files := map[string]string{
		"/api": "done", "/late.js": `show("done")`, "/module.js": `export {default} from "./leaf.js"`, "/leaf.js": `export default "done"`,
		"/dir/shared.js": `onconnect = ({ports}) => fetch("../api").then((r) => r.text()).then((text) => ports[0].postMessage(text))`,
		"/worker.js":     `importScripts("/part.js")`, "/part.js": `fetch("/api").then((r) => r.text()).then((text) => postMessage(text))`,
	}
	for name, script := range map[string]string{
		"timer after a call": `fetch("/api").then((r) => r.text()).then((text) => setTimeout(show, 500, text))`,
		"XMLHttpRequest":     `const r = new XMLHttpRequest(); r.open("GET", "/api"); r.onload = () => show(r.response); r.send()`,
		"unread reply":       `fetch("/api").then(() => show("done"))`,
		"added script":       `onload = () => document.head.append(Object.assign(document.createElement("script"), {src: "/late.js"}))`,
		"import":             `setTimeout(() => import("/module.js").then((m) => show(m.default)), 50)`,
		"interval":           `let n = 0, id = setInterval(() => { if (++n == 3) clearInterval(id), show("done") }, 50)`,
		"frames":             `let n = 0; (function next() { ++n < 5 ? requestAnimationFrame(next) : show("done") })()`,
		"sliced work": `const {port1, port2} = new MessageChannel(), end = Date.now() + 300;
			port1.onmessage = () => Date.now() < end ? port2.postMessage(0) : show("done"); port2.postMessage(0)`,
		"shared worker": `const {port} = new SharedWorker("/dir/shared.js"); port.onmessage = (event) => show(event.data)`,
		"observer":      `new IntersectionObserver(() => show("done")).observe(document.body)`,
		"database":      `indexedDB.open("db").onsuccess = () => show("done")`,
		"worker":        `new Worker("/worker.js").onmessage = (event) => show(event.data)`,
		"far timer":     `setTimeout(show, 60000, "never"); show("done")`,
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, files)
			result := s.render(t, s.page(app(script)))
			equal(t, "the page", shown(result), "done")
			equal(t, "incomplete", result.Incomplete, "")
		})
	}
}

func TestOnlyFilesAndCallsAreFetched(t *testing.T) {
	s := newSite(t, map[string]string{
		"/a.css": `@font-face { font-family: f; src: url(/f.woff2) } body { font-family: f; background: url(/paper) }`,
		"/b.js":  `show(navigator.userAgent)`,
	})
	s.ownBrowser(t, 0) // The shared one may have these files in its cache.
	page := s.page(`<link rel=compression-dictionary href=/words><link rel=stylesheet href=/a.css><link rel=prefetch href=/ahead><link rel=icon href=/icon>
		<link rel=manifest href=/manifest><script type=speculationrules>{"prefetch": [{"urls": ["/guess"]}]}</script>
		<img src=/picture><video src=/film autoplay></video><iframe src=/frame></iframe><object data=/object></object>
		<script src="https://www.googletagmanager.com/gtag/js?id=1"></script><script src=/private/a.js></script>
		<form action=/form><input name=childNodes></form>` + app(`
		fetch("https://api.test/find", {method: "POST", headers: {"Content-Type": "application/json"}, body: "{}"});
		fetch("/blob", {method: "POST", body: new Blob(["bytes"])}); fetch("/head", {method: "HEAD"});
		fetch("/moved/private/b"); fetch("/50%off"); fetch("/beacon", {method: "POST", keepalive: true});
		window.fetchLater?.("/beacon", {activateAfter: 0});
		navigator.sendBeacon("/beacon"); new EventSource("/events"); alert(1); confirm(2); document.forms[0].submit();
		fetch("/item", {method: "DELETE"})`) + `<script src=/moved/b.js></script>`)
	page.Header.Set("Speculation-Rules", `"/rules"`)
	result := s.render(t, page)
	equal(t, "prefetched", result.Prefetched, []string{origin + "/ahead"})
	equal(t, "requests", s.asked(), []string{
		"GET /50%off", "GET /a.css", "GET /b.js", "GET /moved/b.js", "GET /moved/private/b", "GET /private/a.js", "GET /private/b",
		"HEAD /head", "OPTIONS https://api.test/find", "POST /blob bytes", "POST https://api.test/find {}",
	})
	equal(t, "the page", shown(result), "bot/1.0")
	equal(t, "blocked", result.Blocked, []string{origin + "/private/a.js", origin + "/private/b"})
	equal(t, "navigations", result.Navigations, nil)
	equal(t, "incomplete", result.Incomplete, "a DELETE request to "+origin+"/item was not sent")
}

func TestTheBrowserOpensNoConnection(t *testing.T) {
	s := newSite(t, nil)
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer tcp.Close()
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer udp.Close()
	var reached atomic.Int32
	go func() {
		if connection, err := tcp.Accept(); err == nil {
			reached.Add(1)
			connection.Close()
		}
	}()
	go func() {
		if _, _, err := udp.ReadFrom(make([]byte, 1500)); err == nil {
			reached.Add(1)
		}
	}()
	secret := t.TempDir() + "/secret.js"
	if err := os.WriteFile(secret, []byte(`show("secret")`), 0o600); err != nil {
		t.Fatal(err)
	}
	page := s.page(strings.NewReplacer("$TCP", tcp.Addr().String(), "$UDP", udp.LocalAddr().String(), "$SECRET", secret).Replace(
		`<link rel=preconnect href=http://$TCP><iframe src=http://$TCP></iframe>
		<iframe sandbox=allow-scripts srcdoc="<script>fetch('http://$TCP')</script>"></iframe>` + app(`
		new WebSocket("ws://$TCP"); new WebTransport("https://$UDP"); open("http://$TCP/window");
		const peer = new RTCPeerConnection({iceServers: [{urls: "stun:$UDP"}]});
		navigator.serviceWorker.register("/worker.js");
		new SharedWorker(URL.createObjectURL(new Blob(["fetch('http://$TCP')"])));
		peer.createDataChannel(""); peer.setLocalDescription(); setTimeout(show, 700, "done")`) + `<script src="file://$SECRET"></script>`))
	page.URL = "http://" + tcp.Addr().String() + "/" // On loopback, a page is spared the browser's own rules for private addresses.
	result := s.render(t, page)
	equal(t, "the page", shown(result), "done")
	equal(t, "navigations", result.Navigations, []string{page.URL + "window"})
	if reached.Load() > 0 {
		t.Error("the browser reached a socket")
	}
}

func TestANavigationIsALinkAndThePageStays(t *testing.T) {
	for script, want := range map[string][]string{
		`location = "next"; location.replace("/other")`: {origin + "/dir/next", origin + "/other"},
		`document.links[0].click()`:                     {origin + "/"},
		`history.pushState(0, "", "/route")`:            {origin + "/route"},
		`location.hash = "/route"`:                      {origin + "/dir/page#/route"},
		`history.replaceState(0, "", "?time=1")`:        nil,
		`document.write("<form action=/buy target=_blank>"); document.forms[0].submit(); document.forms[0].requestSubmit()`: nil,
		`location.reload(); history.back(); close(); location = "about:blank"; document.domain = "site.test"`:               nil,
	} {
		s := newSite(t, nil)
		result := s.render(t, s.page(app(script+`; setTimeout(show, 50, "done")`)))
		equal(t, script, result.Navigations, want)
		equal(t, script, shown(result), "done")
		if !strings.Contains(string(result.DOM), "<p>The end</p>") {
			t.Errorf("%s: the rest of the page is lost: %s", script, result.DOM)
		}
		if strings.Contains(script, "pushState") != strings.Contains(string(result.DOM), `<base href="`+origin+`/route">`) {
			t.Errorf("%s: the base is wrong: %s", script, result.DOM)
		}
	}
}

func TestTheDOMIsWhatAReaderSees(t *testing.T) {
	s := newSite(t, nil)
	page := s.page("<meta charset=latin1><noscript>No scripts</noscript><body><output><x-a><b slot=s>caf\xe9</b></x-a></output><script>" +
		`const root = document.querySelector("x-a").attachShadow({mode: "open"});
		root.innerHTML = "<h1><slot name=s></slot></h1><slot name=t>spare</slot><x-b></x-b>";
		root.querySelector("x-b").attachShadow({mode: "open"}).innerHTML = "<a href=/deep>deep</a>";
		Document.prototype.importNode = JSON.stringify = null</script>`)
	page.Status, page.Header = http.StatusNotFound, http.Header{"Content-Disposition": {"attachment"}}
	result := s.render(t, page)
	equal(t, "the page", shown(result), `<x-a><h1><b slot="s">café</b></h1>spare<x-b><a href="/deep">deep</a></x-b></x-a>`)
	if strings.Contains(string(result.DOM), "No scripts") {
		t.Errorf("the DOM has what only a browser without scripts shows: %s", result.DOM)
	}
}

func TestAPageLeavesNothingToTheNext(t *testing.T) {
	s := newSite(t, nil)
	for _, fragment := range []string{"", "", "#/a", "#/b"} {
		page := s.page(app(`show(location.hash); onpagehide = onbeforeunload = () => { fetch("/late"); for (;;); };`))
		page.URL += fragment
		result := s.render(t, page)
		equal(t, "the page", shown(result), fragment)
		equal(t, "incomplete", result.Incomplete, "")
	}
	equal(t, "requests", s.asked(), nil)
}

func TestAgentsShareNothing(t *testing.T) {
	s := newSite(t, nil)
	s.ownBrowser(t, 1)
	jars := map[string]*cookies.Jar{"a": cookies.NewJar(), "b": cookies.NewJar()}
	for _, step := range []struct{ agent, want string }{{"a", "|null"}, {"b", "|null"}, {"a", "by=a/1.0|a/1.0"}} {
		s.agent, s.jar = step.agent, jars[step.agent]
		result := s.render(t, s.page(`<script src=/lib.js></script>`+app(`show(document.cookie + "|" + localStorage.getItem("by"));
			document.cookie = "by=" + navigator.userAgent + "; path=/"; localStorage.by = navigator.userAgent; fetch("/api")`)))
		equal(t, "what "+step.agent+" finds", shown(result), step.want)
		equal(t, "the cookie sent", s.requests[len(s.requests)-1].Header.Get("Cookie"), "by="+step.agent+"/1.0")
	}
	equal(t, "requests", s.asked(), []string{"GET /api", "GET /api", "GET /api", "GET /lib.js", "GET /lib.js"})
}

func TestAPageThatNeverEndsCostsOnlyItself(t *testing.T) {
	for _, c := range []struct {
		name, script, shown, incomplete string
		timeout, latency                time.Duration
		requests                        int
	}{
		{name: "spins", script: `for (;;);`, timeout: 3 * time.Second, incomplete: "a script was still running after 3s"},
		{name: "polls", script: `let n = 0; setInterval(() => fetch("/tick?" + n++), 20); show("done")`,
			shown: "done", incomplete: "a timer kept asking for more, and was stopped after /tick?9", requests: 10},
		{name: "polls after each answer", script: `let n = 0; setTimeout(function poll() {
			const r = new XMLHttpRequest(); r.open("GET", "/tick?" + n++); r.onload = () => setTimeout(poll, 100); r.send() }, 100)`,
			incomplete: "a timer kept asking for more, and was stopped after /tick?9", requests: 10},
		{name: "loads in stages", script: `for (let n = 0; n < 12; n++) setTimeout(() => fetch("/part?" + n), 100)`, requests: 12},
		{name: "never has enough", script: `(async () => { for (let n = 0; ; n++) await fetch("/more?" + n) })(); show("done")`,
			shown: "done", incomplete: "the page asked for more than 100 calls", requests: maxCalls},
		{name: "repeats", script: `setInterval(() => fetch("/tick"), 200); show("done")`, shown: "done", requests: maxRepeats},
		{name: "meets a fault", script: `fetch("/down").then((r) => show(r.status))`,
			shown: "599", incomplete: origin + "/down answered 599", requests: 1},
		{name: "waits for us", script: `fetch("/slow").then(() => show("done"))`,
			timeout: 4 * time.Second, latency: 5 * time.Second, shown: "done", requests: 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, nil)
			s.timeout, s.latency = c.timeout, c.latency
			result := s.render(t, s.page(app(c.script)))
			equal(t, "the page", shown(result), c.shown)
			equal(t, "incomplete", result.Incomplete, c.incomplete)
			if got := len(s.asked()); got != c.requests {
				t.Errorf("made %d requests, want %d", got, c.requests)
			}
		})
	}
}

func TestNoBrowserSaysHowToGetOne(t *testing.T) {
	err := (&Browser{Path: "./no-such-browser"}).Find()
	if err == nil || !strings.Contains(err.Error(), `"./no-such-browser"`) || !strings.Contains(err.Error(), "install") {
		t.Errorf("got %v", err)
	}
}

func TestABlankPageIsAwaitedThroughItsAnimation(t *testing.T) {
	s := newSite(t, nil)
	page := s.page(`<body><output></output><script>const output = document.querySelector("output");
		output.animate({opacity: [0, 1]}, 400).finished.then(() => output.append("done"))</script>`)
	equal(t, "the page", shown(s.render(t, page)), "done")
}

func TestTheDOMKeepsTheStylesOfScripts(t *testing.T) {
	s := newSite(t, nil)
	dom := string(s.render(t, s.page(app(`document.head.appendChild(document.createElement("style")).sheet.insertRule("p {order: 1}");
		const sheet = new CSSStyleSheet(); sheet.replaceSync("p {order: 2}"); document.adoptedStyleSheets = [sheet];
		const host = document.body.appendChild(document.createElement("div"));
		host.attachShadow({mode: "open"}).innerHTML = "<style>p {order: 3}</style>"`))).DOM)
	for _, want := range []string{
		"<style>p { order: 1; }</style>", "<style>p { order: 2; }</style>", "<style>@scope {p {order: 3}}</style>",
	} {
		if !strings.Contains(dom, want) {
			t.Errorf("the DOM lacks %s: %s", want, dom)
		}
	}
}

func TestWhatWentWrongIsTold(t *testing.T) {
	s := newSite(t, nil)
	result := s.render(t, s.page(app(`fetch("/up").then(() => fetch("/closed")).then(() => fetch("/down")).then(() => missing())`)))
	equal(t, "the failures", fmt.Sprint(result.Failed), fmt.Sprint([]rendering.Failure{
		{URL: origin + "/closed", Status: 403, Why: origin + "/closed answered 403"},
		{URL: origin + "/down", Status: 599, Why: origin + "/down answered 599", IsPassing: true},
	}))
	equal(t, "the script's error", result.ScriptError, "ReferenceError: missing is not defined")
}

func TestACallIsJudgedByItsReplyAndNotItsPath(t *testing.T) {
	s := newSite(t, map[string]string{"/api/files/leek.png": "a leek"})
	result := s.render(t, s.page(app(`fetch("/api/files/leek.png").then((r) => r.text()).then(show)
		.then(() => fetch("/film.m3u8")).catch(() => show(", no film"))`)))
	equal(t, "the page", shown(result), "a leek, no film")
}

func TestOnlyTheSiteAnswersAPreflight(t *testing.T) {
	s := newSite(t, nil)
	result := s.render(t, s.page(app(`const post = {method: "POST", headers: {"Content-Type": "application/json"}};
		fetch("https://bank.test/pay", post).catch(() => fetch("https://api.test/item", {method: "PUT"})).catch(() => show("refused"))`)))
	equal(t, "the page", shown(result), "refused")
	equal(t, "requests", s.asked(), []string{"OPTIONS https://bank.test/pay"})
	equal(t, "incomplete", result.Incomplete, "a PUT request to https://api.test/item was not sent")
}

func TestADeadlineDoesNotCountOurWait(t *testing.T) {
	for name, script := range map[string]string{
		"signal":         `const signal = AbortSignal.timeout(700); fetch("/a", {signal}).then(() => fetch("/b", {signal})).then(() => show("done"))`,
		"controller":     `const c = new AbortController(); setTimeout(() => c.abort(), 700); fetch("/a", c).then(() => show("done"))`,
		"XMLHttpRequest": `const r = new XMLHttpRequest(); r.open("GET", "/a"); r.timeout = 700; r.onload = () => show("done"); r.send()`,
		"it still ends":  `AbortSignal.timeout(50).onabort = () => show("done"); setTimeout(() => {}, 300)`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, nil)
			s.latency = 1500 * time.Millisecond
			equal(t, "the page", shown(s.render(t, s.page(app(script)))), "done")
		})
	}
}
