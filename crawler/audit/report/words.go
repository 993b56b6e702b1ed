package report

import (
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/mannerbot/mannerbot/internal/plain"
)

func comma(n int) string { return humanize.Comma(int64(n)) }

// escapedRune matches the percent-escapes of one character beyond ASCII.
var escapedRune = regexp.MustCompile(`(?i)%[c-f][0-9a-f](%[89ab][0-9a-f])+`)

// readable shows /caf%C3%A9 as /café, which a browser takes for the same URL. A character that cannot be seen stays escaped.
func readable(text string) string {
	text = plain.Text(text)
	if !strings.Contains(text, "%") {
		return text
	}
	return escapedRune.ReplaceAllStringFunc(text, func(escapes string) string {
		decoded, _ := url.PathUnescape(escapes) // The pattern admits only sound escapes.
		r, size := utf8.DecodeRuneInString(decoded)
		invisible := !unicode.IsPrint(r) || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
		if r == utf8.RuneError || size < len(decoded) || invisible {
			return escapes
		}
		return decoded
	})
}

// shorten returns a URL on the home origin as its path.
func shorten(url, home string) string {
	path, ok := strings.CutPrefix(url, home)
	if ok && strings.HasPrefix(path, "/") {
		return path
	}
	return url
}

// oneLine makes a line of a robots.txt safe to show.
func oneLine(text string) string { return plain.Text(strings.ReplaceAll(text, "\t", " ")) }
