package lint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
)

// Check returns the findings of a robots.txt in the order of its lines. Name is the file's name or path, or "".
func Check(name string, body []byte) []Finding {
	findings := checkName(name)
	text := robotstxt.Text(body, robotstxt.RFC)
	switch {
	case robotstxt.IsHTML(body):
		findings = append(findings, Finding{
			ID: "html-not-robots", Level: Error, Line: 1,
			Message: "This is an HTML page, not a robots.txt.",
			Fix:     "Serve plain text at /robots.txt, or answer 404 if there is nothing to block.",
		})
	case isRTF(text):
		findings = append(findings,
			badEncoding(1, "The file is saved as rich text (RTF), whose markup crawlers take for part of the rules."))
	default:
		f := fileOf(body)
		if isUTF16(body) {
			// The other checks judge the file as it will be once it is saved properly.
			f = fileOf([]byte(text))
		}
		ofLines := onePerLine(slices.Concat(checkEncoding(body, text), checkSize(body, text), checkLines(f)))
		findings = slices.Concat(findings, ofLines, checkVerdicts(f))
	}
	findings = withoutSymptoms(findings)
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Line, b.Line) })
	findings = joinNotes(findings)
	quoteLines(findings, body)
	return findings
}

// ErrNotRobotsTxt is the error for a file of which [IsRobotsTxt] is false.
var ErrNotRobotsTxt = errors.New("no robots.txt, since most of its lines are no directives")

// IsRobotsTxt reports whether a file was meant as a robots.txt, however faulty. An empty one counts.
func IsRobotsTxt(body []byte) bool {
	text := strings.ReplaceAll(robotstxt.Text(body, robotstxt.RFC), "\x00", "")
	if robotstxt.IsHTML(body) || isRTF(text) || text == "" && len(body) > robotstxt.MaxSize {
		return false
	}
	directives, others := 0, 0
	for _, raw := range robotstxt.RawLines(text) {
		d := readDirective(retype(raw))
		switch {
		case d.key == userAgent && others == 0:
			return true
		case d.key != "":
			directives++
		case d.code() != "":
			others++
		}
	}
	return directives >= others
}

// onePerLine keeps the first finding of each line.
func onePerLine(findings []Finding) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Line, b.Line) })
	return slices.CompactFunc(findings, func(a, b Finding) bool { return a.Line == b.Line })
}

// withoutSymptoms drops a dispute over a space that does not belong in a path, whose fix would keep the real mistake.
func withoutSymptoms(findings []Finding) []Finding {
	mistyped := map[int]bool{}
	for _, f := range findings {
		if f.ID == "several-paths-in-rule" || f.ID == "stray-character" {
			mistyped[f.Line] = true
		}
	}
	return slices.DeleteFunc(findings, func(f Finding) bool { return f.ID == "dialects-disagree" && mistyped[f.Line] })
}

// longestQuote is how many bytes of a line a finding repeats.
const longestQuote = 1000

// quoteLines gives each finding the text of its line.
func quoteLines(findings []Finding, body []byte) {
	onLine := map[int][]*Finding{}
	for i := range findings {
		onLine[findings[i].Line] = append(onLine[findings[i].Line], &findings[i])
	}
	for number, line := range robotstxt.RawLines(decode(body)) {
		for _, finding := range onLine[number] {
			finding.Text = clip(line)
		}
	}
}

func clip(text string) string {
	if len(text) <= longestQuote {
		return text
	}
	return strings.ToValidUTF8(text[:longestQuote], "") + "…"
}

func checkName(name string) []Finding {
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	if name == "robots.txt" || !slices.Contains([]string{"robots.txt", "robot.txt", "robots.txt.txt"}, strings.ToLower(name)) {
		return nil
	}
	return []Finding{{
		ID: "robots-wrong-name", Level: Warning,
		Message: fmt.Sprintf("The file is named %s, but crawlers ask only for /robots.txt.", name),
		Fix:     "Rename it to robots.txt, in lower case, at the root of the site.",
	}}
}

// checkEncoding reports a file once, however many of its lines suffer.
func checkEncoding(body []byte, text string) []Finding {
	if isUTF16(body) {
		return []Finding{badEncoding(1, "The file is saved as UTF-16, in which Google finds no rules at all.")}
	}
	first, count := 0, 0
	message := "This line is not valid UTF-8, so it does not match the URLs that it seems to."
	for number, line := range robotstxt.RawLines(text) {
		if !badBytes(line) {
			continue
		}
		count++
		if count == 1 {
			first = number
			if strings.Contains(line, "\x00") {
				message = "This line holds a NUL byte, which hides the rest of it from crawlers."
			}
		}
	}
	if count == 0 {
		return nil
	}
	if count > 1 {
		message += fmt.Sprintf(" In all, %d lines have bad bytes.", count)
	}
	return []Finding{badEncoding(first, message)}
}

func badEncoding(line int, message string) Finding {
	return Finding{ID: "bad-encoding", Level: Error, Line: line, Message: message, Fix: "Save the file as plain text in UTF-8."}
}

// checkSize takes the whole file, and the lines of it that count.
func checkSize(body []byte, kept string) []Finding {
	if len(body) <= robotstxt.MaxSize {
		return nil
	}
	firstLost, rules := 1, 0
	for range robotstxt.RawLines(kept) {
		firstLost++
	}
	for number, raw := range robotstxt.RawLines(decode(body)) {
		key := robotstxt.ReadLine(number, raw, robotstxt.RFC).Key
		if number >= firstLost && (key == robotstxt.Allow || key == robotstxt.Disallow) {
			rules++
		}
	}
	lost := plural(rules, "rule")
	if len(body) == robotstxt.MaxSize+1 {
		// A download stops here, so the rest is not at hand.
		lost = "every rule there"
	}
	return []Finding{{
		ID: "over-size-limit", Level: Error, Line: firstLost,
		Message: fmt.Sprintf("Crawlers read only the first 500 KiB. All from line %d on is lost, and with it %s.", firstLost, lost),
		Fix:     "Merge rules into prefixes or wildcards, and put the important ones first.",
	}}
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
