package lint

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
	"github.com/mannerbot/mannerbot/robots"
)

// ErrTooComplex means that a comparison would take more than its budget of a billion steps, which is some seconds.
var ErrTooComplex = errors.New("the rules are too complex to compare within the budget of a billion steps")

// A Change is a path whose verdict for an agent differs between two files.
type Change struct {
	// Agent is a bot's name, or "*" for any bot that neither file names.
	Agent string `json:"agent"`
	Path  string `json:"path"`
	// Old and New are "allowed" or "blocked".
	Old string `json:"old"`
	New string `json:"new"`
	// OldLine and NewLine are the lines that decide, or 0 where no rule does. OldRule and NewRule are their rules.
	OldLine int    `json:"old_line,omitempty"`
	OldRule string `json:"old_rule,omitempty"`
	NewLine int    `json:"new_line,omitempty"`
	NewRule string `json:"new_rule,omitempty"`
}

// A DelayChange is a different gap between an agent's requests. Zero is no wish.
type DelayChange struct {
	Agent    string
	Old, New time.Duration
}

// A Difference is all that changes between two files.
type Difference struct {
	// Changes holds, agent by agent, an example for each added or removed rule that changes a verdict.
	Changes                        []Change
	Delays                         []DelayChange
	AddedSitemaps, RemovedSitemaps []string
}

// Diff compares two files by meaning, for "*", every known bot and every bot that either file names.
// It is exact: if there are no Changes, every such bot gets the same verdict on every URL.
// The only error is [ErrTooComplex].
func Diff(before, after []byte) (Difference, error) {
	var diff Difference
	from, to := fileOf(before), fileOf(after)
	s := newSearch(from, to)
	delayFrom, delayTo := s.delays(before, from), s.delays(after, to)
	compared := map[[2]*ruleSet][]Change{}
	for _, agent := range everyAgent(from, to) {
		pair := [2]*ruleSet{s.rulesFor(from, agent), s.rulesFor(to, agent)}
		changes, done := compared[pair]
		if !done {
			changes = s.changes(pair[0], pair[1])
			compared[pair] = changes
		}
		if a, b := delayFrom(agent), delayTo(agent); a != b {
			diff.Delays = append(diff.Delays, DelayChange{agent.Name, a, b})
		}
		if !s.spend(len(changes) * changeCost) {
			return Difference{}, ErrTooComplex
		}
		for _, change := range changes {
			change.Agent = agent.Name
			diff.Changes = append(diff.Changes, change)
		}
	}
	diff.AddedSitemaps, diff.RemovedSitemaps = sitemapsOnlyIn(to, from), sitemapsOnlyIn(from, to)
	return diff, nil
}

var anyBot = robots.Agent{Name: "*", Dialect: robots.RFC}

// everyAgent returns "*", the known bots, and the others that some files name.
func everyAgent(files ...*file) []robots.Agent {
	agents := append([]robots.Agent{anyBot}, robots.Agents()...)
	seen := map[string]bool{"*": true}
	for _, f := range files {
		for _, agent := range f.namedAgents() {
			if name := strings.ToLower(agent.Name); !agent.Known() && !seen[name] {
				seen[name] = true
				agents = append(agents, agent)
			}
		}
	}
	return agents
}

// changes returns an example for each rule of either set that changes a verdict.
func (s *search) changes(from, to *ruleSet) []Change {
	var changes []Change
	for _, d := range slices.Concat(s.disputes(from, to, anyPath), s.disputes(to, from, anyPath)) {
		change := Change{Path: d.path}
		change.Old, change.OldLine, change.OldRule = describe(from.judge(d.path))
		change.New, change.NewLine, change.NewRule = describe(to.judge(d.path))
		changes = append(changes, change)
	}
	// One edited rule is found from both sides.
	seen := map[[2]int]bool{}
	return slices.DeleteFunc(changes, func(c Change) bool {
		lines := [2]int{c.OldLine, c.NewLine}
		repeated := seen[lines]
		seen[lines] = true
		return repeated
	})
}

