package audit

import "slices"

// findActive sets aside the URLs that are no part of the site as it is now, and notes what refers to the others.
func (s *site) findActive() {
	if !s.settings.Refreshed.IsZero() {
		s.markStale()
	}
	s.active = slices.DeleteFunc(slices.Clone(s.nodes), func(n *node) bool { return n.stale })
	for _, page := range s.active {
		isSitemap := page.inSitemapTree()
		for _, links := range [][]id{page.links, page.nofollow} {
			for _, i := range links {
				if n := s.nodes[i]; isSitemap {
					n.listed = true
				} else if n != page && (page.html || !page.sitemap) {
					n.inlinks = appendNode(n.inlinks, page)
				}
			}
		}
	}
}

// markStale finds the URLs that nothing links to or lists any more. A refresh requests them all the same.
func (s *site) markStale() {
	var queue []*node
	visit := func(n *node) {
		if n != nil && n.stale {
			n.stale, queue = false, append(queue, n)
		}
	}
	needs := map[*node][]*node{}
	for _, n := range s.nodes {
		n.stale = true
		// What a stylesheet names, or an index of sitemaps, is known only by its own record.
		if n.from != nil && (n.asset && n.from.asset || n.sitemap && n.from.sitemap && !n.from.html) {
			needs[n.from] = append(needs[n.from], n)
		}
	}
	for _, n := range s.nodes {
		isGuessed := n.sitemap && n.from == nil && !s.declaresSitemap(n.origin)
		if n.seed || n.declared.file != nil || n.retired || isGuessed || !n.sitemap && n.isStart() {
			visit(n)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		next := slices.Concat(n.links, n.nofollow, n.loads)
		if n.mayHideLinks() {
			next = append(next, n.lastLinks...)
		}
		for _, i := range next {
			visit(s.nodes[i])
		}
		for _, other := range n.alternates {
			visit(other.node)
		}
		for _, other := range append(needs[n], n.location, n.canonical) {
			visit(other)
		}
	}
}

func (s *site) declaresSitemap(o *origin) bool {
	return slices.ContainsFunc(o.served, func(f *file) bool { return f != nil && f.syntax.Sitemaps != nil })
}
