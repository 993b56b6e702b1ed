package audit

import (
	"fmt"

	"github.com/mannerbot/mannerbot/robots/lint"
)

// An anchor is a place on a page, as a link names it.
type anchor struct {
	linked   *node
	fragment string
}

type missingAnchor struct {
	anchor
	pages []id
}

func (a *auditor) checkAnchors() {
	lacking := map[string]int{}
	for _, m := range a.missing {
		lacking[m.fragment]++
	}
	// A fragment that several pages lack is the fault of a template. Any other is that of the page which lacks it.
	causeOf := func(m *missingAnchor) cause {
		if lacking[m.fragment] > 1 {
			return cause{detail: m.fragment}
		}
		return cause{at: m.linked.end()}
	}
	for _, part := range partition(a.missing, causeOf) {
		var references []reference
		for _, m := range part {
			link := a.follow(m.linked.url).Link
			link.URL, link.Reason = link.URL+"#"+m.fragment, "the page has no such id or name"
			references = append(references, reference{link, distinct(m.pages)})
		}
		pages := pagesOf(references)
		a.reportLinks(references, "broken-anchor", lint.Note,
			fmt.Sprintf("%s %s to %s, but no element there has such an id or name.",
				a.some(pages, "page"), agree(pages, "links", "link"), a.someLinks(references, "anchor")),
			"Correct the part after the #, or give the element that id. Nothing, if a script handles it.")
	}
}
