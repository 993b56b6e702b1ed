package web

import (
	"context"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// mostEffects is how many rules the page names before it only counts them.
const mostEffects = 12

// An effect is what one pattern closes or opens, for all the bots that it changes for.
type effect struct {
	Closes  bool     `json:"closes"`
	Pattern string   `json:"pattern"`
	Line    int      `json:"line"`
	Agents  []string `json:"agents"`
}

// effects are what "diff" says, by rule instead of by bot.
type effects struct {
	First []effect `json:"first"`
	More  int      `json:"more"`
	// Problem says why they are not known.
	Problem string `json:"problem"`
}

// effectsOf takes the outcome of [lint.Diff], whose only error is that the rules are too complex.
func effectsOf(changes []lint.Change, err error) (all effects) {
	if err != nil {
		return effects{Problem: "The file has too many rules to list all that they open and close."}
	}
	type key struct {
		closes  bool
		pattern string
	}
	places := map[key]int{}
	for _, change := range changes {
		// Of the two rules that decide, the longer is the one that came or went.
		k := key{change.New == "blocked", patternOf(change.NewRule)}
		if old := patternOf(change.OldRule); len(old) > len(k.pattern) {
			k.pattern = old
		}
		i, known := places[k]
		if !known {
			i, places[k] = len(places), len(places)
			all.First = append(all.First, effect{Closes: k.closes, Pattern: k.pattern, Line: change.NewLine})
		}
		if agents := &all.First[i].Agents; !slices.Contains(*agents, change.Agent) {
			*agents = append(*agents, change.Agent)
		}
	}
	if len(all.First) > mostEffects {
		all.First, all.More = all.First[:mostEffects], len(all.First)-mostEffects
	}
	return all
}

func patternOf(rule string) string {
	_, pattern, _ := strings.Cut(rule, ":")
	return strings.TrimSpace(pattern)
}

type compareRequest struct {
	file
	Bot string
}

// A comparison has all that the file closes to one bot and to each purpose, and what an edit changes for every bot.
type comparison struct {
	Closed   effects            `json:"closed"`
	Purposes map[string]effects `json:"purposes"`
	Changes  effects            `json:"changes"`
}

func compare(_ context.Context, r compareRequest) (c comparison, _ error) {
	fromNothing, err := lint.Diff(nil, r.body())
	closedTo := func(agents ...robots.Agent) effects {
		var changes []lint.Change
		for _, change := range fromNothing.Changes {
			if slices.ContainsFunc(agents, func(a robots.Agent) bool { return a.Name == change.Agent }) {
				changes = append(changes, change)
			}
		}
		return effectsOf(changes, err)
	}
	c.Closed, c.Purposes = closedTo(robots.Agent{Name: r.Bot}), map[string]effects{}
	for _, p := range purposes {
		c.Purposes[p.Name] = closedTo(p.Agents()...)
	}
	if r.differsFromLive() {
		fromLive, err := lint.Diff(r.Live, r.body())
		c.Changes = effectsOf(fromLive.Changes, err)
	}
	return c, nil
}

// A rewrite is the editor's next text.
type rewrite struct {
	Text    string   `json:"text"`
	Changes effects  `json:"changes"`
	Notes   []string `json:"notes"`
}

type policyRequest struct {
	file
	Who, Path string
	Allow     bool
}

func writePolicy(_ context.Context, r policyRequest) (rewrite, error) {
	policy, err := lint.WritePolicy(r.body(), []lint.Wish{{Who: r.Who, Path: r.Path, Allow: r.Allow}})
	return rewrite{asTyped(policy.Body), effectsOf(policy.Changes, nil), policy.Notes}, err
}

func mend(_ context.Context, r judgeRequest) (rewrite, error) {
	mended := lint.FixFor(r.Site, r.body())
	difference, err := lint.Diff(r.body(), mended)
	return rewrite{Text: asTyped(mended), Changes: effectsOf(difference.Changes, err)}, nil
}

// asTyped gives a file the line ends of a textarea, so that the page can tell whether it was changed.
func asTyped(body []byte) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(robotstxt.Text(body, robotstxt.RFC))
}
