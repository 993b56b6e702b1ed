package scan

// An element is a kind of tag that matters to a crawler.
type element uint8

const (
	tagOther element = iota
	tagA
	tagArea
	tagBase
	tagBody
	tagFrame
	tagHead
	tagIframe
	tagImg
	tagLink
	tagMeta
	tagPlaintext
	tagRawText // matters only because it hides markup
	tagScript
	tagSVG
	tagTemplate
	tagTitle
)

var elements = []struct {
	name string
	element
}{
	{"a", tagA}, {"area", tagArea}, {"base", tagBase}, {"body", tagBody},
	{"frame", tagFrame}, {"head", tagHead}, {"iframe", tagIframe}, {"img", tagImg},
	{"link", tagLink}, {"meta", tagMeta}, {"plaintext", tagPlaintext},
	{"script", tagScript}, {"svg", tagSVG}, {"template", tagTemplate}, {"title", tagTitle},
	{"noembed", tagRawText}, {"noframes", tagRawText}, {"style", tagRawText},
	{"textarea", tagRawText}, {"xmp", tagRawText},
}

// lengthsByInitial has a bit set for the length of each name in elements, under
// its first letter. One look rules out nearly every other tag.
var lengthsByInitial = func() (table [256]uint16) {
	for _, e := range elements {
		table[e.name[0]] |= 1 << len(e.name)
	}
	return table
}()

func elementOf(name []byte) element {
	if lengthsByInitial[lower(name[0])]>>len(name)&1 == 0 {
		return tagOther
	}
	for _, e := range elements {
		if equalFold(name, e.name) {
			return e.element
		}
	}
	return tagOther
}

func (e element) hasEndThatMatters() bool { return e == tagHead || e == tagSVG || e == tagTemplate }

// holdsText reports whether the element's content is text even where it looks like markup.
func (e element) holdsText(inSVG bool) bool {
	return e == tagIframe || e == tagScript || e == tagRawText || e == tagPlaintext || e == tagTitle && !inSVG
}
