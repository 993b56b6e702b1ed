package fetch

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"
)

const closedRules = "User-agent: *\nDisallow: /closed\n"

func TestRobots(t *testing.T) {
	inBubble(t, "first and once under concurrency", func(t *testing.T) {
		w := newWeb(pages{"http://a.test/robots.txt": slow(time.Second)})
		getTogether(t, &Gate{Transport: w, Delay: -1, PerHost: 8}, "http://a.test/", 3)
		w.want(t, "0s a.test/robots.txt", "1s a.test/", "1s a.test/", "1s a.test/")
	})
	inBubble(t, "one file an origin and one pace a host", func(t *testing.T) {
		w := newWeb(nil)
		mustGet(t, &Gate{Transport: w}, "http://a.test/", "http://A.test:80/x", "http://a.test:81/")
		w.want(t, "0s a.test/robots.txt", "1s a.test/", "2s a.test/x", "3s a.test:81/robots.txt", "4s a.test:81/")
	})
	inBubble(t, "a refusal carries the verdict", func(t *testing.T) {
		w := newWeb(pages{"http://a.test/robots.txt": ok("User-agent: mybot\nDisallow: /closed\n")})
		gate := &Gate{Transport: w, Agent: "mybot"}
		for _, path := range []string{"/closed", "/open/../closed", "/open/%2e%2e/closed", "/%63losed?x"} {
			_, err := get(gate, "http://me:secret@a.test"+path)
			refusal, ok := errors.AsType[*Refusal](err)
			if !ok || !errors.Is(err, ErrBlocked) || refusal.Verdict.Line != 2 || strings.Contains(err.Error(), "secret") {
				t.Errorf("%s: %v", path, err)
			}
		}
		w.want(t, "0s a.test/robots.txt")
	})
	inBubble(t, "every hop is judged and paced", func(t *testing.T) {
		w := newWeb(pages{
			"http://a.test/": redirect("/2"), "http://a.test/2": redirect("http://b.test/closed"),
			"http://b.test/robots.txt": ok(closedRules),
		})
		wantError(t, &Gate{Transport: w}, "http://a.test/", ErrBlocked)
		w.want(t, "0s a.test/robots.txt", "1s a.test/", "2s a.test/2", "2s b.test/robots.txt")
	})
	inBubble(t, "a file that has moved binds only the origin asked", func(t *testing.T) {
		w := newWeb(pages{"http://a.test/robots.txt": redirect("http://b.test/a.txt"), "http://b.test/a.txt": ok(closedRules)})
		gate := &Gate{Transport: w}
		wantError(t, gate, "http://a.test/closed", ErrBlocked)
		mustGet(t, gate, "http://b.test/closed")
		w.want(t, "0s a.test/robots.txt", "0s b.test/a.txt", "1s b.test/robots.txt", "2s b.test/closed")
	})
	inBubble(t, "a failing file closes the origin until it is back", func(t *testing.T) {
		down := reply(503, "")
		w := newWeb(pages{"http://a.test/robots.txt": inTurn(down, down, down, down, down, ok(""))})
		gate := &Gate{Transport: w, Delay: -1}
		wantError(t, gate, "http://a.test/", ErrNoRules)
		wantError(t, gate, "http://a.test/", ErrNoRules)
		time.Sleep(time.Minute)
		mustGet(t, gate, "http://a.test/")
		w.want(t, "0s a.test/robots.txt", "1s a.test/robots.txt", "3s a.test/robots.txt", "7s a.test/robots.txt", "15s a.test/robots.txt",
			"1m15s a.test/robots.txt", "1m15s a.test/")
	})
	inBubble(t, "read again after a day", func(t *testing.T) {
		gate := &Gate{Transport: newWeb(pages{"http://a.test/robots.txt": inTurn(ok(""), ok(closedRules))})}
		mustGet(t, gate, "http://a.test/closed")
		time.Sleep(24 * time.Hour)
		wantError(t, gate, "http://a.test/closed", ErrBlocked)
	})
	inBubble(t, "MaxBytes does not cut the file", func(t *testing.T) {
		w := newWeb(pages{"http://a.test/robots.txt": ok(strings.Repeat("# filler\n", 1000) + closedRules)})
		wantError(t, &Gate{Transport: w, MaxBytes: 10}, "http://a.test/closed", ErrBlocked)
	})
}

