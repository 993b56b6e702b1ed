package stored

import (
	"cmp"
	"encoding/binary"
	"iter"
	"net/url"
	"slices"
	"sort"
	"strings"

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
	// Size is the length of the body, and TooLarge is set if that was past the crawl's limit.
	Size     int  `json:"size,omitempty"`
	TooLarge bool `json:"too_large,omitempty"`
	// Sitemaps are those that an index of sitemaps lists.
	Sitemaps []string `json:"sitemaps,omitempty"`
	// Details is nil in a state of format 1.
	Details *Details `json:"details,omitempty"`
}

// DetailsVersion rises when Details gain a field. A refresh reads an older page whole, and until then an audit says what it lacks.
const DetailsVersion = 3

// FetchLimit is how many bytes of a page, script or stylesheet Googlebot reads.
const FetchLimit = 2 << 20

// Details are what an audit keeps of a page's content. Their URLs are written as in Links.
type Details struct {
	Version int `json:"version,omitempty"`
	// Title and Description are kept even of a page that says noindex, since an audit is no index.
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	// Login is set if the page asks for a password, and has little else.
	Login bool `json:"login,omitempty"`
	// Refresh is where the page sends a visitor at once, which search engines take for a redirect.
	Refresh string `json:"refresh,omitempty"`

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
	// IgnoredCanonical is why Google ignores a canonical link of the page: [OutsideHead], or the name of an attribute.
	IgnoredCanonical string      `json:"ignored_canonical,omitempty"`
	Alternates       []Alternate `json:"alternates,omitempty"`

	Hyperlinks Hyperlinks `json:"hyperlinks,omitempty"`
	// LateLinks are the URLs that the page links to only past [FetchLimit].
	LateLinks []string `json:"late_links,omitempty"`

	Anchors Anchors `json:"anchors,omitempty"`
	// Fragments gives, for each URL in scope, the fragments with which the page links to it.
	// Those that the page itself answers are left out.
	Fragments map[string][]string `json:"fragments,omitempty"`
	// External are the links out of scope, and Foreign the resources that Resources leaves out.
	External []string   `json:"external,omitempty"`
	Foreign  []Resource `json:"foreign,omitempty"`
}

// OutsideHead is the reason to ignore a canonical link that stands in the body.
const OutsideHead = "body"

// An Alternate is the page in another language.
type Alternate struct {
	Lang string `json:"lang"`
	URL  string `json:"url"`
}

// A Hyperlink is an a or area element. Its text has no tab or line break.
type Hyperlink struct{ URL, Text, Rel string }

// Hyperlinks are a page's distinct links, one to a line. They are most of an audit's facts, and one string is quick to pass over.
type Hyperlinks string

// NewHyperlinks returns the list of these links.
func NewHyperlinks(links []Hyperlink) Hyperlinks {
	var list strings.Builder
	for _, link := range links {
		list.WriteString(link.URL + "\t" + link.Text + "\t" + link.Rel + "\n")
	}
	return Hyperlinks(list.String())
}

// All yields the links in the page's order.
func (h Hyperlinks) All() iter.Seq[Hyperlink] {
	return func(yield func(Hyperlink) bool) {
		for line := range strings.Lines(string(h)) {
			url, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
			text, rel, _ := strings.Cut(rest, "\t")
			if !yield(Hyperlink{url, text, rel}) {
				return
			}
		}
	}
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
	// StandIn is set if it was a login, a challenge or a notice.
	StandIn bool `json:"stand_in,omitempty"`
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
