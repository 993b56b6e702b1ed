package render

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/network"

	"github.com/mannerbot/mannerbot/internal/trackers"
)

// A kind says what becomes of a request.
type kind int

const (
	unwanted kind = iota // refused, with no loss to the page's text
	prefetch             // refused, and noted for a copy of the site
	write                // a call whose method changes things, or the preflight of one: refused, and said
	file                 // a script or stylesheet: fetched, and cached
	call                 // by fetch or XMLHttpRequest, or the browser's CORS preflight before one: fetched
)

var sentMethods = []string{http.MethodGet, http.MethodHead, http.MethodPost}

func kindOf(request *network.Request, resource network.ResourceType) kind {
	u, err := url.Parse(strings.ReplaceAll(request.URL, "%", "%25")) // A browser sends a stray % as it is.
	if err != nil || !isWeb(request.URL) || trackers.Has(u) {
		return unwanted
	}
	header := headerOf(request)
	isCall := resource == network.ResourceTypeFetch || resource == network.ResourceTypeXHR || isPreflight(request)
	switch {
	case header.Get("Sec-Purpose") != "":
		return prefetch
	case header.Get("Service-Worker") != "", header.Get("Accept") == "text/event-stream":
		return unwanted
	case isCall && slices.Contains(sentMethods, intendedMethod(request)):
		return call
	case isCall:
		return write
	case resource == network.ResourceTypeScript, resource == network.ResourceTypeStylesheet:
		return file
	case resource == network.ResourceTypeOther && request.Method == http.MethodGet && isForWorker(header):
		return file
	}
	return unwanted
}

// isForWorker tells the request for a worker's script from the others that have no type.
// An icon asks for a picture, and a compression dictionary goes with neither a referrer nor a cookie.
func isForWorker(header http.Header) bool {
	return header.Get("Accept") == "*/*" && header.Get("Referer")+header.Get("Cookie") != ""
}

func isPreflight(request *network.Request) bool { return intendedMethod(request) != request.Method }

// intendedMethod is the method that a preflight asks about, and otherwise the request's own.
func intendedMethod(request *network.Request) string {
	if request.Method != http.MethodOptions {
		return request.Method
	}
	return cmp.Or(headerOf(request).Get("Access-Control-Request-Method"), request.Method)
}

// isStream reports whether a reply is sound or film, or a list of its parts. A player that got one would ask for all the rest.
func isStream(header http.Header) bool {
	mediaType := strings.ToLower(header.Get("Content-Type"))
	return strings.HasPrefix(mediaType, "video/") || strings.HasPrefix(mediaType, "audio/") ||
		strings.Contains(mediaType, "mpegurl") || strings.HasPrefix(mediaType, "application/dash+xml")
}

// isWeb is for a URL as the browser writes it.
func isWeb(url string) bool {
	return strings.HasPrefix(url, "http://") || strings.HasPrefix(url, "https://")
}
