// Package scan reads from an HTML page the few things that a crawler needs.
//
// It finds the same tags as the HTML standard's tokenizer with scripting off,
// but builds no tokens and no tree. Nothing in a template counts, unless it is a
// declarative shadow root, which a browser shows. Time is linear in the size of the page.
package scan

import (
	"bytes"
	"cmp"
	"strings"
)

// The kinds of Resource.
const (
	Stylesheet = "stylesheet"
	Script     = "script"
	Image      = "image"
)

// Document is what a page holds for a crawler. The zero value is ready to use.
// Its slices and each Link.Href are valid until the next Read.
type Document struct {
	// WantResources asks Read to fill Resources too.
	WantResources bool

	Title     string // the first title outside an svg, white space collapsed
	Base      string // the first base href
	Links     []Link // in document order
	Metas     []Meta
	Resources []Resource
	Canonical string // the first href of a link with rel=canonical
	Refresh   string // the target of the first meta refresh, which is among the Links too

	decoded []byte // backs the values that could not alias the page
}

// Link is the target of an a, area, frame, iframe or meta refresh.
type Link struct {
	// Href is neither trimmed nor resolved. It aliases the page unless it
	// needed decoding.
	Href []byte
	// Nofollow reports that rel has nofollow, ugc or sponsored.
	Nofollow bool
	// Method is that of data-method, by which a script makes the link another request than a GET.
	Method string
}

// Meta is a meta tag with a name.
type Meta struct {
	Name        string // trimmed and in lower case
	Content     string
	HasContent  bool
	Unclosed    bool // its > is missing, so it ran into the next tag
	OutsideHead bool // it comes after </head> or <body>
}

// Resource is a file that a browser loads to show the page.
type Resource struct {
	Kind string // Stylesheet, Script or Image
	Href string
}

// Read replaces d's content with that of page, which must be UTF-8 and is not
// changed. It reuses d's memory.
func (d *Document) Read(page []byte) {
	clear(d.Links) // a stale Href would keep an earlier page alive
	*d = Document{
		WantResources: d.WantResources,
		Links:         d.Links[:0],
		Metas:         d.Metas[:0],
		Resources:     d.Resources[:0],
		decoded:       d.decoded[:0],
	}
	r := reader{Document: d, tags: tokenizer{page: page}}
	for r.tags.next() {
		if r.tags.closing {
			r.endTag()
		} else {
			r.startTag()
		}
	}
}

// reader is the state of one Read.
type reader struct {
	*Document
	tags                            tokenizer
	svgDepth, shadowDepth           int
	outsideHead                     bool
	hasTitle, hasBase, hasCanonical bool
}

func (r *reader) startTag() {
	t := &r.tags
	switch t.element {
	case tagA:
		if t.href == nil && r.svgDepth > 0 {
			t.href = t.xlinkHref
		}
		r.addLink(t.href)
	case tagArea:
		r.addLink(t.href)
	case tagFrame:
		r.addLink(t.src)
	case tagIframe:
		r.addLink(t.src)
		r.hiddenText()
	case tagBase:
		if t.href != nil && !r.hasBase && r.shadowDepth == 0 {
			r.Base, r.hasBase = string(r.decode(t.href)), true
		}
	case tagMeta:
		r.addMeta()
	case tagLink:
		r.addLinkElement()
	case tagImg:
		r.addResource(Image, t.src)
	case tagScript:
		r.addResource(Script, t.src)
		r.hiddenText()
	case tagTitle:
		// In an svg, a title is an ordinary element that names the picture.
		if r.svgDepth == 0 {
			r.setTitle(r.hiddenText())
		}
	case tagRawText, tagPlaintext:
		r.hiddenText()
	case tagSVG:
		if !t.selfClosing {
			r.svgDepth++
		}
	case tagTemplate:
		r.startTemplate()
	case tagBody:
		r.outsideHead = true
	}
}

func (r *reader) endTag() {
	switch r.tags.element {
	case tagHead:
		r.outsideHead = true
	case tagSVG:
		r.svgDepth = max(r.svgDepth-1, 0)
	case tagTemplate:
		r.shadowDepth = max(r.shadowDepth-1, 0)
	}
}

func (r *reader) startTemplate() {
	mode := r.tags.shadowRootMode
	switch {
	case r.closesItself():
	case equalFold(mode, "open"), equalFold(mode, "closed"):
		r.shadowDepth++
	default:
		r.skipTemplate()
	}
}

// skipTemplate moves past the end tag of the current template, which also closes whatever is open in it.
func (r *reader) skipTemplate() {
	t, svgDepth := &r.tags, r.svgDepth
	for depth := 1; depth > 0 && t.next(); {
		switch {
		case t.closing && t.element == tagTemplate:
			depth--
		case t.closing && t.element == tagSVG:
			r.svgDepth = max(r.svgDepth-1, 0)
		case t.closing || r.closesItself():
		case t.element == tagTemplate:
			depth++
		case t.element == tagSVG && !t.selfClosing:
			r.svgDepth++
		case t.element.holdsText(r.svgDepth > 0):
			t.rawText()
		}
	}
	r.svgDepth = svgDepth
}

// closesItself reports whether the current tag has no content. Only in an svg does <style/> have none.
func (r *reader) closesItself() bool { return r.tags.selfClosing && r.svgDepth > 0 }

// hiddenText passes over the content of an element that holds no markup, and
// returns it.
func (r *reader) hiddenText() []byte {
	if r.closesItself() {
		return nil
	}
	return r.tags.rawText()
}

func (r *reader) setTitle(text []byte) {
	if !r.hasTitle && r.shadowDepth == 0 {
		r.Title, r.hasTitle = r.decodeTitle(text), true
	}
}

func (r *reader) addLink(href []byte) {
	if href != nil {
		nofollow := hasWord(r.decode(r.tags.rel), "nofollow", "ugc", "sponsored")
		r.Links = append(r.Links, Link{Href: r.decode(href), Nofollow: nofollow, Method: string(r.tags.method)})
	}
}

func (r *reader) addMeta() {
	t := &r.tags
	if t.name != nil {
		r.Metas = append(r.Metas, Meta{
			Name:        strings.ToLower(string(bytes.TrimSpace(r.decode(t.name)))),
			Content:     string(r.decode(t.content)),
			HasContent:  t.content != nil,
			Unclosed:    t.unclosed,
			OutsideHead: r.outsideHead,
		})
	}
	if equalFold(bytes.TrimSpace(r.decode(t.httpEquiv)), "refresh") {
		if target := refreshTarget(r.decode(t.content)); len(target) > 0 {
			r.Links = append(r.Links, Link{Href: target})
			r.Refresh = cmp.Or(r.Refresh, string(target))
		}
	}
}

func (r *reader) addLinkElement() {
	href := r.tags.href
	if href == nil {
		return
	}
	rel := r.decode(r.tags.rel)
	if hasWord(rel, "stylesheet") {
		r.addResource(Stylesheet, href)
	}
	if hasWord(rel, "canonical") && !r.hasCanonical {
		r.Canonical, r.hasCanonical = string(r.decode(href)), true
	}
}

func (r *reader) addResource(kind string, href []byte) {
	if r.WantResources && href != nil {
		r.Resources = append(r.Resources, Resource{Kind: kind, Href: string(r.decode(href))})
	}
}
