package lint

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/robots"
)

var (
	deleteLines = regexp.MustCompile(`(?i)delete lines? ([\d, and-]+)`)
	emptyLines  = regexp.MustCompile(`(?i)change lines? ([\d, and-]+) to "Disallow:"`)
	nearLine    = regexp.MustCompile(`(above|below) (?:it|line (\d+)):$`)
	numberRange = regexp.MustCompile(`(\d+)(?:-(\d+))?`)
)

// follow does to a file what the words of a fix say, as an owner would. It reports whether they spell out an edit.
func follow(body string, f Finding) (string, bool) {
	lines := append([]string{""}, strings.Split(body, "\n")...)
	words, text, hasText := strings.Cut(f.Fix, "\n")
	spelt := hasText
	for form, replacement := range map[*regexp.Regexp]string{deleteLines: "", emptyLines: "Disallow:"} {
		for _, numbers := range form.FindAllStringSubmatch(words, -1) {
			for _, run := range numberRange.FindAllStringSubmatch(numbers[1], -1) {
				first, _ := strconv.Atoi(run[1])
				last, _ := strconv.Atoi(run[2])
				for n := first; n <= max(first, last); n++ {
					lines[n], spelt = replacement, true
				}
			}
		}
	}
	near := nearLine.FindStringSubmatch(words)
	switch {
	case strings.HasSuffix(words, "at the end of the file:"):
		lines = append(lines, text)
	case near != nil:
		n, err := strconv.Atoi(near[2])
		if err != nil {
			n = f.Line
		}
		if near[1] == "below" {
			n++
		}
		lines = slices.Insert(lines, n, text)
	case hasText:
		lines[f.Line] = text
	case strings.HasPrefix(words, "Delete it"):
		lines[f.Line], spelt = "", true
	}
	return strings.Join(lines[1:], "\n"), spelt
}

// inWords holds, for the fixes that spell out no edit, what an owner would make of the finding's line.
var inWords = map[string]string{
	"unsupported-noindex": "", "bad-agent-name": "User-agent: mybot", "regex-in-rule": "Disallow: /*.php$",
	"bad-crawl-delay": "Crawl-delay: 5", "relative-sitemap": "Sitemap: https://example.com/sitemap.xml",
	"several-paths-in-rule": "Disallow: /a/",
}

// wholeFile are the findings whose fix is no edit of a line.
var wholeFile = []string{"html-not-robots", "bad-encoding", "over-size-limit", "too-complex"}

func TestEachFixCuresItsFinding(t *testing.T) {
	for id, c := range cases {
		for _, firing := range c.fires {
			if slices.Contains(wholeFile, id) {
				continue
			}
			finding := Check("", []byte(firing.body))[0]
			mended, spelt := follow(firing.body, finding)
			if line, known := inWords[id]; !spelt && known {
				if finding.Fix = "Write:\n" + line; strings.Contains(finding.Message, "only for Google") {
					finding.Fix = "Delete it."
				}
				mended, spelt = follow(firing.body, finding)
			}
			if !spelt || slices.ContainsFunc(Check("", []byte(mended)), func(f Finding) bool { return f.ID == id }) {
				t.Errorf("%s: %q turns %q into %q", id, finding.Fix, firing.body, mended)
			}
		}
	}
}

// harmed returns a change that a fix has made for a bot that neither is one of its own nor follows one by fallback.
func harmed(before, after string, own []string) error {
	diff, err := Diff([]byte(before), []byte(after))
	file := robots.Parse([]byte(after))
	for _, c := range diff.Changes {
		group := file.For(knownAgent(c.Agent)).Check("/").Group()
		if !slices.ContainsFunc(own, func(name string) bool {
			return name == c.Agent || strings.EqualFold(groupName(knownAgent(name)), group)
		}) {
			return fmt.Errorf("it changes %+v", c)
		}
	}
	return err
}

