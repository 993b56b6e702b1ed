package content

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/marker"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// codeNewline stands for a line end in code until the converter has finished.
const codeNewline = string(marker.MarkerCodeBlockNewline)

var (
	// addressSigns could end an address, or the cell that it is in.
	addressSigns = strings.NewReplacer(
		" ", "%20", "(", "%28", ")", "%29", "<", "%3C", ">", "%3E", `\`, "%5C", "|", "%7C", "`", "%60", `"`, "%22")
	quoteMarks = strings.NewReplacer("\n", "\n> ", codeNewline, codeNewline+"> ")
)

// writeMarkdown uses up a tidy tree. Escaping and tables are ours, because the converter's can take quadratic time.
func writeMarkdown(tree *html.Node) (string, error) {
	escapeTree(tree)
	moveEmphasisIntoLinks(tree)
	// A converter takes a lock for each node, so pages do not share one.
	convert := converter.NewConverter(
		converter.WithEscapeMode(converter.EscapeModeDisabled),
		converter.WithPlugins(tidyBase{tree}, commonmark.NewCommonmarkPlugin(commonmark.WithListEndComment(false))))
	// The converter makes a dozen passes to tidy the node that it is given, so it is given an empty one.
	text, err := convert.ConvertNode(element(atom.Div))
	if err != nil {
		return "", fmt.Errorf("the page could not be written as Markdown: %w", err)
	}
	return string(text), nil
}

// moveEmphasisIntoLinks prefers [**a**](b) to **[a](b)**, whose stars mean nothing beside a letter.
func moveEmphasisIntoLinks(parent *html.Node) {
	for outer := parent.FirstChild; outer != nil; outer = outer.NextSibling {
		inner := outer.FirstChild
		if isEmphasis(style{tag: outer.DataAtom}) && inner == outer.LastChild && inner.DataAtom == atom.A {
			outer.DataAtom, inner.DataAtom = inner.DataAtom, outer.DataAtom
			outer.Data, inner.Data = inner.Data, outer.Data
			outer.Attr, inner.Attr = inner.Attr, nil
		}
		moveEmphasisIntoLinks(outer)
	}
}

// tidyBase replaces the converter's base plugin, whose cleaning a tidy tree does not need.
type tidyBase struct{ tree *html.Node }

func (tidyBase) Name() string { return "base" }

func (b tidyBase) Init(convert *converter.Converter) error {
	convert.Register.Renderer(b.render, converter.PriorityEarly)
	return nil
}

func (b tidyBase) render(ctx converter.Context, w converter.Writer, node *html.Node) converter.RenderStatus {
	if node.DataAtom == atom.Div {
		write(w, renderBlocks(ctx, b.tree))
	} else if !renderOwn(ctx, w, node) {
		return converter.RenderTryNext
	}
	return converter.RenderSuccess
}

// render asks the converter only for what is not ours, because it sorts its renderers again for each node.
func render(ctx converter.Context, w converter.Writer, node *html.Node) {
	if !renderOwn(ctx, w, node) {
		ctx.RenderNodes(ctx, w, node)
	}
}

func renderChildren(ctx converter.Context, w converter.Writer, parent *html.Node) {
	for child := range parent.ChildNodes() {
		render(ctx, w, child)
	}
}

// renderOwn writes a node, unless its syntax is the converter's: a heading, a list, emphasis, a break or code.
func renderOwn(ctx converter.Context, w converter.Writer, node *html.Node) bool {
	renderBetween := func(before string, after ...string) {
		write(w, before)
		renderChildren(ctx, w, node)
		write(w, after...)
	}
	switch node.DataAtom {
	case 0:
		write(w, node.Data)
	case atom.P:
		renderChildren(ctx, w, node)
	case atom.Li:
		write(w, renderBlocks(ctx, node))
	case atom.Blockquote:
		// The converter would let the lines of a code block out of the quote, and so out of their fence.
		write(w, "\n\n> ", quoteMarks.Replace(renderBlocks(ctx, node)), "\n\n")
	case atom.Table:
		renderTable(ctx, w, node)
	case atom.Del:
		renderBetween("~~", "~~")
	case atom.A:
		// The converter would respell the address's query.
		renderBetween("[", "](", addressSigns.Replace(attr(node, "href")), ")")
	case atom.Img:
		write(w, "![", escape(attr(node, "alt"), false), "](", addressSigns.Replace(attr(node, "src")), ")")
	default:
		return false
	}
	return true
}

// write cannot fail, since the converter writes to memory.
func write(w converter.Writer, parts ...string) {
	for _, part := range parts {
		_, _ = w.WriteString(part)
	}
}

func renderBlocks(ctx converter.Context, container *html.Node) string {
	var all strings.Builder
	var text bytes.Buffer
	for block := range container.ChildNodes() {
		text.Reset()
		render(ctx, &text, block)
		if all.Len() > 0 {
			all.WriteString(gapBefore(block))
		}
		all.Write(bytes.TrimSpace(text.Bytes()))
	}
	return all.String()
}

// gapBefore keeps a nested list close to its item's text, where Markdown allows that.
func gapBefore(block *html.Node) string {
	mayInterrupt := block.DataAtom == atom.Ul || block.DataAtom == atom.Ol && attr(block, "start") == "1"
	if mayInterrupt && block.Parent.DataAtom == atom.Li && block.PrevSibling.DataAtom == atom.P {
		return "\n"
	}
	return "\n\n"
}

// renderTable pads only the header, since Markdown lets the other rows end early.
func renderTable(ctx converter.Context, w converter.Writer, table *html.Node) {
	width := 0
	for row := range table.ChildNodes() {
		width = max(width, countChildren(row))
	}
	write(w, "\n\n")
	for row := range table.ChildNodes() {
		for cell := range row.ChildNodes() {
			var text bytes.Buffer
			renderChildren(ctx, &text, cell)
			write(w, "| ", strings.ReplaceAll(text.String(), "|", `\|`), " ")
		}
		if row == table.FirstChild {
			write(w, strings.Repeat("|  ", width-countChildren(row)), "|\n", strings.Repeat("|---", width))
		}
		write(w, "|\n")
	}
	write(w, "\n")
}

func countChildren(node *html.Node) (n int) {
	for range node.ChildNodes() {
		n++
	}
	return n
}
