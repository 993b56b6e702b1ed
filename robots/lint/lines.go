package lint

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
)

// A line is a directive and what the checks need to know of its place.
type line struct {
	directive
	file       *file
	number     int
	inGroup    bool // a User-agent line came before
	googleOnly bool // the User-agent lines right above it all name Google's bots
}

// lineChecks go from cause to effect. A line gets the first finding only.
var lineChecks = []func(line) *Finding{
	invisibleCharacter, directivesOnOneLine, misspeltDirective, missingColon, unsupportedNoindex, unknownDirective,
	ruleBeforeAgent, wrongAgentName, badAgentName, misspeltAgent, faultyPath, badCrawlDelay, relativeSitemap,
}

func checkLines(f *file) []Finding {
	var findings []Finding
	googleOnly, inGroup := linesForGoogle(f), false
	for number, raw := range robotstxt.RawLines(f.text) {
		l := line{readDirective(raw), f, number, inGroup, googleOnly[number]}
		// A User-agent line that needs mending is one fault, not one for each rule below it.
		inGroup = inGroup || slices.ContainsFunc(mend(strings.ReplaceAll(raw, "\x00", ""), true), namesAgent)
		if l.code() == "" || badBytes(raw) {
			continue
		}
		for _, check := range lineChecks {
			if finding := check(l); finding != nil {
				finding.Line = number
				findings = append(findings, *finding)
				break
			}
		}
	}
	return findings
}

func namesAgent(line string) bool { return readDirective(line).key == userAgent }

func linesForGoogle(f *file) map[int]bool {
	lines := map[int]bool{}
	var run *robotstxt.Line
	var onlyGoogle bool
	for _, group := range f.views[robotstxt.RFC].Groups {
		for _, extra := range group.Extras {
			if run != &extra.Under[0] {
				run = &extra.Under[0]
				onlyGoogle = !slices.ContainsFunc(extra.Under, func(l robotstxt.Line) bool {
					agent, _ := agentOf(l)
					return agent.Operator != "Google"
				})
			}
			lines[extra.Number] = onlyGoogle
		}
	}
	return lines
}

func found(id string, level Level, message, fix string) *Finding {
	return &Finding{ID: id, Level: level, Message: message, Fix: fix}
}

// rewrite offers the line as [Fix] would mend it.
func (l line) rewrite() string { return offer("Write", mend(l.code(), true)) }

// mostOffered is how many lines a fix spells out.
const mostOffered = 20

// offer puts lines to type below the advice, where they are easy to copy.
func offer(advice string, lines []string) string {
	advice += ":"
	for i, text := range lines {
		if i == mostOffered {
			return advice + fmt.Sprintf("\n# and %d more", len(lines)-i)
		}
		advice += "\n" + clip(strings.TrimSpace(text))
	}
	return advice
}

func invisibleCharacter(l line) *Finding {
	code := l.indent + l.code()
	for i, r := range code {
		if name, _ := lookalike(r); name != "" {
			fix := l.rewrite()
			if strings.TrimSpace(retype(code)) == "" {
				fix = "Delete it."
			}
			return found("invisible-character", Warning,
				fmt.Sprintf("Column %d holds %s (%U), which crawlers take literally.", utf8.RuneCountInString(code[:i])+1, name, r), fix)
		}
	}
	return nil
}

func directivesOnOneLine(l line) *Finding {
	if len(l.split()) == 1 {
		return nil
	}
	return found("directives-on-one-line", Error,
		"Crawlers read one directive a line, so they take the rest of this one for the value of the first.", l.rewrite())
}

// googleReads reports whether Google's parser takes the line as it was meant.
func (l line) googleReads() bool {
	read := robotstxt.ReadLine(0, l.code(), robotstxt.Google)
	supported := slices.Contains([]string{userAgent, disallow, allow, sitemap}, l.key)
	return supported && read.Key == robotstxt.KeyOf(l.key) && read.Value == l.value
}

func misspeltDirective(l line) *Finding {
	if !l.misspelt() {
		return nil
	}
	effect := "Google does not forgive this typo, and skips the line."
	if l.googleReads() {
		effect = "Google forgives this typo, but other crawlers may skip the line."
	}
	return found("misspelt-directive", Warning, fmt.Sprintf(`"%s" is a misspelling of %s. %s`, clip(l.name), l.key, effect), l.rewrite())
}

