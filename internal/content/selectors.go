package content

import (
	"fmt"
	"slices"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// Selectors choose a page's content by hand. A nil *Selectors leaves the choice to [Extract].
type Selectors struct {
	content, drop []selector
}

type selector struct {
	source  string
	matcher cascadia.Matcher
}

// NewSelectors compiles the CSS selectors of what to keep, and of what to drop.
func NewSelectors(content, drop []string) (*Selectors, error) {
	kept, err := compile(content)
	if err != nil {
		return nil, err
	}
	dropped, err := compile(drop)
	if err != nil {
		return nil, err
	}
	return &Selectors{kept, dropped}, nil
}

func compile(sources []string) (selectors []selector, err error) {
	for _, source := range sources {
		matcher, err := cascadia.ParseGroup(source)
		if err != nil {
			return nil, fmt.Errorf("%q is not a CSS selector, such as main or div.post: %w", source, err)
		}
		selectors = append(selectors, selector{source, matcher})
	}
	return selectors, nil
}

// A selection is what the selectors match on one page.
type selection struct {
	selectors     Selectors
	content, drop map[*html.Node]bool
	// matched holds the sources of the selectors that matched.
	matched map[string]bool
}

func newSelection(selectors *Selectors) *selection {
	s := &selection{content: map[*html.Node]bool{}, drop: map[*html.Node]bool{}, matched: map[string]bool{}}
	if selectors != nil {
		s.selectors = *selectors
	}
	return s
}

// search adds the matches in a tree.
func (s *selection) search(root *html.Node) {
	s.mark(s.content, s.selectors.content, root)
	s.mark(s.drop, s.selectors.drop, root)
}

func (s *selection) mark(nodes map[*html.Node]bool, selectors []selector, root *html.Node) {
	for _, selector := range selectors {
		for node := range root.Descendants() {
			if node.Type == html.ElementNode && selector.matcher.Match(node) {
				nodes[node], s.matched[selector.source] = true, true
			}
		}
	}
}

func (s *selection) unmatched() (sources []string) {
	for _, selector := range slices.Concat(s.selectors.content, s.selectors.drop) {
		if !s.matched[selector.source] && !slices.Contains(sources, selector.source) {
			sources = append(sources, selector.source)
		}
	}
	return sources
}
