// Package httpstatus names the groups of statuses that the crawler and the audit must judge alike.
package httpstatus

import (
	"fmt"
	"net/http"
)

// IsRefusal reports whether the server turns this client away. Another may get the page.
func IsRefusal(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}

// IsGone reports whether the server says that there is no such page.
func IsGone(status int) bool {
	return status == http.StatusNotFound || status == http.StatusGone
}

// IsPart reports whether a reply has less than the whole file.
func IsPart(status int, header http.Header) bool {
	if status != http.StatusPartialContent {
		return false
	}
	var last, length int64
	_, err := fmt.Sscanf(header.Get("Content-Range"), "bytes 0-%d/%d", &last, &length)
	return err != nil || last+1 < length
}
