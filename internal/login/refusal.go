package login

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/httpstatus"
	"github.com/mannerbot/mannerbot/internal/inspect"
	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// A Refusal is a reply that those get who are not logged in. The zero value is none.
type Refusal struct {
	// Why is a clause without its subject, such as "answers 403".
	Why string
	// IsSure is false for a reply that an ordinary page may give too.
	IsSure bool
}

const (
	// A page that only asks for a login has few words, even with the site's menus.
	maxNoticeWords = 300
	maxNoticeBytes = 256 << 10
)

var (
	passwordField = regexp.MustCompile(`(?i)<input\s[^>]*\btype\s*=\s*["']?password`)
	// loginHeading finds a title or a main heading that says no more than that, but for the site's name.
	loginHeading = regexp.MustCompile(`(?i)<(title|h1)\b[^>]*>\s*(please )?` +
		`((log|sign)[ -]?in|authentication|(permission|access) denied)( required)?\s*[-–—|:·‹<&]`)
	loginWord = regexp.MustCompile(
		`(?i)(^|[/?&=.:_-]|user)(log[_-]?[io]n|sign[_-]?[io]n|sso|saml2?|oauth2?|auth|authorize|authenticate|sessions?/new)($|[/?&=.#_])`)
	returnName = regexp.MustCompile(`return|redirect|^(next|continue|dest|destination|back|backurl|goto|service|camefrom)$`)
)

// IsLoginURL reports whether a URL is, by its name, where a site sends those who must log in.
func IsLoginURL(url string) bool { return loginWord.MatchString(url) }

// IsLoginForm reports whether a page in UTF-8 asks for a password, and has little else to say.
func IsLoginForm(text []byte) bool {
	return passwordField.Match(text) && inspect.Words(text) <= maxNoticeWords
}

// RefusalIn judges the reply to a GET.
func RefusalIn(u weburl.URL, status int, header http.Header, body []byte) Refusal {
	target, err := u.Location(header)
	switch {
	case httpstatus.IsRefusal(status):
		return Refusal{Why: fmt.Sprint("answers ", status), IsSure: true}
	case IsLoginURL(u.Path()):
	case status/100 == 3 && err == nil && (IsLoginURL(target.Path()) || leadsBack(target, u) || isLoginHost(target, u)):
		return Refusal{Why: "redirects to the login at " + withoutQuery(target), IsSure: true}
	case status == http.StatusOK && len(body) <= maxNoticeBytes:
		return refusalInPage(u, scan.ReadReply(header, body))
	}
	return Refusal{}
}

func isLoginHost(target, from weburl.URL) bool {
	return target.Host() != from.Host() && IsLoginURL(target.Origin())
}

// leadsBack reports whether a URL has another's path as the place to return to.
func leadsBack(u, to weburl.URL) bool {
	_, query, _ := strings.Cut(u.Path(), "?")
	route, _, _ := strings.Cut(to.Path(), "?")
	for name, value := range parameters(query) {
		if returnName.MatchString(joined(name)) && strings.Contains(value, unescaped(route)) {
			return true
		}
	}
	return false
}

// refusalInPage finds a login that stands in a page's place with status 200, as in MediaWiki.
func refusalInPage(u weburl.URL, reply scan.Reply) Refusal {
	page := reply.Document
	if page == nil || inspect.Words(reply.Text) > maxNoticeWords {
		return Refusal{}
	}
	isHidden := slices.ContainsFunc(page.Metas, func(meta scan.Meta) bool { return strings.Contains(meta.Content, "noindex") })
	linksToLogin := slices.ContainsFunc(page.Links, func(link scan.Link) bool {
		target, err := u.Resolve(string(link.Href), nil)
		return err == nil && (IsLoginURL(target.Path()) || strings.Contains(target.Path(), "returnto="))
	})
	hasForm := passwordField.Match(reply.Text)
	isSure := (hasForm || linksToLogin) && loginHeading.Match(reply.Text)
	if isSure || hasForm || isHidden && linksToLogin {
		return Refusal{Why: "asks for a login", IsSure: isSure}
	}
	return Refusal{}
}
