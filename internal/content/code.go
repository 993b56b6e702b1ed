package content

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// languageReach is how many elements above a code block may name its language.
const languageReach = 8

var (
	// The ways in which highlighters name a language in a class, and a name that is safe after a fence.
	languageClass = regexp.MustCompile(
		`(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush: ?|sourceCode |hljs (?:language-)?)([\w+#.-]{1,32})`)
	languageName = regexp.MustCompile(`^[\w+#.-]{1,32}$`)
	gutterClass  = regexp.MustCompile(`(?i)line[-_]?n(?:o|um)|(?:^|\s)(?:gutter|lnt?|blob-num)(?:$|\s)`)
)

func (t *builder) addCode(b *box) {
	var code strings.Builder
	writeCode(&code, b)
	text := strings.TrimRight(strings.TrimLeft(code.String(), "\n"), " \t\n")
	if text == "" {
		return
	}
	block := element(atom.Pre)
	if language := languageOf(b); language != "" {
		block.Attr = []html.Attribute{{Key: "class", Val: "language-" + language}}
	}
	block.AppendChild(textNode(text))
	t.place(block)
}

func writeCode(code *strings.Builder, b *box) {
	afterBlock := false
	for i, child := range b.children {
		switch {
		case child.isText() && afterBlock:
			code.WriteString(printable(strings.TrimPrefix(child.node.Data, "\n")))
		case child.isText():
			code.WriteString(printable(child.node.Data))
		case child.tag == atom.Br:
			code.WriteByte('\n')
		case isBlock(child.tag) && !isCell(child):
			endCodeLine(code)
			writeCode(code, child)
			endCodeLine(code)
		case isCodeLine(child) && i+1 < len(b.children) && isCodeLine(b.children[i+1]):
			start := code.Len()
			writeCode(code, child)
			if !strings.HasSuffix(code.String()[start:], "\n") {
				code.WriteByte('\n')
			}
		default:
			writeCode(code, child)
		}
		afterBlock = isBlock(child.tag)
	}
}

// isCodeLine reports whether a highlighter marks an element as a line, which only its stylesheet may end.
func isCodeLine(b *box) bool {
	first, _, _ := strings.Cut(b.class, " ")
	return first == "line" || first == "code-line" || first == "token-line"
}

func endCodeLine(code *strings.Builder) {
	if !strings.HasSuffix(code.String(), "\n") {
		code.WriteByte('\n')
	}
}

// languageOf looks at a block's code element, at the block, and at the wrappers that hold little else.
func languageOf(block *box) string {
	b := block
	for _, child := range block.children {
		if child.tag == atom.Code {
			b = child
		}
	}
	for range languageReach {
		if b == nil || b.tag == atom.Body || b.text > block.text+sentence {
			break
		}
		for _, name := range []string{b.attr("data-lang"), b.attr("data-language")} {
			if languageName.MatchString(name) {
				return strings.ToLower(name)
			}
		}
		if match := languageClass.FindStringSubmatch(b.class); match != nil && !isNoLanguage(match[1]) {
			return strings.ToLower(match[1])
		}
		b = b.parent
	}
	// GitHub's Markdown writes it so. A name of two letters is more likely a human language.
	if name := block.attr("lang"); len(name) > 2 && languageName.MatchString(name) && !strings.Contains(name, "-") {
		return strings.ToLower(name)
	}
	return ""
}

func isNoLanguage(name string) bool {
	return name == "default" || name == "none" || name == "auto" || name == "wrap" || name == "wrapper"
}

// isGutter reports whether an element holds the line numbers of a code block.
func isGutter(b *box) bool {
	return b.text > 0 && b.digits == b.text && b.tag != atom.Code && gutterClass.MatchString(b.class)
}
