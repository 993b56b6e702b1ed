package pdf

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/internal/content"
)

// file returns a PDF with a page for each drawing. PDFium finds the objects without an index.
func file(trailer string, drawings ...string) []byte {
	var kids, pages string
	for i, drawing := range drawings {
		var packed bytes.Buffer
		w := zlib.NewWriter(&packed)
		_, _ = io.WriteString(w, drawing)
		_ = w.Close()
		kids += fmt.Sprint(10+2*i, " 0 R ")
		pages += fmt.Sprintf("%d 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents %d 0 R"+
			"/Resources<</Font<</F 3 0 R>>>>>> endobj\n%[2]d 0 obj <</Filter/FlateDecode/Length %d>> stream\n%s\nendstream endobj\n",
			10+2*i, 11+2*i, packed.Len(), &packed)
	}
	return fmt.Appendf(nil, `%%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Count %d/Kids[%s]>> endobj
3 0 obj <</Type/Font/Subtype/Type1/BaseFont/Courier>> endobj
4 0 obj <</Title(Sowing guide)/Author(The Secretary)/CreationDate(D:20260503120000Z)>> endobj
%strailer <</Root 1 0 R/Info 4 0 R%s>>
%%%%EOF`, len(drawings), kids, pages, trailer)
}

// set draws lines from a point downwards. An empty one leaves a gap.
func set(size, x, y int, lines ...string) (drawing string) {
	for i, text := range lines {
		drawing += fmt.Sprintf("BT /F %d Tf %d %d Td (%s) Tj ET\n", size, x, y-i*size*12/10, text)
	}
	return drawing
}

func TestPagesParagraphsAndColumnsStayApart(t *testing.T) {
	guide := file("",
		set(20, 50, 740, "Leeks")+
			set(10, 50, 700, "Sow them in a seed bed in", "March, and move the trans-", "plants when they are tall.", "", "Water <b>well</b>.")+
			set(10, 330, 700, "Dig.", "Rake.", "Then leave it for a week."),
		"",
		set(10, 50, 700, "Lift them in winter, when", "the ground is not frozen.", "# Eat them."))
	got, err := read(t.Context(), guide, content.Markdown, maxTime)
	for _, want := range []string{
		"## Leeks\n\nSow them in a seed bed in March, and move the transplants when they are tall.\n\nWater &lt;b>well",
		"\n\nDig.", "\nRake.", "\nThen leave it for a week.\n\n---\n\nLift them in winter, when the ground",
	} {
		if !strings.Contains(got.Text, want) {
			t.Errorf("%q lacks %q: %v", got.Text, want, err)
		}
	}
	if got.Title != "Sowing guide" || got.Author != "The Secretary" || got.Published != "2026-05-03" {
		t.Errorf("%q by %q on %q", got.Title, got.Author, got.Published)
	}
	if plain, _ := read(t.Context(), guide, content.Plain, maxTime); !strings.Contains(plain.Text, "Water <b>well</b>.") {
		t.Errorf("the plain text is %q", plain.Text)
	}
}

func TestWordsThatOnlyTheSpacingOfLettersDividesStayApart(t *testing.T) {
	page := "BT /F 10 Tf 50 700 Td (Sow an) Tj 2.5 Tc (yl) Tj 0 Tc 50.5 0 Td (eek) Tj ET BT /F 10 Tf 50 600 Td 2.5 Tc (EARLY) Tj ET"
	if got, err := read(t.Context(), file("", page), content.Plain, maxTime); got.Text != "Sow any leek\n\nEARLY" {
		t.Errorf("%q, %v", got.Text, err)
	}
}

func TestAFileWithoutTextSaysWhy(t *testing.T) {
	key := strings.Repeat("ab", 32)
	for _, c := range []struct {
		file []byte
		want error
	}{
		{file("", "0 0 100 100 re f"), ErrScanned},
		{[]byte("%PDF-1.4\nnot much of one"), ErrBroken},
		{nil, ErrBroken},
		{file("/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<"+key+">/U<"+key+">>>", set(10, 50, 700, "Secret")), ErrEncrypted},
	} {
		if got, err := read(t.Context(), c.file, content.Plain, maxTime); !errors.Is(err, c.want) || got.Text != "" {
			t.Errorf("%q, %v, want %v", got.Text, err, c.want)
		}
	}
}

func TestASlowFileEndsAtTheLimitAndCostsNoOther(t *testing.T) {
	slow := file("", strings.Repeat("BT /F 10 Tf 50 700 Td (word) Tj ET\n", 500_000))
	for range maxEngines + 1 {
		if _, err := read(t.Context(), slow, content.Plain, 20*time.Millisecond); !errors.Is(err, ErrTooLarge) {
			t.Error(err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := read(ctx, slow, content.Plain, maxTime); !errors.Is(err, context.DeadlineExceeded) {
		t.Error(err)
	}
	if got, err := read(t.Context(), file("", set(10, 50, 700, "Leeks")), content.Plain, maxTime); got.Text != "Leeks" {
		t.Errorf("%q, %v", got.Text, err)
	}
}
