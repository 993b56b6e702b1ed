package check

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mannerbot/mannerbot/crawler/crawlertest"
	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/robots"
)

func agents(t *testing.T, names ...string) (all []robots.Agent) {
	t.Helper()
	for _, name := range names {
		agent, err := robots.NewAgent(name)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, agent)
	}
	return all
}

func TestEachOriginHasItsOwnRulesAndEachAgentItsOwnTags(t *testing.T) {
	site := crawlertest.Site{
		"http://a.test/robots.txt": "User-agent: GPTBot\nDisallow: /\n",
		"/page":                    `<html><meta name="googlebot" content="noindex"><link rel="canonical" href="/first">`,
	}
	c := &Checker{Gate: &fetch.Gate{Transport: site, Delay: -1}, Agents: agents(t, "Googlebot", "GPTBot"), Page: true}
	var all sync.WaitGroup
	for _, host := range []string{"a.test", "b.test", "a.test", "b.test"} {
		all.Go(func() {
			verdicts, err := c.Check(t.Context(), "http://"+host+"/page")
			if err != nil {
				t.Error(err)
				return
			}
			google, gpt := verdicts[0], verdicts[1]
			if !*google.NoIndex || google.Canonical != "http://"+host+"/first" || gpt.Allowed != (host == "b.test") || gpt.Allowed && *gpt.NoIndex {
				t.Errorf("%s\n%s", google, gpt)
			}
		})
	}
	all.Wait()
}

func TestAFileNeedsNoGate(t *testing.T) {
	c := &Checker{File: robots.Parse([]byte("User-agent: *\nDisallow: /a")), Agents: agents(t, "mybot")}
	verdicts, err := c.Check(t.Context(), "/a/b")
	if err != nil || verdicts[0].Line != 2 || !strings.HasPrefix(verdicts[0].String(), "/a/b is blocked for mybot, because") {
		t.Errorf("%v, %v", verdicts, err)
	}
	c.Page = true
	if _, err := c.Check(t.Context(), "/a/b"); !errors.Is(err, ErrPageNeedsLiveRules) {
		t.Error(err)
	}
}

func TestASiteThatIsDownIsUnknown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		down := crawlertest.Serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
		verdicts, err := (&Checker{Gate: &fetch.Gate{Transport: down}, Agents: agents(t, "mybot")}).Check(t.Context(), "a.test")
		if err != nil || !verdicts[0].Unknown || verdicts[0].Allowed || !errors.Is(verdicts[0].Err, fetch.ErrNoRules) {
			t.Errorf("%v, %v", verdicts, err)
		}
	})
}

func TestAChallengeIsNotThePage(t *testing.T) {
	site := crawlertest.Site{"/": "<title>Just a moment...</title><p>Checking your browser", "/leeks": "<title>Leeks</title><p>Sow them."}
	c := &Checker{Gate: &fetch.Gate{Transport: site, Delay: -1}, Agents: agents(t, "mybot"), Page: true}
	for path, isStandIn := range map[string]bool{"/": true, "/leeks": false} {
		verdicts, err := c.Check(t.Context(), "http://a.test"+path)
		if err != nil || (verdicts[0].StandIn != "") != isStandIn || !strings.Contains(verdicts[0].String(), verdicts[0].StandIn) {
			t.Errorf("%v, %v", verdicts, err)
		}
	}
}

func TestANameThatIsRefusedRobotsTxtIsJudgedByTheFileThatAnotherGets(t *testing.T) {
	for status, want := range map[int]string{200: "blocked", 403: "allowed", 404: "allowed", 503: "blocked for now"} {
		synctest.Test(t, func(t *testing.T) {
			var last time.Time
			site := crawlertest.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if time.Since(last) < time.Second || r.URL.Path == "/closed" && want != "allowed" {
					t.Errorf("%s is requested after %s", r.URL, time.Since(last))
				}
				if last = time.Now(); strings.Contains(r.UserAgent(), "GPTBot") {
					w.WriteHeader(http.StatusForbidden)
					return
				}
				w.WriteHeader(status)
				fmt.Fprint(w, "User-agent: GPTBot\nDisallow: /closed")
			}))
			c := &Checker{
				Gate: &fetch.Gate{Agent: "GPTBot", Transport: site}, Second: &fetch.Gate{Transport: site}, Agents: agents(t, "GPTBot"), Page: true,
			}
			verdicts, err := c.Check(t.Context(), "http://a.test/closed")
			if err != nil || verdicts[0].Word() != want || strings.Contains(verdicts[0].Reason, "403") != (status != 503) {
				t.Errorf("if the other gets a %d: %v, %v", status, verdicts, err)
			}
		})
	}
}
