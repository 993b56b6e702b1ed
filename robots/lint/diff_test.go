package lint

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/robots"
)

// confirm holds a change against the verdicts of package robots.
func confirm(t *testing.T, from, to *robots.File, c Change) {
	t.Helper()
	a, b := from.For(knownAgent(c.Agent)).Check(c.Path), to.For(knownAgent(c.Agent)).Check(c.Path)
	words := map[bool]string{true: "allowed", false: "blocked"}
	if want := (Change{c.Agent, c.Path, words[a.Allowed], words[b.Allowed], a.Line, a.Rule(), b.Line, b.Rule()}); c != want ||
		c.Old == c.New {
		t.Errorf("got %+v, but the matcher says %+v", c, want)
	}
}

func TestDiff(t *testing.T) {
	for _, c := range []struct{ name, before, after, agent, want string }{
		{"same meaning", all + "Disallow: /a\nDisallow: /b", all + "Disallow: /b*\nDisallow: /a/c\nDisallow: /a", "*", ""},
		{"narrower", all + "Disallow: /a", all + "Disallow: /a/", "*", "/a allowed"},
		{"wildcards meet", all + "Disallow: /*.zip$", all + "Disallow: /*.zip$\nAllow: /free/*/v2/", "*", "/free/x/v2/x.zip allowed"},
		{"literals overlap", all + "Disallow: /ab$", all + "Disallow: /ab$\nAllow: /a*b*", "*", "/ab allowed"},
		{"length alone", all + "Disallow: /ab\nAllow: /a", all + "Disallow: /ab\nAllow: /a*", "*", "/ab allowed"},
		{"new group", all + "Disallow: /a", all + "Disallow: /a\nUser-agent: own\nDisallow: /b", "own", "/a allowed, /b blocked"},
		{"fallback group", "", "User-agent: Googlebot\nDisallow: /a", "Googlebot-Image", "/a blocked"},
		{"ignores *", "", all + "Disallow: /", "AdsBot-Google", ""},
		{"robots.txt by the RFC", "", all + "Disallow: /robots.txt$", "*", ""},
		{"robots.txt by Google", "", all + "Disallow: /robots.txt$", "Googlebot", "/robots.txt blocked"},
		{"escape by the RFC", all + "Disallow: /%7E", all + "Disallow: /~", "*", ""},
		{"escape by Google", all + "Disallow: /%7E", all + "Disallow: /~", "Googlebot", "/%7E allowed, /~ blocked"},
		{"index page", all + "Disallow: /$", all + "Disallow: /$\nAllow: /index.html", "Googlebot", "/ allowed"},
		{"no plain filler will do", all + "Disallow: /a$\nDisallow: /*x\nDisallow: /*z\nDisallow: /*0",
			all + "Disallow: /*x\nDisallow: /*z\nDisallow: /*0\nDisallow: /a", "*", "/a* blocked"},
	} {
		diff, err := Diff([]byte(c.before), []byte(c.after))
		var got []string
		for _, change := range diff.Changes {
			confirm(t, robots.Parse([]byte(c.before)), robots.Parse([]byte(c.after)), change)
			if change.Agent == c.agent {
				got = append(got, change.Path+" "+change.New)
			}
		}
		if err != nil || strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, %v, want %q", c.name, got, err, c.want)
		}
	}
}

