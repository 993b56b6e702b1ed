package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
	"github.com/mannerbot/mannerbot/robots"
)

// brands gives the bots that an owner means by the name of a company or a product.
var brands = map[string]string{
	"openai chatgpt chatgptbot openaibot": "GPTBot OAI-SearchBot ChatGPT-User",
	"anthropic anthropicbot claude":       "ClaudeBot Claude-SearchBot Claude-User",
	"gemini googlegemini bard googlebard": "Google-Extended",
	"google":                              "Googlebot",
	"adsense googleadsense":               "Mediapartners-Google",
	"bing microsoft copilot":              "Bingbot",
	"perplexity perplexityai":             "PerplexityBot Perplexity-User",
	"mistral mistralai":                   "MistralAI-Training MistralAI-Index MistralAI-User",
	"meta metaai":                         "Meta-ExternalAgent Meta-WebIndexer Meta-ExternalFetcher",
	"facebook":                            "facebookexternalhit Meta-ExternalAgent",
	"amazon":                              "Amazonbot Amzn-SearchBot Amzn-User",
	"apple":                               "Applebot",
	"appleintelligence":                   "Applebot-Extended",
	"commoncrawl":                         "CCBot",
	"bytedance":                           "Bytespider",
	"duckduckgo":                          "DuckDuckBot",
	"yahoo":                               "Slurp",
	"baidu":                               "Baiduspider",
	"ahrefs":                              "AhrefsBot",
	"semrush":                             "SemrushBot",
	"majestic":                            "MJ12bot",
	"twitter":                             "Twitterbot",
	"linkedin":                            "LinkedInBot",
}

// retired gives the successors of the bots that are gone.
var retired = map[string]string{"claudeweb": "ClaudeBot Claude-SearchBot Claude-User", "anthropicai": "ClaudeBot"}

func isRetired(name string) bool { return retired[bareName(name)] != "" }

// botsMeantBy returns the real bots behind a name that no bot answers to, or nil.
func botsMeantBy(name string) []string {
	name = bareName(name)
	bots := retired[name]
	for names, real := range brands {
		if strings.Contains(names, name) && slices.Contains(strings.Fields(names), name) {
			bots = real
		}
	}
	if bots == "" {
		return nil
	}
	return strings.Fields(bots)
}

func wrongAgentName(l line) *Finding {
	if l.key != userAgent {
		return nil
	}
	bots := botsMeantBy(l.value)
	if bots == nil || slices.ContainsFunc(bots, func(name string) bool {
		// A bot such as Bingbot also answers to an older name.
		agent := knownAgent(name).Polite()
		token := l.file.readBy(agent).tokenFor(agent)
		return token != "" && token != "*"
	}) {
		return nil
	}
	what := "a company or a product, not a bot"
	if isRetired(l.value) {
		what = "a retired name"
	}
	return &Finding{
		ID: "wrong-agent-name", Level: Warning, Agents: bots, Fix: l.file.fixForName(l.value, bots),
		Message: fmt.Sprintf("%s is %s, so these rules do not bind %s.", l.value, what, series(bots)),
	}
}

// fixForName words the edit that gives some bots the rules of a wrong name, on top of those that bind them now.
func (f *file) fixForName(name string, bots []string) string {
	const mostRules = 100
	if fix, known := f.fixes[bareName(name)]; known {
		return fix
	}
	r, token := f.views[robotstxt.RFC], tokenOf(robotstxt.Line{Value: name})
	var rules ruleList
	for _, i := range r.groups[token] {
		rules = append(rules, r.Groups[i].Rules...)
	}
	var all goals
	var err error
	for _, rule := range rules[:min(len(rules), mostRules)] {
		opens := rule.Key == robotstxt.Allow || rule.Value == ""
		for _, bot := range bots {
			if isPath(rule.Value) || rule.Value == "" && len(rules) == 1 {
				err = cmp.Or(err, all.add(goal{cmp.Or(rule.Value, "/"), opens, opens, byName}, knownAgent(bot)))
			}
		}
	}
	advice, unmet := advise([]byte(f.text), &all)
	fix := fmt.Sprintf("Give %s a group with these rules, and with those that bind them now.", series(bots))
	switch {
	case err != nil || unmet != nil || len(rules) > mostRules:
	case advice != "" && searchRisk(bots) != "" && slices.ContainsFunc(rules, closes):
		fix = searchRisk(bots) + " If that is meant, " + advice
	case advice != "":
		fix = capital(advice)
	default:
		fix = "These rules would change nothing for them. Delete this name, with its group if it has no other."
	}
	f.fixes[bareName(name)] = fix
	return fix
}

