package stored

import (
	"bytes"
	"encoding/json"
	"net/http"
	"time"
)

// A Kind says what an entry is for.
type Kind string

// The kinds of entry.
const (
	Page    Kind = ""
	Sitemap Kind = "sitemap"
	// Guess is a sitemap that no robots.txt names. It leaves no record if it is not there.
	Guess Kind = "guess"
	// Hop is a step of another host's robots.txt download.
	Hop Kind = "hop"
	// Probe asks for a URL only to see its status. It leaves facts, but no record.
	Probe Kind = "probe"

	// Asset is a file that a page needs to be shown.
	Asset Kind = "asset"
	// LinkCheck is a probe of a link to another site.
	LinkCheck Kind = "link"
	// Download is a file that goes to the disk.
	Download Kind = "download"
	// Merge hands a bot's request to the entry of its URL, which a link may have queued already.
	Merge Kind = "claim"
)

// AdsPath is the file that an audit probes on each origin.
const AdsPath = "/ads.txt"

// A Task is an entry's data.
type Task struct {
	Kind Kind `json:"kind,omitempty"`
	// From is the page, redirect or sitemap that led here. For a hop it is the origin that the hop answers for.
	From string `json:"from,omitempty"`
	// Cause is the host of the page that led here, if that may not be From's. LinkMethod is the data-method of its link.
	Cause      string `json:"cause,omitempty"`
	LinkMethod string `json:"link_method,omitempty"`
	// Seed is set on a seed and along its redirects.
	Seed bool `json:"seed,omitempty"`
	// Added is set if a callback asked for the URL.
	Added bool `json:"added,omitempty"`
	// Sample is set if every agent of an audit should try the URL.
	Sample bool `json:"sample,omitempty"`
	// Nesting counts the sitemap indexes above a sitemap.
	Nesting int `json:"nesting,omitempty"`
	// Agent is the index of the only agent that may fetch the entry, plus one. Zero means the first that is allowed.
	Agent int `json:"agent,omitempty"`

	// Chain holds the keys of the redirects that led here, and Cookie is set if one of them set a cookie.
	Chain  []string `json:"chain,omitempty"`
	Cookie bool     `json:"cookie,omitempty"`

	// Route is the fragment, such as "#/about", with which a page is rendered.
	Route   string   `json:"route,omitempty"`
	Request *Request `json:"request,omitempty"`
	// MergeInto is set on a merge.
	MergeInto *MergeTarget `json:"claimed,omitempty"`

	Attempt Attempt `json:"attempt,omitzero"`
}

// Decode is [Decode] for a task. That of a plain link, which most are, needs no parser.
func (t *Task) Decode(data []byte) error {
	from, isLink := bytes.CutPrefix(data, []byte(`{"from":"`))
	from, isWhole := bytes.CutSuffix(from, []byte(`"}`))
	if !isLink || !isWhole || bytes.ContainsAny(from, `"\`) {
		return Decode(data, t)
	}
	t.From = string(from)
	return nil
}

// A Request is what a bot has asked for besides a URL.
type Request struct {
	// Method is empty for GET.
	Method string          `json:"method,omitempty"`
	Header http.Header     `json:"header,omitempty"`
	Body   []byte          `json:"body,omitempty"`
	Label  string          `json:"label,omitempty"`
	Data   json.RawMessage `json:"data,omitempty"`
	SaveAs string          `json:"save_as,omitempty"`
}

// A MergeTarget is the entry that a merge is for, and the task to give it.
type MergeTarget struct {
	Key      string `json:"key"`
	Priority int    `json:"priority,omitempty"`
	Task     Task   `json:"task"`
}

// An Attempt is how far fetching an entry has got. It is cleared when the entry is finished.
type Attempt struct {
	// Tries counts the faults that were the entry's own, and After is when the next try is due.
	Tries int       `json:"tries,omitempty"`
	After time.Time `json:"after,omitzero"`
	// Streak numbers the run of faults on its host in which the entry first failed, from one.
	Streak int `json:"streak,omitempty"`
	// Refused are the agents that were answered with 401 or 403.
	Refused []Answer `json:"refused,omitempty"`
	// Return is set if a redirect led back here, so that the earlier record does not stand.
	Return bool `json:"return,omitempty"`
	// Revisit is set if a partial refresh wants the entry although it has a final record.
	Revisit bool `json:"revisit,omitempty"`
	// Announced is set with it if that is because a sitemap has dated the URL anew.
	Announced bool `json:"announced,omitempty"`
	// Sent is set before a request leaves that must not be sent twice.
	Sent bool `json:"sent,omitempty"`
	// Held is the refusal that waits for a check of the login.
	Held *Held `json:"held,omitempty"`
	// Reloads counts how often the page has had itself requested again.
	Reloads int `json:"reloads,omitempty"`
	// Whole is set if a 304 would not do.
	Whole bool `json:"whole,omitempty"`
	// URL is the spelling to request, if a redirect has asked for another of the same key.
	URL string `json:"url,omitempty"`
}

// An Answer is the status that an agent got.
type Answer struct {
	Agent  string `json:"agent"`
	Status int    `json:"status"`
}

// Held is a reply that may mean that a login has ended. IsSure is false if an ordinary page may give it too.
type Held struct {
	// Run names the run that got it, and Moment is that run's count of events.
	Run      string    `json:"run"`
	Moment   int       `json:"moment"`
	Time     time.Time `json:"time"`
	Status   int       `json:"status"`
	Location string    `json:"location,omitempty"`
	IsSure   bool      `json:"sure,omitempty"`
}
