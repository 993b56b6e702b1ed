package content

import (
	"slices"

	"golang.org/x/net/html/atom"
)

// digitsOfDate is the fewest digits in a line that gives a date and a time.
const digitsOfDate = 6

// trim removes what lies before the article and after it, and the teasers within it.
func (a *article) trim(page *box, links *linker) {
	first, last := a.parts[0], a.parts[len(a.parts)-1]
	isAlone := len(page.outermost(func(b *box) bool { return isArticle(b) && b.isProse() })) == 1
	if isAlone && 3*a.scope.prose >= 2*page.prose {
		page.keepOnly(a.scope)
	}
	for b := first; b.parent != nil; b = b.parent {
		for _, sibling := range b.siblingsBefore() {
			a.trimBefore(sibling)
		}
	}
	for b := last; b.parent != nil; b = b.parent {
		for _, sibling := range b.siblingsAfter() {
			if !a.goesOnIn(sibling, b) {
				sibling.remove()
			}
		}
	}
	// In a manual or a list, links to other pages are the author's.
	if a.declared && a.body.code == 0 && 2*a.body.prose > a.body.text {
		markHeadlines(a.body, links)
		a.trimBetweenParagraphs(a.body)
		removeRepeatedCaptions(a.body)
		a.trimEnd(last)
	}
}

// trimBefore judges what precedes the text. The title stays, and so do the lead and the pictures after it.
func (a *article) trimBefore(b *box) {
	switch {
	case b == a.title, b.removed, b.isText():
	case !b.contains(a.title) && a.isClutter(b):
		b.remove()
	case b.contains(a.title), a.declared && b.lines > 1 && b.ownProse == 0 && !isList(b.tag) && !isAuthorsBlock(b):
		for _, child := range b.children {
			a.trimBefore(child)
		}
	}
}

// isClutter reports whether something before the text is a menu, a label or a line about the article.
func (a *article) isClutter(b *box) bool {
	precedesTitle := a.title != nil && b.index < a.title.index
	isLabel := b.headings == 0 && b.text > 0 && b.text < 2*sentence
	switch {
	case b.mains > 0:
		return false
	case b.titles > 0 && b.prose > 0 && b.linkShare() < 0.3:
		return false // It is a title with its lead, and the one that was found may be only a section's.
	case !a.declared:
		isMenu := b.linkShare() > 0.3 || b.links > 0 && b.prose == 0 && b.tables+b.headings+b.code == 0
		return isMenu && (precedesTitle || a.title == nil && b.text < a.body.text/2)
	case precedesTitle:
		return b.code == 0
	case isAuthorsBlock(b), isHeading(b) && b.links == 0:
		return false
	case b.linkShare() > 0.5:
		return true
	case b.tag == atom.P && b.place&amongParagraphs != 0, isList(b.tag) && b.links == 0:
		return false
	}
	return isLabel && (b.links > 0 || b.pictures == 0 && (b.prose == 0 || b.digits >= digitsOfDate))
}

// isAuthorsBlock reports whether a box is a figure, or holds code, a table or a quote. No template adds those.
func isAuthorsBlock(b *box) bool { return b.tag == atom.Figure || b.code+b.tables+b.quotes > 0 }

// goesOnIn reports whether the article goes on in b, a later sibling of what holds its last part.
func (a *article) goesOnIn(b, text *box) bool {
	// What lies with the title in one element is nearer to the article than what follows that element.
	isInside := !text.contains(a.title)
	hasLikeClass := b.class == text.class && (b.class != "" || b.tag != atom.Div)
	hasLikeHeading := b.firstHeading != nil && text.firstHeading != nil && b.firstHeading.tag == text.firstHeading.tag
	isNextSection := b.tag == text.tag && b.tag != atom.Article && (hasLikeClass || hasLikeHeading && !a.declared)
	switch {
	case b.code+b.mains > 0, holdsFootnotes(b):
		return true
	case !a.declared:
		isPlainList := b.place&inMain != 0 && b.pictures == 0 && !isArticle(text)
		return isNextSection || isPlainList ||
			b.tables > 0 || b.place&amongParagraphs != 0 || b.linkShare() < 0.15 && !isAside(b)
	case isArticle(text) && !isInside:
		return false
	case isInside && (b.tables > 0 || b.place&amongParagraphs != 0 && !isArticleBody(text)):
		return true
	case b.linkShare() > 0.2, isAside(b), b.tag == atom.Footer, isAuthorMark(b):
		return false
	}
	return isNextSection && b.prose > 0 || 3*b.prose > 2*text.prose && 2*b.prose > b.text
}

