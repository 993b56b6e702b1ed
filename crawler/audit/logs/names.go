package logs

import (
	"regexp"
	"strings"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
	"github.com/mannerbot/mannerbot/robots"
)

// longestName is the length past which a word is not taken for a bot's name.
const longestName = 64

var (
	// word also matches URLs and mail addresses whole, so that their parts do not count as names.
	word        = regexp.MustCompile(`[\w.+-]*(?:://|@)[^\s;)]*|[\w.-]+`)
	botLike     = regexp.MustCompile(`^[\w.-]*(?:bot|spider|crawler)(?:[_-][\w.-]*)?$`)
	browserWord = regexp.MustCompile(`^(?:mozilla|compatible|msie|windows|linux|android|mobile|version|` +
		`applewebkit|gecko|chrome|safari|firefox|opera|edg|edge|cubot.*)$`)
)

// names holds the bots that are known, or that a file names, by their names in lower case.
type names map[string]string

func namesIn(body []byte) names {
	n := names{}
	for _, group := range robotstxt.Parse(robotstxt.Text(body, robotstxt.RFC), robotstxt.RFC).Groups {
		for _, line := range group.Agents {
			// The first word of "Web Downloader" is too common to tell a bot by.
			if name, _, _ := strings.Cut(line.Value, "/"); name == robotstxt.Token(name, robotstxt.RFC) {
				n[strings.ToLower(name)] = name
			}
		}
	}
	for _, agent := range robots.Agents() {
		n[strings.ToLower(agent.Name)] = agent.Name
	}
	return n
}

// botIn returns the first word of a User-Agent header that is a listed name or sounds like a bot's, or "".
func (n names) botIn(userAgent string) (name string, listed bool) {
	for _, w := range word.FindAllString(userAgent, -1) {
		lower := strings.ToLower(w)
		switch {
		case len(w) > longestName || browserWord.MatchString(lower):
		case n[lower] != "":
			return n[lower], true
		case botLike.MatchString(lower):
			return strings.Clone(w), false
		}
	}
	return "", false
}
