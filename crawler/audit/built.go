package audit

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// This file has what the graph of a [Folder] needs beyond that of a live site.

// markFiles notes which URLs were requested for their files' sake. A file that the site calls by another URL is judged under that.
func (s *site) markFiles(seeds []string) {
	isNamed, hasOtherURL := make([]bool, len(s.nodes)), map[string]bool{}
	for _, seed := range seeds {
		if n := s.find(seed); n != nil {
			n.inFolder = true
		}
	}
	for _, n := range s.nodes {
		isNamed[n.id] = isNamed[n.id] || n.seed
		for _, i := range slices.Concat(n.links, n.nofollow) {
			isNamed[i] = isNamed[i] || i != n.id
		}
		for _, other := range []*node{n.location, n.canonical} {
			if other != nil {
				isNamed[other.id] = true
			}
		}
		name, _ := s.folder.fileOf(string(n.url))
		switch {
		case n.outcome == "" && name == "" && s.folder.covers(string(n.url)) && !n.loaded:
			// Only nofollow links lead there, but the disk can tell without a request.
			n.outcome, n.status = crawler.Failed, http.StatusNotFound
			n.amend(func(r *rarities) { r.reason = "the folder has no such file" })
		case !n.inFolder && n.isRead() && n.path() == n.url.Path():
			hasOtherURL[name] = true
		}
	}
	for _, n := range s.nodes {
		if name, _ := s.folder.fileOf(string(n.url)); hasOtherURL[name] && n.isRead() {
			n.stale, n.inFolder = n.inFolder && !isNamed[n.id], true
		}
	}
}

// pageOf returns what all the URLs of one page share.
func (s *site) pageOf(n *node) string {
	if s.folder == nil {
		return string(n.url)
	}
	name, _ := s.folder.fileOf(string(n.url))
	return name
}

// onePerFile keeps the first URL of each file, since a file is no copy of itself.
func (s *site) onePerFile(pages []*node) []*node {
	if s.folder == nil {
		return pages
	}
	var firsts []*node
	for _, urls := range partition(pages, s.pageOf) {
		firsts = append(firsts, urls[0])
	}
	return firsts
}

// isAssumedRedirect reports whether a redirect only adds a slash to a folder's name, which the real server may not do.
func (s *site) isAssumedRedirect(n *node) bool {
	return s.folder != nil && n.status == http.StatusMovedPermanently
}

// isBelowRoot reports whether the audited folder is only a part of its host, and so does not hold robots.txt or ads.txt.
func (s *site) isBelowRoot() bool { return s.folder != nil && s.folder.base.Path() != "/" }

// checkFileName finds a robots.txt that no crawler will ask for, such as Robots.txt.
func (a *auditor) checkFileName() {
	if a.folder == nil || a.folder.files[robotsName] || a.isBelowRoot() {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(a.folder.files)) {
		if strings.Contains(name, "/") {
			continue
		}
		for _, f := range lint.Check(name, nil) {
			f.URLs = []string{a.folder.urlOf(name)}
			a.reportAt(rule{}, f)
		}
	}
}

func (a *auditor) sayWhatAFolderLacks() {
	if a.folder == nil {
		return
	}
	a.result.NotAsked = append(a.result.NotAsked,
		"A folder shows nothing of the server's headers and redirects, or of other sites: an audit of the live site does.")
	if a.isBelowRoot() {
		a.leaveOut("Crawlers read robots.txt only at %s/robots.txt, which is outside the folder, so it was not checked.", a.home.name)
	}
	if a.besideFolder > 0 {
		a.leaveOut("The audit could not check %s to this host, outside %s.", plain.Counted(a.besideFolder, "link"), a.folder.base)
	}
	if exits := len(a.folder.exits); exits > 0 {
		a.leaveOut("The audit did not read what lies outside the folder, behind %s.", plain.Counted(exits, "symbolic link"))
	}
}
