package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
)

// cloudflareFolder is served by Cloudflare, which advises a rule for it. It is no part of a site, so nothing leaks there.
const cloudflareFolder = "/cdn-cgi/"

// A drop is what a named group leaves open of all that the group for "*" blocks.
type drop struct {
	paths []string
	rules []string         // those to copy
	meant bool             // the groups plainly exist to let their bots in
	group *robotstxt.Group // the first of them
}

func (s *search) droppedRules(f *file) []Finding {
	type cause struct {
		group   int // its first line
		path    string
		ignores bool
	}
	var findings []Finding
	var causing []drop
	causes, drops, seen := map[cause]int{}, map[*ruleSet]drop{}, map[string]bool{"*": true}
	for line, agent := range f.namedAgents() {
		r := f.readBy(agent)
		token := r.tokenFor(agent)
		if token != strings.ToLower(agent.Name) || seen[token] {
			continue
		}
		seen[token] = true
		own := s.rulesOf(r, token)
		d, done := drops[own]
		if !done {
			d = s.drop(own, s.rulesOf(r, "*"))
			drops[own] = d
		}
		if d.paths == nil {
			continue
		}
		c := cause{own.groups[0].Agents[0].Number, d.paths[0], agent.IgnoresWildcard}
		if _, reported := causes[c]; !reported {
			causes[c] = len(findings)
			findings, causing = append(findings, d.finding(line.Number, agent.IgnoresWildcard)), append(causing, d)
		}
		findings[causes[c]].Agents = append(findings[causes[c]].Agents, agent.Name)
	}
	for i := range findings {
		finding := &findings[i]
		finding.Message += list(finding.Agents) + "."
		finding.Fix = "If that is not meant, " + causing[i].advice(f, finding.Agents)
	}
	return findings
}

// finding returns all but the agents, whose names end the message.
func (d drop) finding(line int, ignoresWildcard bool) Finding {
	level, reason := Warning, "A bot's own group replaces the group for *"
	if ignoresWildcard {
		reason = "The group for * never binds some crawlers, such as those for Google's ads"
	}
	if ignoresWildcard || d.meant {
		level = Note
	}
	return Finding{
		ID: "group-drops-wildcard-rules", Level: level, Line: line, URLs: d.paths,
		Message: fmt.Sprintf("%s, so %s is closed to other bots but open to ", reason, d.paths[0]),
	}
}

// advice words the copying of the rules, so that they bind these bots and no other that shares their group.
func (d drop) advice(f *file, agents []string) string {
	r, e := f.views[robotstxt.RFC], newEdit()
	tokens := map[string]bool{}
	var group []string
	for _, name := range agents {
		tokens[strings.ToLower(name)], group = true, append(group, "User-agent: "+name)
	}
	other := func(line robotstxt.Line) bool { return !tokens[tokenOf(line)] }
	if !slices.ContainsFunc(d.group.Agents, other) {
		return fmt.Sprintf("add below line %d:\n%s", lastLine(d.group), strings.Join(d.rules, "\n"))
	}
	e.groups = [][]string{append(group, d.rules...)}
	e.endGroups(r.Groups)
	return e.advice()
}

func (s *search) drop(own, general *ruleSet) drop {
	opensAll := own.onlyOpens()
	dropped := func(p *robotstxt.Pattern, also func(string) bool) string {
		return s.find(p, anything, func(path string) bool {
			return (opensAll || own.winner(path) == nil) && general.decides(p.Rule, path) && also(path) &&
				!strings.HasPrefix(path, cloudflareFolder)
		})
	}
	var d drop
	var copied robotstxt.Group
	for _, p := range general.byKey[robotstxt.Disallow] {
		if path := dropped(p, anyPath); path != "" {
			copied.Rules = append(copied.Rules, *p.Rule)
			if len(d.paths) < mostExamples {
				d.paths = append(d.paths, path)
			}
		}
	}
	if d.paths == nil {
		return d
	}
	// The exceptions to the copied rules must go with them.
	if exceptions := general.byKey[robotstxt.Allow]; exceptions != nil {
		closing := s.compile([]*robotstxt.Group{{Rules: slices.Clone(copied.Rules)}}, general.dialect)
		for _, p := range exceptions {
			if dropped(p, func(path string) bool { return !closing.allows(path) }) != "" {
				copied.Rules = append(copied.Rules, *p.Rule)
			}
		}
	}
	for _, rule := range slices.Compact(copied.Rules) {
		// "Allow: /" would win a tie with "Disallow: /".
		if rivals := own.byKey[robotstxt.Allow]; opensAll && rule.Key == robotstxt.Disallow && rivals != nil {
			rule = lengthened(rule, rivals)
		}
		d.rules = append(d.rules, ruleText(&rule))
	}
	// An empty rule says "come in", whatever exceptions have been added since.
	hasEmptyRule := slices.ContainsFunc(own.groups[0].Rules, func(rule robotstxt.Line) bool { return rule.Value == "" })
	d.meant, d.group = opensAll || hasEmptyRule || !general.allows("/"+s.filler), own.groups[0]
	return d
}

// onlyOpens reports whether there are rules, and each says no more than "come in".
func (set *ruleSet) onlyOpens() bool {
	for _, p := range set.patterns {
		if !p.Allows() || p.Anchored || p.Prefix+strings.ReplaceAll(p.Rest, star, "") != "/" && p.Rule.Value != "*" {
			return false
		}
	}
	return slices.ContainsFunc(set.groups, func(g *robotstxt.Group) bool { return len(g.Rules) > 0 })
}
