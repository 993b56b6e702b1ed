package cookies

import (
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func at(address string) *url.URL {
	u, err := url.Parse(address)
	if err != nil {
		panic(err)
	}
	return u
}

var home = at("https://www.a.test/")

func wantHeader(t *testing.T, jar http.CookieJar, u *url.URL, typed, want string) {
	t.Helper()
	if got := Header(jar, u, typed); got != want {
		t.Errorf("%s gets %.200q, want %q", u, got, want)
	}
}

func TestCookiesGoBackByteForByte(t *testing.T) {
	for _, pair := range []string{
		`id={"consent":true,"v":2}`, `id="quoted"`, `id=""`, `id="`, `id=a b,c`, `id=a\b`, "id=é\xff", "id=", "id=a=b", "cart[1]=x",
		"nameless",
	} {
		standard, _ := cookiejar.New(nil)
		for _, jar := range []http.CookieJar{NewJar(), standard} {
			Store(jar, home,
				[]string{" " + pair + " ; Path=/; Max-Age=99999999999999", "", "bad=\x01", "big=" + strings.Repeat("x", maxCookieBytes)})
			wantHeader(t, jar, home, "", pair)
		}
	}
}

func TestACookieStaysWithinItsSite(t *testing.T) {
	jar := NewJar()
	Store(jar, home, []string{"host=1", "site=1; Domain=.a.test", "tls=1; Secure", "other=1; Domain=b.test", "all=1; Domain=test"})
	wantHeader(t, jar, at("http://www.a.test:8080/x"), "", "host=1; site=1")
	wantHeader(t, jar, at("https://shop.a.test/"), "", "site=1")
	wantHeader(t, jar, at("https://b.test/"), "", "")
}

func TestTheServerOverrulesATypedCookie(t *testing.T) {
	const typed = "id=stale;lang=en; "
	for setCookie, want := range map[string]string{
		"id=fresh":                  "lang=en; id=fresh",
		"ID=other":                  "id=stale; lang=en; ID=other",
		"id=; Max-Age=0":            "lang=en",
		"id=; Max-Age=0; Path=/old": "id=stale; lang=en",
		"id=x; expires=Thursday, 01-Jan-70 00:00:01 GMT": "lang=en",
	} {
		jar := NewJar()
		Store(jar, home, []string{setCookie})
		wantHeader(t, jar, home, typed, want)
		wantHeader(t, jar, at("https://shop.a.test/"), typed, "id=stale; lang=en")
	}
	wantHeader(t, nil, home, typed, typed)
}

func TestASiteIsBoundedAndKeepsItsLogin(t *testing.T) {
	jar := NewJar()
	Store(jar, home, []string{"login=1"})
	for i := range 2 * maxPerSite {
		Store(jar, home.JoinPath(fmt.Sprint(i), "page"), []string{"seen=1"})
	}
	wantHeader(t, jar, at("https://www.a.test/0/page"), "", "login=1")
	wantHeader(t, jar, at("https://www.a.test/359/page"), "", "seen=1; login=1")
	for i := range 2 * maxPerSite {
		Store(jar, home, []string{fmt.Sprintf("c%d=1", i), "again=1"})
	}
	if n := len(jar.Cookies(home)); n != maxPerSite {
		t.Errorf("the site has %d cookies", n)
	}
}

func TestAJarIsBoundedAndKeepsWhatTheUserGave(t *testing.T) {
	jar, err := parseFile("www.a.test\tFALSE\t/\tFALSE\t0\tlogin\t1")
	if err != nil {
		t.Fatal(err)
	}
	large := "c=" + strings.Repeat("x", 4000)
	site := func(i int) *url.URL { return at(fmt.Sprintf("https://site%d.test/", i)) }
	for i := range maxJarBytes / len(large) {
		Store(jar, site(i), []string{large})
		wantHeader(t, jar, site(0), "", large)
	}
	wantHeader(t, jar, site(1), "", "")
	wantHeader(t, jar, home, "", "login=1")
}

func readText(t *testing.T, text string) (http.CookieJar, error) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "cookies.txt")
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadFile(name)
}

