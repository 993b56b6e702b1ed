package audit

import (
	"context"
	"maps"
	"slices"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// readReferences reads the store again, for the fragments and the URLs off the site. It keeps only those that are at fault.
func (a *auditor) readReferences(ctx context.Context, store frontier.Store) error {
	external, assets := a.settings.CheckExternal, a.settings.Assets && a.folder == nil
	if !a.hasFragments && !external && !assets {
		return nil
	}
	missing := map[anchor]*missingAnchor{}
	for entry, err := range entries[urlOnly](ctx, store) {
		if err != nil {
			return err
		}
		// A crawl that is under way may have added the page since the first reading.
		page, facts := a.find(string(entry.record.URL)), &entry.facts
		if page == nil || page.stale || !page.inspected() || facts.Details == nil {
			continue
		}
		a.findMissingAnchors(page, facts.Details.Fragments, missing)
		if external {
			a.findUnsoundLinks(page, facts.Details.External)
		}
		if assets {
			a.findUnsoundAssets(page, facts.Details.Foreign)
		}
	}
	return nil
}

// absolute returns a URL from the page's facts in full.
func (n *node) absolute(link string) weburl.URL { return n.url.Expand(link) }

func (a *auditor) findUnsoundLinks(page *node, links []string) {
	for _, link := range links {
		url := page.absolute(link)
		if a.covers(page.origin, link) && !a.followLink(url).sound() {
			o := a.externalURL(url)
			o.linkedFrom = appendNode(o.linkedFrom, page)
		}
	}
}

func (a *auditor) findUnsoundAssets(page *node, resources []stored.Resource) {
	for _, resource := range resources {
		url := page.absolute(resource.URL)
		if resource.Kind != stored.Requested && a.covers(nil, string(url)) && (!a.follow(url).sound() || a.isOverLimit(url, resource.Kind)) {
			o := a.externalURL(url)
			o.loadedBy = appendNode(o.loadedBy, page)
		}
	}
}

func (a *auditor) findMissingAnchors(page *node, fragments map[string][]string, known map[anchor]*missingAnchor) {
	for _, link := range slices.Sorted(maps.Keys(fragments)) {
		linked := a.find(string(page.absolute(link)))
		if linked == nil || !linked.end().inspected() || linked.end().needsRendering() {
			continue
		}
		for _, fragment := range fragments[link] {
			if linked.end().details.anchors.Answer(fragment) {
				continue
			}
			key := anchor{linked, fragment}
			if known[key] == nil {
				known[key] = &missingAnchor{anchor: key}
				a.missing = append(a.missing, known[key])
			}
			known[key].pages = appendNode(known[key].pages, page)
		}
	}
}
