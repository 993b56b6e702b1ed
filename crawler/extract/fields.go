package extract

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/mannerbot/mannerbot/internal/content"
)

// maxListBytes ends a list, because nested matches repeat each other's text.
const maxListBytes = 1 << 20

var (
	// A pair in the config arrives as "name: value".
	fieldSyntax     = regexp.MustCompile(`(?s)^\s*([\pL\pN_][\pL\pN_-]*)(\[\])?\s*(?:=|: )(.*)$`)
	attributeSuffix = regexp.MustCompile(`(?s)^(|.*[^\\])@([\pL_][\pL\pN_:.-]*)\s*$`)
	// A browser shows nothing in a template, unless that is a shadow root.
	inTemplate = cascadia.MustCompile("template:not([shadowrootmode]) *")
)

// A field is one NAME=SELECTOR.
type field struct {
	name string
	list bool
	// selector is nil for the row itself.
	selector cascadia.Selector
	// attribute is empty for an element's text.
	attribute string
}

type fields []field

func parseFields(definitions []string, inRows bool) (e fields, err error) {
	for _, definition := range definitions {
		parts := fieldSyntax.FindStringSubmatch(definition)
		if parts == nil {
			return nil, fmt.Errorf("the field %q is not NAME=SELECTOR: write it like price=.price or image=img@src", definition)
		}
		f, selector := field{name: parts[1], list: parts[2] != ""}, parts[3]
		if parts := attributeSuffix.FindStringSubmatch(selector); parts != nil {
			selector, f.attribute = parts[1], parts[2]
		}
		if !inRows || strings.TrimSpace(selector) != "" {
			f.selector, err = cascadia.Compile(selector)
		}
		if err != nil {
			return nil, fmt.Errorf("the field %s needs a CSS selector, such as h1 or a.next@href, and %q is none: %w",
				f.name, parts[3], err)
		}
		if slices.Contains(e.names(), f.name) {
			return nil, fmt.Errorf("the field %s is named twice: choose another name, or join the selectors with a comma", f.name)
		}
		e = append(e, f)
	}
	return e, nil
}

func (e fields) names() (names []string) {
	for _, f := range e {
		names = append(names, f.name)
	}
	return names
}

// within returns the fields that have a value in a page or a row, how many bytes they take, and whether a list was cut.
func (e fields) within(scope *html.Node) (found map[string]any, size int, isCut bool) {
	found = map[string]any{}
	for _, f := range e {
		var values []string
		listSize := 0
		for _, match := range f.matches(scope) {
			if listSize > maxListBytes {
				isCut = true
				break
			}
			if value, ok := f.value(match); ok {
				values, listSize = append(values, value), listSize+len(value)
				if !f.list {
					break
				}
			}
		}
		if values != nil && f.list {
			found[f.name] = values
		} else if values != nil {
			found[f.name] = values[0]
		}
		size += len(f.name) + listSize
	}
	return found, size, isCut
}

// matches takes a row itself only if nothing within it matches.
func (f field) matches(scope *html.Node) []*html.Node {
	if f.selector == nil {
		return []*html.Node{scope}
	}
	matches := shownMatches(scope, f.selector)
	if len(matches) == 0 && scope.Type == html.ElementNode && f.selector.Match(scope) {
		return []*html.Node{scope}
	}
	return matches
}

func shownMatches(scope *html.Node, selector cascadia.Selector) []*html.Node {
	return slices.DeleteFunc(cascadia.QueryAll(scope, selector), inTemplate.Match)
}

func (f field) value(match *html.Node) (string, bool) {
	if f.attribute == "" {
		return content.VisibleText(match), true
	}
	for _, attribute := range match.Attr {
		if strings.EqualFold(attribute.Key, f.attribute) {
			return strings.TrimSpace(attribute.Val), true
		}
	}
	return "", false
}