func TestFixesSpareOtherBots(t *testing.T) {
	w, tried := newWorld(0, "a", "b"), map[string]int{}
	for range 200 {
		body := w.groups()
		for _, f := range Check("", []byte(body)) {
			mended, spelt := follow(body, f)
			if !spelt {
				continue
			}
			tried[f.ID]++
			err := harmed(body, mended, f.Agents)
			if f.ID == "groups-run-together" {
				// The other names of that run lose the same rules, which may only have been Allows.
				err = harmed(body, mended, namesFrom(body, f.Line))
			}
			for _, again := range Check("", []byte(mended)) {
				if again.ID == f.ID && again.Message == f.Message && again.Text == f.Text && again.Line == f.Line {
					err = fmt.Errorf("it leaves %+v", again)
				}
			}
			if err != nil {
				t.Fatalf("%s: %s\nturns\n%s\ninto\n%s\n%v", f.Message, f.Fix, body, mended, err)
			}
		}
	}
	for _, id := range []string{"blocks-everything", "blocks-ads-crawler", "group-drops-wildcard-rules", "groups-run-together", "shadowed-rule"} {
		if tried[id] == 0 {
			t.Errorf("no file had %s", id)
		}
	}
}

// namesFrom returns the names in the run of User-agent lines that starts at a line.
func namesFrom(body string, line int) (names []string) {
	for _, text := range strings.Split(body, "\n")[line-1:] {
		if name, ok := strings.CutPrefix(text, "User-agent: "); ok {
			names = append(names, name)
		} else if text != "" && text[0] != '#' {
			break
		}
	}
	return names
}

func TestTheFixOfAnExpectationMeetsIt(t *testing.T) {
	w, tried := newWorld(0, "a", "b"), 0
	for range 200 {
		body := w.groups()
		e := Expectation{Agent: w.pick(w.pick(someBots...), w.pick(someBots...), "ai-training")}
		paths := []string{"/", "/a", "/ab", "/b"}
		w.Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
		e.Allowed, e.Blocked = paths[:1], paths[1:2]
		findings, err := Expect([]byte(body), []Expectation{e})
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range findings {
			if e.Agent == "Bytespider" {
				continue
			}
			tried++
			mended, _ := follow(body, f)
			err := harmed(body, mended, f.Agents)
			left, _ := Expect([]byte(mended), []Expectation{e})
			for _, other := range left {
				for _, agent := range other.Agents {
					failedBefore := slices.ContainsFunc(findings, func(g Finding) bool { return g.URLs[0] == other.URLs[0] && slices.Contains(g.Agents, agent) })
					if !failedBefore || other.URLs[0] == f.URLs[0] && slices.Contains(f.Agents, agent) {
						err = fmt.Errorf("now %s", other.Message)
					}
				}
			}
			if err != nil {
				t.Fatalf("%+v: %s %s\nturns\n%s\ninto\n%s\n%v", e, f.Message, f.Fix, body, mended, err)
			}
		}
	}
	if tried < 100 {
		t.Errorf("only %d expectations failed", tried)
	}
}

func TestTheFixOfAWrongNameOpensNothingPrivate(t *testing.T) {
	for rules, open := range map[string]string{"Disallow: /drafts/": "/", "Allow: /": "/", "Disallow: /\nAllow: /blog/": "/blog/"} {
		body := all + "Disallow: /admin/\nDisallow: /blog/draft\nUser-agent: OpenAI\n" + rules
		findings := Check("", []byte(body))
		mended, _ := follow(body, findings[slices.IndexFunc(findings, func(f Finding) bool { return f.ID == "wrong-agent-name" })])
		gpt := robots.Parse([]byte(mended)).For(knownAgent("GPTBot"))
		if gpt.Check("/admin/").Allowed || gpt.Check("/blog/draft").Allowed || !gpt.Check(open).Allowed ||
			gpt.Check("/drafts/").Allowed != (rules == "Allow: /") {
			t.Errorf("got\n%s", mended)
		}
	}
}

func TestTheFixesOfOneBotsExpectationsDoNotUndoEachOther(t *testing.T) {
	body, want := all+"Disallow: /a/\nDisallow: /b/\nDisallow: /c/", []Expectation{
		{Agent: "Googlebot", Allowed: []string{"/a/", "/b/"}, Blocked: []string{"/c/"}},
	}
	findings, _ := Expect([]byte(body), want)
	for _, f := range findings {
		body, _ = follow(body, f)
	}
	if left, err := Expect([]byte(body), want); len(findings) != 2 || left != nil || err != nil {
		t.Errorf("%d fixes give %q, which has %+v, %v", len(findings), body, left, err)
	}
}
