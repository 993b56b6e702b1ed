package content

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxStreamDepth keeps a chain of parts from making a tree of any depth.
const maxStreamDepth = 256

// streamedParts are what React sends late, by their ids: <div hidden id="S:1"> at the end of the body,
// which a script moves to <template id="B:1"> or <template id="P:1">.
type streamedParts struct {
	waiting map[string]*html.Node
	moved   map[*html.Node]bool
}

// take returns the part that belongs in a template's place, or nil. Each part is taken once.
func (s *streamedParts) take(template *html.Node) *html.Node {
	kind, id, _ := strings.Cut(attr(template, "id"), ":")
	if kind != "B" && kind != "P" {
		return nil
	}
	if s.waiting == nil {
		s.collect(template)
	}
	part := s.waiting[id]
	if part != nil {
		delete(s.waiting, id)
		s.moved[part] = true
	}
	return part
}

// collect finds the parts that follow the first template.
func (s *streamedParts) collect(template *html.Node) {
	s.waiting, s.moved = map[string]*html.Node{}, map[*html.Node]bool{}
	top := template
	for top.Parent != nil && top.Parent.DataAtom != atom.Body {
		top = top.Parent
	}
	for node := top.NextSibling; node != nil; node = node.NextSibling {
		if id, ok := strings.CutPrefix(attr(node, "id"), "S:"); ok {
			s.waiting[id] = node
		}
	}
}
