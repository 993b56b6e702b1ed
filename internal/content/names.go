package content

import (
	"iter"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// maxNames is how much of an element's classes and id is read, in bytes.
const maxNames = 512

// A vocabulary is the words that sites use in classes and ids for one kind of thing.
type vocabulary []string

// knownWords is all vocabularies together. It does not change once the package is initialised.
var knownWords = map[string]bool{}

func words(list string) vocabulary {
	v := strings.Fields(list)
	for _, word := range v {
		knownWords[word] = true
	}
	return v
}

// find returns the first of a box's words that is in the vocabulary, or "".
func (v vocabulary) find(b *box) string {
	for _, word := range b.words {
		if slices.Contains(v, word) {
			return word
		}
	}
	return ""
}

// What follows one of these in a name is something that the element has, or a topic: "has-sidebar", "tag-cookies".
var qualifiers = words("has with without no not tag category")

// A namer finds the known words in names. It remembers them, since a page repeats its classes.
type namer map[string][]string

// wordsOf reads an element's classes, its id and, for a custom element, its tag.
func (n namer) wordsOf(b *box) []string {
	if b.tag == atom.Html || b.tag == atom.Body {
		return nil
	}
	found := n.remember(b.class)
	if b.tag == 0 {
		found = append(found, n.remember(b.node.Data)...)
	}
	if b.id != "" && len(b.id) < maxNames && !isAnchor(b) {
		found = append(found, knownIn(b.id)...)
	}
	return found
}

func (n namer) remember(names string) []string {
	found, ok := n[names]
	if !ok {
		found = slices.Clip(knownIn(names))
		n[names] = found
	}
	return found
}

func knownIn(names string) (found []string) {
	for name := range strings.FieldsSeq(names) {
		// A utility class such as "md:top-[var(--nav)]" says how an element looks, not what it is.
		if strings.Contains(name, ":") || strings.Contains(name, "[") {
			continue
		}
		for word := range nameWords(withoutHash(name)) {
			if !knownWords[word] {
				continue
			}
			if slices.Contains(qualifiers, word) {
				break
			}
			found = append(found, word)
		}
	}
	return found
}

// withoutHash cuts the five random characters that CSS Modules add, as in "table__adKqa", which names no ad.
func withoutHash(name string) string {
	cut := len(name) - len("__adKqa")
	if cut > 0 && name[cut:cut+2] == "__" && name[cut:] != strings.ToLower(name[cut:]) {
		return name[:cut]
	}
	return name
}

// isAnchor reports whether an element's id is likely made from the author's words, as in <section id="cookies">.
func isAnchor(b *box) bool {
	switch b.tag {
	case atom.A, atom.Span, atom.P, atom.Dt, atom.Dl, atom.Table, atom.Figure:
		return true
	}
	return isHeading(b) || b.firstHeading != nil
}

// nameWords yields the words of a name in lower case: "site-mainNav" has site, main and nav.
func nameWords(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for i := 0; i <= len(name); i++ {
			letter := i < len(name) && (isLower(name[i]) || isUpper(name[i]))
			if letter && (i == start || !isUpper(name[i]) || !isLower(name[i-1])) {
				continue
			}
			if i > start && !yield(strings.ToLower(name[start:i])) {
				return
			}
			start = i + 1
			if letter {
				start = i
			}
		}
	}
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
