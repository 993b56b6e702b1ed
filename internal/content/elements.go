package content

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// isUnseen reports whether an element's text is never shown as text.
func isUnseen(node *html.Node) bool {
	switch node.DataAtom {
	case atom.Head, atom.Title, atom.Script, atom.Style, atom.Iframe, atom.Noembed, atom.Noframes, atom.Datalist, atom.Desc,
		atom.Video, atom.Audio, atom.Canvas, atom.Rp, atom.Link:
		return true
	case atom.Template:
		return attr(node, "shadowrootmode") == ""
	}
	// The shapes of a drawing.
	return node.Namespace == "svg" && node.FirstChild == nil && node.DataAtom != atom.Svg
}

// isBlock reports whether an element stands apart from the text around it.
func isBlock(tag atom.Atom) bool {
	switch tag {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Caption, atom.Center, atom.Dd, atom.Details,
		atom.Dialog, atom.Dir, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure, atom.Footer, atom.Form,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Header, atom.Hgroup, atom.Hr, atom.Legend, atom.Li, atom.Listing,
		atom.Main, atom.Menu, atom.Nav, atom.Ol, atom.Option, atom.P, atom.Plaintext, atom.Pre, atom.Search, atom.Section, atom.Summary,
		atom.Table, atom.Tbody, atom.Td, atom.Textarea, atom.Tfoot, atom.Th, atom.Thead, atom.Tr, atom.Ul, atom.Xmp:
		return true
	}
	return false
}

func isHeading(b *box) bool {
	switch b.tag {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return true
	}
	return false
}

func isCodeBlock(b *box) bool {
	return b.tag == atom.Pre || b.tag == atom.Listing || b.tag == atom.Xmp || b.tag == atom.Plaintext
}

func isList(tag atom.Atom) bool { return tag == atom.Ul || tag == atom.Ol }

func isCell(b *box) bool { return b.tag == atom.Td || b.tag == atom.Th }
