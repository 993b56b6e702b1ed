package content

import "golang.org/x/net/html/atom"

// A rule knows one kind of boilerplate: the parts of a page that belong to the site and not to the author.
type rule struct {
	// words, if any, must name the element.
	words vocabulary
	// test, if any, must be true of it.
	test func(*box) bool
	// maxShare is the greatest share of the page's weight that such boilerplate has. More than that is what the page is about.
	maxShare float64
	// allOrNone spares every match once they are too heavy together, whatever their words.
	allOrNone bool
	// entersText lets the rule look into sentences, headings and tables. No rule looks into code.
	entersText bool
}

// remove takes a rule's boilerplate out of the content.
// Elements that one word names are weighed together, so that the fifty "filters" of a shop that sells them stay.
func (s *survey) remove(r rule) {
	limit := r.maxShare * s.page.weight()
	var found []*box
	totals := map[string]float64{}
	// A match that lies in an earlier one has been weighed with it.
	var weighedUntil int32
	for _, b := range s.candidates(r) {
		if b.removed || !r.matches(b) || b.weight() > limit && !r.allOrNone || s.isEssential(b) {
			continue
		}
		found = append(found, b)
		if b.index >= weighedUntil {
			totals[r.group(b)] += b.weight()
			weighedUntil = b.end
		}
	}
	for _, b := range found {
		if b.removed || totals[r.group(b)] > limit {
			continue
		}
		if authors := s.authorsIn(b); len(authors) == 1 && !r.allOrNone && b.prose < 2*sentence {
			b.keepOnly(authors...)
		} else {
			b.remove()
		}
	}
	s.page.measure()
}

func (s *survey) candidates(r rule) []*box {
	if r.words != nil {
		return s.named
	}
	return s.elements
}

func (r *rule) group(b *box) string {
	if r.allOrNone {
		return ""
	}
	return r.words.find(b)
}

func (r *rule) matches(b *box) bool {
	if r.words != nil && r.words.find(b) == "" || b.place&inCode != 0 || b.place&inText != 0 && !r.entersText {
		return false
	}
	if r.words != nil && !r.entersText && isBodyText(b) {
		return false
	}
	return r.test == nil || r.test(b)
}

// isBodyText reports whether a heading or a paragraph stands in the author's text, whatever its class says.
func isBodyText(b *box) bool {
	return (isHeading(b) || b.tag == atom.P) && b.place&amongParagraphs != 0 && b.links == 0
}

// isEssential reports whether an element holds the main part or the title.
// A title with nothing under it, on a page that has another, is a logo.
func (s *survey) isEssential(b *box) bool {
	return b.mains > 0 || b.titles > 0 && (b.titles == s.page.titles || b.prose > 0)
}
