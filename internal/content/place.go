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

// A survey lists the elements that a rule may remove, in the page's order, and notes their places and names.
type survey struct {
	content  *box
	elements []*box
	// named are the elements that have known words.
	named []*box
	names namer
	// controlled has the ids of the elements that the headings so far show and hide.
	controlled map[string]bool
}

func newSurvey(content *box) *survey {
	s := &survey{content: content, names: namer{}, controlled: map[string]bool{}}
	s.add(content, 0)
	return s
}

func (s *survey) add(b *box, at place) {
	b.place, b.words = at, s.names.wordsOf(b)
	if b != s.content {
		b.index, s.elements = int32(len(s.elements)), append(s.elements, b)
		if b.words != nil {
			s.named = append(s.named, b)
		}
	}
	if at&inText != 0 && b.has("aria-expanded") {
		s.controlled[b.attr("aria-controls")] = true
	}
	b.isControlled = len(s.controlled) > 0 && b.has("id") && s.controlled[b.attr("id")]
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
		switch {
		case len(child.children) == 0 && child.tag != atom.Img:
		case hasSentence && !isBlock(child.tag):
			s.add(child, at|inText)
		default:
			s.add(child, at)
		}
	}
	b.end = int32(len(s.elements))
}

func isMain(b *box) bool { return b.tag == atom.Main || b.role == "main" }

func isArticle(b *box) bool {
	return b.tag == atom.Article || b.role == "article" || b.attr("itemprop") == "articleBody"
}
