package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
	"github.com/mannerbot/mannerbot/robots"
)

// mostExamples is how many paths a finding gives.
const mostExamples = 3

// checkVerdicts judges the file as it is parsed. Each finding has a path that shows it.
func checkVerdicts(text string, f *file) []Finding {
	s := newSearch(f)
	var findings []Finding
	for _, check := range []func(*file) []Finding{
		s.blocksEverything, s.blocksAdsCrawler, func(f *file) []Finding { return s.groupsRunTogether(text, f) },
		s.dialectsDisagree, s.droppedRules, s.shadowedRules,
	} {
		more := check(f)
		if s.gaveUp() {
			// Once the search has given up, finding no path proves nothing.
			return append(findings, Finding{
				ID: "too-complex", Level: Note,
				Message: "Every line was checked, but the rules are too complex for some of the checks of how they work together.",
				Fix:     "Use fewer groups, or fewer rules with wildcards.",
			})
		}
		findings = append(findings, more...)
	}
	return findings
}

func knownAgent(name string) robots.Agent {
	agent, _ := robots.NewAgent(name)
	return agent
}

// closure returns the rule that closes the whole site to an agent, or nil.
func (s *search) closure(f *file, agent robots.Agent) *robotstxt.Line {
	set := s.rulesFor(f, agent)
	if !set.closed() {
		return nil
	}
	rule, _ := set.judge("/" + s.filler)
	return rule
}

func (s *search) blocksEverything(f *file) []Finding {
	searchLetIn := slices.ContainsFunc(robots.Agents(), func(agent robots.Agent) bool {
		token := f.readBy(agent).tokenFor(agent)
		return agent.Purpose == "search" && token != "*" && token != "" && s.closure(f, agent) == nil
	})
	var findings []Finding
	for _, agent := range []robots.Agent{anyBot, knownAgent("Googlebot"), knownAgent("Bingbot")} {
		rule := s.closure(f, agent)
		if rule == nil {
			continue
		}
		i := slices.IndexFunc(findings, func(f Finding) bool { return f.Line == rule.Number })
		if i < 0 {
			i = len(findings)
			findings = append(findings, Finding{
				ID: "blocks-everything", Level: Note, Line: rule.Number, URLs: []string{"/"},
				Fix: "If it is meant, know that Google's ad crawlers still come unless a group names them. " +
					"If it is left over from a test site, empty the rule:\nDisallow:",
			})
		}
		finding := &findings[i]
		if !searchLetIn || f.readBy(agent).tokenFor(agent) != "*" {
			finding.Level = Warning
		}
		finding.Agents = append(finding.Agents, agent.Name)
		finding.Message = "This rule closes the whole site to " + list(finding.Agents) + "."
	}
	return findings
}

func (s *search) blocksAdsCrawler(f *file) []Finding {
	var findings []Finding
	for _, ads := range []struct{ name, use string }{{"Mediapartners-Google", "shows"}, {"AdsBot-Google", "buys"}} {
		if rule := s.closure(f, knownAgent(ads.name)); rule != nil {
			findings = append(findings, Finding{
				ID: "blocks-ads-crawler", Level: Note, Line: rule.Number, URLs: []string{"/"}, Agents: []string{ads.name},
				Message: fmt.Sprintf("This rule closes the whole site to %s, which reads pages for Google's ads.", ads.name),
				Fix:     fmt.Sprintf("If the site %s Google ads, take %s out of this group.", ads.use, ads.name),
			})
		}
	}
	return findings
}

