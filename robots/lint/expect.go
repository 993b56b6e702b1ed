package lint

import (
	"fmt"
	"strings"

	"github.com/mannerbot/mannerbot/robots"
)

// An Expectation says what an agent must, and must not, be able to fetch.
type Expectation struct {
	// Agent is a bot's name, or "*" for any bot that the file does not name.
	Agent string `yaml:"agent" json:"agent"`
	// Allowed and Blocked hold paths or absolute URLs, not patterns.
	Allowed []string `yaml:"allowed" json:"allowed,omitempty"`
	Blocked []string `yaml:"blocked" json:"blocked,omitempty"`
}

// Expect returns a finding for each path whose verdict is not the expected one.
// It fails if an expectation is itself malformed, whatever the body is.
func Expect(body []byte, want []Expectation) ([]Finding, error) {
	var findings []Finding
	file := robots.Parse(body)
	for _, e := range want {
		agent, err := e.agent()
		if err != nil {
			return nil, err
		}
		rules := file.For(agent)
		for _, path := range e.Allowed {
			if v := rules.Check(path); !v.Allowed {
				findings = append(findings,
					unmet(v, path, "must be able to fetch", "Remove or narrow that rule, or add a longer Allow to its group."))
			}
		}
		for _, path := range e.Blocked {
			if v := rules.Check(path); v.Allowed {
				findings = append(findings, unmet(v, path, "must not be able to fetch", howToBlock(agent, v)))
			}
		}
	}
	quoteLines(findings, body)
	return findings, nil
}

// agent returns the bot that a well-formed expectation is about.
func (e Expectation) agent() (robots.Agent, error) {
	if len(e.Allowed)+len(e.Blocked) == 0 {
		return robots.Agent{}, fmt.Errorf("no paths are given for the agent %q: list them under allowed or blocked", e.Agent)
	}
	for _, paths := range [][]string{e.Allowed, e.Blocked} {
		for _, path := range paths {
			if !strings.HasPrefix(path, "/") && !fullURL.MatchString(path) {
				return robots.Agent{}, fmt.Errorf("%q is neither a path nor a URL: start it with / or https://", path)
			}
		}
	}
	return robots.NewAgent(e.Agent)
}

func unmet(v robots.Verdict, path, wish, fix string) Finding {
	return Finding{
		ID: "expectation-failed", Level: Error, Line: v.Line, URLs: []string{path}, Agents: []string{v.Agent()},
		Message: fmt.Sprintf("%s %s %s, but %s.", who(v.Agent()), wish, path, v.Reason()), Fix: fix,
	}
}

func howToBlock(agent robots.Agent, v robots.Verdict) string {
	switch {
	case agent.IgnoresRobots:
		return "No rule can stop this bot: refuse it at the server."
	case v.Line > 0:
		return "Remove or narrow that rule, or add a longer Disallow to its group."
	case v.Group() == "":
		return "Add a group for " + agent.Name + " with a Disallow for this path."
	}
	return "Add a Disallow for this path to the group for " + v.Group() + "."
}

// who names an agent at the start of a sentence.
func who(agent string) string {
	if agent == "*" {
		return "A bot that the file does not name"
	}
	return agent
}
