package content

import (
	"slices"

	"golang.org/x/net/html/atom"
)

// longStory is the least prose of a page whose trailing links are taken for teasers.
const longStory = 25 * sentence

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

// trimAfterBody removes the teasers that follow the body of a long story.
func trimAfterBody(content *box) {
	if content.prose < longStory || 2*content.prose < content.text {
		return
	}
	for b := content; ; {
		i := slices.IndexFunc(b.children, func(child *box) bool { return 5*child.prose >= 4*content.prose })
		if i < 0 {
			break
		}
		for _, other := range b.children[i+1:] {
			if isTeaser(other, b.children[i]) {
				other.empty()
			}
		}
		b = b.children[i]
	}
	content.measure()
}

// isTeaser judges what follows a story's body. Within the main part, a plain list of links is taken for the author's.
func isTeaser(b, body *box) bool {
	isNextSection := b.tag == body.tag && b.class == body.class && (b.class != "" || b.tag != atom.Div)
	if b.isText() || isNextSection || b.titles+b.code+b.tables > 0 || b.place&amongParagraphs != 0 {
		return false
	}
	return (b.linkShare() > 0.15 || isAside(b)) && (b.place&inMain == 0 || b.pictures > 0 || isArticle(body))
}
