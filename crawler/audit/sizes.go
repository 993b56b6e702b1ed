package audit

import (
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// pageName tells a web page from a download, for a reply that was too large to be read at all.
var pageName = regexp.MustCompile(`^[^?]*(/[^/.?]*|\.html?)$`)

// isCode reports whether a resource of this kind is a script or a stylesheet.
func isCode(kind string, url weburl.URL) bool {
	return kind == scan.Script || kind == scan.Stylesheet || slices.Contains([]string{".js", ".css"}, path.Ext(url.Path()))
}

// isOverLimit reports whether a resource ends in more code than Googlebot reads.
func (s *site) isOverLimit(url weburl.URL, kind string) bool {
	return isCode(kind, url) && s.follow(url).size > stored.FetchLimit
}

func (a *auditor) checkSizes() {
	const limit = "longer than the 2 MB that Googlebot reads"
	long, late := a.newGrouping(), 0
	for _, n := range a.active {
		if n.size > stored.FetchLimit && a.google.mayIndex(n) &&
			(n.isRead() || n.outcome == crawler.Skipped && !n.sitemap && pageName.MatchString(n.url.Path())) {
			long.add(cause{}, n, nil, a.google)
			late += len(n.lateLinks)
		}
	}
	for _, g := range long.all() {
		message := fmt.Sprintf("%s %s %s, so the rest is not indexed.", a.some(g.targets, "page"), agree(g.targets, "is", "are"), limit)
		if late > 0 {
			message += fmt.Sprintf(" That includes %s.", plain.Counted(late, "link"))
		}
		a.report(g, "over-fetch-limit", lint.Warning, message, "Move inline styles, scripts and pictures into files, or split the page.")
	}
	references := a.loadsOf(func(n *node) bool { return a.isOverLimit(n.url, n.use) })
	for _, o := range a.externals {
		if got := a.follow(o.url); o.loadedBy != nil && got.sound() {
			references = append(references, reference{got.Link, distinct(o.loadedBy)})
		}
	}
	for _, alike := range byEnd(references) {
		pages := pagesOf(alike)
		a.reportLinks(alike, "over-fetch-limit", lint.Warning, fmt.Sprintf("%s %s %s, which is %s.",
			a.some(pages, "page"), agree(pages, "needs", "need"), a.route(alike), limit), "Split the file. Its size counts before compression.")
	}
}