func closes(rule robotstxt.Line) bool { return rule.Key == robotstxt.Disallow && rule.Value != "" }

// searchRisk returns a sentence if a search engine's crawler is among some bots, or else "".
func searchRisk(bots []string) string {
	if i := slices.IndexFunc(bots, func(name string) bool { return knownAgent(name).Purpose == "search" }); i >= 0 {
		return fmt.Sprintf("What is closed to %s drops out of its search engine.", bots[i])
	}
	return ""
}

// wellKnownByBareName has the first spelling of each of [wellKnown].
var wellKnownByBareName = sync.OnceValue(func() map[string]string {
	names := map[string]string{}
	for _, name := range slices.Backward(wellKnown()) {
		names[bareName(name)] = name
	}
	return names
})

func isWellKnown(text string) bool { return wellKnownByBareName()[bareName(text)] != "" }

func badAgentName(l line) *Finding {
	token := robotstxt.Token(l.value, robotstxt.RFC)
	const id, oneToken = "bad-agent-name", "Give one bare name a line, such as User-agent: Googlebot, or * for all."
	if l.key == userAgent && strings.EqualFold(l.value, "all") {
		return found(id, Warning, "No crawler is called all.", "If the group is for every bot, search engines too, write:\nUser-agent: *")
	}
	if l.key != userAgent || token != "" && token == l.value {
		return nil
	}
	effect := fmt.Sprintf(`Google and most others read only "%s".`, clip(token))
	if token == "" {
		effect = "It names no crawler."
	}
	words := strings.Fields(l.value)
	switch {
	case l.value == "":
		return found(id, Warning, "The name is empty, so the line names no crawler.", oneToken)
	case strings.EqualFold(token, "Mozilla") && strings.Contains(l.value, "/") || strings.Contains(l.value, "("):
		return found(id, Warning, "This is a whole User-Agent header, not a bot's name. "+effect, oneToken)
	case isWellKnown(l.value):
		return found(id, Warning, "A name ends at a space. "+effect, "Write:\nUser-agent: "+wellKnownByBareName()[bareName(l.value)])
	case strings.Contains(l.value, ",") || len(words) > 1 && slices.ContainsFunc(words[1:], isWellKnown):
		if strings.Contains(l.value, ",") {
			words = strings.Split(l.value, ",")
		}
		var lines []string
		for _, name := range words {
			if name = strings.TrimSpace(name); name != "" {
				lines = append(lines, "User-agent: "+name)
			}
		}
		return found(id, Warning, "A User-agent line takes one name, not a list. "+effect, offer("Give one name a line", lines))
	case strings.Contains(l.value, "*"):
		return found(id, Warning, "A * is a wildcard here only when it stands alone. "+effect, oneToken)
	case token == "":
		return found(id, Warning, "A name is made of letters, hyphens and underscores. "+effect, oneToken)
	}
	// Lists of bad bots have dozens of these. A message without the name lets them become one note.
	return found(id, Note, "A name ends at a space, a version or a sign. Google and most others read only what stands before.", oneToken)
}

// wellKnown returns the names that the known bots answer to.
var wellKnown = sync.OnceValue(func() (names []string) {
	for _, agent := range robots.Agents() {
		names = append(append(names, agent.Name), agent.Tokens...)
	}
	return names
})

func misspeltAgent(l line) *Finding {
	if l.key != userAgent || slices.ContainsFunc(wellKnown(), func(name string) bool { return strings.EqualFold(name, l.value) }) {
		return nil
	}
	bare := bareName(l.value)
	for _, name := range wellKnown() {
		if gap := len(l.value) - len(name); gap < -2 || gap > 2 {
			continue
		}
		if bare == bareName(name) || levenshtein.ComputeDistance(strings.ToLower(l.value), strings.ToLower(name)) == 1 {
			return found("misspelt-agent", Note, fmt.Sprintf("%s is not a bot that mannerbot knows, but %s is.", l.value, name),
				"If you meant that one, write:\nUser-agent: "+name)
		}
	}
	return nil
}
