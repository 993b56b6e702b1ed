package crawler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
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

var sitemapName = regexp.MustCompile(`(?i)sitemap.*\.(xml|txt|gz)$`)

// discover returns what an origin in scope has that no page need link to: its sitemaps, and the files that processors probe.
func (r *reader) discover(origin string, rules *robots.Rules) (entries []frontier.Entry) {
	root := weburl.URL(origin + "/")
	if !r.links.scope.hasHost(root.Host()) {
		return nil
	}
	if r.readsSitemaps {
		entries = r.sitemapsOf(root, rules)
	}
	for _, path := range r.links.files {
		entries = append(entries, r.links.probeOf(weburl.URL(origin+path), "*", stored.Task{Kind: stored.Probe})...)
	}
	return entries
}

// sitemapsOf returns the entries for an origin's sitemaps. One that robots.txt names may be on any host.
func (r *reader) sitemapsOf(root weburl.URL, rules *robots.Rules) (entries []frontier.Entry) {
	names, kind := rules.Sitemaps(), stored.Sitemap
	if names == nil {
		names, kind = []string{usualSitemap}, stored.Guess
	}
	task := stored.Encode(stored.Task{Kind: kind, From: string(root) + "robots.txt"})
	for _, name := range names {
		if u, err := root.Resolve(name, nil); err == nil && !r.links.seen.Has(u.Key(), 0) {
			entries = append(entries, r.links.keys.entry(u, 0, task))
		}
	}
	return entries
}

// mayBeSitemap reports whether a page's content is worth a look. Sites serve sitemaps under any name and type.
func (r *reader) mayBeSitemap(v *visit) bool { return v.task.Seed || r.readsSitemaps }

// limitIfSitemap gives a body that starts as a sitemap, in XML or as a list of URLs, the limit of one.
func limitIfSitemap(start []byte) int64 {
	if sitemap.Looks(start) || startsWith(start, "http") {
		return sitemap.MaxBytes
	}
	return 0
}

func startsWith(body []byte, prefix string) bool {
	return bytes.HasPrefix(bytes.TrimLeft(body, "\uFEFF \t\r\n"), []byte(prefix))
}

// isSitemapSeed reports whether the user has named what its name says is a sitemap. That may be kept on any host.
func (v *visit) isSitemapSeed() bool {
	return v.task.Seed && v.task.Request == nil && sitemapName.MatchString(pathOf(v.url))
}

func (v *visit) isFromUsualPlace() bool {
	return len(v.task.Chain) > 0 && strings.HasSuffix(v.task.Chain[0], usualSitemap)
}

// isLostGuess reports whether the guess at a sitemap was redirected to nothing. Though its depth is 0, that URL is no seed.
func (v *visit) isLostGuess() bool {
	return v.isFromUsualPlace() && v.entry.Depth == 0 && !v.task.Seed && v.Record.Outcome != Fetched && v.Record.Reason != ""
}

// readIfSitemap reads a page as a sitemap, and reports whether it is one.
// A plain list of URLs counts only where a sitemap could be expected.
func (r *reader) readIfSitemap(ctx context.Context, v *visit) (bool, error) {
	isFromUsualPlace := v.isFromUsualPlace()
	isExpected := v.task.Seed || isFromUsualPlace || strings.HasSuffix(v.Record.ContentType, "gzip")
	isHTML := scan.IsHTML(v.Record.ContentType)
	mayBeList := isExpected && (!isHTML || !startsWith(v.reply.Body, "<"))
	if !mayBeList && !isFromUsualPlace && !sitemap.Looks(v.reply.Body) {
		return false, nil
	}
	list, fault := sitemap.Parse(v.reply.Body)
	isBroken := isFromUsualPlace && (!isHTML || errors.Is(fault, sitemap.ErrBuried))
	if errors.Is(fault, sitemap.ErrNotSitemap) && !isBroken {
		return false, nil
	}
	return true, r.takeSitemap(ctx, v, list, fault)
}

// readSitemap reads what was named as a sitemap. A URL has only one entry, so a web page in scope is read as what it is.
func (r *reader) readSitemap(ctx context.Context, v *visit) error {
	list, fault := sitemap.Parse(v.reply.Body)
	if errors.Is(fault, sitemap.ErrBuried) && v.task.Kind == stored.Guess {
		// It is there, and so gets a record.
		v.become(stored.Sitemap)
		return r.takeSitemap(ctx, v, list, fault)
	}
	isPage := scan.IsHTML(v.Record.ContentType) && int64(len(v.reply.Body)) <= r.maxBytes && r.links.scope.has(v.url)
	if errors.Is(fault, sitemap.ErrNotSitemap) && isPage && v.task.Kind == stored.Sitemap {
		v.Record.Sitemap, v.Record.Reason, v.Facts.Misnamed = true, "it is named as a sitemap, but is a web page", true
		return r.readAs(ctx, v, stored.Page)
	}
	return r.takeSitemap(ctx, v, list, fault)
}

// takeSitemap queues what a sitemap lists. What was read despite a fault still counts.
func (r *reader) takeSitemap(ctx context.Context, v *visit, list sitemap.Sitemap, fault error) error {
	v.Record.Sitemap, v.pass.Dates = true, map[string]string{}
	r.accept(v)
	if fault != nil {
		v.end(Failed, fault.Error())
	}
	for _, page := range list.Pages {
		if target, err := v.url.Resolve(page, nil); err == nil {
			if err := r.links.takeLink(ctx, v, target, ""); err != nil {
				return err
			}
			if date := list.Details[page].Modified; date != "" {
				v.pass.Dates[string(target)] = date
			}
		}
	}
	switch {
	case list.Sitemaps == nil || v.Record.NoFollow || r.links.leavesLinksToBot(v):
	case v.task.Nesting+1 >= maxNesting:
		v.Record.Reason = fmt.Sprintf("the sitemaps that it lists are nested more than %d deep, and were left out", maxNesting)
	default:
		r.queueParts(v, list.Sitemaps)
	}
	return nil
}

// queueParts queues the sitemaps of an index, which may be on any host.
func (r *reader) queueParts(v *visit, names []string) {
	task := stored.Encode(v.nextTask(stored.Task{Kind: stored.Sitemap, Nesting: v.task.Nesting + 1}))
	for _, name := range names {
		if target, err := v.url.Resolve(name, nil); err == nil {
			v.result.Found = append(v.result.Found, r.links.keys.entry(target, v.entry.Depth, task))
		}
	}
}
