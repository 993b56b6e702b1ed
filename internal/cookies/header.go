// Package cookies keeps cookies as a browser does. Unlike net/http, it sends every value back byte for byte.
package cookies

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/mannerbot/mannerbot/internal/httpdate"
)

// The limits of a browser.
const (
	maxCookieBytes = 4096 // name and value together
	maxAgeSeconds  = 400 * 24 * 60 * 60
)

// Header returns the Cookie header for a request to u, or "". The jar may be nil.
//
// typed is a Cookie header that the user gave. Each of its cookies yields to one of the same name in the jar.
// A jar of this package also remembers that the server deleted it.
func Header(jar http.CookieJar, u *url.URL, typed string) string {
	if jar == nil {
		return typed
	}
	held := jar.Cookies(u)
	var pairs []string
	if typed != "" {
		overruling := held
		if own, ok := jar.(*Jar); ok {
			overruling = slices.Concat(held, own.everSet(u))
		}
		pairs = pairsExcept(typed, overruling)
	}
	for _, cookie := range held {
		pairs = append(pairs, pairOf(cookie))
	}
	return strings.Join(pairs, "; ")
}

// pairsExcept returns the name=value pairs of a Cookie header, without those that have the name of one of others.
func pairsExcept(header string, others []*http.Cookie) (pairs []string) {
	for pair := range strings.SplitSeq(header, ";") {
		name, _ := cutPair(pair)
		overruled := slices.ContainsFunc(others, func(other *http.Cookie) bool { return other.Name == name })
		pair = trim(pair)
		if pair != "" && !overruled {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

func pairOf(cookie *http.Cookie) string {
	if cookie.Name == "" {
		return valueOf(cookie)
	}
	return cookie.Name + "=" + valueOf(cookie)
}

func valueOf(cookie *http.Cookie) string {
	if cookie.Quoted {
		return `"` + cookie.Value + `"`
	}
	return cookie.Value
}

// Store puts the values of a reply's Set-Cookie headers in the jar, which may be nil.
func Store(jar http.CookieJar, u *url.URL, setCookie []string) {
	if jar == nil || len(setCookie) == 0 {
		return
	}
	var cookies []*http.Cookie
	for _, line := range setCookie {
		if cookie, ok := parseSetCookie(line); ok {
			cookies = append(cookies, cookie)
		}
	}
	jar.SetCookies(u, cookies)
}

// parseSetCookie leaves only the attributes to net/http, which refuses many names and values that browsers take.
func parseSetCookie(line string) (*http.Cookie, bool) {
	pair, attributes, _ := strings.Cut(line, ";")
	name, value := cutPair(pair)
	cookie, err := http.ParseSetCookie("name=value;" + attributes)
	if err != nil || !isSendable(name, value) {
		return nil, false
	}
	setPair(cookie, name, value)
	cookie.Raw = line
	cookie.MaxAge = min(cookie.MaxAge, maxAgeSeconds)
	if cookie.RawExpires != "" && cookie.Expires.IsZero() {
		cookie.Expires, _ = httpdate.Parse(cookie.RawExpires)
	}
	return cookie, true
}

// cutPair splits name=value. Without the sign, it is all value.
func cutPair(pair string) (name, value string) {
	name, value, found := strings.Cut(pair, "=")
	if !found {
		return "", trim(pair)
	}
	return trim(name), trim(value)
}

func trim(text string) string { return strings.Trim(text, " \t") }

func isSendable(name, value string) bool {
	both := name + value
	return both != "" && len(both) <= maxCookieBytes && httpguts.ValidHeaderFieldValue(both) && !strings.Contains(both, ";")
}

// setPair holds a quoted value as net/http does, for a jar that also serves an [http.Client].
func setPair(cookie *http.Cookie, name, value string) {
	cookie.Name, cookie.Value = name, value
	if len(value) > 1 && value[0] == '"' && value[len(value)-1] == '"' {
		cookie.Value, cookie.Quoted = value[1:len(value)-1], true
	}
}
