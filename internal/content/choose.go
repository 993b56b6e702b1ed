package content

import (
	"slices"

	"golang.org/x/net/html/atom"
)

// chooseSelected returns what the content selectors matched, in the page's order, each in a block of its own.
func chooseSelected(page *box) *box {
	page.prune(func(b *box) bool { return !b.selected && isGeneratedMark(b) })
	all := &box{node: emptyBlock, tag: atom.Div}
	for _, match := range page.outermost(func(b *box) bool { return b.selected }) {
		all.children = append(all.children, &box{node: emptyBlock, tag: atom.Div, children: []*box{match}})
	}
	return all
}

// chooseMain cuts a page down to its main content, and returns the byline that it showed.
// It trusts the page's marks first, and weighs text only where there are none.
func chooseMain(page *box, meta *metadata, links *linker) (shown byline) {
	mains := markedMains(page)
	if len(mains) > 0 {
		page.keepOnly(append(mains, introduction(mains[0])...)...)
	}
	s := newSurvey(page)
	s.removeHidden()
	page.prune(func(b *box) bool { return isGeneratedMark(b) || isControl(b) })
	s.authors = postAuthors(s)
	for _, r := range boilerplate {
		s.remove(r)
	}
	if isBlogPost(s, meta) {
		s.remove(allComments)
	}
	if a := findArticle(s, meta); a != nil {
		shown = findByline(s, a, meta)
		a.declared = (a.declared || shown.published != "") && !a.isSeries(s)
		if a.declared {
			shown.remove()
			page.measure()
		}
		a.trim(page, links)
	}
	page.measure()
	return shown
}

// markedMains returns the parts that the page calls its main ones, unless they are stubs.
func markedMains(page *box) []*box {
	mains := page.outermost(func(b *box) bool { return isMain(b) && b.text > 0 })
	isOutOfSight := func(b *box) bool { return b.closest(func(c *box) bool { return c.hidden || c.disguised }) != nil }
	if shown := slices.DeleteFunc(slices.Clone(mains), isOutOfSight); len(shown) > 0 {
		mains = shown
	}
	var all measures
	for _, main := range mains {
		all.add(&main.measures)
	}
	isBeforeLongText := all.links == 0 && page.prose-all.prose >= 20*sentence
	if all.text < 3*sentence && (isBeforeLongText || all.headings == 0 && 5*all.text <= page.text) {
		return nil
	}
	return mains
}

// introduction returns the title and its lead, on a page that puts them just before its main part.
func introduction(main *box) []*box {
	for b := main; b.titles == 0 && b.parent != nil; b = b.parent {
		for _, other := range b.siblingsBefore() {
			isBanner := other.tag == atom.Header && b.parent.tag == atom.Body || other.role == "banner"
			if other.titles > 0 && other.prose > 0 && other.linkShare() < 0.5 && !isBanner {
				return []*box{other}
			}
		}
	}
	return nil
}
