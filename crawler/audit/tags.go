package audit

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
)

func (a *auditor) checkHiddenNoindex() {
	hidden := a.newGrouping()
	for _, who := range a.admitted(searchesWeb) {
		for _, n := range a.active {
			if access := who.access[n.id]; access.NoIndex && access.Blocked && !n.isAdmin() {
				hidden.add(cause{rule: who.rule(n)}, n, nil, who)
			}
		}
	}
	for _, g := range hidden.all() {
		a.report(g, "noindex-behind-disallow", lint.Warning,
			fmt.Sprintf("%s %s noindex, but %s keeps %s from reading that, so the bare URL can stay in search results.",
				a.some(g.targets, "page"), agree(g.targets, "says", "say"), g.rule, g.bots()),
			"Keep the noindex. "+a.fixToOpen(g, "To let it be read", a.patternsFor(g)))
	}
}

func (a *auditor) checkHome() {
	if a.sawNothing {
		return
	}
	read := a.where(func(n *node) bool { return n.isFetchedPage() && (n.html || n.tags != nil) })
	hidden := a.newGrouping()
	for _, who := range a.admitted(searchesWeb) {
		var roots []*node
		for _, o := range a.origins {
			if root := a.rootOf(o); root != nil && !root.stale {
				roots = append(roots, root)
			}
		}
		all := len(read) > 0 && every(read, func(n *node) bool { return who.access[n.id].NoIndex })
		// A site may live in a folder, or its root may not have been read.
		if all && len(read) > 1 && !slices.ContainsFunc(roots, func(n *node) bool { return n.end().fetched() }) {
			roots = read[:1]
		}
		for _, root := range roots {
			if home := root.end(); who.access[home.id].NoIndex && who.access[home.id].Allowed {
				hidden.add(cause{at: home, detail: strconv.FormatBool(all)}, home, root, who)
			}
		}
	}
	for _, g := range hidden.all() {
		level, message, pages := lint.Warning, fmt.Sprintf("The home page, %s, tells %s not to index it.", g.at.url, g.bots()), 1
		if g.detail == "true" {
			level, pages, a.allHidden = lint.Error, len(read), a.allHidden || slices.Contains(g.agents, "Googlebot")
			message = fmt.Sprintf("Every page that was read, from %s on, tells %s not to index it.", g.at.url, g.bots())
		}
		a.report(g, "noindex-on-home", level, message,
			"Unless the site is meant to be hidden, remove noindex or none from its robots meta tag or X-Robots-Tag header. "+
				`In WordPress, untick "Discourage search engines" under Settings, Reading.`).Pages = pages
	}
}

// A tagFault is a finding that lacks only its pages.
type tagFault struct {
	id           string
	level        lint.Level
	problem, fix string
}

func (a *auditor) checkTags() {
	faults, byProblem := make([][]tagFault, len(a.tagSets)), map[string]tagFault{}
	for i, set := range a.tagSets {
		faults[i] = slices.Concat(malformed(set), conflicts(set.tags))
	}
	pages := a.newGrouping()
	for _, n := range a.active {
		if n.tags == nil {
			continue
		}
		for _, fault := range faults[n.tags.index] {
			byProblem[fault.problem] = fault
			pages.add(cause{detail: fault.problem}, n, nil, nil)
		}
	}
	for _, g := range pages.all() {
		fault := byProblem[g.detail]
		a.report(g, fault.id, fault.level, fmt.Sprintf("On %s, %s.", a.some(g.targets, "page"), fault.problem), fault.fix).Cause = fault.problem
	}
}

