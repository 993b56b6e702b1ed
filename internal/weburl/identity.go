package weburl

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxRepeats is how often one path segment or one name=value may stand in a URL.
const maxRepeats = 3

var (
	// Java's ";jsessionid=…" and ASP.NET's "/(S(…))".
	sessionInPath = regexp.MustCompile(`(?i);(jsessionid|phpsessid)=[^/;]*|/\(S\([a-z0-9]{24}\)\)`)
	// The general names count only with a long value, because "sid=7" may name a story.
	sessionInQuery = regexp.MustCompile(`(?i)^(?:(?:jsessionid|phpsessid|aspsessionid[a-z]*|cfid|cftoken|oscsid|zenid)=` +
		`|(?:sid|sessid|session_?id)=[\w-]{16,}$)`)
)

// Key returns the URL's identity: two URLs with one key are one page.
// Needless escapes and well-known session ids are no part of it.
func (u URL) Key() string {
	origin := u.Origin()
	target := string(u[len(origin):])
	if !strings.ContainsAny(target, "%=(") {
		return string(u)
	}
	path, query, hasQuery := strings.Cut(normalEscapes(target), "?")
	if strings.ContainsAny(path, ";(") {
		path = "/" + strings.TrimPrefix(sessionInPath.ReplaceAllString(path, ""), "/")
	}
	if hasQuery {
		if kept := slices.DeleteFunc(strings.Split(query, "&"), sessionInQuery.MatchString); len(kept) > 0 {
			path += "?" + strings.Join(kept, "&")
		}
	}
	return origin + path
}

// HasSessionID reports whether the URL holds one of the session ids that its key leaves out. Key is [URL.Key]'s result.
func (u URL) HasSessionID(key string) bool {
	return key != string(u) && URL(key).Path() != normalEscapes(u.Path())
}

func normalEscapes(s string) string {
	var b strings.Builder
	for {
		before, _, found := strings.Cut(s, "%")
		b.WriteString(before)
		if !found {
			return b.String()
		}
		s = s[len(before):]
		switch c, ok := unescape(s); {
		case !ok:
			b.WriteString("%25")
			s = s[1:]
		case isUnreserved(c):
			b.WriteByte(c)
			s = s[3:]
		default:
			b.WriteString(strings.ToUpper(s[:3]))
			s = s[3:]
		}
	}
}

// unescape reads the escape that s starts with.
func unescape(s string) (byte, bool) {
	if len(s) < 3 {
		return 0, false
	}
	c, err := strconv.ParseUint(s[1:3], 16, 8)
	return byte(c), err == nil
}

func isUnreserved(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '-' || c == '.' || c == '_' || c == '~'
}

// Trap says why the URL looks like part of an endless series, or returns "".
func (u URL) Trap() string {
	if len(u) > MaxLength {
		return fmt.Sprintf("the URL is longer than %d bytes", MaxLength)
	}
	path, query, _ := strings.Cut(u.Path()[1:], "?")
	if part, ok := repeated(path, "/"); ok {
		return fmt.Sprintf("it looks like a crawler trap: the path has the segment %q more than %d times", part, maxRepeats)
	}
	if part, ok := repeated(query, "&"); ok {
		return fmt.Sprintf("it looks like a crawler trap: the query has %q more than %d times", part, maxRepeats)
	}
	return ""
}

func repeated(s, separator string) (string, bool) {
	if strings.Count(s, separator) < maxRepeats {
		return "", false
	}
	parts := strings.Split(s, separator)
	slices.Sort(parts)
	for i := maxRepeats; i < len(parts); i++ {
		if parts[i] == parts[i-maxRepeats] {
			return parts[i], true
		}
	}
	return "", false
}
