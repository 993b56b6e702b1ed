package content

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/marker"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// codeNewline stands for a line end in code until the converter has finished.
const codeNewline = string(marker.MarkerCodeBlockNewline)

var (
	// The converter does this to text, but not to a picture's description.
	angleBrackets = strings.NewReplacer("<", "&lt;", ">", "&gt;")
	// addressSigns could end an address, or the cell that it is in.
	addressSigns = strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29", "<", "%3C", ">", "%3E", `\`, "%5C", "|", "%7C", "`", "%60", `"`, "%22")
	quoteMarks   = strings.NewReplacer("\n", "\n> ", codeNewline, codeNewline+"> ")
	entity       = regexp.MustCompile(`^&#?\w{1,32};`)
)

// writeMarkdown uses up a tidy tree. Escaping and tables are ours, because the converter's can take quadratic time.
func writeMarkdown(tree *html.Node) (string, error) {
	escapeTree(tree)
	// A converter takes a lock for each node, so pages do not share one.
	convert := converter.NewConverter(
		converter.WithEscapeMode(converter.EscapeModeDisabled),
		converter.WithPlugins(
			base.NewBasePlugin(),
			commonmark.NewCommonmarkPlugin(commonmark.WithListEndComment(false)),
			strikethrough.NewStrikethroughPlugin()))
	convert.Register.RendererFor("table", converter.TagTypeBlock, renderTable, converter.PriorityEarly)
	convert.Register.RendererFor("blockquote", converter.TagTypeBlock, renderQuote, converter.PriorityEarly)
	convert.Register.RendererFor("a", converter.TagTypeInline, renderLink, converter.PriorityEarly)
	convert.Register.RendererFor("img", converter.TagTypeInline, renderPicture, converter.PriorityEarly)
	text, err := convert.ConvertNode(tree)
	if err != nil {
		return "", fmt.Errorf("the page could not be written as Markdown: %w", err)
	}
	return string(text), nil
}

func escapeTree(parent *html.Node) {
	startsLine := true
	for node := range parent.ChildNodes() {
		switch {
		case node.Type == html.TextNode:
			node.Data = escape(node.Data, startsLine && parent.DataAtom == atom.P)
			// Before a link, this sign would make a picture of it.
			if node.NextSibling != nil && node.NextSibling.DataAtom == atom.A && strings.HasSuffix(node.Data, "!") {
				node.Data = strings.TrimSuffix(node.Data, "!") + `\!`
			}
		case node.DataAtom != atom.Pre && node.DataAtom != atom.Code:
			escapeTree(node)
		}
		startsLine = node.DataAtom == atom.Br
	}
}

// escape makes text mean itself in Markdown, except for its angle brackets.
func escape(text string, startsLine bool) string {
	var escaped strings.Builder
	afterNumber := len(text) - len(strings.TrimLeft(text, "0123456789"))
	for i := range len(text) {
		before, c, after := text[:i], text[i], text[i+1:]
		special := false
		switch c {
		case '\\', '`', '*', '[', ']', '~':
			special = true
		case '_':
			last, _ := utf8.DecodeLastRuneInString(before)
			next, _ := utf8.DecodeRuneInString(after)
			special = !isWordy(last) || !isWordy(next)
		case '&':
			special = entity.MatchString(text[i:])
		case '#':
			special = startsLine && i == 0 || after == ""
		case '-', '+', '=', '|', ':':
			special = startsLine && i == 0
		case '.', ')':
			special = startsLine && i > 0 && i == afterNumber && (after == "" || after[0] == ' ')
		}
		if special {
			escaped.WriteByte('\\')
		}
		escaped.WriteByte(c)
	}
	return escaped.String()
}

// renderLink keeps the address as it is, where the converter would respell its query.
func renderLink(ctx converter.Context, w converter.Writer, link *html.Node) converter.RenderStatus {
	_ = w.WriteByte('[')
	ctx.RenderChildNodes(ctx, w, link)
	fmt.Fprintf(w, "](%s)", addressSigns.Replace(attr(link, "href")))
	return converter.RenderSuccess
}

func renderPicture(_ converter.Context, w converter.Writer, img *html.Node) converter.RenderStatus {
	fmt.Fprintf(w, "![%s](%s)", angleBrackets.Replace(escape(attr(img, "alt"), false)), addressSigns.Replace(attr(img, "src")))
	return converter.RenderSuccess
}

// renderQuote also marks the lines of a code block, which the converter would let out of the quote and of their fence.
func renderQuote(ctx converter.Context, w converter.Writer, quote *html.Node) converter.RenderStatus {
	var blocks []string
	for block := range quote.ChildNodes() {
		var text bytes.Buffer
		ctx.RenderNodes(ctx, &text, block)
		blocks = append(blocks, strings.TrimSpace(text.String()))
	}
	fmt.Fprint(w, "\n\n> ", quoteMarks.Replace(strings.Join(blocks, "\n\n")), "\n\n")
	return converter.RenderSuccess
}

// renderTable pads only the header, since Markdown lets the other rows end early.
func renderTable(ctx converter.Context, w converter.Writer, table *html.Node) converter.RenderStatus {
	width := 0
	for row := range table.ChildNodes() {
		width = max(width, countChildren(row))
	}
	fmt.Fprint(w, "\n\n")
	for row := range table.ChildNodes() {
		for cell := range row.ChildNodes() {
			var text bytes.Buffer
			ctx.RenderChildNodes(ctx, &text, cell)
			fmt.Fprintf(w, "| %s ", bytes.ReplaceAll(text.Bytes(), []byte("|"), []byte(`\|`)))
		}
		if row == table.FirstChild {
			fmt.Fprint(w, strings.Repeat("|  ", width-countChildren(row)), "|\n", strings.Repeat("|---", width))
		}
		fmt.Fprint(w, "|\n")
	}
	fmt.Fprint(w, "\n")
	return converter.RenderSuccess
}

func countChildren(node *html.Node) (n int) {
	for range node.ChildNodes() {
		n++
	}
	return n
}
