package outage

import (
	"regexp"
	"strings"
)

var loginWord = regexp.MustCompile(
	`(?i)(^|[/?&=.:_-]|user)(log[_-]?[io]n|sign[_-]?[io]n|sso|saml2?|oauth2?|auth|authorize|authenticate|sessions?/new)($|[/?&=.#_])`)

// IsLoginURL reports whether a URL is, by its name, where a site sends those who must log in.
func IsLoginURL(url string) bool { return loginWord.MatchString(url) }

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
