// Package rendering is the contract between the crawler and a browser, so that neither imports the other.
package rendering

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/mannerbot/mannerbot/internal/cookies"
)

var (
	// ErrBlocked is from [Page.Fetch], for a request that robots.txt forbids.
	ErrBlocked = errors.New("blocked by robots.txt")
	// ErrPassing is from [Page.Fetch], for a request that may go better later.
	ErrPassing = errors.New("a passing fault")
	// ErrRefused is for a page that could not be drawn, because its site refused what its scripts asked for.
	ErrRefused = errors.New("its data is refused")
	// ErrCrashed is from [Browser.Render], if the tab or the browser died. Another try may succeed.
	ErrCrashed = errors.New("the browser crashed")
)

// A Browser runs the scripts of pages. It has no network of its own, and is safe for concurrent use.
type Browser interface {
	// Find makes sure that there is a browser, and starts nothing. Its error says how to get one.
	Find() error
	// Start makes sure that the browser runs. Its error says how to get one.
	Start(ctx context.Context, logger *slog.Logger) error
	// Render waits for a free tab, and returns the page once it is quiet or its time is up.
	// No call of the page's Fetch is under way when it returns.
	Render(ctx context.Context, page Page) (Result, error)
}

// A Page is a reply that the crawler has fetched, and the only way for its scripts to get more.
type Page struct {
	URL string
	Response
	// Agent picks the storage and the cache. UserAgent is what scripts are told.
	Agent, UserAgent string
	// Cookies are those that Fetch sends and stores. Scripts read and change them.
	Cookies *cookies.Jar
	// Click, if not empty, selects the elements to click for more content.
	Click string
	// Timeout bounds the page's own time, which leaves out the waits in Fetch.
	Timeout time.Duration
	// Fetch sends one request through the gate, at its host's pace, and follows no redirect. It may be called concurrently.
	Fetch func(ctx context.Context, request Request) (Response, error)
}

// A Request is one that a page's scripts or tags have made.
type Request struct {
	Method, URL string
	Header      http.Header
	Body        []byte
	// Anonymous is set if the request may carry no credentials: it is for another site, or its script said so.
	// Header never has a cookie.
	Anonymous bool
}

// A Response is a whole reply, decompressed.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// A Result is a page after its scripts have run.
type Result struct {
	// DOM is the document as HTML in UTF-8, with its open shadow roots. It is nil if the page never yielded.
	DOM []byte
	// Navigations are the URLs that scripts tried to go to, or to open.
	Navigations []string
	// Blocked are the URLs that Fetch refused with ErrBlocked.
	Blocked []string
	// Prefetched are the URLs that the page wanted to have ready for later. They were not fetched.
	Prefetched []string
	// Failed are the URLs that Fetch did not get, or that answered with an error.
	Failed []Failure
	// ScriptError is the first error that no script caught.
	ScriptError string
	// Reloads is set if the page asked to be loaded again, and HasSetCookie if it changed a cookie.
	Reloads, HasSetCookie bool
	// Incomplete says in a clause why the page may not be whole. It is empty if the page came to rest with all that it asked for.
	Incomplete string
}

// MaxReloads is how often a page is requested again because it has set a cookie and reloaded.
const MaxReloads = 3

// NeedsReload reports whether the page must be requested again, after so many reloads.
// If the page wants that and does not get it, Incomplete then says so.
func (r *Result) NeedsReload(done int) bool {
	switch {
	case !r.Reloads:
	case r.HasSetCookie && done < MaxReloads:
		return true
	case done < MaxReloads:
		r.Incomplete = cmp.Or(r.Incomplete, "the page reloads itself without setting a cookie, and was not requested again")
	default:
		r.Incomplete = cmp.Or(r.Incomplete, fmt.Sprintf("the page still reloaded itself after it was requested %d more times", done))
	}
	return false
}

// A Failure is a request of a page that did not bring what it asked for.
type Failure struct {
	URL string
	// Status is zero if no reply came.
	Status int
	// Why is a clause that names the URL.
	Why string
	// IsPassing is set if another try may go better: for ErrPassing, or a status such as 503.
	IsPassing bool
}
