package content

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// furniture applies in this order, from the surest rule to the least sure. Each weighs what the earlier ones left.
var furniture = []rule{
	{test: isLandmark, most: 0.999},
	{test: isColumnOfLinks, most: 0.99},
	{test: isSideColumn, most: 0.6},
	{words: words("footer copyright colophon"), test: isOutsideContent, most: 0.9},
	{words: words("header masthead topbar legal"), test: isLinkedFrame, most: 0.7},
	{words: navigationWords, test: isSignposts, most: 0.6},
	{words: overlayWords, test: hasNoCodeOrTable, most: 0.3},
	{test: isOutOfSight, most: 0.3, entersText: true},
	{test: isDecoration, most: 0.1},
	{words: words("sr visually visuallyhidden screenreader editsection"), test: isAsideForListeners, most: 0.3, entersText: true},
	{words: sidebarWords, test: isNoAuthorsNote, most: 0.4},
	{words: relatedWords, test: leadsAway, most: 0.4},
	{test: opensWithInvitation, most: 0.3},
	{words: controlWords, test: isScraps, most: 0.3},
	{test: isWidget, most: 0.3},
	{words: words("comments comment disqus respond reviews review"), test: isNotAmongParagraphs, most: 0.5, allOrNone: true},
	{words: words("signature extras badge badges reputation avatar bio"), test: isProfile, most: 0.3},
}

var (
	navigationWords = words(`nav navbar navigation navheader navfooter menu megamenu breadcrumb breadcrumbs pagination pager
		skip toolbar dropdown tags mobile`)
	overlayWords = words(`cookie cookies consent gdpr modal popup popover drawer newsletter subscribe signup login minicart
		ad ads advert advertisement`)
	relatedWords = words("related recommended recommendations recommendation recs upsell upsells similar recently popular trending")
	controlWords = words("filter filters facet facets sort btn button buttons actions reactions vote share sharing social")
	foldWords    = words("accordion tab tabs tabpanel tabbed panel " +
		"collapse collapsible faq answer toggle spoiler description more details")
	accordionWords = words("accordion faq")
	sidebarWords   = words("sidebar rail")
	tocWords       = words("contents toc")
	footnoteWords  = words("footnote footnotes endnotes")
	priceWords     = words("price")

	permalinkSigns = []string{"¶", "#", "§", "🔗", "⚓"}

	invitation = regexp.MustCompile(`(?i)^(related (post|article|product|stor|thread|discussion|search|item)|` +
		`similar (thread|item|product)|recommended for|you m(ay|ight) (also )?(like|be int)|more (from|like|topics|stories|articles)|` +
		`recently viewed|(customers|people) (also|who)|frequently bought|read next|trending|(recent|popular|latest) (posts|articles))`)
)

// isLandmark reports whether the page itself marks an element as the site's.
func isLandmark(b *box) bool {
	switch b.role {
	case "banner", "contentinfo", "dialog", "alertdialog", "search", "menu", "menubar", "toolbar", "tooltip":
		return true
	case "navigation":
		return !isContents(b)
	}
	switch b.tag {
	case atom.Nav:
		return !isContents(b)
	case atom.Dialog, atom.Search:
		return true
	case atom.Footer:
		return !holdsFootnotes(b) && (b.place&inArticle == 0 || b.linkShare() > 0.3 && b.parent.tag != atom.Blockquote)
	case atom.Header:
		return isLinkedFrame(b)
	}
	return false
}

func holdsFootnotes(b *box) bool { return b.role == "doc-endnotes" || footnoteWords.find(b) != "" }

// isContents reports whether navigation is the author's: it stands under a heading, and is called contents or is most of the page.
func isContents(b *box) bool {
	section := b.parent
	if section.opening == nil || section.opening.parent != section {
		return false
	}
	isPage := section.tag == atom.Body || isMain(section) || isArticle(section)
	return b.place&inMain != 0 && tocWords.find(b) != "" || isPage && b.weight() > 0.6*section.weight()
}

func isOutsideContent(b *box) bool { return b.place&(inMain|inArticle) == 0 }

func isLinkedFrame(b *box) bool { return isOutsideContent(b) && b.linkShare() > 0.33 }

func isNotAmongParagraphs(b *box) bool { return b.place&amongParagraphs == 0 || b.headings+b.links > 0 }

func isAside(b *box) bool { return b.tag == atom.Aside || b.role == "complementary" }

func isSideColumn(b *box) bool { return isAside(b) && isNoAuthorsNote(b) }