func TestPace(t *testing.T) {
	inBubble(t, "Crawl-delay counts from the end of a reply and forbids overlap", func(t *testing.T) {
		w := newWeb(pages{"http://a.test/robots.txt": ok("User-agent: *\nCrawl-delay: 5\n"), "http://a.test/": slow(2 * time.Second)})
		getTogether(t, &Gate{Transport: w, Delay: -1, PerHost: 4}, "http://a.test/", 3)
		w.want(t, "0s a.test/robots.txt", "5s a.test/", "12s a.test/", "19s a.test/")
	})
	inBubble(t, "PerHost requests overlap and no more", func(t *testing.T) {
		w := newWeb(pages{"http://a.test/": slow(time.Second)})
		getTogether(t, &Gate{Transport: w, Delay: -1, PerHost: 3}, "http://a.test/", 12)
		if took := time.Since(w.began); w.peak != 3 || took != 4*time.Second {
			t.Errorf("%d overlapped, and all took %s", w.peak, took)
		}
	})
	inBubble(t, "Retry-After holds its host alone", func(t *testing.T) {
		w := newWeb(pages{"http://a.test/busy": reply(429, "", "Retry-After", "90")})
		mustGet(t, &Gate{Transport: w, Delay: -1}, "http://a.test/busy", "http://b.test/", "http://a.test/")
		w.want(t, "0s a.test/robots.txt", "0s a.test/busy", "0s b.test/robots.txt", "0s b.test/", "1m30s a.test/")
	})
	inBubble(t, "a wait beyond MaxWait fails and is not shortened", func(t *testing.T) {
		w := newWeb(pages{"http://a.test/busy": reply(503, "", "Retry-After", "3600")})
		gate := &Gate{Transport: w, Delay: -1}
		mustGet(t, gate, "http://a.test/busy")
		wantError(t, gate, "http://a.test/", ErrWaitTooLong)
		time.Sleep(55 * time.Minute)
		mustGet(t, gate, "http://a.test/")
		w.want(t, "0s a.test/robots.txt", "0s a.test/busy", "1h0m0s a.test/")
	})
	inBubble(t, "Rate spans hosts", func(t *testing.T) {
		w := newWeb(nil)
		mustGet(t, &Gate{Transport: w, Delay: -1, Rate: 2}, "http://a.test/", "http://b.test/")
		w.want(t, "0s a.test/robots.txt", "500ms a.test/", "1s b.test/robots.txt", "1.5s b.test/")
	})
	inBubble(t, "Timeout leaves out the wait", func(t *testing.T) {
		w := newWeb(pages{"http://a.test/": slow(time.Second), "http://a.test/stuck": slow(time.Hour)})
		gate := &Gate{Transport: w, Delay: time.Minute, Timeout: 2 * time.Second}
		mustGet(t, gate, "http://a.test/")
		wantError(t, gate, "http://a.test/stuck", context.DeadlineExceeded)
		if took := time.Since(w.began); took != 2*time.Minute+3*time.Second {
			t.Errorf("it took %s", took)
		}
	})
	inBubble(t, "a context ends the wait and frees the line", func(t *testing.T) {
		w := newWeb(nil)
		gate := &Gate{Transport: w, Delay: time.Minute}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := gate.Get(ctx, "http://a.test/1", nil); !errors.Is(err, context.DeadlineExceeded) { //nolint:bodyclose // There is none.
			t.Error(err)
		}
		mustGet(t, gate, "http://a.test/2")
		w.want(t, "0s a.test/robots.txt", "1m0s a.test/2")
	})
}

