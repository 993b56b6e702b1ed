package content

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// boilerplate applies in this order, from the surest rule to the least sure. Each weighs what the earlier ones left.
var boilerplate = []rule{
	{test: isLandmark, maxShare: 0.999},
	{test: isLinkSidebar, maxShare: 0.99},
	{test: isSidebar, maxShare: 0.6},
	{words: words("footer copyright colophon"), test: isOutsideContent, maxShare: 0.9},
	{words: words("header masthead topbar legal"), test: isSiteHeader, maxShare: 0.7},
	{words: navigationWords, test: isNavigation, maxShare: 0.6},
	{words: overlayWords, test: hasNoCodeOrTable, maxShare: 0.3},
	{words: words("editsection"), test: isShort, maxShare: 0.3, entersText: true},
	{words: sidebarWords, test: not(isAuthorsNote), maxShare: 0.4},
	{words: relatedWords, test: hasLinksAndNoCode, maxShare: 0.4},
	{test: hasRelatedHeading, maxShare: 0.3},
	{test: isInsetOfLinks, maxShare: 0.3},
	{words: controlWords, test: isButtonBar, maxShare: 0.3},
	{test: isWidget, maxShare: 0.3},
	comments,
	{words: words("signature extras badge badges reputation avatar bio"), test: isUserProfile, maxShare: 0.3},
}

var (
	commentWords = words("comments comment disqus respond reviews review")
	// comments that are most of a page are a thread, and stay. Under a blog post, allComments go.
	comments    = rule{words: commentWords, test: isNotAmongParagraphs, maxShare: 0.5, allOrNone: true}
	allComments = rule{words: commentWords, test: isNotAmongParagraphs, maxShare: 1, allOrNone: true}
)

var (
	navigationWords = words(`nav navbar navigation navheader navfooter menu megamenu breadcrumb breadcrumbs pagination pager
		skip jump toolbar dropdown tags mobile noprint printfooter catlinks`)
	overlayWords = words(`cookie cookies consent gdpr modal popup popover drawer newsletter subscribe signup login minicart
		ad ads advert advertisement`)
	relatedWords  = words("related recommended recommendations recommendation recs upsell upsells similar recently popular trending")
	controlWords  = words("filter filters facet facets sort btn button buttons actions reactions vote share sharing social")
	sidebarWords  = words("sidebar rail")
	tocWords      = words("contents toc")
	footnoteWords = words("footnote footnotes endnotes")
	priceWords    = words("price")

	permalinkSigns = []string{"¶", "#", "§", "🔗", "⚓"}

	relatedHeading = regexp.MustCompile(`(?i)^(related (post|article|product|stor|thread|discussion|search|item)|` +
		`similar (thread|item|product)|recommended for|you m(ay|ight) (also )?(like|be int)|more (from|like|topics|stories|articles)|` +
		`recently viewed|(customers|people) (also|who)|frequently bought|read next|trending|(recent|popular|latest) (posts|articles))`)
)

// isLandmark reports whether the page itself marks an element as the site's.
func isLandmark(b *box) bool {
	switch b.role {
	case "banner", "contentinfo", "dialog", "alertdialog", "search", "menu", "menubar", "toolbar", "tooltip":
		return true
	case "navigation":
		return !isTableOfContents(b)
	}
	switch b.tag {
	case atom.Nav:
		return !isTableOfContents(b)
	case atom.Dialog, atom.Search:
		return true
	case atom.Footer:
		return !holdsFootnotes(b) && (b.place&inArticle == 0 || b.linkShare() > 0.3 && b.parent.tag != atom.Blockquote)
	case atom.Header:
		return isSiteHeader(b)
	}
	return false
}

func holdsFootnotes(b *box) bool { return b.role == "doc-endnotes" || footnoteWords.find(b) != "" }

// isTableOfContents reports whether navigation is the author's: it stands under a heading, and is called contents or is most of the page.
func isTableOfContents(b *box) bool {
	section := b.parent
	if section.firstHeading == nil || section.firstHeading.parent != section {
		return false
	}
	isPage := section.tag == atom.Body || isMain(section) || isArticle(section)
	return b.place&inMain != 0 && tocWords.find(b) != "" || isPage && b.weight() > 0.6*section.weight()
}

func not(test func(*box) bool) func(*box) bool { return func(b *box) bool { return !test(b) } }

func isOutsideContent(b *box) bool { return b.place&(inMain|inArticle) == 0 }

func isSiteHeader(b *box) bool { return isOutsideContent(b) && b.linkShare() > 0.33 }

func isNotAmongParagraphs(b *box) bool { return b.place&amongParagraphs == 0 || b.headings+b.links > 0 }