func markHeadlines(body *box, links *linker) {
	const shortestHeadline = 25
	for _, link := range body.outermost(func(b *box) bool { return b.link }) {
		if link.text >= shortestHeadline && links.isOtherPageOfSite(link.attr("href")) {
			link.headline = true
			link.changed()
		}
	}
	body.measure()
}

// trimBetweenParagraphs removes teasers, and the labels of ads and widgets.
func (a *article) trimBetweenParagraphs(parent *box) {
	var previous *box
	for _, b := range parent.children {
		if b.text == 0 {
			continue
		}
		afterHeading := previous != nil && isHeading(previous) && previous != a.title
		switch {
		case !isBlock(b.tag) && (b.isText() || parent.ownProse > 0), b.contains(a.title), isAuthorsBlock(b), isHeading(b):
		case afterHeading && previous.tag == atom.H2 && isList(b.tag) && b.pictures == 0:
			// A list of links with a section to itself is further reading.
		case b.prose == 0 && 5*b.headlines > 3*b.text:
			if afterHeading && b.lines > 1 {
				previous.remove()
			}
			b.remove()
		case isWidgetInText(b) && b.pictures+b.headings == 0 && b.text < sentence/2:
			b.remove()
		case b.lines > 1 && !isList(b.tag):
			a.trimBetweenParagraphs(b)
		}
		previous = b
	}
}

// isWidgetInText reports whether a box beside the paragraphs has a name, and no paragraph, list or download as an author's box has.
func isWidgetInText(b *box) bool {
	isWrapper := b.tag == atom.Div || b.tag == atom.Section || b.tag == atom.Footer || b.tag == atom.Aside
	isAuthors := func(c *box) bool {
		return (c.tag == atom.P || c.tag == atom.Li) && c.text > c.linked || c.link && isDownload(c.attr("href"))
	}
	return isWrapper && b.class+b.id != "" && b.place&amongParagraphs != 0 && b.prose == 0 && b.text < 5*sentence && b.find(isAuthors) == nil
}

// removeRepeatedCaptions leaves one of the copies that a gallery has for its different views.
func removeRepeatedCaptions(body *box) {
	body.measure()
	isGallery := func(b *box) bool {
		return b.pictures > 0 && b.lines > 1 && b.place&amongParagraphs != 0 && b.tables == 0
	}
	for _, gallery := range body.outermost(isGallery) {
		seen := map[string]bool{}
		for _, caption := range gallery.outermost(func(b *box) bool { return b.lines == 1 && isBlock(b.tag) }) {
			// A copy may be cut short.
			start := lettersOf(caption.rawText())
			start = start[:min(len(start), 2*sentence)]
			if seen[start] && caption.pictures == 0 && caption.tag != atom.Li {
				caption.remove()
			}
			seen[start] = true
		}
	}
	body.measure()
}

// trimEnd removes the widgets after the last paragraph, and the headings that then have nothing under them.
func (a *article) trimEnd(text *box) {
	for _, b := range slices.Backward(text.children) {
		isWidget := isWidgetInText(b) && (b.pictures == 0 || b.links > 0)
		switch {
		case b.text == 0:
		case b.contains(a.title), isAuthorsBlock(b), holdsFootnotes(b), !isHeading(b) && !isWidget:
			return
		default:
			b.remove()
		}
	}
}
