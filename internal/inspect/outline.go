package inspect

import (
	"bytes"
	"cmp"
	"path"
	"strings"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// An outline is what one pass over a page's tokens shows. It builds no tree.
type outline struct {
	// all is the whole text, body is that without the site's furniture, and main is what the page marks as its content.
	all, body, main passage
	// anchors are the ids and names.
	anchors     []string
	head        head
	links       []link
	hasPassword bool
}

// A link is an a or area element, which ends its start tag at offset.
type link struct {
	href, rel, alt string
	text           []byte
	offset         int
}

// A passage sums up some of a page's text.
type passage struct {
	hash xxhash.Digest
	// prose counts the words outside links.
	words, prose int
	// heading is the first of the highest level.
	heading      string
	headingLevel int
}

// chosen returns the main content.
func (o *outline) chosen() *passage {
	if o.main.words > 0 {
		return &o.main
	}
	return &o.body
}

func (o *outline) content() (hash uint64, words int) {
	if chosen := o.chosen(); chosen.words > 0 {
		return chosen.hash.Sum64(), chosen.words
	}
	return 0, 0
}

// A region is an element that is open, known by counting the tags of its name.
type region struct {
	element atom.Atom
	depth   int
}

func (r *region) isOpen() bool { return r.depth > 0 }

func (r *region) open(element atom.Atom, starts bool) {
	switch {
	case r.isOpen() && element == r.element:
		r.depth++
	case !r.isOpen() && starts:
		*r = region{element, 1}
	}
}

func (r *region) close(element atom.Atom) {
	if r.isOpen() && element == r.element {
		r.depth--
	}
}

type outliner struct {
	outline
	*cursor
	inMain, inArticle, inFurniture region
	// inInert is open in what a browser that runs scripts leaves out of the page.
	inInert region
	inLink  bool
	level   int
	heading []byte
}

func readOutline(page []byte) *outline {
	o := &outliner{cursor: newCursor(page)}
	o.body.hash.Reset()
	o.main.hash.Reset()
	for o.next() {
		switch {
		case o.kind == html.TextToken && o.within == 0:
			o.readText(o.Text())
		case o.kind == html.EndTagToken:
			o.close()
		case o.opens():
			o.open()
		}
	}
	return &o.outline
}

// passages calls visit with those that the current token is a part of.
func (o *outliner) passages(visit func(*passage)) {
	if o.inFurniture.isOpen() {
		return
	}
	visit(&o.body)
	if o.inMain.isOpen() {
		visit(&o.main)
	}
}

func (o *outliner) readText(text []byte) {
	words := countWords(text)
	o.all.words += words
	if !o.inInert.isOpen() {
		o.head.readText(text)
	}
	if last := len(o.links) - 1; o.inLink && len(o.links[last].text) < 4*maxLinkText {
		o.links[last].text = append(o.links[last].text, text...)
	}
	if o.level > 0 {
		o.heading = append(o.heading, text...)
	}
	o.passages(func(p *passage) {
		p.words += words
		if !o.inLink {
			p.prose += words
		}
		// White space is left out, so that layout and inline markup make no difference.
		for word := range bytes.FieldsSeq(text) {
			_, _ = p.hash.Write(word) // A hash takes everything.
		}
	})
}

func (o *outliner) readAttributes() (t tag) {
	for key, value := range o.attributes() {
		switch string(key) {
		case "id":
			o.anchors = append(o.anchors, string(value))
		case "name":
			if t.name = string(value); o.element != atom.Meta {
				o.anchors = append(o.anchors, t.name)
			}
		case "role":
			t.role = strings.ToLower(string(value))
		case "rel":
			t.rel = string(value)
		case "href":
			t.href = strings.TrimSpace(string(value))
		case "content":
			t.content = string(value)
		case "http-equiv":
			t.httpEquiv = string(value)
		case "alt":
			t.alt = string(value)
		case "hreflang":
			t.qualifier, t.hreflang = "hreflang", strings.TrimSpace(string(value))
		case "type":
			t.qualifier, t.typeName = "type", strings.ToLower(string(value))
		case "lang", "media":
			t.qualifier = string(key)
		case "src":
			// Pages of a gallery differ only in what they show.
			o.passages(func(p *passage) { o.addMedia(p, value) })
		}
	}
	return t
}

func (o *outliner) open() {
	t := o.readAttributes()
	if !o.inInert.isOpen() {
		o.head.readTag(o.element, &t)
	}
	switch last := len(o.links) - 1; {
	case (o.element == atom.A || o.element == atom.Area) && t.href != "":
		o.links = append(o.links, link{href: t.href, rel: t.rel, alt: t.alt, offset: o.offset})
	case o.element == atom.Img && o.inLink:
		o.links[last].alt = cmp.Or(o.links[last].alt, t.alt)
	case o.element == atom.Input && t.typeName == "password":
		o.hasPassword = true
	}
	if o.kind == html.SelfClosingTagToken {
		return
	}
	o.inFurniture.open(o.element, o.isFurniture(t.role))
	o.inMain.open(o.element, o.element == atom.Main || t.role == "main")
	o.inArticle.open(o.element, o.element == atom.Article)
	o.inInert.open(o.element, o.element == atom.Noscript || o.element == atom.Template)
	o.inLink = o.inLink || o.element == atom.A && t.href != ""
	if level := headingLevel(o.element); level > 0 {
		o.level, o.heading = level, o.heading[:0]
	}
}

func (o *outliner) addMedia(p *passage, source []byte) {
	if o.element != atom.Script {
		_, _ = p.hash.WriteString(path.Base(string(source)))
	}
}

func (o *outliner) isFurniture(role string) bool {
	switch o.element {
	case atom.Nav, atom.Aside:
		return true
	case atom.Header, atom.Footer:
		return !o.inMain.isOpen() && !o.inArticle.isOpen()
	}
	return role == "navigation" || role == "banner" || role == "contentinfo" || role == "complementary"
}

func (o *outliner) close() {
	if o.level > 0 && headingLevel(o.element) > 0 {
		o.passages(func(p *passage) {
			if p.headingLevel == 0 || o.level < p.headingLevel {
				p.heading, p.headingLevel = string(o.heading), o.level
			}
		})
		o.level = 0
	}
	o.inLink = o.inLink && o.element != atom.A
	o.inFurniture.close(o.element)
	o.inMain.close(o.element)
	o.inArticle.close(o.element)
	o.inInert.close(o.element)
}

func headingLevel(element atom.Atom) int {
	switch element {
	case atom.H1:
		return 1
	case atom.H2:
		return 2
	case atom.H3:
		return 3
	}
	return 0
}
