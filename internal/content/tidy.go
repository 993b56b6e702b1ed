package content

import (
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxNesting bounds the indentation of lists and quotes, which every line repeats. Deeper ones are written flat.
const maxNesting = 24

// A builder makes a tidy tree, which holds only what Markdown can say:
// containers (blockquote, ul, ol, li) hold blocks, blocks (p, h1 to h6, td) hold one line each, and nothing is empty.
type builder struct {
	links *linker
	// containers lead from the root to where the next block goes. Each joins its parent when it gets its first block.
	containers []*html.Node
	// flat is set within a heading or a cell, where a block is only a space.
	flat bool
	// blockTag is the tag of the next line's block.
	blockTag atom.Atom
	// deferred, in a cell, collects the code blocks and tables that must follow the row.
	deferred *[]*box
	// counter numbers the items of the innermost list, if that is ordered.
	counter *counter
	line
}

// tidy rebuilds the content. Without a linker it has no links and no pictures.
func tidy(content *box, links *linker) *html.Node {
	root := element(atom.Div)
	t := &builder{links: links, containers: []*html.Node{root}, blockTag: atom.P}
	t.add(content)
	t.endLine()
	return root
}

// lineOf returns the text in a box, on one line.
func lineOf(content *box) string {
	root := element(atom.Div)
	t := &builder{containers: []*html.Node{root}, blockTag: atom.P, flat: true}
	t.add(content)
	t.endLine()
	return textOf(root)
}

func element(tag atom.Atom, attributes ...html.Attribute) *html.Node {
	return &html.Node{Type: html.ElementNode, DataAtom: tag, Data: tag.String(), Attr: attributes}
}

func textNode(text string) *html.Node { return &html.Node{Type: html.TextNode, Data: text} }

func (t *builder) add(b *box) {
	switch {
	case b.isText():
		t.addText(b.node.Data)
	case !isBlock(b.tag):
		t.addInline(b)
	case t.flat:
		t.addFlat(b)
	default:
		t.endLine()
		outer := t.styles
		// A link around a whole card is written on its first words and its headings, not on every line.
		if t.linkWritten && b.headings == 0 && t.within(atom.A) {
			t.styles = slices.DeleteFunc(slices.Clone(outer), func(s style) bool { return s.tag == atom.A })
		}
		t.addBlock(b)
		t.endLine()
		t.styles = outer
	}
}

func (t *builder) addChildren(b *box) {
	styles, keepsLines := t.styles, t.keepsLines
	if b.struck || isCell(b) && b.parent != nil && b.parent.struck {
		t.addStyle(style{tag: atom.Del}, b)
	}
	t.keepsLines = (keepsLines || b.keepsLines) && !b.joinsLines
	var previous *box
	for _, child := range b.children {
		if previous != nil && !previous.isText() && !child.isText() {
			t.separate(previous, child)
		}
		t.add(child)
		if child.text > 0 || child.isText() {
			previous = child
		}
	}
	t.styles, t.keepsLines = styles, keepsLines
}

func (t *builder) addFlat(b *box) {
	t.space()
	switch {
	case t.deferred != nil && (isCodeBlock(b) || b.tag == atom.Table):
		*t.deferred = append(*t.deferred, b)
	default:
		t.addChildren(b)
	}
	t.space()
}

func (t *builder) addBlock(b *box) {
	switch {
	case isHeading(b):
		t.blockTag, t.flat = b.tag, true
		t.addChildren(b)
		t.endLine()
		t.blockTag, t.flat = atom.P, false
	case isCodeBlock(b):
		t.addCode(b)
	case b.tag == atom.Table && holdsData(b):
		t.addTable(b)
	case b.tag == atom.Blockquote:
		t.addContainer(b, element(atom.Blockquote))
	case isList(b.tag), b.tag == atom.Menu, b.tag == atom.Dir:
		t.addList(b)
	case b.tag == atom.Li && isList(t.container().DataAtom):
		t.addItem(b)
	case b.tag == atom.Dt, b.tag == atom.Summary:
		t.addStyled(b, style{tag: atom.Strong})
	case b.tag == atom.Hr:
		if last := t.container().LastChild; last != nil && last.DataAtom != atom.Hr && len(t.containers) == 1 {
			t.place(element(atom.Hr))
		}
	default:
		t.addChildren(b)
	}
}

func (t *builder) container() *html.Node { return t.containers[len(t.containers)-1] }

func (t *builder) addContainer(b *box, container *html.Node) {
	if len(t.containers) > maxNesting && container.DataAtom != atom.Li {
		t.addChildren(b)
		return
	}
	t.containers = append(t.containers, container)
	t.addChildren(b)
	t.endLine()
	t.containers = t.containers[:len(t.containers)-1]
}

// place puts a block at the end of the innermost container.
func (t *builder) place(block *html.Node) {
	for _, container := range slices.Backward(t.containers) {
		if block.Parent != nil {
			return
		}
		parent := container
		// What stands in a list but in no item belongs to the item before it.
		if isList(container.DataAtom) && block.DataAtom != atom.Li {
			if container.LastChild == nil {
				container.AppendChild(element(atom.Li))
			}
			parent = container.LastChild
		}
		parent.AppendChild(block)
		block = container
	}
}
