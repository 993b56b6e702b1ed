package audit

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// checkAllClosed finds what lint cannot: the file leaves something open to a large search engine, but none of the site's pages.
func (a *auditor) checkAllClosed() {
	root := a.rootOf(a.home)
	pages := a.where(func(n *node) bool { return n.origin == a.home && n.isFetchedPage() })
	if root == nil || len(pages) == 0 {
		return
	}
	closed := a.newGrouping()
	for _, who := range a.botSetsOf(named("Googlebot", "Bingbot")) {
		if isBlocked := func(n *node) bool { return who.access[n.id].Blocked }; isBlocked(root) && every(pages, isBlocked) {
			closed.add(cause{rule: who.rule(root)}, root, nil, who)
		}
	}
	for _, g := range closed.all() {
		if !slices.ContainsFunc(a.result.Findings, func(f Finding) bool { return f.ID == "blocks-everything" && f.Line == g.rule.line }) {
			a.report(g, "blocks-everything", lint.Warning,
				fmt.Sprintf("%s closes the home page to %s, and no page that was read is open.", g.rule, g.bots()),
				a.fixToOpen(g, "Unless the site is to stay out of search", []string{g.rule.value()})).Pages = len(pages)
		}
	}
}

// checkNeighbours finds the rules that name a folder without its final slash, and so catch more than that.
func (a *auditor) checkNeighbours() {
	blocked := a.newGrouping()
	for _, who := range a.botSetsOf(anyBot) {
		for _, n := range a.active {
			if who.access[n.id].Blocked {
				blocked.add(cause{rule: who.rule(n)}, n, nil, who)
			}
		}
	}
	for _, g := range blocked.all() {
		folder := g.rule.value()
		last, _ := utf8.DecodeLastRuneInString(folder)
		if strings.ContainsAny(folder, "*$?") || !unicode.IsLetter(last) && !unicode.IsDigit(last) {
			continue
		}
		prefix, isFolder := canonicalPath(folder), false
		g.targets = slices.DeleteFunc(g.targets, func(i id) bool {
			rest, ok := strings.CutPrefix(canonicalPath(a.nodes[i].url.Path()), prefix)
			isFolder = isFolder || ok && strings.HasPrefix(rest, "/")
			return !ok || rest == "" || strings.ContainsAny(rest[:1], "/?;")
		})
		if isFolder && len(g.targets) > 0 {
			a.report(g, "rule-catches-neighbours", lint.Note,
				fmt.Sprintf("%s closes the folder %s/, and also %s.", g.rule, folder, a.some(g.targets, "URL")),
				fmt.Sprintf("If only the folder is meant, change line %d to:\nDisallow: %s/\nDisallow: %[2]s?\nDisallow: %[2]s$", g.rule.line, folder))
		}
	}
}

func canonicalPath(path string) string {
	if robotstxt.IsCanonical(path) {
		return path
	}
	return string(robotstxt.AppendCanonical(nil, path, robotstxt.RFC))
}

// checkCase finds the rules that match no URL, but would close some if letter case were ignored.
func (a *auditor) checkCase() {
	if a.queued > 0 {
		return
	}
	folded := map[*file]*robots.File{}
	for _, f := range a.files {
		folded[f] = robots.Parse([]byte(strings.ToLower(strings.Join(f.lines, "\n"))))
	}
	suspects := a.newGrouping()
	for _, who := range a.botSetsOf(anyBot) {
		rules := map[*file]*robots.Rules{}
		for f, parsed := range folded {
			rules[f] = parsed.For(who.agents[0])
		}
		for _, n := range a.active {
			if f := who.files[n.origin.index]; who.access[n.id].Allowed && rules[f] != nil {
				if verdict := rules[f].Check(strings.ToLower(n.url.Path())); !verdict.Allowed {
					suspects.add(cause{rule: rule{f, verdict.Line}}, n, nil, who)
				}
			}
		}
	}
	used := a.matchingRules(suspects.groups)
	for _, g := range suspects.all() {
		if used[g.rule] {
			continue
		}
		value, path := g.rule.value(), a.nodes[g.targets[0]].url.Path()
		fix := "Spell the rule as the site's URLs do, such as " + path
		if len(path) >= len(value) && strings.EqualFold(path[:len(value)], value) {
			fix = fmt.Sprintf("Change line %d to:\nDisallow: %s", g.rule.line, path[:len(value)])
		}
		a.report(g, "rule-case-mismatch", lint.Warning,
			fmt.Sprintf("%s matches no URL that was found, because letter case counts. It leaves %s open.", g.rule,
				a.some(g.targets, "URL")), fix)
	}
}

// matchingRules returns which of the groups' rules match some URL, whether or not they decide it.
func (a *auditor) matchingRules(groups []*group) map[rule]bool {
	var patterns []robotstxt.Pattern
	rules := map[*robotstxt.Line]rule{}
	for _, g := range groups {
		line := new(robotstxt.ReadLine(g.rule.line, g.rule.text(), robotstxt.RFC))
		patterns, rules[line] = robotstxt.AppendPatterns(patterns, line, robotstxt.RFC), g.rule
	}
	matcher, used := robotstxt.NewMatcher(patterns, robotstxt.RFC), map[rule]bool{}
	for _, n := range a.active {
		for pattern := range matcher.All(canonicalPath(n.url.Path())) {
			used[rules[pattern.Rule]] = true
		}
	}
	return used
}
