package stored

import "github.com/mannerbot/mannerbot/robots"

// Facts are what is kept of a URL besides its record.
type Facts struct {
	// These let a refresh tell whether the content has changed. Digest is zero if there was none.
	ETag     string `json:"etag,omitempty"`
	Modified string `json:"modified,omitempty"`
	Digest   uint64 `json:"digest,omitempty"`

	// Tags are the headers and meta tags that speak to any bot.
	Tags []robots.Tag `json:"tags,omitempty"`
	// Links are the distinct URLs in scope that a page links to without rel=nofollow, or that a sitemap lists.
	// One on the same origin is only its path. They are kept for an audit and under a depth limit.
	Links []string `json:"links,omitempty"`
	// Misnamed is set if the URL was named as a sitemap, but was read as the web page that it is.
	Misnamed bool `json:"misnamed,omitempty"`

	// The rest is kept only for an audit, which sets Inspected.
	Inspected     bool       `json:"inspected,omitempty"`
	NofollowLinks []string   `json:"nofollow_links,omitempty"`
	FaultyTags    []Meta     `json:"faulty_tags,omitempty"`
	Resources     []Resource `json:"resources,omitempty"`
	Canonical     string     `json:"canonical,omitempty"`
	// Ads is set if the page carries AdSense code.
	Ads     bool     `json:"ads,omitempty"`
	Refused []Answer `json:"refused,omitempty"`
	Probe   *Probed  `json:"probe,omitempty"`
}

// A Meta is a robots meta tag that is written or placed wrongly.
type Meta struct {
	Name        string `json:"name"`
	Content     string `json:"content,omitempty"`
	NoContent   bool   `json:"no_content,omitempty"`
	Unclosed    bool   `json:"unclosed,omitempty"`
	OutsideHead bool   `json:"outside_head,omitempty"`
}

// A Resource is a stylesheet, script or image in scope that a page loads. Its URL is written as in Links.
type Resource struct {
	Kind string `json:"kind"`
	URL  string `json:"url"`
}

// Probed is the outcome of a probe. Its status is zero if the probe was blocked or got no answer.
type Probed struct {
	URL string `json:"url"`
	Answer
	// HTML is set if the answer was a web page.
	HTML bool `json:"html,omitempty"`
}
