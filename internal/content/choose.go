package content

import (
	"strings"

	"golang.org/x/net/html/atom"
)

const maxNames = 512

// chooseByHand returns what --content matched, in the page's order.
func chooseByHand(page *box) *box {
	chosen := &box{node: emptyBlock, tag: atom.Div}
	for _, b := range page.outermost(func(b *box) bool { return b.chosen }) {
		b.prune(isOrnament)
		chosen.children = append(chosen.children, &box{node: emptyBlock, tag: atom.Div, children: []*box{b}})
	}
	return chosen
}

func isOrnament(b *box) bool { return isPermalink(b) || isGutter(b) }

func isPermalink(b *box) bool {
	return b.tag == atom.A && b.text > 0 && b.text <= 4 && strings.Contains(b.attr("href"), "#") && !strings.ContainsFunc(b.join(""), isWordy)
}

func chooseMain(page *box) *box {
	for _, b := range page.outermost(func(b *box) bool { return b.tag == atom.Main || b.attr("role") == "main" }) {
		if b.text > 0 {
			page = b
			break
		}
	}
	page.prune(func(b *box) bool {
		return isOrnament(b) || b.tag == atom.Nav || b.tag == atom.Footer || b.tag == atom.Button || b.tag == atom.Select
	})
	return page
}
