package audit

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// firstBlocked returns the first URL that the bots may not fetch, of n and those that it redirects to.
func (c *class) firstBlocked(n *node) *node {
	for hops := 0; n != nil && hops <= maxHops; hops, n = hops+1, n.location {
		if c.access[n.id].Blocked {
			return n
		}
	}
	return nil
}

func (a *auditor) checkRedirectLoops() {
	faults, chains := a.newGrouping(), map[cause]string{}
	for _, n := range a.active {
		if !n.redirects() || n.topSitemap().declared.file != nil {
			continue
		}
		chain := n.chain()
		c := redirectFault(chain)
		if c.at == nil {
			continue
		}
		var names []string
		for _, hop := range chain {
			faults.add(c, hop, nil, nil)
			names = append(names, a.short(hop))
		}
		if !n.isLedToByRedirect() {
			faults.add(c, nil, n.from, nil)
		}
		chains[c] = cmp.Or(chains[c], strings.Join(names, " -> "))
	}
	for _, g := range faults.all() {
		a.report(g, "redirect-loop", lint.Error, fmt.Sprintf("The redirects %s: %s.", g.detail, chains[g.cause]),
			"Make the first URL redirect straight to the final page.")
	}
}

func (n *node) isLedToByRedirect() bool { return n.from != nil && n.from.redirects() }

// redirectFault returns one cause for all the chains that share a fault, or a zero one.
func redirectFault(chain []*node) cause {
	last := chain[len(chain)-1]
	if first := slices.Index(chain, last); first < len(chain)-1 {
		return cause{at: slices.MinFunc(chain[first:], func(x, y *node) int { return cmp.Compare(x.id, y.id) }), detail: "form a loop"}
	}
	switch {
	case len(chain) > maxHops+1:
		// A longer chain's later hops share the fault of its end.
		for hops := 0; last.location != nil && hops < 10*maxHops; hops++ {
			last = last.location
		}
		return cause{at: last, detail: fmt.Sprintf("take more than %d hops", maxHops)}
	case last.redirects() && last.outcome == crawler.Failed && last.location == nil && last.exit == "":
		return cause{at: last, detail: "end in one with no usable Location"}
	}
	return cause{}
}

func (a *auditor) checkRedirectTargets() {
	blocked := a.newGrouping()
	for _, who := range a.admitted(makesRequests) {
		for _, n := range a.active {
			if n.location == nil || !who.access[n.id].Allowed || n.topSitemap().declared.file != nil {
				continue
			}
			if closed := who.firstBlocked(n); closed != nil && !closed.isAdmin() {
				blocked.add(who.causeOf(who.rule(closed)), closed, n, who)
			}
		}
	}
	for _, g := range blocked.all() {
		a.report(g, "redirect-to-blocked", lint.Warning,
			fmt.Sprintf("%s %s to %s, which %s closes to %s.", a.some(g.sources, "URL"), agree(g.sources, "redirects", "redirect"),
				a.some(g.targets, "URL"), g.rule, g.bots()),
			"Redirect elsewhere, or block the source too. "+a.fixToOpen(g, "To open the target instead", a.exactPaths(g.targets)))
	}
}

// hops returns the URLs that a node is sent on to, the last of which may lie off the site.
func (n *node) hops() (urls []string) {
	chain := n.chain()
	for _, hop := range chain[1:] {
		urls = append(urls, string(hop.url))
	}
	if exit := chain[len(chain)-1].exit; exit != "" {
		urls = append(urls, string(exit))
	}
	return urls
}

// maxShown is how many chains or fragments a message spells out.
const maxShown = 3

func (a *auditor) checkRedirectChains() {
	references := a.linksTo(func(n *node) bool {
		// A chain that ends badly has a finding of its own.
		return n.redirects() && !a.isAssumedRedirect(n) && len(n.hops()) > 1 &&
			redirectFault(n.chain()).at == nil && !n.end().gone() && !n.end().failing()
	})
	if references == nil {
		return
	}
	var shown []string
	for _, r := range references[:min(len(references), maxShown)] {
		chain := a.shorten(r.URL)
		for _, hop := range r.Redirects {
			chain += " -> " + a.shorten(hop)
		}
		shown = append(shown, chain)
	}
	if rest := len(references) - len(shown); rest > 0 {
		shown = append(shown, "and "+plain.Counted(rest, "other chain"))
	}
	pages := pagesOf(references)
	a.reportLinks(references, "redirect-chain", lint.Note,
		fmt.Sprintf("%s %s to %s that %s two or more redirects: %s.", a.some(pages, "page"), agree(pages, "links", "link"),
			plain.Counted(len(references), "URL"), agree(references, "takes", "take"), strings.Join(shown, "; ")),
		"Link to the final URL, and make the first one redirect straight to it.")
}

