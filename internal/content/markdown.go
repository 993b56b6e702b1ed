package content

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// addressSigns could end an address, or the cell that it is in.
var addressSigns = strings.NewReplacer(
	" ", "%20", "(", "%28", ")", "%29", "<", "%3C", ">", "%3E", `\`, "%5C", "|", "%7C", "`", "%60", `"`, "%22")

// writeMarkdown writes a tidy tree as CommonMark, with GitHub's tables, strikes and ticked boxes. It uses up the tree.
func writeMarkdown(container *html.Node) string {
	var text strings.Builder
	var lists listMarkers
	for block := range container.ChildNodes() {
		if block.PrevSibling != nil {
			text.WriteString(gapBefore(block))
		}
		switch block.DataAtom {
		case atom.Ul, atom.Ol:
			lists.write(&text, block)
		case atom.Blockquote:
			text.WriteString("> " + strings.ReplaceAll(writeMarkdown(block), "\n", "\n> "))
		case atom.Pre:
			code := block.FirstChild.Data
			fence := backticksFor(code, 3)
			text.WriteString(fence + attr(block, "lang") + "\n" + code + "\n" + fence)
		case atom.Table:
			writeTable(&text, block)
		case atom.Hr:
			text.WriteString("* * *")
		case atom.P:
			text.WriteString(markdownLine(block))
		default:
			level := int(block.Data[1] - '0')
			text.WriteString(strings.Repeat("#", level) + " " + markdownLine(block))
		}
	}
	return text.String()
}

// gapBefore keeps a nested list close to its item's text, where Markdown allows that.
func gapBefore(block *html.Node) string {
	mayInterrupt := isList(block.DataAtom) && cmp.Or(attr(block.FirstChild, "value"), "1") == "1"
	if mayInterrupt && block.Parent.DataAtom == atom.Li && block.PrevSibling.DataAtom == atom.P {
		return "\n"
	}
	return "\n\n"
}

// writeTable pads only the header, since Markdown lets the other rows end early.
func writeTable(text *strings.Builder, table *html.Node) {
	width := 0
	for row := range table.ChildNodes() {
		width = max(width, countChildren(row))
	}
	for row := range table.ChildNodes() {
		for cell := range row.ChildNodes() {
			text.WriteString("| " + strings.ReplaceAll(markdownLine(cell), "|", `\|`) + " ")
		}
		if row == table.FirstChild {
			text.WriteString(strings.Repeat("|  ", width-countChildren(row)) + "|\n" + strings.Repeat("|---", width))
		}
		text.WriteString("|")
		if row.NextSibling != nil {
			text.WriteString("\n")
		}
	}
}

func countChildren(node *html.Node) (n int) {
	for range node.ChildNodes() {
		n++
	}
	return n
}

// markdownLine writes the line of a paragraph, a heading or a cell.
func markdownLine(block *html.Node) string {
	fitEmphasis(block)
	return markdownSpans(block)
}

func markdownSpans(parent *html.Node) string {
	var spans []string
	for node := range parent.ChildNodes() {
		spans = append(spans, markdownSpan(node))
	}
	i := 0
	for node := range parent.ChildNodes() {
		if delimiterOf(node) != "" {
			freeDelimiters(spans, i, len(delimiterOf(node)))
		}
		i++
	}
	return strings.Join(spans, "")
}

func markdownSpan(node *html.Node) string {
	switch node.DataAtom {
	case 0:
		startsLine := node.Parent.DataAtom == atom.P && (node.PrevSibling == nil || node.PrevSibling.DataAtom == atom.Br)
		text := escape(node.Data, startsLine)
		if next := node.NextSibling; next != nil && next.DataAtom == atom.A && strings.HasSuffix(text, "!") {
			// This sign would make a picture of the link.
			return strings.TrimSuffix(text, "!") + `\!`
		}
		return text
	case atom.Br:
		return "  \n"
	case atom.Code:
		return codeSpan(textOf(node))
	case atom.A:
		return "[" + markdownSpans(node) + "](" + addressSigns.Replace(attr(node, "href")) + ")"
	case atom.Img:
		return "![" + escape(attr(node, "alt"), false) + "](" + addressSigns.Replace(attr(node, "src")) + ")"
	}
	return delimiterOf(node) + markdownSpans(node) + delimiterOf(node)
}

func codeSpan(code string) string {
	ticks := backticksFor(code, 1)
	if code[0] == '`' || code[len(code)-1] == '`' {
		code = " " + code + " "
	}
	return ticks + code + ticks
}

// backticksFor returns a run of backticks that is longer than any in the code.
func backticksFor(code string, least int) string {
	run := 0
	for i := range len(code) {
		if run++; code[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
