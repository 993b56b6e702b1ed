// Package lint finds the mistakes in a robots.txt, writes its rules, and compares files by meaning. It opens no file and sends no request.
//
// [Check] gives a file's findings, [Expect] holds it to a list of verdicts, and [Fix] mends its plain mistakes.
// [WritePolicy] blocks or allows bots in it, and [Diff] compares two. A [Printer] words the results.
// All text in the results may quote the file, and so may hold any bytes.
package lint

import (
	"fmt"
	"slices"
	"strings"
)

// A Level is the weight of a finding.
type Level string

const (
	// Error means that a file or site does not do what its owner plainly meant.
	Error Level = "error"
	// Warning means a probable mistake.
	Warning Level = "warning"
	// Note means something worth knowing.
	Note Level = "note"
)

var levels = []Level{Note, Warning, Error}

// ParseLevel returns the level of that name, in any letter case.
func ParseLevel(name string) (Level, error) {
	if level := Level(strings.ToLower(name)); slices.Contains(levels, level) {
		return level, nil
	}
	return "", fmt.Errorf("%q is not a level: give error, warning or note", name)
}

// Compare returns a negative number if l weighs less than other, zero if the same, and a positive one if more.
func (l Level) Compare(other Level) int {
	return slices.Index(levels, l) - slices.Index(levels, other)
}

// IDs returns the ids of all the findings that this package gives.
func IDs() []string {
	return []string{
		"bad-agent-name", "bad-crawl-delay", "bad-encoding", "blocks-ads-crawler", "blocks-everything", "dialects-disagree",
		"directives-on-one-line", "expectation-failed", "fragment-in-rule", "full-url-in-rule", "group-drops-wildcard-rules",
		"groups-run-together", "html-not-robots", "invisible-character", "missing-colon", "misspelt-agent", "misspelt-directive",
		"no-leading-slash", "over-size-limit", "regex-in-rule", "relative-sitemap", "robots-bad-redirect", "robots-refused",
		"robots-wrong-name", "rule-before-agent", "several-paths-in-rule", "shadowed-rule", "stray-character", "too-complex",
		"unknown-directive", "unsupported-noindex", "wrong-agent-name",
	}
}

// A Finding is one mistake, or one thing worth knowing.
type Finding struct {
	// ID names the kind of finding, such as "no-leading-slash".
	ID      string `json:"id"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
	// Fix says what to do. Any lines after its first are text to put in the file.
	Fix string `json:"fix"`
	// Line is the number of the line of robots.txt at fault, or 0, and Text is that line.
	Line int    `json:"line,omitempty"`
	Text string `json:"text,omitempty"`
	// Lines is set if a note stands for several lines. It holds them all, beginning with Line.
	Lines []int `json:"lines,omitempty"`
	// URLs are examples that show the effect. Those from [Check] are paths.
	URLs []string `json:"urls,omitempty"`
	// Agents are the bots affected. "*" is any bot that the file does not name.
	Agents []string `json:"agents,omitempty"`
}
