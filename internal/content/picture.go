package content

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	maxAlt = 1 << 10
	// picture stands for one among the characters of a line.
	picture = '\ufffc'
)

func (t *builder) addPicture(b *box) {
	if b.attr("width") == "1" || b.attr("width") == "0" {
		return
	}
	alt, address := shortLine(b.attr("alt"), maxAlt), ""
	if t.links != nil && !t.within(atom.Code) {
		address = t.links.address(pictureSource(b))
	}
	if address == "" {
		t.space()
		if isAloneInCell(b) {
			t.addText(alt)
		}
		return
	}
	t.prepare(picture)
	t.append(element(atom.Img, html.Attribute{Key: "src", Val: address}, html.Attribute{Key: "alt", Val: alt}))
}

// pictureSource returns the address of an img, as the page spells it. One that a script loads late has only a placeholder as its src.
func pictureSource(img *box) string {
	if source := cmp.Or(lateSource(img.node), ownSource(img.node)); source != "" || img.parent == nil || img.parent.tag != atom.Picture {
		return source
	}
	// The last source is the one that most browsers can show.
	const maxSources = 32
	sources := img.parent.children
	for _, source := range slices.Backward(sources[:min(len(sources), maxSources)]) {
		if address := cmp.Or(lateSource(source.node), ownSource(source.node)); source.tag == atom.Source && address != "" {
			return address
		}
	}
	return ""
}

func lateSource(node *html.Node) string {
	return cmp.Or(attr(node, "data-src"), attr(node, "data-lazy-src"), attr(node, "data-original"),
		largestOf(cmp.Or(attr(node, "data-srcset"), attr(node, "data-lazy-srcset"))))
}

func ownSource(node *html.Node) string {
	if src := attr(node, "src"); src != "" && !strings.HasPrefix(src, "data:") {
		return src
	}
	return largestOf(attr(node, "srcset"))
}

// largestOf returns the address of the widest or densest picture in a srcset. An address may hold commas.
func largestOf(srcset string) (largest string) {
	most := 0.0
	for {
		srcset = strings.TrimLeftFunc(srcset, func(r rune) bool { return r == ',' || isSpace(r) })
		if srcset == "" {
			return largest
		}
		end := wordLength(srcset)
		address, descriptor := strings.TrimRight(srcset[:end], ","), ""
		if srcset = srcset[end:]; len(address) == end {
			descriptor, srcset, _ = strings.Cut(srcset, ",")
		}
		size, _ := strconv.ParseFloat(strings.TrimRight(strings.TrimSpace(descriptor), "wx"), 64)
		if size = cmp.Or(size, 1); size > most && !strings.HasPrefix(address, "data:") {
			largest, most = address, size
		}
	}
}

// addFallbackPicture writes the picture in a noscript element, unless the picture beside it has the address too.
func (t *builder) addFallbackPicture(noscript *box) {
	img := fallbackPicture(noscript.node)
	if img == nil || t.links == nil {
		return
	}
	for _, neighbor := range []*html.Node{nextElement(noscript.node, true), nextElement(noscript.node, false)} {
		if twin := pictureIn(neighbor); twin != nil && (lateSource(twin) != "" || ownSource(twin) == ownSource(img)) {
			return
		}
	}
	b := &box{node: img, tag: atom.Img, parent: noscript}
	if b.readAttributes(nil); !b.hidden {
		t.addPicture(b)
	}
}

// fallbackPicture returns the first img in a noscript element, whose content a parser leaves as text.
func fallbackPicture(noscript *html.Node) *html.Node {
	if !isTextNode(noscript.FirstChild) || !strings.Contains(noscript.FirstChild.Data, "<img") {
		return nil
	}
	for tokens := html.NewTokenizer(strings.NewReader(noscript.FirstChild.Data)); tokens.Next() != html.ErrorToken; {
		if token := tokens.Token(); token.DataAtom == atom.Img {
			return element(atom.Img, token.Attr...)
		}
	}
	return nil
}

func nextElement(node *html.Node, backwards bool) *html.Node {
	for {
		if backwards {
			node = node.PrevSibling
		} else {
			node = node.NextSibling
		}
		if node == nil || node.Type == html.ElementNode {
			return node
		}
	}
}

// pictureIn returns the img that a node is or wraps, or nil.
func pictureIn(node *html.Node) *html.Node {
	if node == nil || node.DataAtom == atom.Img {
		return node
	}
	for child := range node.ChildNodes() {
		if child.DataAtom == atom.Img {
			return child
		}
	}
	return nil
}
