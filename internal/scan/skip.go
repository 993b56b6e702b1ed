package scan

import (
	"bytes"
	"math"
	"math/bits"
)

// Most tags do not matter, and reading their attributes would be most of a scan's work.
// The tokenizer skips them wherever it is plain that it will not land inside one.

// A prefixes is a set of names, of which it knows only the first two letters. It may take other names for its own.
type prefixes [256]uint32

var startTagsThatMatter, endTagsThatMatter = func() (start, end *prefixes) {
	start, end = newPrefixes(), newPrefixes()
	for _, e := range elements {
		start.add(e.name)
		if e.hasEndThatMatters() {
			end.add(e.name)
		}
	}
	return start, end
}()

// newPrefixes returns the set of all that does not start with a letter, such as a comment.
func newPrefixes() *prefixes {
	p := &prefixes{}
	for first := range p {
		if !is(byte(first), letter) {
			p[first] = math.MaxUint32
		}
	}
	return p
}

func (p *prefixes) add(name string) {
	seconds := uint32(math.MaxUint32)
	if len(name) > 1 {
		seconds = letterBit(name[1])
	}
	p[name[0]] |= seconds
	p[name[0]-'a'+'A'] |= seconds
}

func (p *prefixes) has(first, second byte) bool { return p[first]&letterBit(second) != 0 }

// letterBit is the same for both cases of a letter.
func letterBit(c byte) uint32 { return 1 << (c % 32) }

// skipTags returns the first < from i that may start something that matters, or len(page). Position i must be in text.
// It also reports whether that < is surely in text. If not, it may be part of a tag, as in <p title="<a>">.
func skipTags(page []byte, i int) (to int, inText bool) {
	to, lastTag := nextThatMayMatter(page, i)
	if lastTag < 0 {
		return to, true
	}
	// A > that is not in quotes ends whichever tag is open.
	end := find(page[:to], lastTag, '>')
	return to, end < to && !mayEndInQuotes(page[i:end], '"') && !mayEndInQuotes(page[i:end], '\'')
}

// nextThatMayMatter also returns the last < that it has passed, or -1.
func nextThatMayMatter(page []byte, i int) (next, passed int) {
	passed = -1
	for ; i < len(page); i += blockSize {
		for found := bracketsIn(page[i:]); found != 0; found &= found - 1 {
			next = i + bits.TrailingZeros64(found)
			if mayMatter(page[next+1:]) {
				return next, passed
			}
			passed = next
		}
	}
	return len(page), passed
}

// mayMatter judges what follows a <.
func mayMatter(rest []byte) bool {
	switch {
	case len(rest) < 3:
		return true
	case rest[0] == '/':
		return endTagsThatMatter.has(rest[1], rest[2])
	}
	return startTagsThatMatter.has(rest[0], rest[1])
}

// mayEndInQuotes reports whether the last such quote in the markup could open an attribute's value.
func mayEndInQuotes(markup []byte, quote byte) bool {
	if bytes.IndexByte(markup, quote) < 0 { // much quicker than a search backwards
		return false
	}
	i := bytes.LastIndexByte(markup, quote) - 1
	for i >= 0 && is(markup[i], space) {
		i--
	}
	return i >= 0 && markup[i] == '='
}
