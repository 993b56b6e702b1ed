package scan

import (
	"bytes"
	"errors"
	"fmt"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

var errUnclosed = errors.New("the page leaves so many tags such as <font> unclosed that a parser would copy them millions of times")

// Parse is [html.Parse] for a page in UTF-8. It refuses one whose tree could be far larger than the page.
func Parse(page []byte, options ...html.ParseOption) (*html.Node, error) {
	const spareCopies, copiesPerTag = 1 << 20, 2
	if mostCopies(page) > spareCopies+copiesPerTag*bytes.Count(page, []byte("<")) {
		return nil, errUnclosed
	}
	root, err := html.ParseWithOptions(bytes.NewReader(page), options...)
	if err != nil {
		return nil, fmt.Errorf("the page cannot be parsed: %w", err)
	}
	return root, nil
}

// mostCopies estimates how many elements the parser makes when it reopens formatting, which it may do after each block.
func mostCopies(page []byte) (copies int) {
	// The page has its own unclosed tags, and so has the current cell of each open table.
	scopes := make([]unclosedTags, 1)
	for t := (tokenizer{page: page}); t.nextOfAnyName(); {
		var buf [longestName]byte
		tag, unclosed := atom.Lookup(lowerName(&buf, t.tagName)), &scopes[len(scopes)-1]
		switch traits := traitsOf[tag]; {
		case traits.is(formatting) && t.closing:
			unclosed.remove(tag)
		case traits.is(formatting):
			unclosed.add(tag, string(t.tag()))
		case traits.is(rawText) && !t.closing:
			t.rawText()
		case tag == atom.Table && !t.closing:
			scopes = append(scopes, unclosedTags{})
		case tag == atom.Table:
			scopes = scopes[:max(len(scopes)-1, 1)]
		case traits.is(tablePart) && len(scopes) > 1:
			*unclosed = unclosedTags{}
		case !traits.is(void):
			copies += unclosed.reopened
		}
	}
	return copies
}

// nextOfAnyName is like next, but stops at every tag and reads no attributes.
func (t *tokenizer) nextOfAnyName() bool {
	page := t.page
	for i := find(page, t.pos, '<') + 1; i+1 < len(page); i = find(page, i, '<') + 1 {
		t.closing = page[i] == '/'
		if t.closing {
			i++
		}
		if is(page[i], letter) {
			nameEnd := skipUntil(page, i, endsTagName)
			t.start, t.tagName, t.element, t.pos = i, page[i:nameEnd], elementOf(page[i:nameEnd]), tagEnd(page, nameEnd, nil)
			return t.pos <= len(page)
		}
		if page[i] == '!' {
			i = declarationEnd(page, i+1)
		}
	}
	return false
}

// unclosedTags are the formatting tags without an end tag so far.
type unclosedTags struct {
	byName map[atom.Atom][]string
	alike  map[string]int
	// reopened is how many of them the parser would reopen.
	reopened int
}

// maxAlike is how many equal tags the parser reopens.
const maxAlike = 3

func (u *unclosedTags) add(tag atom.Atom, source string) {
	if u.alike == nil {
		u.byName, u.alike = map[atom.Atom][]string{}, map[string]int{}
	}
	if tag == atom.A {
		u.remove(tag) // A link ends the link before it.
	}
	if u.alike[source] < maxAlike {
		u.byName[tag] = append(u.byName[tag], source)
		u.alike[source]++
		u.reopened++
	}
}

func (u *unclosedTags) remove(tag atom.Atom) {
	if sources := u.byName[tag]; len(sources) > 0 {
		u.alike[sources[len(sources)-1]]--
		u.byName[tag] = sources[:len(sources)-1]
		u.reopened--
	}
}
