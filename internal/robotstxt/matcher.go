package robotstxt

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// A Matcher finds the pattern that decides a path. It is immutable.
//
// Its nodes are the patterns' literal prefixes in sorted order. Every prefix of a path is an ancestor
// of the last node that sorts at or before the path, so one binary search finds all the candidates.
type Matcher struct {
	dialect Dialect
	nodes   []node
}

type node struct {
	prefix   string
	patterns []*Pattern // strongest first
	parent   int        // the longest other node that is a prefix of this one, or -1
}

// NewMatcher indexes patterns, and keeps them.
func NewMatcher(patterns []Pattern, d Dialect) *Matcher {
	sorted := make([]*Pattern, len(patterns))
	for i := range patterns {
		sorted[i] = &patterns[i]
	}
	slices.SortFunc(sorted, func(a, b *Pattern) int {
		if order := strings.Compare(a.Prefix, b.Prefix); order != 0 {
			return order
		}
		if a.Beats(b) {
			return -1
		}
		return 1
	})
	m := &Matcher{dialect: d, nodes: make([]node, 0, len(sorted))}
	for len(sorted) > 0 {
		prefix, n := sorted[0].Prefix, 1
		for n < len(sorted) && sorted[n].Prefix == prefix {
			n++
		}
		m.nodes = append(m.nodes, node{prefix, sorted[:n], m.ancestor(len(m.nodes)-1, prefix)})
		sorted = sorted[n:]
	}
	return m
}

// ancestor returns the first node from i upwards that is a prefix of path, or -1.
func (m *Matcher) ancestor(i int, path string) int {
	for i >= 0 && !strings.HasPrefix(path, m.nodes[i].prefix) {
		i = m.nodes[i].parent
	}
	return i
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Match returns the pattern that decides a path and query, or nil. It allocates nothing.
func (m *Matcher) Match(path string) *Pattern {
	if len(m.nodes) == 0 {
		return nil
	}
	if IsCanonical(path) {
		return m.matchCanonical(path)
	}
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = AppendCanonical((*buffer)[:0], path, m.dialect)
	// The string does not outlive the call.
	return m.matchCanonical(unsafe.String(unsafe.SliceData(*buffer), len(*buffer)))
}

// All yields every pattern that matches a canonical path.
func (m *Matcher) All(path string) iter.Seq[*Pattern] {
	return func(yield func(*Pattern) bool) {
		for i := m.deepest(path); i >= 0; i = m.nodes[i].parent {
			for _, p := range m.nodes[i].patterns {
				if p.Matches(path) && !yield(p) {
					return
				}
			}
		}
	}
}

// deepest returns the longest node that is a prefix of path, or -1.
func (m *Matcher) deepest(path string) int {
	low, high := 0, len(m.nodes)
	for low < high {
		if middle := int(uint(low+high) >> 1); m.nodes[middle].prefix <= path {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return m.ancestor(low-1, path)
}

func (m *Matcher) matchCanonical(path string) (best *Pattern) {
	for i := m.deepest(path); i >= 0; i = m.nodes[i].parent {
		for _, p := range m.nodes[i].patterns {
			if best != nil && !p.Beats(best) {
				break
			}
			if p.Matches(path) {
				best = p
				break
			}
		}
	}
	return best
}
