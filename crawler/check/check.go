// Package check says whether bots may fetch a URL and which line of robots.txt decides, and on request what the page answers.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/mannerbot/mannerbot/fetch"
	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/pace"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// A Checker judges URLs for some agents. It is safe for concurrent use, and must not be changed after its first check.
type Checker struct {
	// Gate makes the requests, under its own name. With a File it may be nil.
	Gate *fetch.Gate
	// Second, if not nil, asks under another name for a robots.txt that is refused to Gate. The file that it gets then decides.
	Second *fetch.Gate
	Agents []robots.Agent
	// File, if not nil, takes the place of each site's robots.txt. No request is made then, and a bare /path will do.
	File *robots.File
	// Page also requests each URL that an agent may fetch, once. It follows no redirect, whose target has a verdict of its own.
	Page bool

	// mu guards the rules that were last used, one for each agent, and the live copy that they came from.
	mu    sync.Mutex
	rules []*robots.Rules
	live  *robots.Copy
	// refusals has the copies that Second has been asked about.
	refusals sync.Map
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

// AgentsCalled returns the known bots that "all" or a purpose stands for. Any other word gives none.
func AgentsCalled(word string) []robots.Agent {
	if strings.EqualFold(word, "all") {
		return robots.Agents()
	}
	return robots.AgentsFor(word)
}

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
	live, remark, err := c.liveFile(ctx, url)
	if err != nil {
		for i, agent := range c.Agents {
			verdicts[i] = Verdict{URL: url, Agent: agent.Name, Reason: err.Error(), Unknown: true, Err: err}
		}
		return verdicts, ctx.Err()
	}
	rules := c.rulesOf(live)
	page := sync.OnceValue(func() page { return readPage(ctx, c.Gate, url) })
	for i, agent := range c.Agents {
		v := rules[i].Check(target)
		verdict := Verdict{
			URL: url, Agent: v.Agent(), Allowed: v.Allowed, Reason: v.Reason() + remark,
			Group: v.Group(), Rule: v.Rule(), Line: v.Line, Robots: live,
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

// liveFile returns the robots.txt that decides, or nil if there is a File. The remark belongs after each reason.
// A firewall that refuses the file to one name must not open what the site forbids.
func (c *Checker) liveFile(ctx context.Context, url string) (live *robots.Copy, remark string, err error) {
	if c.File != nil {
		return nil, "", nil
	}
	own, err := c.Gate.Robots(ctx, url)
	if err != nil || c.Second == nil || !httpstatus.IsRefusal(own.Status) {
		return own, "", err
	}
	// Neither Gate knows of the other's requests, so the pace between them is kept here.
	var delay time.Duration
	if _, isKnown := c.refusals.LoadOrStore(own, true); !isKnown {
		delay = cmp.Or(c.Gate.Delay, pace.DefaultDelay)
	}
	if err := pace.Sleep(ctx, delay); err != nil {
		return nil, "", err
	}
	if live, err = c.Second.Robots(ctx, url); err != nil {
		return nil, "", err
	}
	first, _, _ := c.Gate.Identity()
	second, _, _ := c.Second.Identity()
	if c.Page {
		err = pace.Sleep(ctx, max(delay, min(live.For(first).Delay(), pace.DefaultMaxWait)))
	}
	if live.Status/100 != 2 {
		return own, "", err
	}
	const format = " (by the file that %s gets: the server refuses it to %s with %d, which that bot may take for no file)"
	return live, fmt.Sprintf(format, second.Name, first.Name, own.Status), err
}

func (c *Checker) rulesOf(live *robots.Copy) []*robots.Rules {
	rulesFor := c.File.For
	if live != nil {
		rulesFor = live.For
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.rules == nil || c.live != live {
		c.rules, c.live = nil, live
		for _, agent := range c.Agents {
			c.rules = append(c.rules, rulesFor(agent))
		}
	}
	return c.rules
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
