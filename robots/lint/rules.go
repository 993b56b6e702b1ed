package lint

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
	"github.com/mannerbot/mannerbot/robots"
)

// A shadow is why a pattern is of no use: another one settles all that it matches.
type shadow struct {
	pattern, by *robotstxt.Pattern
	path        string
}

// shadowedRules reports the rules that are of no use to any agent, in either dialect.
func (s *search) shadowedRules(f *file) []Finding {
	shadows, needed, seen := map[int]shadow{}, map[int]bool{}, map[*ruleSet]bool{}
	for _, r := range f.views {
		for _, token := range slices.Sorted(maps.Keys(r.groups)) {
			set := s.rulesOf(r, token)
			if seen[set] {
				continue
			}
			seen[set] = true
			live := s.livePatterns(set)
			for i := range set.patterns {
				p := &set.patterns[i]
				if line := p.Rule.Number; !needed[line] {
					shadow, shadowed := s.shadowOf(p, set, live)
					needed[line] = !shadowed
					if shadows[line].by == nil {
						shadows[line] = shadow
					}
				}
			}
		}
	}
	var findings []Finding
	var spare []shadow
	for _, line := range slices.Sorted(maps.Keys(shadows)) {
		switch sh := shadows[line]; {
		case needed[line]:
		case sh.by.Allows() != sh.pattern.Allows():
			findings = append(findings, sh.overruled(f))
		case !sh.by.Allows() && isWholeSite(sh.by.Rule.Value) && !isWholeSite(sh.pattern.Rule.Value):
			// It is needed again on the day that the site is opened.
		default:
			spare = append(spare, sh)
		}
	}
	if spare != nil {
		findings = append(findings, spareRules(f, spare))
	}
	return findings
}

// livePatterns returns those that decide some path.
func (s *search) livePatterns(set *ruleSet) map[*robotstxt.Pattern]bool {
	live := map[*robotstxt.Pattern]bool{}
	for i := range set.patterns {
		p := &set.patterns[i]
		for path := range s.paths(p, anything) {
			live[p] = live[p] || set.winner(path) == p
		}
	}
	return live
}

// shadowOf reports whether a pattern can go, with all the others of which this is said, and no verdict change.
func (s *search) shadowOf(p *robotstxt.Pattern, set *ruleSet, live map[*robotstxt.Pattern]bool) (shadow, bool) {
	// heir returns the pattern that would decide a path without p.
	heir := func(path string) (best *robotstxt.Pattern) {
		if !live[p] {
			return set.winner(path)
		}
		set.charge(path)
		for q := range set.matcher.All(path) {
			if s.spend(walkCost) && live[q] && q.Rule != p.Rule && (best == nil || q.Beats(best)) {
				best = q
			}
		}
		return best
	}
	var found shadow
	for path := range s.paths(p, anything) {
		by := heir(path)
		if by == nil || live[p] && (by.Allows() != p.Allows() || s.overrules(p, by, set)) {
			return shadow{}, false
		}
		if found.by == nil {
			found = shadow{p, by, s.readable(path, func(path string) bool { return p.Matches(path) && heir(path) == by })}
		}
	}
	return found, found.by != nil
}

// overrules reports whether p meets an opposite pattern that it beats and the broader one does not.
func (s *search) overrules(p, broader *robotstxt.Pattern, set *ruleSet) bool {
	return slices.ContainsFunc(set.opposing(p), func(q *robotstxt.Pattern) bool {
		return !s.spend(1) || p.Beats(q) && q.Beats(broader) && s.find(p, q, anyPath) != ""
	})
}

// other names the rule that settles the paths.
func (sh shadow) other() string {
	return fmt.Sprintf(`line %d, "%s"`, sh.by.Rule.Number, clip(ruleText(sh.by.Rule)))
}

// overruled is the finding for a rule that an opposite one always beats.
func (sh shadow) overruled(f *file) Finding {
	return Finding{
		ID: "shadowed-rule", Level: Warning, Line: sh.pattern.Rule.Number, URLs: []string{sh.path},
		Message: fmt.Sprintf("This rule never decides a URL, because %s, always wins: the longer rule does, and Allow on a tie.",
			sh.other()),
		Fix: "If you mean it, make it more specific. Otherwise " + deletion(f, sh.pattern.Rule.Number),
	}
}