func missingColon(l line) *Finding {
	if l.key == "" || l.hasColon() {
		return nil
	}
	effect := "Crawlers skip or misread the line."
	if l.googleReads() {
		effect = "Google accepts that, but strict crawlers skip the line."
	}
	return found("missing-colon", Warning, fmt.Sprintf("There is no colon after %s. %s", l.name, effect), l.rewrite())
}

func unsupportedNoindex(l line) *Finding {
	if l.key != noindex && l.key != nofollow {
		return nil
	}
	word := strings.ToLower(l.key)
	return found("unsupported-noindex", Warning, l.key+" is no part of robots.txt, and Google has ignored it since 2019.",
		fmt.Sprintf(`Put <meta name="robots" content="%s"> in the pages, or send X-Robots-Tag: %[1]s, and leave them open to crawlers.`,
			word))
}

var barePath = regexp.MustCompile(`^/\*?[\w.][^ \t]*$`)

func unknownDirective(l line) *Finding {
	if l.key != "" {
		return nil
	}
	if barePath.MatchString(l.code()) {
		return found("unknown-directive", Warning, "A path on a line of its own is no rule, and closes nothing.",
			offer("To close it, write", []string{"Disallow: " + l.code()}))
	}
	return found("unknown-directive", Note, "This line is no directive that crawlers are known to read.",
		"Delete it, or start it with # to make it a comment.")
}

func ruleBeforeAgent(l line) *Finding {
	if !l.isRule() || l.inGroup {
		return nil
	}
	fix := "Name its bot in a User-agent line. If it is for every bot, search engines too, put this line above it:\nUser-agent: *"
	if l.key == disallow && l.value != "" && isWholeSite(l.value) {
		fix = `Delete it, or name its bot in a User-agent line above it. Under "User-agent: *" it would take the site out of search.`
	}
	return found("rule-before-agent", Error, "This rule comes before any User-agent line, so it binds nobody.", fix)
}

var (
	plainNumber = regexp.MustCompile(`^\+?(?:\d+\.?\d*|\.\d+)$`)
	absoluteURL = regexp.MustCompile(`^(?i)[a-z][a-z0-9+.-]*://[^/?\s]`)
)

func badCrawlDelay(l line) *Finding {
	if l.key != crawlDelay {
		return nil
	}
	const id, fewSeconds = "bad-crawl-delay", "Give a small number of seconds, such as Crawl-delay: 5"
	seconds, _ := strconv.ParseFloat(l.value, 64)
	switch {
	case !plainNumber.MatchString(l.value):
		return found(id, Warning, "The delay is not a number of seconds, zero or more, so crawlers may ignore it.", fewSeconds)
	case l.googleOnly:
		return found(id, Note, "This delay is only for Google, which ignores Crawl-delay.",
			"Remove it. To slow Google down, answer 429 or 503 for a while.")
	case seconds > 30:
		return found(id, Note,
			fmt.Sprintf("A crawler that keeps this delay can fetch at most %s a day.", plural(max(1, int(24*60*60/seconds)), "page")),
			fewSeconds)
	}
	return nil
}

func relativeSitemap(l line) *Finding {
	const id = "relative-sitemap"
	switch {
	case l.key != sitemap || absoluteURL.MatchString(l.value):
		return nil
	case l.value == "":
		return found(id, Note, "This line names no sitemap.", "Give the sitemap's full URL, or delete the line.")
	}
	example := "https://example.com/sitemap.xml"
	if host, _, hasPath := strings.Cut(strings.TrimPrefix(l.value, "//"), "/"); hasPath && strings.Contains(strings.Trim(host, "."), ".") {
		example = "https://" + clip(strings.TrimPrefix(l.value, "//"))
	} else if !strings.Contains(l.value, ":") {
		example = "https://example.com" + clip(mendPath(l.value))
	}
	return found(id, Error, "A sitemap must be given as a full URL, with scheme and host. Crawlers may skip this one.",
		"Give its full URL, in the form Sitemap: "+example)
}
