package content

import "golang.org/x/net/html/atom"

// measures describe all that a box holds. Text is counted in bytes without spaces, which suits scripts that have no spaces too.
type measures struct {
	text int
	// linked is the text in links.
	linked int
	// prose is the text outside links, in blocks that are long enough to be a sentence.
	prose int
	// loose is the text outside links that is in no block yet.
	loose                                 int
	links, headings, titles, code, tables int
}

// sentence is the least text that counts as prose.
const sentence = 60

func (b *box) measure() {
	if b.isText() {
		if b.text == 0 {
			b.text = countText(b.node.Data)
			b.loose = b.text
		}
		return
	}
	var m measures
	for _, child := range b.children {
		child.measure()
		m.add(child.measures)
	}
	switch {
	case isLink(b):
		m.linked, m.loose = m.text, 0
		m.links++
	case isHeading(b) && m.text > 0:
		m.headings++
		if b.tag == atom.H1 {
			m.titles++
		}
	case isCodeBlock(b):
		m.code++
	case b.tag == atom.Table:
		m.tables++
	}
	if isBlock(b.tag) {
		if m.loose >= sentence {
			m.prose += m.loose
		}
		m.loose = 0
	}
	b.measures = m
}

func (m *measures) add(other measures) {
	m.text += other.text
	m.linked += other.linked
	m.prose += other.prose
	m.loose += other.loose
	m.links += other.links
	m.headings += other.headings
	m.titles += other.titles
	m.code += other.code
	m.tables += other.tables
}

func countText(text string) (n int) {
	for i := range len(text) {
		if text[i] > ' ' {
			n++
		}
	}
	return n
}
