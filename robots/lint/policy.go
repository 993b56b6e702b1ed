package lint

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
	"github.com/mannerbot/mannerbot/robots"
)

// A Policy is a robots.txt that grants some wishes.
type Policy struct {
	Body []byte
	// Difference is what changes from the old file.
	Difference
	// Followers are the bots that no wish named, but that change because they fall back on a name that one did.
	Followers []Follower
	// Notes say that in sentences, with all else that the wishes may not have foreseen, such as who ignores robots.txt.
	Notes []string
}

// A Follower is a bot that obeys another's group when it has none of its own.
type Follower struct {
	Agent   string `json:"agent"`
	Follows string `json:"follows"`
}

// WritePolicy returns a robots.txt that grants some wishes, and gives every other verdict as body does, bar those of Followers.
// It keeps every line that it need not change, and returns a file that already grants them as it is.
// It checks its result over all paths and bots, and fails rather than return a wrong one.
func WritePolicy(body []byte, wishes []Wish) (Policy, error) {
	all, err := goalsOf(wishes)
	if err != nil {
		return Policy{}, err
	}
	from := fileOf(body)
	if err := refuseWrongNames(all, from); err != nil {
		return Policy{}, err
	}
	e, err := provenEdit(body, all, true)
	if err != nil {
		return Policy{}, err
	}
	p := Policy{Body: e.apply(body)}
	if p.Difference, err = Diff(body, p.Body); err != nil {
		return Policy{}, err
	}
	p.explain(all, from, fileOf(p.Body))
	return p, nil
}

// Advise returns the Fix of a finding that [WritePolicy] would cure, or "" if the file already grants the wishes.
func Advise(body []byte, wishes []Wish) (string, error) {
	all, err := goalsOf(wishes)
	if err != nil {
		return "", err
	}
	advice, err := advise(body, all)
	if advice == "" {
		return "", err
	}
	return capital(advice), nil
}

func advise(body []byte, all *goals) (string, error) {
	e, err := provenEdit(body, all, false)
	if err != nil || len(e.deleted)+len(e.groups) == 0 {
		return "", err
	}
	return e.advice(), nil
}

// refuseWrongNames stops a wish that would seem to work, and bind nobody.
func refuseWrongNames(all *goals, f *file) error {
	for _, agent := range all.agents {
		meant := botsMeantBy(agent.Name)
		if meant != nil && !isRetired(agent.Name) && f.readBy(agent).groups[tokensOf(agent)[0]] == nil {
			advice := "name " + strings.Join(meant, ",") + " instead"
			if risk := searchRisk(meant); risk != "" {
				advice += ". " + strings.TrimSuffix(risk, ".")
			}
			return fmt.Errorf("no bot answers to %s: %s", agent.Name, advice)
		}
	}
	return nil
}

var errOverLimit = errors.New("crawlers read only the first 500 KiB of a robots.txt, and this one would be longer: shorten it first")

func provenEdit(body []byte, all *goals, inPlace bool) (*edit, error) {
	switch {
	case len(body) > robots.MaxSize:
		return nil, errOverLimit
	case isUTF16(body):
		return nil, errors.New("the file is saved as UTF-16, in which Google finds no rules at all: save it as UTF-8 first")
	case !IsRobotsTxt(body):
		return nil, fmt.Errorf("the file is %w", ErrNotRobotsTxt)
	}
	from, wished := fileOf(body), all.asFile()
	s := newSearch(from, wished)
	e := s.planEdit(from, all, inPlace)
	after := e.apply(body)
	if len(after) > robots.MaxSize {
		return nil, errOverLimit
	}
	err := s.prove(from, fileOf(after), all)
	if s.gaveUp() {
		return nil, ErrTooComplex
	}
	return e, err
}

