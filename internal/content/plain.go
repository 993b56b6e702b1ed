package content

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// writePlain writes a tidy tree with a blank line between blocks, a line for each list item and row, and a tab between cells.
func writePlain(tree *html.Node) string {
	return joinChildren(tree, "\n\n", plainBlock)
}

func plainBlock(node *html.Node) string {
	switch node.DataAtom {
	case atom.Blockquote:
		return writePlain(node)
	case atom.Ul, atom.Ol:
		return plainList(node)
	case atom.Table:
		return joinChildren(node, "\n", plainRow)
	}
	return textOf(node)
}

func plainList(list *html.Node) string {
	return joinChildren(list, "\n", func(item *html.Node) string {
		marker := "- "
		if number := attr(item, "value"); number != "" {
			marker = number + ". "
		}
		return marker + indent(joinChildren(item, "\n", plainBlock), len(marker))
	})
}

func plainRow(row *html.Node) string {
	var cells []string
	for cell := range row.ChildNodes() {
		cells = append(cells, textOf(cell))
	}
	return strings.TrimRight(strings.Join(cells, "\t"), "\t")
}

func joinChildren(parent *html.Node, separator string, write func(*html.Node) string) string {
	var parts []string
	for child := range parent.ChildNodes() {
		if part := write(child); part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, separator)
}

// textOf returns the text of a block in a tidy tree.
func textOf(block *html.Node) string {
	var text strings.Builder
	for node := range block.Descendants() {
		switch {
		case node.Type == html.TextNode:
			text.WriteString(node.Data)
		case node.DataAtom == atom.Br:
			text.WriteByte('\n')
		}
	}
	return text.String()
}
