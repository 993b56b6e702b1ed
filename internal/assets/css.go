package assets

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
)

// RewriteCSS returns a stylesheet with its references replaced, and every other byte as it was.
func RewriteCSS(text []byte, replace Replacer) []byte {
	// The lexer writes into any capacity that is to spare.
	input := parse.NewInputBytes(slices.Clip(text))
	lexer, out := css.NewLexer(input), splicer{text: text}
	var place cssPlace
	for {
		kind, token := lexer.Next()
		if kind == css.ErrorToken {
			return out.result()
		}
		if place.takesReference(kind) {
			reference := cssValue(kind, token)
			if replaced := replace.apply(reference); replaced != reference {
				out.replace(input.Offset()-len(token), input.Offset(), cssToken(kind, replaced))
			}
		}
		place.pass(kind, token)
	}
}

// A cssPlace is what the tokens so far say about the next one.
type cssPlace struct {
	// inPrelude is set between an at-rule's name and its block or end, where only @import loads anything.
	inPrelude, afterImport bool
	// inImageSet has an entry for each open parenthesis.
	inImageSet []bool
}

func (p *cssPlace) takesReference(kind css.TokenType) bool {
	switch {
	case kind != css.URLToken && kind != css.StringToken:
		return false
	case p.inPrelude:
		return p.afterImport
	}
	return kind == css.URLToken || len(p.inImageSet) > 0 && p.inImageSet[len(p.inImageSet)-1]
}

func (p *cssPlace) pass(kind css.TokenType, token []byte) {
	switch kind {
	case css.WhitespaceToken, css.CommentToken:
		return
	case css.AtKeywordToken:
		p.inPrelude = true
	case css.SemicolonToken, css.LeftBraceToken, css.RightBraceToken:
		p.inPrelude, p.inImageSet = false, p.inImageSet[:0]
	case css.FunctionToken, css.LeftParenthesisToken:
		p.inImageSet = append(p.inImageSet, oneOf(string(token), "image-set(", "-webkit-image-set("))
	case css.RightParenthesisToken:
		p.inImageSet = p.inImageSet[:max(len(p.inImageSet)-1, 0)]
	}
	p.afterImport = kind == css.AtKeywordToken && oneOf(string(token), "@import")
}

var cssEscape = regexp.MustCompile(`(?s)\\(?:[[:xdigit:]]{1,6}(?:\r\n|\s)?|\r\n|.)`)

// cssValue returns what a string or a url() holds.
func cssValue(kind css.TokenType, token []byte) string {
	if kind == css.URLToken {
		_, token, _ = bytes.Cut(token, []byte("("))
		token = bytes.Trim(bytes.TrimSuffix(token, []byte(")")), space)
	}
	if len(token) > 0 && (token[0] == '"' || token[0] == '\'') {
		token = bytes.TrimSuffix(token[1:], token[:1])
	}
	return cssEscape.ReplaceAllStringFunc(string(token), func(escape string) string {
		if code, err := strconv.ParseInt(strings.TrimRight(escape[1:], space), 16, 32); err == nil {
			return string(rune(code))
		}
		return strings.Trim(escape[1:], "\r\n\f")
	})
}

// cssEscaper also escapes what would end a style element, or start an entity in XML.
var cssEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\a `, "\r", `\d `, "\f", `\c `, "<", `\3c `, "&", `\26 `)

func cssToken(kind css.TokenType, reference string) string {
	quoted := `"` + cssEscaper.Replace(reference) + `"`
	if kind == css.URLToken {
		return "url(" + quoted + ")"
	}
	return quoted
}
