package audit

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// usuallyHidden matches the folders that owners keep out of search on purpose. A year stands for an archive by date.
var usuallyHidden = regexp.MustCompile(`(?i)/(tags?|tagged|[a-z]+[-_]tags?|labels?|search|search[-_][a-z]+|suche|log[-_]?in|log[-_]?out|` +
	`sign[-_]?(in|up)|register|auth|(my[-_]?)?accounts?|admin|wp-admin|cart|basket|checkout|` +
	`archives?|authors?|date|page|(19|20)\d\d(-\d\d)*)/`)

// folders yields the folders that hold a URL, outermost first, as URLs.
func (n *node) folders() iter.Seq[string] {
	return func(yield func(string) bool) {
		url, _, _ := strings.Cut(string(n.url), "?")
		for i := len(n.origin.name); i < len(url); i++ {
			if url[i] == '/' && !yield(url[:i+1]) {
				return
			}
		}
	}
}

func (a *auditor) checkSections() {
	if a.allHidden {
		return
	}
	sections := a.newGrouping()
	for _, who := range a.admitted(searchesWeb) {
		for _, pages := range a.noindexFolders(who) {
			if len(pages) < fewestAlike {
				continue
			}
			c := cause{detail: commonFolder(pages)}
			for _, n := range pages {
				sections.add(c, n, nil, who)
			}
		}
	}
	for _, g := range sections.all() {
		level, fix := lint.Note, "Nothing, if that is meant, as it usually is for such a folder."
		if slices.ContainsFunc(g.targets, func(i id) bool { return !usuallyHidden.MatchString(a.nodes[i].folderPath()) }) {
			level, fix = lint.Warning, "If they should be found, remove noindex from their template or from the X-Robots-Tag header."
		}
		a.report(g, "noindex-section", level,
			fmt.Sprintf("All %s that were read in %s tell %s not to index them.", plain.Counted(len(g.targets), "page"), a.shorten(g.detail),
				g.bots()), fix).Cause = g.detail
	}
}

func (n *node) folderPath() string {
	path := n.path()
	return path[:strings.LastIndexByte(path, '/')+1]
}

// noindexFolders returns the pages of each outermost folder in which all that were read say noindex.
func (a *auditor) noindexFolders(who *botSet) [][]*node {
	var hidden []*node
	mixed := map[string]bool{}
	for _, n := range a.active {
		if access := who.access[n.id]; n.isRead() && access.NoIndex && access.Allowed && !n.isLogin() {
			hidden = append(hidden, n)
			for folder := range n.folders() {
				mixed[folder] = false
			}
		}
	}
	if len(hidden) < fewestAlike {
		return nil
	}
	for _, n := range a.active {
		if !n.isRead() || who.access[n.id].NoIndex {
			continue
		}
		for folder := range n.folders() {
			if _, matters := mixed[folder]; matters {
				mixed[folder] = true
			}
		}
	}
	outermost := func(n *node) string {
		for folder := range n.folders() {
			if !mixed[folder] {
				return folder
			}
		}
		return ""
	}
	return partition(slices.DeleteFunc(hidden, func(n *node) bool { return outermost(n) == "" }), outermost)
}

// commonFolder returns the innermost folder that holds all the pages, which are on one origin.
func commonFolder(pages []*node) (common string) {
	for folder := range pages[0].folders() {
		if slices.ContainsFunc(pages, func(n *node) bool { return !strings.HasPrefix(string(n.url), folder) }) {
			break
		}
		common = folder
	}
	return common
}
