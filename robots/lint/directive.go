package lint

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/mannerbot/mannerbot/internal/robotstxt"
)

// The keys that have checks of their own.
const (
	userAgent  = "User-agent"
	disallow   = "Disallow"
	allow      = "Allow"
	sitemap    = "Sitemap"
	crawlDelay = "Crawl-delay"
	noindex    = "Noindex"
	nofollow   = "Nofollow"
)

// whiteSpace is what parsers trim.
const whiteSpace = " \t\v\f"

var (
	// Disallow comes before Allow, so that a typo near both closes rather than opens.
	mainKeys = []string{userAgent, disallow, allow, sitemap, crawlDelay}
	allKeys  = append(slices.Clone(mainKeys), noindex, nofollow,
		"Host", "Clean-param", "Request-rate", "Visit-time", "Content-Signal", "Content-Usage", "License")

	head      = regexp.MustCompile(`^(?i)([a-z][a-z_-]*(?:[ \t-]+(?:agents?|delay|map|allow|rate)\b)?)([ \t]*[:=;]?[ \t]*)`)
	secondKey = regexp.MustCompile(`(?i)[ \t]+(?:` + strings.Join(allKeys, "|") + `)[ \t]*:`)
	fullURL   = regexp.MustCompile(`^(?i)https?://[^/?]*`)
	noGaps    = strings.NewReplacer("-", "", "_", "", " ", "", "\t", "")
)

// A directive is a line as its author meant it, where the parsers give it as crawlers read it.
// Its parts, joined, are the line byte for byte.
type directive struct {
	indent, name, separator, value string
	tail                           string // white space and the comment

	key string // the proper spelling of name, or "" if the line is no directive
}

func (d directive) String() string { return d.indent + d.name + d.separator + d.value + d.tail }

// code returns the line without its comment.
func (d directive) code() string { return d.name + d.separator + d.value }

func (d directive) isRule() bool   { return d.key == allow || d.key == disallow }
func (d directive) hasColon() bool { return strings.Contains(d.separator, ":") }
func (d directive) misspelt() bool { return d.key != "" && !strings.EqualFold(d.name, d.key) }

func readDirective(line string) directive {
	code, _, _ := strings.Cut(line, "#")
	code = strings.TrimRight(code, whiteSpace)
	d := directive{value: strings.TrimLeft(code, whiteSpace), tail: line[len(code):]}
	d.indent = code[:len(code)-len(d.value)]
	m := head.FindStringSubmatch(d.value)
	if m == nil {
		return d
	}
	d.name, d.separator, d.value = m[1], m[2], d.value[len(m[0]):]
	// Without a colon, only the look of the value tells a directive from prose.
	first := d.value
	if at := secondKey.FindStringIndex(first); !d.hasColon() && at != nil {
		first = first[:at[0]]
	}
	if d.hasColon() || isPath(first) || d.separator != "" && first != "" && !strings.ContainsAny(first, whiteSpace) {
		d.key = properKey(d.name)
	}
	return d
}

func isPath(value string) bool { return strings.HasPrefix(value, "/") || strings.HasPrefix(value, "*") }

// properKey returns the key that a name spells or nearly spells, or "".
func properKey(name string) string {
	if i := slices.IndexFunc(allKeys, func(key string) bool { return strings.EqualFold(key, name) }); i >= 0 {
		return allKeys[i]
	}
	bare, read := bareName(name), robotstxt.KeyOf(name)
	for _, key := range allKeys {
		if bare == bareName(key) || read != robotstxt.Unknown && read == robotstxt.KeyOf(key) {
			return key
		}
	}
	for _, key := range mainKeys {
		proper, edits := bareName(key), 1
		if bare[0] == proper[0] && len(bare) >= len(allow) {
			edits = 2
		}
		if len(bare) <= len(proper)+edits && levenshtein.ComputeDistance(bare, proper) <= edits {
			return key
		}
	}
	return ""
}

// bareName drops the letter case of a name and what joins its words.
func bareName(name string) string { return strings.ToLower(noGaps.Replace(name)) }

// split returns the directives that share a line. The comment stays with the last.
func (d directive) split() []directive {
	if d.key == "" || !strings.Contains(d.value, ":") {
		return []directive{d}
	}
	var parts []directive
	code, start := d.code(), 0
	for _, at := range secondKey.FindAllStringIndex(code, -1) {
		if at[0] >= len(d.name) {
			parts = append(parts, readDirective(d.indent+strings.TrimLeft(code[start:at[0]], whiteSpace)))
			start = at[0]
		}
	}
	return append(parts, readDirective(d.indent+strings.TrimLeft(code[start:], whiteSpace)+d.tail))
}
