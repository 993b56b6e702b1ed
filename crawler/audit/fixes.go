package audit

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// maxAllows is how many URLs a fix opens one by one.
const maxAllows = 5

// fixToOpen returns the edit that opens some patterns to a finding's bots, and to no other. Lead starts its sentence.
// Package lint works the edit out, and proves it.
func (a *auditor) fixToOpen(g *group, lead string, patterns []string) string {
	if slices.Contains(g.agents, "*") {
		return lead + ", " + openToUnnamed(g.rule, patterns)
	}
	if slices.Equal(patterns, []string{g.rule.value()}) && a.opensWithoutRule(g) {
		return fmt.Sprintf(`%s, change line %d to "Disallow:".`, lead, g.rule.line)
	}
	// A long rule can be outdone only by a pattern that is open at its end.
	for _, end := range []string{"", "$"} {
		var wishes []lint.Wish
		for _, name := range a.withoutFollowers(g) {
			for _, pattern := range patterns {
				wishes = append(wishes, lint.Wish{Who: name, Path: strings.TrimSuffix(pattern, end), Allow: true})
			}
		}
		if advice, err := lint.Advise(g.rule.file.Body, wishes); err == nil && advice != "" {
			return lead + ", " + strings.ToLower(advice[:1]) + advice[1:]
		}
	}
	return lead + ", mend the file's other findings, and audit again for the edit that is left."
}

// opensWithoutRule reports whether a rule is for one of the finding's bots alone, and no other rule closes its pages.
func (a *auditor) opensWithoutRule(g *group) bool {
	lines := slices.Clone(g.rule.file.lines)
	lines[g.rule.line-1] = "Disallow:"
	without, agents := robots.Parse([]byte(strings.Join(lines, "\n"))), g.rule.agents()
	return len(agents) == 1 && slices.Contains(g.agents, agents[0].Value) && every(g.agents, func(name string) bool {
		rules := without.For(a.bots[a.rank(name)])
		return every(g.targets, func(i id) bool { return rules.Check(a.nodes[i].url.Path()).Allowed })
	})
}

// causeOf keeps apart the bots that a rule binds by "*" and those that it binds by name, since their fixes differ.
func (c *class) causeOf(r rule) cause {
	if r.file.rules(c.agents[0]).Check("/").Group() == "*" {
		return cause{rule: r, detail: "*"}
	}
	return cause{rule: r}
}

// openToUnnamed returns the edit for all bots that have no group of their own. To package lint, "*" would mean every group.
func openToUnnamed(r rule, patterns []string) string {
	edit := fmt.Sprintf("add below line %d:", r.line)
	if len(r.agents()) > 1 {
		edit = "add at the end of the file:\nUser-agent: *"
	}
	for _, pattern := range patterns {
		// The longer rule wins, and a wildcard that matches nothing counts too.
		start := strings.TrimRight(pattern, "$?")
		edit += "\nAllow: " + start + strings.Repeat("*", max(0, len(canonicalPath(r.value()))-len(pattern))) + pattern[len(start):]
	}
	return edit
}

// withoutFollowers leaves out the bots that will fall back on another of the finding's, and so need no group of their own.
func (a *auditor) withoutFollowers(g *group) []string {
	return slices.DeleteFunc(slices.Clone(g.agents), func(name string) bool {
		bot := a.bots[a.rank(name)]
		isNamed := func(token string) bool {
			return !strings.EqualFold(token, name) &&
				slices.ContainsFunc(g.agents, func(other string) bool { return strings.EqualFold(token, other) })
		}
		hasOwnGroup := strings.EqualFold(g.rule.file.rules(bot).Check("/").Group(), name)
		return !hasOwnGroup && slices.ContainsFunc(bot.Tokens, isNamed)
	})
}

// exactPattern matches one path. It leaves out the query, which is often a version.
func exactPattern(url weburl.URL) string {
	path, _, hasQuery := strings.Cut(url.Path(), "?")
	if hasQuery {
		return path + "?"
	}
	return path + "$"
}

func (a *auditor) exactPaths(ids []id) (patterns []string) {
	for _, i := range ids {
		patterns = append(patterns, exactPattern(a.nodes[i].url))
	}
	return slices.Compact(slices.Sorted(slices.Values(patterns)))
}

// patternsFor opens a few pages one by one, and many by lifting their rule.
func (a *auditor) patternsFor(g *group) []string {
	if len(g.targets) > maxAllows {
		return []string{g.rule.value()}
	}
	return a.exactPaths(g.targets)
}

// patternsOfFiles opens a few files one by one, and many by their first folder and their extension.
func patternsOfFiles(urls []string) (patterns []string) {
	for _, url := range urls {
		pattern := exactPattern(weburl.URL(url))
		name, end := pattern[:len(pattern)-1], pattern[len(pattern)-1:]
		if extension := path.Ext(name); len(urls) > maxAllows && extension != "" {
			pattern = name[:strings.IndexByte(name[1:], '/')+2] + "*" + extension + end
		}
		patterns = append(patterns, pattern)
	}
	return slices.Compact(slices.Sorted(slices.Values(patterns)))
}
