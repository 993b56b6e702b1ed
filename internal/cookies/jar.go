package cookies

import (
	"math"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/mannerbot/mannerbot/internal/weburl"
)

// maxJarBytes bounds the memory of a jar, over all sites.
const maxJarBytes = 32 << 20

// A Jar holds the cookies of a crawl and of its browser. It is safe for concurrent use.
// Once it is over maxJarBytes, it forgets the site that was used longest ago.
type Jar struct {
	// outer, if not nil, is a user's jar. It decides what is sent, and the rest only knows the attributes that it cannot tell.
	outer http.CookieJar

	mu     sync.Mutex
	recent *simplelru.LRU[string, *site] // by registrable domain
	bytes  int                           // the sum over recent
	given  map[string]*site              // those of the user's file, which are never forgotten
}

// NewJar returns an empty jar of bounded size.
func NewJar() *Jar {
	j := &Jar{given: map[string]*site{}}
	j.recent, _ = simplelru.NewLRU(math.MaxInt, func(_ string, s *site) { j.bytes -= s.bytes }) // The size is valid.
	return j
}

// Adopt returns a Jar whose cookies are those of jar.
func Adopt(jar http.CookieJar) *Jar {
	if own, ok := jar.(*Jar); ok {
		return own
	}
	j := NewJar()
	j.outer = jar
	return j
}

func domainOf(u *url.URL) string {
	return weburl.Domain(strings.ToLower(strings.TrimSuffix(u.Hostname(), ".")))
}

// find returns the site of u, or nil if it has no cookies.
func (j *Jar) find(u *url.URL) *site {
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.given)+j.recent.Len() == 0 {
		return nil
	}
	domain := domainOf(u)
	if s, ok := j.recent.Get(domain); ok {
		return s
	}
	return j.given[domain]
}

// Cookies returns the cookies to send to u.
func (j *Jar) Cookies(u *url.URL) []*http.Cookie {
	if j.outer != nil {
		return j.outer.Cookies(u)
	}
	if s := j.find(u); s != nil {
		return s.live.Cookies(u)
	}
	return nil
}

// everSet returns the names of the cookies that a server has set for u, deleted and expired ones included.
func (j *Jar) everSet(u *url.URL) []*http.Cookie {
	if s := j.find(u); s != nil {
		return s.names.Cookies(u)
	}
	return nil
}

// SetCookies takes the cookies of a reply from u.
func (j *Jar) SetCookies(u *url.URL, cookies []*http.Cookie) {
	if j.outer != nil {
		j.outer.SetCookies(u, cookies)
	}
	domain := domainOf(u)
	j.mu.Lock()
	defer j.mu.Unlock()
	if s := j.given[domain]; s != nil {
		s.set(u, cookies)
		return
	}
	s, ok := j.recent.Get(domain)
	if ok {
		j.bytes -= s.bytes
	} else {
		s = newSite()
		j.recent.Add(strings.Clone(domain), s)
	}
	s.set(u, cookies)
	j.bytes += s.bytes
	for j.bytes > maxJarBytes {
		j.recent.RemoveOldest()
	}
}

// give adds a cookie of the user's, which no limit applies to. It is for a jar that is not yet in use.
func (j *Jar) give(u *url.URL, cookie *http.Cookie) {
	domain := domainOf(u)
	if j.given[domain] == nil {
		j.given[domain] = newSite()
	}
	added := slotOf(u, cookie)
	j.given[domain].given[added.key] = added
	// Package cookiejar takes an IPv6 address with a port for another host than one without.
	for _, port := range []string{"", ":443"} {
		j.given[domain].live.SetCookies(&url.URL{Scheme: u.Scheme, Host: u.Host + port}, []*http.Cookie{cookie})
	}
}
