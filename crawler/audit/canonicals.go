package audit

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots/lint"
)

func (a *auditor) checkCanonicals() {
	faults := a.gather()
	for _, who := range a.welcome(searchesWeb) {
		for _, n := range a.nodes {
			if access := who.access[n.id]; n.canonical == nil || n.canonical.end() == n || !access.Allowed || access.NoIndex {
				continue
			}
			switch closed, end := who.firstBlocked(n.canonical), n.canonical.end(); {
			case closed != nil:
				faults.add(cause{rule: who.rule(closed)}, closed, n, who)
			case end.gone():
				faults.add(cause{at: end, detail: "answers " + statusText(end.status)}, end, n, who)
			case who.access[end.id].NoIndex:
				faults.add(cause{at: end, detail: "says noindex"}, end, n, who)
			}
		}
	}
	for _, g := range faults.all() {
		if g.at == nil {
			g.detail = fmt.Sprintf("%s closes to %s", g.rule, g.bots())
		}
		a.report(g, "canonical-to-blocked", lint.Warning,
			fmt.Sprintf("The canonical link of %s leads to %s, which %s.", a.some(g.sources, "page"), a.some(g.targets, "URL"), g.detail),
			"Name a page that can be fetched and indexed.")
	}
}

// checkDeclarations judges how pages write their canonical URL. Pages that go wrong in one way share a template, and so a finding.
func (a *auditor) checkDeclarations() {
	notWeb, hidden, conflicting := a.gather(), a.gather(), a.gather()
	for _, n := range a.nodes {
		switch canonical := n.canonicalURL(); {
		case n.details == nil:
		case n.details.BadCanonical != "":
			notWeb.add(cause{}, n, nil, nil)
		case isUnpublished(canonical, n.url):
			hidden.add(cause{detail: canonical.Origin()}, n, nil, nil)
		case n.details.Canonicals != nil:
			conflicting.add(cause{}, n, nil, nil)
		}
	}
	report := func(g *group, problem, fix string) {
		a.report(g, "bad-canonical", lint.Warning, fmt.Sprintf("The canonical URL of %s %s.", a.some(g.targets, "page"), problem), fix)
	}
	for _, g := range notWeb.all() {
		first := a.nodes[g.targets[0]]
		report(g, fmt.Sprintf("is no http or https URL, so search engines ignore it: %s names %s", a.short(first),
			first.details.BadCanonical),
			"Write each page's public URL in full.")
	}
	for _, g := range hidden.all() {
		report(g, fmt.Sprintf("is on %s, which looks like a local or staging host", g.detail),
			"Set the site's public address wherever its pages are built.")
	}
	for _, g := range conflicting.all() {
		first := a.nodes[g.targets[0]]
		report(g, fmt.Sprintf("is declared in ways that disagree, so search engines may ignore them all: %s names %s",
			a.short(first), strings.Join(first.details.Canonicals, " and ")),
			"Keep one declaration. Look at the Link header, the theme, plug-ins and scripts.")
	}
}

var (
	stagingLabel = regexp.MustCompile(
		`(^|[.-])(staging|stage|stg|dev|develop|development|test|testing|uat|qa|preview|preprod|sandbox|local)\d*[.-]`)
	localSuffix = regexp.MustCompile(`\.(localhost|local|localdomain|internal|lan|test|invalid|home\.arpa|ddev\.site|lndo\.site)$`)
)

// isUnpublished reports whether a page's canonical URL is on a local or staging host other than the page's own.
func isUnpublished(canonical, page weburl.URL) bool {
	_, authority, _ := strings.Cut(canonical.Origin(), "://")
	if strings.HasSuffix(page.Origin(), "://"+authority) {
		return false
	}
	host := canonical.Host()
	if address, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return address.IsPrivate() || !address.IsGlobalUnicast()
	}
	if !strings.Contains(host, ".") || localSuffix.MatchString(host) && weburl.Domain(host) != weburl.Domain(page.Host()) {
		return true
	}
	// A registered name such as dev.to says nothing. One that a hosting service hands out, as in shop-staging.herokuapp.com, does.
	suffix, isRegistry := publicsuffix.PublicSuffix(host)
	if isRegistry {
		suffix = weburl.Domain(host)
	}
	return stagingLabel.MatchString(strings.TrimSuffix(host, suffix))
}

// fewestAlike is how many pages it takes to show the fault of a template.
const fewestAlike = 5

func (a *auditor) checkHomeAsCanonical() {
	homes := map[weburl.URL]bool{}
	for _, o := range a.origins {
		if root := a.find(o.name + "/"); root != nil {
			homes[root.end().url] = true
		}
	}
	naming := a.gather()
	for _, n := range a.nodes {
		canonical := n.canonicalURL()
		namesHome := homes[canonical] || canonical.Path() == "/"
		if !n.inspected() || homes[n.url] || !namesHome || n.saysNoindex() || isUnpublished(canonical, n.url) {
			continue
		}
		if home := n.canonical; home == nil || !home.end().inspected() || home.end().details.Content != n.details.Content {
			naming.add(cause{detail: string(canonical)}, n, nil, nil)
		}
	}
	for _, g := range naming.all() {
		var contents []uint64
		for _, i := range g.targets {
			contents = append(contents, a.nodes[i].details.Content)
		}
		slices.Sort(contents)
		if len(slices.Compact(contents)) >= fewestAlike {
			a.report(g, "bad-canonical", lint.Warning,
				fmt.Sprintf("%s differ in content, but all name the home page, %s, as canonical, so search engines may drop them.",
					a.some(g.targets, "page"), g.detail),
				"Have the template write each page's own URL.")
		}
	}
}

func (a *auditor) checkCanonicalRedirects() {
	moved := a.gather()
	for _, n := range a.nodes {
		if n.canonical != nil && n.canonical.redirects() && !n.canonical.end().gone() {
			moved.add(cause{}, n.canonical, n, nil)
		}
	}
	for _, g := range moved.all() {
		a.report(g, "canonical-redirects", lint.Note, fmt.Sprintf("The canonical link of %s leads to %s, which %s.",
			a.some(g.sources, "page"), a.some(g.targets, "URL"), agree(g.targets, "redirects", "redirect")), "Name the final URL.")
	}
}
