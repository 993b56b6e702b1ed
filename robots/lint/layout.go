package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
	"github.com/mannerbot/mannerbot/robots"
)

// A layout works out the rules that each name needs, and where in a file they go.
type layout struct {
	*search
	*dialectView
	lines []string // of the file, by number
	goals *goals

	plans map[string]*plan // by token
	order []*plan
	edit  *edit
}

// A plan is what becomes of one name.
type plan struct {
	agentLine string
	rules     ruleList
	keeps     map[int]bool // the lines of those rules
	// pending are the lines that still need a place.
	pending []string
	// hasGroup is set once the new file is sure to have a group for the name.
	hasGroup bool
}

// planEdit returns the edit that meets some goals. With inPlace it adds to the groups that
// are there where it can. Otherwise all new text goes to the end, which is simpler to describe.
func (s *search) planEdit(f *file, all *goals, inPlace bool) *edit {
	l := &layout{search: s, dialectView: f.views[robotstxt.RFC], lines: []string{""}, goals: all, plans: map[string]*plan{}, edit: newEdit()}
	for _, line := range robotstxt.RawLines(f.text) {
		l.lines = append(l.lines, line)
	}
	l.planNamed()
	l.planUnnamed()
	members := make([][]*plan, len(l.Groups))
	for i := range l.Groups {
		members[i] = l.split(&l.Groups[i])
	}
	for i := len(l.Groups) - 1; inPlace && i >= 0; i-- {
		l.extend(&l.Groups[i], members[i])
	}
	l.addGroups()
	l.edit.endGroups(l.Groups)
	return l.edit
}

func (l *layout) rulesNaming(token string) (rules ruleList) {
	for _, i := range l.groups[token] {
		rules = append(rules, l.Groups[i].Rules...)
	}
	return rules
}

func (l *layout) text(rule robotstxt.Line) string {
	if rule.Number == 0 {
		return ruleText(&rule)
	}
	return l.lines[rule.Number]
}

// planNamed plans for the names that have groups.
func (l *layout) planNamed() {
	wildcard := l.rulesNaming("*")
	alike := map[string]plan{}
	for _, group := range l.Groups {
		for _, line := range group.Agents {
			token := tokenOf(line)
			if token == "" || l.plans[token] != nil {
				continue
			}
			goals := l.goals.of(token)
			key := fmt.Sprint(l.groups[token], goals)
			p, known := alike[key]
			if !known {
				own := l.rulesNaming(token)
				p = l.amended(own, revision{search: l.search, rules: own, wildcard: wildcard}.meet(goals))
				alike[key] = p
			}
			p.agentLine = l.lines[line.Number]
			l.add(token, &p)
		}
	}
}

// amended returns the plan of a name that has some rules, and needs others.
func (l *layout) amended(own, needed ruleList) plan {
	p := plan{rules: needed, keeps: map[int]bool{}}
	has, needs := map[string]bool{}, map[string]bool{}
	for _, rule := range own {
		has[ruleText(&rule)] = true
	}
	for _, rule := range needed {
		text := ruleText(&rule)
		if !has[text] && !needs[text] {
			p.pending = append(p.pending, l.text(rule))
		}
		needs[text] = true
	}
	for _, rule := range own {
		p.keeps[rule.Number] = needs[ruleText(&rule)]
	}
	p.pending = slices.Clip(p.pending)
	return p
}

func (l *layout) add(token string, p *plan) {
	l.plans[token] = p
	l.order = append(l.order, p)
}

// planUnnamed gives a group to each bot that needs one. The group starts as a copy of the one that it replaces.
func (l *layout) planUnnamed() {
	agents := append([]robots.Agent{anyBot}, l.goals.agents...)
	// A bot comes after the names that it falls back on.
	slices.SortStableFunc(agents, func(a, b robots.Agent) int { return len(tokensOf(a)) - len(tokensOf(b)) })
	for _, agent := range agents {
		tokens := tokensOf(agent)
		if l.plans[tokens[0]] != nil || answersToNoName(agent) {
			continue
		}
		agent = agent.Polite()
		followed := l.tokenFor(agent)
		inherited := revision{search: l.search, rules: l.rulesNaming(followed), copied: true, wildcard: l.rulesNaming("*")}
		rules := inherited.meet(l.goals.of(tokens[0]))
		if slices.EqualFunc(rules, l.fallback(agent), sameRule) {
			continue
		}
		if followed == "" {
			followed = "*" // whose delay binds even a bot that ignores its rules
		}
		p := &plan{agentLine: "User-agent: " + groupName(agent), rules: rules}
		for _, i := range l.groups[followed] {
			p.pending = append(p.pending, l.extras(&l.Groups[i], followed)...)
		}
		for _, rule := range rules {
			if rule.Value != "" {
				p.pending = append(p.pending, l.text(rule))
			}
		}
		l.add(tokens[0], p)
	}
}

