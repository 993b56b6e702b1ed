package audit

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/internal/weburl"
	"github.com/mannerbot/mannerbot/robots"
)

// This file says of each URL what a spreadsheet has a column for.

// listURLs leaves out the second spellings of a folder's files, and what only stale pages link to. So ids are no indexes in the result.
func (a *auditor) listURLs() {
	listed := slices.DeleteFunc(slices.Clone(a.nodes), func(n *node) bool { return n.stale && (a.folder != nil || n.outcome == "") })
	index, depths := make([]int32, len(a.nodes)), a.depths()
	for i, n := range listed {
		// No check is left that follows links, and the list of URLs needs their room.
		index[n.id], n.links = int32(i), nil
	}
	a.result.URLs = make([]URL, len(listed))
	for i, n := range listed {
		url := a.describe(n)
		url.Depth, url.Inlinks = depths[n.id], n.inlinks
		for j, page := range url.Inlinks {
			url.Inlinks[j] = index[page]
		}
		a.result.URLs[i], n.inlinks = url, nil
	}
	a.listViews(listed)
}

func (a *auditor) describe(n *node) URL {
	url := URL{
		URL: string(n.url), Kind: n.kind(), Status: n.status, Title: n.title, Ads: n.ads, NotInspected: a.whyUninspected(n),
		FinalURL: string(n.url), FinalStatus: n.status, InSitemap: n.listed, Unrequested: n.outcome == "" && n.kind() == Page,
	}
	if url.Kind == Failure {
		url.Reason = n.reason
	}
	if n.details != nil {
		url.Description = n.details.description
	}
	if n.canonical != nil || n.foreignCanonical != "" {
		url.Canonical = string(n.canonicalURL())
	}
	if hops := n.hops(); hops != nil {
		if exit := n.end().exit; exit != "" {
			hops = append(hops, a.followLink(exit).Redirects...)
		}
		url.Location, url.FinalURL, url.Hops = hops[0], hops[len(hops)-1], len(hops)
		url.FinalStatus = a.probeOf(weburl.URL(url.FinalURL)).status
	}
	url.Indexing, url.WhyNot = a.indexing(n)
	return url
}

// indexing names the first thing that keeps Googlebot from indexing a URL.
func (a *auditor) indexing(n *node) (Indexing, string) {
	switch access := a.google.access[n.id]; {
	case !n.seed && !n.html && (n.sitemap || n.loaded || n.kind() == Sitemap || n.kind() == Resource):
		return "", ""
	case access.Blocked:
		return NotIndexable, fmt.Sprintf("robots.txt closes it to Googlebot, by %s", a.google.rule(n))
	case n.redirects():
		return NotIndexable, "it redirects"
	case n.outcome == crawler.Failed:
		return NotIndexable, n.reason
	case !n.fetched():
		return Undecided, "it was not read: " + a.whyUninspected(n)
	case access.NoIndex:
		return NotIndexable, "it says noindex in " + a.placeOfNoindex(n)
	case n.namesOtherCanonical():
		return NotIndexable, "it names another URL as canonical"
	case n.saysNotFound() || a.isErrorPage(n):
		return NotIndexable, `it looks like a "not found" page`
	case !a.settings.Inspect:
		return Undecided, "the crawl kept no canonical URLs"
	}
	return Indexable, ""
}

func (n *node) namesOtherCanonical() bool {
	return n.foreignCanonical != "" || n.canonical != nil && n.canonical.end() != n
}

func (a *auditor) placeOfNoindex(n *node) string {
	bot := a.bots[a.rank("Googlebot")]
	says := func(inHeader bool) bool {
		return bot.Directives(slices.DeleteFunc(slices.Clone(n.tags.tags), func(tag robots.Tag) bool { return tag.Header != inHeader })).NoIndex
	}
	switch {
	case !says(true):
		return "a meta tag"
	case !says(false):
		return "an X-Robots-Tag header"
	}
	return "a meta tag and an X-Robots-Tag header"
}

// depths gives, by id, the fewest links from a seed. A redirect adds none.
func (a *auditor) depths() []int {
	depths := slices.Repeat([]int{-1}, len(a.nodes))
	var queue []*node
	visit := func(n *node, depth int) {
		for ; n != nil && depths[n.id] < 0; n = n.location {
			depths[n.id], queue = depth, append(queue, n)
		}
	}
	for _, n := range a.seedNodes() {
		visit(n, 0)
	}
	for next := 0; next < len(queue); next++ {
		for _, links := range [][]id{queue[next].links, queue[next].nofollow} {
			for _, i := range links {
				visit(a.nodes[i], depths[queue[next].id]+1)
			}
		}
	}
	return depths
}

// listViews joins the classes that came out alike, although their rules differ.
func (a *auditor) listViews(listed []*node) {
	views := &a.result.Views
	for _, c := range a.classes {
		turnedAway, access := a.wasTurnedAway(c.agents[0].Name), c.access
		if len(listed) < len(access) {
			access = nil
			for _, n := range listed {
				access = append(access, c.access[n.id])
			}
		}
		i := slices.IndexFunc(*views, func(v View) bool { return v.TurnedAway == turnedAway && slices.Equal(v.Access, access) })
		if i < 0 {
			i, *views = len(*views), append(*views, View{Access: access, TurnedAway: turnedAway})
		}
		(*views)[i].Agents = append((*views)[i].Agents, c.agents...)
	}
	for _, view := range *views {
		slices.SortFunc(view.Agents, func(x, y robots.Agent) int { return cmp.Compare(a.rank(x.Name), a.rank(y.Name)) })
	}
}

// inlinksIn returns [Result.Inlinks]. It keeps nothing of the link graph alive.
func (a *auditor) inlinksIn(ctx context.Context, store frontier.Store) iter.Seq2[Inlink, error] {
	type target struct {
		url    weburl.URL
		status int32
		isPage bool
	}
	settings, targets := a.settings, make([]target, 0, len(a.externals)+len(a.active))
	for _, o := range a.externals {
		targets = append(targets, target{url: o.url, status: int32(o.probe.status)})
	}
	for _, n := range a.active {
		targets = append(targets, target{n.url, int32(n.status), n.isRead()})
	}
	return func(yield func(Inlink, error) bool) {
		byKey := map[string]target{}
		for _, t := range targets {
			byKey[settings.Clean(t.url).Key()] = t
		}
		for entry, err := range entries[urlOnly](ctx, store) {
			if err != nil {
				yield(Inlink{}, err)
				return
			}
			page := entry.record.URL
			if page == "" {
				continue
			}
			if t := byKey[settings.Clean(page).Key()]; !t.isPage || t.url != page {
				continue
			}
			for link := range hyperlinksOf(&entry.facts) {
				url := settings.Clean(page.Expand(link.URL))
				if !yield(Inlink{string(page), string(url), link.Text, link.Rel, int(byKey[url.Key()].status)}, nil) {
					return
				}
			}
		}
	}
}

// hyperlinksOf gives bare URLs for a page whose links' texts were not stored.
func hyperlinksOf(facts *stored.Facts) iter.Seq[stored.Hyperlink] {
	if facts.Details != nil && facts.Details.Version == stored.DetailsVersion {
		return facts.Details.Hyperlinks.All()
	}
	var links []stored.Hyperlink
	for _, url := range facts.Links {
		links = append(links, stored.Hyperlink{URL: url})
	}
	for _, url := range facts.NofollowLinks {
		links = append(links, stored.Hyperlink{URL: url, Rel: "nofollow"})
	}
	return slices.Values(links)
}
