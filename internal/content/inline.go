package content

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// maxScript is the longest raised or lowered text that is an exponent or an index, and not small print.
const maxScript = 24

var (
	raisedDigits  = digitsAs("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
	loweredDigits = digitsAs("₀₁₂₃₄₅₆₇₈₉₊₋₋")
)

// standsApart has the roles that make a cell or an item of any element.
var standsApart = map[string]bool{"cell": true, "gridcell": true, "columnheader": true, "rowheader": true, "listitem": true, "tab": true}

var ordinalEndings = []string{"st", "nd", "rd", "th"}

const scriptDigits = "0123456789+-−"

func digitsAs(forms string) *strings.Replacer {
	var pairs []string
	for i, digit := range []rune(scriptDigits) {
		pairs = append(pairs, string(digit), string([]rune(forms)[i]))
	}
	return strings.NewReplacer(pairs...)
}

func (t *builder) addInline(b *box) {
	if isTaskBox(b) {
		t.addTaskBox(b)
		return
	}
	switch b.tag {
	case atom.Br:
		t.addBreak()
	case atom.Img:
		t.addPicture(b)
	case atom.A:
		t.addLink(b)
	case atom.B, atom.Strong:
		t.addStyled(b, style{tag: atom.Strong})
	case atom.I, atom.Em, atom.Var:
		t.addStyled(b, style{tag: atom.Em})
	case atom.S, atom.Del, atom.Strike:
		t.addStyled(b, style{tag: atom.Del})
	case atom.Code, atom.Kbd, atom.Samp, atom.Tt, atom.Math:
		t.addStyled(b, style{tag: atom.Code})
	case atom.Sup:
		t.addScript(b, "^", raisedDigits)
	case atom.Sub:
		t.addScript(b, "_", loweredDigits)
	case atom.Q:
		t.addBetween("“", b, "”")
	case atom.Rt:
		t.addBetween("(", b, ")")
	case atom.Noscript:
		if len(b.children) == 0 {
			t.addFallbackPicture(b)
		}
		t.addChildren(b)
	case atom.Svg:
		t.addBetween(" "+shortLine(b.attr("aria-label"), maxAlt)+" ", b, " ")
	case atom.Button, atom.Select, atom.Input, atom.Label:
		t.addBetween(" ", b, " ")
	default:
		if standsApart[b.role] {
			t.addBetween(" ", b, " ")
		} else {
			t.addChildren(b)
		}
	}
}

func (t *builder) addBetween(before string, b *box, after string) {
	t.addText(before)
	t.addChildren(b)
	t.addText(after)
}

// addBreak ends the line. A second break in a row ends the paragraph.
func (t *builder) addBreak() {
	switch {
	case t.flat:
		t.space()
	case t.gap == breakGap:
		t.endLine()
	default:
		t.gap = breakGap
	}
}

func (t *builder) addStyled(b *box, s style) {
	outer := t.styles
	t.addStyle(s, b)
	t.addChildren(b)
	t.styles = outer
}

// addStyle applies a style to the words that follow, as far as Markdown can combine it with those that apply already.
func (t *builder) addStyle(s style, source *box) {
	outer := t.styles
	s.source = source
	switch {
	case t.within(s.tag), t.within(atom.Code) && s.tag != atom.A:
	case t.within(atom.Code):
		// Code holds no markup, so a link goes around it.
		t.styles = slices.Insert(slices.Clone(outer), len(outer)-1, s)
	case s.tag == atom.Code:
		t.styles = append(slices.DeleteFunc(slices.Clone(outer), isEmphasis), s)
	case isEmphasis(s) && slices.ContainsFunc(outer, isEmphasis):
	default:
		t.styles = append(slices.Clip(outer), s)
	}
}

// isEmphasis is true of the styles that do not nest, since Markdown reads their stars in more than one way.
func isEmphasis(s style) bool { return s.tag == atom.Strong || s.tag == atom.Em }

func (t *builder) addLink(b *box) {
	reference := b.attr("href")
	// A heading's link into its own page is its permalink.
	if reference == "#" || strings.HasPrefix(reference, "#") && t.blockTag != atom.P && t.blockTag != atom.Td {
		reference = ""
	}
	if mask := b.attr("data-cfemail"); mask != "" && !strings.Contains(reference, "#") {
		reference += "#" + mask
	}
	if address := t.links.address(reference); address != "" {
		t.linkWritten = false
		t.addStyled(b, style{tag: atom.A, href: address})
	} else {
		t.addChildren(b)
	}
}

// addScript writes raised or lowered text so that it does not fuse with its base: 10³, H₂O, 2^(n).
func (t *builder) addScript(b *box, sign string, digits *strings.Replacer) {
	switch text := b.shortText(); {
	case b.text > maxScript, b.text > 0 && text == "":
		t.addBetween(" ", b, " ")
	case !strings.ContainsFunc(text, isAlphanumeric), text[0] == '[', slices.Contains(ordinalEndings, strings.ToLower(text)):
		t.addChildren(b)
	case b.links > 0:
		t.addBetween("[", b, "]")
	case strings.Trim(text, scriptDigits) == "":
		t.addText(digits.Replace(text))
	default:
		t.addBetween(sign+"(", b, ")")
	}
}
