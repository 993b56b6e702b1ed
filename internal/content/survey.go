package content

import (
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
	// betweenParagraphs is after one such paragraph and before another.
	betweenParagraphs
	// inFigure is within a figure or a quote, whose names and dates are not the page's.
	inFigure
)

// A survey lists the elements that a rule may remove, in the page's order, and notes their places and names.
type survey struct {
	page     *box
	elements []*box
	// named are the elements that have known words.
	named []*box
	names namer
	// authors are the names of those who wrote the posts of a thread.
	authors []*box
	// controlled has the ids of the elements that a button or a tab shows and hides.
	controlled map[string]bool
}

func newSurvey(page *box) *survey {
	s := &survey{page: page, names: namer{}, controlled: map[string]bool{}}
	s.add(page, 0)
	return s
}

func (s *survey) add(b *box, at place) {
	b.place, b.words = at, s.names.wordsOf(b)
	b.hiddenByClass = hasHidingClass(b)
	b.index, s.elements = int32(len(s.elements)), append(s.elements, b)
	if b.words != nil {
		s.named = append(s.named, b)
	}
	if id := controlledID(b); id != "" {
		s.controlled[id] = true
	}
	at &^= amongParagraphs | betweenParagraphs
	switch {
	case isMain(b):
		at |= inMain
	case isArticle(b):
		at |= inArticle
	case b.tag == atom.Blockquote, b.tag == atom.Figure:
		at |= inArticle | inFigure
	case isCodeBlock(b), b.tag == atom.Code:
		at |= inCode
	case b.tag == atom.P, b.tag == atom.Dt, isHeading(b), b.tag == atom.Table && hasHeader(b) && holdsData(b):
		at |= inText
	}
	first, last, hasSentence := -1, -1, false
	for i, child := range b.children {
		hasSentence = hasSentence || child.isText() && child.text >= sentence/3
		if child.tag == atom.P && child.prose > 0 && b.tag != atom.Body {
			if last = i; first < 0 {
				first, at = i, at|amongParagraphs
			}
		}
	}
	for i, child := range b.children {
		switch {
		case child.isText(), child.removed:
		case hasSentence && !isBlock(child.tag):
			s.add(child, at|inText)
		case first < i && i < last:
			s.add(child, at|betweenParagraphs)
		default:
			s.add(child, at)
		}
	}
	b.end = int32(len(s.elements))
}

func isMain(b *box) bool { return b.tag == atom.Main || b.role == "main" }

func isArticle(b *box) bool {
	return b.tag == atom.Article || b.role == "article" || b.itemprop == "articleBody"
}
