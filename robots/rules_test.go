package robots_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/mannerbot/mannerbot/robots"
)

func agent(t testing.TB, name string) robots.Agent {
	t.Helper()
	a, err := robots.NewAgent(name)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func rules(t testing.TB, name, text string) *robots.Rules {
	t.Helper()
	return robots.Parse([]byte(text)).For(agent(t, name))
}

func TestVerdicts(t *testing.T) {
	const all = "User-agent: *\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(all + "Disallow: /shed\n")
	padding := strings.Repeat("#\n", (robots.MaxSize-len(all)-len("Disallow: /"))/2)
	for _, c := range []struct{ about, agent, text, allowed, blocked string }{
		{"the longest rule wins", "own", all + "Disallow: /shed\nAllow: /shed/door\n", "/ /Shed /shed/door/1", "/shed /sheds /shed/roof"},
		{"allow wins a tie", "own", all + "Disallow: /gate\nAllow: /gate\n", "/gate", ""},
		{"wildcards", "own", all + "Disallow: /*.zip$\nDisallow: /u/*/mail\n", "/a.zip?v /u/mail", "/x/a.zip /u/7/mail"},
		{"whole URLs", "own", all + "Disallow: /?\nDisallow: /x$\n", "https://x.test http://x.test/y#/x",
			"https://x.test?q x.test/x x.test:81/x#top"},
		{"groups merge", "own", "User-agent: OWN/2\nDisallow: /a\nUser-agent: *\nDisallow: /b\nUser-agent: own\nDisallow: /c\n",
			"/b", "/a /c"},
		{"only a rule ends a run of agents", "own", "User-agent: own\nCrawl-delay: 1\nSitemap: /s\n\nUser-agent: z\nDisallow: /\n",
			"/robots.txt", "/"},
		{"a fallback group", "Googlebot-Video", "User-agent: Googlebot\nDisallow: /a\n" + all + "Disallow: /b\n", "/b", "/a"},
		{"an ads crawler ignores the wildcard", "mediapartners-google/2.1", all + "Disallow: /\n", "/", ""},
		{"a bot that ignores the file", "Bytespider", "User-agent: Bytespider\nDisallow: /\n", "/", ""},
		{"any other bot", "*", "User-agent: own\nDisallow: /a\n" + all + "Disallow: /b\n", "/a", "/b"},
		{"typos", "own", "user agent: *\nDISALOW: /a\nDisallow /b:c\nDisallow /d e\n", "/d", "/a /b:c /d%20e"},
		{"Google takes any colon", "Googlebot", all + "Disallow /b:c\nDisallow /d\nDisallow /e f\n", "/b:c /e", "/d"},
		{"digits in a name", "bot2.x", "User-agent: bot2.x.\nDisallow: /\n", "", "/"},
		{"one form for all spellings", "own", all + "Disallow: /%7ebo\nDisallow: /ö\nDisallow: /a/b\nDisallow: /5%\nDisallow: /m@\n",
			"/a%2Fb", "/~bo /%7Eb%6F /%c3%b6 /5%25 /m%40"},
		{"a slash in a query", "own", all + "Disallow: /go?to=https://x\n", "", "/go?to=https%3A%2F%2Fx /go?to=https://x"},
		{"escaped wildcards are literal", "own", all + "Disallow: /p%2A\nDisallow: /q%24\n", "/px /q", "/p* /q$x"},
		{"Google compares as written", "Googlebot", all + "Disallow: /%7ebo\nDisallow: /ö\nDisallow: /robots\n", "/~bo /%7ebo",
			"/%7Ebo /%C3%B6 /robots.txt"},
		{"Google opens an index page's folder", "Googlebot", all + "Disallow: /\nAllow: /k/index.htm\n", "/k/", "/k/x"},
		{"UTF-16", "own", utf16, "/", "/shed"},
		{"Google cannot read UTF-16", "Googlebot", utf16, "/shed", ""},
		{"a BOM and bare CRs", "Googlebot", "\ufeffUser-agent: *\rDisallow: /a\r", "/", "/a"},
		{"a rule cut by the size limit is dropped", "own", all + padding + "\nDisallow: /late\n", "/ /late", ""},
		{"many wildcards", "own", all + "Disallow: /" + strings.Repeat("*x", 60) + "y\n", "/" + strings.Repeat("x", 4000), ""},
	} {
		r := rules(t, c.agent, c.text)
		for want, urls := range map[bool]string{true: c.allowed, false: c.blocked} {
			for url := range strings.FieldsSeq(urls) {
				if verdict := r.Check(url); verdict.Allowed != want {
					t.Errorf("%s: %.40s is %s", c.about, url, verdict)
				}
			}
		}
	}
}

func TestEveryVerdictExplainsItself(t *testing.T) {
	const text = "User-agent: *\n\nDisallow: /shed # tools\n"
	for want, verdict := range map[string]robots.Verdict{
		`blocked for own: line 3 of robots.txt says "Disallow: /shed" in the group for *`: rules(t, "own", text).Check("/shed"),
		"allowed for own: no rule in the group for * matches":                             rules(t, "own", text).Check("/"),
		"allowed for own: no group of robots.txt applies to own":                          rules(t, "own", "").Check("/"),
		"allowed for AdsBot-Google: AdsBot-Google ignores the group for * and no group names it": rules(t, "adsbot-google",
			text).Check("/shed"),
		"allowed for Bytespider: the real Bytespider does not obey robots.txt": rules(t, "Bytespider",
			text).Check("/shed"),
		"allowed for own: the server refuses robots.txt with 403, which counts as no file": (&robots.Copy{Status: 403}).For(agent(t,
			"own")).Check("/"),
		"allowed for own: the site has no robots.txt (the server answers 404)": (&robots.Copy{Status: 404}).For(agent(t,
			"own")).Check("/"),
	} {
		if verdict.String() != want {
			t.Errorf("got  %s\nwant %s", verdict, want)
		}
	}
}

func TestABorrowedNameIsNoOffSwitch(t *testing.T) {
	file := robots.Parse([]byte("User-agent: *\nDisallow: /\n"))
	for _, real := range robots.Agents() {
		polite := real.Polite()
		if real.IgnoresRobots && file.For(polite).Check("/").Allowed {
			t.Errorf("fetching as %s ignores robots.txt", real.Name)
		}
		if !polite.Directives([]robots.Tag{{Name: "robots", Content: "noindex"}}).NoIndex {
			t.Errorf("fetching as %s ignores noindex", real.Name)
		}
	}
}

func TestWhoseDelayCounts(t *testing.T) {
	for _, c := range []struct {
		agent, text string
		seconds     time.Duration
	}{
		{"own", "User-agent: own\nCrawl-delay: 2\n\nUser-agent: *\nCrawl-delay: 60\n", 2},
		{"own", "User-agent: own\nAllow: /\nUser-agent: *\nCrawl-delay: 60\n", 0},
		{"own", "User-agent: *\nCrawl-delay: 2\nRequest-rate: 1/7\n", 7},
		{"own", "Crawl-delay: 4\nUser-agent: *\nDisallow:\n", 4},
		{"AdsBot-Google", "User-agent: *\nCrawl-delay: 3\n", 3},
	} {
		if got := rules(t, c.agent, c.text).Delay(); got != c.seconds*time.Second {
			t.Errorf("%s waits %s, want %ds, under\n%s", c.agent, got, c.seconds, c.text)
		}
	}
}

func TestAgentNames(t *testing.T) {
	for name, want := range map[string]string{
		"Gooblebot": "Googlebot", "google": "Googlebot", "Mediapartners": "Mediapartners-Google", "gpt-bot": "GPTBot",
		"AdSense": "Mediapartners-Google", "openai": "GPTBot",
		"Googlebot": "", "mybot": "", "mannerbot": "", "testbot": "",
	} {
		if got := agent(t, name).Resembles(); got != want {
			t.Errorf("%s resembles %q, want %q", name, got, want)
		}
	}
	for _, name := range []string{"", "two words", "a\nb", "/1.0", "Mozilla/5.0 (compatible; Googlebot/2.1)"} {
		if _, err := robots.NewAgent(name); err == nil {
			t.Errorf("%q is taken for a name", name)
		}
	}
}

func manyRules(t testing.TB, n int) *robots.Rules {
	var text strings.Builder
	text.WriteString("User-agent: *\n")
	for i := range n {
		fmt.Fprintf(&text, "Disallow: /part-%d/\n", i)
	}
	return rules(t, "own", text.String())
}

func TestAVerdictAllocatesNothing(t *testing.T) {
	r := manyRules(t, 50)
	for _, url := range []string{"https://x.test/part-7/page", "/p%61rt-7/é"} {
		allowed := true
		// The race detector empties a sync.Pool at random. It takes many runs to keep that noise below one allocation.
		if n := testing.AllocsPerRun(10_000, func() { allowed = r.Check(url).Allowed }); n != 0 || allowed {
			t.Errorf("%s: %v allocations, allowed %v", url, n, allowed)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	for _, n := range []int{50, 10_000} {
		r := manyRules(b, n)
		var urls []string
		for i := range 1024 {
			urls = append(urls, fmt.Sprintf("/part-%d/page.html", i*7919%(2*n)))
		}
		b.Run(fmt.Sprint(n, "-rules"), func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				r.Check(urls[i%len(urls)])
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	f.Add("User-agent: *\nDisallow: /a*b$\nAllow: /%7e?x=/\nCrawl-delay: 1\nContent-Usage: /a train-ai=n\n", "/aab", "own: none")
	f.Add("\xff\xfeU\x00\r\x00", "%", "max-snippet:")
	f.Fuzz(func(t *testing.T, text, url, header string) {
		file := robots.Parse([]byte(text))
		for _, dialect := range []robots.Dialect{robots.RFC, robots.Google} {
			r := file.For(robots.Agent{Name: "own", Dialect: dialect})
			verdict := r.Check(url)
			if !verdict.Allowed && (verdict.Line == 0 || !strings.HasPrefix(verdict.Rule(), "Disallow: ")) || r.Delay() < 0 {
				t.Errorf("%s, with a delay of %s", verdict, r.Delay())
			}
			r.Usage(url, robots.HeaderTags(map[string][]string{"X-Robots-Tag": {header}, "Content-Usage": {header}}))
		}
	})
}