// homeSpelling matches the paths that mean the home page, in any language's folder.
var homeSpelling = regexp.MustCompile(`(?i)^/*([a-z]{2}([-_][a-z]{2,4})?/*)?((index|default|home|homepage|start|main)(\.\w+)?/*)?$`)

// redirectsToHome reports whether a URL that is no spelling of the home page ends there.
func (n *node) redirectsToHome(homes map[weburl.URL]bool) bool {
	end := n.end()
	// An audit of old URLs alone may never learn where the root leads.
	looksLikeHome := end.path() == "/" || len(homes) == 0 && homeSpelling.MatchString(end.path())
	isHome := end != n && (homes[end.url] || looksLikeHome) && !end.isLogin() && !end.redirects()
	// A link such as /go/shop is meant to end on somebody else's home page, but an old URL that the user gave is not.
	isHomeElsewhere := n.seed && end.exit != "" && homeSpelling.MatchString(end.exit.Path())
	// Where pages differ by their query, such as /?p=7, only the user can say that an old one was a page.
	isPage := !homeSpelling.MatchString(n.path()) || n.seed && n.hasQuery() && !end.hasQuery()
	return (isHome || isHomeElsewhere) && isPage
}

func (n *node) hasQuery() bool { return n.path() != n.url.Path() }

// hasOwnTitle reports whether a URL such as /?p=7 is a page of its own: no other URL with its path has its title.
func (s *site) hasOwnTitle() func(*node) bool {
	type page struct{ path, title string }
	urls := map[page]int{}
	for _, n := range s.nodes {
		if n.title != "" && homeSpelling.MatchString(n.path()) {
			urls[page{n.path(), n.title}]++
		}
	}
	return func(n *node) bool { return n.hasQuery() && urls[page{n.path(), n.title}] == 1 }
}

// fewestToHome is how many redirects to the home page show that they stand in for missing pages.
const fewestToHome = 3

func (a *auditor) checkRedirectsToHome() {
	homes := a.homePages()
	sent := a.idsWhere(func(n *node) bool {
		return (n.seed || n.listed || n.inlinks != nil) && n.redirectsToHome(homes) && !n.isAdmin()
	})
	if len(sent) < fewestToHome {
		return
	}
	hasOwnTitle, arrivals := a.hasOwnTitle(), map[*node]int{}
	for _, i := range sent {
		arrivals[a.nodes[i].end()]++
	}
	sent = slices.DeleteFunc(sent, func(i id) bool {
		end := a.nodes[i].end()
		return !homes[end.url] && hasOwnTitle(end) && arrivals[end] < fewestToHome
	})
	if len(sent) >= fewestToHome {
		a.reportURLs(sent, "redirect-to-home", lint.Warning,
			a.some(sent, "URL")+" redirect to the home page, so search engines treat them as gone.",
			"Redirect each to the page that takes its place. If there is none, answer 404 or 410.")
	}
}

func (n *node) redirectsForNow() bool {
	return n.status == http.StatusFound || n.status == http.StatusSeeOther || n.status == http.StatusTemporaryRedirect
}

func (a *auditor) checkTemporaryRedirects() {
	moved := a.idsWhere(func(n *node) bool {
		return (n.seed || n.listed) && slices.ContainsFunc(n.chain(), (*node).redirectsForNow) && !n.end().isLogin()
	})
	if moved != nil {
		a.reportURLs(moved, "temporary-redirect", lint.Note, fmt.Sprintf("%s %s with 302, 303 or 307, so search engines may keep the old address.",
			a.some(moved, "URL"), agree(moved, "redirects", "redirect")), "If the move is for good, answer 301 or 308.")
	}
}