func TestIdentity(t *testing.T) {
	for _, c := range []struct {
		gate            *Gate
		userAgent, from string
		audit           bool
	}{
		{&Gate{}, "mannerbot/", "", false},
		{&Gate{Agent: "mybot", Contact: "me@example.com"}, "mybot mannerbot/", "me@example.com", false},
		{&Gate{Agent: "mybot", UserAgent: "MyBot/2"}, "MyBot/2", "", false},
		{&Gate{Agent: "googlebot"}, "Googlebot/2.1", "", true},
	} {
		w := newWeb(nil)
		c.gate.Transport, c.gate.Delay = w, -1
		request, _ := http.NewRequest(http.MethodGet, "http://a.test/", nil)
		request.Header = http.Header{"User-Agent": {"other"}, "Authorization": {"secret"}}
		response, err := c.gate.RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		for i, sent := range w.requests {
			h := sent.Header
			if !strings.Contains(h.Get("User-Agent"), c.userAgent) || h.Get("From") != c.from || (h.Get("X-Audit-By") != "") != c.audit ||
				(h.Get("Authorization") != "") != (i == 1) {
				t.Errorf("%q sent %v for %s", c.gate.Agent, h, sent.URL)
			}
		}
		if len(w.requests) != 2 || len(request.Header) != 2 || request.UserAgent() != "other" || response.Request != request {
			t.Errorf("%d requests, and the caller's became %v", len(w.requests), request.Header)
		}
	}
}

type closeNoter struct {
	io.Reader
	closed bool
}

func (c *closeNoter) Close() error {
	c.closed = true
	return nil
}

func TestBadSettingsSendNothing(t *testing.T) {
	for _, gate := range []*Gate{{Agent: "my bot"}, {Agent: "Google-Extended"}, {Contact: "a\nb"}, {MaxBytes: -1}, {Timeout: -1}} {
		w, body := newWeb(nil), &closeNoter{}
		gate.Transport = w
		request, _ := http.NewRequest(http.MethodPost, "http://a.test/", body)
		if _, err := gate.RoundTrip(request); err == nil || !body.closed { //nolint:bodyclose // There is none.
			t.Errorf("the error is %v, and the body is closed: %t", err, body.closed)
		}
		w.want(t)
	}
}

func TestSiteCannotLeadToPrivateAddress(t *testing.T) {
	w := newWeb(pages{
		"http://a.test/": redirect("http://10.0.0.1/"), "http://b.test/robots.txt": redirect("http://10.0.0.1/rules"),
	})
	gate := &Gate{Transport: w, Delay: -1}
	wantError(t, gate, "http://a.test/", ErrPrivateAddress)
	wantError(t, gate, "http://b.test/", ErrPrivateAddress)
	if len(w.requests) != 3 {
		t.Errorf("%d requests, want 3", len(w.requests))
	}
	// An address that the caller names opens its range.
	mustGet(t, gate, "http://10.0.0.2/", "http://a.test/")
}

func TestAnAnswerThatIsNotTheWholeFileOpensNothing(t *testing.T) {
	for name, answer := range map[string]http.HandlerFunc{
		"206": reply(206, "User-"), "304": reply(304, ""), "407": reply(407, ""), "408": reply(408, ""),
		"an unknown encoding": ok("\x00\x01", "Content-Encoding", "x-scrambled"),
	} {
		inBubble(t, name, func(t *testing.T) {
			wantError(t, &Gate{Transport: newWeb(pages{"http://a.test/robots.txt": answer})}, "http://a.test/", ErrNoRules)
		})
	}
}

func TestOurOwnCancelCostsTheHostNothing(t *testing.T) {
	cancelOne := func(t *testing.T, gate *Gate, url string) {
		ctx, cancel := context.WithTimeout(t.Context(), 1100*time.Millisecond)
		defer cancel()
		if _, err := gate.Get(ctx, url, nil); !errors.Is(err, context.DeadlineExceeded) { //nolint:bodyclose // There is none.
			t.Error(err)
		}
	}
	for name, gate := range map[string]*Gate{"under way": {}, "waiting for the rate": {Rate: 0.1}} {
		inBubble(t, name, func(t *testing.T) {
			gate.Transport = newWeb(pages{"http://a.test/stuck": slow(time.Hour)})
			mustGet(t, gate, "http://a.test/")
			for range 8 {
				cancelOne(t, gate, "http://a.test/stuck")
			}
			began := time.Now()
			mustGet(t, gate, "http://a.test/")
			if waited := time.Since(began); waited > 2*time.Second {
				t.Errorf("the next request waited %s", waited)
			}
		})
	}
}

