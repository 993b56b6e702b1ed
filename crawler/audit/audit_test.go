package audit_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// Bots are judged by class, so each one's verdicts are held to the matcher's own.
func TestEveryBotGetsItsOwnVerdicts(t *testing.T) {
	t.Parallel()
	file := "User-agent: *\nDisallow: /a\nDisallow: /%7Eb\n\nUser-agent: Googlebot\nDisallow: /c\n\n" +
		"User-agent: Googlebot-Image\nUser-agent: msnbot\nDisallow: /d\n"
	tags := []robots.Tag{{Name: "bingbot", Content: "noindex"}}
	result := judge(t, crawl(t, site{r: text(file), "/": page("/a", "/~b", "/c", "/d", meta("bingbot", "noindex"))}, nil), audit.Options{})
	for _, bot := range append(robots.Agents(), robots.Agent{Name: "mannerbot"}, robots.Agent{Name: "*"}) {
		for _, path := range []string{"/", "/a", "/~b", "/c", "/d"} {
			verdict := robots.Parse([]byte(file)).For(bot).Check(path)
			want := audit.Access{Allowed: verdict.Allowed, Blocked: !verdict.Allowed, Line: int32(verdict.Line),
				NoIndex: path == "/" && bot.Directives(tags).NoIndex}
			if got := access(t, result, bot.Name, path); got != want {
				t.Errorf("%s at %s: got %+v, want %+v", bot.Name, path, got, want)
			}
		}
	}
	if got, want := result.Files[0].Decides, map[int]int{2: 1, 3: 1, 6: 1, 10: 1}; !maps.Equal(got, want) {
		t.Errorf("the lines decide %v, want %v", got, want)
	}
}

func TestDraft(t *testing.T) {
	t.Parallel()
	store := crawl(t, site{r: text(private + mapped), "/": page("/a", "/private/b"), "/a": page(adCode), "/c": page(),
		"/map.xml": sitemap("/c")}, nil)
	result := judge(t, store, audit.Options{Draft: []byte("User-agent: Mediapartners-Google\nDisallow: /a\n")})
	for id, want := range map[string]string{
		"ads-page-blocked": "error:2 /a", "draft-closes": "note /a", "draft-opens": "note /private/b",
		"draft-cannot-judge": "note /private/b",
	} {
		if got := outline(result, id); got != want {
			t.Errorf("%s: got %q, want %q", id, got, want)
		}
	}
	if got := first(t, result, "draft-closes").Agents; !slices.Equal(got, []string{"Mediapartners-Google"}) {
		t.Errorf("the draft closes /a to %v", got)
	}
	if got := first(t, result, "draft-opens").Agents; !slices.Contains(got, "Googlebot") || slices.Contains(got, "Mediapartners-Google") {
		t.Errorf("the draft opens /private/b to %v", got)
	}

	same := judge(t, store, audit.Options{Draft: []byte(private + mapped)})
	if got := outline(same, "draft-closes") + outline(same, "draft-opens") + outline(same, "draft-cannot-judge"); got != "" {
		t.Errorf("the live file as a draft changes %s", got)
	}
	if got := outline(judge(t, store, audit.Options{Draft: []byte(private)}), "allowed-but-unreachable"); got != "warning /c" {
		t.Errorf("without its Sitemap line, the draft loses %q", got)
	}
	if !access(t, judge(t, store, audit.Options{Draft: []byte{}}), "Googlebot", "/private/b").Changed {
		t.Error("an empty draft was taken for none")
	}
}

