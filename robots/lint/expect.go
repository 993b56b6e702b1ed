package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/robots"
)

// An Expectation says what some bots must, and must not, be able to fetch.
type Expectation struct {
	// Agent is a bot's name, one of [robots.Purposes], or "*" for any bot that the file does not name.
	Agent string `yaml:"agent" json:"agent"`
	// Allowed and Blocked hold paths or absolute URLs, not patterns.
	Allowed []string `yaml:"allowed" json:"allowed,omitempty"`
	Blocked []string `yaml:"blocked" json:"blocked,omitempty"`
}

// A claim is an expectation of one bot and one URL.
type claim struct {
	agent robots.Agent
	url   string
	goal  goal
}

// Expect returns a finding for each path whose verdict is not the expected one. The bots of a purpose that fail alike share one.
// It fails if an expectation is itself malformed, whatever the body is.
func Expect(body []byte, want []Expectation) ([]Finding, error) {
	claims, err := claimsOf(want)
	if err != nil {
		return nil, err
	}
	type cause struct {
		url     string
		line    int
		allowed bool
		agent   string // if it was asked for by name
	}
	var findings []Finding
	var failed [][]claim
	places, file, rules := map[cause]int{}, robots.Parse(body), map[string]*robots.Rules{}
	for _, c := range claims {
		key := fmt.Sprint(c.agent.Name, c.agent.IgnoresRobots)
		if rules[key] == nil {
			rules[key] = file.For(c.agent)
		}
		verdict := rules[key].Check(c.url)
		if verdict.Allowed == c.goal.allow {
			continue
		}
		why := cause{url: c.url, line: verdict.Line, allowed: verdict.Allowed}
		if c.goal.rank == byName {
			why.agent = c.agent.Name
		}
		place, known := places[why]
		if !known {
			place, places[why] = len(findings), len(findings)
			findings = append(findings, Finding{ID: "expectation-failed", Level: Error, Line: verdict.Line, URLs: []string{c.url}})
			failed = append(failed, nil)
		}
		if finding := &findings[place]; !slices.Contains(finding.Agents, c.agent.Name) {
			finding.Agents, failed[place] = append(finding.Agents, c.agent.Name), append(failed[place], c)
			finding.Message = unmet(finding.Agents, c.url, verdict)
		}
	}
	allFailed, cures := slices.Concat(failed...), map[string]string{}
	for i := range findings {
		switch first, agents := failed[i][0], fmt.Sprint(findings[i].Agents); {
		case first.agent.IgnoresRobots:
			findings[i].Fix = "No rule can stop this bot: refuse it at the server."
		case first.goal.path == "":
			findings[i].Fix = cureByHand
		default:
			if cures[agents] == "" {
				cures[agents] = cure(body, findings[i].Agents, allFailed, claims)
			}
			findings[i].Fix = cures[agents]
		}
	}
	quoteLines(findings, body)
	return findings, nil
}

// claimsOf lets what is expected of one bot overrule what is expected of its purpose.
func claimsOf(want []Expectation) (claims []claim, err error) {
	for _, e := range want {
		more, err := e.claims()
		if err != nil {
			return nil, err
		}
		claims = append(claims, more...)
	}
	named := map[[2]string]bool{}
	for _, c := range claims {
		if c.goal.rank == byName {
			named[[2]string{c.agent.Name, c.url}] = true
		}
	}
	return slices.DeleteFunc(claims, func(c claim) bool { return c.goal.rank == byPurpose && named[[2]string{c.agent.Name, c.url}] }), nil
}

func (e Expectation) claims() (claims []claim, err error) {
	if len(e.Allowed)+len(e.Blocked) == 0 {
		return nil, fmt.Errorf("no paths are given for the agent %q: list them under allowed or blocked", e.Agent)
	}
	for i, url := range slices.Concat(e.Allowed, e.Blocked) {
		if !strings.HasPrefix(url, "/") && !fullURL.MatchString(url) {
			return nil, fmt.Errorf("%q is neither a path nor a URL: start it with / or https://", url)
		}
		agents, rank, err := agentsNamed(e.Agent)
		if err != nil {
			return nil, err
		}
		g := goal{allow: i < len(e.Allowed), publicOnly: i < len(e.Allowed), rank: rank}
		// A URL that no rule can spell still has a verdict. Only its fix is lost.
		withoutFragment, _, _ := strings.Cut(url, "#")
		g.path, _ = patternOf(withoutFragment)
		for _, agent := range agents {
			if rank == byPurpose {
				if answersToNoName(agent) {
					continue
				}
				// A file can only ask. Otherwise one rude bot would fail its purpose for ever.
				agent = agent.Polite()
			}
			claims = append(claims, claim{agent, url, g})
		}
	}
	return claims, nil
}

func unmet(agents []string, url string, v robots.Verdict) string {
	subject, wish, reason := list(agents), "must be able to fetch", v.Reason()
	if agents[0] == "*" {
		subject = "A bot that the file does not name"
	}
	if v.Allowed {
		wish = "must not be able to fetch"
	}
	if len(agents) > 1 && v.Line == 0 {
		reason = "no rule that binds them matches"
	}
	return fmt.Sprintf("%s %s %s, but %s.", subject, wish, url, reason)
}

const cureByHand = "Give this bot a group of its own, in which the longest rule that matches this path says so."

// cure returns one fix for all the failed claims of some bots: a fix copies rules, so two for one bot would undo each other.
// It keeps to what else is expected of them below those paths.
func cure(body []byte, agents []string, failed, claims []claim) string {
	var all goals
	for _, c := range claims {
		bearsOn := func(f claim) bool {
			isException := c.goal.allow != f.goal.allow && strings.HasPrefix(c.goal.path, f.goal.path)
			return f.agent.Name == c.agent.Name && f.goal.path != "" && (c.url == f.url || isException)
		}
		if !slices.Contains(agents, c.agent.Name) || !slices.ContainsFunc(failed, bearsOn) {
			continue
		}
		if err := all.add(c.goal, c.agent); err != nil {
			return "Mend the expectations, in which " + err.Error() + "."
		}
	}
	if advice, _ := advise(body, &all); advice != "" {
		return capital(advice)
	}
	return cureByHand
}
