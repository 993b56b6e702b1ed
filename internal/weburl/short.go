package weburl

import "strings"

// Shorten returns a link as the facts of the page at u hold it: one on the same origin is only its path.
func (u URL) Shorten(link URL) string {
	link = link[:min(len(link), MaxLength+1)]
	if link.Origin() == u.Origin() {
		return link.Path()
	}
	return string(link)
}

// Expand undoes Shorten.
func (u URL) Expand(link string) URL {
	if strings.HasPrefix(link, "/") {
		return URL(u.Origin() + link)
	}
	return URL(link)
}
