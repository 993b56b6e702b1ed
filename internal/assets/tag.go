package assets

import (
	"bytes"
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

// A Tag is a start tag. Its name and those of its attributes are in lower case.
type Tag struct {
	Name       string
	attributes []html.Attribute
	// edits has the text that takes the place of an attribute, and added is that of new ones.
	edits map[string]string
	added string
}

func (t *Tag) read(tokens *html.Tokenizer) {
	token := tokens.Token()
	*t = Tag{Name: token.Data, attributes: token.Attr}
}

// Get returns an attribute's value as the page has it, or "".
func (t *Tag) Get(name string) string {
	value, _ := t.lookup(name)
	return value
}

func (t *Tag) lookup(name string) (value string, found bool) {
	for _, attribute := range t.attributes {
		if attribute.Key == name {
			return attribute.Val, true
		}
	}
	return "", false
}

// Set gives an attribute another value, or adds it.
func (t *Tag) Set(name, value string) {
	text := name + `="` + html.EscapeString(value) + `"`
	if _, found := t.lookup(name); found {
		t.edit(name, text)
	} else {
		t.added += " " + text
	}
}

// Remove takes an attribute out, if the tag has it.
func (t *Tag) Remove(name string) {
	if _, found := t.lookup(name); found {
		t.edit(name, "")
	}
}

func (t *Tag) edit(name, text string) {
	if t.edits == nil {
		t.edits = map[string]string{}
	}
	t.edits[name] = text
}

// rawAttribute finds what the tokenizer found, which does not tell where.
var rawAttribute = regexp.MustCompile(`([^\s/>][^\s/>=]*)(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]*))?`)

// applyTo edits the tag's own text. Writing the tag anew would lose its letter case, which matters in XML.
func (t *Tag) applyTo(raw []byte) []byte {
	if t.edits == nil && t.added == "" {
		return raw
	}
	out, start := splicer{text: raw}, bytes.IndexAny(raw, space+"/>")
	out.replace(start, start, t.added)
	for _, match := range rawAttribute.FindAllSubmatchIndex(raw[start:], -1) {
		if text, ok := t.edits[strings.ToLower(string(raw[start+match[2]:start+match[3]]))]; ok {
			out.replace(start+match[0], start+match[1], text)
		}
	}
	return out.result()
}
