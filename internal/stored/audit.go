package stored

import (
	"cmp"
	"encoding/binary"
	"net/url"
	"slices"
	"sort"

	"github.com/cespare/xxhash/v2"
)

// Audit is what an audit keeps of a URL.
type Audit struct {
	Inspected     bool       `json:"inspected,omitempty"`
	NofollowLinks []string   `json:"nofollow_links,omitempty"`
	FaultyTags    []Meta     `json:"faulty_tags,omitempty"`
	Resources     []Resource `json:"resources,omitempty"`
	Canonical     string     `json:"canonical,omitempty"`
	// Ads is set if the page carries AdSense code.
	Ads     bool     `json:"ads,omitempty"`
	Refused []Answer `json:"refused,omitempty"`
	Probe   *Probed  `json:"probe,omitempty"`
	// Details is nil in a state of the first release, whose pages the checks that need it cannot judge.
	Details *Details `json:"details,omitempty"`
}

// Details are what an audit keeps of a page's content. They hold none of its words, since the page may be withheld.
// Their URLs are written as in Links.
type Details struct {
	// Content is a hash of the main content, and zero if there is none. Words is its length. An error page has only these two.
	Content uint64 `json:"content,omitempty"`
	Words   int    `json:"words,omitempty"`
	// NotFound is set if the page has the title or heading of an error page, and little else.
	NotFound bool `json:"not_found,omitempty"`
	// Shell is set if the page, as the server sent it, is almost empty until its scripts run.
	Shell bool `json:"shell,omitempty"`
	// RawWords and RenderedWords measure all the text of a rendered page, before and after its scripts ran.
	RawWords      int `json:"raw_words,omitempty"`
	RenderedWords int `json:"rendered_words,omitempty"`

	// Canonicals are the distinct canonical URLs, if the page declares more than one. BadCanonical is one that is no web URL.
	Canonicals   []string `json:"canonicals,omitempty"`
	BadCanonical string   `json:"bad_canonical,omitempty"`

	Anchors Anchors `json:"anchors,omitempty"`
	// Fragments gives, for each URL in scope, the fragments with which the page links to it.
	// Those that the page itself answers are left out.
	Fragments map[string][]string `json:"fragments,omitempty"`
	// External are the links out of scope, and Foreign the resources that Resources leaves out.
	External []string   `json:"external,omitempty"`
	Foreign  []Resource `json:"foreign,omitempty"`
}

// Anchors are the ids and names on a page, as sorted hashes of four bytes each.
type Anchors []byte

const anchorSize = 4

func hashAnchor(name string) uint32 { return uint32(xxhash.Sum64String(name)) }

// NewAnchors returns the set of these names.
func NewAnchors(names []string) Anchors {
	hashes := make([]uint32, len(names))
	for i, name := range names {
		hashes[i] = hashAnchor(name)
	}
	slices.Sort(hashes)
	var anchors Anchors
	for _, hash := range slices.Compact(hashes) {
		anchors = binary.BigEndian.AppendUint32(anchors, hash)
	}
	return anchors
}

// Answer reports whether a fragment leads to one of the anchors. As in a browser, it is tried as written and decoded.
func (a Anchors) Answer(fragment string) bool {
	decoded, err := url.PathUnescape(fragment)
	return a.has(fragment) || err == nil && a.has(decoded)
}

func (a Anchors) has(name string) bool {
	hash := hashAnchor(name)
	_, found := sort.Find(len(a)/anchorSize, func(i int) int { return cmp.Compare(hash, binary.BigEndian.Uint32(a[i*anchorSize:])) })
	return found
}

// A Meta is a robots meta tag that is written or placed wrongly.
type Meta struct {
	Name        string `json:"name"`
	Content     string `json:"content,omitempty"`
	NoContent   bool   `json:"no_content,omitempty"`
	Unclosed    bool   `json:"unclosed,omitempty"`
	OutsideHead bool   `json:"outside_head,omitempty"`
}

// Requested is the kind of a Resource that no tag names, but that the browser asked for as it rendered the page.
const Requested = "requested"

// A Resource is a stylesheet, script or image that a page loads. Its URL is written as in Links.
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
	// External is set if the probe checked a link out of scope.
	External bool `json:"external,omitempty"`
	// Location is where such a link redirects.
	Location string `json:"location,omitempty"`
	// Blocked is set if robots.txt forbade the request, and UnknownHost if DNS said that there is no such name.
	Blocked     bool `json:"blocked,omitempty"`
	UnknownHost bool `json:"unknown_host,omitempty"`
	// Fault says why there was no answer.
	Fault string `json:"fault,omitempty"`
}
