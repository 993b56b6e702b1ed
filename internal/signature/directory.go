package signature

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/mannerbot/mannerbot/internal/weburl"
)

// DirectoryPath is where a site publishes the keys of its bot.
const DirectoryPath = "/.well-known/http-message-signatures-directory"

// directoryOrigin reads the address of a site that has a directory, or of the directory itself.
func directoryOrigin(typed string) (string, error) {
	site, err := weburl.Typed(strings.Trim(typed, "\" \t"))
	if err != nil {
		return "", fmt.Errorf("the site that publishes the signing key: %w", err)
	}
	switch {
	case !strings.HasPrefix(site.Origin(), "https://"):
		return "", fmt.Errorf("verifiers fetch a signing key only over https, and so not from %s", site.Origin())
	case site.Path() != "/" && site.Path() != DirectoryPath:
		return "", fmt.Errorf("verifiers look for a key only at %s: publish it there, and name just %s", DirectoryPath, site.Origin())
	}
	return site.Origin(), nil
}

// A jwk is a public key as RFC 8037 writes it.
type jwk struct {
	Type  string `json:"kty"`
	Curve string `json:"crv"`
	X     string `json:"x"`
	// ID is the key's thumbprint (RFC 7638).
	ID  string `json:"kid"`
	Use string `json:"use"`
}

func publicKey(key ed25519.PrivateKey) jwk {
	x := base64.RawURLEncoding.EncodeToString(key.Public().(ed25519.PublicKey))
	thumbprint := sha256.Sum256([]byte(`{"crv":"Ed25519","kty":"OKP","x":"` + x + `"}`))
	return jwk{Type: "OKP", Curve: "Ed25519", X: x, ID: base64.RawURLEncoding.EncodeToString(thumbprint[:]), Use: "sig"}
}

// Directory returns the JSON key set that publishes the keys' public halves. The same keys always give the same bytes.
func Directory(keys ...ed25519.PrivateKey) []byte {
	var public []jwk
	for _, key := range keys {
		public = append(public, publicKey(key))
	}
	text, _ := json.MarshalIndent(map[string][]jwk{"keys": public}, "", "  ") // Strings always encode.
	return append(text, '\n')
}

// DirectoryHeader returns the headers with which the site at agentURL serves [Directory].
// They hold a signature by each key, which shows that the key's owner chose that site.
func DirectoryHeader(agentURL string, expires time.Time, keys ...ed25519.PrivateKey) (http.Header, error) {
	origin, err := directoryOrigin(agentURL)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(Directory(keys...))
	digest := component{`"content-digest"`, "sha-256=" + byteSequence(sum[:])}
	host := component{`"@authority";req`, strings.TrimPrefix(origin, "https://")}
	var inputs, signatures []string
	for i, key := range keys {
		params := parameters(publicKey(key).ID, time.Now(), expires, "http-message-signatures-directory")
		input, signature := sign(key, params, host, digest)
		inputs = append(inputs, fmt.Sprintf("sig%d=%s", i+1, input))
		signatures = append(signatures, fmt.Sprintf("sig%d=%s", i+1, signature))
	}
	return http.Header{
		"Content-Type": {"application/http-message-signatures-directory+json"},
		// A proxy that compressed the reply would break its digest.
		"Cache-Control":   {"max-age=86400, no-transform"},
		"Content-Digest":  {digest.value},
		"Signature-Input": {strings.Join(inputs, ", ")},
		"Signature":       {strings.Join(signatures, ", ")},
	}, nil
}
