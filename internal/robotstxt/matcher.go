package robotstxt

import (
	"iter"
	"strings"
)

// gramSize is the length of the pieces of text by which patterns with wildcards are looked up.
const gramSize = 4

// A Matcher judges many paths by many patterns, for callers that reason about those. It is immutable.
//
// An [Index] tries in turn all the patterns that share a prefix, and those with wildcards often share "/".
// A Matcher spends memory to avoid that. It files each under its rarest gram, a piece of text that every match must hold.
type Matcher struct {
	byGram  map[string][]*Pattern
	index   *Index     // of the others
	indexed []*Pattern // one for each entry of the index
	unfiled int        // how many of those have a wildcard all the same
}

// NewMatcher indexes patterns, and keeps them.
func NewMatcher(patterns []Pattern, d Dialect) *Matcher {
	uses := map[string]int{}
	for i := range patterns {
		for gram := range patterns[i].grams() {
			uses[gram]++
		}
	}
	m := &Matcher{byGram: map[string][]*Pattern{}}
	for _, p := range inIndexOrder(patterns) {
		rarest := ""
		for gram := range p.grams() {
			if rarest == "" || uses[gram] < uses[rarest] {
				rarest = gram
			}
		}
		if rarest != "" {
			m.byGram[rarest] = append(m.byGram[rarest], p)
			continue
		}
		m.indexed = append(m.indexed, p)
		if p.scans() {
			m.unfiled++
		}
	}
	m.index = newIndex(m.indexed, d)
	return m
}

// scans reports whether the pattern has text after a wildcard.
func (p *Pattern) scans() bool { return strings.Trim(p.Rest, Star) != "" }

// grams yields those of the pattern's literal text, or none if its prefix is all there is to match.
func (p *Pattern) grams() iter.Seq[string] {
	return func(yield func(string) bool) {
		if !p.scans() {
			return
		}
		for literal := range strings.SplitSeq(p.Prefix+p.Rest, Star) {
			for i := 0; i+gramSize <= len(literal); i++ {
				if !yield(literal[i : i+gramSize]) {
					return
				}
			}
		}
	}
}

// filed yields the lists of patterns whose gram is in a canonical path, each once.
func (m *Matcher) filed(path string) iter.Seq[[]*Pattern] {
	return func(yield func([]*Pattern) bool) {
		for i := 0; i+gramSize <= len(path); i++ {
			gram := path[i : i+gramSize]
			if list := m.byGram[gram]; list != nil && strings.Index(path, gram) == i && !yield(list) {
				return
			}
		}
	}
}

// Match returns the pattern that decides a path and query, or nil.
func (m *Matcher) Match(path string) (best *Pattern) {
	if !IsCanonical(path) {
		path = string(AppendCanonical(nil, path, m.index.dialect))
	}
	if _, i := m.index.findCanonical(path); i >= 0 {
		best = m.indexed[i]
	}
	for list := range m.filed(path) {
		for _, p := range list {
			if (best == nil || p.Beats(best)) && p.Matches(path) {
				best = p
			}
		}
	}
	return best
}

// All yields every pattern that matches a canonical path.
func (m *Matcher) All(path string) iter.Seq[*Pattern] {
	return func(yield func(*Pattern) bool) {
		for i := range m.index.all(path) {
			if !yield(m.indexed[i]) {
				return
			}
		}
		for list := range m.filed(path) {
			for _, p := range list {
				if p.Matches(path) && !yield(p) {
					return
				}
			}
		}
	}
}

// Scans returns how many patterns at most have to scan a canonical path.
func (m *Matcher) Scans(path string) int {
	count := m.unfiled
	for list := range m.filed(path) {
		count += len(list)
	}
	return count
}
