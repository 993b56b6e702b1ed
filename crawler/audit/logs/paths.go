package logs

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// topPaths is how many paths a row lists.
	topPaths = 10
	// pathBudget is how many bytes the counts of all bots' paths may take, and pathCost what one takes besides its text.
	pathBudget, pathCost = 32 << 20, 64
)

// A PathCount says how often a path was requested, with any query.
type PathCount struct {
	Path     string `json:"path"`
	Requests int    `json:"requests"`
}

// A pathCounter counts one bot's paths.
type pathCounter struct {
	counts map[string]*int
	bytes  int
	// pruned is set once rare paths have been forgotten. From then on a count may be too low, but never too high.
	pruned bool
}

// pathCounters share one budget. The counts are exact until that is spent.
type pathCounters struct {
	all           []*pathCounter
	bytes, budget int
}

func (p *pathCounters) newCounter() *pathCounter {
	c := &pathCounter{counts: map[string]*int{}}
	p.all = append(p.all, c)
	return c
}

func (p *pathCounters) add(c *pathCounter, path string) {
	if count := c.counts[path]; count != nil {
		*count++
		return
	}
	c.counts[strings.Clone(path)] = new(1)
	c.bytes += pathCost + len(path)
	p.bytes += pathCost + len(path)
	for p.bytes > p.budget {
		largest := slices.MaxFunc(p.all, func(a, b *pathCounter) int { return a.bytes - b.bytes })
		p.bytes -= largest.bytes
		largest.forgetRarerHalf()
		p.bytes += largest.bytes
	}
}

// forgetRarerHalf drops the paths that are no more frequent than the median.
func (c *pathCounter) forgetRarerHalf() {
	counts := make([]int, 0, len(c.counts))
	for _, count := range c.counts {
		counts = append(counts, *count)
	}
	slices.Sort(counts)
	// A new map, because one never gives back its room.
	kept := pathCounter{counts: map[string]*int{}, pruned: true}
	for path, count := range c.counts {
		if *count > counts[len(counts)/2] {
			kept.counts[path] = count
			kept.bytes += pathCost + len(path)
		}
	}
	*c = kept
}

// top returns the n paths that were requested most.
func (c *pathCounter) top(n int) []PathCount {
	paths := make([]PathCount, 0, len(c.counts))
	for path, count := range c.counts {
		paths = append(paths, PathCount{path, *count})
	}
	slices.SortFunc(paths, func(a, b PathCount) int { return cmp.Or(b.Requests-a.Requests, strings.Compare(a.Path, b.Path)) })
	return slices.Clone(paths[:min(n, len(paths))])
}
