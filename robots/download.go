package robots

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/mannerbot/mannerbot/internal/httpstatus"
)

const (
	maxAge       = 24 * time.Hour
	maxRedirects = 10
	maxTries     = 5
	// An origin that failed every try is asked again after this long, and one with an old copy after staleRetry.
	failedRetry = time.Minute
	staleRetry  = time.Hour
)

// noAnswers are the statuses, besides 5xx, that give neither the whole file nor word that there is none.
var noAnswers = []int{
	http.StatusPartialContent, http.StatusNotModified, http.StatusProxyAuthRequired, http.StatusRequestTimeout, http.StatusTooManyRequests,
}

// A Copy is an origin's final answer to a request for robots.txt. It is plain data that can be stored.
type Copy struct {
	// Status is that of the last hop. Only a 2xx has rules; a 3xx is a redirect that led nowhere.
	Status int    `json:"status"`
	Body   []byte `json:"body,omitempty"`
	// Redirects are the URLs that the request was sent on to.
	Redirects []string `json:"redirects,omitempty"`
	// Expires is when the file must be read again.
	Expires time.Time `json:"expires"`
	// TDMRep is the origin's /.well-known/tdmrep.json. It is nil if nobody asked for that.
	TDMRep []byte `json:"tdmrep"`
	// Licenses are those that were asked for, by the names that the file gives them. Origin is whose pages they cover.
	Licenses map[string][]byte `json:"licenses,omitempty"`
	Origin   string            `json:"origin,omitempty"`
}

// For returns the rules that the copy holds for an agent.
func (c *Copy) For(agent Agent) *Rules {
	rules := Parse(c.Body).For(agent)
	switch {
	case c.Status/100 == 2:
	case httpstatus.IsRefusal(c.Status):
		rules.basis, rules.absence = noFile, fmt.Sprintf("the server refuses robots.txt with %d, which counts as no file", c.Status)
	case c.Status/100 == 3:
		rules.basis, rules.absence = noFile, "robots.txt redirects in a loop or to nowhere, which counts as no file"
	default:
		rules.basis, rules.absence = noFile, fmt.Sprintf("the site has no robots.txt (the server answers %d)", c.Status)
	}
	rules.readUsageFiles(c)
	return rules
}

// Age returns how long ago the site gave this answer. For a copy that outlasts a failure, that is at least the result.
func (c *Copy) Age(now time.Time) time.Duration { return maxAge - c.Expires.Sub(now) }

// A Download is the state of getting one origin's robots.txt. It is plain data that can be stored.
//
// While [Download.Due] holds, request [Download.URL] and pass the outcome to [Download.Answer] or
// [Download.Fail]. Nothing else may be fetched from the origin while Copy is nil or a request is due.
type Download struct {
	// Origin is a scheme, host and port, such as "https://example.com".
	Origin string `json:"origin"`
	// File, if not empty, is the URL of another file to get in the same way, such as a licence.
	File string `json:"file,omitempty"`
	// Copy is the last good answer, if there has been one.
	Copy *Copy `json:"copy,omitempty"`
	// Redirects are those followed in the try under way.
	Redirects []string `json:"redirects,omitempty"`
	// Failures counts the tries in a row that failed, and Fault says why the last one did.
	Failures int    `json:"failures,omitempty"`
	Fault    string `json:"fault,omitempty"`
	// Retry is the time of the next try after a failure.
	Retry time.Time `json:"retry,omitzero"`
}

// Due reports whether a request should be made now.
func (d *Download) Due(now time.Time) bool {
	return !now.Before(d.Retry) && (d.Copy == nil || !now.Before(d.Copy.Expires))
}

// GaveUp reports whether the origin has failed so often that it is not worth waiting for.
func (d *Download) GaveUp() bool { return d.Failures >= maxTries }

// URL returns what to request next.
func (d *Download) URL() string {
	if n := len(d.Redirects); n > 0 {
		return d.Redirects[n-1]
	}
	return cmp.Or(d.File, d.Origin+"/robots.txt")
}

// Answer takes a reply that was read whole, or up to one byte past [MaxSize].
// For a redirect, location is the absolute URL that it leads to, or "" if it cannot be followed.
func (d *Download) Answer(now time.Time, status int, location string, body []byte) {
	switch {
	case status >= 500 || status < 200 || slices.Contains(noAnswers, status):
		d.Fail(now, fmt.Sprintf("the server answers %d %s", status, http.StatusText(status)))
		return
	case status/100 == 3 && location != "" && !d.loops(location):
		d.Redirects = append(d.Redirects, location)
		return
	case status/100 != 2:
		body = nil
	}
	*d = Download{Origin: d.Origin, File: d.File, Copy: &Copy{
		Status: status, Body: slices.Clone(body), Redirects: d.Redirects, Expires: now.Add(maxAge),
	}}
}

// loops allows one return to a URL, because a redirect may have set the cookie that the URL wants.
func (d *Download) loops(location string) bool {
	return len(d.Redirects) >= maxRedirects || slices.Contains(d.Redirects, location)
}

// Fail takes a request that got no whole reply. The next tries are due after 1, 2, 4 and 8 seconds.
// If there is an earlier copy, it stays in force instead, and the next try is an hour later.
func (d *Download) Fail(now time.Time, fault string) {
	d.Redirects, d.Fault = nil, fault
	d.Failures++
	switch {
	case d.Copy != nil:
		kept := *d.Copy
		kept.Expires = now.Add(staleRetry)
		d.Copy = &kept
	case d.GaveUp():
		d.Retry = now.Add(failedRetry)
	default:
		d.Retry = now.Add(time.Second << (d.Failures - 1))
	}
}
