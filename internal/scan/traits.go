package scan

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// traits say how the HTML standard's parser treats an element.
type traits uint8

const (
	void traits = 1 << iota
	rawText
	// formatting is reopened by the parser if another tag ends it.
	formatting
	tablePart
)

func (t traits) is(trait traits) bool { return t&trait != 0 }

var traitsOf = func() map[atom.Atom]traits {
	table := map[atom.Atom]traits{}
	for trait, names := range map[traits]string{
		void:       "area base br col embed hr img input link meta param source track wbr",
		rawText:    "iframe noscript script style textarea title",
		formatting: "a b big code em font i s small strike strong tt u",
		tablePart:  "caption col colgroup tbody td tfoot th thead tr",
	} {
		for name := range strings.FieldsSeq(names) {
			table[atom.Lookup([]byte(name))] |= trait
		}
	}
	return table
}()
