package render

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/network"

	"github.com/mannerbot/mannerbot/internal/trackers"
)

// A kind says what becomes of a request.
type kind int

const (
	unwanted  kind = iota // refused, with no loss to the page's text
	write                 // a call whose method changes things: refused, and said
	file                  // a script or stylesheet: fetched, and cached
	call                  // by fetch or XMLHttpRequest: fetched
	preflight             // the browser's CORS question before a call: answered here
)

var (
	sentMethods = []string{http.MethodGet, http.MethodHead, http.MethodPost}
	// Scripts can ask for pictures, fonts and media by a call too.
	mediaEndings = strings.Fields(`.png .jpg .jpeg .gif .webp .avif .ico .bmp .woff .woff2 .ttf .otf .eot
		.mp4 .m4s .m4a .webm .mov .mp3 .ogg .wav .m3u8 .mpd`)
)

func kindOf(request *network.Request, resource network.ResourceType) kind {
	u, err := url.Parse(strings.ReplaceAll(request.URL, "%", "%25")) // A browser sends a stray % as it is.
	if err != nil || !isWeb(request.URL) || trackers.Has(u) {
		return unwanted
	}
	header := headerOf(request)
	if header.Get("Sec-Purpose") != "" || header.Get("Service-Worker") != "" {
		return unwanted
	}
	if request.Method == http.MethodOptions && header.Get("Access-Control-Request-Method") != "" {
		return preflight
	}
	switch resource {
	case network.ResourceTypeScript, network.ResourceTypeStylesheet:
		return file
	case network.ResourceTypeOther:
		if request.Method == http.MethodGet && header.Get("Accept") == "*/*" {
			return file // A worker's script. An icon, which has this type too, asks for a picture.
		}
	case network.ResourceTypeFetch, network.ResourceTypeXHR:
		if header.Get("Accept") == "text/event-stream" || slices.Contains(mediaEndings, strings.ToLower(path.Ext(u.Path))) {
			return unwanted
		}
		if !slices.Contains(sentMethods, request.Method) {
			return write
		}
		return call
	}
	return unwanted
}

// isWeb is for a URL as the browser writes it.
func isWeb(url string) bool {
	return strings.HasPrefix(url, "http://") || strings.HasPrefix(url, "https://")
}
