package content

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/atom"
)

// sentence is the least text that counts as prose.
const sentence = 60

// measures describe all that a box holds. Text is counted in bytes without spaces, which suits scripts that have no spaces too.
type measures struct {
	text int
	// linked is the text in links.
	linked int
	// headlines is the text in links that may be teasers. They are marked only within an article.
	headlines int
	// prose is the text outside links, in blocks that are long enough to be a sentence.
	prose int
	// loose is the text outside links that is in no block yet.
	loose int
	// digits is the text that is 0 to 9.
	digits int
	// inline is all the text that is in no block yet, links included.
	inline int
	// ownProse is the prose that stands in the box itself, and in no block within it.
	ownProse int
	// firstHeading is the heading that the text starts with, if any.
	firstHeading *box
	// titles are the h1 elements, code the blocks of code, and lines the blocks that have text of their own.
	boxes, lines, links, pictures, headings, titles, code, tables, quotes, mains int32
}

func (m *measures) isMeasured() bool { return m.boxes > 0 }

// changed notes that b, and all that holds it, must be measured again.
func (b *box) changed() {
	for ; b != nil && b.isMeasured(); b = b.parent {
		b.boxes = 0
	}
}

// measure measures what is new or has changed in b.
func (b *box) measure() {
	if b.isMeasured() {
		return
	}
	if b.isText() {
		b.measures = measureText(b.node.Data)
		return
	}
	m := measures{boxes: 1}
	for _, child := range b.children {
		child.measure()
		m.add(&child.measures)
	}
	switch {
	case b.link:
		m.linked, m.loose = m.text, 0
		m.links++
		if b.headline {
			m.headlines = m.text
		}
	case b.tag == atom.Img:
		m.pictures++
	case m.text == 0:
	case isHeading(b):
		m.firstHeading = b
		m.headings++
		if b.tag == atom.H1 {
			m.titles++
		}
	case isCodeBlock(b):
		m.code++
	case b.tag == atom.Table:
		m.tables++
	case b.tag == atom.Blockquote:
		m.quotes++
	case isMain(b):
		m.mains++
	}
	if isBlock(b.tag) {
		if m.loose >= sentence {
			m.prose, m.ownProse = m.prose+m.loose, m.loose
		}
		if m.inline > 0 {
			m.lines++
		}
		m.loose, m.inline = 0, 0
	}
	b.measures = m
}

func measureText(text string) measures {
	m := measures{boxes: 1}
	for _, r := range text {
		if r > ' ' && (r < utf8.RuneSelf || !isSpace(r)) {
			m.text += utf8.RuneLen(r)
		}
		if '0' <= r && r <= '9' {
			m.digits++
		}
	}
	m.loose, m.inline = m.text, m.text
	return m
}

func (m *measures) add(other *measures) {
	if m.text == 0 {
		m.firstHeading = other.firstHeading
	}
	m.text += other.text
	m.linked += other.linked
	m.headlines += other.headlines
	m.prose += other.prose
	m.loose += other.loose
	m.inline += other.inline
	m.lines += other.lines
	m.digits += other.digits
	m.boxes += other.boxes
	m.links += other.links
	m.pictures += other.pictures
	m.headings += other.headings
	m.titles += other.titles
	m.code += other.code
	m.tables += other.tables
	m.quotes += other.quotes
	m.mains += other.mains
}

// weight is how much a box would be missed. Prose counts four times.
func (m *measures) weight() float64 { return float64(m.text + 3*m.prose) }

// linkShare is the share of the text that is in links.
func (m *measures) linkShare() float64 { return float64(m.linked) / float64(max(m.text, 1)) }

// isProse reports whether the text is mostly sentences, and more than a few.
func (m *measures) isProse() bool { return 2*m.prose >= m.text && m.prose >= 3*sentence }

// shortText returns the text of a small box, and "" for any other, so that it can be asked of every box.
func (b *box) shortText() string {
	if b.text >= sentence || b.boxes > 16 {
		return ""
	}
	return strings.TrimSpace(b.rawText())
}
