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
	matcher cascadia.Selector
}

// NewSelectors compiles the CSS selectors of --content and --drop.
func NewSelectors(content, drop []string) (*Selectors, error) {
	kept, err := compile("--content", content)
	if err != nil {
		return nil, err
	}
	dropped, err := compile("--drop", drop)
	if err != nil {
		return nil, err
	}
	return &Selectors{kept, dropped}, nil
}

func compile(flag string, sources []string) (selectors []selector, err error) {
	for _, source := range sources {
		matcher, err := cascadia.Compile(source)
		if err != nil {
			return nil, fmt.Errorf("%s needs a CSS selector, such as main or div.post, and %q is none: %w", flag, source, err)
		}
		selectors = append(selectors, selector{source, matcher})
	}
	return selectors, nil
}

// A selection is what the selectors match on one page.
type selection struct {
	content, drop map[*html.Node]bool
	unmatched     []string
}

func (s *Selectors) match(root *html.Node) (found selection) {
	if s != nil {
		found.content = found.matchAll(s.content, root)
		found.drop = found.matchAll(s.drop, root)
	}
	return found
}

func (s *selection) matchAll(selectors []selector, root *html.Node) map[*html.Node]bool {
	nodes := map[*html.Node]bool{}
	for _, selector := range selectors {
		matches := selector.matcher.MatchAll(root)
		if len(matches) == 0 && !slices.Contains(s.unmatched, selector.source) {
			s.unmatched = append(s.unmatched, selector.source)
		}
		for _, node := range matches {
			nodes[node] = true
		}
	}
	return nodes
}
