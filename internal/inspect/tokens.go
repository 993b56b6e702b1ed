package inspect

import (
	"bytes"
	"iter"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A cursor steps through the tags and the text of a page. What it returns is valid until its next step.
type cursor struct {
	*html.Tokenizer
	kind html.TokenType
	// These are of the latest tag. Element is zero for a custom one.
	element       atom.Atom
	name          []byte
	hasAttributes bool
	// within is the element whose content the current text is, if that is no text for a reader.
	within atom.Atom
	// offset is how many bytes have been read.
	offset int
}

func newCursor(page []byte) *cursor {
	return &cursor{Tokenizer: html.NewTokenizer(bytes.NewReader(page))}
}

// next moves on, and reports whether there is more. A tag that closes itself counts as a start tag.
func (c *cursor) next() bool {
	previous := c.kind
	c.kind, c.within = c.Next(), 0
	c.offset += len(c.Raw())
	switch c.kind {
	case html.TextToken:
		if previous == html.StartTagToken && hidesText(c.element) {
			c.within = c.element
		}
	case html.StartTagToken, html.SelfClosingTagToken, html.EndTagToken:
		c.name, c.hasAttributes = c.TagName()
		c.element = atom.Lookup(c.name)
		// We read as a bot without scripts does, and XHTML has <script/>.
		if c.element == atom.Noscript || c.kind == html.SelfClosingTagToken {
			c.NextIsNotRawText()
		}
	}
	return c.kind != html.ErrorToken
}

func hidesText(element atom.Atom) bool {
	switch element {
	case atom.Script, atom.Style, atom.Title, atom.Iframe, atom.Noembed, atom.Noframes:
		return true
	}
	return false
}

func (c *cursor) opens() bool {
	return c.kind == html.StartTagToken || c.kind == html.SelfClosingTagToken
}

func (c *cursor) attributes() iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		for c.hasAttributes {
			var key, value []byte
			key, value, c.hasAttributes = c.TagAttr()
			if !yield(key, value) {
				return
			}
		}
	}
}

// countWords takes each character for a word in the scripts that put no spaces between words.
func countWords(text []byte) (words int) {
	inWord := false
	for _, r := range string(text) {
		switch {
		case r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer):
			words, inWord = words+1, false
		case unicode.IsSpace(r):
			inWord = false
		case !inWord && (unicode.IsLetter(r) || unicode.IsDigit(r)):
			words, inWord = words+1, true
		}
	}
	return words
}
