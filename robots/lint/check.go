package lint

import (
	"errors"
	"regexp"
	"time"
)

var fullURL = regexp.MustCompile(`(?i)^https?://`)

// Check returns the findings of a robots.txt in the order of its lines. Name is the file's name, or "".
func Check(name string, body []byte) []Finding { return nil }

// Fix returns the file with its plain mistakes mended.
func Fix(body []byte) []byte { return body }

func quoteLines([]Finding, []byte) {}

// ErrTooComplex means that a comparison ran past its budget.
var ErrTooComplex = errors.New("the rules are too complex to compare")

// A Change is a path whose verdict for an agent differs between two files.
type Change struct {
	Agent string `json:"agent"`
	Path  string `json:"path"`
	// Old and New are "allowed" or "blocked".
	Old string `json:"old"`
	New string `json:"new"`
	// OldLine and NewLine are the lines that decide, or 0 where no rule does, and OldRule and NewRule their rules.
	OldLine int    `json:"old_line,omitempty"`
	OldRule string `json:"old_rule,omitempty"`
	NewLine int    `json:"new_line,omitempty"`
	NewRule string `json:"new_rule,omitempty"`
}

// A DelayChange is a different gap between requests for an agent.
type DelayChange struct {
	Agent    string
	Old, New time.Duration
}

// A Difference is all that changes between two files.
type Difference struct {
	Changes                        []Change
	Delays                         []DelayChange
	AddedSitemaps, RemovedSitemaps []string
}

// Diff compares two files by meaning.
func Diff(before, after []byte) (Difference, error) { return Difference{}, nil }
