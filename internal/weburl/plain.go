package weburl

import (
	"bytes"
	"strings"
)

// plainBytes are those that neither a path nor a query ever escapes.
var plainBytes = func() (table [256]bool) {
	for c := range byte(0x80) {
		table[c] = isUnreserved(c) || strings.IndexByte("/?=&,+:@!$()*;", c) >= 0
	}
	return table
}()

// AppendPlain appends what [URL.Resolve] would return, if ref is one of the plain links that most links are.
// It allocates nothing, so a link that was seen before costs next to nothing.
func (u URL) AppendPlain(dst, ref []byte) (_ []byte, ok bool) {
	if i := bytes.IndexByte(ref, '#'); i >= 0 {
		ref = ref[:i]
	}
	for i, c := range ref {
		if !plainBytes[c] && (c != '%' || !isPlainEscape(ref[i:])) {
			return dst, false
		}
	}
	origin := u.Origin()
	var prefix string // what ref is appended to
	switch {
	case len(ref) == 0:
		return append(dst, u...), true
	case bytes.HasPrefix(ref, []byte("//")):
		return dst, false
	case ref[0] == '/':
		prefix = origin
	case ref[0] == '?':
		prefix, _, _ = strings.Cut(string(u), "?")
	case bytes.IndexByte(ref, ':') >= 0:
		if !startsWithOrigin(ref, origin) && !startsWithPlainHost(ref) {
			return dst, false
		}
	default:
		prefix, ref = u.climb(ref, len(origin))
	}
	if hasDotSegment(ref) {
		return dst, false
	}
	return append(append(dst, prefix...), ref...), true
}

// isPlainEscape excludes %2E, which can make a dot segment.
func isPlainEscape(s []byte) bool {
	c, ok := unescape(string(s[:min(len(s), 3)]))
	return ok && c != '.'
}

// climb returns the folder that a relative link's leading dot segments lead to, and the rest of the link.
func (u URL) climb(ref []byte, root int) (folder string, rest []byte) {
	folder, _, _ = strings.Cut(string(u), "?")
	folder = folder[:strings.LastIndexByte(folder, '/')+1]
	for {
		switch {
		case bytes.HasPrefix(ref, []byte("./")):
			ref = ref[2:]
		case bytes.HasPrefix(ref, []byte("../")):
			ref = ref[3:]
			if len(folder) > root+1 {
				folder = folder[:strings.LastIndexByte(folder[:len(folder)-1], '/')+1]
			}
		default:
			return folder, ref
		}
	}
}

// hasDotSegment reports whether a segment starts with a dot, which is rare enough to leave to the full parser.
func hasDotSegment(ref []byte) bool {
	return len(ref) > 0 && ref[0] == '.' || bytes.Contains(ref, []byte("/."))
}

func startsWithOrigin(ref []byte, origin string) bool {
	return len(ref) > len(origin) && ref[len(origin)] == '/' && string(ref[:len(origin)]) == origin
}

// startsWithPlainHost reports whether ref starts with a scheme and a lower-case ASCII name that is no address.
func startsWithPlainHost(ref []byte) bool {
	rest, ok := bytes.CutPrefix(ref, []byte("https://"))
	if !ok {
		rest, ok = bytes.CutPrefix(ref, []byte("http://"))
	}
	host, _, hasPath := bytes.Cut(rest, []byte("/"))
	if !ok || !hasPath || len(host) > maxHostLength || bytes.Contains(host, []byte("--")) {
		return false
	}
	for _, c := range host {
		if (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '.' && c != '-' {
			return false
		}
	}
	last := host[bytes.LastIndexByte(host, '.')+1:]
	return len(last) > 0 && last[0] >= 'a'
}
