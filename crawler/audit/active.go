package audit

import "slices"

// findActive sets aside the URLs that are no part of the site as it is now, and notes what refers to the others.
func (s *site) findActive() {
	if !s.settings.Refreshed.IsZero() {
		s.markStale()
	}
	s.active = slices.DeleteFunc(slices.Clone(s.nodes), func(n *node) bool { return n.stale })
	counts := make([]int, len(s.nodes))
	s.eachLink(func(_, n *node) { counts[n.id]++ })
	s.eachLink(func(page, n *node) {
		switch {
		case page.inSitemapTree():
			n.listed = true
		case n == page || page.sitemap && !page.html:
		case n.inlinks == nil:
			// Lists that grew as they went would take half as much again.
			n.inlinks = append(make([]id, 0, counts[n.id]), page.id)
		default:
			n.inlinks = appendNode(n.inlinks, page)
		}
	})
}

// where returns the active URLs that are wanted, or nil.
func (s *site) where(wanted func(*node) bool) (nodes []*node) {
	for _, n := range s.active {
		if wanted(n) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// idsWhere is [site.where] for a finding, which holds ids.
func (s *site) idsWhere(wanted func(*node) bool) []id { return idsOf(s.where(wanted)) }

func idsOf(nodes []*node) (ids []id) {
	for _, n := range nodes {
		ids = append(ids, n.id)
	}
	return ids
}

// eachLink visits every link of every active URL, nofollow or not.
func (s *site) eachLink(visit func(page, target *node)) {
	for _, page := range s.active {
		for _, links := range [][]id{page.links, page.nofollow} {
			for _, i := range links {
				visit(page, s.nodes[i])
			}
		}
	}
}

// eachLoad visits every resource of every active page.
func (s *site) eachLoad(visit func(page, resource *node)) {
	for _, page := range s.active {
		for _, i := range page.loads {
			visit(page, s.nodes[i])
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
		// Where it is not known what a URL leads to, that is taken to be whatever was first found there.
		if from := n.from; from != nil && (from.asset && n.asset || !from.fetched() && from.mayHideLinks() ||
			from.sitemap && n.sitemap && from.sitemaps == nil && !from.redirects() && !from.html) {
			needs[from] = append(needs[from], n)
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
		for _, i := range slices.Concat(n.links, n.nofollow, n.loads) {
			visit(s.nodes[i])
		}
		for _, part := range n.sitemaps {
			visit(s.find(string(n.absolute(part))))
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
