package export

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// localSources are those of a mirror that is opened from the disk, or served.
const localSources = ` 'self' file: data: blob: 'unsafe-inline' 'unsafe-eval'`

// policyTag returns the tag that keeps a page and its scripts from calling the web, where that would count as a visit,
// and bring code that is no part of the copy. A crawl without assets leaves a page nothing to be shown with but the web's.
func policyTag(hasAssets bool) string {
	policy := "default-src" + localSources
	if !hasAssets {
		policy += "; img-src * data:; font-src * data:; style-src * 'unsafe-inline'"
	}
	return `<meta http-equiv="Content-Security-Policy" content="` + policy + `"/>`
}

// withoutPolicy takes out of a file what it has gained by that tag.
var withoutPolicy = strings.NewReplacer(policyTag(true), "", policyTag(false), "").Replace

// withFirstInHead puts a tag before all else in a page's head, whether or not the page spells that out.
func withFirstInHead(page []byte, tag string) []byte {
	tokens, at := html.NewTokenizer(bytes.NewReader(page)), 0
	for {
		kind := tokens.Next()
		length, isBlank := len(tokens.Raw()), len(bytes.Trim(tokens.Raw(), " \t\n\f\r")) == 0
		name, _ := tokens.TagName()
		switch {
		case kind == html.StartTagToken && string(name) == "head":
			at += length
		case kind == html.DoctypeToken, kind == html.CommentToken, kind == html.TextToken && isBlank, string(name) == "html":
			at += length
			continue
		}
		return slices.Concat(page[:at], []byte(tag), page[at:])
	}
}
