package content

import (
	"cmp"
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
	code := codeWriter{isDiff: b.find(func(line *box) bool { return diffSign(line) != "" }) != nil}
	code.write(b)
	text := strings.TrimRight(strings.TrimLeft(code.String(), "\n"), " \t\n")
	if text == "" {
		return
	}
	block := element(atom.Pre)
	if language := languageOf(b); language != "" {
		block.Attr = []html.Attribute{{Key: "lang", Val: language}}
	}
	block.AppendChild(textNode(text))
	t.place(block)
}

// A codeWriter collects the text of a code block.
type codeWriter struct {
	strings.Builder
	// isDiff says that a highlighter marks some lines as added or removed, and that every line starts with a sign or a space.
	isDiff bool
	// sign goes before the next text.
	sign string
}

func (w *codeWriter) write(b *box) {
	afterBlock := false
	for i, child := range b.children {
		switch {
		case child.isText() && afterBlock:
			w.writeText(strings.TrimPrefix(child.node.Data, "\n"))
		case child.isText():
			w.writeText(child.node.Data)
		case child.tag == atom.Br:
			w.WriteByte('\n')
		case isBlock(child.tag) && !isCell(child):
			w.endLine(0)
			w.writeLine(child)
			w.endLine(0)
		case isCodeLine(child) && i+1 < len(b.children) && isCodeLine(b.children[i+1]):
			start := w.Len()
			w.writeLine(child)
			w.endLine(start)
		default:
			w.writeLine(child)
		}
		afterBlock = isBlock(child.tag)
	}
}

func (w *codeWriter) writeLine(b *box) {
	if w.isDiff && isCodeLine(b) && b.text > 0 {
		w.sign = cmp.Or(diffSign(b), " ")
	}
	w.write(b)
}

func (w *codeWriter) writeText(text string) {
	w.WriteString(w.sign)
	w.WriteString(printable(text))
	w.sign = ""
}

// endLine ends the line, unless what was written since start has ended it.
func (w *codeWriter) endLine(start int) {
	if !strings.HasSuffix(w.String()[start:], "\n") {
		w.WriteByte('\n')
	}
}

// isCodeLine reports whether a highlighter marks an element as a line, which only its stylesheet may end.
func isCodeLine(b *box) bool {
	switch b.firstClass() {
	case "line", "code-line", "token-line", "ec-line":
		return true
	}
	return false
}

// diffSign returns the sign that a stylesheet puts before an added or a removed line, or "".
func diffSign(line *box) string {
	if !isCodeLine(line) || line.text == 0 {
		return ""
	}
	sign := ""
	for word := range nameWords(line.class) {
		switch word {
		case "add", "added", "ins", "inserted":
			sign = "+"
		case "remove", "removed", "del", "deleted":
			sign = "-"
		}
	}
	if sign != "" && strings.HasPrefix(line.rawText(), sign) {
		return "" // The text has it already.
	}
	return sign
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

// isLanguageLabel reports whether an element only repeats the language of the one code block beside it.
func isLanguageLabel(b *box) bool {
	if b.text == 0 || b.text > 32 || b.code > 0 || isHeading(b) || b.tag == atom.P {
		return false
	}
	wrapper := b.parent
	if wrapper.code != 1 || len(wrapper.children) > 8 || wrapper.tag == atom.Li {
		return false
	}
	block := wrapper.find(isCodeBlock)
	return block != wrapper && strings.EqualFold(b.shortText(), languageOf(block))
}

// isGutter reports whether an element holds the line numbers of a code block. A highlighter may give it a style and no class.
func isGutter(b *box) bool {
	if b.text == 0 || b.digits != b.text || b.tag == atom.Code {
		return false
	}
	isColumn := isCell(b) && b.code == 1 && b.parent.code == 2 && b.parent.text > b.parent.digits && b.parent.parent.code == 2 &&
		b.parent.children[0] == b && strings.HasPrefix(strings.TrimSpace(b.rawText()), "1\n")
	return isColumn || gutterClass.MatchString(b.class) || b.place&inCode != 0 && parseStyle(b.attr("style")).get("user-select") == "none"
}