func TestReadFile(t *testing.T) {
	const clean = "# Netscape HTTP Cookie File\n\n" +
		"#HttpOnly_.a.test\tTRUE\t/\tTRUE\t13400000000000000\tsession\t{\"a\": \"é\"}\n" +
		"WWW.a.test:8443\tFALSE\t/\tFALSE\t0\tempty\t\n" +
		"www.a.test\tFALSE\t/\tFALSE\t1000.5\texpired\tx\n" +
		"::1\tFALSE\t/\tFALSE\t-1\tlocal\t1\n" +
		"127.0.0.1\tTRUE\t/\tFALSE\t0\tlocal\t2\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean": clean, "BOM": "\uFEFF" + clean, "UTF-16": utf16,
		"CRLF":       strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":         strings.ReplaceAll(clean, "\n", "\r"),
		"spaces":     strings.ReplaceAll(clean, "\t", "   "),
		"lower case": strings.NewReplacer("TRUE", "true", "FALSE", "false").Replace(clean),
	} {
		t.Run(name, func(t *testing.T) {
			jar, err := readText(t, text)
			if err != nil {
				t.Fatal(err)
			}
			wantHeader(t, jar, home, "", `session={"a": "é"}; empty=`)
			wantHeader(t, jar, at("http://shop.a.test/"), "", "")
			wantHeader(t, jar, at("http://[::1]:81/"), "", "local=1")
			wantHeader(t, jar, at("http://127.0.0.1:81/"), "", "local=2")
			Store(jar, home, []string{"session=new; Domain=a.test", "empty=; Max-Age=0"})
			wantHeader(t, jar, home, "", "session=new")
		})
	}
}

func TestReadFileNamesTheFaultButNoValue(t *testing.T) {
	for text, want := range map[string]string{
		"# only a comment\n":                              "no cookies",
		"\n\nsession=s3cret\n":                            "line 3",
		`[{"name": "session", "value": "s3cret"}]`:        "JSON",
		"a.test\tFALSE\t/\tFALSE\t1\tid\ts3cret":          "expired",
		"https://a.test\tFALSE\t/\tFALSE\t0\tid\ts3cret":  "host name",
		"a.test\tFALSE\t/\tFALSE\t0\tid\ts3cret; admin=1": "semicolon",
	} {
		_, err := readText(t, text)
		if message := fmt.Sprint(err); !strings.Contains(message, want) || strings.Contains(message, "s3cret") {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestScriptsSeeOnlyWhatIsKnownNotToBeHTTPOnly(t *testing.T) {
	file, err := parseFile("#HttpOnly_www.a.test\tFALSE\t/\tFALSE\t0\tlogin\t1\n.a.test\tTRUE\t/\tFALSE\t0\ttoken\t2\n")
	if err != nil {
		t.Fatal(err)
	}
	users, _ := cookiejar.New(nil)
	Store(users, home, []string{"login=1"})
	adopted := Adopt(users)
	Store(adopted, home, []string{"token=2; Domain=a.test"})
	token := Place{Name: "token", Domain: ".a.test", Path: "/"}
	for _, jar := range []*Jar{file, adopted} {
		Store(jar, home, []string{"hidden=3; HttpOnly", "gone=4; Max-Age=0", "stray=5; Domain=b.test"})
		if got := jar.ForScripts("a.test"); len(got) != 1 || got[token].Value != "2" {
			t.Errorf("scripts see %v", got)
		}
		jar.SetByScript(token, ScriptCookie{Value: "new"})
		jar.SetByScript(Place{Name: "hidden", Domain: "www.a.test", Path: "/"}, ScriptCookie{Value: "mine"})
		wantHeader(t, jar, home, "", "login=1; token=new; hidden=3")
	}
}