// spareRules is the one note for all the rules whose work another of their kind does.
func spareRules(f *file, spare []shadow) Finding {
	first, verb := spare[0], "adds nothing to"
	if shape(first.by) == shape(first.pattern) {
		verb = "repeats"
	}
	var lines []int
	for _, sh := range spare {
		lines = append(lines, sh.pattern.Rule.Number)
	}
	note := Finding{
		ID: "shadowed-rule", Level: Note, Line: lines[0], URLs: []string{first.path},
		Message: fmt.Sprintf("This rule %s %s.", verb, first.other()), Fix: "No verdict changes if you " + deletion(f, lines...),
	}
	if len(lines) > 1 {
		note.Lines = lines
		note.Message += fmt.Sprintf(" In all, %d rules only repeat what others say.", len(lines))
	}
	return note
}

// needlessEscape finds what a browser may send as it is, though the RFC dialect spells it with an escape.
var needlessEscape = regexp.MustCompile(`%(?:5C|5E|60|7[BCD])|\?.*%2F`)

// plainlySpelt reports whether a path is escaped where it must be and nowhere else.
// Both dialects take such a path as it is.
func plainlySpelt(path string) bool {
	return path != "/robots.txt" && string(robotstxt.AppendCanonical(nil, path, robotstxt.RFC)) == path && !needlessEscape.MatchString(path)
}

func (s *search) dialectsDisagree(f *file) []Finding {
	var findings []Finding
	r, onLine := f.views[robotstxt.Google], map[int]int{}
	seen := map[string]bool{"": true}
	for _, agent := range append([]robots.Agent{{Name: "*", Dialect: robots.Google}}, robots.Agents()...) {
		token := r.tokenFor(agent)
		if agent.Dialect != robots.Google || seen[token] {
			continue
		}
		seen[token] = true
		// Reading the same lines both ways leaves out the faults that other checks report.
		google, actual := s.rulesOf(r, token), s.rulesOf(f.views[robotstxt.RFC], token)
		rfc := s.compile(google.groups, robotstxt.RFC)
		counts := func(path string) bool { return plainlySpelt(path) && rfc.allows(path) == actual.allows(path) }
		for _, d := range slices.Concat(s.disputes(rfc, google, counts), s.disputes(google, rfc, counts)) {
			line := d.pattern.Rule.Number
			if _, reported := onLine[line]; !reported {
				onLine[line] = len(findings)
				findings = append(findings, d.finding(google, rfc))
			}
			if finding := &findings[onLine[line]]; !slices.Contains(finding.Agents, agent.Name) {
				finding.Agents = append(finding.Agents, agent.Name)
			}
		}
	}
	return findings
}

func (d dispute) finding(google, rfc *ruleSet) Finding {
	byGoogle, _, _ := describe(google.judge(d.path))
	byRFC, _, _ := describe(rfc.judge(d.path))
	// The pattern, spelt as both dialects match it.
	rule := *d.pattern.Rule
	rule.Value = d.pattern.Prefix + strings.ReplaceAll(d.pattern.Rest, star, "*")
	if d.pattern.Anchored {
		rule.Value += "$"
	} else if strings.HasSuffix(rule.Value, "$") {
		rule.Value += "*"
	}
	fix := "To settle it, add below it:\n" + clip(ruleText(&rule))
	if rule.Value == d.pattern.Rule.Value {
		fix = "The two measure an escape's length differently. " +
			"Spell this rule and those that it competes with alike, escaping only what must be."
	}
	return Finding{
		ID: "dialects-disagree", Level: Warning, Line: rule.Number, URLs: []string{d.path}, Fix: fix,
		Message: fmt.Sprintf("Crawlers read this rule differently: %s is %s by Google's parser, but %s by RFC 9309.", clip(d.path),
			byGoogle, byRFC),
	}
}
