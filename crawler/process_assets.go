package crawler

import (
	"context"
	"net/url"
	"slices"

	"github.com/mannerbot/mannerbot/internal/assets"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/trackers"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// assetPriority puts what a page needs before further pages, so that a crawl which is cut short has whole ones.
const assetPriority = 1

// assetFinder queues what a page or a stylesheet needs to be shown, on any host and at any depth.
type assetFinder struct{ *run }

func (a assetFinder) process(_ context.Context, v *visit) error {
	// An audit checks the files of a withheld page too, unless they would end up in a copy.
	isOnlyChecked := v.hasContent && a.job.Inspect && !a.job.KeepBodies
	if !v.hasUsableContent() && !isOnlyChecked {
		return nil
	}
	var references []string
	switch {
	case v.html != nil:
		// A replay shows the page that the server sent, and its scripts then ask for the rest.
		references = slices.Concat(assets.InHTML(v.html.raw), assets.InHTML(v.html.text), v.html.loaded)
	case v.record.ContentType == "text/css":
		references = assets.InCSS(assets.Decode(v.reply.Body, v.reply.Header.Get("Content-Type"), nil))
	case v.record.ContentType == "image/svg+xml":
		references = assets.InHTML(v.reply.Body)
	}
	task := stored.Encode(stored.Task{Kind: stored.Asset, From: v.address()})
	for _, reference := range references {
		target, err := v.base.Resolve(reference, v.charset())
		if err != nil || a.readsUnasked(target) || isTracker(target) {
			continue
		}
		entry := a.entry(target, v.entry.Depth+1, task)
		entry.Priority = assetPriority
		if !a.seen.has(entry.Key, deepest) {
			v.result.found = append(v.result.found, entry)
		}
	}
	return nil
}

func isTracker(target weburl.URL) bool {
	return trackers.Has(&url.URL{Host: target.Host(), Path: pathOf(target)})
}

func (assetFinder) needsBody(*earlier) bool { return false }
