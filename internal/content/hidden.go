package content

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

var (
	collapsibleWords  = words("accordion tab tabs tabpanel tabbed panel collapse collapsible faq answer toggle spoiler description more details carousel slide")
	accordionWords    = words("accordion faq")
	screenReaderWords = words("sr visually visuallyhidden screenreader offscreen")
)

// removeHidden removes the text that a page hides from its readers. What a click shows stays.
func (s *survey) removeHidden() {
	whole := s.page.measures
	opened := map[*box]bool{}
	for _, b := range s.elements {
		switch {
		case b.removed:
		case isInvisible(b) && b.mains == 0, isHidden(b) && !opened[b] && !s.canBeOpened(b) && !isWholePage(&b.measures, &whole):
			b.remove()
		case b.hasChild(isHidden):
			markOpened(b.children, &whole, opened)
		}
	}
	s.page.measure()
}

func isHidden(b *box) bool { return b.hidden || b.ariaHidden && b.text > 0 || hasHidingClass(b) }

// isInvisible reports whether an element is on the page, but not for the eye.
func isInvisible(b *box) bool {
	if b.tiny {
		// A row of inline blocks has no font size, so that no space shows between them. Each then sets its own.
		return b.disguised || !b.hasChild(func(c *box) bool { return c.class != "" || c.has("style") })
	}
	// In a cell, the words for a screen reader stand for a tick or a cross.
	return b.disguised || isForScreenReaders(b) && (!isShort(b) || !isAloneInCell(b))
}

// markOpened marks the siblings that a reader can open, known by their neighbors: a panel after its button, and the slides of a series.
func markOpened(siblings []*box, page *measures, opened map[*box]bool) {
	var fragments measures
	hasTwin := slices.ContainsFunc(siblings, isForScreenReaders)
	shown, hidden := map[string]int{}, map[string]int{}
	for _, b := range siblings {
		if isHidden(b) {
			hidden[b.firstClass()]++
			if b.links > 0 {
				fragments.add(&b.measures)
			}
		} else if b.text > 0 {
			shown[b.firstClass()]++
		}
	}
	afterButton := false
	for _, b := range siblings {
		class := b.firstClass()
		isSlide := class != "" && shown[class] > 0 && hidden[class] > 1 && b.tag != atom.P
		opened[b] = isBlock(b.tag) && (isSlide || afterButton && b.prose > 0 || b.links > 0 && fragments.links >= 20 && isWholePage(&fragments, page)) || hasTwin && !b.hidden && b.ariaHidden && isShort(b)
		if b.text > 0 {
			afterButton = b.text < 3*sentence && b.find(isExpander) != nil
		}
	}
}

func isForScreenReaders(b *box) bool { return screenReaderWords.find(b) != "" && b.place&inCode == 0 }

func isExpander(b *box) bool { return b.has("aria-expanded") }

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

// isWholePage reports whether a hidden element is the page itself, which a script shows once it has loaded or a dialog has closed.
func isWholePage(b, page *measures) bool {
	restIsEmpty := page.text-b.text < sentence && page.headings == b.headings && b.headings > 0
	hasMostLinks := b.links >= 20 && 2*b.links > page.links
	return b.mains > 0 || 2*b.weight() > page.weight() && (b.titles > 0 && b.titles == page.titles || restIsEmpty || hasMostLinks) || b.text == page.text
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
	isText := b.place&inText != 0 || b.class == "" && (b.place&amongParagraphs != 0 || b.tag == atom.P) || hasHidingClass(b) && b.tag == atom.P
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
