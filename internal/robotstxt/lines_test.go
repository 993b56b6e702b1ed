package robotstxt

import (
	"strings"
	"testing"
)

func TestTheLimitNeverShortensALine(t *testing.T) {
	const rule = "Allow: /private/open"
	for _, d := range []Dialect{RFC, Google} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			for within := range len(rule) + len(end) + 1 {
				padding := strings.Repeat("#", MaxSize-within-len(end)) + end
				rest := strings.TrimPrefix(Text([]byte(padding+rule+end+"Disallow: /"), d), padding)
				want := ""
				if within >= len(rule) {
					want = rule
				}
				if got := strings.TrimSpace(rest); got != want {
					t.Errorf("dialect %d, %d bytes of %q within the limit: got %q, want %q", d, within, rule+end, got, want)
				}
			}
		}
	}
}

func TestIsHTML(t *testing.T) {
	for body, want := range map[string]bool{
		"\ufeff\n<!DOCTYPE html>\nUser-agent: *":             true,
		"<?xml version='1.0'?>\n<!-- x -->\n<HTML>":          true,
		"<h1>Not found</h1>":                                 true,
		"<script>location = '/'</script>":                    true,
		"\xff\xfe<\x00p\x00>\x00":                            true,
		"<br />\n<b>Warning</b>\nUser-agent: *\nDisallow: /": false,
		"<!-- ours -->\nUser-agent: *":                       false,
		"# <html>":                                           false,
		"":                                                   false,
	} {
		if got := IsHTML([]byte(body)); got != want {
			t.Errorf("%q: got %v", body, got)
		}
	}
}
