package outage

import "strings"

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
