package scan

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxDepth is a little less than the parser accepts, so that the refusal is the parser's.
const maxDepth = 500

// A nester builds a tree from tags and text. It knows omitted end tags and the commonest slips, and fails at anything harder.
type nester struct {
	root *html.Node
	// open starts with html, and then head or body.
	open   []openElement
	failed bool
	// headEnded is set by </head>, after which the head still takes most metadata.
	headEnded bool
	// Nodes are allocated many at a time.
	spare []html.Node
	nodes int
}

type openElement struct {
	*html.Node
	traits
}

func (t traits) is(oneOf traits) bool { return t&oneOf != 0 }

func newNester() *nester {
	n := &nester{root: &html.Node{Type: html.DocumentNode}}
	page := n.newElement(atom.Html, "html")
	n.root.AppendChild(page)
	n.open = []openElement{{page, traitsOf[atom.Html]}}
	n.imply(atom.Head)
	return n
}

func (n *nester) failIf(condition bool) { n.failed = n.failed || condition }

func (n *nester) top() openElement { return n.open[len(n.open)-1] }

func (n *nester) inHead() bool { return n.top().DataAtom == atom.Head }

func (n *nester) inSVG() bool { return n.top().Namespace != "" }

// batch grows with the page, so that a small one wastes little.
func (n *nester) batch() int { return min(n.nodes+8, 256) }

func (n *nester) newNode(kind html.NodeType, data string) *html.Node {
	if len(n.spare) == 0 {
		n.spare = make([]html.Node, n.batch())
	}
	node := &n.spare[0]
	n.spare, n.nodes = n.spare[1:], n.nodes+1
	node.Type, node.Data = kind, data
	return node
}

func (n *nester) newElement(tag atom.Atom, name string) *html.Node {
	element := n.newNode(html.ElementNode, name)
	element.DataAtom = tag
	return element
}

func (n *nester) push(element *html.Node, t traits) {
	n.top().AppendChild(element)
	if !t.is(void) {
		n.open = append(n.open, openElement{element, t})
	}
	n.failIf(len(n.open) > maxDepth)
}

func (n *nester) imply(tag atom.Atom) { n.push(n.newElement(tag, tag.String()), traitsOf[tag]) }

func (n *nester) enterBody() {
	if n.open[1].DataAtom == atom.Head {
		n.open = n.open[:1]
		n.imply(atom.Body)
	}
}

// search returns the index of the innermost open element with that tag, or -1 if there is none within the innermost limit.
func (n *nester) search(tag atom.Atom, limit traits) int {
	for i, element := range slices.Backward(n.open) {
		if element.DataAtom == tag {
			return i
		}
		if element.is(limit) {
			break
		}
	}
	return -1
}

// close ends the open element at an index, unless that is -1, and all within it.
func (n *nester) close(i int) {
	if i < 0 {
		return
	}
	n.failIf(slices.ContainsFunc(n.open[i+1:], func(e openElement) bool { return e.is(formatting) || e.DataAtom == atom.Form }))
	n.open = n.open[:i]
}

// openParagraph returns the index of the p that a block would end, or -1.
func (n *nester) openParagraph() int {
	i := n.search(atom.P, boundary)
	if i >= 0 && n.search(atom.Button, boundary) > i {
		return -1
	}
	return i
}

func (n *nester) addText(text string) {
	const spaces = " \t\n\f\r"
	switch top := n.top(); {
	case top.DataAtom == atom.Head:
		text = strings.TrimLeft(text, spaces)
		if text != "" {
			n.enterBody()
		}
	case top.is(grid):
		n.failIf(strings.TrimLeft(text, spaces) != "")
	}
	if text != "" {
		n.top().AppendChild(n.newNode(html.TextNode, text))
	}
}

func (n *nester) startTag(element *html.Node, selfClosing bool) {
	tag := element.DataAtom
	t := traitsOf[tag]
	isLateNoscript := n.headEnded && tag == atom.Noscript
	suitsHead := t.is(metadata) && !isLateNoscript || tag == atom.Html || tag == atom.Head
	if n.inHead() && !suitsHead {
		n.enterBody()
	}
	switch {
	case n.inSVG(), tag == atom.Svg && !n.top().is(grid):
		n.startInSVG(element, selfClosing)
	case t.is(tablePart):
		n.prepareTable(tag)
		n.push(element, t)
	case t.is(rare), n.top().is(grid):
		n.failed = true
	case tag == atom.Html:
		n.addAttributes(n.open[0].Node, element)
	case tag == atom.Body:
		n.addAttributes(n.open[1].Node, element)
	case tag != atom.Head:
		n.prepareFor(tag, t)
		n.push(element, t)
	}
}

func (n *nester) addAttributes(to, from *html.Node) {
	n.failIf(n.search(atom.Template, 0) >= 0)
	for _, attribute := range from.Attr {
		if !hasAttribute(to.Attr, attribute.Key) {
			to.Attr = append(to.Attr, attribute)
		}
	}
}

// prepareFor ends the elements that a start tag ends.
func (n *nester) prepareFor(tag atom.Atom, t traits) {
	n.failIf(t.is(unique) && n.search(tag, 0) >= 0)
	switch tag {
	case atom.A:
		n.endFormatting(tag)
	case atom.Li:
		n.closeItem(atom.Li, atom.Li)
	case atom.Dt, atom.Dd:
		n.closeItem(atom.Dt, atom.Dd)
	case atom.Option:
		if n.top().DataAtom == atom.Option {
			n.close(len(n.open) - 1)
		}
		n.failIf(n.top().is(optionalEnd) && n.top().DataAtom != atom.Optgroup)
	case atom.Optgroup, atom.Rb, atom.Rp, atom.Rt, atom.Rtc:
		n.failIf(n.top().is(optionalEnd))
	case atom.Input, atom.Hr:
		n.failIf(n.search(atom.Select, boundary) >= 0)
	case atom.Table:
		n.failIf(n.openParagraph() >= 0) // The doctype decides.
	}
	if t.is(block) {
		n.close(n.openParagraph())
	}
	if t.is(heading) && n.top().is(heading) {
		n.close(len(n.open) - 1)
	}
}

