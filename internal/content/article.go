package content

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// An article is the one long text of a page that has one, as opposed to a shop's page, a listing or a forum's index.
type article struct {
	// title is nil if no heading names the article.
	title *box
	// parts hold the paragraphs, in the page's order. There are several where pictures or ads divide the text.
	parts []*box
	// body is the smallest box that holds all parts.
	body *box
	// scope is the article element that holds the title and the text, or else the page.
	scope *box
	// declared says that the page's own marks call it an article, so that more of what surrounds the text may go.
	declared bool
}

// findArticle returns the page's article, or nil.
func findArticle(s *survey, meta *metadata) *article {
	text := longestText(s)
	if text == nil {
		return nil
	}
	a := &article{title: findTitle(s, meta, text), parts: []*box{text}}
	// Teasers may be built like the article, but they lie outside its element.
	a.scope = text.closest(func(b *box) bool { return b.tag == atom.Article && b.contains(a.title) || b == s.page })
	if a.scope != text {
		a.parts = a.scope.outermost(func(b *box) bool { return b.prose > 0 && isAlike(b, text) })
	}
	a.body = a.parts[0].closest(func(b *box) bool { return b.contains(a.parts[len(a.parts)-1]) })
	marked := text.closest(isArticleBody)
	a.declared = marked != nil || meta.declaresArticle()

	var least share
	switch {
	case marked == nil && s.page.titles > 4 && 2*a.body.titles < s.page.titles:
		return nil // It is one of many on a front page.
	case a.title != nil && (meta.jsonLD.has(isArticleThing) || marked != nil && marked.itemprop != ""):
		least = share{ofProse: 0.1, ofText: 0.05}
	case a.declared:
		// Many sites give these weaker marks to every page.
		least = share{ofProse: 0.25, ofText: 0.25}
	default:
		least = share{ofProse: 0.6, ofText: 0.4}
	}
	if !a.dominates(s.page, least) {
		return nil
	}
	return a
}

// A share is how much an article's prose is of all the page's prose, and of all its text.
type share struct{ ofProse, ofText float64 }

// dominates reports whether the article is what the page is about: it is long enough, and starts soon after its title.
func (a *article) dominates(page *box, least share) bool {
	var all measures
	for _, part := range a.parts {
		all.add(&part.measures)
	}
	if a.title != nil && textBefore(a.parts[0])-textBefore(a.title) > all.text+5*sentence {
		return false
	}
	return float64(all.prose) >= max(3*sentence, least.ofProse*float64(page.prose), least.ofText*float64(page.text))
}

// isSeries reports whether the parts are the posts of a thread or of a blog's index, whatever the page calls itself.
func (a *article) isSeries(s *survey) bool {
	posts := a.body.outermost(func(b *box) bool {
		return b.tag == atom.Article && slices.ContainsFunc(a.parts[:min(len(a.parts), 8)], b.contains)
	})
	return len(s.authorsIn(a.body)) > 1 || len(posts) > 2 && posts[1].firstHeading != nil && posts[1].firstHeading.linked > 0
}

// textBefore returns how much of the page's text precedes a box.
func textBefore(b *box) (text int) {
	for ; b.parent != nil; b = b.parent {
		for _, sibling := range b.siblingsBefore() {
			text += sibling.text
		}
	}
	return text
}

// longestText returns the element with the most prose in its own paragraphs, unless the page marks another as its article's body.
func longestText(s *survey) *box {
	var longest, marked *box
	most := 0
	for _, b := range s.elements {
		if b.removed || b.prose == 0 {
			continue
		}
		if prose := paragraphProse(b); prose > most {
			longest, most = b, prose
		}
		if isArticleBody(b) && (marked == nil || b.prose > marked.prose) {
			marked = b
		}
	}
	if marked == nil || 3*marked.prose < most || longest != nil && longest.contains(marked) && 2*marked.prose <= most {
		return longest
	}
	return marked
}

// isArticleBody knows the marks of schema.org and of microformats.
func isArticleBody(b *box) bool {
	return hasToken(b.itemprop, "articleBody") || hasToken(b.class, "entry-content") || hasToken(b.class, "e-content")
}

// paragraphProse returns the prose that stands in an element itself, or in the paragraphs, quotes and plain lists directly in it.
func paragraphProse(b *box) int {
	if b.tag == atom.P || isList(b.tag) {
		return 0
	}
	prose := b.ownProse
	for _, child := range b.children {
		isPlainList := isList(child.tag) && child.headings == 0 && int(child.lines) <= len(child.children)
		if child.lines == 1 || child.tag == atom.Blockquote || isPlainList {
			prose += child.prose
		}
	}
	return prose
}

// isAlike reports whether two elements come from one place in a template: they have the same classes, or like ancestors.
func isAlike(b, other *box) bool {
	for ; b != other; b, other = b.parent, other.parent {
		if b == nil || other == nil || b.tag != other.tag || b.firstClass() != other.firstClass() {
			return false
		}
		if b.class != "" && b.class == other.class {
			break
		}
	}
	return true
}

// findTitle prefers a heading that the page's title repeats, since an h1 may be the site's name.
// Of equals it takes the nearest to the text.
func findTitle(s *survey, meta *metadata, text *box) (title *box) {
	const maxTitle, rankOfH1 = 6 * sentence, 10
	pageTitle, socialTitle := lettersOf(shortLine(meta.title, maxTitle)), lettersOf(shortLine(meta.tags["og:title"], maxTitle))
	best := 0
	for _, b := range s.elements[:text.end] {
		if b.removed || !isHeading(b) || b.text == 0 || b.text > maxTitle {
			continue
		}
		rank := 0
		if heading := lettersOf(b.rawText()); isMuchOf(pageTitle, heading) || isMuchOf(socialTitle, heading) {
			rank = len(heading)
		}
		if b.tag == atom.H1 {
			rank += rankOfH1
		}
		if rank > best || rank == best && rank > 0 && b.index < text.index {
			title, best = b, rank
		}
	}
	return title
}

func isMuchOf(whole, part string) bool {
	return 4*len(part) > len(whole) && strings.Contains(whole, part)
}

// lettersOf keeps a text's letters and digits, in lower case.
func lettersOf(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !isAlphanumeric(r) }), "")
}

// isBlogPost reports whether the page marks a text outside the comments as its article, and is no thread.
func isBlogPost(s *survey, meta *metadata) bool {
	isPost := func(b *box) bool { return b.prose >= 3*sentence && isArticleBody(b) }
	found := s.page.outermost(func(b *box) bool { return comments.matches(b) || isPost(b) })
	return slices.ContainsFunc(found, not(comments.matches)) && !meta.jsonLD.has(isThreadThing)
}
