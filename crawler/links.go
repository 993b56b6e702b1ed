package crawler

import (
	"context"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/crawler/internal/schedule"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/login"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// A linker decides which of the URLs that a visit finds are queued. It is safe for concurrent use.
type linker struct {
	keys  *keys
	scope *scope
	seen  *schedule.Seen
	// maxDepth is the greatest depth that is fetched, and choose is the Crawler's Follow.
	maxDepth int
	choose   func(ctx context.Context, link Link) (bool, error)
	// storesLinks is set for an audit, and for a depth limit, under which a page may turn out to be less deep.
	// listsLinks is set if a processor wants them.
	storesLinks, listsLinks bool
	// skipsActions is set if a link with data-method is not followed.
	skipsActions bool
	// files are the paths that are probed on each origin.
	files []string
}

// readLinks follows the page's links, as far as the page permits.
func (l *linker) readLinks(ctx context.Context, v *visit) error {
	var links []scan.Link
	if page := v.html; page != nil {
		links = slices.Clip(l.withoutSeen(v, page.document.Links))
		for _, target := range page.navigations {
			links = append(links, scan.Link{Href: []byte(target)})
		}
	} else if v.Record.ContentType == "image/svg+xml" {
		var picture scan.Document
		picture.Read(scan.WithEndTags(v.reply.Body))
		links = picture.Links
	}
	if target, ok := scan.RefreshTarget(v.reply.Header.Get("Refresh")); ok {
		// A header knows nothing of the page's base.
		if u, err := v.url.Resolve(target, nil); err == nil {
			links = append(links, scan.Link{Href: []byte(u)})
		}
	}
	for _, link := range links {
		if err := l.readLink(ctx, v, link); err != nil {
			return err
		}
	}
	v.Facts.Links, v.pass.NofollowLinks = distinct(v.Facts.Links), distinct(v.pass.NofollowLinks)
	return nil
}

// withoutSeen leaves out the links that would lead to nothing, at next to no cost. Most links are such:
// they have been seen before, and are so plain that they are their own keys.
func (l *linker) withoutSeen(v *visit, links []scan.Link) []scan.Link {
	if l.storesLinks || l.listsLinks || v.Record.NoFollow || v.Record.Rendered {
		return links
	}
	const unplain = 0
	space := v.space
	space.hashes, space.unseen = space.hashes[:0], space.unseen[:0]
	for _, link := range links {
		hash := uint64(unplain)
		key, isPlain := v.base.AppendPlain(space.link[:0], link.Href)
		if isPlain && !link.Nofollow {
			space.link, hash = key, l.seen.Hash(key)
		}
		space.hashes = append(space.hashes, hash)
	}
	l.seen.Prefetch(space.hashes)
	for i, hash := range space.hashes {
		if hash == unplain || !l.seen.HasHash(hash, schedule.AnyDepth) {
			space.unseen = append(space.unseen, links[i])
		}
	}
	return space.unseen
}

func (l *linker) readLink(ctx context.Context, v *visit, link scan.Link) error {
	if link.Nofollow || v.Record.NoFollow {
		v.report.leftOut.NoFollow++
		if !l.listsLinks {
			return nil
		}
	}
	target, err := v.base.Resolve(string(link.Href), v.charset())
	if err != nil {
		return nil //nolint:nilerr // It leads to no web page.
	}
	if l.skipsActions && login.MethodActs(link.Method) != "" {
		// An audit must not take it for a link, nor a later run follow it as one.
		if entry := l.keys.entry(target, v.entry.Depth+1, nil); !link.Nofollow && entry.Depth <= l.maxDepth && l.isFollowable(v, target) {
			entry.Data = stored.Encode(v.nextTask(stored.Task{LinkMethod: link.Method}))
			v.result.Found = append(v.result.Found, asSecondBest(entry))
		}
		return nil
	}
	if !link.Nofollow {
		return l.takeLink(ctx, v, target, v.routeOf(link.Href))
	}
	if l.scope.has(target) {
		v.pass.NofollowLinks = append(v.pass.NofollowLinks, string(l.keys.clean(target)))
	}
	return nil
}

// seenDepth returns the depth at or below which a key counts as seen.
// Without a depth limit, a shorter route to a known URL is not worth a write.
func (l *linker) seenDepth(depth int) int {
	if l.maxDepth == depthLimit(0) {
		return schedule.AnyDepth
	}
	return min(depth, schedule.AnyDepth-1)
}

// takeLink takes a URL that the page links to or the sitemap lists.
func (l *linker) takeLink(ctx context.Context, v *visit, target weburl.URL, route string) error {
	target = l.keys.clean(target)
	if !l.isFollowable(v, target) {
		return nil
	}
	if l.listsLinks {
		v.pass.Links = append(v.pass.Links, string(target)+route)
	}
	if l.storesLinks {
		v.Facts.Links = append(v.Facts.Links, v.url.Shorten(target)+route)
	}
	return l.follow(ctx, v, target, route)
}

// isFollowable reports whether a link is within the scope and the filters, and counts it if not.
func (l *linker) isFollowable(v *visit, target weburl.URL) bool {
	switch {
	case l.leavesLinksToBot(v):
	case !l.scope.covers(target) && !isUnder(target, v.folder):
		v.report.leftOut.OutOfScope++
	case !l.scope.passesFilters(target):
		v.report.leftOut.Filtered++
	default:
		return true
	}
	return false
}

// leavesLinksToBot reports whether a collector's callbacks choose what is followed from here.
func (l *linker) leavesLinksToBot(v *visit) bool { return l.keys.hasCollector && !v.kind.isSitemap }

// follow queues a URL one link deeper. One that is cut here is not marked as seen, so another route may still reach it.
func (l *linker) follow(ctx context.Context, v *visit, target weburl.URL, route string) error {
	depth := v.entry.Depth + 1
	entry := l.keys.entry(target, depth, nil)
	entry.Key += route
	if v.Record.NoFollow || l.seen.Has(entry.Key, l.seenDepth(depth)) || l.readsUnasked(target) {
		return nil
	}
	if depth > l.maxDepth {
		v.report.leftOut.TooDeep++
		return nil
	}
	if l.choose != nil {
		wanted, err := l.choose(ctx, Link{URL: entry.URL + route, From: v.address(), Depth: depth})
		if err != nil || !wanted {
			return err
		}
	}
	entry.Data = v.taskForLink(route)
	v.result.Found = append(v.result.Found, entry)
	return nil
}

// sampleSize is how many of a seed's links every agent tries, besides the seed.
const sampleSize = 4

func (v *visit) taskForLink(route string) []byte {
	isSample := v.task.Seed && v.task.Sample && len(v.result.Found) < sampleSize
	if isSample || route != "" {
		return stored.Encode(v.nextTask(stored.Task{Sample: isSample, Route: route}))
	}
	if v.linkTask == nil {
		v.linkTask = stored.Encode(v.nextTask(stored.Task{}))
	}
	return v.linkTask
}

// readsUnasked reports whether a URL is one of the files that the crawl requests on each origin with no link to them.
func (l *linker) readsUnasked(u weburl.URL) bool {
	return u.Path() == "/robots.txt" || slices.Contains(l.files, u.Path())
}

// followStored follows the links that an earlier visit stored.
func (l *linker) followStored(ctx context.Context, v *visit) error {
	for _, link := range v.Facts.Links {
		address, _, _ := strings.Cut(link, "#")
		if target := v.url.Expand(address); l.isFollowable(v, target) {
			if err := l.follow(ctx, v, target, link[len(address):]); err != nil {
				return err
			}
		}
	}
	return nil
}

// probeOf returns the entry that asks for a URL only to see its status. The name tells it from other probes of that URL.
func (l *linker) probeOf(u weburl.URL, name string, task stored.Task) []frontier.Entry {
	entry := l.keys.entry(u, 0, stored.Encode(task))
	entry.Key = "probe " + name + " " + entry.Key
	if l.seen.Has(entry.Key, 0) {
		return nil
	}
	return []frontier.Entry{entry}
}

func distinct(links []string) []string {
	slices.Sort(links)
	return slices.Compact(links)
}
