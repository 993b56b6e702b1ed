// Package login keeps a login the user's. It says what counts as credentials, which requests may carry them,
// which requests act, and which replies refuse. It does no I/O.
package login

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/mannerbot/mannerbot/internal/cookies"
	"github.com/mannerbot/mannerbot/internal/weburl"
)

// IsCredential reports whether a header that the user gives may open more of a site than anyone gets.
func IsCredential(name string) bool {
	name = http.CanonicalHeaderKey(name)
	return !strings.HasPrefix(name, "Accept") && name != "Cache-Control" && name != "From"
}

// Settings are what the user has given.
type Settings struct {
	Header http.Header
	// Jar, if not nil, serves all agents.
	Jar http.CookieJar
	// IsPrivate is set if there are credentials among these.
	IsPrivate bool
	Agents    []string
	// Seeds are all those of the crawl. Only their sites get cookies of the user's. Typed are those whose origins get the Header.
	Seeds, Typed []weburl.URL
}

// Credentials decide what each request of a crawl carries. They never change, and are safe for concurrent use.
type Credentials struct {
	isPrivate bool
	// header has all that the user gave, and harmless what is no credential.
	header, harmless http.Header
	origins, sites   map[string]bool
	// jars has each agent's. guestJars stand in for them where the user's cookies may not go, or be overwritten.
	jars, guestJars map[string]*cookies.Jar
}

// New returns the credentials of one run.
func New(s Settings) *Credentials {
	c := &Credentials{
		isPrivate: s.IsPrivate, header: s.Header, harmless: http.Header{}, origins: map[string]bool{}, sites: map[string]bool{},
		jars: map[string]*cookies.Jar{}, guestJars: map[string]*cookies.Jar{},
	}
	for name, values := range s.Header {
		if !IsCredential(name) {
			c.harmless[name] = values
		}
	}
	var given *cookies.Jar
	if s.Jar != nil {
		given = cookies.Adopt(s.Jar)
	}
	for _, agent := range s.Agents {
		c.jars[agent], c.guestJars[agent] = cmp.Or(given, cookies.NewJar()), cookies.NewJar()
	}
	for _, u := range s.Typed {
		c.origins[u.Origin()], c.origins[u.HTTPSOrigin()] = true, true
	}
	for _, u := range s.Seeds {
		c.sites[weburl.Domain(u.Host())] = true
	}
	return c
}

// A Cause is the host of the page that led to a request. A redirect, a stylesheet or a sitemap passes its own on.
type Cause string

const (
	// Stranger is a cause that is on no site.
	Stranger Cause = ""
	// User is the cause of a request that no page led to.
	User Cause = "the user"
)

// CauseAt returns the cause of what a page leads to.
func CauseAt(page weburl.URL) Cause { return Cause(page.Host()) }

// IsPrivate reports whether there are any credentials.
func (c *Credentials) IsPrivate() bool { return c.isPrivate }

// Covers reports whether the user's login may be for the site of a URL.
// Other sites never get it, since a browser's cookie file has the logins of many, and a link may lead to any.
func (c *Credentials) Covers(u weburl.URL) bool {
	return c.isPrivate && c.sites[weburl.Domain(u.Host())]
}

// AreSpent reports whether a request carries the user's login.
func (c *Credentials) AreSpent(u weburl.URL, cause Cause) bool {
	return c.isPrivate && cause == User || c.Covers(u) && weburl.Domain(string(cause)) == weburl.Domain(u.Host())
}

// For returns the user's headers for a request, which must not be changed, and its jar.
func (c *Credentials) For(agent string, u weburl.URL, cause Cause) (http.Header, *cookies.Jar) {
	header, jar := c.header, c.jars[agent]
	if c.isPrivate && !c.AreSpent(u, cause) {
		header, jar = c.harmless, c.guestJars[agent]
	}
	if !c.origins[u.Origin()] {
		header = nil
	}
	return header, jar
}

// CauseOfHop returns the cause of one request on the way to an origin's robots.txt, which a request with that cause needs.
// The file of an origin that the user named is needed for the user's own request too, whichever comes first.
func (c *Credentials) CauseOfHop(origin string, hop weburl.URL, cause Cause) Cause {
	file := weburl.URL(origin + "/robots.txt")
	switch {
	case !c.isPrivate:
		return cause
	case hop == file && (cause == User || c.origins[origin]):
		return User
	case LinkActs(hop) == "" && (c.origins[origin] || c.AreSpent(file, cause)):
		return CauseAt(file)
	}
	return Stranger
}