func TestAddressPace(t *testing.T) {
	shared := netip.MustParseAddr("192.0.2.1")
	resolve := map[string]netip.Addr{"a.test:80": shared, "b.test:80": shared, "c.test:80": shared.Next()}
	inBubble(t, "spans the names of one address, and no others", func(t *testing.T) {
		w := newWeb(nil)
		mustGet(t, &Gate{Transport: w, Resolve: resolve}, "http://a.test/", "http://b.test/", "http://c.test/")
		w.want(t, "0s a.test/robots.txt", "1s a.test/", "1.1s b.test/robots.txt", "2.1s b.test/", "2.1s c.test/robots.txt", "3.1s c.test/")
	})
	inBubble(t, "can be turned off", func(t *testing.T) {
		w := newWeb(nil)
		mustGet(t, &Gate{Transport: w, Resolve: resolve, AddressDelay: -1}, "http://a.test/", "http://b.test/")
		w.want(t, "0s a.test/robots.txt", "1s a.test/", "1s b.test/robots.txt", "2s b.test/")
	})
}

func TestOnlyTheUserCanChooseAPrivateAddress(t *testing.T) {
	w := newWeb(nil)
	linked, _ := http.NewRequest(http.MethodGet, "http://10.0.0.1/", nil)
	if _, err := (&Gate{Transport: w}).Do(Request{Request: linked, FromSite: true}); !errors.Is(err, ErrPrivateAddress) { //nolint:bodyclose // It fails.
		t.Errorf("a link: %v", err)
	}
	gate := &Gate{Transport: w, Delay: -1, PublicOnly: true, AllowAddresses: []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")}}
	for _, url := range []string{"http://10.0.0.1/", "http://localhost/", "http://[::ffff:10.0.0.1]/", "http://[fe80::1]/"} {
		wantError(t, gate, url, ErrPrivateAddress)
	}
	w.want(t)
	mustGet(t, gate, "http://10.1.2.3/", "http://a.test/")
	wantError(t, gate, "http://10.0.0.1/", ErrPrivateAddress)
}

func TestUsageReadsEachLicenceOnceUnderItsOwnRules(t *testing.T) {
	const closed = `<rsl><content url="/"><license><prohibits type="usage">ai-train</prohibits></license></content></rsl>`
	site := func(license http.HandlerFunc) *web {
		return newWeb(pages{
			"http://a.test/robots.txt": ok("License: http://b.test/terms.xml\nLicense: http://b.test/private.xml"),
			"http://b.test/robots.txt": ok("License: http://a.test/terms.xml\nUser-agent: *\nDisallow: /private"),
			"http://b.test/terms.xml":  license,
		})
	}
	inBubble(t, "after a passing fault", func(t *testing.T) {
		w := site(inTurn(reply(http.StatusServiceUnavailable, ""), ok(closed)))
		gate := &Gate{Transport: w, Delay: -1}
		for range 2 {
			if usage, err := gate.Usage(t.Context(), "http://a.test/page", nil); err != nil || usage.String() != "ai-training=no" {
				t.Errorf("%v, %v", usage, err)
			}
		}
		w.want(t, "0s a.test/robots.txt", "0s a.test/.well-known/tdmrep.json", "0s b.test/robots.txt", "0s b.test/terms.xml",
			"1s b.test/terms.xml")
	})
	for name, license := range map[string]http.HandlerFunc{
		"that is down": reply(http.StatusServiceUnavailable, ""), "at a private address": redirect("http://10.0.0.1/"),
	} {
		inBubble(t, name, func(t *testing.T) {
			gate := &Gate{Transport: site(license), Delay: -1}
			if usage, err := gate.Usage(t.Context(), "http://a.test/page", nil); !errors.Is(err, ErrNoLicense) {
				t.Errorf("%v, %v", usage, err)
			}
			mustGet(t, gate, "http://a.test/page")
		})
	}
}
