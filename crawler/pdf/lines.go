package pdf

import (
	"math"
	"strings"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// brokenWord is what PDFium puts for a hyphen that ends a line, and for that line's end.
const brokenWord = '\uFFFE'

// A line is measured in points, along its own direction of writing. Its baseline grows down the page.
type line struct {
	text                        string
	left, right, baseline, size float64
	// isHyphenated is set if its last word goes on in the next line.
	isHyphenated bool
}

// readPages returns the lines in the order in which they are drawn, which keeps columns apart.
func readPages(engine pdfium.Pdfium, file references.FPDF_DOCUMENT) (pages [][]line, err error) {
	count, err := engine.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: file})
	if err != nil {
		return nil, err
	}
	room, inVain := maxTextMiB<<20, 0
	for i := range count.PageCount {
		loaded, err := engine.FPDFText_LoadPage(&requests.FPDFText_LoadPage{
			Page: requests.Page{ByIndex: &requests.PageByIndex{Document: file, Index: i}},
		})
		if err != nil {
			return nil, err
		}
		p := page{engine, loaded.TextPage, &inVain}
		text, err := p.text()
		if err != nil {
			return nil, err
		}
		if room -= len(text); room < 0 {
			return nil, ErrTooLarge
		}
		pages = append(pages, p.lines(text))
		if _, err := engine.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: p.handle}); err != nil {
			return nil, err
		}
	}
	return pages, nil
}

type page struct {
	engine pdfium.Pdfium
	handle references.FPDF_TEXTPAGE
	// inVain counts the file's characters since the last space that PDFium had missed.
	inVain *int
}

func (p page) text() (string, error) {
	count, err := p.engine.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: p.handle})
	if err != nil || count.Count <= 0 {
		return "", err
	}
	found, err := p.engine.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: p.handle, Count: count.Count})
	if err != nil {
		return "", err
	}
	return found.Text, nil
}

// lines cuts the page's text. PDFium counts its places in units of UTF-16.
func (p page) lines(text string) (lines []line) {
	units := utf16.Encode([]rune(text + "\n"))
	var shown []int
	for i, unit := range units {
		switch {
		case unit > ' ' && unit != brokenWord:
			shown = append(shown, i)
		case (unit == '\n' || unit == brokenWord) && len(shown) > 0:
			first, middle, last := shown[0], shown[len(shown)/2], shown[len(shown)-1]
			l := p.measure(first, middle, last)
			spaced := p.withSpaces(units[first:last+1], first, l.size)
			l.text, l.isHyphenated = strings.Map(printable, string(utf16.Decode(spaced))), unit == brokenWord
			lines, shown = append(lines, l), shown[:0]
		}
	}
	return lines
}

// printable drops the glyphs that stand for no character.
func printable(r rune) rune {
	if r < ' ' && r != '\t' {
		return -1
	}
	return r
}

// measure goes by the middle character, since the first may be a bullet or a footnote's mark.
// A line that cannot be measured keeps its text all the same.
func (p page) measure(first, middle, last int) (l line) {
	middle = p.character(middle)
	font, fontErr := p.engine.FPDFText_GetFontSize(&requests.FPDFText_GetFontSize{TextPage: p.handle, Index: middle})
	found, err := p.engine.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: p.handle, Index: middle})
	if err != nil || fontErr != nil {
		return l
	}
	m := found.Matrix
	sin, cos := math.Sincos(math.Atan2(float64(m.B), float64(m.A)))
	place := func(character int) (along, down float64) {
		at, err := p.engine.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: p.handle, Index: character})
		if err != nil {
			return 0, 0
		}
		return at.X*cos + at.Y*sin, at.X*sin - at.Y*cos
	}
	start, _ := place(p.character(first))
	end, _ := place(p.character(last))
	_, l.baseline = place(middle)
	l.left, l.right, l.size = min(start, end), max(start, end), math.Abs(font.FontSize)*math.Hypot(float64(m.C), float64(m.D))
	return l
}

// character returns PDFium's index of the character at a place in the text, or -1.
func (p page) character(place int) int {
	found, err := p.engine.FPDFText_GetCharIndexFromTextIndex(
		&requests.FPDFText_GetCharIndexFromTextIndex{TextPage: p.handle, NTextIndex: place})
	if err != nil {
		return -1
	}
	return found.CharIndex
}
