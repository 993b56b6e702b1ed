package content

// A rule knows one kind of furniture: the parts of a page that belong to the site and not to the author.
type rule struct {
	// words, if any, must name the element.
	words vocabulary
	// test, if any, must be true of it.
	test func(*box) bool
	// most is the greatest share of the content's weight that such furniture has. More than that is what the page is about.
	most float64
	// entersText lets the rule look into sentences, headings and tables. No rule looks into code.
	entersText bool
}

// apply removes the rule's furniture from the content.
// Elements that one word names are weighed together, so that the fifty "comments" of a thread stay.
func (r rule) apply(content *box) {
	whole := content.measures
	limit := r.most * whole.weight()
	matches := func(b *box) bool {
		if b.isText() || b.place&inCode != 0 || b.place&inText != 0 && !r.entersText || r.words != nil && r.words.find(b) == "" {
			return false
		}
		// A title with nothing under it, on a page that has another, is a logo.
		essential := b.mains > 0 || b.titles > 0 && (b.titles == whole.titles || b.prose > 0)
		return !essential && b.weight() <= limit && (r.test == nil || r.test(b))
	}
	totals := map[string]float64{}
	for _, b := range content.outermost(matches) {
		totals[r.words.find(b)] += b.weight()
	}
	if len(totals) > 0 {
		content.prune(func(b *box) bool { return matches(b) && totals[r.words.find(b)] <= limit })
	}
}
