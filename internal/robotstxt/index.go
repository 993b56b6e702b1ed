package robotstxt

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// An Index finds the rule that decides a path. It is immutable, and keeps nothing of the file that it was made from.
//
// Its nodes are the patterns' literal prefixes in sorted order. Every prefix of a path is an ancestor
// of the last node that sorts at or before the path, so one binary search finds all the candidates.
// A crawl keeps an Index for each host, so all text is in one string, and nodes and entries hold offsets into it.
type Index struct {
	dialect Dialect
	text    string
	nodes   []node
	entries []entry // node by node, the strongest first
}

type node struct {
	start, end uint32 // of the prefix
	first      uint32 // its entries go from here to the first of the next node
	parent     int32  // the longest other node that is a prefix of this one, or -1
}

// An entry is a pattern without its prefix.
type entry struct {
	strength strength
	// The pattern's Rest goes from rest to value, and the rule as it is written from value to end.
	// The latter is left out where the prefix spells it.
	rest, value, end uint32
	anchored         bool
}

// NewIndex indexes patterns.
func NewIndex(patterns []Pattern, d Dialect) *Index { return newIndex(inIndexOrder(patterns), d) }

// inIndexOrder sorts by prefix, and then the strongest first.
func inIndexOrder(patterns []Pattern) []*Pattern {
	sorted := make([]*Pattern, len(patterns))
	for i := range patterns {
		sorted[i] = &patterns[i]
	}
	slices.SortFunc(sorted, func(a, b *Pattern) int {
		if order := strings.Compare(a.Prefix, b.Prefix); order != 0 {
			return order
		}
		return cmp.Compare(b.strength(), a.strength())
	})
	return sorted
}

// newIndex makes an entry of each pattern, in their order.
func newIndex(patterns []*Pattern, d Dialect) *Index {
	x := &Index{dialect: d, nodes: make([]node, 0, len(patterns)), entries: make([]entry, 0, len(patterns))}
	opensNode := func(i int) bool { return i == 0 || patterns[i].Prefix != patterns[i-1].Prefix }
	size := 0
	for i, p := range patterns {
		size += len(p.Rest) + len(p.spelling())
		if opensNode(i) {
			size += len(p.Prefix)
		}
	}
	var text strings.Builder
	text.Grow(size)
	write := func(piece string) (end uint32) {
		text.WriteString(piece)
		return uint32(text.Len())
	}
	for i, p := range patterns {
		if opensNode(i) {
			x.text = text.String()
			parent := x.ancestor(len(x.nodes)-1, p.Prefix)
			x.nodes = append(x.nodes, node{start: write(""), end: write(p.Prefix), first: uint32(i), parent: int32(parent)})
		}
		x.entries = append(x.entries, entry{p.strength(), write(""), write(p.Rest), write(p.spelling()), p.Anchored})
	}
	x.text = text.String()
	return x
}

// spelling returns the rule's value, unless that is the prefix.
func (p *Pattern) spelling() string {
	if p.Rule.Value == p.Prefix {
		return ""
	}
	return p.Rule.Value
}

// Size returns about how many bytes the index takes.
func (x *Index) Size() int {
	return len(x.text) + cap(x.nodes)*int(unsafe.Sizeof(node{})) + cap(x.entries)*int(unsafe.Sizeof(entry{}))
}

// Match returns the rule that decides a path and query, if one does. It allocates nothing.
func (x *Index) Match(path string) (rule Line, ok bool) {
	n, i := x.find(path)
	if i < 0 {
		return Line{}, false
	}
	e := &x.entries[i]
	return Line{Number: e.strength.line(), Key: e.strength.key(), Value: cmp.Or(x.text[e.value:e.end], x.prefix(n))}, true
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// find returns the node and the entry that decide a path, or -1 for both.
func (x *Index) find(path string) (node, entry int) {
	if len(x.nodes) == 0 {
		return -1, -1
	}
	if IsCanonical(path) {
		return x.findCanonical(path)
	}
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = AppendCanonical((*buffer)[:0], path, x.dialect)
	// The string does not outlive the call.
	return x.findCanonical(unsafe.String(unsafe.SliceData(*buffer), len(*buffer)))
}

func (x *Index) findCanonical(path string) (node, entry int) {
	node, entry = -1, -1
	var best strength
	for n := x.deepest(path); n >= 0; n = int(x.nodes[n].parent) {
		tail := path[len(x.prefix(n)):]
		for i, end := x.entriesOf(n); i < end && x.entries[i].strength > best; i++ {
			if x.matches(i, tail) {
				node, entry, best = n, i, x.entries[i].strength
			}
		}
	}
	return node, entry
}

// all yields every entry that matches a canonical path.
func (x *Index) all(path string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for n := x.deepest(path); n >= 0; n = int(x.nodes[n].parent) {
			tail := path[len(x.prefix(n)):]
			for i, end := x.entriesOf(n); i < end; i++ {
				if x.matches(i, tail) && !yield(i) {
					return
				}
			}
		}
	}
}

func (x *Index) prefix(n int) string { return x.text[x.nodes[n].start:x.nodes[n].end] }

func (x *Index) entriesOf(n int) (first, end int) {
	if n == len(x.nodes)-1 {
		return int(x.nodes[n].first), len(x.entries)
	}
	return int(x.nodes[n].first), int(x.nodes[n+1].first)
}

func (x *Index) matches(i int, tail string) bool {
	e := &x.entries[i]
	return matchesTail(x.text[e.rest:e.value], e.anchored, tail)
}

// deepest returns the longest node that is a prefix of path, or -1.
func (x *Index) deepest(path string) int {
	low, high := 0, len(x.nodes)
	for low < high {
		if middle := int(uint(low+high) >> 1); x.prefix(middle) <= path {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return x.ancestor(low-1, path)
}

// ancestor returns the first node from n upwards that is a prefix of path, or -1.
func (x *Index) ancestor(n int, path string) int {
	for n >= 0 && !strings.HasPrefix(path, x.prefix(n)) {
		n = int(x.nodes[n].parent)
	}
	return n
}
