package content

import (
	"slices"

	"golang.org/x/net/html/atom"
)

// A place says what an element lies in. One name means different things in different places:
// a "comment" is a reader's remark under an article, and the author's own in a block of code.
type place uint8

const (
	inMain place = 1 << iota
	// inArticle is within an article, a quote or a figure, each of which has its own header and footer.
	inArticle
	// inText is within a sentence, a heading or a table that has a header.
	inText
	inCode
	// amongParagraphs is beside a paragraph of prose, where an author writes.
	amongParagraphs
)

// survey notes the place and the names of each element in b.
func survey(b *box, at place) {
	b.place = at
	b.readNames()
	at &^= amongParagraphs
	switch {
	case isMain(b):
		at |= inMain
	case isArticle(b), b.tag == atom.Blockquote, b.tag == atom.Figure:
		at |= inArticle
	case isCodeBlock(b), b.tag == atom.Code:
		at |= inCode
	case b.tag == atom.P, b.tag == atom.Dt, isHeading(b), b.tag == atom.Table && hasHeader(b) && holdsData(b):
		at |= inText
	}
	if b.tag != atom.Body && slices.ContainsFunc(b.children, func(c *box) bool { return c.tag == atom.P && c.prose > 0 }) {
		at |= amongParagraphs
	}
	hasSentence := slices.ContainsFunc(b.children, func(c *box) bool { return c.isText() && c.text >= sentence/3 })
	for _, child := range b.children {
		if hasSentence && !isBlock(child.tag) {
			survey(child, at|inText)
		} else {
			survey(child, at)
		}
	}
}

func isMain(b *box) bool { return b.tag == atom.Main || b.attr("role") == "main" }

func isArticle(b *box) bool {
	return b.tag == atom.Article || b.attr("role") == "article" || b.attr("itemprop") == "articleBody"
}
