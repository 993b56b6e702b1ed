package cookies

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

const (
	// maxPerSite is Chromium's limit.
	maxPerSite = 180
	// overheadBytes is about what the jars and their maps take for a site or a cookie, beside its text.
	overheadBytes = 1 << 10
)

// A site holds the cookies of one registrable domain. Package cookiejar has the rules for them, but no limit,
// so a site lists what it has put in, and deletes from that list.
type site struct {
	live  *cookiejar.Jar
	names *cookiejar.Jar // each cookie in slots, with no value and no end
	slots []slot         // oldest first
	given map[key]slot   // those of the user's file that no server has replaced, which count for no limit
	bytes int
}

// A slot is the place of one cookie: another with the same key replaces it.
type slot struct {
	key
	host             string // that set it
	value            string // as it is sent
	secure, httpOnly bool
	bytes            int
}

type key struct{ name, domain, path, hostOnly string }

func newSite() *site {
	options := &cookiejar.Options{PublicSuffixList: publicsuffix.List}
	live, _ := cookiejar.New(options) // It never fails.
	names, _ := cookiejar.New(options)
	return &site{live: live, names: names, given: map[key]slot{}, bytes: overheadBytes}
}

func (s *site) set(u *url.URL, cookies []*http.Cookie) {
	for _, cookie := range cookies {
		added := slotOf(u, cookie)
		delete(s.given, added.key)
		if i := slices.IndexFunc(s.slots, func(old slot) bool { return old.key == added.key }); i >= 0 {
			s.unlist(i)
		}
		if len(s.slots) == maxPerSite {
			s.evict()
		}
		s.slots = append(s.slots, added)
		s.bytes += added.bytes
		s.live.SetCookies(u, []*http.Cookie{cookie})
		s.names.SetCookies(u, added.blank(0))
	}
}

// evict deletes the oldest cookie that serves only a part of the site, or else the oldest. A login serves all of it.
func (s *site) evict() {
	i := max(slices.IndexFunc(s.slots, func(old slot) bool { return old.path != "/" }), 0)
	origin, deletion := &url.URL{Scheme: "https", Host: s.slots[i].host}, s.slots[i].blank(-1)
	s.live.SetCookies(origin, deletion)
	s.names.SetCookies(origin, deletion)
	s.unlist(i)
}

func (s *site) unlist(i int) {
	s.bytes -= s.slots[i].bytes
	s.slots = slices.Delete(s.slots, i, i+1)
}

func slotOf(u *url.URL, cookie *http.Cookie) slot {
	k := key{name: cookie.Name, domain: strings.ToLower(strings.TrimPrefix(cookie.Domain, ".")), path: cookie.Path}
	if k.domain == "" {
		k.hostOnly = u.Hostname()
	}
	if !strings.HasPrefix(k.path, "/") {
		k.path = defaultPath(u.Path)
	}
	// A cookie's strings are parts of the header line and of the URL, and keep those alive.
	text := max(len(cookie.Raw), len(cookie.Name)+len(cookie.Value))
	return slot{
		key: k, host: u.Host, value: valueOf(cookie), secure: cookie.Secure, httpOnly: cookie.HttpOnly,
		bytes: overheadBytes + 2*text + len(u.Path) + len(u.RawQuery),
	}
}

// defaultPath returns the folder of a URL's path, as RFC 6265 section 5.1.4 has it.
func defaultPath(path string) string {
	if i := strings.LastIndexByte(path, '/'); i > 0 {
		return path[:i]
	}
	return "/"
}

// blank returns the slot's cookie with no value.
func (k key) blank(maxAge int) []*http.Cookie {
	return []*http.Cookie{{Name: k.name, Domain: k.domain, Path: k.path, MaxAge: maxAge}}
}
