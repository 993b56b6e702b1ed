package lint

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/mannerbot/mannerbot/robots"
)

const all = "User-agent: *\n"

func inUTF16(text string) string {
	body := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		body = append(body, byte(unit), byte(unit>>8))
	}
	return string(body)
}

// padded returns a file of a given size that ends with a rule.
func padded(size int) string {
	const last = "\nDisallow: /z\n"
	return all + strings.Repeat("#", size-len(all)-len(last)) + last
}

// A firing is a file with one finding: its level and line, and some words of its message or fix.
type firing struct {
	body  string
	level Level
	line  int
	says  string
}

var cases = map[string]struct {
	fires  []firing
	silent []string // near misses that have no finding at all
}{
	"html-not-robots": {
		[]firing{{"\ufeff\n<!DOCTYPE html>\nDisallow a", Error, 1, "404"}, {"<?xml version='1.0'?>\n<!-- x -->\n<HTML>", Error, 1, "HTML"}},
		[]string{"# <html>\n" + all},
	},
	"bad-encoding": {
		[]firing{
			{inUTF16(all + "Disallow: /é\n"), Error, 1, "UTF-16"},
			{inUTF16(all + "Disallow: /a\n")[2:], Error, 1, "NUL"},
			{"{\\rtf1\\ansi\nUser-agent: *\\\n}", Error, 1, "RTF"},
			{all + "Disallow: /\xe9\nDisallow: /\xe8\n", Error, 2, "2 lines"},
		},
		[]string{all + "Disallow: /é # caf\xe9\n"},
	},
	"over-size-limit": {
		[]firing{{padded(robots.MaxSize+3) + "Allow: /b\nSitemap: x\n", Error, 3, "2 rules"},
			{padded(robots.MaxSize + 2)[:robots.MaxSize+1], Error, 3, "every rule"}},
		[]string{padded(robots.MaxSize)},
	},
	"invisible-character": {
		[]firing{
			{all + "Disallow:\u00a0/a", Warning, 2, "Column 10 holds a no-break space"},
			{"User-agent：*\nDisallow: /a", Warning, 1, "User-agent:*"},
			{all + "Disallow: “/a”", Warning, 2, "Disallow: /a"},
			{all + "\ufeffDisallow: /a", Warning, 2, "U+FEFF"},
		},
		[]string{"\ufeff" + all + "Disallow: /a # “so”\u00a0"},
	},
	"directives-on-one-line": {
		[]firing{{"User-agent: * Disallow: /a allow:/a/b", Error, 1, "User-agent: *\nDisallow: /a\nallow:/a/b"}},
		[]string{all + "Disallow: /wiki/Sitemap:x # Allow: /b"},
	},
	"misspelt-directive": {
		[]firing{
			{all + "Dissallow: /a", Warning, 2, "Google forgives"},
			{all + "Disalloow: /a", Warning, 2, "does not forgive"},
			{all + "Alow: /a", Warning, 2, "Write:\nAllow: /a"},
			{"User agent: *\nDisallow: /a", Warning, 1, "Google forgives"},
			{"User_agent: *\nDisallow: /a", Warning, 1, "does not forgive"},
		},
		[]string{"USER-AGENT:*\r\ndisallow:/a\r\n"},
	},
	"missing-colon": {
		[]firing{
			{all + "Disallow /a", Warning, 2, "Google accepts"},
			{all + "Disallow=/a", Warning, 2, "Disallow: /a"},
			{"Sitemap https://example.com/s.xml", Warning, 1, "misread"},
		},
		[]string{all + "Disallow : /a"},
	},
	"unsupported-noindex": {
		[]firing{{all + "Noindex: /a", Warning, 2, `content="noindex"`}, {all + "nofollow: /a", Warning, 2, "X-Robots-Tag: nofollow"}},
		[]string{all + "Disallow: /noindex"},
	},
	"unknown-directive": {
		[]firing{{all + "Colour: red", Note, 2, "#"}, {"Allow me to explain", Note, 1, "#"}, {all + "Noallow: /a", Note, 2, "#"},
			{all + "Disallow:\n/admin/", Warning, 3, "Disallow: /admin/"}, {all + "/* a remark */", Note, 2, "#"}},
		[]string{all + "Host: a\nClean-param: a /b\nRequest-rate: 1/5\nVisit-time: 0100-0200\n" +
			"Content-Signal: search=yes\nContent-Usage: train-ai=n\nLicense: https://example.com/l"},
	},
	"rule-before-agent": {
		[]firing{{"Disallow: /a\n" + all, Error, 1, "search engines too"},
			{"# User-agent: BadBot\nDisallow: /\n" + all, Error, 2, "out of search"}},
		[]string{"Sitemap: https://example.com/s.xml\n" + all + "\nDisallow: /a"},
	},
	"bad-agent-name": {
		[]firing{
			{"User-agent:", Warning, 1, "empty"},
			{"User-agent: one, two", Warning, 1, "User-agent: one\nUser-agent: two"},
			{"User-agent: Google*", Warning, 1, `only "Google"`},
			{"User-agent: Mozilla/5.0 (compatible; Googlebot/2.1)", Warning, 1, "header"},
			{"User-agent: Applebot Extended", Warning, 1, "User-agent: Applebot-Extended"},
			{"User-agent: GPTBot ClaudeBot", Warning, 1, "User-agent: GPTBot\nUser-agent: ClaudeBot"},
			{"User-agent: All", Warning, 1, "User-agent: *"},
			{"User-agent: 'bot'", Warning, 1, "no crawler"},
			{"User-agent: Googlebot/2.1", Note, 1, "only what stands before"},
			{"User-agent: Web Copier", Note, 1, "only what stands before"},
		},
		[]string{"User-agent: MJ12bot\nUser-agent: archive.org_bot\nDisallow: /"},
	},
	"wrong-agent-name": {
		[]firing{
			{"User-agent: OpenAI\nDisallow: /", Warning, 1, "the file:\nUser-agent: GPTBot\nUser-agent: OAI-SearchBot"},
			{"User-agent: Copilot\nDisallow: /", Warning, 1, "Bingbot drops out of its search engine"},
			{"User-agent: common crawl\nDisallow: /", Warning, 1, "CCBot"},
			{"User-agent: Claude-Web\nDisallow: /", Warning, 1, "retired"},
		},
		[]string{"User-agent: Claude-Web\nUser-agent: anthropic-ai\nUser-agent: ClaudeBot\nDisallow: /", "User-agent: Yandex\nDisallow: /a"},
	},
	"misspelt-agent": {
		[]firing{{"User-agent: Google-bot", Note, 1, "Googlebot"}, {"User-agent: Mediapartner-Google", Note, 1, "Mediapartners-Google"}},
		[]string{"User-agent: GOOGLEBOT\nUser-agent: msnbot\nUser-agent: mybot"},
	},
	"full-url-in-rule": {
		[]firing{{all + "Disallow: HTTPS://example.com/a?b", Error, 2, "Disallow: /a?b"},
			{all + "Disallow: www.example.de/a/", Error, 2, "Disallow: /a/"}, {all + "Disallow: example.com/a/", Error, 2, "Disallow: /a/"},
			{all + "Disallow: https://staging.example.com/\nUser-agent: b\nDisallow: /", Error, 2, `change line 2 to "Disallow:"`}},
		[]string{all + "Disallow: /https://example.com/"},
	},
	"no-leading-slash": {
		[]firing{{all + "Disallow: a.html", Error, 2, "/*a.html"}, {all + `Allow: "/a"`, Error, 2, "Write:\nAllow: /a"}},
		[]string{all + "Disallow: *.pdf\nDisallow:"},
	},
	"several-paths-in-rule": {
		[]firing{{"User-agent: a\nDisallow: /a, /b", Warning, 2, "Disallow: /a\nDisallow: /b"},
			{all + "Disallow: /*.pdf,/*.doc, *.png", Warning, 2, "Disallow: /*.pdf\nDisallow: /*.doc\nDisallow: *.png"},
			{"User-agent: a\nDisallow: /a /", Warning, 2, "remove the space"}},
		[]string{"User-agent: a\nDisallow: /my files/a,/b"},
	},
	"stray-character": {
		[]firing{{all + "Disallow: /a/;", Warning, 2, "Disallow: /a/"}, {all + "Disallow: / a/", Warning, 2, "Disallow: /a/"},
			{all + "Disallow: /a/ ; old", Warning, 2, "Disallow: /a/"}},
		[]string{all + "Disallow: /*;\nDisallow: /a/,b"},
	},
	"fragment-in-rule": {
		[]firing{{all + "Disallow: /a#top", Warning, 2, `"Disallow: /a"`}},
		[]string{all + "Disallow: /a #top\nDisallow:#none"},
	},
	"regex-in-rule": {
		[]firing{
			{all + `Disallow: /*\.php`, Warning, 2, "regular"},
			{all + "Disallow: /p[0-9]", Warning, 2, "regular"},
			{all + "Disallow: /(a|b)/", Warning, 2, "regular"},
			{all + "Disallow: /a$b", Note, 2, "dollar"},
		},
		[]string{all + "Disallow: /*?f[price-max]=\nDisallow: /a_(b)$"},
	},
	"bad-crawl-delay": {
		[]firing{
			{all + "Crawl-delay: -1", Warning, 2, "not a number"},
			{all + "Crawl-delay: NaN", Warning, 2, "not a number"},
			{all + "Crawl-delay: 60", Note, 2, "1440 pages"},
			{"User-agent: Googlebot\nCrawl-delay: 1", Note, 2, "429"},
		},
		[]string{all + "Crawl-delay: 30\nCrawl-delay: 0.5", "User-agent: Googlebot\nUser-agent: Bingbot\nCrawl-delay: 0"},
	},
	"relative-sitemap": {
		[]firing{{"Sitemap: /s.xml", Error, 1, "https://example.com/s.xml"}, {"Sitemap: //a.example/s", Error, 1, "https://a.example/s"},
			{"Sitemap:", Note, 1, "no sitemap"}},
		[]string{"Sitemap: HTTP://example.com/s.xml"},
	},
	"groups-run-together": {
		[]firing{
			{"User-agent: a\nCrawl-delay: 1\n\nUser-agent: b\nDisallow: /b", Warning, 1, "close /b to a"},
			{"User-agent: a\nHost: example.com\nUser-agent: b\nDisallow: /b", Warning, 1, "above line 3"},
			{"User-agent: a\nCrawl-delay: 1\n" + all + "Disallow: /private/", Warning, 1, "above line 3:\nDisallow: /private/"},
		},
		[]string{
			"User-agent: a\n\n# and\nUser-agent: b\nDisallow: /b",
			"User-agent: a\nCrawl-delay: 1\nDisallow:\nUser-agent: b\nDisallow: /b",
			"User-agent: a\nCrawl-delay: 1\nUser-agent: b\nAllow: /b",
			"User-agent: a\nCrawl-delay: 1\nUser-agent: a\nDisallow: /b",
		},
	},
	"blocks-everything": {
		[]firing{
			{all + "Disallow: /", Warning, 2, "Googlebot, Bingbot and any bot"},
			{"User-agent: bingbot\nDisallow: *\nAllow: /robots.txt$", Warning, 2, "to Bingbot."},
			{all + "Disallow: /admin/\nDisallow: /\nAllow: /ads.txt\nAllow: /*.css$", Warning, 3, "Googlebot"},
			{all + "Disallow: /*\nUser-agent: Googlebot\nAllow: /\nDisallow: /a", Note, 2, "Bingbot and any bot"},
		},
		[]string{all + "Disallow: /\nAllow: /$", all + "Disallow: /$", "User-agent: GPTBot\nDisallow: /"},
	},
	"blocks-ads-crawler": {
		[]firing{{"User-agent: AdsBot-Google\nDisallow: /", Note, 2, "buys"}},
		[]string{"User-agent: Mediapartners-Google\nDisallow: /a"},
	},
	"group-drops-wildcard-rules": {
		[]firing{
			{all + "Disallow: /a/\nAllow: /a/b\nAllow: /c\nDisallow: /d\nUser-agent: Googlebot\nUser-agent: b\nDisallow: /d", Warning, 6,
				"line 8:\nDisallow: /a/\nAllow: /a/b"},
			{all + "Disallow: /a\nUser-agent: b\nCrawl-delay: 1", Warning, 3, "/a is closed to other bots but open to b"},
			{all + "Disallow: /a\nUser-agent: b\nDisallow:", Note, 3, "Disallow: /a"},
			{all + "Disallow: /a\nUser-agent: b\nAllow: /", Note, 3, "Disallow: /a"},
			{all + "Disallow: /a\nUser-agent: Mediapartners-Google\nDisallow: /b", Note, 3, "never binds"},
		},
		[]string{all + "Disallow: /a/\nUser-agent: b\nDisallow: /a", all + "Disallow: /a\nUser-agent: b\nAllow: /a",
			all + "Disallow: /cdn-cgi/\nUser-agent: b\nDisallow: /a"},
	},
	"shadowed-rule": {
		[]firing{
			{all + "Disallow: /a\nAllow: /a", Warning, 2, "line 3"},
			{all + "Allow: /a/\n" + all + "Disallow: /*a*", Warning, 2, "line 4"},
			{all + "Disallow: /a\nDisallow: /a*", Note, 2, "repeats line 3"},
			{all + "Disallow: /a\nDisallow: /a/b", Note, 3, "adds nothing to line 2"},
			{all + "Disallow: /a\nDisallow: /a/b\nDisallow: /a\nDisallow: /c\nDisallow: /c", Note, 3, "delete lines 3-4 and 6."},
		},
		[]string{
			all + "Disallow: /a\nAllow: /a$",
			all + "Disallow: /a\nAllow: /*.css\nDisallow: /a/secret/",
			all + "User-agent: b\nDisallow: /a\n" + all + "Allow: /a",
			all + "Disallow: /~a\nDisallow: /%7Ea",
		},
	},
	"dialects-disagree": {
		[]firing{
			{all + "Disallow: /d/\nAllow: /d/index.html", Warning, 3, "Allow: /d/$"},
			{all + "Disallow: /%7Ea", Warning, 2, "/~a is allowed by Google's parser, but blocked by RFC 9309"},
			{"User-agent: Googlebot\nDisallow: /a%2Ab", Warning, 2, "/a*b is allowed"},
		},
		[]string{
			all + "Disallow: /d/\nAllow: /d/index.html\nAllow: /d/$",
			all + "Disallow: /~a\nDisallow: /é\nDisallow: /*?to=/a\nDisallow: /robots.txt\nDisallow: /a|b",
			"User-agent: b\nDisallow: /%7Ea",
		},
	},
	"too-complex": {
		[]firing{{all + "Disallow: /" + strings.Replace(fillers, "*", "%2A", 1), Note, 0, "too complex"}},
		[]string{all + "Disallow: /" + strings.Repeat("*a", 500)},
	},
}