func (s *search) groupsRunTogether(text string, f *file) []Finding {
	// The parser keeps no trace of lines such as Host, which look like the body of a group too.
	startsRun, afterOther := map[int]bool{}, false
	for number, raw := range robotstxt.RawLines(text) {
		if key := robotstxt.ReadLine(number, raw, robotstxt.RFC).Key; key == robotstxt.UserAgent {
			startsRun[number], afterOther = afterOther, false
		} else if key != robotstxt.Blank {
			afterOther = afterOther || key != robotstxt.Unknown || readDirective(raw).key != ""
		}
	}
	var findings []Finding
	for _, group := range f.readings[robotstxt.RFC].Groups {
		var runs [][]robotstxt.Line
		for i, line := range group.Agents {
			if i == 0 || startsRun[line.Number] {
				runs = append(runs, nil)
			}
			runs[len(runs)-1] = append(runs[len(runs)-1], line)
		}
		if len(runs) > 1 && len(group.Rules) > 0 {
			findings = append(findings, s.inheritedRules(f, runs, group.Rules)...)
		}
	}
	return findings
}

// inheritedRules reports the runs of User-agent lines that are blocked by rules written for the last run.
func (s *search) inheritedRules(f *file, runs [][]robotstxt.Line, rules []robotstxt.Line) []Finding {
	var findings []Finding
	last := runs[len(runs)-1]
	meant := map[string]bool{}
	for _, line := range last {
		meant[strings.ToLower(robotstxt.Token(line.Value, robotstxt.RFC))] = true
	}
	for i, run := range runs[:len(runs)-1] {
		finding := Finding{ID: "groups-run-together", Level: Warning, Line: run[0].Number}
		for _, line := range run {
			agent, ok := agentOf(line)
			if !ok || meant[strings.ToLower(agent.Name)] {
				continue
			}
			set := s.rulesFor(f, agent)
			if finding.URLs == nil {
				finding.URLs = s.blockedBetween(set, rules[0].Number, rules[len(rules)-1].Number)
			}
			if finding.URLs != nil && !set.allows(finding.URLs[0]) {
				finding.Agents = append(finding.Agents, agent.Name)
			}
		}
		if finding.Agents != nil {
			finding.Message = fmt.Sprintf("Only Allow or Disallow ends a group, so the rules for %s (line %d) also close %s to %s.",
				clip(last[0].Value), last[0].Number, finding.URLs[0], list(finding.Agents))
			finding.Fix = fmt.Sprintf("End this group with an empty rule above line %d:\nDisallow:", runs[i+1][0].Number)
			findings = append(findings, finding)
		}
	}
	return findings
}

// blockedBetween returns a path that a rule within some lines blocks, or nil.
func (s *search) blockedBetween(set *ruleSet, first, last int) []string {
	for _, p := range set.byKey[robotstxt.Disallow] {
		if s.spend(1) && first <= p.Rule.Number && p.Rule.Number <= last {
			if path := s.find(p, anything, func(path string) bool { return set.decides(p.Rule, path) }); path != "" {
				return []string{path}
			}
		}
	}
	return nil
}

// A drop is what a named group leaves open of all that the group for "*" blocks.
type drop struct {
	paths []string
	rules []string // those to copy
	meant bool     // the groups plainly exist to let their bots in
}

func (s *search) droppedRules(f *file) []Finding {
	type cause struct {
		group   int // its first line
		path    string
		ignores bool
	}
	var findings []Finding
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
			findings = append(findings, d.finding(line.Number, agent.IgnoresWildcard))
		}
		findings[causes[c]].Agents = append(findings[causes[c]].Agents, agent.Name)
	}
	for i := range findings {
		findings[i].Message += list(findings[i].Agents) + "."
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
		Fix:     offer("If that is not meant, copy into this group", d.rules),
	}
}

func (s *search) drop(own, general *ruleSet) drop {
	opensAll := own.onlyOpens()
	dropped := func(p *robotstxt.Pattern, also func(string) bool) string {
		return s.find(p, anything, func(path string) bool {
			return (opensAll || own.winner(path) == nil) && general.decides(p.Rule, path) && also(path)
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
		d.rules = append(d.rules, ruleText(&rule))
	}
	d.meant = opensAll || general.closed()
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
