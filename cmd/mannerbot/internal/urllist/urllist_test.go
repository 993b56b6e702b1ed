package urllist

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/internal/weburl"
)

// describe reads text, in which A and B stand for two URLs, and lists the URLs, the bad lines and a mark for each note.
func describe(text string) string {
	const a, b = "https://a.test/1", "https://b.test/?x=1,2"
	list, err := Read(strings.NewReader(strings.NewReplacer("$A", a, "$B", b).Replace(text)), func(url string) error {
		_, err := weburl.Typed(url)
		return err
	})
	if err != nil {
		return err.Error()
	}
	items := list.URLs
	for _, bad := range list.Bad {
		items = append(items, fmt.Sprint("bad:", bad.Number))
	}
	for range list.Notes {
		items = append(items, "note")
	}
	return strings.NewReplacer(a, "$A", b, "$B").Replace(strings.Join(items, " "))
}

func TestRead(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"empty", "", ""},
		{"lines", "\uFEFF# seeds\r\n\r\n $A \r$B", "$A $B"},
		{"commas in URLs", "$B\n$B\n", "$B $B"},
		{"a URL in a URL", "$A,https://c.test/\n", "$A,https://c.test/"},
		{"one column", "My report\n\nTop pages\n$A\n\"$B\"\n,,\nURL\nwiki", "$A $B wiki"},
		{"every bad line", "not a url\n$A\nhttp://\nftp://a.test/\n$A\xe9", "$A bad:1 bad:3 bad:4 bad:5"},
		{"UTF-16", "\xff\xfea\x00.\x00t\x00e\x00s\x00t\x00", "a.test"},
		{"a workbook", "PK\x03\x04\x00\x00", `it is not text: save a spreadsheet as "CSV UTF-8", and unpack a compressed list`},

		{"CSV", "Address,Status,Title\n$A,200,\"Two,\nlines\"\n,,\n\"$B\",404,\n", "$A $B"},
		{"semicolons under a title", "sep=;\nExport, 2030;\nNr;URL\n1;$A\n2;$B\nNr;URL\n", "$A $B"},
		{"tabs and bare quotes", "Title\tLink\n\"5 disk\t$A\nA 3\" one\t$B\n", "$A $B"},
		{"unknown titles", "Seite,Klicks\n$A,3\n", "$A"},
		{"bare domains", "Rank,Domain,Logo\n1,a.test,https://c.test/a.png\n", "a.test"},
		{"a known title with no URLs", "Page,Where\nHome,$A\n", "$A"},
		{"two columns of URLs", "From,To\n$A,https://c.test/\n", "$A note"},
		{"a row without a URL", "Name,URL\nx,\ny,$A\n", "$A note"},
		{"bad rows", "URL,Clicks\n$A,1\n$B,2\nTotal,3\n", "$A bad:3 bad:4"},
		{"only titles", "URL,Clicks\n", ""},

		{"no header, tabs", "$A\tx\n$B\ty\n", "$A $B note"},
		{"no header, numbered", "1,a.test\n2,b.test\n", "a.test b.test note"},
		{"no header, codes", "$A;200\n$B;404\n", "$A $B note"},
		{"no header, quotes", "$A,x\n\"$B\",y\n", "$A $B note"},
		{"no header, titles", "$A,Home\n$A,About\n", "$A $A note"},
		{"no header, file names", "report.pdf,$A\nlogo.png,$A\n", "$A $A note"},
		{"a heading ends the doubt", "URL\n$A,200\n", "$A,200"},
	} {
		if got := describe(c.text); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
