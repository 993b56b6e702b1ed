package crawler

import (
	"context"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// readLinks follows the page's links, as far as the page permits.
func (w *hostWorker) readLinks(ctx context.Context, v *visit) error {
	var links []scan.Link
	if page := v.html; page != nil {
		links = slices.Clip(w.withoutSeen(v, page.document.Links))
		for _, target := range page.navigations {
			links = append(links, scan.Link{Href: []byte(target)})
		}
	} else if v.record.ContentType == "image/svg+xml" {
		picture := scan.Document{XHTML: true}
		picture.Read(v.reply.Body)
		links = picture.Links
	}
	if target, ok := scan.RefreshTarget(v.reply.Header.Get("Refresh")); ok {
		// A header knows nothing of the page's base.
		if u, err := v.url.Resolve(target, nil); err == nil {
			links = append(links, scan.Link{Href: []byte(u)})
		}
	}
	for _, link := range links {
		if err := w.readLink(ctx, v, link); err != nil {
			return err
		}
	}
	v.facts.Links, v.facts.NofollowLinks = distinct(v.facts.Links), distinct(v.facts.NofollowLinks)
	return nil
}

// withoutSeen leaves out the links that would lead to nothing, at next to no cost. Most links are such:
// they have been seen before, and are so plain that they are their own keys.
func (w *hostWorker) withoutSeen(v *visit, links []scan.Link) []scan.Link {
	if w.keepsLinks() || v.record.NoFollow || v.record.Rendered {
		return links
	}
	const unplain = 0
	space := v.space
	space.hashes, space.unseen = space.hashes[:0], space.unseen[:0]
	for _, link := range links {
		hash := uint64(unplain)
		key, isPlain := v.base.AppendPlain(space.link[:0], link.Href)
		if isPlain && !link.Nofollow {
			space.link, hash = key, w.seen.hash(key)
		}
		space.hashes = append(space.hashes, hash)
	}
	w.seen.prefetch(space.hashes)
	for i, hash := range space.hashes {
		if hash == unplain || !w.seen.hasHash(hash, deepest) {
			space.unseen = append(space.unseen, links[i])
		}
	}
	return space.unseen
}

func (w *hostWorker) readLink(ctx context.Context, v *visit, link scan.Link) error {
	if link.Nofollow || v.record.NoFollow {
		v.result.leftOut.NoFollow++
		if !w.job.Inspect {
			return nil
		}
	}
	target, err := v.base.Resolve(string(link.Href), v.charset())
	if err != nil {
		return nil //nolint:nilerr // It leads to no web page.
	}
	if !link.Nofollow {
		return w.takeLink(ctx, v, target, v.routeOf(link.Href))
	}
	if w.scope.has(target) {
		v.facts.NofollowLinks = append(v.facts.NofollowLinks, v.shorten(w.clean(target)))
	}
	return nil
}

// keepsLinks reports whether links are stored: for an audit, or to be followed if the page turns out to be less deep.
func (c *config) keepsLinks() bool { return c.job.Inspect || c.job.MaxDepth != 0 }

// seenDepth returns the depth at or below which a key counts as seen.
// Without a depth limit, a shorter route to a known URL is not worth a write.
func (c *config) seenDepth(depth int) int {
	if c.job.MaxDepth == 0 {
		return deepest
	}
	return min(depth, deepest-1)
}

// takeLink takes a URL that the page links to or the sitemap lists.
func (w *hostWorker) takeLink(ctx context.Context, v *visit, target weburl.URL, route string) error {
	target = w.clean(target)
	if !w.isFollowable(v, target) {
		return nil
	}
	if w.keepsLinks() {
		v.facts.Links = append(v.facts.Links, v.shorten(target)+route)
	}
	return w.follow(ctx, v, target, route)
}

// isFollowable reports whether a link is within the scope and the filters, and counts it if not.
func (w *hostWorker) isFollowable(v *visit, target weburl.URL) bool {
	switch {
	case w.leavesLinksToBot(v):
	case !w.scope.covers(target) && !isUnder(target, v.folder):
		v.result.leftOut.OutOfScope++
	case !w.scope.passesFilters(target):
		v.result.leftOut.Filtered++
	default:
		return true
	}
	return false
}

// leavesLinksToBot reports whether a collector's callbacks choose what is followed from here.
func (c *config) leavesLinksToBot(v *visit) bool { return c.Collector != nil && !v.kind.isSitemap }

// follow queues a URL one link deeper. One that is cut here is not marked as seen, so another route may still reach it.
func (r *run) follow(ctx context.Context, v *visit, target weburl.URL, route string) error {
	depth := v.entry.Depth + 1
	entry := r.entry(target, depth, nil)
	entry.Key += route
	if v.record.NoFollow || r.seen.has(entry.Key, r.seenDepth(depth)) || r.readsUnasked(target) {
		return nil
	}
	if depth > r.maxDepth {
		v.result.leftOut.TooDeep++
		return nil
	}
	if r.Follow != nil {
		wanted, err := r.Follow(ctx, Link{URL: entry.URL + route, From: v.address(), Depth: depth})
		if err != nil || !wanted {
			return err
		}
	}
	entry.Data = v.taskForLink(route)
	v.result.found = append(v.result.found, entry)
	return nil
}

// sampleSize is how many of a seed's links every agent tries, besides the seed.
const sampleSize = 4

func (v *visit) taskForLink(route string) []byte {
	isSample := v.task.Seed && v.task.Sample && len(v.result.found) < sampleSize
	if isSample || route != "" {
		return stored.Encode(stored.Task{From: v.address(), Sample: isSample, Route: route})
	}
	if v.linkTask == nil {
		v.linkTask = stored.Encode(stored.Task{From: v.address()})
	}
	return v.linkTask
}

// readsUnasked reports whether a URL is one of the files that the crawl requests on each origin with no link to them.
func (c *config) readsUnasked(u weburl.URL) bool {
	return u.Path() == "/robots.txt" || c.job.Inspect && u.Path() == stored.AdsPath
}

// shorten returns a URL as facts hold it: one on the page's own origin is only its path.
func (v *visit) shorten(u weburl.URL) string {
	u = u[:min(len(u), weburl.MaxLength+1)]
	if u.Origin() == v.url.Origin() {
		return u.Path()
	}
	return string(u)
}

// expand undoes shorten.
func (v *visit) expand(link string) weburl.URL {
	if strings.HasPrefix(link, "/") {
		return weburl.URL(v.url.Origin() + link)
	}
	return weburl.URL(link)
}

// followStored follows the links that an earlier visit stored.
func (w *hostWorker) followStored(ctx context.Context, v *visit) error {
	for _, link := range v.facts.Links {
		address, _, _ := strings.Cut(link, "#")
		if target := v.expand(address); w.isFollowable(v, target) {
			if err := w.follow(ctx, v, target, link[len(address):]); err != nil {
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