func TestEachFinding(t *testing.T) {
	docs, err := os.ReadFile("../../docs/findings.md")
	if err != nil {
		t.Fatal(err)
	}
	for id, c := range cases {
		t.Run(id, func(t *testing.T) {
			if !strings.Contains(string(docs), "`"+id+"`") {
				t.Error("docs/findings.md does not explain it")
			}
			for _, want := range c.fires {
				got := Check("robots.txt", []byte(want.body))
				if len(got) != 1 || got[0].ID != id || got[0].Level != want.level || got[0].Line != want.line ||
					!strings.Contains(got[0].Message+got[0].Fix, want.says) {
					t.Errorf("%.200q: got %+v, want one %s on line %d that says %q", want.body, got, want.level, want.line, want.says)
				}
			}
			for _, body := range c.silent {
				if got := Check("robots.txt", []byte(body)); got != nil {
					t.Errorf("%.200q: got %+v", body, got)
				}
			}
		})
	}
}

func TestIDsAreThoseInTheCode(t *testing.T) {
	want := append(slices.Collect(maps.Keys(cases)), "expectation-failed", "robots-wrong-name", "robots-refused", "robots-bad-redirect")
	slices.Sort(want)
	if got := IDs(); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestNotesThatDifferOnlyInTheirLineAreOne(t *testing.T) {
	var got []string
	body := all + "Hello there you\nNoindex: /a\nColour: red\nSize: 9\nNoindex: /b\nCrawl-delay: 60\nCrawl-delay: 90\n"
	for _, f := range Check("", []byte(body)) {
		got = append(got, fmt.Sprint(f.Line, f.Lines, strings.HasSuffix(f.Message, "for lines 4-5.")))
	}
	if want := []string{"2 [2 4 5] true", "3 [] false", "6 [] false", "7 [] false", "8 [] false"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	many := Check("", []byte(strings.Repeat("Colour: red\n\n", 30)))
	if len(many) != 1 || len(many[0].Lines) != 30 || !strings.HasSuffix(many[0].Message, "19, 21 and 19 more.") {
		t.Errorf("got %+v", many)
	}
	names := Check("", []byte("User-agent: Grabber/1.0\nUser-agent: Site Sucker\nDisallow: /\n"))
	if len(names) != 1 || !slices.Equal(names[0].Lines, []int{1, 2}) {
		t.Errorf("got %+v", names)
	}
}

func TestCheckReply(t *testing.T) {
	for _, c := range []struct {
		status, hops int
		want         string
	}{
		{200, 5, ""}, {404, 0, ""}, {401, 0, "robots-refused"}, {403, 1, "robots-refused"},
		{302, 2, "robots-bad-redirect"}, {200, 6, "robots-bad-redirect"},
	} {
		got := ""
		for _, f := range CheckReply("https://example.com/robots.txt", &robots.Copy{Status: c.status, Redirects: make([]string, c.hops)}) {
			got += f.ID
		}
		if got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestWrongName(t *testing.T) {
	for name, fires := range map[string]bool{
		"Robots.txt": true, "site/robot.txt": true, `C:\site\robots.txt.txt`: true,
		"": false, "Site/robots.txt": false, "draft.txt": false,
	} {
		if got := Check(name, nil); (len(got) == 1 && got[0].ID == "robots-wrong-name") != fires {
			t.Errorf("%q: got %+v", name, got)
		}
	}
}

func TestFindingsQuoteTheirLinesInOrder(t *testing.T) {
	var got []string
	for _, f := range Check("", []byte("User-agent: *\rDisallow: /\r\nAllow: a # b\n")) {
		got = append(got, fmt.Sprint(f.Line, " ", f.Text, " ", f.URLs, f.Agents))
	}
	if want := []string{"2 Disallow: / [/] [* Googlebot Bingbot]", "3 Allow: a # b [] []"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestLevels(t *testing.T) {
	if level, err := ParseLevel("Warning"); err != nil || level.Compare(Note) <= 0 || level.Compare(Warning) != 0 ||
		level.Compare(Error) >= 0 {
		t.Errorf("got %q, %v", level, err)
	}
	if _, err := ParseLevel("fatal"); err == nil {
		t.Error("fatal is taken for a level")
	}
}

func TestExpect(t *testing.T) {
	body := []byte(all + "Disallow: /a\n")
	got, err := Expect(body, []Expectation{
		{Agent: "googlebot", Allowed: []string{"/", "https://example.com/a"}, Blocked: []string{"/a/b"}},
		{Agent: "Mediapartners-Google", Blocked: []string{"/a"}},
		{Agent: "*", Allowed: []string{"/b"}, Blocked: []string{"/a"}},
	})
	if err != nil || len(got) != 2 || got[0].ID != "expectation-failed" || got[0].Text != "Disallow: /a" ||
		!strings.Contains(got[1].Fix, "User-agent: Mediapartners-Google\nDisallow: /a") {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, bad := range []Expectation{{Allowed: []string{"/"}}, {Agent: "a"}, {Agent: "a", Blocked: []string{"a.html"}}} {
		if _, err := Expect(body, []Expectation{bad}); err == nil {
			t.Errorf("%+v is accepted", bad)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	body := manyRules(10_000)
	for b.Loop() {
		Check("", body)
	}
}
