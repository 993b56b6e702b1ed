package inspect

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/mannerbot/mannerbot/internal/scan"
	"github.com/mannerbot/mannerbot/internal/stored"
)

// A head is what a page says of itself in link and meta elements.
type head struct {
	// canonicals and alternates hold hrefs, as does refresh.
	canonicals           []string
	alternates           []stored.Alternate
	description, refresh string
	ignoredCanonical     string
	// hasEnded is set by the first thing that a head cannot hold, whatever the tags say. A browser's parser does the same.
	hasEnded bool
}

// A tag holds the attributes that an outline needs.
type tag struct {
	role, rel, href, name, content, httpEquiv, hreflang, typeName, alt string
	// qualifier names an attribute that makes a link element one of several variants.
	qualifier string
}

func (h *head) readText(text []byte) {
	h.hasEnded = h.hasEnded || len(bytes.Trim(text, " \t\r\n\f\uFEFF")) > 0
}

var atOnce = regexp.MustCompile(`^\s*0+(\.\d*)?\s*[;, ]`)

func (h *head) readTag(element atom.Atom, t *tag) {
	switch element {
	case atom.Link:
		h.readLink(t)
	case atom.Meta:
		if strings.EqualFold(t.name, "description") {
			h.description = cmp.Or(h.description, t.content)
		}
		if strings.EqualFold(t.httpEquiv, "refresh") {
			h.refresh = cmp.Or(h.refresh, instantRefresh(t.content))
		}
	case atom.Html, atom.Head, atom.Title, atom.Base, atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Noframes:
	default:
		h.hasEnded = true
	}
}

// instantRefresh returns the href in the value of a refresh that has no delay, or "".
func instantRefresh(value string) string {
	if !atOnce.MatchString(value) {
		return ""
	}
	target, _ := scan.RefreshTarget(value)
	return target
}

func (h *head) readLink(t *tag) {
	switch {
	case t.href == "":
	case hasWord(t.rel, "canonical") && h.hasEnded:
		h.ignoredCanonical = stored.OutsideHead
	case hasWord(t.rel, "canonical") && t.qualifier != "":
		h.ignoredCanonical = t.qualifier
	case hasWord(t.rel, "canonical"):
		h.canonicals = append(h.canonicals, t.href)
	case hasWord(t.rel, "alternate") && t.hreflang != "" && !h.hasEnded && !isFeed(t.typeName):
		h.alternates = append(h.alternates, stored.Alternate{Lang: t.hreflang, URL: t.href})
	}
}

func isFeed(mediaType string) bool { return mediaType != "" && !strings.Contains(mediaType, "html") }

func hasWord(list, word string) bool {
	return slices.Contains(strings.Fields(strings.ToLower(list)), word)
}
