package audit_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/robots"
)

// refusing answers 403 to the bot of that name.
func refusing(name string, usual http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.UserAgent(), name) {
			w.WriteHeader(http.StatusForbidden)
		} else {
			usual(w, r)
		}
	}
}

func alsoAs(names ...string) func(*crawler.Crawler) {
	return func(c *crawler.Crawler) { c.OtherAgents = names }
}

func excluding(pattern string) func(*crawler.Crawler) {
	return func(c *crawler.Crawler) { c.Exclude = []*regexp.Regexp{regexp.MustCompile(pattern)} }
}

func TestAdSense(t *testing.T) {
	t.Parallel()
	onePage := func(c *crawler.Crawler) { c.MaxPages = 1 }
	seedsOnly := func(c *crawler.Crawler) { c.MaxDepth = -1 }
	for _, c := range []struct {
		name, want string
		line       int
		site       site
		adjust     func(*crawler.Crawler)
	}{
		{"no rules", "yes", 0, site{"/": page(adCode)}, nil},
		{"closed to search", "yes", 0, site{r: text(private + googlebot("/")), "/": page(adCode, "/private/a")}, nil},
		{"closed, read and free of ads", "yes", 0, site{r: text(noAds), "/": page(adCode, "/private/a"), "/private/a": page()}, nil},
		{"cut short, with no rules", "yes", 0, site{"/": page(adCode, "/a")}, onePage},
		{"closed with ads", "no", 2, site{r: text(noAds), "/": page("/private/a"), "/private/a": page(adCode)}, nil},
		{"no ads", "no ads", 0, site{"/": page()}, nil},
		{"closed and unread", "unknown", 4, site{r: text(private + noAds), "/": page(adCode, "/private/a")}, nil},
		{"closed and unread, with no ads seen", "unknown", 4, site{r: text(private + noAds), "/": page("/private/a")}, nil},
		{"closed and behind a login", "unknown", 2, site{r: text(noAds), "/": page(adCode, "/private/a"), "/private/a": status(401)}, nil},
		{"closed and drawn by scripts", "unknown", 2,
			site{r: text(noAds), "/": page(adCode, "/private/a"), "/private/a": page(shell)}, nil},
		{"cut short, with rules", "unknown", 0, site{r: text(noAds), "/": page(adCode, "/a")}, onePage},
		{"closed and excluded", "unknown", 0, site{r: text(noAds), "/": page(adCode, "/private/a")}, excluding("/private/")},
		{"excluded, with no rules", "yes", 0, site{"/": page(adCode, "/private/a")}, excluding("/private/")},
		{"a depth limit, with rules", "unknown", 0, site{r: text(noAds), "/": page(adCode, "/a")}, seedsOnly},
		{"a depth limit that left nothing out", "yes", 0, site{r: text(noAds), "/": page(adCode)}, seedsOnly},
		{"refused", "unknown", 0, site{"/": refusing("Mediapartners", page(adCode))}, alsoAs("Mediapartners-Google")},
		{"nothing read", "unknown", 0, site{r: text("User-agent: *\nDisallow: /\n")}, nil},
		{"no robots.txt to be had", "unknown", 0, site{r: status(503)}, nil},
		{"a plain crawl", "unknown", 0, site{"/": page(adCode)}, func(c *crawler.Crawler) { c.Inspect = false }},
	} {
		got := judge(t, crawl(t, c.site, c.adjust), audit.Options{}).AdSense
		t.Log(c.name, got.Reason, got.Evidence)
		if got.Answer != c.want {
			t.Errorf("%s: got %+v, want %s", c.name, got, c.want)
		} else if c.line > 0 && (got.Evidence.Line != c.line || !strings.Contains(got.Reason, fmt.Sprint("Line ", c.line)) ||
			!slices.Equal(got.Evidence.URLs, []string{origin + "/private/a"})) {
			t.Errorf("%s: the reason is %q, and the evidence %+v", c.name, got.Reason, got.Evidence)
		}
	}
}

func TestOfferedCommandTellsAboutAds(t *testing.T) {
	t.Parallel()
	s := site{r: text(private + noAds), "/": page("/private/a"), "/private/a": page(adCode)}
	command := judge(t, crawl(t, s, nil), audit.Options{}).AdSense.Evidence.Command
	agent, ok := strings.CutPrefix(command, "mannerbot audit "+origin+"/ --agent mannerbot --agent ")
	if got := judge(t, crawl(t, s, alsoAs(agent)), audit.Options{}).AdSense; !ok || got.Answer != "no" {
		t.Errorf("after %q, the answer is %+v", command, got)
	}
}

func TestOfferedCommandQuotesTheSitesURL(t *testing.T) {
	t.Parallel()
	s := site{r: text(noAds), "/": page(`<a rel="nofollow" href="/private/a';b&c">`)}
	if got := judge(t, crawl(t, s, nil), audit.Options{}).AdSense.Evidence.Command; !strings.Contains(got,
		` '`+origin+`/private/a'\'';b&c' `) {
		t.Errorf("the command is %s", got)
	}
}

func TestADraftCanMakeAdSenseUnknown(t *testing.T) {
	t.Parallel()
	store := crawl(t, site{r: text(private), "/": page("/private/a", adCode)}, nil)
	result := judge(t, store, audit.Options{Draft: []byte(noAds)})
	if got := outline(result, "ads-not-inspected"); got != "warning:2 /private/a" || result.AdSense.Answer != "unknown" {
		t.Errorf("got %q and %+v", got, result.AdSense)
	}
}

