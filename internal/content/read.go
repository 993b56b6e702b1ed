package content

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/mannerbot/mannerbot/internal/scan"
)

// maxBoxes bounds the memory that one page can take.
const maxBoxes = 1_000_000

var errTooLarge = errors.New("the page has more than a million elements and runs of text: drop some parts by a selector")

// A reader makes boxes of nodes.
type reader struct {
	*selection
	arena
	styles   stylesheet
	depth    int
	streamed streamedParts
	inCode   bool
	// fallbacks are the noscript elements, which are empty until they are needed.
	fallbacks []*box
	// room for the children of boxes is allocated for many at a time.
	room []*box
}

func (r *reader) readPage(root *html.Node) (*box, error) {
	r.search(root)
	page := r.read(root, nil)
	shown := page.text
	for _, fallback := range r.fallbacks {
		r.readFallback(fallback, shown)
	}
	if r.used > maxBoxes {
		return nil, errTooLarge
	}
	page.measure()
	return page, nil
}

func (r *reader) read(node *html.Node, parent *box) *box {
	b := r.newBox()
	b.node, b.tag, b.parent, b.selected = node, node.DataAtom, parent, r.content[node]
	b.readAttributes(r.styles)
	switch {
	case r.drop[node]:
		b.remove()
	case node.Type == html.ElementNode && !r.inCode && r.readFormula(b):
	case b.tag == atom.Noscript && parent != nil:
		r.fallbacks = append(r.fallbacks, b)
	case node.FirstChild != nil:
		inCode := r.inCode
		r.inCode = inCode || isCodeBlock(b)
		r.readChildren(b, node)
		r.inCode = inCode
	}
	b.measure()
	return b
}

// readFormula makes a math element with one run of text out of a formula, and reports whether b is one.
func (r *reader) readFormula(b *box) bool {
	if strings.Contains(b.class, "MathJax") && isCopyOfFormula(b.node) {
		b.remove()
		return true
	}
	source := formulaIn(b)
	if source == "" {
		return false
	}
	b.ariaHidden = false
	math := &box{node: mathElement, tag: atom.Math, parent: b}
	math.children = []*box{{node: textNode(source), parent: math}}
	if b.children = []*box{math}; b.tag == atom.Math {
		b.tag = atom.Span
	}
	return true
}

var mathElement, spaceNode = element(atom.Math), textNode(" ")

func (b *box) readAttributes(styles stylesheet) {
	var style string
	for _, a := range b.node.Attr {
		switch a.Key {
		case "class":
			b.class = a.Val[:min(len(a.Val), maxNames)]
		case "role":
			b.role = strings.ToLower(strings.TrimSpace(a.Val))
		case "href":
			b.link = b.tag == atom.A
			b.deadLink = a.Val == "#" || strings.HasPrefix(a.Val, "javascript:")
		case "hidden":
			b.hidden = b.hidden || a.Val != "until-found"
		case "aria-hidden":
			b.ariaHidden = strings.EqualFold(a.Val, "true")
		case "style":
			style = a.Val
		case "id":
			b.id = a.Val
		case "itemprop":
			b.itemprop = a.Val
		}
	}
	b.readUtilityClasses()
	if hiding := styles.of(b); hiding != nil || style != "" {
		b.readStyle(slices.Concat(hiding, parseStyle(style)))
	}
}

func (r *reader) readChildren(b *box, node *html.Node) {
	r.depth++
	n := min(countChildren(node), maxBoxes)
	if len(r.room) < n {
		r.room = make([]*box, max(n, min(r.used, batchSize)))
	}
	b.children, r.room = r.room[:0:n], r.room[n:]
	for child := node.FirstChild; child != nil && r.used <= maxBoxes; child = child.NextSibling {
		if r.matters(child) {
			if b.setsApart && !r.inCode && len(b.children) > 0 && !isBlock(child.DataAtom) {
				b.children = append(b.children, r.read(spaceNode, b))
			}
			b.children = append(b.children, r.read(child, b))
		} else if child.DataAtom == atom.Template && r.depth < maxStreamDepth {
			r.readStreamed(b, r.streamed.take(child))
		}
	}
	r.depth--
}

func (r *reader) readStreamed(parent *box, part *html.Node) {
	if part != nil {
		b := r.read(part, parent)
		b.hidden = false
		parent.children = append(parent.children, b)
	}
}

func (r *reader) matters(node *html.Node) bool {
	if node.Type == html.TextNode {
		return r.inCode || !isIndentation(node)
	}
	return node.Type == html.ElementNode && (!isUnseen(node) || isFormulaScript(node) || r.content[node]) && !r.streamed.moved[node]
}

// isIndentation reports whether text is only the space beside a block.
func isIndentation(text *html.Node) bool {
	before, after := cmp.Or(text.PrevSibling, text.Parent), cmp.Or(text.NextSibling, text.Parent)
	return (isBlock(before.DataAtom) || isBlock(after.DataAtom)) && strings.TrimSpace(text.Data) == ""
}

// readFallback fills a noscript element if it says more than the page shows, as in a forum that is a script.
func (r *reader) readFallback(fallback *box, shown int) {
	if fallback.selected {
		shown = 0
	}
	source := fallback.node
	if raw := source.FirstChild; raw != nil && raw.Type == html.TextNode && raw.NextSibling == nil {
		if len(raw.Data) <= shown {
			return
		}
		parsed, err := scan.Parse([]byte(raw.Data), html.ParseOptionEnableScripting(false))
		if err != nil {
			return
		}
		source = parsed
		r.search(parsed)
	}
	r.readChildren(fallback, source)
	fallback.changed()
	fallback.measure()
	if fallback.text <= shown {
		fallback.children = nil
		fallback.changed()
	}
}
