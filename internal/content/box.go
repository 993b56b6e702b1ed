package content

import (
	"iter"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A box is an element or a run of text that a reader could see. Boxes are ours to change; their nodes are not.
type box struct {
	node     *html.Node
	parent   *box
	children []*box
	// class and role are the attributes that most rules ask for.
	class, role string
	// words are the known words in the element's names.
	words []string
	tag   atom.Atom // zero for text and unknown elements
	// index is the element's own in a survey, and end is where the elements in this one end.
	index, end int32
	place      place
	// chosen says that --content matched the element.
	chosen bool
	// gone says that the element, or one around it, was emptied.
	gone bool
	// hidden says that the element is not shown when the page opens, and mute that it is hidden from screen readers.
	hidden, mute bool
	// isControlled says that a heading's button shows and hides the element.
	isControlled bool
	// link says that the element is a link, and inert that it leads nowhere.
	link, inert bool
	measures
}

func (b *box) isText() bool { return b.node.Type == html.TextNode }

func (b *box) attr(name string) string { return attr(b.node, name) }

func (b *box) has(name string) bool {
	return slices.ContainsFunc(b.node.Attr, func(a html.Attribute) bool { return a.Key == name })
}

func attr(node *html.Node, name string) string {
	for _, a := range node.Attr {
		if a.Key == name {
			return strings.TrimSpace(a.Val)
		}
	}
	return ""
}

// all yields the box and everything in it, in the page's order.
func (b *box) all() iter.Seq[*box] {
	return func(yield func(*box) bool) { b.visit(yield) }
}

func (b *box) visit(yield func(*box) bool) bool {
	if !yield(b) {
		return false
	}
	for _, child := range b.children {
		if !child.visit(yield) {
			return false
		}
	}
	return true
}

// join returns the runs of text in b, as the page spells them.
func (b *box) join(separator string) string {
	var runs []string
	for part := range b.all() {
		if part.isText() {
			runs = append(runs, part.node.Data)
		}
	}
	return strings.Join(runs, separator)
}

// outermost returns the boxes in b that match, and that lie in no other match.
func (b *box) outermost(matches func(*box) bool) (found []*box) {
	var search func(*box)
	search = func(parent *box) {
		for _, child := range parent.children {
			if matches(child) {
				found = append(found, child)
			} else {
				search(child)
			}
		}
	}
	search(b)
	return found
}

// prune empties the unwanted elements in b, and measures what is left.
func (b *box) prune(unwanted func(*box) bool) {
	for _, element := range b.outermost(func(c *box) bool { return !c.isText() && unwanted(c) }) {
		element.empty()
	}
	b.measure()
}

var (
	emptyBlock  = &html.Node{Type: html.ElementNode, DataAtom: atom.Div}
	emptyInline = &html.Node{Type: html.ElementNode, DataAtom: atom.Span}
)

// empty leaves an element in its place, so that the words on its two sides stay apart.
func (b *box) empty() {
	for part := range b.all() {
		part.gone = true
	}
	emptied := box{node: emptyInline, tag: atom.Span, parent: b.parent, gone: true}
	if isCell(b) {
		emptied.node, emptied.tag = b.node, b.tag
	} else if isBlock(b.tag) {
		emptied.node, emptied.tag = emptyBlock, atom.Div
	}
	b.changed()
	*b = emptied
}
