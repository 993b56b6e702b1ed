package crawler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/sitemap"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

const (
	// maxNesting is how many sitemaps may stand in a line, the first included.
	maxNesting = 5
	// usualSitemap is tried if robots.txt names none.
	usualSitemap = "/sitemap.xml"
)

// sitemapsOf returns the entries for an origin's sitemaps. One that robots.txt names may be on any host.
func (r *run) sitemapsOf(root weburl.URL, rules *robots.Rules) (entries []frontier.Entry) {
	if !r.job.Sitemaps {
		return nil
	}
	names, kind := rules.Sitemaps(), stored.Sitemap
	if names == nil {
		names, kind = []string{usualSitemap}, stored.Guess
	}
	task := stored.Encode(stored.Task{Kind: kind, From: string(root) + "robots.txt"})
	for _, name := range names {
		if u, err := root.Resolve(name, nil); err == nil && !r.seen.has(u.Key(), 0) {
			entries = append(entries, r.entry(u, 0, task))
		}
	}
	return entries
}

// mayBeSitemap reports whether a page's content is worth a look. Sites serve sitemaps under any name and type.
func (w *hostWorker) mayBeSitemap(v *visit) bool { return v.task.Seed || w.job.Sitemaps }

// limitIfSitemap gives a body that starts as a sitemap, in XML or as a list of URLs, the limit of one.
func limitIfSitemap(start []byte) int64 {
	if sitemap.Looks(start) || bytes.HasPrefix(bytes.TrimLeft(start, "\uFEFF \r\n"), []byte("http")) {
		return sitemap.MaxBytes
	}
	return 0
}

// readIfSitemap reads a page as a sitemap, and reports whether it is one.
// A plain list of URLs counts only where a sitemap could be expected.
func (w *hostWorker) readIfSitemap(ctx context.Context, v *visit) (bool, error) {
	isExpected := v.task.Seed || len(v.task.Chain) > 0 && strings.HasSuffix(v.task.Chain[0], usualSitemap)
	mayBeList := !scan.IsHTML(v.record.ContentType) && (isExpected || strings.HasSuffix(v.record.ContentType, "gzip"))
	if !mayBeList && !sitemap.Looks(v.reply.Body) {
		return false, nil
	}
	list, fault := sitemap.Parse(v.reply.Body)
	if errors.Is(fault, sitemap.ErrNotSitemap) {
		return false, nil
	}
	return true, w.takeSitemap(ctx, v, list, fault)
}

// readSitemap reads what was named as a sitemap. A URL has only one entry, so a web page in scope is read as what it is.
func (w *hostWorker) readSitemap(ctx context.Context, v *visit) error {
	list, fault := sitemap.Parse(v.reply.Body)
	isPage := scan.IsHTML(v.record.ContentType) && int64(len(v.reply.Body)) <= w.MaxBytes && w.scope.has(v.url)
	if errors.Is(fault, sitemap.ErrNotSitemap) && isPage && v.task.Kind == stored.Sitemap {
		v.record.Sitemap, v.record.Reason, v.facts.Misnamed = true, "it is named as a sitemap, but is a web page", true
		return w.readAs(ctx, v, stored.Page)
	}
	return w.takeSitemap(ctx, v, list, fault)
}

// takeSitemap queues what a sitemap lists. What was read despite a fault still counts.
func (w *hostWorker) takeSitemap(ctx context.Context, v *visit, list sitemap.Sitemap, fault error) error {
	v.record.Sitemap = true
	w.accept(v)
	if fault != nil {
		v.end(Failed, fault.Error())
	}
	for _, page := range list.Pages {
		if target, err := v.url.Resolve(page, nil); err == nil {
			if err := w.takeLink(ctx, v, target, ""); err != nil {
				return err
			}
		}
	}
	switch {
	case list.Sitemaps == nil || v.record.NoFollow || w.leavesLinksToBot(v):
	case v.task.Nesting+1 >= maxNesting:
		v.record.Reason = fmt.Sprintf("the sitemaps that it lists are nested more than %d deep, and were left out", maxNesting)
	default:
		w.queueParts(v, list.Sitemaps)
	}
	return nil
}

// queueParts queues the sitemaps of an index, which may be on any host.
func (w *hostWorker) queueParts(v *visit, names []string) {
	task := stored.Encode(stored.Task{Kind: stored.Sitemap, From: v.entry.URL, Nesting: v.task.Nesting + 1})
	for _, name := range names {
		if target, err := v.url.Resolve(name, nil); err == nil {
			v.result.found = append(v.result.found, w.entry(target, v.entry.Depth, task))
		}
	}
}
