package content

import (
	"slices"

	"golang.org/x/net/html/atom"
)

// chooseByHand returns what --content matched, in the page's order.
func chooseByHand(page *box) *box {
	page.prune(func(b *box) bool { return !b.chosen && isOrnament(b) })
	return together(page.outermost(func(b *box) bool { return b.chosen })...)
}

// together puts each part in a block of its own.
func together(parts ...*box) *box {
	whole := &box{node: emptyBlock, tag: atom.Div}
	for _, part := range parts {
		whole.children = append(whole.children, &box{node: emptyBlock, tag: atom.Div, children: []*box{part}})
	}
	return whole
}

// chooseMain returns the page's main content. It trusts the page's marks first, and weighs text only where there are none.
func chooseMain(page *box) *box {
	if main := markedMain(page); main != nil {
		if lead := introduction(main); lead != nil {
			return together(withoutFurniture(lead), withoutFurniture(main))
		}
		return withoutFurniture(main)
	}
	withoutFurniture(page)
	if article := loneArticle(page); article != nil {
		return article
	}
	trimAround(story(page))
	return page
}

func withoutFurniture(content *box) *box {
	s := newSurvey(content)
	content.prune(func(b *box) bool { return isOrnament(b) || isControl(b) })
	for _, r := range furniture {
		s.remove(r)
	}
	trimAfterBody(content)
	return content
}

// introduction returns the title and its lead, on a page that puts them just before its main part.
func introduction(main *box) *box {
	for b := main; b.titles == 0 && b.parent != nil; b = b.parent {
		siblings := b.parent.children
		for _, other := range siblings[:slices.Index(siblings, b)] {
			isBanner := other.tag == atom.Header && b.parent.tag == atom.Body || other.role == "banner"
			if other.titles > 0 && other.prose > 0 && other.linkShare() < 0.5 && !isBanner {
				return other
			}
		}
	}
	return nil
}

// markedMain returns the part that the page calls its main one, unless that is a stub.
func markedMain(page *box) *box {
	mains := page.outermost(isMain)
	if len(mains) == 0 {
		return nil
	}
	if shown := slices.DeleteFunc(slices.Clone(mains), func(b *box) bool { return b.hidden }); len(shown) > 0 {
		mains = shown
	}
	main := slices.MaxFunc(mains, func(a, b *box) int { return a.text - b.text })
	isBeforeLongText := isShort(main) && main.links == 0 && page.prose-main.prose >= 20*sentence
	if main.text == 0 || isBeforeLongText || main.headings == 0 && isShort(main) && 5*main.text <= page.text {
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