// prove checks that each bot gets the verdicts that were asked for it, and keeps all others.
func (s *search) prove(from, to *file, all *goals) error {
	type task struct {
		before, after *ruleSet
		goals         string
	}
	done := map[task]bool{}
	for _, agent := range slices.Concat(everyAgent(from, to), all.agents) {
		// The file asks the same of a bot that ignores it.
		agent = agent.Polite()
		before, after := s.rulesFor(from, agent), s.rulesFor(to, agent)
		followed := all.of(to.readBy(agent).tokenFor(agent))
		goals := followed
		if token := tokensOf(agent)[0]; all.own[token] != nil && !answersToNoName(agent) {
			goals = all.of(token)
		}
		t := task{before, after, fmt.Sprint(goals, followed)}
		if done[t] {
			continue
		}
		done[t] = true
		for i, g := range goals {
			if g.publicOnly {
				// Only the path itself is sure to be public.
				g.path += "$"
			}
			if rivals := s.obstacles(after, g, exceptions(goals, i)); rivals != nil {
				return cannotGrant(agent, goals[i], rivals[0])
			}
		}
		asked := regionOf(after.dialect, slices.Concat(goals, followed)...)
		unasked := func(path string) bool { return !asked.holds(path) }
		if found := slices.Concat(s.disputes(before, after, unasked), s.disputes(after, before, unasked)); found != nil {
			return fmt.Errorf("the new rules would also change %s for %s, because crawlers read a name or a line in different ways: "+
				"lint the file, and mend it first", clip(found[0].path), agent.Name)
		}
	}
	return nil
}

func cannotGrant(agent robots.Agent, g goal, rival *robotstxt.Pattern) error {
	if rival != anything && strings.HasSuffix(g.path, "$") {
		return fmt.Errorf(`no rule for %s alone can be longer than "%s", which wins for %s: narrow that rule, or drop the $`,
			g.path, clip(ruleText(rival.Rule)), agent.Name)
	}
	return fmt.Errorf("%s would not obey a rule for %s, because crawlers read a name or a line in different ways: "+
		"lint the file, and mend it first", agent.Name, g.path)
}

// explain finds what the wishes may not have foreseen.
func (p *Policy) explain(all *goals, from, to *file) {
	note := func(format string, args ...any) { p.Notes = append(p.Notes, fmt.Sprintf(format, args...)) }
	blocks := func(g goal) bool { return !g.allow }
	var followers alike
	var ignorers, unbound []string
	for _, agent := range robots.Agents() {
		own, token := tokensOf(agent)[0], to.readBy(agent).tokenFor(agent)
		asked := slices.ContainsFunc(all.agents, func(a robots.Agent) bool { return a.Name == agent.Name })
		changes := slices.ContainsFunc(p.Changes, func(c Change) bool { return c.Agent == agent.Name })
		switch {
		case agent.IgnoresRobots && slices.ContainsFunc(all.of(own), blocks):
			ignorers = append(ignorers, agent.Name)
		case !agent.IgnoresRobots && token == "" && !asked && slices.ContainsFunc(all.every, blocks):
			unbound = append(unbound, agent.Name)
		case changes && !asked && all.own[token] != nil:
			follows := groupName(knownAgent(token))
			p.Followers = append(p.Followers, Follower{agent.Name, follows})
			followers.add(agent.Name, follows)
		}
	}
	for _, name := range followers.texts {
		note("The rules for %s also bind %s, by fallback. To treat one differently, name it too.", name, series(followers.agents[name]))
	}
	if ignorers != nil {
		note("%s may ignore robots.txt. Only the server can keep such a bot out.", series(ignorers))
	}
	if unbound != nil {
		note("The group for * does not bind %s. To block such a bot, name it.", series(unbound))
	}
	p.Notes = append(p.Notes, stillClosed(all, to)...)
	for _, agent := range all.agents {
		if agent.Known() || from.readBy(agent).groups[tokensOf(agent)[0]] != nil || slices.Contains(wellKnown(), agent.Name) {
			continue
		}
		if meant := botsMeantBy(agent.Name); meant != nil {
			note("%s is retired. Its place is taken by %s.", agent.Name, series(meant))
		} else if other := agent.Resembles(); other != "" {
			note("%s is no known bot. Did you mean %s?", agent.Name, other)
		}
	}
}

// stillClosed tells of the bots that were let in, but not everywhere.
func stillClosed(all *goals, f *file) (notes []string) {
	s := newSearch(f, all.asFile())
	var closed alike
	for _, agent := range append([]robots.Agent{anyBot}, all.agents...) {
		goals := all.of(tokensOf(agent)[0])
		if i := slices.IndexFunc(goals, func(g goal) bool { return g.publicOnly }); i >= 0 {
			if rules := s.obstacles(s.rulesFor(f, agent), goals[i], exceptions(goals, i)); rules != nil {
				closed.add(agent.Name, clip(rules[0].Rule.Value))
			}
		}
	}
	for _, path := range closed.texts {
		notes = append(notes, fmt.Sprintf("What the file closes to all bots, such as %s, stays closed to %s. To open that too, give the path /.",
			path, list(closed.agents[path])))
	}
	return notes
}
