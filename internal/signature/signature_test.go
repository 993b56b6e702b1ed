package signature

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// The public test key of RFC 9421, appendix B.1.4, and its thumbprint.
const (
	rfcKeyText = "MC4CAQAwBQYDK2VwBCIEIJ+DYvh6SEqVTm50DFtMDoQikTmiCqirVv9mWG9qfSnF"
	rfcPEM     = "-----BEGIN PRIVATE KEY-----\n" + rfcKeyText + "\n-----END PRIVATE KEY-----\n"
	rfcKeyID   = "poqkLGiymh_W0uP6PZFw-dvez3QJT5SolqXBCW38r0U"
)

func rfcKey(t *testing.T) ed25519.PrivateKey {
	t.Helper()
	key, err := parseKey(rfcPEM)
	if err != nil {
		t.Fatal(err)
	}
	return key
}

func TestTheVectorOfRFC9421(t *testing.T) {
	_, got := sign(rfcKey(t), `;created=1618884473;keyid="test-key-ed25519"`,
		component{`"date"`, "Tue, 20 Apr 2021 02:07:55 GMT"}, component{`"@method"`, "POST"}, component{`"@path"`, "/foo"},
		component{`"@authority"`, "example.com"}, component{`"content-type"`, "application/json"}, component{`"content-length"`, "18"})
	if got != ":wqcAqbmYJ2ji2glfAMaRy4gruYYnx2nEFN2HN6jrnDnQCK1u02Gb04v9EDgwUPiu4A0w6vuQv5lIp5WPpBKRCw==:" {
		t.Errorf("the signature of appendix B.2.6 is %s", got)
	}
}

// verifies checks a labelled signature over the given lines.
func verifies(key ed25519.PrivateKey, lines, input, signature string) bool {
	_, input, _ = strings.Cut(input, "=")
	_, signature, _ = strings.Cut(signature, "=")
	raw, _ := base64.StdEncoding.DecodeString(strings.Trim(signature, ":"))
	return ed25519.Verify(key.Public().(ed25519.PublicKey), []byte(lines+`"@signature-params": `+input), raw)
}

func TestEachFormIsSignedWhenAsked(t *testing.T) {
	for form, want := range map[Form]struct{ header, name string }{
		Bare:       {`"https://bot.example"`, `"signature-agent"`},
		Dictionary: {`sig1="https://bot.example"`, `"signature-agent";key="sig1"`},
	} {
		synctest.Test(t, func(t *testing.T) {
			signer, err := New(rfcKey(t), "https://bot.example", form)
			if err != nil {
				t.Fatal(err)
			}
			request, _ := http.NewRequest(http.MethodGet, "https://site.test/a", nil)
			nonces := map[string]bool{}
			for range 2 {
				time.Sleep(time.Hour)
				signer.Sign(request)
				now, input := time.Now().Unix(), strings.Join(request.Header["Signature-Input"], ", ")
				start := fmt.Sprintf(`sig1=("@authority" %s);created=%d;expires=%d;keyid="%s";alg="ed25519";tag="web-bot-auth";nonce=`,
					want.name, now, now+300, rfcKeyID)
				nonce, ok := strings.CutPrefix(input, start)
				if !ok || nonces[nonce] || !regexp.MustCompile(`^"[\w+/]{86}=="$`).MatchString(nonce) {
					t.Errorf("the input is %s", input)
				}
				nonces[nonce] = true
				lines := `"@authority": site.test` + "\n" + want.name + `: "https://bot.example"` + "\n"
				valid := verifies(signer.key, lines, input, request.Header.Get("Signature"))
				if !valid || request.Header.Get("Signature-Agent") != want.header {
					t.Errorf("%v does not verify", request.Header)
				}
			}
		})
	}
}

