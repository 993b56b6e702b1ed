package pdf

import (
	"cmp"
	"html"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mannerbot/mannerbot/internal/content"
)

// A PDF has no paragraphs, so they are told from the places of its lines. These measures are in sizes of the font.
const (
	// A step down of less than sameLine is a raised or lowered sign.
	sameLine = 0.6
	// Such a sign belongs to the word before it if it starts within signWidth of that word's last letter.
	signWidth = 0.8
	// The usual step from line to line lies within these, and one that is longer by paragraphGap starts a paragraph.
	minLeading, maxLeading, paragraphGap = 1.0, 2.5, 0.2
	minIndent                            = 0.8
	// letterWidth is on the wide side, so that a line counts as ended early only where the next word had room for sure.
	letterWidth = 0.6
	// A font that is this many times another's size sets a heading apart.
	headingScale    = 1.15
	maxHeadingBytes = 200
)

// contentsEntry matches a line in a table of contents, whose dots lead to a page number.
var contentsEntry = regexp.MustCompile(`(\. ?){4} *\w+$`)

// write has package content write each page, so that a PDF's text is escaped as a web page's is.
func write(pages [][]line, format content.Format) (string, error) {
	whole, err := content.NewSelectors([]string{"body"}, nil)
	if err != nil {
		return "", err
	}
	style := styleOf(pages)
	var texts []string
	for _, lines := range pages {
		written, err := content.ExtractPage([]byte(style.markUp(lines)), "http://pdf.invalid/", format, whole)
		if err != nil {
			return "", err
		}
		if written.Text != "" {
			texts = append(texts, written.Text)
		}
	}
	if format == content.Markdown {
		return strings.Join(texts, "\n\n---\n\n"), nil
	}
	return strings.Join(texts, "\n\n\n"), nil
}

// A style is how most of a document is set.
type style struct{ size, leading float64 }

func styleOf(pages [][]line) style {
	sizes, steps := map[float64]int{}, map[float64]int{}
	for _, lines := range pages {
		for i, l := range lines {
			sizes[math.Round(l.size*2)/2] += len(l.text)
			if i == 0 {
				continue
			}
			if step := (l.baseline - lines[i-1].baseline) / l.size; step >= minLeading && step <= maxLeading {
				// Long lines are those within paragraphs.
				steps[math.Round(step*20)/20] += len(lines[i-1].text)
			}
		}
	}
	return style{commonest(sizes), cmp.Or(commonest(steps), minLeading)}
}

func commonest(counts map[float64]int) (best float64) {
	for value, count := range counts {
		if count > counts[best] || count == counts[best] && value < best {
			best = value
		}
	}
	return best
}

// markUp returns a page as HTML.
func (s style) markUp(lines []line) string {
	var page strings.Builder
	for lines = mend(lines); len(lines) > 0; {
		end := 1
		for end < len(lines) && !s.partsFrom(lines[end-1], lines[end]) {
			end++
		}
		s.markUpBlock(&page, lines[:end])
		lines = lines[end:]
	}
	return page.String()
}

// mend joins the pieces into which a raised or lowered sign has cut a line.
func mend(pieces []line) (lines []line) {
	for len(pieces) > 0 {
		l, longest, texts := pieces[0], len(pieces[0].text), []string{pieces[0].text}
		for pieces = pieces[1:]; len(pieces) > 0 && !l.isHyphenated; pieces = pieces[1:] {
			next := pieces[0]
			if math.Abs(next.baseline-l.baseline) >= sameLine*max(l.size, next.size) {
				break
			}
			if len(next.text) > longest {
				longest, l.baseline, l.size = len(next.text), next.baseline, next.size
			}
			if gap := next.left - l.right; gap > signWidth*l.size || gap < -l.size {
				texts = append(texts, " ")
			}
			texts, l.right, l.isHyphenated = append(texts, next.text), max(l.right, next.right), next.isHyphenated
		}
		l.text = strings.Join(texts, "")
		lines = append(lines, l)
	}
	return lines
}

// partsFrom reports whether a gap, a new column or another size of font stands between two lines.
func (s style) partsFrom(above, l line) bool {
	step, large, small := l.baseline-above.baseline, max(l.size, above.size), min(l.size, above.size)
	return !above.isHyphenated && (step <= 0 || step > (s.leading+paragraphGap)*large || large > headingScale*small)
}

// markUpBlock joins the lines that were wrapped, and keeps the ends of the others, as in a list or in code.
func (s style) markUpBlock(page *strings.Builder, lines []line) {
	tag := "p"
	if lines[0].size > headingScale*s.size && len(lines) <= 2 && len(lines[0].text) <= maxHeadingBytes {
		tag = "h2"
	}
	margin := slices.MaxFunc(lines, func(a, b line) int { return cmp.Compare(a.right, b.right) }).right
	page.WriteString("<" + tag + ">" + html.EscapeString(lines[0].text))
	for i, l := range lines[1:] {
		above := lines[i]
		word, _, _ := strings.Cut(l.text, " ")
		last, _ := utf8.DecodeLastRuneInString(above.text)
		first, _ := utf8.DecodeRuneInString(word)
		if isUnspaced(first) {
			word = "字字"
		}
		endsEarly := tag == "p" && margin-above.right > letterWidth*l.size*float64(utf8.RuneCountInString(word)+2)
		isIndented := l.left-above.left > minIndent*l.size && i+2 < len(lines) && l.left-lines[i+2].left > minIndent*l.size
		switch {
		case above.isHyphenated:
		case isIndented && tag == "p" && unicode.IsPunct(last):
			page.WriteString("</p><p>")
		case endsEarly, isBullet(first), contentsEntry.MatchString(above.text):
			page.WriteString("<br>")
		case !isUnspaced(last) || !isUnspaced(first):
			page.WriteString(" ")
		}
		page.WriteString(html.EscapeString(l.text))
	}
	page.WriteString("</" + tag + ">")
}

// isUnspaced reports whether a character is of a script that puts no space between words.
func isUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) || strings.ContainsRune("、。，ー", r)
}

func isBullet(r rune) bool { return strings.ContainsRune("•◦▪‣●", r) }
