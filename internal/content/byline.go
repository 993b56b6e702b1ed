package content

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

var (
	authorWords = words("author byline")
	dateWords   = words("date dateline published pubdate timestamp")
)

// A byline is who wrote an article and when, as the page shows it.
type byline struct {
	author, published string
	// lines are the blocks that say so, and little else.
	lines []*box
}

// findByline reads the elements between the article's start and its first long paragraph, and the few just after its text.
func findByline(s *survey, a *article, meta *metadata) (found byline) {
	text := a.parts[0]
	start, end := text.index, text.end
	if first := text.find(func(b *box) bool { return b.ownProse >= 2*sentence }); first != nil {
		end = first.index
	}
	if a.title != nil {
		start = min(start, a.title.parent.index)
	}
	if own := a.body.closest(isArticle); own != nil {
		start = min(start, own.index)
	}
	hasDate := meta.published() != ""
	candidates := s.elements[start:end]
	if a.declared {
		const reach = 40
		after := s.elements[a.parts[len(a.parts)-1].end:a.scope.end]
		after = after[:min(len(after), reach)]
		// A heading or another article starts the teasers.
		if i := slices.IndexFunc(after, func(b *box) bool { return isHeading(b) || isArticle(b) || b.tag == atom.Li }); i >= 0 {
			after = after[:i]
		}
		candidates = slices.Concat(candidates, after)
	}
	for _, b := range candidates {
		if b.removed || b.text >= 2*sentence || b.boxes > 64 || b.place&(inFigure|inCode) != 0 {
			continue
		}
		author, published := authorIn(b), dateIn(b)
		// A date in words that cannot be read stays in the text, unless the metadata has it.
		if author == "" && published == "" && (!hasDate || b.digits == 0 || dateWords.find(b) == "") {
			continue
		}
		found.author, found.published = cmp.Or(found.author, author), cmp.Or(found.published, published)
		line := b.closest(func(c *box) bool { return isBlock(c.tag) || c == s.page })
		if line.text < 2*sentence && !line.contains(a.title) && !line.contains(text) && !isHeading(line) && !isCell(line) {
			found.lines = append(found.lines, line)
		}
	}
	return found
}

func (b *byline) remove() {
	for _, line := range b.lines {
		line.remove()
	}
}

// isAuthorMark reports whether an element is marked as an author's name, or as the line that has it.
func isAuthorMark(b *box) bool {
	return b.text > 0 && (authorWords.find(b) != "" || hasToken(b.itemprop, "author") || b.link && hasToken(b.attr("rel"), "author"))
}

// authorIn returns the name that an element is marked as holding, or "".
func authorIn(b *box) string {
	if !isAuthorMark(b) {
		return ""
	}
	// The innermost mark, or else a link, is the name without words such as "by".
	isName := func(c *box) bool { return c.text > 0 && (isAuthorMark(c) || c.itemprop == "name" || c.link) }
	for inner := b.outermost(isName); len(inner) > 0; inner = b.outermost(isName) {
		b = inner[0]
	}
	if b.digits > 3 || b.text > sentence {
		return ""
	}
	name := lineOf(b)
	return personName(strings.TrimPrefix(strings.TrimPrefix(name, "By "), "by "))
}

// dateIn returns the date of publication that an element is marked as holding, or "".
func dateIn(b *box) string {
	if b.tag != atom.Time && !hasToken(b.itemprop, "datePublished") && dateWords.find(b) == "" || hasToken(b.itemprop, "dateModified") {
		return ""
	}
	return firstValid(isoDate, b.attr("datetime"), b.attr("content"), b.attr("title"), lineOf(b))
}