func isAside(b *box) bool { return b.tag == atom.Aside || b.role == "complementary" }

func isSidebar(b *box) bool { return isAside(b) && !isAuthorsNote(b) }

func isLinkSidebar(b *box) bool {
	return (isAside(b) || sidebarWords.find(b) != "") && b.linkShare() > 0.8 && isOutsideContent(b)
}

// isAuthorsNote is true of a box of text within the content, such as a tip or a footnote.
func isAuthorsNote(b *box) bool {
	if b.place&amongParagraphs != 0 || b.code > 0 || b.role == "note" || strings.Contains(b.class, "note") {
		return true
	}
	return !isOutsideContent(b) && b.linkShare() <= 0.3 && (b.prose > 0 || b.links == 0)
}

// isNavigation is false of a restaurant's menu, which has few links.
func isNavigation(b *box) bool {
	return !b.isProse() && !isProductGrid(b) && b.code == 0 && (b.linkShare() > 0.2 || b.text < sentence || b.tables > 0 && b.links > 0)
}

func hasOnlyLabels(b *box) bool { return !b.isProse() && !isProductGrid(b) && hasNoCodeOrTable(b) }

// isButtonBar is false of an embedded post, whose wrapper may be named "social".
func isButtonBar(b *box) bool { return hasOnlyLabels(b) && !hasQuote(b) }

func hasQuote(b *box) bool { return b.quotes > 0 }

func hasNoCodeOrTable(b *box) bool { return b.code+b.tables == 0 }

// isProductGrid reports whether an element shows goods with their prices. Shops name such a grid for its filters or its pages.
func isProductGrid(b *box) bool {
	return b.pictures >= 4 && b.links >= 4 && b.digits >= 12 && b.digits*25 >= b.text
}

func isShort(b *box) bool { return b.text < 3*sentence }

// isUserProfile is false of a function's signature.
func isUserProfile(b *box) bool {
	return b.code == 0 && b.tag != atom.Dt && b.place&amongParagraphs == 0 && !isHeading(b)
}

func hasLinksAndNoCode(b *box) bool { return b.links > 0 && b.code == 0 }

// hasRelatedHeading reports whether an element leads to other pages under a heading such as "You may also like".
func hasRelatedHeading(b *box) bool {
	return b.firstHeading != nil && b.links > 1 && b.linkShare() > 0.2 && relatedHeading.MatchString(b.firstHeading.shortText())
}

// isInsetOfLinks reports whether a box with a heading and links to other pages interrupts the paragraphs of a text.
func isInsetOfLinks(b *box) bool {
	if b.place&betweenParagraphs == 0 || b.firstHeading == nil || isHeading(b) || b.prose > 0 || b.code+b.tables+b.quotes > 0 {
		return false
	}
	isAnchorLink := func(c *box) bool { return c.link && strings.HasPrefix(c.attr("href"), "#") }
	return b.links > 0 && 5*b.linked > 4*(b.text-b.firstHeading.text) && b.linked > b.firstHeading.linked && b.find(isAnchorLink) == nil
}

// isWidget reports whether an element is a form, or stands in for a button.
func isWidget(b *box) bool {
	switch {
	case b.tag == atom.Form:
		return hasOnlyLabels(b) && b.outermost(func(c *box) bool { return c.digits > 0 && priceWords.find(c) != "" }) == nil
	case b.role == "status":
		return hasOnlyLabels(b)
	case b.role == "button", b.deadLink:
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
		return b.place&inText == 0 && b.text < sentence && !isCollapsible(b) && !isTaskLabel(b)
	case atom.Button:
		namesFold := isExpander(b) && (b.text >= sentence/3 || isQuestion(b) || titlesPanel(b)) || b.role == "tab" || isInAccordion(b)
		return (b.place&inText == 0 || b.place&inCode != 0) && b.headings == 0 && !namesFold && b.text < sentence
	}
	return false
}

// isTaskLabel reports whether a label names an item of a checklist. One that a form sends has a name.
func isTaskLabel(label *box) bool {
	if label.text == 0 || label.parent.text > label.text {
		return false
	}
	task := label.parent.find(isTaskBox)
	return task != nil && (task.has("disabled") || !task.has("name") && !task.has("value"))
}

// isGeneratedMark is true of what a generator adds to the author's text:
// line numbers, the label of a code block's language, and signs such as ¶ that link to a heading.
func isGeneratedMark(b *box) bool {
	if b.tag != atom.A {
		return isGutter(b) || isLanguageLabel(b)
	}
	return b.text > 0 && b.text <= 4 && slices.Contains(permalinkSigns, b.shortText()) && strings.Contains(b.attr("href"), "#")
}