func (n *nester) closeItem(tag, sibling atom.Atom) {
	for i, element := range slices.Backward(n.open) {
		switch element.DataAtom {
		case tag, sibling:
			n.close(i)
			return
		case atom.Address, atom.Div, atom.P:
		default:
			if element.is(special) {
				return
			}
		}
	}
}

// prepareTable makes the right parent for a part of a table the innermost open element.
func (n *nester) prepareTable(tag atom.Atom) {
	depth := n.search(atom.Table, 0) + 1
	if depth == 0 || n.search(atom.Template, 0) >= depth || n.search(atom.Caption, 0) >= depth {
		n.failed = true
		return
	}
	var parents []atom.Atom
	switch tag {
	case atom.Col:
		parents = []atom.Atom{atom.Colgroup}
	case atom.Tr:
		parents = []atom.Atom{atom.Tbody}
	case atom.Td, atom.Th:
		parents = []atom.Atom{atom.Tbody, atom.Tr}
	}
	for _, parent := range parents {
		if depth == len(n.open) || (n.open[depth].DataAtom == atom.Colgroup) != (parent == atom.Colgroup) {
			n.closeInTable(depth)
			n.imply(parent)
		}
		depth++
	}
	n.closeInTable(depth)
}

// closeInTable is like close, but a cell's formatting ends with the cell.
func (n *nester) closeInTable(i int) {
	n.failIf(slices.ContainsFunc(n.open[i:], func(e openElement) bool { return e.DataAtom == atom.Form || e.DataAtom == atom.Template }))
	n.open = n.open[:i]
}

func (n *nester) startInSVG(element *html.Node, selfClosing bool) {
	switch element.DataAtom {
	case 0, atom.Svg, atom.Title, atom.Desc, atom.Style, atom.Image:
	default:
		n.failed = true // It may be HTML, which ends the picture.
	}
	n.failIf(n.top().DataAtom == atom.Title || n.top().DataAtom == atom.Desc)
	element.Namespace = "svg"
	n.push(element, 0)
	if selfClosing {
		n.close(len(n.open) - 1)
	}
}

func (n *nester) endTag(tag atom.Atom, name string) {
	t := traitsOf[tag]
	switch top := n.top(); {
	case tag == atom.Head && !n.inSVG() && !top.is(grid):
		n.headEnded = n.headEnded || n.inHead()
	case tag == atom.Body, tag == atom.Html, tag == atom.Br:
		n.failIf(tag == atom.Br || n.inSVG() || top.is(grid))
		if n.inHead() {
			n.enterBody()
		}
	case top.Data == name:
		n.close(len(n.open) - 1)
	case n.inHead():
	case n.inSVG(), t.is(rare):
		n.failed = true
	case t.is(tablePart), tag == atom.Table:
		n.endTablePart(tag)
	case top.is(grid), top.DataAtom == atom.Template:
		n.failed = true
	default:
		n.endInBody(tag, name, t)
	}
}

func (n *nester) endTablePart(tag atom.Atom) {
	i := n.search(tag, 0)
	n.failIf(i < 0 || i < n.search(atom.Table, 0))
	if !n.failed {
		n.closeInTable(i)
	}
}

// endInBody is for an end tag that is not the innermost element's.
func (n *nester) endInBody(tag atom.Atom, name string, t traits) {
	switch {
	case tag == atom.P && n.openParagraph() < 0:
		n.imply(atom.P)
		n.close(len(n.open) - 1)
	case t.is(heading):
		i := slices.IndexFunc(n.open, func(e openElement) bool { return e.is(heading) })
		n.failIf(i >= 0 && i < len(n.open)-1)
		n.close(i)
	case t.is(formatting):
		n.endFormatting(tag)
	case tag == atom.Form, tag == atom.Template:
		n.failIf(n.search(tag, 0) >= 0)
	case tag == atom.Li:
		if i := n.search(tag, boundary); i > n.search(atom.Ul, boundary) && i > n.search(atom.Ol, boundary) {
			n.close(i)
		}
	case t.is(block), tag == atom.Button, tag == atom.Select:
		n.close(n.search(tag, boundary))
	default:
		n.endInline(name)
	}
}

// endFormatting ends an element such as a link, if one is open. Each block that is open in it moves out, and takes a copy of it in.
func (n *nester) endFormatting(tag atom.Atom) {
	const maxBlocks = 7 // The standard gives up after that many.
	i := n.search(tag, 0)
	if i < 0 {
		return
	}
	ended, within := n.open[i], slices.Clone(n.open[i+1:])
	n.open = n.open[:i]
	n.failIf(len(within) > maxBlocks)
	for _, element := range within {
		n.failIf(element.is(formatting | boundary))
		if element.is(special) {
			twin := n.newElement(tag, ended.Data)
			twin.Attr = ended.Attr
			for element.FirstChild != nil {
				twin.AppendChild(detached(element.FirstChild))
			}
			element.AppendChild(twin)
			n.push(detached(element.Node), element.traits)
		}
	}
}

func detached(node *html.Node) *html.Node {
	node.Parent.RemoveChild(node)
	return node
}

func (n *nester) endInline(name string) {
	for i, element := range slices.Backward(n.open) {
		if element.Data == name {
			n.close(i)
		}
		if element.Data == name || element.is(special) {
			return
		}
	}
}
