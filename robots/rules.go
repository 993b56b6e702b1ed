package robots

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
)

// Rules are what one robots.txt says to one agent. They are immutable and safe for concurrent use.
// They keep only what binds that agent, and not the file.
type Rules struct {
	agent    Agent
	basis    basis
	group    string
	absence  string // why there is no file, if the basis is noFile
	index    *robotstxt.Index
	sitemaps []string
	delay    time.Duration
	usage    usageRules
}

// A basis is why these rules, and no others, bind the agent.
type basis uint8

const (
	byGroup basis = iota
	noGroup
	noFile
	wildcardIgnored
	robotsIgnored
)

// A Verdict says whether an agent may fetch a URL, and why.
type Verdict struct {
	Allowed bool
	// Line is the number of the line that decided, or 0 if no rule did.
	Line int

	rules *Rules
	// pattern is the value of the rule that decided, or "".
	pattern string
	// exempt is set for /robots.txt itself.
	exempt bool
}

// Check judges an absolute URL, or a path with its query. It takes the path as it would be sent:
// it does not resolve dot segments. It allocates nothing, unless a URL has a query but no path.
func (r *Rules) Check(url string) Verdict {
	path := pathOf(url)
	if path == "/robots.txt" && r.agent.Dialect != Google {
		return Verdict{Allowed: true, rules: r, exempt: true}
	}
	if rule, ok := r.index.Match(path); ok {
		return Verdict{Allowed: rule.Key == robotstxt.Allow, Line: rule.Number, rules: r, pattern: rule.Value}
	}
	return Verdict{Allowed: true, rules: r}
}

func pathOf(url string) string {
	url, _, _ = strings.Cut(url, "#")
	if strings.HasPrefix(url, "/") {
		return url
	}
	if i := strings.IndexAny(url, "/?;"); i > 0 && strings.HasPrefix(url[i-1:], "://") {
		url = url[i+2:]
	}
	for i := range len(url) {
		switch url[i] {
		case '/':
			return url[i:]
		case '?', ';':
			return "/" + url[i:]
		}
	}
	return "/"
}

// Delay returns the gap between requests that the file asks of the agent by Crawl-delay or Request-rate, or zero.
// An agent that no group names gets that of "*", even if it ignores that group's rules.
func (r *Rules) Delay() time.Duration { return r.delay }

func (r *Rules) readDelay(pick func(...robotstxt.Key) []robotstxt.Line, loose []robotstxt.Line) {
	lines := pick(robotstxt.CrawlDelay, robotstxt.RequestRate)
	if lines == nil {
		// A delay above every group was plainly meant for all.
		lines = loose
	}
	for _, line := range lines {
		r.delay = max(r.delay, robotstxt.Delay(line))
	}
}

// Sitemaps returns the sitemaps that the file names, as they are written.
func (r *Rules) Sitemaps() []string { return slices.Clone(r.sitemaps) }

func (r *Rules) readSitemaps(lines []robotstxt.Line) {
	for _, line := range lines {
		if line.Value != "" {
			r.sitemaps = append(r.sitemaps, strings.Clone(line.Value))
		}
	}
}

// Agent returns the name of the bot that the verdict is for.
func (v Verdict) Agent() string {
	if v.rules == nil {
		return ""
	}
	return v.rules.agent.Name
}

// Group returns the User-agent whose group binds the bot, or "" if none does.
func (v Verdict) Group() string {
	if v.rules == nil {
		return ""
	}
	return v.rules.group
}

// Rule returns the rule that decided, such as "Disallow: /private/", or "" if none did.
// It is the site's own text, and may hold any bytes.
func (v Verdict) Rule() string {
	switch {
	case v.pattern == "":
		return ""
	case v.Allowed:
		return "Allow: " + v.pattern
	}
	return "Disallow: " + v.pattern
}

// Reason explains the verdict in a clause that can follow "because".
func (v Verdict) Reason() string {
	if v.rules == nil {
		return "no rules were read"
	}
	name := v.Agent()
	if name == "*" {
		name = "such a bot"
	}
	switch {
	case v.pattern != "":
		return fmt.Sprintf(`line %d of robots.txt says "%s" in the group for %s`, v.Line, v.Rule(), v.Group())
	case v.exempt:
		return "robots.txt itself may always be fetched"
	}
	switch v.rules.basis {
	case noFile:
		return v.rules.absence
	case noGroup:
		return "no group of robots.txt applies to " + name
	case wildcardIgnored:
		return name + " ignores the group for * and no group names it"
	case robotsIgnored:
		return "the real " + name + " does not obey robots.txt"
	}
	return "no rule in the group for " + v.Group() + " matches"
}

// String returns the verdict as a sentence without its subject.
func (v Verdict) String() string {
	word, name := "blocked", v.Agent()
	if v.Allowed {
		word = "allowed"
	}
	if name == "*" {
		name = "any bot that the file does not name"
	}
	return word + " for " + name + ": " + v.Reason()
}