// fallback returns the rules that will bind a bot if it gets no group of its own.
func (l *layout) fallback(agent robots.Agent) ruleList {
	tokens := tokensOf(agent)
	if !agent.IgnoresWildcard {
		tokens = append(tokens, "*")
	}
	for _, token := range tokens {
		if p := l.plans[token]; p != nil {
			return p.rules
		}
	}
	return nil
}

// extras returns the lines of a group, such as Crawl-delay, that speak to a name.
func (l *layout) extras(group *robotstxt.Group, token string) (lines []string) {
	isOwn := func(extra robotstxt.Extra) bool { return robotstxt.Names(extra.Under, token, robotstxt.RFC) }
	hasOwn := map[robotstxt.Key]bool{}
	for _, extra := range group.Extras {
		hasOwn[extra.Key] = hasOwn[extra.Key] || isOwn(extra)
	}
	for _, extra := range group.Extras {
		if !hasOwn[extra.Key] || isOwn(extra) {
			lines = append(lines, l.lines[extra.Number])
		}
	}
	return lines
}

// split deletes the rules that a group's names no longer want. If they disagree, those that want
// other rules leave the group, and take along what they keep. It returns the plans of those that stay.
func (l *layout) split(group *robotstxt.Group) (staying []*plan) {
	keepsAll := func(p *plan) bool {
		return !slices.ContainsFunc(group.Rules, func(rule robotstxt.Line) bool { return !p.keeps[rule.Number] })
	}
	var leader *plan
	for _, line := range group.Agents {
		if p := l.plans[tokenOf(line)]; p != nil && (leader == nil || !keepsAll(leader) && keepsAll(p)) {
			leader = p
		}
	}
	if leader == nil {
		return nil
	}
	left := map[*plan]bool{}
	for _, line := range group.Agents {
		p := l.plans[tokenOf(line)]
		switch {
		case p == nil || !l.spend(len(group.Rules)):
		case !slices.ContainsFunc(group.Rules, func(rule robotstxt.Line) bool { return p.keeps[rule.Number] != leader.keeps[rule.Number] }):
			p.hasGroup, staying = true, append(staying, p)
		default:
			l.edit.deleted[line.Number] = true
			if !left[p] {
				left[p], p.pending = true, slices.Concat(l.extras(group, tokenOf(line)), l.kept(group, p), p.pending)
			}
		}
	}
	for _, extra := range group.Extras {
		if !slices.ContainsFunc(extra.Under, func(line robotstxt.Line) bool { return !l.edit.deleted[line.Number] }) {
			l.edit.deleted[extra.Number] = true
		}
	}
	for _, rule := range group.Rules {
		if !leader.keeps[rule.Number] {
			l.edit.deleted[rule.Number] = true
		}
	}
	return staying
}

func (l *layout) kept(group *robotstxt.Group, p *plan) (lines []string) {
	for _, rule := range group.Rules {
		if p.keeps[rule.Number] && rule.Value != "" {
			lines = append(lines, l.lines[rule.Number])
		}
	}
	return lines
}

// extend adds to a group the lines that all its names need.
func (l *layout) extend(group *robotstxt.Group, members []*plan) {
	if members == nil || slices.ContainsFunc(members, func(p *plan) bool { return !slices.Equal(p.pending, members[0].pending) }) {
		return
	}
	if lines := members[0].pending; hasRule(lines) {
		l.edit.below[lastLine(group)] = lines
		for _, p := range members {
			p.pending = nil
		}
	}
}

func hasRule(lines []string) bool {
	return slices.ContainsFunc(lines, func(text string) bool {
		key := robotstxt.ReadLine(0, text, robotstxt.RFC).Key
		return key == robotstxt.Allow || key == robotstxt.Disallow
	})
}

// addGroups gives the remaining lines new groups. Names that need the same lines share one.
func (l *layout) addGroups() {
	var bodies [][]string
	places := map[string]int{}
	for _, p := range l.order {
		if p.hasGroup && p.pending == nil {
			continue
		}
		if !hasRule(p.pending) {
			p.pending = append(p.pending, emptyRule)
		}
		key := fmt.Sprint(p == l.plans["*"], strings.Join(p.pending, "\n"))
		place, known := places[key]
		if !known {
			place, places[key] = len(bodies), len(bodies)
			bodies, l.edit.groups = append(bodies, p.pending), append(l.edit.groups, nil)
		}
		l.edit.groups[place] = append(l.edit.groups[place], p.agentLine)
	}
	for i, body := range bodies {
		l.edit.groups[i] = append(l.edit.groups[i], body...)
	}
}

// answersToNoName reports whether a known bot looks for no group at all.
func answersToNoName(agent robots.Agent) bool { return agent.Known() && len(agent.Tokens) == 0 }
