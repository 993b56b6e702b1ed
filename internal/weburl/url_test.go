package weburl

import (
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
)

const base = URL("http://x.test/a/b/page?old=1")

func TestResolve(t *testing.T) {
	for ref, want := range map[string]URL{
		"":                         base,
		"#top":                     base,
		"?b=2&a=1":                 "http://x.test/a/b/page?b=2&a=1",
		" ../c\n":                  "http://x.test/a/c",
		"../../../c":               "http://x.test/c",
		"/q/%2e%2E/r":              "http://x.test/r",
		`\y z`:                     "http://x.test/y%20z",
		"/50%off":                  "http://x.test/50%25off",
		"/a%2Fb|c":                 "http://x.test/a%2Fb%7Cc",
		"//me:pw@BÜCHER.test.:80":  "http://xn--bcher-kva.test/",
		"HTTPS://%58.test:443/É?é": "https://x.test/%C3%89?%C3%A9",
		"http://0x7f.1:81":         "http://127.0.0.1:81/",
		"mailto:a@x.test":          "",
		"http://":                  "",
	} {
		if got, _ := base.Resolve(ref, nil); got != want {
			t.Errorf("%q leads to %q, want %q", ref, got, want)
		}
	}
	if got, _ := base.Resolve("/é?é", charmap.Windows1252); got != "http://x.test/%C3%A9?%E9" {
		t.Errorf("in a Windows-1252 page: %s", got)
	}
	if got, _ := base.Location(http.Header{"Location": {"/caf\xe9"}}); got != "http://x.test/caf%E9" {
		t.Errorf("a Location that is not UTF-8: %s", got)
	}
}

func TestTyped(t *testing.T) {
	for text, want := range map[string]URL{
		"Example.com": "https://example.com/", "localhost:8080/a": "https://localhost:8080/a", "[::1]:81": "https://[::1]:81/",
		"x.test/go?to=http://y": "https://x.test/go?to=http://y", " http://x.test ": "http://x.test/",
		"": "", "/path": "", "./file": "", "ftp://x.test/": "", "http://me:secret@x.test/": "", "two words": "",
	} {
		got, err := Typed(text)
		if got != want || (err != nil) != (want == "") || err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%q is %q (%v), want %q", text, got, err, want)
		}
	}
}

func TestKey(t *testing.T) {
	const id = "0123456789abcdef0123456789abcdef"
	for path, want := range map[string]string{
		"/%7Ea%2fb":                       "/~a%2Fb",
		"/a;jsessionid=7?x=1":             "/a?x=1",
		"/a?PHPSESSID=7":                  "/a",
		"/a?b=1&sid=" + id + "&a=2":       "/a?b=1&a=2",
		"/(S(" + id[:24] + "))/home.aspx": "/home.aspx",
		"/story?sid=7":                    "/story?sid=7",
	} {
		if got := URL("http://x.test" + path).Key(); got != "http://x.test"+want {
			t.Errorf("the key of %s is %s, want %s", path, got, want)
		}
	}
}

func TestTrap(t *testing.T) {
	for path, want := range map[string]bool{
		"/a/a/a/": false, "/a/b/a/c/a/d/a": true, "/?p=1&p=2&p=3&p=4": false, "/?p=1&p=1&q&p=1&p=1": true,
		"/" + strings.Repeat("x", MaxLength): true,
	} {
		if got := URL("http://x.test" + path).Trap(); (got != "") != want {
			t.Errorf("%.40s: %q", path, got)
		}
	}
}

// checkLink holds the short cut to the full parser, and a URL and its key to being settled forms.
func checkLink(t *testing.T, ref string) (plain bool) {
	full, err := base.resolveFully(ref, nil)
	short, plain := base.AppendPlain(nil, []byte(ref))
	if plain && string(short) != string(full) {
		t.Fatalf("%q: the short cut gives %q and the parser %q", ref, short, full)
	}
	if err != nil {
		return plain
	}
	if again, _ := Parse(string(full)); again != full {
		t.Fatalf("%q: %q is read again as %q", ref, full, again)
	}
	if sent, err := url.Parse(string(full)); err != nil || sent.RequestURI() != full.Path() {
		t.Fatalf("%q: net/url does not send %q as it is (%v)", ref, full, err)
	}
	if key := full.Key(); URL(key).Key() != key {
		t.Fatalf("%q: the key %q has the key %q", ref, key, URL(key).Key())
	}
	return plain
}

func TestLinksSettle(t *testing.T) {
	pieces := strings.Fields(`/ / / a b . .. ../ ./ ? # & = % %2e %2F %41 %c3 : ` +
		`@ é ; | ' http://x.test https://y.test // sid=1 ;jsessionid=2`)
	random, plain := rand.New(rand.NewPCG(3, 4)), 0
	for range 5000 {
		ref := ""
		for range random.IntN(7) {
			ref += pieces[random.IntN(len(pieces))]
		}
		if checkLink(t, ref) {
			plain++
		}
	}
	if plain < 1000 {
		t.Errorf("only %d links took the short cut", plain)
	}
}

func FuzzResolve(f *testing.F) {
	for _, ref := range []string{"../x?y=%41#z", "https://y.test/./a", "//[::1]:8/%", "/;jsessionid=1"} {
		f.Add(ref)
	}
	f.Fuzz(func(t *testing.T, ref string) { checkLink(t, ref) })
}
