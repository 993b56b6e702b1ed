package lint

import (
	"iter"
	"strings"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
)

// budget is how many steps one call may take. A step is about a byte built or compared.
const budget = 1_000_000_000

// What other work costs, in steps.
const (
	ruleCost   = 2000 // to compile a rule and keep it, which bounds memory too
	changeCost = 1000 // to keep a change
	pathCost   = 100  // to judge a path, besides its length
	lookupCost = 4    // to look up the patterns that a byte of a path may start
	walkCost   = 15   // to add a byte to a path
)

// fillers can stand in any URL, and are no part of an escape or of "/robots.txt".
const fillers = "*~!@,'()_-:GHIJKLMNOPQRSTUVWXYZghijklmnpquvwyz"

const star = robotstxt.Star

// A search looks for paths with a given verdict, exactly, by trying only the most general ones.
//
// Take any path that two patterns match. Keep the bytes that their literals cover, and put one filler, a
// byte that no rule mentions, wherever both are at a wildcard. The two still match the result. Any other
// pattern that matches it must cover each filler with a wildcard, so it matched the first path too. Thus
// whichever of the two decided the first path decides the result, and such results are few enough to list.
type search struct {
	filler string
	left   int // steps; below zero, the search has given up and finds nothing more
}

func newSearch(files ...*file) *search {
	var used [256]bool
	for _, f := range files {
		for _, r := range f.views {
			for rule := range r.rules() {
				for literal := range strings.SplitSeq(rule.Value, "*") {
					for _, c := range robotstxt.AppendCanonical(nil, literal, robotstxt.RFC) {
						used[c] = true
					}
				}
			}
		}
	}
	for _, c := range []byte(fillers) {
		if !used[c] {
			return &search{filler: string(c), left: budget}
		}
	}
	return &search{left: -1}
}

// spend reports whether the budget covers some more steps.
func (s *search) spend(steps int) bool {
	if !s.gaveUp() {
		s.left -= steps
	}
	return !s.gaveUp()
}

func (s *search) gaveUp() bool { return s.left < 0 }

// anything matches every path.
var anything = &robotstxt.Pattern{}

// shape spells a pattern so that it must match a whole path, with no two wildcards in a row.
func shape(p *robotstxt.Pattern) string {
	text := p.Prefix + p.Rest
	if !p.Anchored {
		text += star
	}
	for strings.Contains(text, star+star) {
		text = strings.ReplaceAll(text, star+star, star)
	}
	return text
}

// paths yields the most general paths that both patterns match.
func (s *search) paths(p, q *robotstxt.Pattern) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !s.spend(p.Priority + q.Priority) {
			return
		}
		s.extend(make([]byte, 0, 64), '/', shape(p), shape(q), yield)
	}
}

// extend adds a byte to a path in every way that the rest of two shapes allows. It returns false to stop.
func (s *search) extend(path []byte, c byte, a, b string, yield func(string) bool) bool {
	if !s.spend(walkCost) {
		return false
	}
	path = append(path, c)
	for restA := range after(a, c) {
		for restB := range after(b, c) {
			// Only the leading slash may be covered by neither literal.
			if len(path) > 1 && len(restA) == len(a) && len(restB) == len(b) {
				continue
			}
			if !s.complete(path, restA, restB, yield) {
				return false
			}
		}
	}
	return true
}

// complete yields every way to finish a path with the rest of two shapes. It returns false to stop.
func (s *search) complete(path []byte, a, b string, yield func(string) bool) bool {
	nextA, wildA := strings.CutPrefix(a, star)
	nextB, wildB := strings.CutPrefix(b, star)
	if wildA && wildB {
		path = append(path, s.filler...)
	}
	if nextA == "" && nextB == "" {
		return s.spend(len(path)) && yield(string(path))
	}
	if nextA != "" && !s.extend(path, nextA[0], a, b, yield) {
		return false
	}
	return nextB == "" || nextA != "" && nextA[0] == nextB[0] || s.extend(path, nextB[0], a, b, yield)
}

// after yields what can be left of a shape once it has matched a byte: by its next literal, or by a wildcard.
func after(shape string, c byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		next, wild := strings.CutPrefix(shape, star)
		if next != "" && next[0] == c && !yield(next[1:]) {
			return
		}
		if wild {
			yield(shape)
		}
	}
}

// find returns a path that both patterns match and that passes a test, or "".
// It misses none if the test asks only that they decide the path, or that other patterns do not match it.
func (s *search) find(p, q *robotstxt.Pattern, test func(path string) bool) string {
	if !s.spend(1) || !strings.HasPrefix(p.Prefix, q.Prefix) && !strings.HasPrefix(q.Prefix, p.Prefix) {
		return ""
	}
	for path := range s.paths(p, q) {
		if test(path) {
			return s.readable(path, test)
		}
	}
	return ""
}

// readable returns a path with its fillers dropped or made plain, as far as it still passes a test.
func (s *search) readable(path string, test func(string) bool) string {
	for _, plain := range []string{"x", "z", "0"} {
		for _, form := range []string{strings.TrimSuffix(path, s.filler), path} {
			form = strings.ReplaceAll(form, s.filler, plain)
			if test(form) {
				return form
			}
		}
	}
	return path
}
