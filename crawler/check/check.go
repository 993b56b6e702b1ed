// Package check says whether bots may fetch a URL and which line of robots.txt decides, and on request what the page answers.
package check

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// A Checker judges URLs for some agents. It is safe for concurrent use, and must not be changed after its first check.
type Checker struct {
	// Gate makes the requests, under its own name. With a File it may be nil.
	Gate   *fetch.Gate
	Agents []robots.Agent
	// File, if not nil, takes the place of each site's robots.txt. No request is made then, and a bare /path will do.
	File *robots.File
	// Page also requests each URL that an agent may fetch, once. It follows no redirect, whose target has a verdict of its own.
	Page bool

	// mu guards the rules that were last used, one for each agent, and the live copy that they came from.
	mu    sync.Mutex
	rules []*robots.Rules
	live  *robots.Copy
}

// A Verdict is the answer for one URL and one agent. Its text comes from the site, and may hold anything.
type Verdict struct {
	URL     string       `json:"url"`
	Agent   string       `json:"agent"`
	Allowed bool         `json:"allowed"`
	Reason  string       `json:"reason"`
	Group   string       `json:"group,omitempty"`
	Rule    string       `json:"rule,omitempty"`
	Line    int          `json:"line,omitempty"`
	Usage   robots.Usage `json:"usage,omitempty"`
	// Unknown is set if robots.txt could not be read.
	Unknown bool `json:"unknown,omitempty"`
	PageAnswer
	// Robots is the live robots.txt that decided, if one did. It must not be changed.
	Robots *robots.Copy `json:"-"`
	// Err is why robots.txt or an allowed page could not be read.
	Err error `json:"-"`
}

// ErrPageNeedsLiveRules is the error for a [Checker] with both a File and Page.
var ErrPageNeedsLiveRules = errors.New("only the site's live robots.txt can allow a request for a page")

// AgentToAskAs returns the name for the Gate of a check. A server may have a file for each bot, so one bot alone asks
// under its own name, if it is one that fetches. Otherwise the name is empty, which is a Gate's default.
func AgentToAskAs(agents []robots.Agent) string {
	if len(agents) != 1 {
		return ""
	}
	if _, _, err := (&fetch.Gate{Agent: agents[0].Name}).Identity(); err != nil {
		return ""
	}
	return agents[0].Name
}

// Check returns a verdict for each agent, in their order. A site that cannot be read gives verdicts too.
// It fails only for a bad URL or setting, or when the context ends.
func (c *Checker) Check(ctx context.Context, url string) ([]Verdict, error) {
	if c.Page && c.File != nil {
		return nil, ErrPageNeedsLiveRules
	}
	target, err := c.asJudged(url)
	if err != nil {
		return nil, err
	}
	verdicts := make([]Verdict, len(c.Agents))
	rules, live, err := c.rulesFor(ctx, url)
	if err != nil {
		for i, agent := range c.Agents {
			verdicts[i] = Verdict{URL: url, Agent: agent.Name, Reason: err.Error(), Unknown: true, Err: err}
		}
		return verdicts, ctx.Err()
	}
	page := sync.OnceValue(func() page { return readPage(ctx, c.Gate, url) })
	for i, agent := range c.Agents {
		v := rules[i].Check(target)
		verdict := Verdict{
			URL: url, Agent: v.Agent(), Allowed: v.Allowed, Reason: v.Reason(), Group: v.Group(), Rule: v.Rule(), Line: v.Line, Robots: live,
		}
		var tags []robots.Tag
		if c.Page && v.Allowed {
			verdict.PageAnswer, verdict.Err, tags = page().answerFor(agent), page().err, page().tags
		} else if c.Page {
			verdict.PageReason = "it is blocked"
		}
		verdict.Usage = rules[i].Usage(target, tags)
		verdicts[i] = verdict
	}
	return verdicts, ctx.Err()
}

func (c *Checker) rulesFor(ctx context.Context, url string) (rules []*robots.Rules, live *robots.Copy, err error) {
	rulesOf := c.File.For
	if c.File == nil {
		live, err = c.Gate.Robots(ctx, url)
		if err != nil {
			return nil, nil, err
		}
		rulesOf = live.For
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.rules == nil || c.live != live {
		c.rules, c.live = nil, live
		for _, agent := range c.Agents {
			c.rules = append(c.rules, rulesOf(agent))
		}
	}
	return c.rules, live, nil
}

var dotSegment = regexp.MustCompile(`(?i)/(\.|%2e){1,2}($|[/?#])`)

// asJudged keeps a URL's own spelling, on which Google's verdict depends, unless no client would send it so.
func (c *Checker) asJudged(url string) (string, error) {
	if c.File != nil && strings.HasPrefix(url, "/") {
		return url, nil
	}
	sent, err := weburl.Typed(url)
	if dotSegment.MatchString(url) {
		return string(sent), err
	}
	return url, err
}

// String gives the verdict in whole sentences.
func (v Verdict) String() string { return v.URL + " is " + v.Word() + " " + v.Why() }

// Word is "allowed", "blocked" or "blocked for now".
func (v Verdict) Word() string {
	switch {
	case v.Allowed:
		return "allowed"
	case v.Unknown:
		return "blocked for now"
	}
	return "blocked"
}

// Why is what follows [Verdict.Word] in [Verdict.String].
func (v Verdict) Why() string {
	if v.Agent == "*" {
		v.Agent = "any bot that the file does not name"
	}
	why := fmt.Sprintf("for %s, because %s.", v.Agent, v.Reason)
	if len(v.Usage) > 0 {
		why += fmt.Sprintf(" On its use the site says: %s.", v.Usage)
	}
	if page := v.sentence(); page != "" {
		why += " " + page
	}
	return why
}
