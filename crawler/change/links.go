package change

import (
	"context"
	"encoding/binary"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/mannerbot/mannerbot/crawler/process"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// An id stands for a URL, in any of its spellings.
type id uint32

const idBytes = 4

func idOf(url string) id {
	if url == "" {
		return 0
	}
	address, route, _ := strings.Cut(url, "#")
	return id(xxhash.Sum64String(weburl.URL(address).Key() + route))
}

// links is a set of ids, as compact as a state should hold it for every page.
type links []byte

func newLinks(ids []id) links {
	slices.Sort(ids)
	set := links{}
	for _, id := range slices.Compact(ids) {
		set = binary.BigEndian.AppendUint32(set, uint32(id))
	}
	return set
}

func (l links) all() iter.Seq[id] {
	return func(yield func(id) bool) {
		for rest := l; len(rest) >= idBytes && yield(id(binary.BigEndian.Uint32(rest))); {
			rest = rest[idBytes:]
		}
	}
}

// A first crawl notes no links unless it has assets, which saves it time. Until a page is read again,
// it is taken to link to the URLs that were first found on it.
func (d *Detector) tracksLinks() bool { return d.isRefresh() || d.HasAssets }

func (d *Detector) linksOf(pass *process.Pass, old facts) links {
	switch {
	case !d.tracksLinks():
		return nil
	case pass.Record.Location != "":
		return newLinks([]id{idOf(pass.Record.Location)})
	case !pass.IsRead && pass.Record.Outcome == process.Fetched:
		return old.Links // It was not modified.
	}
	var ids []id
	for _, url := range slices.Concat(pass.Links, pass.NofollowLinks, pass.Assets) {
		ids = append(ids, idOf(url))
	}
	return newLinks(ids)
}

// isRoot reports whether a URL belongs to the crawl without any link to it.
func isRoot(r *process.Record) bool { return r.From == "" || r.Sitemap }

// isLinked reports whether this process has already met a way to the URL.
func (d *Detector) isLinked(pass *process.Pass) bool {
	r := &pass.Record
	return isRoot(r) || pass.IsRequested || r.Change == process.New || d.linked.has(r)
}

// A linkSet has what some pages lead to. The zero value works, and is safe for concurrent use.
type linkSet struct {
	mu sync.Mutex
	// targets are the URLs that are linked to, and unread the pages whose links were not noted.
	targets, unread map[id]struct{}
}

func (s *linkSet) add(page id, links links) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.targets == nil {
		s.targets, s.unread = map[id]struct{}{}, map[id]struct{}{}
	}
	if links == nil {
		s.unread[page] = struct{}{}
	}
	for id := range links.all() {
		s.targets[id] = struct{}{}
	}
}

func (s *linkSet) has(r *process.Record) bool { return s.hasID(idOf(r.URL), idOf(r.From)) }

// hasID reports whether the pages lead to a URL that was first found on another.
func (s *linkSet) hasID(url, from id) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, isTarget := s.targets[url]
	_, isFromUnread := s.unread[from]
	return isTarget || isFromUnread
}

// addReachable adds what all the pages lead to that can be reached from the crawl's roots, by the links that the state has.
// Pages come in the order in which they were found, so few are met before a way to them.
func (d *Detector) addReachable(ctx context.Context, state process.State) error {
	type page struct {
		url, from id
		links     links
	}
	var unreached []page
	err := withFacts(state.Visits(ctx, false), func(visit *process.Visit, f facts) error {
		switch r := &visit.Record; {
		case isRoot(r) || f.Night.IsLinked && f.Night.Refreshed.Equal(d.Refreshed) || d.linked.has(r):
			d.linked.add(idOf(r.URL), f.Links)
		case f.Links == nil || len(f.Links) > 0:
			unreached = append(unreached, page{idOf(r.URL), idOf(r.From), f.Links})
		}
		return nil
	})
	if err != nil {
		return err
	}
	for count := 0; count != len(unreached); {
		count = len(unreached)
		unreached = slices.DeleteFunc(unreached, func(p page) bool {
			isReached := d.linked.hasID(p.url, p.from)
			if isReached {
				d.linked.add(p.url, p.links)
			}
			return isReached
		})
	}
	return nil
}
