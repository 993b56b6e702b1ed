package process

import (
	"cmp"
	"encoding/json"
	"net/http"
	"time"

	"github.com/mannerbot/mannerbot/robots"
)

// An Outcome is what became of a URL.
type Outcome string

const (
	// Fetched is a 2xx reply.
	Fetched Outcome = "fetched"
	// Redirect is a reply that leads elsewhere. Its target has a record of its own if it is in scope.
	Redirect Outcome = "redirect"
	// Blocked is a URL that robots.txt forbids. It was not requested.
	Blocked Outcome = "blocked"
	// Skipped is a URL beyond one of the crawler's own limits.
	Skipped Outcome = "skipped"
	// Failed is an error status, or no usable reply.
	Failed Outcome = "failed"
)

// A Change is how a URL differs from the crawl that a refresh revisits.
type Change string

// The changes. Gone is a URL that now answers 404 or 410, or with a page that says "not found".
// Unknown is one whose answer says nothing of the page itself. It keeps its last good content.
const (
	New       Change = "new"
	Changed   Change = "changed"
	Unchanged Change = "unchanged"
	Gone      Change = "gone"
	Unknown   Change = "unknown"
)

// A Record says what became of one URL. Its text comes from the site, and may hold anything.
type Record struct {
	URL     string  `json:"url"`
	Outcome Outcome `json:"outcome"`
	// Depth counts the links from a seed; a redirect adds none.
	Depth int `json:"depth"`
	// From is where the URL was first found. It is empty for a seed.
	From string `json:"from"`
	// Agent made the request or was blocked. It is set only if the crawl has several.
	Agent string `json:"agent,omitempty"`
	// Method and Label are those of a bot's request. Method is empty for GET.
	Method string `json:"method,omitempty"`
	Label  string `json:"label,omitempty"`
	// Asset is set if the URL was queued because a page needs it to be shown.
	Asset bool `json:"asset,omitempty"`

	Status      int    `json:"status,omitempty"`
	ContentType string `json:"content_type,omitempty"`
	// Bytes is the size of the body after decompression.
	Bytes int    `json:"bytes,omitempty"`
	Title string `json:"title,omitempty"`
	// File is where a download was saved.
	File string `json:"file,omitempty"`
	// Sitemap is set if the URL was named or read as one.
	Sitemap  bool   `json:"sitemap,omitempty"`
	Location string `json:"location,omitempty"`

	// Rendered is set if a browser ran the page's scripts. BlockedResources are their requests that robots.txt forbids.
	Rendered         bool     `json:"rendered,omitempty"`
	BlockedResources []string `json:"blocked_resources,omitempty"`

	// Text is the page's main content, if the crawl asks for it, and Hash is the SHA-256 of Text in hex.
	// Description, Lang and Canonical come with it, and are what the page says of itself.
	Text        string `json:"text,omitempty"`
	Hash        string `json:"hash,omitempty"`
	Description string `json:"description,omitempty"`
	Lang        string `json:"lang,omitempty"`
	Canonical   string `json:"canonical,omitempty"`
	// Author and Published are from the page's own marks or its byline, or from a PDF's properties.
	// Published is a day such as 2026-05-03, or a time in RFC 3339. JSONLD has each object of the page's JSON-LD.
	Author    string            `json:"author,omitempty"`
	Published string            `json:"published,omitempty"`
	JSONLD    []json.RawMessage `json:"json_ld,omitempty"`
	// TextError says why the text could not be made, as of a picture or a scanned PDF.
	TextError string `json:"text_error,omitempty"`

	NoIndex  bool `json:"noindex,omitempty"`
	NoFollow bool `json:"nofollow,omitempty"`
	// Usage is what the site says about uses of the page.
	Usage robots.Usage `json:"usage,omitempty"`
	// Withheld is set if the page says noindex or refuses the crawl's purpose. Its title and content then reach no one.
	Withheld bool `json:"withheld,omitempty"`

	// Rule and Line are the rule of robots.txt that decided, if one did.
	Rule string `json:"rule,omitempty"`
	Line int    `json:"line,omitempty"`
	// Reason explains any outcome but a plain fetch or a redirect that was followed.
	Reason string `json:"reason,omitempty"`
	// Change is set if the latest refresh set out to visit the URL.
	Change Change `json:"change,omitempty"`
	// Diff is a unified diff from the text before a refresh to the text after it, if they differ.
	Diff string `json:"diff,omitempty"`
	// LastChange and ChangedAt are the latest Change that was new, changed or gone, however many refreshes ago.
	LastChange Change    `json:"last_change,omitempty"`
	ChangedAt  time.Time `json:"changed_at,omitzero"`
	// Unlinked is set if a refresh has found that nothing in the crawl links to the URL or lists it any more.
	Unlinked bool `json:"unlinked,omitempty"`
	// Fields are what Page.Set and processors added.
	Fields map[string]any `json:"fields,omitempty"`
	// Rows have the fields of each match of a selector, such as each card in a list of products.
	Rows []map[string]any `json:"rows,omitempty"`

	// Time is when the request was made, and Seconds how long it took.
	Time    time.Time `json:"time,omitzero"`
	Seconds float64   `json:"seconds,omitempty"`
	// Captured is when the content was fetched, if a refresh has since kept it. Otherwise that is Time.
	Captured time.Time `json:"captured,omitzero"`

	// Header and Body are the reply, decompressed. Outside OnPage they are set only if the crawl keeps bodies.
	Header http.Header `json:"-"`
	Body   []byte      `json:"-"`
	// DOM is a rendered page as HTML in UTF-8, after its scripts have run. It is set where Body is.
	DOM []byte `json:"-"`
}

