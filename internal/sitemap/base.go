package sitemap

import (
	"fmt"
	"regexp"
	"strings"
)

// maxBaseBytes is the longest URL of sitemaps.org. A base is repeated in every URL under it.
const maxBaseBytes = 2048

var errBaseTooLong = fmt.Errorf("an xml:base is over %d bytes long", maxBaseBytes)

// urlParts splits a reference into scheme, authority and path, as in RFC 3986 appendix B.
var urlParts = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]*:)?(//[^/?#]*)?([^?#]*)`)

// join reads ref against an xml:base. A base may be relative itself, to a URL that is not known here, which no URL
// parser allows. So the result may be relative too, and keeps its dot segments.
func join(base, ref string) string {
	if base == "" {
		return ref
	}
	b, r := urlParts.FindStringSubmatch(base), urlParts.FindStringSubmatch(ref)
	scheme, authority, path := b[1], b[2], b[3]
	switch {
	case r[1] != "":
		return ref
	case r[2] != "":
		return scheme + ref
	case r[3] == "":
		return scheme + authority + path + ref
	case r[3][0] == '/':
		return scheme + authority + ref
	case path == "" && authority != "", path == "..", strings.HasSuffix(path, "/.."):
		path += "/"
	}
	return scheme + authority + path[:strings.LastIndexByte(path, '/')+1] + ref
}
