// Package trackers knows the ad and analytics services that a crawl must not call.
package trackers

import (
	_ "embed"
	"net/url"
	"strings"
)

//go:embed trackers.txt
var trackerList string

type tracker struct{ domain, path string }

var trackers = parseTrackers(trackerList)

func parseTrackers(list string) (trackers []tracker) {
	for line := range strings.Lines(list) {
		line, _, _ = strings.Cut(line, "#")
		for entry := range strings.FieldsSeq(line) {
			domain, path, _ := strings.Cut(entry, "/")
			trackers = append(trackers, tracker{domain: "." + domain, path: "/" + path})
		}
	}
	return trackers
}

// Has reports whether a request would count the crawl as a visitor or an ad view.
func Has(u *url.URL) bool {
	host := "." + strings.TrimSuffix(u.Hostname(), ".")
	for _, t := range trackers {
		if t.domain == "." && strings.HasSuffix(u.Path, t.path) {
			return true
		}
		if strings.HasSuffix(host, t.domain) && strings.HasPrefix(u.Path, t.path) {
			return true
		}
	}
	return false
}
