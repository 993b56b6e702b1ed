// Package httpstatus names the groups of statuses that the crawler and the audit must judge alike.
package httpstatus

import "net/http"

// IsRefusal reports whether the server turns this client away. Another may get the page.
func IsRefusal(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}

// IsGone reports whether the server says that there is no such page.
func IsGone(status int) bool {
	return status == http.StatusNotFound || status == http.StatusGone
}
