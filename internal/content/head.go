package content

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Facts are cut at these lengths, in bytes.
const (
	maxDescription = 4 << 10
	maxLang        = 64
)

// A head is what a page says about itself. The first of each kind counts.
type head struct {
	base, canonical                string
	description, socialDescription string
	lang, declaredLang             string
}

// read reads the whole page, because one stray element ends the head early and pushes the rest into the body.
func (h *head) read(root *html.Node) {
	for node := root.FirstChild; node != nil; node = node.NextSibling {
		switch node.DataAtom {
		case atom.Html:
			h.lang = cmp.Or(h.lang, shortLine(cmp.Or(attr(node, "lang"), attr(node, "xml:lang")), maxLang))
		case atom.Base:
			h.base = cmp.Or(h.base, attr(node, "href"))
		case atom.Link:
			if slices.Contains(strings.Fields(strings.ToLower(attr(node, "rel"))), "canonical") {
				h.canonical = cmp.Or(h.canonical, attr(node, "href"))
			}
		case atom.Meta:
			h.readMeta(node)
		}
		h.read(node)
	}
}

func (h *head) readMeta(meta *html.Node) {
	value := attr(meta, "content")
	switch strings.ToLower(cmp.Or(attr(meta, "name"), attr(meta, "property"), attr(meta, "http-equiv"))) {
	case "description":
		h.description = cmp.Or(h.description, shortLine(value, maxDescription))
	case "og:description":
		h.socialDescription = cmp.Or(h.socialDescription, shortLine(value, maxDescription))
	case "content-language":
		h.declaredLang = cmp.Or(h.declaredLang, shortLine(value, maxLang))
	}
}

func shortLine(text string, limit int) string {
	line := strings.Join(strings.Fields(printable(text)), " ")
	// The copy lets go of the page.
	return strings.Clone(strings.ToValidUTF8(line[:min(len(line), limit)], ""))
}
