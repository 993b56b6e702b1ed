package logs

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
	"github.com/mannerbot/mannerbot/robots"
)

// noName stands for the clients that send no User-Agent.
const noName = "-"

// longestName is the length past which a word is not taken for a bot's name.
const longestName = 64

var (
	// word also matches URLs and mail addresses whole, so that their parts do not count as names.
	word        = regexp.MustCompile(`[\w.+-]*(?:://|@)[^\s;)]*|[\w.-]+`)
	botLike     = regexp.MustCompile(`^[\w.-]*(?:bot|spider|crawler)(?:[_-][\w.-]*)?$`)
	browserWord = regexp.MustCompile(`^(?:mozilla|compatible|msie|windows|linux|android|mobile|version|` +
		`applewebkit|gecko|chrome|safari|firefox|opera|edg|edge|cubot.*)$`)

	browserStart  = regexp.MustCompile(`^(?i)(?:mozilla|opera|lynx|e?links|w3m|dillo|netsurf|ucweb)\b`)
	browserEngine = regexp.MustCompile(`(?i)firefox|chrome|safari|^(?:opera|lynx|e?links|w3m|dillo|netsurf|ucweb)`)
	oldBrowser    = regexp.MustCompile(`^(?i)(?:msie|konqueror|icab|opera)$`)
	// notABrowser finds a client that begins as browsers do: one that a program drives, is "compatible", or gives its own address.
	notABrowser = regexp.MustCompile(`(?i)\b(HeadlessChrome|PhantomJS|Chrome-Lighthouse|jsdom|WindowsPowerShell|PowerShell|zgrab)\b|` +
		`\bcompatible; *([a-z][\w.-]*)(?:[^:\w.-]|$)|\b([a-z][\w.-]*)(?:/[\w.]+)?[ ;(]+\+?https?://`)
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

// botIn returns the name of the client that sent a User-Agent header, or "" for a browser.
// That is the first word that is a listed name or sounds like a bot's, or else the client's own product.
func (n names) botIn(userAgent string) (name string, listed bool) {
	words := word.FindAllString(userAgent, -1)
	for i, w := range words {
		lower := strings.ToLower(w)
		switch {
		case len(w) > longestName || browserWord.MatchString(lower):
		case i > 0 && strings.EqualFold(words[i-1], "like"):
			// Feed readers and link previews say whom they resemble.
		case n[lower] != "":
			return n[lower], true
		case botLike.MatchString(lower):
			return strings.Clone(w), false
		}
	}
	name = productIn(userAgent, words)
	return strings.Clone(name[:min(len(name), longestName)]), false
}

// productIn names a client that is no browser, and does not call itself a bot.
func productIn(userAgent string, words []string) string {
	if words == nil || words[0] == "-" {
		return noName
	}
	if !browserStart.MatchString(userAgent) {
		return words[0]
	}
	if match := notABrowser.FindStringSubmatch(userAgent); match != nil {
		if name := cmp.Or(match[1:]...); !oldBrowser.MatchString(name) {
			return name
		}
	}
	// Every browser says more of itself than this.
	if !strings.Contains(userAgent, "(") && !browserEngine.MatchString(userAgent) {
		return words[0]
	}
	return ""
}
