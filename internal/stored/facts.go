package stored

import "github.com/mannerbot/mannerbot/robots"

// Facts are what is kept of a URL besides its record.
type Facts struct {
	// These let a refresh tell whether the content has changed. Digest is zero if there was none.
	ETag     string `json:"etag,omitempty"`
	Modified string `json:"modified,omitempty"`
	Digest   uint64 `json:"digest,omitempty"`
	// DOMDigest is that of the page as its scripts drew it.
	DOMDigest uint64 `json:"dom_digest,omitempty"`

	// Tags are the headers and meta tags that speak to any bot.
	Tags []robots.Tag `json:"tags,omitempty"`
	// Links are the distinct URLs in scope that a page links to without rel=nofollow, or that a sitemap lists.
	// One on the same origin is only its path, and one may end in a route. They are kept for an audit and under a depth limit.
	Links []string `json:"links,omitempty"`
	// Misnamed is set if the URL was named as a sitemap, but was read as the web page that it is.
	Misnamed bool `json:"misnamed,omitempty"`

	// Displaced is set on a temporary redirect that has taken the place of content. A detour may yet lead back to that page.
	Displaced *Displaced `json:"displaced,omitempty"`

	Audit
}

// Displaced is an earlier visit of a URL, each part as it was stored.
type Displaced struct {
	Record []byte `json:"record"`
	Facts  []byte `json:"facts"`
	Body   []byte `json:"body,omitempty"`
}