func anyPath(string) bool { return true }

func describe(rule *robotstxt.Line, allowed bool) (verdict string, line int, text string) {
	verdict = "blocked"
	if allowed {
		verdict = "allowed"
	}
	if rule == nil {
		return verdict, 0, ""
	}
	return verdict, rule.Number, ruleText(rule)
}

// A dispute is a path that a pattern decides one way, and another set of rules the other way.
type dispute struct {
	pattern *robotstxt.Pattern
	path    string
}

// disputes returns one for each rule of own that other lacks and contradicts, on a path that counts.
// Where two sets disagree, the stronger of the two winners is in one set only, so a call each way finds all.
func (s *search) disputes(own, other *ruleSet, counts func(path string) bool) []dispute {
	type identity struct {
		shape    string
		priority int
		allows   bool
	}
	identify := func(p *robotstxt.Pattern) identity {
		s.spend(pathCost + p.Priority)
		return identity{shape(p), p.Priority, p.Allows()}
	}
	if s.gaveUp() {
		return nil
	}
	shared := make(map[identity]bool, len(other.patterns))
	for i := range other.patterns {
		shared[identify(&other.patterns[i])] = true
	}
	var found []dispute
	for i := range own.patterns {
		p := &own.patterns[i]
		if shared[identify(p)] || found != nil && found[len(found)-1].pattern.Rule == p.Rule {
			continue
		}
		if path := s.contradict(p, own, other, counts); path != "" {
			found = append(found, dispute{p, path})
		}
	}
	return found
}

// contradict returns a path that p decides in own, and to which other gives the opposite verdict, or "".
func (s *search) contradict(p *robotstxt.Pattern, own, other *ruleSet, counts func(string) bool) string {
	disputed := func(path string) bool {
		return counts(path) && own.decides(p.Rule, path) && other.allows(path) != p.Allows()
	}
	if path := s.find(p, anything, disputed); path != "" {
		return path
	}
	// What is left is where p meets a weaker, opposite pattern that can win there.
	var floors []*robotstxt.Pattern
	for path := range s.paths(p, anything) {
		if own.winner(path) == p {
			floors = append(floors, other.winner(path))
		}
	}
	if floors == nil {
		return ""
	}
	for _, q := range other.opposing(p) {
		canWin := func(floor *robotstxt.Pattern) bool { return floor == nil || !floor.Beats(q) }
		if !s.spend(1) {
			break
		}
		if p.Beats(q) && slices.ContainsFunc(floors, canWin) {
			if path := s.find(p, q, disputed); path != "" {
				return path
			}
		}
	}
	return ""
}

// delays returns a function that gives an agent's delay. It spares a file with no such line the cost of asking.
func (s *search) delays(body []byte, f *file) func(robots.Agent) time.Duration {
	parsed := robots.Parse(body)
	lines, extras := 0, 0
	for _, r := range f.views {
		extras += len(r.Loose)
		for _, group := range r.Groups {
			lines += len(group.Agents) + len(group.Extras)
			extras += len(group.Extras)
		}
	}
	return func(agent robots.Agent) time.Duration {
		if extras == 0 || !s.spend(lines*walkCost) {
			return 0
		}
		// The delay is the same, and no rules are compiled.
		agent.IgnoresRobots = true
		return parsed.For(agent).Delay()
	}
}

func sitemapsOnlyIn(f, other *file) []string {
	seen := map[string]bool{"": true}
	for _, line := range other.views[robotstxt.RFC].Sitemaps {
		seen[line.Value] = true
	}
	var urls []string
	for _, line := range f.views[robotstxt.RFC].Sitemaps {
		if !seen[line.Value] {
			seen[line.Value] = true
			urls = append(urls, line.Value)
		}
	}
	return urls
}
