package crawler

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// readLinks follows the links of the page in the workspace, as far as the page permits.
func (v *visit) readLinks(ctx context.Context, space *workspace, charset encoding.Encoding) error {
	keep := v.keepsLinks()
	if v.record.NoFollow && !v.run.job.Inspect {
		return nil
	}
	seen, depth := v.run.seen, v.entry.Depth+1
	for _, link := range space.document.Links {
		if link.Nofollow && !v.run.job.Inspect {
			continue
		}
		var plain bool
		space.link, plain = v.base.AppendPlain(space.link[:0], link.Href)
		// Most links have been seen before, and a plain one is its own key.
		if plain && !keep && seen.hasBytes(space.link, v.seenDepth(depth)) {
			continue
		}
		target := weburl.URL(space.link)
		if !plain {
			var err error
			if target, err = v.base.Resolve(string(link.Href), charset); err != nil {
				continue
			}
		}
		if !v.run.scope.has(target) {
			continue
		}
		if link.Nofollow {
			v.facts.NofollowLinks = append(v.facts.NofollowLinks, v.shorten(target))
		} else if err := v.link(ctx, target); err != nil {
			return err
		}
	}
	v.facts.Links, v.facts.NofollowLinks = distinct(v.facts.Links), distinct(v.facts.NofollowLinks)
	return nil
}

// keepsLinks reports whether links are stored: for an audit, or to be followed if the page turns out to be less deep.
func (v *visit) keepsLinks() bool { return v.run.job.Inspect || v.run.job.MaxDepth != 0 }

// seenDepth returns the depth at or below which a key counts as seen.
// Without a depth limit, a shorter route to a known URL is not worth a write.
func (v *visit) seenDepth(depth int) int {
	if v.run.job.MaxDepth == 0 {
		return deepest
	}
	return min(depth, deepest-1)
}

// link takes a URL in scope that the page links to or the sitemap lists.
func (v *visit) link(ctx context.Context, target weburl.URL) error {
	if v.keepsLinks() {
		v.facts.Links = append(v.facts.Links, v.shorten(target))
	}
	return v.follow(ctx, target)
}

// follow queues a URL one link deeper. One that is cut here is not marked as seen, so another route may still reach it.
func (v *visit) follow(ctx context.Context, target weburl.URL) error {
	r, depth := v.run, v.entry.Depth+1
	if v.record.NoFollow || depth > depthLimit(r.job.MaxDepth) {
		return nil
	}
	entry := r.entry(target, depth, nil)
	if r.seen.has(entry.Key, v.seenDepth(depth)) || r.readsUnasked(target) {
		return nil
	}
	if r.Follow != nil {
		if wanted, err := r.Follow(ctx, Link{URL: entry.URL, From: v.entry.URL, Depth: depth}); err != nil || !wanted {
			return err
		}
	}
	if v.linkTask == nil {
		v.linkTask = stored.Encode(stored.Task{From: v.entry.URL})
	}
	if entry.Data = v.linkTask; v.task.Seed && v.task.Sample && len(v.found) < sampleSize {
		entry.Data = stored.Encode(stored.Task{From: v.entry.URL, Sample: true})
	}
	v.found = append(v.found, entry)
	return nil
}

// readsUnasked reports whether a URL is one of the files that the crawl requests on each origin with no link to them.
func (r *run) readsUnasked(u weburl.URL) bool {
	return u.Path() == "/robots.txt" || r.job.Inspect && u.Path() == stored.AdsPath
}

// shorten returns a URL as facts hold it: one on the page's own origin is only its path.
func (v *visit) shorten(u weburl.URL) string {
	if u = u[:min(len(u), weburl.MaxLength+1)]; u.Origin() == v.url.Origin() {
		return u.Path()
	}
	return string(u)
}

// followStored follows the links that an earlier visit stored.
func (v *visit) followStored(ctx context.Context) error {
	for _, link := range v.facts.Links {
		if strings.HasPrefix(link, "/") {
			link = v.url.Origin() + link
		}
		if target := weburl.URL(link); v.run.scope.has(target) {
			if err := v.follow(ctx, target); err != nil {
				return err
			}
		}
	}
	return nil
}

func distinct(links []string) []string {
	slices.Sort(links)
	return slices.Compact(links)
}
