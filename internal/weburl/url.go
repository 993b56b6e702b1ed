// Package weburl reads links as a browser does, and says when two URLs are one.
package weburl

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/net/publicsuffix"
	"golang.org/x/text/encoding"
)

// MaxLength is the length in bytes of the longest URL that is fetched.
const MaxLength = 8 << 10

// maxHostLength is the longest name that DNS has.
const maxHostLength = 253

// A URL is an absolute http or https URL exactly as it is sent. Its host is in lower-case ASCII with no
// final dot and no default port, its path starts with a slash, and it has no credentials or fragment.
type URL string

// ErrNotWeb is the error for a link such as mailto: that is not http or https.
var ErrNotWeb = errors.New("it is not an http or https URL")

var parser = whatwg.NewParser(whatwg.WithPercentEncodeSinglePercentSign())

// Parse reads an absolute URL.
func Parse(text string) (URL, error) {
	return fromParsed(parser.Parse(text))
}

// Typed reads a URL as a person types it: "example.com" means "https://example.com/".
func Typed(text string) (URL, error) {
	text = strings.TrimSpace(text)
	full := text
	if scheme, rest, _ := strings.Cut(text, ":"); rest == "" || rest[0] >= '0' && rest[0] <= '9' || strings.ContainsAny(scheme, "/.[?") {
		full = "https://" + text
	}
	parsed, err := parser.Parse(full)
	switch {
	case err != nil || text == "" || text[0] == '/' || text[0] == '.':
		return "", fmt.Errorf("%q is not a URL: write one such as https://example.com/", text)
	case parsed.Username() != "" || parsed.Password() != "":
		return "", fmt.Errorf("the URL for %s holds credentials, which would be stored and printed: "+
			"send them in an Authorization header instead", parsed.Hostname())
	}
	u, err := fromParsed(parsed, nil)
	if err != nil {
		return "", fmt.Errorf("cannot use %q: %w", text, err)
	}
	return u, nil
}

// Resolve reads a link on the page at u. A browser writes a query in the page's own encoding; nil means UTF-8.
func (u URL) Resolve(ref string, page encoding.Encoding) (URL, error) {
	if plain, ok := u.AppendPlain(make([]byte, 0, 256), []byte(ref)); ok {
		return URL(plain), nil
	}
	return u.resolveFully(ref, page)
}

func (u URL) resolveFully(ref string, page encoding.Encoding) (URL, error) {
	if page != nil {
		ref = encodeQuery(ref, page)
	}
	return fromParsed(parser.ParseRef(string(u), ref))
}

func fromParsed(parsed *whatwg.Url, err error) (URL, error) {
	if err != nil {
		return "", errors.New("it is not a valid URL")
	}
	if parsed.Scheme() != "http" && parsed.Scheme() != "https" {
		return "", ErrNotWeb
	}
	host := strings.TrimRight(parsed.Hostname(), ".")
	if host == "" || len(host) > maxHostLength || strings.ContainsAny(host, "\"`{}") {
		return "", errors.New("it has no valid host")
	}
	if port := parsed.Port(); port != "" {
		host += ":" + port
	}
	// net/url respells a whole path that holds one of these, and would turn %2F into a slash.
	path := escapeBytes(parsed.Pathname(), func(c byte) bool { return c == '|' || c == '^' })
	href := parsed.Href(true)
	query := ""
	if i := strings.IndexByte(href, '?'); i >= 0 {
		query = href[i:]
	}
	return URL(parsed.Scheme() + "://" + host + path + query), nil
}

func escapeBytes(s string, needsEscape func(byte) bool) string {
	var b strings.Builder
	for i := range len(s) {
		if needsEscape(s[i]) {
			fmt.Fprintf(&b, "%%%02X", s[i])
		} else {
			b.WriteByte(s[i])
		}
	}
	return b.String()
}

func (u URL) hostStart() int { return strings.IndexByte(string(u), ':') + len("://") }

// Origin returns the scheme, host and port.
func (u URL) Origin() string {
	start := u.hostStart()
	return string(u[:start+strings.IndexByte(string(u[start:]), '/')])
}

// HTTPSOrigin returns the origin with https as its scheme.
func (u URL) HTTPSOrigin() string { return strings.Replace(u.Origin(), "http://", "https://", 1) }

// Path returns the path with its query.
func (u URL) Path() string { return string(u[len(u.Origin()):]) }

// Host returns the host's name without its port. An IPv6 address keeps its brackets.
func (u URL) Host() string {
	host := u.Origin()[u.hostStart():]
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		return host[:colon]
	}
	return host
}

// Domain returns a host's registrable domain, or the host itself if it has none.
func Domain(host string) string {
	if _, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return host
	}
	if domain, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return domain
	}
	return host
}

// Location returns where a redirect from u leads.
func (u URL) Location(header http.Header) (URL, error) {
	location := header.Get("Location")
	if location == "" {
		return "", errors.New("it is missing")
	}
	// A header is bytes, not text, so a browser escapes them as they are.
	return u.Resolve(escapeBytes(location, func(c byte) bool { return c >= 0x80 }), nil)
}
