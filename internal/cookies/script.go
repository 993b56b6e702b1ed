package cookies

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// A Place tells a cookie from all others. As in a browser, Domain starts with a dot if the cookie serves subdomains too.
type Place struct{ Name, Domain, Path string }

// A ScriptCookie is a cookie that scripts may read and change.
type ScriptCookie struct {
	Value  string
	Secure bool
	// Expires is zero for a session cookie. [Jar.ForScripts] does not tell it.
	Expires time.Time
}

// Site returns the registrable domain that the place is in.
func (p Place) Site() string { return domainOf(p.url()) }

func (p Place) url() *url.URL {
	return &url.URL{Scheme: "https", Host: strings.TrimPrefix(p.Domain, "."), Path: p.Path}
}

func (k key) place() Place {
	if k.domain == "" {
		return Place{Name: k.name, Domain: bracketed(k.hostOnly), Path: k.path}
	}
	return Place{Name: k.name, Domain: "." + k.domain, Path: k.path}
}

// ForScripts returns the cookies of a registrable domain that are known not to be HttpOnly.
// That is not known of one that was in an adopted jar already.
func (j *Jar) ForScripts(site string) map[Place]ScriptCookie {
	visible := map[Place]ScriptCookie{}
	sent := map[url.URL][]*http.Cookie{}
	for _, s := range j.slots(site) {
		place := s.place()
		// A browser would not give back the same bytes of a value that is not UTF-8.
		if s.httpOnly || place.Site() != site || !utf8.ValidString(s.name+s.value) {
			continue
		}
		// A slot outlasts a cookie that has expired, or that the jar refused.
		u := url.URL{Scheme: "https", Host: cmp.Or(s.domain, s.host), Path: s.path}
		if sent[u] == nil {
			sent[u] = j.Cookies(&u)
		}
		if slices.ContainsFunc(sent[u], func(c *http.Cookie) bool { return c.Name == s.name && valueOf(c) == s.value }) {
			visible[place] = ScriptCookie{Value: s.value, Secure: s.secure}
		}
	}
	return visible
}

// SetByScript stores a cookie, or deletes it if it has expired. It leaves an HttpOnly cookie as it is.
func (j *Jar) SetByScript(place Place, set ScriptCookie) {
	isShielded := slices.ContainsFunc(j.slots(place.Site()), func(s slot) bool { return s.httpOnly && s.place() == place })
	if isShielded || !isSendable(place.Name, set.Value) {
		return
	}
	cookie := &http.Cookie{Path: place.Path, Secure: set.Secure, Expires: set.Expires}
	setPair(cookie, place.Name, set.Value)
	if strings.HasPrefix(place.Domain, ".") {
		cookie.Domain = place.Domain
	}
	j.SetCookies(place.url(), []*http.Cookie{cookie})
}

func (j *Jar) slots(site string) []slot {
	s := j.find(&url.URL{Host: site})
	if s == nil {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.AppendSeq(slices.Clone(s.slots), maps.Values(s.given))
}
