package gate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/robots"
)

// unnamedCollector is the name of a collector whose User-Agent names no bot.
const unnamedCollector = "colly"

var (
	// asides are the addresses in a User-Agent, whose words name no bot.
	asides   = regexp.MustCompile(`\+?https?://[^\s;)]+|[^\s;(]+@[^\s;)]+`)
	products = regexp.MustCompile(`[A-Za-z][\w.-]*`)
	botLike  = regexp.MustCompile(`(?i)bot|crawler|spider`)
)

// Identify returns the name and the User-Agent of a bot that sends a header. A known bot brings its own.
func Identify(userAgent string) (name, header string) {
	name = nameIn(userAgent)
	agent, err := robots.NewAgent(name)
	if err != nil {
		return unnamedCollector, userAgent
	} else if agent.Known() {
		return name, ""
	}
	return name, userAgent
}

// nameIn returns the first word of a User-Agent, or, if that is a browser's, the word that names a bot.
func nameIn(userAgent string) string {
	for _, known := range robots.Agents() {
		if known.UserAgent == userAgent {
			return known.Name
		}
	}
	words := products.FindAllString(asides.ReplaceAllString(userAgent, ""), -1)
	if len(words) > 0 && !strings.EqualFold(words[0], "Mozilla") {
		return words[0]
	}
	if i := slices.Index(words, "compatible"); i >= 0 && i+1 < len(words) && words[i+1] != "MSIE" {
		return words[i+1]
	}
	for _, word := range words {
		if agent, _ := robots.NewAgent(word); agent.Known() || botLike.MatchString(word) {
			return word
		}
	}
	return unnamedCollector
}
