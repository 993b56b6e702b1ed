package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
	"github.com/mannerbot/mannerbot/robots"
)

// mostExamples is how many paths a finding gives.
const mostExamples = 3

// checkVerdicts judges the file as it is parsed. Each finding has a path that shows it.
func checkVerdicts(f *file) []Finding {
	s := newSearch(f)
	var findings []Finding
	for _, check := range []func(*file) []Finding{
		s.blocksEverything, s.blocksAdsCrawler, s.groupsRunTogether, s.dialectsDisagree, s.droppedRules, s.shadowedRules,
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
			findings = append(findings, Finding{ID: "blocks-everything", Level: Note, Line: rule.Number, URLs: []string{"/"}})
		}
		finding := &findings[i]
		if !searchLetIn || f.readBy(agent).tokenFor(agent) != "*" {
			finding.Level = Warning
		}
		finding.Agents = append(finding.Agents, agent.Name)
	}
	for i := range findings {
		finding := &findings[i]
		finding.Message = "This rule closes the whole site to " + list(finding.Agents) + "."
		finding.Fix = "If it is meant, know that Google's ad crawlers still come unless a group names them. " +
			"If it is left over from a test site, " + letIn(f, finding.Agents...)
	}
	return findings
}

// letIn words the edit that opens a site to some bots, and to no other.
func letIn(f *file, names ...string) string {
	var all goals
	for _, name := range names {
		_ = all.add(goal{path: "/", allow: true, publicOnly: true, rank: byName}, knownAgent(name)) // Goals that agree cannot fail.
	}
	advice, _ := advise([]byte(f.text), &all)
	return cmp.Or(advice, "give "+list(names)+" a group without this rule.")
}

func (s *search) blocksAdsCrawler(f *file) []Finding {
	var findings []Finding
	for _, ads := range []struct{ name, use string }{{"Mediapartners-Google", "shows"}, {"AdsBot-Google", "buys"}} {
		if rule := s.closure(f, knownAgent(ads.name)); rule != nil {
			findings = append(findings, Finding{
				ID: "blocks-ads-crawler", Level: Note, Line: rule.Number, URLs: []string{"/"}, Agents: []string{ads.name},
				Message: fmt.Sprintf("This rule closes the whole site to %s, which reads pages for Google's ads.", ads.name),
				Fix:     fmt.Sprintf("If the site %s Google ads, %s", ads.use, letIn(f, ads.name)),
			})
		}
	}
	return findings
}

func (s *search) groupsRunTogether(f *file) []Finding {
	// The parser keeps no trace of lines such as Host, which look like the body of a group too.
	startsRun, afterOther := map[int]bool{}, false
	for number, raw := range robotstxt.RawLines(f.text) {
		if key := robotstxt.ReadLine(number, raw, robotstxt.RFC).Key; key == robotstxt.UserAgent {
			startsRun[number], afterOther = afterOther, false
		} else if key != robotstxt.Blank {
			afterOther = afterOther || key != robotstxt.Unknown || readDirective(raw).key != ""
		}
	}
	var findings []Finding
	copies := f.wildcardCopies()
	for _, group := range f.views[robotstxt.RFC].Groups {
		var runs [][]robotstxt.Line
		for i, line := range group.Agents {
			if i == 0 || startsRun[line.Number] {
				runs = append(runs, nil)
			}
			runs[len(runs)-1] = append(runs[len(runs)-1], line)
		}
		if len(runs) > 1 && len(group.Rules) > 0 {
			findings = append(findings, s.inheritedRules(f, runs, group.Rules, copies)...)
		}
	}
	return findings
}

// inheritedRules reports the runs of User-agent lines that are blocked by rules written for the last run.
func (s *search) inheritedRules(f *file, runs [][]robotstxt.Line, rules []robotstxt.Line, copies []string) []Finding {
	var findings []Finding
	last := runs[len(runs)-1]
	meant := map[string]bool{}
	for _, line := range last {
		meant[tokenOf(line)] = true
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
			finding.Fix = f.endingOf(run, runs[i+1][0].Number, copies)
			findings = append(findings, finding)
		}
	}
	return findings
}

// wildcardCopies spells the rules for "*", less those for the whole site.
func (f *file) wildcardCopies() (copies []string) {
	r := f.views[robotstxt.RFC]
	for _, i := range r.groups["*"] {
		for _, rule := range r.Groups[i].Rules {
			if !isWholeSite(rule.Value) {
				copies = append(copies, ruleText(&rule))
			}
		}
	}
	return copies
}

// endingOf words the edit that ends a run's group. Its bots would then read no rule for "*", so they get the copies.
func (f *file) endingOf(run []robotstxt.Line, next int, copies []string) string {
	r := f.views[robotstxt.RFC]
	needsNoCopy := func(line robotstxt.Line) bool {
		agent, _ := agentOf(line)
		return tokenOf(line) == "*" || agent.IgnoresWildcard || len(r.groups[tokenOf(line)]) > 1
	}
	if copies == nil || slices.ContainsFunc(run, needsNoCopy) {
		return offer(fmt.Sprintf("End this group with an empty rule above line %d", next), []string{emptyRule})
	}
	return offer(fmt.Sprintf("End this group with those rules for * that should bind it too, above line %d", next), copies)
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
