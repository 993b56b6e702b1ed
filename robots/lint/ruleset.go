package lint

import (
	"fmt"
	"iter"
	"regexp"
	"strings"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
	"github.com/mannerbot/mannerbot/robots"
)

// A file is a robots.txt in both dialects.
type file struct {
	text  string // as the RFC dialect reads it
	views [2]*dialectView
	fixes map[string]string // by wrong name, which may stand on many lines
}

// A dialectView is a file in one dialect, indexed so that a file with thousands of agents stays cheap.
type dialectView struct {
	*robotstxt.File
	dialect robotstxt.Dialect
	groups  map[string][]int    // by token, in lower case
	sets    map[string]*ruleSet // by the groups that they merge
}

// A ruleSet is the merged rules of some groups. Agents that have the same groups share one.
type ruleSet struct {
	dialect  robotstxt.Dialect
	groups   []*robotstxt.Group
	patterns []robotstxt.Pattern
	byKey    map[robotstxt.Key][]*robotstxt.Pattern
	matcher  *robotstxt.Matcher
	search   *search
}

func fileOf(body []byte) *file {
	f := file{text: robotstxt.Text(body, robotstxt.RFC), fixes: map[string]string{}}
	for _, d := range dialects {
		r := &dialectView{File: robotstxt.Parse(robotstxt.Text(body, d), d), dialect: d, groups: map[string][]int{}, sets: map[string]*ruleSet{}}
		for i, group := range r.Groups {
			for _, line := range group.Agents {
				token := strings.ToLower(robotstxt.Token(line.Value, d))
				if named := r.groups[token]; token != "" && (named == nil || named[len(named)-1] != i) {
					r.groups[token] = append(named, i)
				}
			}
		}
		f.views[d] = r
	}
	return &f
}

func (f *file) readBy(agent robots.Agent) *dialectView {
	if agent.Dialect == robots.Google {
		return f.views[robotstxt.Google]
	}
	return f.views[robotstxt.RFC]
}

// namedAgents yields each User-agent line that names a bot, with that bot.
func (f *file) namedAgents() iter.Seq2[robotstxt.Line, robots.Agent] {
	return func(yield func(robotstxt.Line, robots.Agent) bool) {
		for _, group := range f.views[robotstxt.RFC].Groups {
			for _, line := range group.Agents {
				if agent, ok := agentOf(line); ok && !yield(line, agent) {
					return
				}
			}
		}
	}
}

func agentOf(line robotstxt.Line) (robots.Agent, bool) {
	agent, err := robots.NewAgent(robotstxt.Token(line.Value, robotstxt.RFC))
	return agent, err == nil
}

// rules yields every rule of every group.
func (r *dialectView) rules() iter.Seq[*robotstxt.Line] {
	return func(yield func(*robotstxt.Line) bool) {
		for _, group := range r.Groups {
			for i := range group.Rules {
				if !yield(&group.Rules[i]) {
					return
				}
			}
		}
	}
}

// tokenOf returns the name that a User-agent line gives, in lower case, or "".
func tokenOf(line robotstxt.Line) string {
	return strings.ToLower(robotstxt.Token(line.Value, robotstxt.RFC))
}

// tokensOf returns the names that an agent looks for, in its order and in lower case.
func tokensOf(agent robots.Agent) (tokens []string) {
	if len(agent.Tokens) == 0 {
		return []string{strings.ToLower(agent.Name)}
	}
	for _, token := range agent.Tokens {
		tokens = append(tokens, strings.ToLower(token))
	}
	return tokens
}

// tokenFor returns the name whose groups bind an agent, as [robots.File.For] picks it, or "".
func (r *dialectView) tokenFor(agent robots.Agent) string {
	if agent.IgnoresRobots {
		return ""
	}
	for _, token := range tokensOf(agent) {
		if r.groups[token] != nil {
			return token
		}
	}
	if agent.IgnoresWildcard {
		return ""
	}
	return "*"
}

// rulesFor returns the rules that bind an agent.
func (s *search) rulesFor(f *file, agent robots.Agent) *ruleSet {
	r := f.readBy(agent)
	return s.rulesOf(r, r.tokenFor(agent))
}

// rulesOf returns the rules of the groups that name a token.
func (s *search) rulesOf(r *dialectView, token string) *ruleSet {
	key := fmt.Sprint(r.groups[token])
	if r.sets[key] == nil {
		var groups []*robotstxt.Group
		for _, i := range r.groups[token] {
			groups = append(groups, &r.Groups[i])
		}
		r.sets[key] = s.compile(groups, r.dialect)
	}
	return r.sets[key]
}

func (s *search) compile(groups []*robotstxt.Group, d robotstxt.Dialect) *ruleSet {
	set := &ruleSet{dialect: d, groups: groups, search: s, byKey: map[robotstxt.Key][]*robotstxt.Pattern{}}
	if !s.gaveUp() {
		set.patterns = robotstxt.Patterns(groups, d)
	}
	for i := range set.patterns {
		p := &set.patterns[i]
		s.spend(ruleCost + p.Priority)
		set.byKey[p.Rule.Key] = append(set.byKey[p.Rule.Key], p)
	}
	set.matcher = robotstxt.NewMatcher(set.patterns, d)
	return set
}

// winner returns the strongest pattern that matches a path, or nil.
func (set *ruleSet) winner(path string) *robotstxt.Pattern {
	set.charge(path)
	return set.matcher.Match(path)
}

// charge pays for judging a path.
func (set *ruleSet) charge(path string) {
	set.search.spend(pathCost + lookupCost*len(path) + set.matcher.Scans(path)*(2+len(path)/8))
}

// judge returns the rule that decides a path, if any, and the verdict, as [robots.Rules.Check] does.
func (set *ruleSet) judge(path string) (rule *robotstxt.Line, allowed bool) {
	p := set.winner(path)
	if p == nil || path == "/robots.txt" && set.dialect == robotstxt.RFC {
		return nil, true
	}
	return p.Rule, p.Allows()
}

func (set *ruleSet) allows(path string) bool {
	_, allowed := set.judge(path)
	return allowed
}

func (set *ruleSet) decides(rule *robotstxt.Line, path string) bool {
	decider, _ := set.judge(path)
	return decider == rule
}

// opposing returns the patterns whose verdict is not that of p.
func (set *ruleSet) opposing(p *robotstxt.Pattern) []*robotstxt.Pattern {
	if p.Allows() {
		return set.byKey[robotstxt.Disallow]
	}
	return set.byKey[robotstxt.Allow]
}

// opensNoPage matches the end of a rule that is for a site's own files, such as /ads.txt or /*.css$.
var opensNoPage = regexp.MustCompile(`(?i)(?:\.(?:txt|xml|json|css|js|ico|png|jpe?g|gif|svg|webp|woff2?)|^/\.well-known/.*)[*?$]*$`)

// closed reports whether the rules leave no page to fetch.
func (set *ruleSet) closed() bool {
	open := func(path string) bool { return path != "/robots.txt" && set.allows(path) }
	for _, p := range append([]*robotstxt.Pattern{anything}, set.byKey[robotstxt.Allow]...) {
		if (p == anything || !opensNoPage.MatchString(p.Rule.Value)) && set.search.find(p, anything, open) != "" {
			return false
		}
	}
	return !set.search.gaveUp()
}

// ruleText spells a rule as a line.
func ruleText(rule *robotstxt.Line) string {
	if rule.Key == robotstxt.Allow {
		return "Allow: " + rule.Value
	}
	return "Disallow: " + rule.Value
}