func TestDiffOfDelaysAndSitemaps(t *testing.T) {
	got, err := Diff([]byte("Sitemap: a\nSitemap: b\nUser-agent: own\nCrawl-delay: 2"),
		[]byte("Sitemap: b\nSitemap: c\nUser-agent: OWN\nCrawl-delay: 3"))
	want := Difference{Delays: []DelayChange{{"own", 2 * time.Second, 3 * time.Second}}, AddedSitemaps: []string{"c"},
		RemovedSitemaps: []string{"a"}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestDiffGivesUp(t *testing.T) {
	// The two patterns interleave in countless ways, and the ends rule out each.
	stars := "/" + strings.Repeat("*a", 30)
	before := all + "Disallow: " + stars + "b$\n"
	from, to := fileOf([]byte(before)), fileOf([]byte(before+"Allow: "+stars+"*c$\n"))
	s := newSearch(from, to)
	s.left = 100_000
	s.changes(s.rulesFor(from, anyBot), s.rulesFor(to, anyBot))
	if !s.gaveUp() {
		t.Error("the search did not notice the end of its budget")
	}
	if _, err := Diff(nil, []byte(cases["too-complex"].fires[0].body)); !errors.Is(err, ErrTooComplex) {
		t.Errorf("got %v", err)
	}
}

// A world is a small alphabet, and every short path in it. The byte "c" is in no rule.
type world struct {
	*rand.Rand
	pieces, paths []string
}

func newWorld(longest int, pieces ...string) world {
	w := world{rand.New(rand.NewPCG(1, 2)), pieces, []string{"/"}}
	for from := 0; longest > 0; longest-- {
		level := w.paths[from:]
		from = len(w.paths)
		for _, path := range level {
			for _, piece := range append([]string{"c"}, pieces...) {
				w.paths = append(w.paths, path+piece)
			}
		}
	}
	return w
}

func (w world) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w world) line() string {
	if w.IntN(10) == 0 {
		return "User-agent: " + w.pick("*", "Googlebot", "own")
	}
	line := w.pick("Allow: ", "Disallow: ") + w.pick("/", "/", "/", "*")
	for range w.IntN(4) {
		line += w.pick("*", w.pick(w.pieces...), w.pick(w.pieces...))
	}
	return line + w.pick("", "", "$")
}

func (w world) file() []string {
	lines := []string{"User-agent: *"}
	for range 1 + w.IntN(6) {
		lines = append(lines, w.line())
	}
	return lines
}

func join(lines []string) []byte { return []byte(strings.Join(lines, "\n")) }

// differences returns a path for each agent and direction in which two files differ, by trying every path.
func (w world) differences(from, to *robots.File) map[string]string {
	found := map[string]string{}
	for _, name := range []string{"*", "Googlebot", "own"} {
		a, b := from.For(knownAgent(name)), to.For(knownAgent(name))
		for _, path := range w.paths {
			if allowed := b.Check(path).Allowed; allowed != a.Check(path).Allowed {
				found[fmt.Sprint(name, allowed)] = path
			}
		}
	}
	return found
}

func worlds() []world {
	return []world{newWorld(5, "a", "b", "/"), newWorld(3, "?", "/", "%2F", "%2A", "2", "/index.htm", "robots.txt")}
}

func TestDiffAgainstBruteForce(t *testing.T) {
	for _, w := range worlds() {
		for range 200 {
			before := w.file()
			after := append(slices.Clone(before), w.line())
			if w.IntN(2) == 0 {
				after[1+w.IntN(len(after)-1)] = w.line()
			}
			from, to := robots.Parse(join(before)), robots.Parse(join(after))
			diff, err := Diff(join(before), join(after))
			missed := w.differences(from, to)
			for _, change := range diff.Changes {
				confirm(t, from, to, change)
				delete(missed, fmt.Sprint(change.Agent, change.New == "allowed"))
				if change.Agent == "*" && !strings.Contains(string(join(before))+string(join(after)), "own") {
					delete(missed, fmt.Sprint("own", change.New == "allowed"))
				}
			}
			if err != nil || len(missed) > 0 || t.Failed() {
				t.Fatalf("%q against %q: missed %v, error %v", before, after, missed, err)
			}
		}
	}
}

func TestShadowedRulesCanAllGo(t *testing.T) {
	deleted := 0
	for _, w := range worlds() {
		for range 100 {
			before := w.file()
			after := slices.Clone(before)
			for _, finding := range Check("", join(before)) {
				if finding.ID == "shadowed-rule" {
					for _, line := range slices.Compact(append([]int{finding.Line}, finding.Lines...)) {
						after[line-1] = "Disallow:"
						deleted++
					}
				}
			}
			if found := w.differences(robots.Parse(join(before)), robots.Parse(join(after))); len(found) > 0 {
				t.Fatalf("%q against %q: %v", before, after, found)
			}
		}
	}
	if deleted < 100 {
		t.Errorf("only %d rules were found shadowed", deleted)
	}
}

// manyRules returns a file in which one rule in twenty has a wildcard, and one in ten is an Allow.
func manyRules(count int) []byte {
	body := []byte(all)
	for i := range count {
		switch {
		case i%20 == 0:
			body = fmt.Appendf(body, "Disallow: /*?filter%d=\n", i)
		case i%10 == 1:
			body = fmt.Appendf(body, "Allow: /section/%d/open/\n", i+1)
		default:
			body = fmt.Appendf(body, "Disallow: /section/%d/\n", i)
		}
	}
	return body
}

func TestDiffOfTenThousandNewWildcardRules(t *testing.T) {
	before, after := []byte("User-agent: own\n"), []byte("User-agent: own\n")
	for i := range 10_000 {
		before, after = fmt.Appendf(before, "Disallow: /*?old%d=\n", i), fmt.Appendf(after, "Disallow: /*?new%d=\n", i)
	}
	diff, err := Diff(before, after)
	if err != nil || len(diff.Changes) != 20_000 {
		t.Errorf("got %d changes, %v", len(diff.Changes), err)
	}
}

func BenchmarkDiff(b *testing.B) {
	before := manyRules(10_000)
	after := append(slices.Clone(before), "Allow: /*/public/*.pdf$\n"...)
	for b.Loop() {
		if _, err := Diff(before, after); err != nil {
			b.Fatal(err)
		}
	}
}
