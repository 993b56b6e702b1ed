package scan

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Outline returns the elements and text of a page in UTF-8, nested as [html.Parse] nests them, in a fraction of its time.
// It leaves out comments, the text of scripts and styles, and the attributes that are not wanted. SVG's names stay in lower case,
// and a pre keeps its first line end. The tree's strings share one copy of the page.
//
// It returns nil for a page that needs one of the standard's harder repairs, such as <b><i></b>, or that has a rare element.
func Outline(page []byte, wanted map[string]bool) *html.Node {
	if bytes.IndexByte(page, 0) >= 0 {
		return nil
	}
	page = cleanControls(page)
	o := outliner{tokenizer: tokenizer{page: page}, source: string(page), wanted: wanted, nester: newNester()}
	for o.pos < len(page) && !o.failed {
		o.readText()
		o.readMarkup()
	}
	if o.failed {
		return nil
	}
	o.enterBody()
	return o.root
}

// An outliner cuts a page into text and tags, and hands them to its nester.
type outliner struct {
	tokenizer
	*nester
	source string
	wanted map[string]bool
	// values decodes attributes, and room is where the next element's go.
	values Document
	room   []html.Attribute
}

// readText moves to the next < that starts markup.
func (o *outliner) readText() {
	end := find(o.page, o.pos, '<')
	for end < len(o.page) && !startsMarkup(o.page[end+1:]) {
		end = find(o.page, end+1, '<')
	}
	if end > o.pos {
		o.addText(html.UnescapeString(o.source[o.pos:end]))
	}
	o.pos = end
}

func startsMarkup(text []byte) bool {
	return len(text) > 0 && (is(text[0], letter) || text[0] == '!' || text[0] == '?' || text[0] == '/' && len(text) > 1)
}

func (o *outliner) readMarkup() {
	switch rest := o.source[o.pos:]; {
	case rest == "":
	case is(rest[1], letter):
		o.readStartTag()
	case rest[1] == '/' && is(rest[2], letter):
		tag, name := o.readName(len("</"))
		o.pos = tagEnd(o.page, o.pos, nil)
		if o.pos <= len(o.page) {
			o.endTag(tag, name)
		}
	case rest[1] == '!':
		o.failIf(o.inSVG() && strings.HasPrefix(rest, "<![CDATA["))
		o.pos = declarationEnd(o.page, o.pos+len("<!")) + 1
	default:
		o.pos = find(o.page, o.pos, '>') + 1
	}
}

func (o *outliner) readName(offset int) (atom.Atom, string) {
	start := o.pos + offset
	o.pos = skipUntil(o.page, start, endsTagName)
	o.tagName = o.page[start:o.pos]
	if tag := atom.Lookup(o.tagName); tag != 0 {
		return tag, o.source[start:o.pos]
	}
	name := strings.ToLower(o.source[start:o.pos])
	return atom.Lookup([]byte(name)), name
}

func (o *outliner) readStartTag() {
	element := o.newElement(o.readName(len("<")))
	selfClosing := o.readAttributes(element)
	if o.pos > len(o.page) {
		return
	}
	o.startTag(element, selfClosing)
	if o.top().Node == element && o.top().is(rawText) {
		o.readRawText(element)
	}
}

// readRawText leaves the end tag, which then closes the element.
func (o *outliner) readRawText(element *html.Node) {
	start := o.pos
	o.element = elementOf(o.tagName)
	o.rawText()
	switch text := o.source[start:o.pos]; element.DataAtom {
	case atom.Script, atom.Style:
	case atom.Title, atom.Textarea:
		o.addText(html.UnescapeString(text))
	default:
		o.addText(text)
	}
}

// readAttributes moves past the tag's >, or past the page's end if there is none.
func (o *outliner) readAttributes(element *html.Node) (selfClosing bool) {
	if cap(o.room) < len(o.wanted) {
		o.room = make([]html.Attribute, 0, 2*len(o.wanted)+o.batch())
	}
	list := o.room
	for o.pos < len(o.page) && o.page[o.pos] != '>' {
		selfClosing = o.page[o.pos] == '/'
		if is(o.page[o.pos], space|slash) {
			o.pos++
			continue
		}
		name, value := o.readAttribute()
		if o.wanted[name] && !hasAttribute(list, name) {
			list = append(list, html.Attribute{Key: name, Val: o.decodeValue(value)})
		}
	}
	o.pos++
	element.Attr, o.room = slices.Clip(list), list[len(list):]
	return selfClosing
}

func hasAttribute(list []html.Attribute, name string) bool {
	return slices.ContainsFunc(list, func(a html.Attribute) bool { return a.Key == name })
}

func (o *outliner) readAttribute() (name, value string) {
	nameEnd := skipUntil(o.page, o.pos+1, endsTagName|equals)
	name = strings.ToLower(o.source[o.pos:nameEnd])
	o.pos = skipWhile(o.page, nameEnd, space)
	if o.pos == len(o.page) || o.page[o.pos] != '=' {
		return name, ""
	}
	start := skipWhile(o.page, o.pos+1, space)
	if start < len(o.page) && is(o.page[start], quote) {
		end := find(o.page, start+1, o.page[start])
		o.pos = end + 1
		return name, o.source[start+1 : end]
	}
	o.pos = skipUntil(o.page, start, space|greater)
	return name, o.source[start:o.pos]
}

func (o *outliner) decodeValue(value string) string {
	if !strings.Contains(value, "&") {
		return value
	}
	o.values.decoded = o.values.decoded[:0]
	return string(o.values.decode([]byte(value)))
}
