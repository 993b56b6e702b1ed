// Package robotstxt is the syntax of robots.txt: lines, groups and patterns.
// The matcher and the linter share it, so they cannot read a file differently.
package robotstxt

import (
	"iter"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Dialect is a way to read a file.
type Dialect uint8

// The dialects.
const (
	RFC Dialect = iota
	Google
)

const (
	// MaxSize is how many bytes of a file count.
	MaxSize = 500 << 10

	googleLineLimit = 2083*8 - 1
	utf8BOM         = "\xef\xbb\xbf"
)

// A Key is the kind of a line.
type Key uint8

// The keys. Blank is a line with nothing but white space or a comment.
const (
	Blank Key = iota
	Unknown
	UserAgent
	Allow
	Disallow
	Sitemap
	CrawlDelay
	RequestRate
	ContentSignal
	ContentUsage
	License
)

// spellings holds every key with the typos that Google forgives. They match by prefix.
var spellings = []struct {
	text string
	key  Key
}{
	{"disallow", Disallow}, {"allow", Allow}, {"user-agent", UserAgent}, {"sitemap", Sitemap},
	{"crawl-delay", CrawlDelay}, {"request-rate", RequestRate},
	{"content-signal", ContentSignal}, {"content-usage", ContentUsage}, {"license", License},
	{"useragent", UserAgent}, {"user agent", UserAgent}, {"site-map", Sitemap},
	{"dissallow", Disallow}, {"dissalow", Disallow}, {"disalow", Disallow}, {"diasllow", Disallow}, {"disallaw", Disallow},
	{"crawldelay", CrawlDelay}, {"crawl delay", CrawlDelay},
}

// A Line is one line of a file.
type Line struct {
	Number int
	Key    Key
	Name   string // the key as it is written
	Value  string // without the comment and the white space around it
}

// Text returns the part of a file that a dialect reads. Every reader of a robots.txt gets its text here.
func Text(body []byte, d Dialect) string {
	text := decode(body[:min(len(body), MaxSize)], d)
	if len(body) <= MaxSize || isLineEnd(body[MaxSize]) {
		return text
	}
	// The limit has cut a line, and half a rule means something that its author never wrote.
	return text[:strings.LastIndexAny(text, "\r\n")+1]
}

// decode drops the byte order mark. Only the RFC dialect reads UTF-16 by it.
func decode(body []byte, d Dialect) string {
	if d == Google {
		// Google skips even a part of the mark.
		n := 0
		for n < min(len(body), len(utf8BOM)) && body[n] == utf8BOM[n] {
			n++
		}
		return string(body[n:])
	}
	// The decoders replace what they cannot read, so there is no error.
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(body))
	return text
}

// RawLines yields the number and text of each line. A line ends at LF, CR or CRLF.
func RawLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := 0
		for chunk := range strings.Lines(text) {
			chunk = strings.TrimSuffix(strings.TrimSuffix(chunk, "\n"), "\r")
			for more := true; more; {
				var line string
				line, chunk, more = strings.Cut(chunk, "\r")
				number++
				if !yield(number, line) {
					return
				}
			}
		}
	}
}

// ReadLine splits one raw line into its key and value.
func ReadLine(number int, raw string, d Dialect) Line {
	if d == Google {
		raw = raw[:min(len(raw), googleLineLimit)]
	} else {
		// Joining two files leaves the second one's mark in the middle.
		raw = strings.TrimPrefix(raw, utf8BOM)
	}
	raw, _, _ = strings.Cut(raw, "\x00")
	raw, _, _ = strings.Cut(raw, "#")
	raw = trim(raw)
	if raw == "" {
		return Line{Number: number}
	}
	name, value, ok := split(raw, d)
	if !ok {
		return Line{Number: number, Key: Unknown, Name: raw}
	}
	name = trim(name)
	return Line{Number: number, Key: KeyOf(name), Name: name, Value: trim(value)}
}

// split cuts a line at its colon, or at the white space that stands for a missing one.
func split(line string, d Dialect) (name, value string, ok bool) {
	name, value, hasColon := strings.Cut(line, ":")
	gap := strings.IndexAny(name, " \t")
	if gap < 0 {
		return name, value, hasColon
	}
	rest := trim(line[gap:])
	isPath := d == RFC && (rest[0] == '/' || rest[0] == '*')
	if isPath || !hasColon && !strings.ContainsAny(rest, " \t") {
		return line[:gap], rest, true
	}
	return name, value, hasColon
}

// KeyOf returns the key that a name stands for, or Unknown.
func KeyOf(name string) Key {
	for _, s := range spellings {
		if len(name) >= len(s.text) && name[0]|0x20 == s.text[0] && strings.EqualFold(name[:len(s.text)], s.text) {
			return s.key
		}
	}
	return Unknown
}

// Token returns the agent that a User-agent value names: "*", a product token, or "" for nobody.
func Token(value string, d Dialect) string {
	if value == "*" || len(value) > 1 && value[0] == '*' && isSpace(value[1]) {
		return "*"
	}
	for i := range len(value) {
		c := value[i]
		if !isLetter(c) && c != '-' && c != '_' && (d == Google || !isDigit(c) && c != '.') {
			value = value[:i]
			break
		}
	}
	return strings.TrimRight(value, ".")
}

// trim removes ASCII white space only, as Google does.
func trim(s string) string {
	for s != "" && isSpace(s[0]) {
		s = s[1:]
	}
	for s != "" && isSpace(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return s
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }
func isSpace(c byte) bool   { return c == ' ' || '\t' <= c && c <= '\r' }
func isLetter(c byte) bool  { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool   { return '0' <= c && c <= '9' }
