package content

import (
	"regexp"
	"slices"
	"strings"

	input "github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A stylesheet is what a page's own style elements say of which elements are shown, by ".class" and "#id".
// There is no cascade: a name has a style only if a plain rule hides it and no other may show it. Otherwise that is nil.
type stylesheet map[string]inlineStyle

var classOrID = regexp.MustCompile(`[.#][\w-]+`)

// add reads a style element.
func (s stylesheet) add(element *html.Node) {
	var (
		parser   = css.NewParser(input.NewInputString(element.FirstChild.Data), false)
		selector string
		style    inlineStyle
		// depth is 1 in a rule that holds on every screen.
		depth int
	)
	if media := attr(element, "media"); !slices.Contains([]string{"", "all", "screen"}, media) || element.Parent.DataAtom == atom.Noscript {
		depth++
	}
	for {
		switch kind, _, name := parser.Next(); kind {
		case css.ErrorGrammar:
			if !parser.HasParseError() {
				return
			}
		case css.BeginAtRuleGrammar:
			depth++
		case css.EndAtRuleGrammar:
			depth--
		case css.BeginRulesetGrammar:
			selector, style, depth = cssText(parser.Values()), style[:0], depth+1
		case css.DeclarationGrammar:
			style = append(style, parseStyle(string(name)+":"+cssText(parser.Values()))...)
		case css.EndRulesetGrammar:
			s.addRule(selector, style, depth == 1)
			selector, depth = "", depth-1
		}
	}
}

func cssText(tokens []css.Token) string {
	var text strings.Builder
	for _, token := range tokens {
		text.Write(token.Data)
	}
	return text.String()
}

func (s stylesheet) addRule(selectors string, style inlineStyle, holdsAlways bool) {
	hides := style.hides() || slices.ContainsFunc(style, style.disguises)
	if !hides && style.get("display", "visibility", "position", "height", "max-height") == "" {
		return
	}
	style = slices.Clone(style)
	for selector := range strings.SplitSeq(selectors, ",") {
		for _, name := range classOrID.FindAllString(selector, -1) {
			switch known, isKnown := s[name]; {
			case !hides:
				s[name] = nil
			case holdsAlways && name == strings.TrimSpace(selector) && (!isKnown || known != nil):
				s[name] = style
			}
		}
	}
}

// of returns the style that hides an element, or nil.
func (s stylesheet) of(b *box) (hiding inlineStyle) {
	if len(s) == 0 {
		return nil
	}
	hiding, isKnown := s["#"+b.id]
	for class := range strings.FieldsSeq(b.class) {
		if style, isNamed := s["."+class]; isNamed && (!isKnown || hiding != nil) {
			hiding, isKnown = style, true
		}
	}
	return hiding
}
