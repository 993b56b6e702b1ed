package audit_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
)

var (
	editStep  = regexp.MustCompile(`(?i)(delete|change|add below) lines? ([\d, -]*(?:and [\d-]+)?)(?:to "(.*?)")?`)
	lineRange = regexp.MustCompile(`(\d+)(?:-(\d+))?`)
)

// applyFix edits a file as a reader of the fix would. It reports false if the fix names no edit.
func applyFix(file, fix string) (string, bool) {
	sentence, added, _ := strings.Cut(fix, "\n")
	lines := strings.SplitAfter(file, "\n")
	steps := editStep.FindAllStringSubmatch(sentence, -1)
	for _, step := range steps {
		for _, run := range lineRange.FindAllStringSubmatch(step[2], -1) {
			from, _ := strconv.Atoi(run[1])
			to, _ := strconv.Atoi(run[2])
			for i := from - 1; i < max(from, to); i++ {
				switch verb := strings.ToLower(step[1]); {
				case verb == "delete":
					lines[i] = ""
				case verb == "add below":
					lines[i] += added + "\n"
				case step[3] != "":
					lines[i] = step[3] + "\n"
				default:
					lines[i] = added + "\n"
				}
			}
		}
	}
	if strings.HasSuffix(sentence, "add at the end of the file:") {
		return strings.Join(lines, "") + added + "\n", true
	}
	return strings.Join(lines, ""), steps != nil
}

func randomRules(random *rand.Rand) (file string) {
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	for range 1 + random.IntN(3) {
		for range 1 + random.IntN(2) {
			file += "User-agent: " + pick("*", "*", "Googlebot", "Bingbot", "Mediapartners-Google", "GPTBot", "Yandex") + "\n"
		}
		for range 1 + random.IntN(3) {
			file += "Disallow: " + pick("/", "/ads", "/forum/", "/forum", "/Forum/", "/assets/", "/*?", "/*a*.*j*s*", "/*.xml", "/hidden", "/new") + "\n"
		}
	}
	return file + mapped
}

// Each edit that an audit prints must cure its finding, and change nothing for a bot that the finding does not name.
func TestFixesOfRobotsTxt(t *testing.T) {
	t.Parallel()
	assets := `<script src="/a.js?v=2"></script>`
	for _, name := range strings.Fields("a.css b.css c.css d.css e/f.css g.js") {
		assets += `<link rel="stylesheet" href="/assets/` + name + `">`
	}
	store := crawl(t, site{
		r: text(mapped), "/": page(adCode, assets, "/forum/a", "/forum/b", "/forums", "/hidden", "/old"), "/map.xml": sitemap("/forum/a"),
		"/forum/a": page(adCode), "/forum/b": page(shell), "/forums": page(), "/hidden": page(noindex), "/old": redirect("/new"), "/new": page(),
	}, nil)
	random, applied := rand.New(rand.NewPCG(1, 2)), map[string]int{}
	ids := []string{
		"ads-page-blocked", "ads-not-inspected", "ads-txt-blocked", "blocked-resource", "blocked-in-sitemap", "sitemap-unreadable",
		"noindex-behind-disallow", "redirect-to-blocked", "rule-catches-neighbours", "rule-case-mismatch",
	}
	for range 30 {
		file := randomRules(random)
		for _, f := range judge(t, store, audit.Options{Draft: []byte(file)}).Findings {
			if !slices.Contains(ids, f.ID) {
				continue
			}
			mended, ok := applyFix(file, f.Fix)
			if problem := judgeFix(f, file, mended, judge(t, store, audit.Options{Draft: []byte(mended)})); !ok || problem != "" {
				t.Fatalf("%s: %s\n%s\n%s\nturns\n%s\ninto\n%s", f.ID, problem, f.Message, f.Fix, file, mended)
			}
			applied[f.ID]++
		}
	}
	if len(applied) != len(ids) {
		t.Errorf("applied only %v", applied)
	}
}

func judgeFix(f audit.Finding, file, mended string, after *audit.Result) string {
	isShared := func(x, y []string) bool {
		return slices.ContainsFunc(x, func(item string) bool { return slices.Contains(y, item) })
	}
	for _, g := range after.Findings {
		// A rule's spelling is mended one line at a time.
		isOtherLine := strings.HasPrefix(f.ID, "rule-") && g.Line != f.Line
		if g.ID == f.ID && !isOtherLine && isShared(f.Agents, g.Agents) && isShared(f.URLs[:f.Targets], g.URLs[:g.Targets]) {
			return "it is not cured: " + g.Message
		}
	}
	if strings.HasPrefix(f.ID, "rule-") {
		return "" // The mended line is for its whole group, as the owner meant the old one.
	}
	difference, err := lint.Diff([]byte(file), []byte(mended))
	if err != nil {
		return err.Error()
	}
	for _, change := range difference.Changes {
		bot, _ := robots.NewAgent(change.Agent)
		group := robots.Parse([]byte(mended)).For(bot).Check("/").Group()
		isNamed := func(name string) bool {
			named, _ := robots.NewAgent(name)
			return name == change.Agent || strings.EqualFold(name, group) || slices.ContainsFunc(named.Tokens,
				func(token string) bool { return !bot.Known() && strings.EqualFold(token, change.Agent) })
		}
		if !slices.ContainsFunc(f.Agents, isNamed) {
			return "it changes " + change.Path + " for " + change.Agent
		}
	}
	return ""
}
