package lint

import (
	"bytes"
	"cmp"
	"slices"
	"testing"

	"github.com/mannerbot/mannerbot/robots"
)

func TestFix(t *testing.T) {
	for body, want := range map[string]string{
		inUTF16(all + "Disallow: /é\r\n"):                        all + "Disallow: /é\r\n",
		inUTF16("Disallow: /a\n")[2:]:                            "Disallow: /a\n",
		"Disallow:\xa0/caf\xe9 # caf\xe9":                        "Disallow: /café # caf\xe9",
		"\ufeffDisallow：\u00a0“/a\u200b” # “a”":                  "\ufeffDisallow: /a # “a”",
		"Disallow: /it’s/می\u200cشود":                            "Disallow: /it%E2%80%99s/می%E2%80%8Cشود",
		" user-agent:* Disallow: a  Allow:/b # c\r\n":            " user-agent:*\r\n Disallow: /a\r\n Allow:/b # c\r\n",
		"#\rUser-agent * Disallow: Disallow: /a":                 "#\rUser-agent: *\rDisallow:\rDisallow: /a",
		"\tDissalow :\t/a \nDallow: /b":                          "\tDisallow :\t/a \nDisallow: /b",
		"user agent *\nDisallow\t/a:b\nallow/c":                  "User-agent: *\nDisallow: /a:b\nallow: /c",
		"Sitemap https://example.com/s.xml":                      "Sitemap: https://example.com/s.xml",
		"Allow: http://example.com:81?a":                         "Allow: /?a",
		"Disallow: a, /b https://example.com/c # d\n":            "Disallow: /a\nDisallow: /b\nDisallow: /c # d\n",
		"Disallow: .js\nAllow: .tar.gz$\nAllow: &p=\nAllow: ?s=": "Disallow: /*.js$\nAllow: /*.tar.gz$\nAllow: /*&p=\nAllow: /*?s=",
		"Disallow: .git\nAllow: .well-known/\nAllow: .htaccess":  "Disallow: /.git\nAllow: /.well-known/\nAllow: /.htaccess",
		"Disallow: ./a\nDisallow: \"/b\"":                        "Disallow: /a\nDisallow: /b",
	} {
		if got := string(Fix([]byte(body))); got != want {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}

func TestFixLeavesTheRestAlone(t *testing.T) {
	bodies := []string{"<html>\nDisallow: a", "{\\rtf1\nDisallow: a\\\n}",
		all + "Disallow: /my files /\nNoindex: a\nPlease do not allow: this\n\n\r"}
	for _, c := range cases {
		bodies = append(bodies, c.silent...)
	}
	for _, body := range bodies {
		if got := string(Fix([]byte(body))); got != body {
			t.Errorf("%.200q became %.200q", body, got)
		}
	}
}

func TestFixClosesNothingThatWasMeantForAnotherHost(t *testing.T) {
	const sitemap = "Sitemap: https://www.example.com/s.xml\n"
	for _, c := range []struct{ site, body, want string }{
		{"", "Disallow: https://staging.example.com/", ""},
		{"", "Disallow: http://staging.example.com", ""},
		{"", "Dissalow: 'https://staging.example.com/*'", "Disallow: https://staging.example.com/*"},
		{"https://example.com/robots.txt", "Disallow: https://example.com/", ""},
		{"https://example.com/robots.txt", "Disallow: https://shop.example.com/cart", ""},
		{"", sitemap + "Disallow: shop.example.com/cart", ""},
		{"", sitemap + "Disallow: example.com/cart", sitemap + "Disallow: /cart"},
		{"", sitemap + "Disallow: https://shop.example.com/cart", ""},
		{"", "Disallow: https://a.test/a https://b.test/b", "Disallow: https://a.test/a\nDisallow: https://b.test/b"},
		{"https://example.com/robots.txt", sitemap + "Disallow: http://EXAMPLE.com/cart", sitemap + "Disallow: /cart"},
		{"robots.txt", "Disallow: https://a.test/?to=https://b.test # https://c.test", "Disallow: /?to=https://b.test # https://c.test"},
	} {
		if got, want := string(FixFor(c.site, []byte(c.body))), cmp.Or(c.want, c.body); got != want {
			t.Errorf("%q at %q: got %q, want %q", c.body, c.site, got, want)
		}
	}
}

var mendable = []string{"invisible-character", "directives-on-one-line", "misspelt-directive", "missing-colon", "no-leading-slash"}

func FuzzCheckAndFix(f *testing.F) {
	for _, c := range cases {
		for _, firing := range c.fires {
			if len(firing.body) < 1000 {
				f.Add([]byte(firing.body))
			}
		}
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		findings := Check("", body)
		for _, finding := range findings {
			if finding.Message == "" || finding.Fix == "" || slices.Contains(finding.URLs, "") {
				t.Errorf("incomplete: %+v", finding)
			}
		}
		mended := Fix(body)
		if findings == nil && !bytes.Equal(mended, body) {
			t.Errorf("a file with no findings became %q", mended)
		}
		for _, finding := range Check("", mended) {
			if slices.Contains(mendable, finding.ID) && !bytes.Equal(mended, body) {
				t.Errorf("%q still has %+v", mended, finding)
			}
		}
		diff, err := Diff(body, mended)
		if err != nil {
			return
		}
		from, to := robots.Parse(body), robots.Parse(mended)
		for _, change := range diff.Changes {
			confirm(t, from, to, change)
		}
	})
}
