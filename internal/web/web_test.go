package web

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/robots"
)

// serve starts a server that leaves the pace to the site. It runs until the test ends, or stop is called.
func serve(t *testing.T) (s *Server, stop func()) {
	t.Helper()
	s, err := Listen(0, &fetch.Gate{Delay: -1})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- s.Serve(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	return s, stop
}

func post(t *testing.T, s *Server, path, body string, alter func(*http.Request)) (status int, reply string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, strings.Replace(s.URL(), "/?", path+"?", 1), strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	if alter != nil {
		alter(request)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func TestOnlyThePageItselfIsAnswered(t *testing.T) {
	s, _ := serve(t)
	for name, c := range map[string]struct {
		alter func(*http.Request)
		want  int
	}{
		"its own origin": {func(r *http.Request) { r.Header.Set("Origin", "http://"+r.URL.Host) }, 200},
		"no key":         {func(r *http.Request) { r.URL.RawQuery = "" }, 403},
		"another key":    {func(r *http.Request) { r.URL.RawQuery += "A" }, 403},
		"another host":   {func(r *http.Request) { r.Host = "site.example" }, 403},
		"another origin": {func(r *http.Request) { r.Header.Set("Origin", "http://127.0.0.1:1") }, 403},
		"a null origin":  {func(r *http.Request) { r.Header.Set("Origin", "null") }, 403},
	} {
		if got, _ := post(t, s, "/judge", "{}", c.alter); got != c.want {
			t.Errorf("%s gets %d, want %d", name, got, c.want)
		}
	}
}

func TestVisitsKeepThePaceAndBorrowNoNameUnasked(t *testing.T) {
	const delay = 100 * time.Millisecond
	var mu sync.Mutex
	var last time.Time
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "User-agent: *\nCrawl-delay: ", delay.Seconds())
		mu.Lock()
		defer mu.Unlock()
		if since := time.Since(last); since < delay || !strings.Contains(r.UserAgent(), "mannerbot") {
			t.Errorf("%s asked for %s, %s after the last request", r.UserAgent(), r.URL, since)
		}
		last = time.Now()
	}))
	defer site.Close()
	s, _ := serve(t)
	for range 2 {
		if status, reply := post(t, s, "/site", fmt.Sprintf(`{"address": %q}`, site.URL), nil); status != 200 {
			t.Fatal(reply)
		}
	}
	if _, reply := post(t, s, "/ask", fmt.Sprintf(`{"site": %q, "bot": "Googlebot"}`, site.URL), nil); !strings.Contains(reply, "your own") {
		t.Errorf("got %s", reply)
	}
}

func TestAPageIsUnderstoodAsItIsTyped(t *testing.T) {
	for typed, want := range map[string]string{
		"": "/", "/a?b#c": "/a?b", "posts/garlic": "/posts/garlic", "about.html": "/about.html", "?p=1": "/?p=1", "/café": "/café",
		"Site.example": "/", "site.example/a": "/a", "http://site.example?p=1": "/?p=1", "/go?to=https://a.example/": "/go?to=https://a.example/",
		"https://site.example/a": "", "www.site.example/a": "", "ftp://site.example/": "",
	} {
		if got, err := (place{"http://site.example", typed}).path(); (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("%q is %q and %v, want %q", typed, got, err, want)
		}
	}
}

func TestEveryKnownBotHasASwitch(t *testing.T) {
	bots := 0
	for _, p := range purposes {
		bots += len(p.Agents())
	}
	if bots != len(robots.Agents()) {
		t.Errorf("the switches cover %d of %d bots", bots, len(robots.Agents()))
	}
}

func TestABotThatIsRefusedRobotsTxtGetsNoAllClear(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.UserAgent(), "GPTBot") {
			w.WriteHeader(http.StatusForbidden)
		}
		fmt.Fprint(w, "User-agent: GPTBot\nDisallow: /")
	}))
	defer site.Close()
	s, _ := serve(t)
	_, reply := post(t, s, "/ask", fmt.Sprintf(`{"site": %q, "bot": "GPTBot", "owner": true}`, site.URL), nil)
	if !strings.Contains(reply, `"rule":"Disallow: /"`) {
		t.Errorf("got %s", reply)
	}
}
