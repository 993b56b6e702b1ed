package content

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A style is a link, emphasis, a strike or code.
type style struct {
	tag  atom.Atom
	href string
	// source is the element that asked for the style.
	source *box
}

// A gap is what is owed between the last word and the next. A wider gap replaces a narrower one.
type gap int

const (
	noGap gap = iota
	// gapIfNewWord is a space, unless the next text goes on with the same word.
	gapIfNewWord
	spaceGap
	breakGap
)

// A line is the block that the builder is filling with words. It never starts or ends with a gap.
type line struct {
	// styles apply to the next word, outermost first. No tag is there twice.
	styles []style
	// open is the block, then an element for each style of the last word.
	open []*html.Node
	// written are the styles of the last word.
	written []style
	// words go to the end of the last open element.
	words []byte
	last  rune
	gap   gap
	// keepsLines says that a line end in the text is a break.
	keepsLines bool
	// linkWritten says that the latest link has had a word.
	linkWritten bool
}

func (l *line) space() { l.gap = max(l.gap, spaceGap) }

// printable removes control characters, and those that only steer hyphenation.
func printable(text string) string {
	if isSurelyPrintable(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\t':
			return r
		case r == '\r', r == '\f', r == '\v', r == '\u0085':
			return ' '
		case unicode.IsControl(r), r == '\u00ad', r == '\ufeff':
			return -1
		}
		return r
	}, text)
}

// isSurelyPrintable knows the first bytes of all that printable changes.
func isSurelyPrintable(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' && c != '\n' && c != '\t' || c == 0x7f || c == "\u0085"[0] || c == "\ufeff"[0] {
			return false
		}
	}
	return utf8.ValidString(text)
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' }

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func (t *builder) addText(text string) {
	for text = printable(text); text != ""; {
		first, size := utf8.DecodeRuneInString(text)
		switch {
		case first == '\n' && t.keepsLines:
			t.addBreak()
		case isSpace(first):
			t.space()
		default:
			size = wordLength(text)
			t.prepare(first)
			t.words = append(t.words, text[:size]...)
			t.last, _ = utf8.DecodeLastRuneInString(text[:size])
		}
		text = text[size:]
	}
}

func wordLength(text string) int {
	for i, r := range text {
		if (r <= ' ' || r >= utf8.RuneSelf) && isSpace(r) {
			return i
		}
	}
	return len(text)
}

// prepare opens the block and the styles that the next character needs, and pays the gap before it.
func (t *builder) prepare(next rune) {
	if len(t.open) == 0 {
		t.open, t.gap = append(t.open, element(t.blockTag)), noGap
		t.place(t.open[0])
	}
	kept := 0
	for kept < len(t.styles) && kept+1 < len(t.open) && t.styles[kept].continues(t.written[kept], t.gap) {
		kept++
	}
	if t.gap == breakGap {
		kept = 0
	}
	if kept+1 < len(t.open) {
		t.flush()
		t.open = t.open[:kept+1]
	}
	switch {
	case t.gap == breakGap:
		t.append(element(atom.Br))
	case t.gap == spaceGap, t.gap == gapIfNewWord && startsNewWord(t.last, next):
		t.words = append(t.words, ' ')
	}
	for _, s := range t.styles[kept:] {
		node := element(s.tag)
		if s.href != "" {
			node.Attr = []html.Attribute{{Key: "href", Val: s.href}}
			t.links.spend(s.href)
		}
		t.append(node)
		t.open = append(t.open, node)
	}
	t.written, t.last, t.gap = t.styles, next, noGap
	t.linkWritten = t.linkWritten || next != picture
}

// continues is also true of two like elements that touch, whose marks would otherwise run together.
func (s style) continues(before style, between gap) bool {
	isAlike := s.tag == before.tag && s.href == before.href || isEmphasis(s) && isEmphasis(before)
	return s.source == before.source || between < spaceGap && isAlike
}

func (l *line) append(node *html.Node) {
	l.flush()
	l.open[len(l.open)-1].AppendChild(node)
}

func (l *line) flush() {
	if len(l.words) > 0 {
		l.open[len(l.open)-1].AppendChild(textNode(string(l.words)))
		l.words = l.words[:0]
	}
}

func (l *line) endLine() {
	l.flush()
	l.open, l.last = l.open[:0], 0
}

// separate keeps apart the words of two elements that touch, as a stylesheet would.
func (l *line) separate(before, after *box) {
	switch {
	case l.within(atom.Code), after.text == 0:
	case before.link && after.link && before.attr("href") != after.attr("href"):
		l.space()
	case before.text > 1 && after.text > 1:
		l.gap = max(l.gap, gapIfNewWord)
	}
}

// startsNewWord tells "Price|12" and "Red|Blue" from "Th|ree" and "$|12".
func startsNewWord(last, next rune) bool {
	switch {
	case unicode.IsDigit(last):
		return isAlphanumeric(next) || unicode.Is(unicode.Sc, next)
	case unicode.IsLetter(last), strings.ContainsRune("!?%):", last):
		return unicode.IsUpper(next) || unicode.IsDigit(next) || unicode.Is(unicode.Sc, next)
	}
	return false
}

func (l *line) within(tag atom.Atom) bool {
	return slices.ContainsFunc(l.styles, func(s style) bool { return s.tag == tag })
}
