package audit

import (
	"context"
	"slices"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// This file says how much of the site a crawl has covered.

// readQueues counts, for each host, the URLs that the crawl has yet to visit.
func (s *site) readQueues(ctx context.Context, store frontier.Store) error {
	s.queues = map[string]int{}
	for queue, err := range store.Queues(ctx) {
		if err != nil {
			return err
		}
		s.queues[queue.Host.Name] = queue.Entries
		if queue.Host.Parked {
			s.parked = append(s.parked, queue)
		}
	}
	return nil
}

// queueOf returns the name of the queue in which a URL would wait.
func (s *site) queueOf(url weburl.URL) string {
	if s.settings.PaceByDomain {
		return weburl.Domain(url.Host())
	}
	return url.Host()
}

// countQueued leaves out the hosts that only hold a link's target or an asset. One of those that is down does not cut the site short.
func (s *site) countQueued() (queued int) {
	isOwn := map[string]bool{}
	for _, o := range s.origins {
		isOwn[s.queueOf(weburl.URL(o.name+"/"))] = true
	}
	s.parked = slices.DeleteFunc(s.parked, func(queue frontier.Queue) bool { return !isOwn[queue.Host.Name] })
	for host, entries := range s.queues {
		if isOwn[host] || !s.settings.Assets && !s.settings.CheckExternal {
			queued += entries
		}
	}
	return queued
}

// isNarrowed reports whether the crawl was kept to a part of the site, and knows nothing of the URLs outside it.
func (s *site) isNarrowed() bool {
	return s.settings.Include != nil || s.settings.Exclude != nil || s.settings.Scope == string(crawler.ScopePath) && s.folder == nil
}

// isWhole reports whether the graph holds every link of every page that was read, and the crawl is over.
func (s *site) isWhole() bool {
	return s.queued == 0 && s.plain == 0 && s.settings.Inspect && s.settings.Sitemaps && !s.isNarrowed()
}

// shortfall says in a sentence's first clause why the site may have pages that the crawl has not come across, or returns "".
func (s *site) shortfall() string {
	isUnvisited := func(n *node) bool { return n.outcome == "" && n.kind() == Page }
	switch {
	case s.queued > 0:
		return "The crawl was cut short"
	case s.isNarrowed():
		return "The crawl was kept to a part of the site"
	case s.settings.MaxDepth != 0 && slices.ContainsFunc(s.active, isUnvisited):
		return "The crawl had a depth limit"
	}
	return ""
}
