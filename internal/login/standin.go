package login

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/mannerbot/mannerbot/internal/inspect"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

var holdingTitle = regexp.MustCompile(`(?i)^(just a moment|one moment,? please|attention required|access denied|ddos-guard|` +
	`checking your browser|(please )?verify(ing)? (that )?you are (a )?human|are you (a )?(human|robot)|making sure you.re not a bot|` +
	`(human|bot) verification|security check(point)?|captcha|(site )?((under|down for) )?maintenance( mode)?)\s*($|[-–—|:.…!?])`)

// IsHoldingPage reports whether a page's title and length are those of a challenge to bots, or of a maintenance notice.
func IsHoldingPage(title string, words int) bool {
	const mostWords = 100
	return words <= mostWords && holdingTitle.MatchString(strings.TrimSpace(title))
}

// StandIn names what a 2xx reply holds in place of the page, or returns "".
func StandIn(u weburl.URL, header http.Header, body []byte) string {
	if len(body) > maxNoticeBytes {
		return ""
	}
	switch reply := scan.ReadReply(header, body); {
	case reply.Document == nil:
	case IsHoldingPage(reply.Document.Title, inspect.Words(reply.Text)):
		return "a challenge or a notice"
	case !IsLoginURL(u.Path()) && refusalInPage(u, reply).Why != "":
		return "a login"
	}
	return ""
}