// Set adds a field to the record. The value must be one that encoding/json can write.
func (r *Record) Set(name string, value any) {
	if r.Fields == nil {
		r.Fields = map[string]any{}
	}
	r.Fields[name] = value
}

// HasContent reports whether the record stands for content that may be used: fetched now, or kept from an earlier visit.
func (r *Record) HasContent() bool {
	return !r.Withheld && (r.Outcome == Fetched || !r.Captured.IsZero())
}

// ContentTime returns when the record's content was fetched.
func (r *Record) ContentTime() time.Time { return cmp.Or(r.Captured, r.Time) }

// LatestChange returns when the URL last became new, changed or gone, and which. A first crawl's URLs were new when fetched.
func (r *Record) LatestChange() (Change, time.Time) {
	switch {
	case r.LastChange != "":
		return r.LastChange, r.ChangedAt
	case r.Change == Changed || r.Change == Gone:
		return r.Change, r.Time
	}
	return New, r.ContentTime()
}

// Withhold takes the content out of the record if its page says noindex, or refuses the purpose, which may be empty.
func (r *Record) Withhold(purpose robots.Purpose) {
	var reason string
	switch {
	case r.NoIndex:
		reason = "the page says noindex"
	case r.Usage.Refuses(purpose):
		reason = "the site refuses the use of this page for " + string(purpose)
	default:
		return
	}
	if r.Outcome == Fetched && !r.Withheld {
		r.Reason = reason
	}
	r.Withheld, r.Diff = true, ""
	r.SetContent(&Record{})
}

// SetContent copies from another record all that withholding takes away.
func (r *Record) SetContent(from *Record) {
	r.Title, r.Fields, r.Rows, r.File = from.Title, from.Fields, from.Rows, from.File
	r.Text, r.Hash, r.TextError = from.Text, from.Hash, from.TextError
	r.Description, r.Lang, r.Canonical = from.Description, from.Lang, from.Canonical
	r.Author, r.Published, r.JSONLD = from.Author, from.Published, from.JSONLD
	r.Header, r.Body, r.DOM = from.Header, from.Body, from.DOM
}