func TestPartialCrawlMakesNoClaimAboutTheWhole(t *testing.T) {
	t.Parallel()
	s := site{r: text(googlebot("/hub") + "Disallow: /A\n"), "/": page("/gone", "/hub"), "/hub": page("/a"), "/a": page("/b"), "/b": page()}
	if whole := judge(t, crawl(t, s, nil), audit.Options{}); whole.LeftOut != nil || outline(whole, "allowed-but-unreachable") == "" {
		t.Fatalf("the whole crawl left out %v, and found %v", whole.LeftOut, whole.Findings)
	}
	for name, adjust := range map[string]func(*crawler.Crawler){
		"cut short": func(c *crawler.Crawler) { c.MaxPages = 3 },
		"plain":     func(c *crawler.Crawler) { c.Inspect, c.Sitemaps = false, false },
	} {
		result := judge(t, crawl(t, s, adjust), audit.Options{})
		if got := outline(result, "allowed-but-unreachable"); got != "" ||
			!strings.Contains(strings.Join(result.LeftOut, ""), "allowed-but-unreachable") {
			t.Errorf("%s: claims %q, and left out %v", name, got, result.LeftOut)
		}
		if got := outline(result, "broken-link"); got != "error /gone /" {
			t.Errorf("%s: the broken link is %q", name, got)
		}
	}
}

func TestOfferedAgentOpensThePage(t *testing.T) {
	t.Parallel()
	s := site{r: text(private), "/": page("/private/a"), "/private/a": page()}
	words := strings.Fields(first(t, judge(t, crawl(t, s, nil), audit.Options{}), "not-inspected").Fix)
	again := crawl(t, s, func(c *crawler.Crawler) { c.OtherAgents = words[len(words)-1:] })
	if got := outline(judge(t, again, audit.Options{}), "not-inspected"); got != "" {
		t.Errorf("after %v, there is still %s", words, got)
	}
}

func TestFileOfTheOriginThatTheSeedMovedTo(t *testing.T) {
	t.Parallel()
	const www = "https://www.site.example"
	store := crawl(t, site{r: redirect(www + r), "/": redirect(www + "/"), www + r: text(private + "Disallow: x\n"),
		www + "/": story("home")}, nil)
	result := judge(t, store, audit.Options{Expect: []lint.Expectation{{Agent: "googlebot", Allowed: []string{"/", "/private/a"}}}})
	if len(result.Files) != 1 || result.Files[0].URL != www+r || len(result.Findings) != 2 {
		t.Errorf("the files are %v, and the findings %v", result.Files, result.Findings)
	}
	if got := outline(result, "expectation-failed"); got != "error:2 "+www+"/private/a" {
		t.Errorf("the unmet expectation is %q", got)
	}
}

func TestEmptyStateIsRefused(t *testing.T) {
	t.Parallel()
	if _, err := audit.Run(t.Context(), &frontier.Memory{}, audit.Options{}); err == nil {
		t.Error("an empty state was judged")
	}
}

// BenchmarkRun judges 10,000 pages of 50 links each for every bot.
func BenchmarkRun(b *testing.B) {
	const pages, links = 10_000, 50
	s := site{r: text(private + googlebot("/p/1")), "/": page("/p/0")}
	for i := range pages {
		var paths []string
		for j := range links {
			paths = append(paths, fmt.Sprint("/p/", (i*links+j+1)%pages))
		}
		s[fmt.Sprint("/p/", i)] = page(paths...)
	}
	c := crawler.Crawler{Transport: s, Store: &frontier.Memory{}, Inspect: true, Sitemaps: true, Delay: -1}
	if _, err := c.Run(b.Context(), origin); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, err := audit.Run(b.Context(), c.Store, audit.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}

func TestABotThatIsRefusedTheFileIsJudgedByAnothersCopy(t *testing.T) {
	t.Parallel()
	result := judge(t, crawl(t, site{r: toBingbot(status(403), text(private)), "/": page("/private/a")}, twoAgents), audit.Options{})
	if got := access(t, result, "Bingbot", "/private/a"); !got.Blocked || outline(result, "robots-refused") == "" {
		t.Errorf("got %+v and %v", got, result.Findings)
	}
}

func TestADraftPassesOverASeedThatNeverAnswered(t *testing.T) {
	t.Parallel()
	s := site{r: text(private), "/": page("/private/a"), "http://typo.example/robots.txt": status(503)}
	store := crawl(t, s, func(c *crawler.Crawler) {
		synctest.Test(t, func(t *testing.T) { _, _ = c.Run(t.Context(), "http://typo.example") })
	})
	if got := outline(judge(t, store, audit.Options{Draft: []byte{}}), "draft-opens"); got != "note /private/a" {
		t.Errorf("the draft opens %q", got)
	}
}
