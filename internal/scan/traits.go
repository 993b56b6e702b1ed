package scan

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// traits say how an element nests, by the HTML standard's section on tree construction.
type traits uint32

const (
	void traits = 1 << iota
	rawText
	// metadata may stand in the head.
	metadata
	// block ends an open paragraph.
	block
	heading
	// special stops the search for an inline element's end.
	special
	// boundary stops the search for a block's end.
	boundary
	// formatting is reopened by the parser if another tag ends it.
	formatting
	// unique is repaired by the parser if it stands within its own kind.
	unique
	optionalEnd
	tablePart
	// grid holds only parts of a table.
	grid
	// rare is left to the parser.
	rare
)

var traitsOf = func() map[atom.Atom]traits {
	table := map[atom.Atom]traits{}
	for _, row := range []struct {
		traits
		names string
	}{
		{void | special, "area base br col embed hr img input link meta param source track wbr"},
		{rawText | special, "iframe noscript script style textarea title"},
		{metadata, "base link meta noscript script style template title"},
		{block | special, `address article aside blockquote center dd details dir div dl dt fieldset figcaption figure footer form
			header hgroup hr li main menu nav ol p pre section summary ul`},
		{block, "dialog search"},
		{heading | block | special, "h1 h2 h3 h4 h5 h6"},
		{special, "body button head"},
		{boundary | special, "caption html select table td template th"},
		{formatting, "a b big code em font i s small strike strong tt u"},
		{unique, "button form select"},
		{optionalEnd, "dd dt li optgroup option p rb rp rt rtc"},
		{tablePart | special, "caption col colgroup tbody td tfoot th thead tr"},
		{grid, "colgroup table tbody tfoot thead tr"},
		{rare, "applet basefont bgsound frame frameset image keygen listing marquee math nobr noembed noframes object plaintext xmp"},
	} {
		for name := range strings.FieldsSeq(row.names) {
			table[atom.Lookup([]byte(name))] |= row.traits
		}
	}
	return table
}()