func TestAIBots(t *testing.T) {
	t.Parallel()
	result := judge(t, crawl(t, site{
		r:    text("User-agent: ClaudeBot\nDisallow: /a\n\nUser-agent: *\nContent-Signal: ai-train=no\nAllow: /\n"),
		"/":  refusing("GPTBot", page("/a")),
		"/a": refusing("GPTBot", page(meta("robots", "noai"))),
	}, alsoAs("GPTBot", "PerplexityBot")), audit.Options{})
	rows := map[string]string{}
	for _, b := range result.AI {
		rows[b.Agent.Name] = fmt.Sprint(b.Open, b.Closed, b.Line, b.Asked, b.Served, b.Refused, b.Signals)
	}
	for name, want := range map[string]string{
		"GPTBot":        "2 0 0 2 0 2 [{ai-training=no 2} {ai-input=no 1}]",
		"PerplexityBot": "2 0 0 2 2 0 [{ai-training=no 2} {ai-input=no 1}]",
		"CCBot":         "2 0 0 0 0 0 [{ai-training=no 2} {ai-input=no 1}]",
		"ClaudeBot":     "1 1 2 0 0 0 []",
		"Googlebot":     "",
	} {
		if rows[name] != want {
			t.Errorf("%s: got %q, want %q", name, rows[name], want)
		}
	}
	for _, view := range result.Views {
		if isGPTBot := view.Agents[0].Name == "GPTBot"; view.TurnedAway != isGPTBot || view.Access[0].Refused != isGPTBot ||
			isGPTBot && len(view.Agents) > 1 {
			t.Errorf("the view of %s and %d others is %v, %+v", view.Agents[0].Name, len(view.Agents)-1, view.TurnedAway, view.Access)
		}
	}
}

func TestRepliesSayWhatHappenedAtRobotsTxt(t *testing.T) {
	t.Parallel()
	for want, s := range map[string]site{
		"answers 200 OK.":    {r: text(private)},
		"403 Forbidden":      {r: status(403)},
		"needs none":         {},
		"in a loop":          {r: redirect(r)},
		"cannot be read":     {r: status(503)},
		"with a web page":    {r: page()},
		"takes 1 redirect t": {r: redirect("/rules"), "/rules": text(private)},
	} {
		s["/"] = page()
		got := judge(t, crawl(t, s, nil), audit.Options{}).Replies
		if len(got) != 1 || !strings.Contains(got[0].Account, want) || got[0].Plain != (want == "answers 200 OK.") ||
			strings.Contains(got[0].Account, "needs none") != (want == "needs none") {
			t.Errorf("want %q, got %+v", want, got)
		}
	}
}

func TestALinkInATemplateIsOneFindingWithAllItsPages(t *testing.T) {
	t.Parallel()
	const pages = 1200
	s := section("/p", pages, `<a href="/gone">`, site{"/a": page("/lost", "/moved"), "/moved": redirect("/lost")})
	result := judge(t, crawl(t, s, nil), audit.Options{})
	footer, single := result.Findings[0], result.Findings[1]
	if footer.Pages != pages || len(footer.URLs) != pages+1 || len(footer.Links) != 1 ||
		!slices.Equal(footer.Links[0].Pages, footer.URLs[1:]) {
		t.Errorf("the first finding is %q, with %d URLs and %d links", footer.Message, len(footer.URLs), len(footer.Links))
	}
	var got []string
	for _, link := range single.Links {
		got = append(got, strings.ReplaceAll(fmt.Sprint(link.URL, " ", link.Status, link.Pages), origin, ""))
	}
	if want := []string{"/moved 404 [/ /a]", "/lost 404 [/a]"}; !slices.Equal(got, want) {
		t.Errorf("the links are %q, want %q", got, want)
	}
}

func TestAClosedPageBehindALoginCountsForAI(t *testing.T) {
	t.Parallel()
	s := site{r: text(private), "/": page("/private/a"), "/private/a": status(401)}
	result := judge(t, crawl(t, s, alsoAs("Mediapartners-Google")), audit.Options{})
	row := result.AI[slices.IndexFunc(result.AI, func(row audit.AIBot) bool { return row.Agent.Name == "GPTBot" })]
	if row.Open != 1 || row.Closed != 1 || row.Line != 2 {
		t.Errorf("GPTBot has %d open and %d closed pages, by line %d", row.Open, row.Closed, row.Line)
	}
}

func TestEveryAssistantIsAnAIBot(t *testing.T) {
	t.Parallel()
	result := judge(t, crawl(t, site{"/": page()}, nil), audit.Options{})
	for _, bot := range robots.AgentsFor("user-fetch") {
		isListed := slices.ContainsFunc(result.AI, func(row audit.AIBot) bool { return row.Agent.Name == bot.Name })
		if strings.HasSuffix(bot.Name, "-User") && !isListed || bot.Name == "FeedFetcher-Google" && isListed {
			t.Errorf("%s is listed: %v", bot.Name, isListed)
		}
	}
}

func TestOfferedCommandNamesAnUnreadSeedOnce(t *testing.T) {
	t.Parallel()
	result := judge(t, crawl(t, site{"/": serve(429, "", "Retry-After", "9999")}, nil), audit.Options{})
	if got := result.AdSense.Evidence.Command; strings.Count(got, origin) != 1 {
		t.Errorf("the command is %s", got)
	}
}
