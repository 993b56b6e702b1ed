package weburl

import (
	"strings"
	"testing"

	"golang.org/x/net/html/charset"
)

func TestQueryInThePagesEncoding(t *testing.T) {
	for _, c := range []struct{ charset, ref, want string }{
		{"windows-1251", "/я?q=я", "/%D1%8F?q=%FF"},
		{"windows-1252", "?q=é☃&b=1#é", "/?q=%E9%26%239731%3B&b=1"},
		{"windows-1252", " ?q=é %C3%A9\n'é #x", "/?q=%E9%20%C3%A9%27%E9%20"},
		{"windows-1252", "/é#?é", "/%C3%A9"},
		{"shift_jis", "?q=表", `/?q=%95\`},
		{"iso-2022-jp", "?q=ぃ&b", "/?q=%1B$B$%23%1B(B&b"},
		{"utf-16le", "?q=é", "/?q=%C3%A9"},
		{"utf-16be", "?q=é", "/?q=%C3%A9"},
	} {
		page, _ := charset.Lookup(c.charset)
		if got, err := URL("http://a.test/").Resolve(c.ref, page); err != nil || got.Path() != c.want {
			t.Errorf("%q in %s is %q, %v; want %q", c.ref, c.charset, got, err, c.want)
		}
	}
}

func TestWithoutParams(t *testing.T) {
	for path, want := range map[URL]URL{
		"/utm_a":                     "/utm_a",
		"/?":                         "/?",
		"/?b=utm_a&&a=%2f":           "/?b=utm_a&&a=%2f",
		"/?utm_a=1&b=2&utm_c&a=1":    "/?b=2&a=1",
		"/?utm%5Fa=1&utm_%=2&":       "/",
		"/a?next=/b?utm_a=1&utm_a=2": "/a?next=/b?utm_a=1",
	} {
		const origin = "http://a.test"
		if got := (origin + path).WithoutParams(func(name string) bool { return strings.HasPrefix(name, "utm_") }); got != origin+want {
			t.Errorf("%s gives %s, want %s", path, got, want)
		}
	}
}
