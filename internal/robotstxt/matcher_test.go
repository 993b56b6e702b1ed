package robotstxt

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// naiveLine judges by trying every rule as a regular expression. It returns the deciding line, or 0.
func naiveLine(rules []Line, path string) int {
	best := Line{}
	for _, rule := range rules {
		body, anchored := strings.CutSuffix(rule.Value, "$")
		expression := "^" + strings.ReplaceAll(regexp.QuoteMeta(body), `\*`, ".*")
		if anchored {
			expression += "$"
		}
		stronger := len(rule.Value) > len(best.Value) || len(rule.Value) == len(best.Value) && rule.Key == Allow && best.Key == Disallow
		if stronger && regexp.MustCompile(expression).MatchString(path) {
			best = rule
		}
	}
	return best.Number
}

func sameRule(a, b Line) bool { return a.Number == b.Number && a.Key == b.Key && a.Value == b.Value }

func TestMatcherAgreesWithANaiveOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(alphabet string, most int) string {
		text := make([]byte, random.IntN(most+1))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(text)
	}
	decided := 0
	for round := range 800 {
		// Only the longer rules have grams.
		longest := []int{4, 9}[round%2]
		text := "User-agent: *\n"
		for range 1 + random.IntN(10) {
			text += []string{"Allow: /", "Disallow: /", "Disallow: "}[random.IntN(3)] + word("aab/*$", longest) + "\n"
		}
		for _, d := range []Dialect{RFC, Google} {
			group := &Parse(text, d).Groups[0]
			matcher := NewMatcher(Patterns([]*Group{group}, d), d)
			index := NewIndex(Patterns([]*Group{group}, d), d)
			for range 5 {
				path, got := "/"+word("aab/*$", 3*longest/2), 0
				if p := matcher.Match(path); p != nil {
					got = p.Rule.Number
					decided++
				}
				if rule, ok := index.Match(path); ok != (got > 0) || ok && !sameRule(rule, group.Rules[got-2]) {
					t.Fatalf("the index gives %+v for %s, and the matcher line %d of\n%s", rule, path, got, text)
				}
				if want := naiveLine(group.Rules, path); got != want {
					t.Fatalf("%s is decided by line %d, want %d, in dialect %d of\n%s", path, got, want, d, text)
				}
			}
		}
	}
	if decided < 1000 {
		t.Errorf("only %d paths met a rule", decided)
	}
}

func TestAMatcherTriesFewOfManyWildcards(t *testing.T) {
	text := []byte("User-agent: *\n")
	for i := range 5000 {
		text = fmt.Appendf(text, "Disallow: /*?filter%d=\nAllow: /%[1]d/*.pdf$\n", i)
	}
	matcher := NewMatcher(Patterns([]*Group{&Parse(string(text), RFC).Groups[0]}, RFC), RFC)
	const path = "/4321/a?filter7=?filter7=.pdf"
	var lines []int
	for p := range matcher.All(path) {
		lines = append(lines, p.Rule.Number)
	}
	slices.Sort(lines)
	if !slices.Equal(lines, []int{16, 8645}) || matcher.Match(path).Rule.Number != 8645 || matcher.Scans(path) > 50 {
		t.Errorf("lines %v match, of %d that were tried", lines, matcher.Scans(path))
	}
}

func TestDelay(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"Crawl-delay: 2":               2 * time.Second,
		"crawl-delay: .5":              500 * time.Millisecond,
		"Crawl-delay: 1,5":             1500 * time.Millisecond,
		"Crawl-delay: 10 seconds":      10 * time.Second,
		"Crawl-delay 3":                3 * time.Second,
		"Crawl-delay: 1e999":           longestDelay,
		"Crawl-delay: -5":              0,
		"Crawl-delay: NaN":             0,
		"Crawl-delay: soon":            0,
		"Request-rate: 10/1m":          6 * time.Second,
		"Request-rate: 1/5":            5 * time.Second,
		"Request-rate: 30/h 0100-0800": 2 * time.Minute,
		"Request-rate: 0/5":            0,
	} {
		if got := Delay(ReadLine(1, text, RFC)); got != want {
			t.Errorf("%q asks for %s, want %s", text, got, want)
		}
	}
}

func TestRawLinesEndAtLFCROrCRLF(t *testing.T) {
	var got []string
	for number, line := range RawLines("a\r\nb\rc\n\n\r\r\nd") {
		got = append(got, fmt.Sprint(number, line))
	}
	if want := "1a 2b 3c 4 5 6 7d"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
