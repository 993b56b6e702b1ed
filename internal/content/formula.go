package content

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/text/unicode/norm"
)

// formulaIn returns the source of the formula that an element is, or "".
// Libraries put a formula into a page several times: as its source, as MathML and as a drawing.
func formulaIn(b *box) string {
	switch {
	case b.tag == atom.Script && isFormulaScript(b.node):
		return rawText(b.node)
	case b.tag == atom.Math, b.node.Data == "mjx-container":
		return sourceOf(b.node)
	}
	switch b.firstClass() {
	case "katex", "katex-display", "mwe-math-element", "MathJax", "MathJax_Display", "MathJax_SVG", "MathJax_CHTML", "mjx-chtml":
		return sourceOf(b.node)
	case "math", "arithmatex":
		// The page was saved before a script drew the formula.
		if text := b.node.FirstChild; isTextNode(text) && text.NextSibling == nil {
			return withoutDelimiters(strings.TrimSpace(text.Data))
		}
	}
	return ""
}

func isFormulaScript(node *html.Node) bool {
	return node.DataAtom == atom.Script && (scriptType(node) == "math/tex" || scriptType(node) == "math/asciimath")
}

// isCopyOfFormula reports whether an element is the preview or the drawing that MathJax 2 puts before a formula's script.
func isCopyOfFormula(node *html.Node) bool {
	for range 2 {
		if !strings.Contains(attr(node, "class"), "MathJax") {
			return false
		}
		if node = nextElement(node, false); node == nil || isFormulaScript(node) {
			return node != nil
		}
	}
	return false
}

func withoutDelimiters(tex string) string {
	for _, pair := range [][2]string{{`\(`, `\)`}, {`\[`, `\]`}, {"$$", "$$"}} {
		if rest, ok := strings.CutPrefix(tex, pair[0]); ok && strings.HasSuffix(rest, pair[1]) {
			return strings.TrimSuffix(rest, pair[1])
		}
	}
	return ""
}

// sourceOf prefers a formula's TeX to its MathML, and that to the characters that are drawn.
func sourceOf(formula *html.Node) string {
	math := formula
	var drawn []rune
	for node := range formula.Descendants() {
		switch {
		case node.DataAtom == atom.Annotation && attr(node, "encoding") == "application/x-tex":
			return rawText(node)
		case attr(node, "data-latex") != "":
			return attr(node, "data-latex")
		case node.DataAtom == atom.Math && math.DataAtom != atom.Math:
			math = node
		default:
			// MathJax 3 names each glyph by its code point.
			if code, err := strconv.ParseInt(cmp.Or(attr(node, "data-c"), glyphClass(node)), 16, 32); err == nil {
				drawn = append(drawn, rune(code))
			}
		}
	}
	if math.DataAtom == atom.Math {
		return cmp.Or(attr(math, "alttext"), symbolsOf(math, 0))
	}
	return cmp.Or(norm.NFKC.String(string(drawn)), rawText(formula))
}

func glyphClass(node *html.Node) string {
	first, _, _ := strings.Cut(attr(node, "class"), " ")
	if code, ok := strings.CutPrefix(first, "mjx-c"); ok && node.Data == "mjx-c" {
		return code
	}
	return ""
}

func rawText(node *html.Node) string { return strings.TrimSpace(textOf(node)) }

// notations say how MathML's elements are written on one line: the signs stand before, between and after their parts.
var notations = map[string][]string{
	"mfrac": {"", "/", ""}, "msqrt": {"√", ""}, "mroot": {"", "^(1/", ")"},
	"msup": {"", "^", ""}, "msub": {"", "_", ""}, "msubsup": {"", "_", "^", ""},
	"mover": {"", "^", ""}, "munder": {"", "_", ""}, "munderover": {"", "_", "^", ""},
}

// maxFormulaDepth bounds the work of a formula, whose text is copied at each level.
const maxFormulaDepth = 16

// symbolsOf writes MathML on one line.
func symbolsOf(node *html.Node, depth int) string {
	switch {
	case node.Type == html.TextNode:
		return strings.TrimSpace(node.Data)
	case node.DataAtom == atom.Annotation, node.DataAtom == atom.AnnotationXml, node.Data == "mphantom":
		return ""
	case depth == maxFormulaDepth:
		return rawText(node)
	}
	var parts []string
	for child := range node.ChildNodes() {
		if part := symbolsOf(child, depth+1); part != "" {
			parts = append(parts, part)
		}
	}
	signs := notations[node.Data]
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
