package robots

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
)

// An Agent is a bot, and how it reads a site's wishes. Agent{Name: "mybot"} is a complete one.
type Agent struct {
	// Name is the bot's product token. "*" stands for any bot that a file does not name.
	Name string `json:"name"`
	// Operator runs the bot. It is empty unless the bot is one of [Agents].
	Operator string `json:"operator"`
	// Purpose is one of [Purposes].
	Purpose string `json:"purpose"`
	// UserAgent is the header that a known bot sends. It is empty for a name that exists only in robots.txt.
	UserAgent string `json:"user_agent"`
	// Tokens are the groups that the bot looks for; it takes the first that a file has. Empty means Name.
	Tokens []string `json:"tokens"`
	// Dialect is how the bot reads robots.txt. Empty means RFC.
	Dialect Dialect `json:"dialect"`
	// IgnoresWildcard is set if only a group that names the bot binds it.
	IgnoresWildcard bool `json:"ignores_wildcard"`
	// IgnoresRobots is set if the real bot does not obey robots.txt.
	IgnoresRobots bool `json:"ignores_robots"`
	// CrawlDelay is what the operator says of Crawl-delay: "kept", "ignored", or "" for nothing.
	CrawlDelay string `json:"crawl_delay,omitempty"`
	// MetaNames are the robots meta tags that a known bot reads. Any other reads "robots" and its Name.
	MetaNames []string `json:"meta_names,omitempty"`
	// NoArchiveStopsTraining is set if the operator reads a page's noarchive as a refusal of AI training.
	NoArchiveStopsTraining bool `json:"noarchive_stops_training,omitempty"`
	// Domains are the endings of the reverse DNS names of the real bot's addresses.
	Domains []string `json:"domains,omitempty"`
	// Source is the page that describes the bot.
	Source string `json:"source,omitempty"`
	// Unconfirmed is set if some of these facts are not from the operator.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
}

//go:embed agents.json
var agentsJSON []byte

var known = sync.OnceValue(func() (agents []Agent) {
	if err := json.Unmarshal(agentsJSON, &agents); err != nil {
		panic(err)
	}
	return agents
})

// Agents returns the known bots.
func Agents() []Agent {
	agents := make([]Agent, len(known()))
	for i, a := range known() {
		agents[i] = a.clone()
	}
	return agents
}

// Purposes returns the values that a known bot's Purpose can have.
func Purposes() []string {
	return []string{"search", "ai-training", "ai-search", "user-fetch", "ads", "seo", "preview", "archive"}
}

// AgentsFor returns the known bots that have one of the [Purposes], in any letter case.
func AgentsFor(purpose string) []Agent {
	return slices.DeleteFunc(Agents(), func(a Agent) bool { return !strings.EqualFold(a.Purpose, purpose) })
}

func (a Agent) clone() Agent {
	a.Tokens, a.MetaNames, a.Domains = slices.Clone(a.Tokens), slices.Clone(a.MetaNames), slices.Clone(a.Domains)
	return a
}

// NewAgent returns the known bot of that name, in any letter case and with or without a version,
// or else a bot of the caller's own. It fails if no robots.txt could name such a bot.
func NewAgent(name string) (Agent, error) {
	token, _, _ := strings.Cut(strings.TrimSpace(name), "/")
	if token == "" || robotstxt.Token(token, robotstxt.RFC) != token {
		return Agent{}, fmt.Errorf("the agent %q is not a name that robots.txt can use: "+
			"give one word of letters, digits, '-', '_' and '.', such as mybot or Googlebot", name)
	}
	if strings.HasPrefix(strings.ToLower(strings.TrimSpace(name)), "mozilla/") {
		return Agent{}, fmt.Errorf("the agent %q is a User-Agent header: give the bot's name alone, such as mybot or Googlebot", name)
	}
	for _, a := range known() {
		if strings.EqualFold(a.Name, token) {
			return a.clone(), nil
		}
	}
	return Agent{Name: token, Dialect: RFC}, nil
}

// Known reports whether the bot is one of [Agents].
func (a Agent) Known() bool { return a.Operator != "" }

// Resembles returns the known bot that an unknown name probably misspells, or names by its operator or product, or "".
func (a Agent) Resembles() string {
	if a.Known() {
		return ""
	}
	name := strings.ToLower(a.Name)
	if name == "adsense" {
		return "Mediapartners-Google"
	}
	nearest, least := "", min(2, len(name)/4)+1
	for _, k := range known() {
		other := strings.ToLower(k.Name)
		distance := levenshtein.ComputeDistance(name, other)
		if len(name) >= 4 && (strings.HasPrefix(other, name+"-") || other == name+"bot" || strings.EqualFold(name, k.Operator)) {
			distance = 1
		}
		if distance < least {
			nearest, least = k.Name, distance
		}
	}
	return nearest
}

// Polite returns the agent as mannerbot fetches under its name. A borrowed name is never an off switch:
// a bot that ignores robots.txt takes its own group, then "*", and every bot obeys the general meta tags.
func (a Agent) Polite() Agent {
	if a.IgnoresRobots {
		a.IgnoresRobots, a.IgnoresWildcard = false, false
	}
	a.MetaNames = slices.Concat([]string{generalName, strings.ToLower(a.Name)}, a.MetaNames)
	return a
}

func (a Agent) tokens() []string {
	if len(a.Tokens) == 0 {
		return []string{a.Name}
	}
	return a.Tokens
}

// reads reports whether a meta tag of that name speaks to the bot.
func (a Agent) reads(name string) bool {
	if !a.Known() && (strings.EqualFold(name, generalName) || strings.EqualFold(name, a.Name)) {
		return true
	}
	return slices.ContainsFunc(a.MetaNames, func(own string) bool { return strings.EqualFold(own, name) })
}
