package audit

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/login"
	"github.com/mannerbot/mannerbot/internal/stored"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// indexableKey names the note in which a state keeps what was indexable before its latest refresh.
// The records cannot tell, because the verdict also rests on a robots.txt that the refresh replaces.
const indexableKey = "audit indexable"

type indexableNote struct {
	// Refreshed is that of the run which the note describes.
	Refreshed time.Time `json:"refreshed,omitzero"`
	// Pages are the hashes of the URLs' keys.
	Pages []uint64 `json:"pages"`
}

func (n *node) hash() uint64 { return xxhash.Sum64String(n.url.Key()) }

// rememberIndexable notes what a refresh is about to replace. One that was cut short keeps its note.
func rememberIndexable(ctx context.Context, store frontier.Store) error {
	a, err := newAuditor(ctx, store, Options{})
	switch {
	case errors.Is(err, ErrNoCrawl):
		return nil
	case err != nil || a.queued > 0 && a.wasIndexable != nil:
		return err
	}
	note := indexableNote{Refreshed: a.settings.Refreshed}
	for _, n := range a.nodes {
		indexing, _ := a.indexing(n)
		isIndexable := n.isFetchedPage() && indexing != NotIndexable
		// A bad night does not make a later loss pass unseen.
		isUndecided := n.outcome != crawler.Blocked && !n.fetched() && !n.gone() && !n.redirects() && !httpstatus.IsRefusal(n.status)
		if isIndexable || isUndecided && a.wasIndexable[n.hash()] {
			note.Pages = append(note.Pages, n.hash())
		}
	}
	_, err = store.Commit(ctx, []frontier.Update{{Notes: map[string][]byte{indexableKey: stored.Encode(note)}}})
	return err
}

func (a *auditor) readIndexable(ctx context.Context, store frontier.Store) error {
	var note indexableNote
	data, err := store.Note(ctx, indexableKey)
	if err := errors.Join(err, stored.Decode(data, &note)); err != nil || data == nil || !a.settings.Refreshed.After(note.Refreshed) {
		return err
	}
	a.wasIndexable = map[uint64]bool{}
	for _, hash := range note.Pages {
		a.wasIndexable[hash] = true
	}
	return nil
}

func (a *auditor) checkLost() {
	lost, homes, sharing := a.newGrouping(), a.homePages(), map[uint64]int{}
	// The crawl has kept the old content of these, because it took the new for no page.
	isSuspect := func(n *node) bool {
		return n.change == crawler.Unknown && n.reason != "" && n.inspected() && !n.rendered
	}
	for _, n := range a.nodes {
		if isSuspect(n) {
			sharing[n.details.content]++
		}
	}
	for _, n := range a.nodes {
		// A refresh that was no audit leaves no note, and shows only what is gone.
		if a.wasIndexable == nil && (n.change != crawler.Gone || n.loaded || n.sitemap) || a.wasIndexable != nil && !a.wasIndexable[n.hash()] {
			continue
		}
		end := n.end()
		switch closed := a.google.firstBlocked(n); {
		case closed != nil && !a.google.access[closed.id].Changed:
			lost.add(cause{detail: "robots.txt now closes %s to Googlebot"}, n, nil, nil)
		case end.gone():
			lost.add(cause{detail: "the server now answers %s with " + statusText(end.status)}, n, nil, nil)
		case end.saysNotFound():
			lost.add(cause{detail: `a "not found" page now stands in for %s`}, n, nil, nil)
		case httpstatus.IsRefusal(end.status):
			lost.add(cause{detail: "the server now refuses %s with " + statusText(end.status)}, n, nil, nil)
		case end.isLogin() && (n != end || n.change == crawler.Unknown) || end.exit != "" && login.IsLoginURL(string(end.exit)):
			lost.add(cause{detail: "a login now stands before %s"}, n, nil, nil)
		case a.google.access[end.id].NoIndex:
			lost.add(cause{detail: "noindex now keeps %s out of search"}, n, nil, nil)
		case n.namesOtherCanonical():
			lost.add(cause{detail: "a canonical link to another URL now keeps %s out of search"}, n, nil, nil)
		case isSuspect(n) && sharing[n.details.content] > 1:
			lost.add(cause{detail: "one and the same notice now stands in for %s"}, n, nil, nil)
		case n.redirectsToHome(homes):
			lost.add(cause{detail: "the server now redirects %s to the home page, which search takes for gone"}, n, nil, nil)
		}
	}
	for _, g := range lost.all() {
		a.report(g, "page-lost", lint.Warning,
			fmt.Sprintf("%s could be indexed in the last run, but "+g.detail+".", a.some(g.targets, "page"), agree(g.targets, "it", "them")),
			"Bring each page back, or redirect it with 301 to the page that takes its place. Nothing, if it is meant to go.")
	}
}
