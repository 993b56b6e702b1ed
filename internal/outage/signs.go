package outage

import (
	"strings"
	"unicode"

	"github.com/cespare/xxhash/v2"
)

// Resembles reports whether a text still has at least half of the words that it had. A notice in a page's place does not.
func Resembles(before, now string) bool {
	has := map[string]bool{}
	for word := range strings.FieldsSeq(now) {
		has[word] = true
	}
	words, kept := 0, 0
	for word := range strings.FieldsSeq(before) {
		words++
		if has[word] {
			kept++
		}
	}
	return 2*kept >= words
}

// IsShrunk reports whether content of one size has lost so much that it may be a notice.
func IsShrunk(before, now int) bool { return 4*now < 3*before }

// Likeness is the same for pages that one notice has replaced. It is a digest of the words that a text has gained,
// since a notice may stand under the page's own heading. Addresses and numbers are left out: a notice often has those of its request.
func Likeness(before, now string) uint64 {
	isKnown := map[string]bool{}
	for word := range strings.FieldsSeq(before) {
		isKnown[word] = true
	}
	digest := xxhash.New()
	for word := range strings.FieldsSeq(now) {
		if !isKnown[word] && !strings.ContainsFunc(word, func(r rune) bool { return r == '/' || unicode.IsDigit(r) }) {
			_, _ = digest.WriteString(word) // It never fails.
		}
	}
	return digest.Sum64()
}
