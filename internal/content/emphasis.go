package content

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// In CommonMark, a delimiter with punctuation on its inner side and a letter on its outer side is only text: a**"b"**c.
// fitEmphasis moves such punctuation out, and freeDelimiters mends what cannot be moved.

func delimiterOf(node *html.Node) string {
	switch node.DataAtom {
	case atom.Strong:
		return "**"
	case atom.Em:
		return "*"
	case atom.Del:
		return "~~"
	}
	return ""
}

// isPunctuation includes symbols, as CommonMark has since version 0.31.
func isPunctuation(r rune) bool { return unicode.IsPunct(r) || unicode.IsSymbol(r) }

// endsWord is true of what every version of CommonMark takes for a space or for punctuation.
func endsWord(r rune) bool {
	return r == ' ' || r == '\n' || unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r)
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

func isTextNode(node *html.Node) bool { return node != nil && node.Type == html.TextNode }

// fitEmphasis prefers a"**b**"c to a**"b"**c, and [**a**](b) to **[a](b)**.
func fitEmphasis(parent *html.Node) {
	for node := range parent.ChildNodes() {
		// A strike keeps its punctuation, which may be the sign of a price.
		if node.DataAtom == atom.Strong || node.DataAtom == atom.Em {
			moveOutPunctuation(node)
		}
		if inner := node.FirstChild; delimiterOf(node) != "" && inner == node.LastChild && inner.DataAtom == atom.A {
			node.DataAtom, inner.DataAtom = inner.DataAtom, node.DataAtom
			node.Attr, inner.Attr = inner.Attr, nil
		}
		fitEmphasis(node)
	}
}

func moveOutPunctuation(emphasis *html.Node) {
	isMovable := func(r rune) bool { return r == ' ' || isPunctuation(r) }
	outer, inner := emphasis.PrevSibling, emphasis.FirstChild
	if isTextNode(outer) && isTextNode(inner) && !endsWord(lastRune(outer.Data)) {
		text, rest := inner.Data, strings.TrimLeftFunc(inner.Data, isMovable)
		if shorten(inner, rest) {
			outer.Data += strings.TrimSuffix(text, rest)
		}
	}
	outer, inner = emphasis.NextSibling, emphasis.LastChild
	if isTextNode(outer) && isTextNode(inner) && !endsWord(firstRune(outer.Data)) {
		text, rest := inner.Data, strings.TrimRightFunc(inner.Data, isMovable)
		if shorten(inner, rest) {
			outer.Data = strings.TrimPrefix(text, rest) + outer.Data
		}
	}
}

// shorten cuts a text down to rest, unless that would leave its parent empty.
func shorten(text *html.Node, rest string) bool {
	switch {
	case rest != "":
		text.Data = rest
	case text.PrevSibling == nil && text.NextSibling == nil:
		return false
	default:
		text.Parent.RemoveChild(text)
	}
	return true
}

// freeDelimiters spells the letter beside spans[i] as a character reference, where that letter would disable a delimiter.
func freeDelimiters(spans []string, i, delimiterLength int) {
	inner := spans[i][delimiterLength : len(spans[i])-delimiterLength]
	if i > 0 && isPunctuation(firstRune(inner)) && !endsWord(lastRune(spans[i-1])) {
		letter, size := utf8.DecodeLastRuneInString(spans[i-1])
		rest := spans[i-1][:len(spans[i-1])-size]
		// An underscore that was within a word is now at its edge.
		if word, ok := strings.CutSuffix(rest, "_"); ok && isAlphanumeric(lastRune(word)) {
			rest = word + `\_`
		}
		spans[i-1] = fmt.Sprintf("%s&#%d;", rest, letter)
	}
	if i+1 < len(spans) && isPunctuation(lastRune(inner)) && !endsWord(firstRune(spans[i+1])) {
		letter, size := utf8.DecodeRuneInString(spans[i+1])
		rest := spans[i+1][size:]
		if strings.HasPrefix(rest, "_") {
			rest = `\` + rest
		}
		spans[i+1] = fmt.Sprintf("&#%d;%s", letter, rest)
	}
}