func isColumnOfLinks(b *box) bool {
	return (isAside(b) || sidebarWords.find(b) != "") && b.linkShare() > 0.8 && isOutsideContent(b)
}

// isNoAuthorsNote is false of a box of text within the content, such as a tip or a footnote.
func isNoAuthorsNote(b *box) bool {
	if b.place&amongParagraphs != 0 || b.code > 0 || b.role == "note" || strings.Contains(b.class, "note") {
		return false
	}
	return isOutsideContent(b) || b.linkShare() > 0.3 || b.prose == 0 && b.links > 0
}

// isSignposts is false of a restaurant's menu, which has few links.
func isSignposts(b *box) bool {
	return !b.isProse() && !isCatalogue(b) && b.code == 0 && (b.linkShare() > 0.2 || b.text < sentence || b.tables > 0 && b.links > 0)
}

func isScraps(b *box) bool { return !b.isProse() && !isCatalogue(b) && hasNoCodeOrTable(b) }

func hasNoCodeOrTable(b *box) bool { return b.code+b.tables == 0 }

// isCatalogue reports whether an element shows goods with their prices. Shops name such a grid for its filters or its pages.
func isCatalogue(b *box) bool {
	return b.pictures >= 4 && b.links >= 4 && b.digits >= 12 && b.digits*25 >= b.text
}

func isShort(b *box) bool { return b.text < 3*sentence }

func isAsideForListeners(b *box) bool { return isShort(b) && !isAloneInCell(b) }

// isProfile is false of a function's signature.
func isProfile(b *box) bool {
	return b.code == 0 && b.tag != atom.Dt && b.place&amongParagraphs == 0 && !isHeading(b)
}

func leadsAway(b *box) bool { return b.links > 0 && b.code == 0 }

// opensWithInvitation reports whether an element leads to other pages under a heading such as "You may also like".
func opensWithInvitation(b *box) bool {
	return b.opening != nil && b.links > 1 && b.linkShare() > 0.2 && invitation.MatchString(b.opening.shortText())
}

// isFolded reports whether a click shows an element, as with a tab or the answer to a question.
func isFolded(b *box) bool {
	return b.role == "tabpanel" || b.role == "region" || b.code > 0 || b.isControlled && b.linkShare() < 0.5 ||
		foldWords.find(b) != "" || foldWords.find(b.parent) != ""
}

func isInAccordion(b *box) bool {
	return accordionWords.find(b) != "" || accordionWords.find(b.parent) != ""
}

func isOutOfSight(b *box) bool { return (b.hidden || hasHidingClass(b)) && !isFolded(b) }

// hasHidingClass knows the classes of common stylesheets, unless another class shows the element on some screens.
func hasHidingClass(b *box) (hides bool) {
	if !strings.Contains(b.class, "hid") && !strings.Contains(b.class, "d-none") {
		return false
	}
	for name := range strings.FieldsSeq(b.class) {
		switch {
		case name == "hidden", name == "hide", name == "is-hidden", name == "d-none":
			hides = true
		case strings.Contains(name, ":"), strings.HasPrefix(name, "d-"):
			return false
		}
	}
	return hides
}

func isDecoration(b *box) bool { return b.mute && !isFolded(b) }

// isWidget reports whether an element is a form, or stands in for a button.
func isWidget(b *box) bool {
	switch {
	case b.tag == atom.Form:
		return isScraps(b) && b.outermost(func(c *box) bool { return c.digits > 0 && priceWords.find(c) != "" }) == nil
	case b.role == "status":
		return isScraps(b)
	case b.role == "button", b.inert:
		return b.headings == 0 && b.text < sentence/2 && !b.has("aria-expanded")
	}
	return false
}

// isControl reports whether an element is there to be operated, not read.
func isControl(b *box) bool {
	switch b.tag {
	case atom.Select, atom.Textarea:
		return true
	case atom.Svg:
		return !isAloneInCell(b)
	case atom.Label:
		return b.place&inText == 0 && b.text < sentence && !isFolded(b)
	case atom.Button:
		namesFold := b.has("aria-expanded") && b.text >= sentence/3 || b.role == "tab" || isInAccordion(b)
		return (b.place&inText == 0 || b.place&inCode != 0) && b.headings == 0 && !namesFold && b.text < sentence
	}
	return false
}

// isOrnament is true of what a generator adds to the author's text: line numbers, and signs such as ¶ that link to a heading.
func isOrnament(b *box) bool {
	if b.tag != atom.A {
		return isGutter(b)
	}
	return b.text > 0 && b.text <= 4 && slices.Contains(permalinkSigns, b.shortText()) && strings.Contains(b.attr("href"), "#")
}
