package pdf

import "github.com/klippa-app/go-pdfium/requests"

// Ghostscript often makes the space between two words by widening the space between letters, and PDFium sees no space in that.

const (
	// wordGap is the narrowest space between words, as a share of the font's size.
	wordGap = 0.17
	// patience is how many characters of a file are measured in vain before the search ends, since each costs a call.
	patience = 20_000
)

// withSpaces returns a line's units, which start at a place in the page's text, with the spaces that PDFium has missed.
func (p page) withSpaces(units []uint16, place int, size float64) []uint16 {
	if *p.inVain > patience || size == 0 {
		return units
	}
	*p.inVain += len(units)
	first := p.character(place)
	if p.character(place+len(units)-1) != first+len(units)-1 {
		return units
	}
	// isWide is about the gap before each unit.
	isWide, right := make([]bool, len(units)+1), 0.0
	for i, unit := range units {
		if unit <= ' ' {
			continue
		}
		box, err := p.engine.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: p.handle, Index: first + i})
		if err != nil {
			return units
		}
		isWide[i] = i > 0 && units[i-1] > ' ' && float64(box.Rect.Left)-right > wordGap*size
		right = float64(box.Rect.Right)
	}
	var spaced []uint16
	for i, unit := range units {
		// Several wide gaps in a row are a word that is spaced out.
		if isWide[i] && !isWide[i-1] && !isWide[i+1] {
			spaced, *p.inVain = append(spaced, ' '), 0
		}
		spaced = append(spaced, unit)
	}
	return spaced
}
