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
	// These are the attributes that most rules ask for.
	class, id, role, itemprop string
	// words are the known words in the element's names.
	words []string
	tag   atom.Atom // zero for text and unknown elements
	// index is the element's position in a survey, and end is the position after its last descendant.
	index, end int32
	place      place
	// hiddenByClass is known once the element has been surveyed.
	hiddenByClass bool
	// selected says that a content selector matched the element.
	selected bool
	// removed says that the element, or one around it, was removed.
	removed bool
	// link says that the element is a link, and deadLink that only a script could make it lead anywhere.
	link, deadLink bool
	// headline says that it is a link with a long text, to another page of the site.
	headline bool
	appearance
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

// rawText returns the text in b, as the page spells it.
func (b *box) rawText() string {
	var runs []string
	for part := range b.all() {
		if part.isText() {
			runs = append(runs, part.node.Data)
		}
	}
	return strings.Join(runs, "")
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

// contains reports whether other is b or lies in it. Both must have been surveyed.
func (b *box) contains(other *box) bool {
	return other != nil && b.index <= other.index && other.index < b.end
}

func (b *box) siblingsBefore() []*box { return b.parent.children[:slices.Index(b.parent.children, b)] }

func (b *box) siblingsAfter() []*box { return b.parent.children[slices.Index(b.parent.children, b)+1:] }

func (b *box) firstClass() string {
	first, _, _ := strings.Cut(strings.TrimSpace(b.class), " ")
	return first
}

// hasChild reports whether one of b's children matches.
func (b *box) hasChild(matches func(*box) bool) bool { return slices.ContainsFunc(b.children, matches) }

// find returns the first box that matches, b included, or nil.
func (b *box) find(matches func(*box) bool) *box {
	for part := range b.all() {
		if matches(part) {
			return part
		}
	}
	return nil
}

// closest returns the nearest box that matches, from b upwards, or nil.
func (b *box) closest(matches func(*box) bool) *box {
	for b != nil && !matches(b) {
		b = b.parent
	}
	return b
}

// keepOnly removes everything in b that neither lies in one of the parts nor holds one.
func (b *box) keepOnly(parts ...*box) {
	isPart := map[*box]bool{} // False for what holds a part.
	for _, part := range parts {
		for holder := part.parent; holder != nil && !isPart[holder]; holder = holder.parent {
			isPart[holder] = false
		}
		isPart[part] = true
	}
	var sweep func(*box)
	sweep = func(holder *box) {
		for _, child := range holder.children {
			if whole, known := isPart[child]; !known {
				child.remove()
			} else if !whole {
				sweep(child)
			}
		}
	}
	if !isPart[b] {
		sweep(b)
	}
	b.measure()
}

// prune removes the unwanted elements in b, and measures what is left.
func (b *box) prune(unwanted func(*box) bool) {
	for _, element := range b.outermost(func(c *box) bool { return !c.isText() && unwanted(c) }) {
		element.remove()
	}
	b.measure()
}

var (
	emptyBlock  = &html.Node{Type: html.ElementNode, DataAtom: atom.Div}
	emptyInline = &html.Node{Type: html.ElementNode, DataAtom: atom.Span}
)

// remove leaves an empty element in its place, so that the words on its two sides stay apart.
func (b *box) remove() {
	b.visit(func(part *box) bool {
		part.removed = true
		return true
	})
	emptied := box{node: emptyInline, tag: atom.Span, parent: b.parent, index: b.index, end: b.end, removed: true}
	if isCell(b) {
		emptied.node, emptied.tag = b.node, b.tag
	} else if isBlock(b.tag) {
		emptied.node, emptied.tag = emptyBlock, atom.Div
	}
	b.changed()
	*b = emptied
}
