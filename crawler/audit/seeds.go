package audit

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/login"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// This file keeps an audit from giving an all-clear for what it was asked about and did not see.

const logInFix = "If the site needs a login, give the audit one with --cookies or --header."

func (s *site) seedNodes() []*node { return s.where(func(n *node) bool { return n.seed }) }

// endsInError leaves out the faulty redirects, which have a finding of their own.
func (s *site) endsInError(n *node) bool {
	end := n.end()
	if end.exit != "" {
		got := s.followLink(end.exit)
		return got.broken() || got.status >= http.StatusInternalServerError
	}
	return end.outcome == crawler.Failed && !end.redirects()
}

// checkDeadEnds finds the given URLs that redirect to a page which cannot take their place in search.
func (a *auditor) checkDeadEnds() {
	dead := a.newGrouping()
	for _, n := range a.seedNodes() {
		switch end := n.end(); {
		case a.sawNothing || !n.redirects() || n.isAdmin() || homeSpelling.MatchString(n.path()) || end.saysNotFound():
		case end.isLogin() || end.exit != "" && login.IsLoginURL(string(end.exit)):
			dead.add(cause{detail: "a login"}, n, nil, nil)
		case a.google.access[end.id].NoIndex:
			dead.add(cause{detail: "a page that says noindex"}, n, nil, nil)
		}
	}
	for _, g := range dead.all() {
		a.report(g, "broken-seed", lint.Error,
			fmt.Sprintf("%s %s to %s.", a.some(g.targets, "URL"), agree(g.targets, "redirects", "redirect"), g.detail),
			"Redirect each to a public page that may be indexed, or make its target one.")
	}
}

func (a *auditor) checkSeeds() {
	var broken, unchecked []reference
	for _, n := range a.seedNodes() {
		switch got := a.followLink(n.url); {
		case a.endsInError(n):
			broken = append(broken, reference{Link: got.Link})
		case !a.sawNothing && (n.end().exit != "" && !got.sound() || n.end().outcome == crawler.Skipped ||
			n.redirects() && n.end().outcome == ""):
			unchecked = append(unchecked, reference{Link: got.Link})
		}
	}
	for _, alike := range partition(broken, func(r reference) string { return fmt.Sprint(r.Status, r.Reason) }) {
		fix := "Correct the URL. If its page has moved, redirect it there with 301."
		switch status := alike[0].Status; {
		case httpstatus.IsRefusal(status):
			fix = logInFix + " If it should be public, review the firewall."
		case !httpstatus.IsGone(status):
			fix = "Repair the server, or correct the URL."
		}
		how := ""
		if slices.ContainsFunc(alike, func(r reference) bool { return r.Redirects != nil }) {
			how = ", at once or after redirects"
		}
		f := a.reportLinks(alike, "broken-seed", lint.Error, fmt.Sprintf("%s %s in an error%s: %s.",
			a.someLinks(alike, "URL"), agree(alike, "ends", "end"), how, alike[0].Reason), fix)
		f.Pages = len(alike)
	}
	a.noteUnchecked(unchecked, "URL")
}

// fewestPublic is how many pages beside a login page show that there is a public site.
const fewestPublic = 5

func (a *auditor) checkNothingRead() {
	seeds := a.seedNodes()
	read := a.where((*node).isFetchedPage)
	message, fix := a.whyNothingWasRead(seeds, read)
	a.sawNothing = message != "" || len(read) == 0
	if message != "" {
		a.reportURLs(idsOf(seeds), "nothing-read", lint.Error, "The audit saw no page of the site: "+message, fix)
	}
}

// whyNothingWasRead returns no message if pages were read, or if other findings say that every seed is broken.
func (a *auditor) whyNothingWasRead(seeds, read []*node) (message, fix string) {
	if len(read) == 0 {
		i := slices.IndexFunc(seeds, func(n *node) bool { return !a.endsInError(n) && redirectFault(n.chain()).at == nil })
		if i < 0 {
			return "", ""
		}
		return a.whyUnread(seeds[i])
	}
	if a.sawOnlyLogin(seeds, read) {
		return fmt.Sprintf("it got no further than the login page %s.", read[slices.IndexFunc(read, (*node).isLogin)].url), logInFix
	}
	if every(read, (*node).isHolding) {
		return fmt.Sprintf(`%s answers with the notice "%s".`, read[0].url, read[0].title),
			"Audit again when the site is up, or let the audit through its firewall."
	}
	if public := a.publicOrigin(read); public != "" {
		return fmt.Sprintf("the links of %s lead to %s, for which it seems to be built.", read[0].url, public),
			fmt.Sprintf("Audit the site's folder with --base-url %s, or audit that address itself.", shellWord(public))
	}
	return "", ""
}

func (a *auditor) whyUnread(seed *node) (message, fix string) {
	switch end := seed.end(); {
	case end.exit != "":
		return fmt.Sprintf("%s redirects to %s, which is out of scope.", seed.url, end.exit), "Audit that URL. " + logInFix
	case end.outcome == crawler.Blocked:
		fix = "Open it in robots.txt, if bots are to read it."
		if agent := a.agentToRead(end); agent != "" {
			fix += " To read it as it is, on a site of your own, run:\n" + a.command(a.seeds, []string{agent})
		}
		return fmt.Sprintf("robots.txt closes %s to it.", end.url), fix
	case end.kind() == Sitemap || end.kind() == Resource:
		return fmt.Sprintf("%s leads to none.", end.url), "Name the site's home page."
	case end.outcome == "":
		return fmt.Sprintf("the crawl stopped before %s.", end.url), "Audit again when the site answers."
	default:
		return fmt.Sprintf("%s was not read, because %s.", end.url, cmp.Or(end.reason, "it is no page")), "Name a page that can be read."
	}
}

// sawOnlyLogin allows for the few public pages that a login page links to, such as the terms of use.
func (a *auditor) sawOnlyLogin(seeds, read []*node) bool {
	isWalled := func(n *node) bool { return n.end().isLogin() || a.endsInError(n) }
	if !every(seeds, isWalled) || !slices.ContainsFunc(read, (*node).isLogin) {
		return false
	}
	others := slices.DeleteFunc(slices.Clone(read), func(n *node) bool { return n.isLogin() || accountPath.MatchString(n.url.Path()) })
	return len(others) == 0 || seeds[0].redirects() && len(others) < fewestPublic
}

func every[T any](list []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(list, func(item T) bool { return !holds(item) })
}

// checkParked names the hosts at which the crawl gave up, so that every format shows why it is not whole.
func (a *auditor) checkParked() {
	for _, queue := range a.parked {
		a.reportAt(rule{}, lint.Finding{
			ID: "not-checked", Level: lint.Note, Fix: "Audit again when the host answers.",
			Message: fmt.Sprintf("The audit could not check %s on %s, which is parked: %s.",
				plain.Counted(queue.Entries, "URL"), queue.Host.Name, queue.Host.Why),
		}).Cause = queue.Host.Name
	}
}
