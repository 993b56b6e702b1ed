package audit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/mannerbot/mannerbot/robots/lint"
)

// languageCode is the form that Google reads: ISO 639-1, then perhaps a script, then perhaps ISO 3166-1 alpha-2.
var languageCode = regexp.MustCompile(`(?i)^([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|\d{3}))?$`)

// reservedRegions are known to BCP 47, but are no country's code.
var reservedRegions = []string{"UK", "EU", "UN", "EZ", "ZZ"}

// whyNoLanguage returns "" for a sound value of hreflang.
func whyNoLanguage(code string) string {
	parts := languageCode.FindStringSubmatch(code)
	switch {
	case strings.EqualFold(code, "x-default"):
		return ""
	case parts == nil:
		return "it is not of the form en or en-GB"
	}
	if _, err := language.ParseBase(parts[1]); err != nil {
		return parts[1] + " is no language's code"
	}
	if _, err := language.ParseScript(parts[2]); parts[2] != "" && err != nil {
		return parts[2] + " is no script's code"
	}
	region, err := language.ParseRegion(parts[3])
	switch name := strings.ToUpper(parts[3]); {
	case name == "UK":
		return "the United Kingdom's code is GB"
	case name != "" && (err != nil || slices.Contains(reservedRegions, name) || region.IsPrivateUse() && name != "XK"):
		return parts[3] + " is no region's code"
	}
	return ""
}

// checkAlternates judges the hreflang links of the pages that may be indexed.
func (a *auditor) checkAlternates() {
	codes, targets, whyByCode := a.newGrouping(), a.newGrouping(), map[string]string{}
	var foreign []reference
	for _, n := range a.active {
		if n.alternates == nil || !a.google.mayIndex(n) {
			continue
		}
		for _, other := range n.alternates {
			why, known := whyByCode[other.lang]
			if !known {
				why = whyNoLanguage(other.lang)
				whyByCode[other.lang] = why
			}
			if why != "" {
				codes.add(cause{detail: other.lang}, n, nil, nil)
			}
			if other.node == nil {
				if got := a.followLink(other.url); got.broken() {
					foreign = append(foreign, reference{got.Link, []id{n.id}})
				}
			} else if fault := a.faultOfAlternate(n, other.node); fault != "" {
				targets.add(cause{detail: fault}, other.node, n, nil)
			}
		}
	}
	for _, g := range codes.all() {
		a.report(g, "bad-hreflang", lint.Warning,
			fmt.Sprintf(`Search engines ignore hreflang="%s" on %s: %s.`, g.detail, a.some(g.targets, "page"), whyByCode[g.detail]),
			"Write a language from ISO 639-1, perhaps with a region from ISO 3166-1, as in de or en-GB.").Cause = g.detail
	}
	const fix = "Name only pages that can be indexed, and give every version of a page the same hreflang links."
	for _, g := range targets.all() {
		a.report(g, "bad-hreflang", lint.Warning, fmt.Sprintf("The hreflang links of %s lead to %s, and %s %s.",
			a.some(g.sources, "page"), a.some(g.targets, "URL"), agree(g.targets, "that", "each"), g.detail), fix)
	}
	if foreign != nil {
		a.reportLinks(foreign, "bad-hreflang", lint.Warning, fmt.Sprintf("The hreflang links of %s lead to %s, and no page is there.",
			a.some(pagesOf(foreign), "page"), a.someLinks(foreign, "URL")), fix)
	}
}

// faultOfAlternate returns "" if the other page is sound, or was not read.
func (a *auditor) faultOfAlternate(page, other *node) string {
	end := other.end()
	linksBack := func(back alternate) bool { return back.node != nil && back.node.end().identity() == page.identity() }
	switch {
	case end == page:
	case a.google.firstBlocked(other) != nil:
		return "is closed to Googlebot"
	case end.gone() || end.failing() || redirectFault(other.chain()).at != nil:
		return "is broken"
	case a.google.access[end.id].NoIndex:
		return "says noindex"
	case page.namesOtherCanonical() || !end.inspected() || end.needsRendering() || !end.hasAllDetails():
	case !slices.ContainsFunc(end.alternates, linksBack):
		return "does not link back"
	}
	return ""
}
