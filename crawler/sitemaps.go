package crawler

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/sitemap"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// maxNesting is how many sitemaps may stand in a line, the first included.
const maxNesting = 5

func (v *visit) isSitemap() bool { return v.task.Kind == stored.Sitemap || v.task.Kind == stored.Guess }

// sitemapsOf returns the entries for an origin's sitemaps. One that robots.txt names may be on any host.
func (r *run) sitemapsOf(root weburl.URL, rules *robots.Rules) (entries []frontier.Entry) {
	if !r.job.Sitemaps {
		return nil
	}
	names, kind := rules.Sitemaps(), stored.Sitemap
	if names == nil {
		names, kind = []string{"/sitemap.xml"}, stored.Guess
	}
	task := stored.Encode(stored.Task{Kind: kind, From: string(root) + "robots.txt"})
	for _, name := range names {
		if u, err := root.Resolve(name, nil); err == nil && !r.seen.has(u.Key(), 0) {
			entries = append(entries, r.entry(u, 0, task))
		}
	}
	return entries
}

// mayBeSitemap says which replies are worth a look: the content decides, as sites serve sitemaps under any type.
func (v *visit) mayBeSitemap() bool {
	kind := v.record.ContentType
	return v.isSitemap() || !isHTML(kind) && (v.task.Seed || v.run.job.Sitemaps && (strings.HasSuffix(kind, "xml") || strings.HasSuffix(kind, "gzip")))
}

// becomePage lets a web page in scope that was named as a sitemap be read as what it is. A URL has only one entry,
// so the links that lead to the page would otherwise be lost with it.
func (v *visit) becomePage(body []byte) bool {
	if v.task.Kind != stored.Sitemap || !isHTML(v.record.ContentType) || int64(len(body)) > v.run.pageLimit() || !v.run.scope.has(v.url) {
		return false
	}
	v.task.Kind, v.record.Sitemap, v.facts.Misnamed = stored.Page, true, true
	return true
}

// readSitemap queues what a sitemap lists, and reports whether the body was one.
func (v *visit) readSitemap(ctx context.Context, body []byte) (bool, error) {
	if !v.mayBeSitemap() {
		return false, nil
	}
	list, err := sitemap.Parse(body)
	if errors.Is(err, sitemap.ErrNotSitemap) && (!v.isSitemap() || v.becomePage(body)) {
		return false, nil
	}
	if v.record.Sitemap = true; err != nil {
		// What was read before the fault still counts.
		v.record.Outcome, v.record.Reason = Failed, err.Error()
	}
	for _, page := range list.Pages {
		if target, err := v.url.Resolve(page, nil); err == nil && v.run.scope.has(target) {
			if err := v.link(ctx, target); err != nil {
				return true, err
			}
		}
	}
	if list.Sitemaps != nil && v.task.Nesting+1 >= maxNesting {
		v.record.Reason = fmt.Sprintf("the sitemaps that it lists are nested more than %d deep, and were left out", maxNesting)
		return true, nil
	}
	task := stored.Encode(stored.Task{Kind: stored.Sitemap, From: v.entry.URL, Nesting: v.task.Nesting + 1})
	for _, name := range list.Sitemaps {
		if target, err := v.url.Resolve(name, nil); err == nil && !v.record.NoFollow && (target.Host() == v.url.Host() || v.run.scope.hasHost(target.Host())) {
			v.found = append(v.found, v.run.entry(target, v.entry.Depth, task))
		}
	}
	return true, nil
}
