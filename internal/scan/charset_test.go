package scan

import (
	"strings"
	"testing"
)

func TestUTF8(t *testing.T) {
	const latin1, utf8 = `<meta charset="iso-8859-1">`, `<meta charset="utf-8">`
	const pragma = `<meta http-equiv="Content-Type" content="text/html; charset=koi8-r">`
	long := strings.Repeat("x", 2000)
	late := "<script>" + long + latin1 + "</script><meta name=a>" + pragma
	const declaration = `<?xml version="1.0" encoding='KOI8-R'?>`
	for _, c := range []struct {
		name, body, contentType, want string
		isUTF8                        bool
	}{
		{"header", "é", "text/html; charset=UTF-8", "é", true},
		{"meta", utf8 + "é", "text/html", utf8 + "é", true},
		{"undeclared", "é", "", "é", true},
		{"undeclared, with ASCII first", long + "é", "text/html", long + "é", true},
		{"undeclared and not UTF-8", long + "\xe9", "text/html", long + "é", false},
		{"unknown label", "é", "text/html; charset=klingon", "é", true},
		{"BOM beats header", "\uFEFFé", "text/html; charset=iso-8859-1", "é", true},
		{"header beats meta", utf8 + "\x93\xfa", "text/html; charset=Shift_JIS", utf8 + "日", false},
		{"meta beats valid UTF-8", latin1 + "é", "text/html", latin1 + "Ã©", false},
		{"pragma", pragma + "\xd1", "", pragma + "я", false},
		{"late meta", late + "\xd1", "text/html", late + "я", false},
		{"late meta in the body", long + "<body>" + pragma + "\xe9", "text/html", long + "<body>" + pragma + "é", false},
		{"XML declaration", declaration + "\xd1", XHTML, declaration + "я", false},
		{"UTF-16", "\xff\xfea\x00\xe9\x00", "", "aé", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			body := []byte(c.body)
			text, enc := UTF8(body, c.contentType)
			if string(text) != c.want || (enc == nil) != c.isUTF8 {
				t.Fatalf("got %q in %v, want %q", text, enc, c.want)
			}
			if c.isUTF8 && &text[len(text)-1] != &body[len(body)-1] {
				t.Error("UTF-8 was copied")
			}
		})
	}
}

func BenchmarkUTF8(b *testing.B) {
	page := generate(1, article)[0]
	for name, c := range map[string]struct {
		body        []byte
		contentType string
	}{
		"header":     {page, "text/html; charset=utf-8"},
		"meta":       {page, "text/html"},
		"undeclared": {page[100:], "text/html"},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				UTF8(c.body, c.contentType)
			}
		})
	}
}