func TestTheAuthorityIsTheHostAsSent(t *testing.T) {
	signer, _ := New(rfcKey(t), "bot.example", Bare)
	for _, c := range []struct{ url, host, want string }{
		{"https://Site.TEST:443/", "", "site.test"},
		{"http://site.test:80/", "", "site.test"},
		{"http://site.test:/", "", "site.test"},
		{"http://site.test:443/", "", "site.test:443"},
		{"http://site.test:8080/", "", "site.test:8080"},
		{"https://[::1]:443/", "", "[::1]"},
		{"https://BÜCHER.test:8443/", "", "xn--bcher-kva.test:8443"},
		{"https://site.test/", "Other.test", "other.test"},
	} {
		request, _ := http.NewRequest(http.MethodGet, c.url, nil)
		request.Host = c.host
		signer.Sign(request)
		var wire strings.Builder
		if err := request.Write(&wire); err != nil || !strings.Contains(wire.String(), "\r\nHost: "+c.want+"\r\n") {
			t.Errorf("%s is sent as %q (%v)", c.url, &wire, err)
		}
		lines := `"@authority": ` + c.want + "\n" + `"signature-agent": "https://bot.example"` + "\n"
		if !verifies(signer.key, lines, request.Header.Get("Signature-Input"), request.Header.Get("Signature")) {
			t.Errorf("%s is not signed as %s", c.url, c.want)
		}
	}
}

func TestTheAgentsURL(t *testing.T) {
	for typed, want := range map[string]string{
		" HTTPS://Bot.Example:443/ ":          `"https://bot.example"`,
		`"https://bot.example"`:               `"https://bot.example"`,
		"https://bot.example" + DirectoryPath: `"https://bot.example"`,
		"bücher.example:8443":                 `"https://xn--bcher-kva.example:8443"`,
		"":                                    "is not a URL",
		"https://bot.example\r\nCookie: a":    "is not a URL",
		"http://bot.example":                  "only over https",
		"https://bot.example/keys.json":       "name just https://bot.example",
		"https://me:secret@bot.example":       "holds credentials",
	} {
		signer, err := New(rfcKey(t), typed, Bare)
		if err == nil && signer.header != want || err != nil && (want[0] == '"' || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gives the error %v, and not %s", typed, err, want)
		}
	}
	if _, err := New(rfcKey(t).Seed(), "bot.example", Bare); err == nil {
		t.Error("a seed was taken for a key")
	}
}

func TestEachKeySignsTheDirectory(t *testing.T) {
	keys := []ed25519.PrivateKey{rfcKey(t), ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))}
	body := Directory(keys...)
	var set struct{ Keys []map[string]string }
	const want = "map[crv:Ed25519 kid:" + rfcKeyID + " kty:OKP use:sig x:JrQLj5P_89iXES9-vFgrIy29clF9CC_oPPsw3c5D0bs]"
	if err := json.Unmarshal(body, &set); err != nil || len(set.Keys) != 2 || fmt.Sprint(set.Keys[0]) != want {
		t.Fatalf("the directory is %s (%v)", body, err)
	}
	header, err := DirectoryHeader("https://Bot.example/", time.Unix(4e9, 0), keys...)
	if err != nil {
		t.Fatal(err)
	}
	sum := sha256.Sum256(body)
	digest := "sha-256=:" + base64.StdEncoding.EncodeToString(sum[:]) + ":"
	lines := `"@authority";req: bot.example` + "\n" + `"content-digest": ` + digest + "\n"
	inputs, signatures := strings.Split(header.Get("Signature-Input"), ", "), strings.Split(header.Get("Signature"), ", ")
	for i, key := range keys {
		end := `;expires=4000000000;keyid="` + set.Keys[i]["kid"] + `";alg="ed25519";tag="http-message-signatures-directory"`
		if header.Get("Content-Digest") != digest || !strings.HasSuffix(inputs[i], end) || !verifies(key, lines, inputs[i], signatures[i]) {
			t.Errorf("key %d does not verify %v", i, header)
		}
	}
}
