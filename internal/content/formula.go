package content

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/atom"
)

// notations say how MathML's elements are written on one line: the signs stand before, between and after their parts.
var notations = map[string][]string{
	"mfrac": {"", "/", ""}, "msqrt": {"√", ""}, "mroot": {"", "^(1/", ")"},
	"msup": {"", "^", ""}, "msub": {"", "_", ""}, "msubsup": {"", "_", "^", ""},
	"mover": {"", "^", ""}, "munder": {"", "_", ""}, "munderover": {"", "_", "^", ""},
}

// maxFormulaDepth bounds the work of a formula, whose text is copied at each level.
const maxFormulaDepth = 16

// addFormula writes MathML as its source, if it has one, and otherwise as its symbols.
func (t *builder) addFormula(b *box) {
	source := b.attr("alttext")
	for _, note := range b.outermost(func(c *box) bool { return c.tag == atom.Annotation || c.tag == atom.Math }) {
		if note.attr("encoding") == "application/x-tex" {
			source = note.join("")
		}
	}
	if source == "" {
		source = symbolsOf(b, 0)
	}
	t.addStyled(&box{node: emptyInline, children: []*box{{node: textNode(strings.TrimSpace(source))}}}, style{tag: atom.Code})
}

func symbolsOf(b *box, depth int) string {
	if b.isText() || depth == maxFormulaDepth {
		return strings.TrimSpace(b.join(" "))
	}
	var parts []string
	for _, child := range b.children {
		if part := symbolsOf(child, depth+1); part != "" {
			parts = append(parts, part)
		}
	}
	signs := notations[b.node.Data]
	if len(signs) == 2 {
		parts = []string{strings.Join(parts, " ")}
	}
	if len(signs) != len(parts)+1 {
		return strings.Join(parts, " ")
	}
	symbols := signs[0]
	for i, part := range parts {
		if utf8.RuneCountInString(part) > 1 && strings.ContainsAny(part, " /^_√") {
			part = "(" + part + ")"
		}
		symbols += part + signs[i+1]
	}
	return symbols
}
