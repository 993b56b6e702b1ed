package content

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

var (
	collapsibleWords = words(`accordion tab tabs tabpanel tabbed panel collapse collapsible faq answer toggle spoiler
		description more details carousel slide`)
	accordionWords    = words("accordion faq")
	screenReaderWords = words("sr visually visuallyhidden screenreader offscreen")
)

// removeHidden removes the text that a page hides from its readers. What a click shows stays.
func (s *survey) removeHidden() {
	page := s.page.measures
	spared := map[*box]bool{}
	for _, b := range s.elements {
		switch {
		case b.removed:
		case b.text > 0 && isInvisible(b) && b.mains == 0:
			b.remove()
		case isHidden(b) && !spared[b] && !s.canBeOpened(b) && !isWholePage(&b.measures, &page):
			b.remove()
		case b.hasChild(isHidden):
			spareBySiblings(b.children, &page, spared)
		}
	}
	s.page.measure()
}

func isHidden(b *box) bool { return b.hidden || b.ariaHidden && b.text > 0 || b.hiddenByClass }

// isInvisible reports whether an element is on the page, but not for the eye.
func isInvisible(b *box) bool {
	if b.tiny {
		// A row of inline blocks has no font size, so that no space shows between them. Each then sets its own.
		return b.disguised || !b.hasChild(func(c *box) bool { return c.class != "" || c.has("style") })
	}
	// In a cell, the words for a screen reader stand for a tick or a cross.
	return b.disguised || isForScreenReaders(b) && (!isShort(b) || !isAloneInCell(b))
}

// spareBySiblings marks the hidden elements that a reader can see after all, as their siblings show.
func spareBySiblings(siblings []*box, page *measures, spared map[*box]bool) {
	shown, hidden := map[string]int{}, map[string]int{}
	var fragments measures
	for _, b := range siblings {
		switch {
		case isHidden(b):
			hidden[b.firstClass()]++
			if b.links > 0 {
				fragments.add(&b.measures)
			}
		case b.text > 0:
			shown[b.firstClass()]++
		}
	}
	// A server may stream its page as hidden fragments, which a script puts in place.
	isStreamed := fragments.links >= manyLinks && isWholePage(&fragments, page)
	hasSpokenCopy := slices.ContainsFunc(siblings, isForScreenReaders)
	afterButton, afterQuestion := false, false
	for _, b := range siblings {
		class := b.firstClass()
		isSlide := class != "" && shown[class] > 0 && hidden[class] > 1 && b.tag != atom.P
		isPanel := afterButton && (b.prose > 0 || afterQuestion && b.linkShare() < 0.5)
		isCopyForEyes := hasSpokenCopy && b.ariaHidden && !b.hidden && isShort(b)
		if isCopyForEyes || isBlock(b.tag) && (isSlide || isPanel || isStreamed && b.links > 0) {
			spared[b] = true
		}
		if b.text > 0 {
			afterButton = isShort(b) && b.find(isExpander) != nil
			afterQuestion = afterButton && isQuestion(b)
		}
	}
}

func isForScreenReaders(b *box) bool {
	return (screenReaderWords.find(b) != "" || strings.Contains(b.class, "screen-reader")) && b.place&inCode == 0
}

func isExpander(b *box) bool { return b.has("aria-expanded") }

// titlesPanel reports whether a button and the text that it shows make up an item of an accordion.
func titlesPanel(b *box) bool {
	const mostParts = 5 // with the space between them
	isPanel := func(c *box) bool { return c.id != "" && c.id == controlledID(b) && c.text > 0 && c.linkShare() < 0.5 }
	return len(b.parent.children) <= mostParts && slices.ContainsFunc(b.siblingsAfter(), isPanel) &&
		!slices.ContainsFunc(b.siblingsBefore(), func(c *box) bool { return c.text > 0 })
}

func isQuestion(b *box) bool { return strings.ContainsAny(b.shortText(), "?？؟") }

// hasHidingClass knows the classes of common stylesheets, unless another class shows the element on some screens.
func hasHidingClass(b *box) (hides bool) {
	if !strings.Contains(b.class, "hid") && !strings.Contains(b.class, "d-none") || b.place&inCode != 0 {
		return false
	}
	for name := range strings.FieldsSeq(b.class) {
		switch {
		case name == "hidden", name == "hide", name == "is-hidden", name == "d-none":
			hides = true
		case strings.Contains(name, "print"):
		case strings.Contains(name, ":"), strings.HasPrefix(name, "d-"):
			return false
		}
	}
	return hides
}

// manyLinks is more than a hidden note has, and fewer than a page.
const manyLinks = 20

// isWholePage reports whether what is hidden is the page itself, which a script shows once it has loaded or a dialog has closed.
func isWholePage(hidden, page *measures) bool {
	if hidden.mains > 0 || hidden.text == page.text {
		return true
	}
	hasAllTitles := hidden.titles > 0 && hidden.titles == page.titles
	hasMostLinks := hidden.links >= manyLinks && 2*hidden.links > page.links
	restIsEmpty := page.text-hidden.text < sentence && hidden.headings > 0 && hidden.headings == page.headings
	return 2*hidden.weight() > page.weight() && (hasAllTitles || hasMostLinks || restIsEmpty)
}

// canBeOpened reports whether a click shows a hidden element.
func (s *survey) canBeOpened(b *box) bool {
	isCodeTab := b.code > 0 && b.parent.code > b.code && b.prose == 0
	return s.controlled[b.id] && b.linkShare() < 0.5 || isCodeTab || isCollapsible(b)
}

// isCollapsible reports whether an element is marked as a tab, a slide, or a part of an accordion.
func isCollapsible(b *box) bool {
	if b.role == "tabpanel" || b.role == "region" || collapsibleWords.find(b) != "" {
		return true
	}
	// What is hidden within a panel's own text is no panel.
	isText := b.place&inText != 0 || b.tag == atom.P || b.class == "" && b.place&amongParagraphs != 0
	return collapsibleWords.find(b.parent) != "" && (!isText || isInAccordion(b))
}

func isInAccordion(b *box) bool {
	return accordionWords.find(b) != "" || accordionWords.find(b.parent) != ""
}

// controlledID returns the id of the element that a button or a tab shows, or "".
func controlledID(b *box) string {
	if !b.link && b.tag != atom.Button && b.role != "button" && b.role != "tab" && !isHeading(b) {
		return ""
	}
	return cmp.Or(b.attr("aria-controls"), strings.TrimPrefix(cmp.Or(b.attr("data-bs-target"), b.attr("data-target")), "#"))
}