func malformed(set *tagSet) (faults []tagFault) {
	add := func(level lint.Level, problem, fix string) {
		faults = append(faults, tagFault{"malformed-meta", level, problem, fix})
	}
	for _, meta := range set.faulty {
		tag := robots.Tag{Name: meta.Name, Content: meta.Content}
		switch {
		case !isRobotsTag(tag):
		case meta.NoContent:
			tag.Content = "noindex"
			add(lint.Warning, fmt.Sprintf("the meta tag for %s has no content attribute, so it says nothing", meta.Name),
				"Remove it, or give it one, such as:\n"+written(tag))
		case meta.Unclosed:
			add(lint.Warning, fmt.Sprintf("the tag %s lacks its closing >, so it runs into the next tag",
				strings.TrimSuffix(written(tag), ">")), "Write:\n"+written(respelt(tag)))
		default:
			add(lint.Note, written(tag)+" stands outside <head>, where Google reads it but other crawlers may not", "Move it into <head>.")
		}
	}
	for _, tag := range set.tags {
		unclosed := slices.ContainsFunc(set.faulty,
			func(m stored.Meta) bool { return m.Unclosed && m.Name == tag.Name && m.Content == tag.Content })
		if right := respelt(tag); isRobotsTag(tag) && right != tag && !unclosed {
			add(lint.Warning, written(tag)+" has a misspelt value, which crawlers ignore", "Write:\n"+written(right))
		}
	}
	return faults
}

// isRobotsTag is false for the tags that speak of the uses of content.
func isRobotsTag(tag robots.Tag) bool {
	return !slices.Contains([]string{"tdm-reservation", "content-usage", "content-signal"}, tag.Name)
}

func written(tag robots.Tag) string {
	switch {
	case !tag.Header:
		return fmt.Sprintf(`<meta name="%s" content="%s">`, tag.Name, tag.Content)
	case tag.Name == "robots":
		return "X-Robots-Tag: " + tag.Content
	}
	return "X-Robots-Tag: " + tag.Name + ": " + tag.Content
}

var (
	// A word may be torn from its "no".
	tagWord = regexp.MustCompile(`(?i)\b(?:no +)?[a-z][a-z_-]*`)
	// directives are the values worth correcting to. The earlier of two equally near ones is taken.
	directives = []string{
		"noindex", "nofollow", "index", "follow", "noarchive", "nosnippet", "noimageindex", "notranslate", "nocache",
		"indexifembedded", "max-snippet", "max-image-preview", "max-video-preview", "unavailable_after",
	}
	// harmless are values that are near one of those, but mean something else or restate the default.
	harmless = []string{"dofollow", "doindex", "archive", "snippet", "imageindex", "translate", "cache", "indexed", "allow"}
)

// respelt returns a tag with its near misses corrected.
func respelt(tag robots.Tag) robots.Tag {
	tag.Content = tagWord.ReplaceAllStringFunc(tag.Content, func(word string) string {
		lower := strings.ToLower(word)
		if slices.Contains(directives, lower) || slices.Contains(harmless, lower) {
			return word
		}
		nearest, least := word, 3
		for _, directive := range directives {
			if distance := levenshtein.ComputeDistance(lower, directive); distance < least && distance <= len(directive)/3 {
				nearest, least = directive, distance
			}
		}
		return nearest
	})
	return tag
}

// conflicts finds the tags for one bot, or for all, that say both of two opposites.
func conflicts(tags []robots.Tag) (faults []tagFault) {
	firstSaying := map[[2]string]robots.Tag{}
	for _, tag := range tags {
		says := robots.Agent{Name: tag.Name}.Directives([]robots.Tag{tag})
		words := tagWord.FindAllString(strings.ToLower(tag.Content), -1)
		for _, wish := range []struct {
			word   string
			denied bool
		}{{"index", says.NoIndex}, {"follow", says.NoFollow}} {
			yes, no := [2]string{tag.Name, wish.word}, [2]string{tag.Name, "no" + wish.word}
			had := firstSaying[yes].Name != "" && firstSaying[no].Name != ""
			if slices.Contains(words, wish.word) && firstSaying[yes].Name == "" {
				firstSaying[yes] = tag
			}
			if wish.denied && firstSaying[no].Name == "" {
				firstSaying[no] = tag
			}
			if !had && firstSaying[yes].Name != "" && firstSaying[no].Name != "" {
				faults = append(faults, conflict(wish.word, firstSaying[yes], firstSaying[no]))
			}
		}
	}
	return faults
}

func conflict(word string, yes, no robots.Tag) tagFault {
	problem := fmt.Sprintf("%s says %s, but %s says no%[2]s", written(yes), word, written(no))
	if yes == no {
		problem = fmt.Sprintf("%s says both %s and no%[2]s", written(yes), word)
	}
	return tagFault{"conflicting-directives", lint.Warning, problem + ", and the stricter wins", "Remove the one that is not meant."}
}
