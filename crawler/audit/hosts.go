package audit

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// An otherHost is an origin out of scope that pages refer to.
type otherHost struct {
	root weburl.URL
	// These count the references. linksToRoot is set if one is to its home page.
	links, linksFromSeeds, resources int
	linksToRoot                      bool
	// staging is filled if the host looks like a local or staging one.
	isStaging bool
	staging   []stagingLink
}

type stagingLink struct {
	url  weburl.URL
	page *node
}

func (s *site) noteOtherHost(page *node, link string, isResource bool) {
	if strings.HasPrefix(link, "/") {
		return
	}
	url := weburl.URL(link)
	h := s.otherHosts[url.Origin()]
	if h == nil {
		h = &otherHost{root: weburl.URL(url.Origin() + "/"), isStaging: isStagingOf(url, page.url)}
		s.otherHosts[h.root.Origin()], s.otherHostList = h, append(s.otherHostList, h)
	}
	if isResource {
		h.resources++
	} else {
		h.links, h.linksToRoot = h.links+1, h.linksToRoot || url == h.root
		if page.seed {
			h.linksFromSeeds++
		}
	}
	if h.isStaging {
		h.staging = append(h.staging, stagingLink{url, page})
	}
}

// publicOrigin returns the address that a site was built for, if it is served at another and so its links lead away.
func (a *auditor) publicOrigin(read []*node) string {
	page := read[0]
	if slices.ContainsFunc(read, func(n *node) bool { return !every(n.links, func(i id) bool { return a.nodes[i].end() == n }) }) {
		return ""
	}
	for _, h := range a.otherHostList {
		isCanonical := page.foreignCanonical != "" && page.foreignCanonical.Origin() == h.root.Origin()
		// Without a canonical URL it takes more to tell a site's own address from a friend's.
		looksOwn := page.canonical == nil && h.linksToRoot && h.links > 1 &&
			(h.resources > 0 || a.folder != nil && len(read) > 1 || !isPublic(page.url) && isPublic(h.root))
		if isCanonical && h.links > 0 || looksOwn {
			return h.root.Origin()
		}
	}
	return ""
}

// sayWhatIsElsewhere covers the site that is served at another address than its own, but has some relative links.
func (a *auditor) sayWhatIsElsewhere() {
	home := a.nodes[0].end()
	isTrial := len(a.seeds) == 1 && (a.folder != nil || !isPublic(home.url))
	for _, h := range a.otherHostList {
		isCanonical := home.foreignCanonical != "" && home.foreignCanonical.Origin() == h.root.Origin()
		// Many generators write no canonical URL. But a home page links to a friend's site less than to its own.
		looksOwn := isTrial && home.canonical == nil && h.linksToRoot && h.linksFromSeeds > len(home.links)
		if !a.sawNothing && (isCanonical && h.links > 0 || looksOwn) {
			a.leaveOut("The site seems to be built for %s, so the audit did not follow %s to that address. "+
				"An audit of its folder with --base-url %s checks them.", h.root, plain.Counted(h.links, "link"), shellWord(string(h.root)))
		}
	}
}

func (a *auditor) checkStagingLinks() {
	var references []reference
	for _, h := range a.otherHostList {
		links := slices.DeleteFunc(h.staging, func(l stagingLink) bool { return l.page.stale || !isPublic(l.page.url) })
		for _, alike := range partition(links, func(l stagingLink) weburl.URL { return l.url }) {
			r := reference{Link: Link{URL: string(alike[0].url)}}
			for _, l := range alike {
				r.pages = appendNode(r.pages, l.page)
			}
			references = append(references, reference{r.Link, distinct(r.pages)})
		}
	}
	// A staging host may be within the scope.
	if home := weburl.URL(a.home.name + "/"); len(a.origins) > 1 && isPublic(home) {
		for _, r := range a.linksTo(func(n *node) bool { return n.origin != a.home && isStagingOf(n.url, home) }) {
			if r.pages = slices.DeleteFunc(r.pages, func(i id) bool { return !isPublic(a.nodes[i].url) }); len(r.pages) > 0 {
				references = append(references, r)
			}
		}
	}
	for _, alike := range partition(references, func(r reference) string { return weburl.URL(r.URL).Origin() }) {
		host, pages := weburl.URL(alike[0].URL).Origin(), pagesOf(alike)
		a.reportLinks(alike, "link-to-staging", lint.Warning,
			fmt.Sprintf("%s %s to %s, which looks like a local or staging host.",
				a.some(pages, "page"), agree(pages, "refers", "refer"), host),
			"Write the public address in its place. Look at the site's base URL, and at content that was copied from that host.").Cause = host
	}
}

var (
	stagingLabel = regexp.MustCompile(
		`(^|[.-])(staging|stage|stg|dev|develop|development|test|testing|uat|qa|preview|preprod|sandbox|local)\d*[.-]`)
	// These words say the same on anybody's domain, whereas dev.mysql.com is a public site.
	plainStagingLabel = regexp.MustCompile(`(^|[.-])(staging|stg|uat|preprod)\d*[.-]`)
	localSuffix       = regexp.MustCompile(`\.(localhost|local|localdomain|internal|lan|test|invalid|home\.arpa|ddev\.site|lndo\.site)$`)
)

// isLocal reports whether a host is out of the public's reach. A name under .test may stand in for any site.
func isLocal(host string) bool {
	if address, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return address.IsPrivate() || !address.IsGlobalUnicast()
	}
	return !strings.Contains(host, ".") || localSuffix.MatchString(host) && !strings.HasSuffix(host, ".test")
}

// subdomain returns what a host's owner has chosen of its name.
// A registered name such as dev.to says nothing, but shop-staging.herokuapp.com does.
func subdomain(host string) string {
	suffix, isRegistry := publicsuffix.PublicSuffix(host)
	if isRegistry {
		suffix = weburl.Domain(host)
	}
	return strings.TrimSuffix(host, suffix)
}

func isPublic(url weburl.URL) bool {
	return !isLocal(url.Host()) && !stagingLabel.MatchString(subdomain(url.Host()))
}

// isUnpublished reports whether a page's canonical URL is on a local or staging host other than the page's own.
func isUnpublished(canonical, page weburl.URL) bool {
	_, authority, _ := strings.Cut(canonical.Origin(), "://")
	if strings.HasSuffix(page.Origin(), "://"+authority) {
		return false
	}
	host := canonical.Host()
	return !isPublic(canonical) || localSuffix.MatchString(host) && weburl.Domain(host) != weburl.Domain(page.Host())
}

// isStagingOf is [isUnpublished] for a link, which may well lead to somebody else's site.
func isStagingOf(link, page weburl.URL) bool {
	host := link.Host()
	isOwn := weburl.Domain(host) == weburl.Domain(page.Host())
	isTest := strings.HasSuffix(host, ".test") && !strings.HasSuffix(page.Host(), ".test")
	return isUnpublished(link, page) && (isLocal(host) || isTest || isOwn || plainStagingLabel.MatchString(subdomain(host)))
}
