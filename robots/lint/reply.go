package lint

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/robots"
)

// mostHops is how many redirects of robots.txt the standard asks crawlers to follow.
const mostHops = 5

// CheckReply returns the findings of how a server answered the request for the robots.txt at a URL.
// [Check] judges the body.
func CheckReply(url string, reply *robots.Copy) []Finding {
	badRedirect := func(what string) []Finding {
		return []Finding{{
			ID: "robots-bad-redirect", Level: Warning, URLs: slices.Compact(append([]string{url}, reply.Redirects...)),
			Message: url + " " + what + ", so crawlers may find no rules.",
			Fix:     "Serve the file at /robots.txt itself, or answer 404 there if there is nothing to block.",
		}}
	}
	switch {
	case httpstatus.IsRefusal(reply.Status):
		return []Finding{{
			ID: "robots-refused", Level: Warning, URLs: []string{url},
			Message: fmt.Sprintf("%s answers %d %s. The standard reads that as no rules, but some crawlers read it as keep out.",
				url, reply.Status, http.StatusText(reply.Status)),
			Fix: "Exempt /robots.txt from login and firewall rules.",
		}}
	case reply.Status/100 == 3:
		return badRedirect("redirects in a loop, without end or to nowhere")
	case len(reply.Redirects) > mostHops:
		return badRedirect(fmt.Sprintf("takes %d redirects, and the standard asks crawlers to follow only %d", len(reply.Redirects),
			mostHops))
	}
	return nil
}
