package assets

import (
	"bytes"

	"golang.org/x/net/html"
)

// RewriteHTML returns a page or an SVG picture with its references replaced, and every other byte as it was.
// An asset is needed to show the page, and a link is any other reference. Edit may be nil, or changes each start tag further.
func RewriteHTML(text []byte, asset, link Replacer, edit func(*Tag)) []byte {
	page := walker{asset: asset, link: link, edit: edit}
	return page.walk(text)
}

// A walker goes once through a page.
type walker struct {
	asset, link Replacer
	edit        func(*Tag)
	// templates counts the open template elements, from the outermost one whose content is not shown.
	templates int
}

func (w *walker) walk(text []byte) []byte {
	tokens, out := html.NewTokenizer(bytes.NewReader(text)), splicer{text: text}
	end, inStyle := 0, false
	var tag Tag
	for {
		kind := tokens.Next()
		start := end
		end += len(tokens.Raw())
		raw := text[start:end]
		rewritten, wasInStyle := raw, inStyle
		inStyle = false
		switch kind {
		case html.ErrorToken:
			return out.result()
		case html.TextToken:
			if wasInStyle {
				rewritten = RewriteCSS(raw, w.asset)
			}
		case html.EndTagToken:
			if name, _ := tokens.TagName(); w.templates > 0 && string(name) == "template" {
				w.templates--
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			tag.read(tokens)
			// <script/> closes itself in XHTML and SVG, and what is in a noscript is shown where scripts are off.
			if kind == html.SelfClosingTagToken || tag.Name == "noscript" {
				tokens.NextIsNotRawText()
			}
			w.startTag(&tag, kind == html.SelfClosingTagToken)
			inStyle = tag.Name == "style" && kind == html.StartTagToken && w.templates == 0
			rewritten = tag.applyTo(raw)
		}
		if !bytes.Equal(rewritten, raw) {
			out.replace(start, end, string(rewritten))
		}
	}
}

func (w *walker) startTag(tag *Tag, closed bool) {
	if tag.Name == "template" && !closed && (w.templates > 0 || tag.Get("shadowrootmode") == "") {
		w.templates++
	}
	if w.templates > 0 {
		return
	}
	for _, attribute := range tag.attributes {
		if value := w.rewrite(tag, attribute.Key, attribute.Val); value != attribute.Val {
			tag.Set(attribute.Key, value)
		}
	}
	if w.edit != nil {
		w.edit(tag)
	}
}
