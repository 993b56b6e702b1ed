// Package robots says what a site permits a bot to do, and why. It does no I/O.
//
// [Parse] reads a robots.txt, [File.For] picks an agent's [Rules], and [Rules.Check] gives a [Verdict].
// [Agent.Directives] reads what a page says about itself, and [Rules.Usage] what a site says about AI use.
// [Download] knows what each answer to a request for robots.txt means, and [Cache] keeps the outcome.
package robots

import (
	"bytes"
	"slices"
	"sync"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
)

// MaxSize is how many bytes of a robots.txt count.
const MaxSize = robotstxt.MaxSize

// A Dialect is a way to read robots.txt.
type Dialect string

const (
	// RFC is RFC 9309 read generously, so that a rule which the owner plainly meant holds.
	RFC Dialect = "rfc"
	// Google gives exactly the verdicts of Google's parser.
	Google Dialect = "google"
)

func (d Dialect) syntax() robotstxt.Dialect {
	if d == Google {
		return robotstxt.Google
	}
	return robotstxt.RFC
}

// A File is a robots.txt. It is immutable and safe for concurrent use.
type File struct {
	// Each dialect is parsed when it is first needed.
	readings [2]func() *robotstxt.File
}

// Parse reads a robots.txt. Any input is valid: what cannot be read is skipped.
func Parse(body []byte) *File {
	// One byte more shows that the file was cut.
	body = bytes.Clone(body[:min(len(body), MaxSize+1)])
	var f File
	for _, d := range []robotstxt.Dialect{robotstxt.RFC, robotstxt.Google} {
		f.readings[d] = sync.OnceValue(func() *robotstxt.File { return robotstxt.Parse(robotstxt.Text(body, d), d) })
	}
	return &f
}

// For returns the rules that bind an agent.
func (f *File) For(agent Agent) *Rules {
	d := agent.Dialect.syntax()
	file := f.readings[d]()
	token, groups := file.Select(append(slices.Clip(agent.tokens()), "*"), d)
	r := &Rules{agent: agent, basis: byGroup, group: token}
	r.readDelay(extras(groups, token, d), file.Loose)
	r.readSitemaps(file.Sitemaps)
	r.readUsage(extras(groups, token, d), file)
	switch {
	case agent.IgnoresRobots:
		r.basis, r.group, groups = robotsIgnored, "", nil
	case token == "*" && agent.IgnoresWildcard:
		r.basis, r.group, groups = wildcardIgnored, "", nil
	case token == "":
		r.basis = noGroup
	}
	r.index = robotstxt.NewIndex(robotstxt.Patterns(groups, d), d)
	return r
}

// extras returns a function that picks the lines of some keys that speak to a token: those that stand
// right under its name, or else those anywhere in its groups.
func extras(groups []*robotstxt.Group, token string, d robotstxt.Dialect) func(...robotstxt.Key) []robotstxt.Line {
	return func(keys ...robotstxt.Key) []robotstxt.Line {
		var own, shared []robotstxt.Line
		for _, group := range groups {
			var run *robotstxt.Line
			var named bool
			for _, extra := range group.Extras {
				if run != &extra.Under[0] {
					run, named = &extra.Under[0], robotstxt.Names(extra.Under, token, d)
				}
				if !slices.Contains(keys, extra.Key) {
					continue
				}
				shared = append(shared, extra.Line)
				if named {
					own = append(own, extra.Line)
				}
			}
		}
		if own != nil {
			return own
		}
		return shared
	}
}
