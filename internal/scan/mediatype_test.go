package scan

import (
	"net/http"
	"strings"
	"testing"
)

func TestMediaTypeAndCharset(t *testing.T) {
	const body, cyrillic, guessed = "<p>\xff", "<p>я", "<p>ÿ"
	for _, c := range []struct{ lines, mediaType, text string }{
		{"Text/Plain", "text/plain", guessed},
		{"text/html;;charset=windows-1251", "text/html", cyrillic},
		{`text/html ; x; CHARSET = "windows-1251";`, "text/html", cyrillic},
		{"text/html; charset='cp1251'; charset=utf-8", "text/html", cyrillic},
		{"text/html charset=windows-1251", "text/html", cyrillic},
		{`"text/css; charset=windows-1251"`, "text/css", cyrillic},
		{`text/html; x="a,b/c;charset=utf-8\""; charset=windows-1251`, "text/html", cyrillic},
		{"text/html; charset=windows-1251, text/html", "text/html", cyrillic},
		{"text/html; charset=utf-8\ntext/html; charset=windows-1251", "text/html", cyrillic},
		{"text/plain; charset=windows-1251\ntext/html", "text/html", guessed},
		{"text/css, */*, nonsense,", "text/css", guessed},
		{"", "text/html", guessed},
		{"*/*", "text/html", guessed},
		{"html", "text/html", guessed},
		{"application/unknown", "text/html", guessed},
	} {
		header := http.Header{"Content-Type": strings.Split(c.lines, "\n")}
		text, _ := Text(header, []byte(body))
		if got := MediaType(header, []byte(body)); got != c.mediaType || string(text) != c.text {
			t.Errorf("%q gives %s and %q, want %s and %q", c.lines, got, text, c.mediaType, c.text)
		}
	}
}

func TestRefreshTarget(t *testing.T) {
	for value, want := range map[string]string{"0; url=/next": "/next", "5,URL='/a b'": "/a b", "30": "", "url=/no": ""} {
		if got, ok := RefreshTarget(value); got != want || ok != (want != "") {
			t.Errorf("%q gives %q, %t", value, got, ok)
		}
	}
}
