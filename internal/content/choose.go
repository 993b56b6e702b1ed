package content

import (
	"cmp"
	"slices"

	"golang.org/x/net/html/atom"
)

// chooseByHand returns what --content matched, in the page's order.
func chooseByHand(page *box) *box {
	chosen := &box{node: emptyBlock, tag: atom.Div}
	for _, b := range page.outermost(func(b *box) bool { return b.chosen }) {
		b.prune(isOrnament)
		chosen.children = append(chosen.children, &box{node: emptyBlock, tag: atom.Div, children: []*box{b}})
	}
	return chosen
}

// chooseMain returns the page's main content. It trusts the page's marks first, and weighs text only where there are none.
func chooseMain(page *box) *box {
	main := markedMain(page)
	s := newSurvey(cmp.Or(main, page))
	s.content.prune(func(b *box) bool { return isOrnament(b) || isControl(b) })
	for _, r := range furniture {
		s.remove(r)
	}
	if main != nil {
		return main
	}
	if article := loneArticle(page); article != nil {
		return article
	}
	trimAround(story(page))
	return page
}

// markedMain returns the part that the page calls its main one, unless that is a stub.
func markedMain(page *box) *box {
	mains := page.outermost(isMain)
	if len(mains) == 0 {
		return nil
	}
	main := slices.MaxFunc(mains, func(a, b *box) int { return a.text - b.text })
	if main.text == 0 || main.headings == 0 && isShort(main) && 5*main.text <= page.text {
		return nil
	}
	return main
}

// loneArticle returns the page's only article of prose, if that has the title and most of the prose.
func loneArticle(page *box) *box {
	articles := page.outermost(func(b *box) bool { return isArticle(b) && b.isProse() })
	if len(articles) != 1 || articles[0].titles == 0 || 3*articles[0].prose < 2*page.prose {
		return nil
	}
	return articles[0]
}

// story returns the smallest box that holds the title and most of the prose. On a page of links, that is the page.
func story(page *box) *box {
	if 5*page.prose < 2*page.text || page.prose < 5*sentence {
		return page
	}
	titles := page.outermost(func(b *box) bool { return isHeading(b) && b.text > 0 && (b.tag == atom.H1 || page.titles == 0) })
	if len(titles) == 0 {
		return page
	}
	b := titles[0]
	for 5*b.prose < 4*page.prose {
		b = b.parent
	}
	return b
}

// trimAround removes the scraps before a story, and the links on both sides of it.
func trimAround(story *box) {
	for b := story; b.parent != nil; b = b.parent {
		before := true
		for _, other := range b.parent.children {
			switch {
			case other == b:
				before = false
			case other.isText(), other.place&amongParagraphs != 0, other.code > 0:
			case other.linkShare() > 0.3, before && other.prose == 0 && other.tables+other.headings == 0 && other.links > 0:
				other.empty()
			}
		}
	}
}
