package content

import (
	"errors"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxBoxes bounds the memory that one page can take.
const maxBoxes = 500_000

var errTooLarge = errors.New("the page has more than 500,000 elements and runs of text: leave some out with --drop")

// A reader makes boxes of nodes.
type reader struct {
	*selection
	boxes int
	// fallbacks are the noscript elements, which are empty until they are needed.
	fallbacks []*box
}

func readPage(root *html.Node, selected *selection) (*box, error) {
	selected.search(root)
	r := &reader{selection: selected}
	page := r.read(root, nil)
	page.measure()
	r.readFallbacks(page)
	if r.boxes > maxBoxes {
		return nil, errTooLarge
	}
	return page, nil
}

func (r *reader) read(node *html.Node, parent *box) *box {
	r.boxes++
	b := &box{node: node, tag: node.DataAtom, parent: parent, chosen: r.content[node], hidden: isHidden(node)}
	switch {
	case r.drop[node]:
		b.empty()
	case b.tag == atom.Noscript && parent != nil:
		r.fallbacks = append(r.fallbacks, b)
	default:
		r.readChildren(b, node)
	}
	return b
}

func (r *reader) readChildren(b *box, node *html.Node) {
	for child := range node.ChildNodes() {
		seen := child.Type == html.TextNode || child.Type == html.ElementNode && (!isUnseen(child) || r.content[child])
		if seen && r.boxes <= maxBoxes {
			b.children = append(b.children, r.read(child, b))
		}
	}
}

// readFallbacks fills each noscript element that says more than the rest of the page, as in a forum that is a script.
func (r *reader) readFallbacks(page *box) {
	for _, fallback := range r.fallbacks {
		source := fallback.node
		if raw := source.FirstChild; raw != nil && raw.Type == html.TextNode && raw.NextSibling == nil {
			if len(raw.Data) <= page.text && !fallback.chosen {
				continue
			}
			parsed, err := html.ParseWithOptions(strings.NewReader(raw.Data), html.ParseOptionEnableScripting(false))
			if err != nil {
				continue
			}
			source = parsed
			r.search(parsed)
		}
		r.readChildren(fallback, source)
		fallback.measure()
		if fallback.text <= page.text && !fallback.chosen {
			fallback.children = nil
		}
	}
	if len(r.fallbacks) > 0 {
		page.measure()
	}
}
