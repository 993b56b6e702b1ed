// Package assets finds the files that a page or a stylesheet needs to be shown, and rewrites the references to them.
//
// All text is UTF-8. References are as written, less their escapes: the caller resolves them.
package assets

import "strings"

// InHTML returns the references to what a page or an SVG picture needs, each once.
func InHTML(text []byte) []string {
	var found list
	RewriteHTML(text, found.add, func(link string) string { return link }, nil)
	return found.references
}

// InCSS returns the references to what a stylesheet needs, each once.
func InCSS(text []byte) []string {
	var found list
	RewriteCSS(text, found.add)
	return found.references
}

type list struct {
	references []string
	seen       map[string]bool
}

func (l *list) add(reference string) string {
	if l.seen == nil {
		l.seen = map[string]bool{}
	}
	if !l.seen[reference] {
		l.seen[reference] = true
		l.references = append(l.references, reference)
	}
	return reference
}

// A Replacer is given a reference, and returns the one to write in its place.
// It is not given one that is empty, is only a fragment, or holds its own content, as a data: URL does.
type Replacer func(reference string) string

// space is what HTML and CSS count as white space.
const space = " \t\n\f\r"

// apply returns the text itself unless the reference in it is replaced.
func (replace Replacer) apply(text string) string {
	reference := strings.Trim(text, space)
	if reference == "" || reference[0] == '#' {
		return text
	}
	if scheme, _, ok := strings.Cut(reference, ":"); ok && oneOf(scheme, "data", "blob", "about", "javascript") {
		return text
	}
	if replaced := replace(reference); replaced != reference {
		return replaced
	}
	return text
}

func oneOf(word string, choices ...string) bool {
	for _, choice := range choices {
		if strings.EqualFold(word, choice) {
			return true
		}
	}
	return false
}

// A splicer copies a text with some of its parts replaced. It copies nothing until the first of them.
type splicer struct {
	text, out []byte
	// done is how much of text is accounted for in out.
	done int
}

// replace must be called in the order of the text.
func (s *splicer) replace(start, end int, with string) {
	s.out = append(append(s.out, s.text[s.done:start]...), with...)
	s.done = end
}

func (s *splicer) result() []byte {
	if s.done == 0 {
		return s.text
	}
	return append(s.out, s.text[s.done:]...)
}
