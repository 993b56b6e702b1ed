package robotstxt

import "iter"

// A Matcher is an [Index] that keeps its patterns, for callers that reason about them. It is immutable.
type Matcher struct {
	index    *Index
	patterns []*Pattern // one for each entry
}

// NewMatcher indexes patterns, and keeps them.
func NewMatcher(patterns []Pattern, d Dialect) *Matcher {
	sorted := inIndexOrder(patterns)
	return &Matcher{newIndex(sorted, d), sorted}
}

// Match returns the pattern that decides a path and query, or nil. It allocates nothing.
func (m *Matcher) Match(path string) *Pattern {
	_, i := m.index.find(path)
	if i < 0 {
		return nil
	}
	return m.patterns[i]
}

// All yields every pattern that matches a canonical path.
func (m *Matcher) All(path string) iter.Seq[*Pattern] {
	return func(yield func(*Pattern) bool) {
		for i := range m.index.all(path) {
			if !yield(m.patterns[i]) {
				return
			}
		}
	}
}
