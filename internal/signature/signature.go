// Package signature proves who sends a request, by Web Bot Auth: an HTTP message signature (RFC 9421) made with an Ed25519 key.
package signature

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

// A Form is a way to write the Signature-Agent header.
type Form int

const (
	// Bare is `"URL"`, the only form that Cloudflare takes.
	Bare Form = iota
	// Dictionary is `sig1="URL"`, which the IETF's draft asks for.
	Dictionary
)

const (
	label = "sig1"
	// lifetime allows for a slow connection and for clocks that differ, and bounds how long a copied signature works.
	lifetime = 5 * time.Minute
	// nonceSize is in bytes. Some verifiers take no other size.
	nonceSize = 64
)

// A Signer signs requests. It is safe for concurrent use.
type Signer struct {
	key   ed25519.PrivateKey
	keyID string
	// header is the value of Signature-Agent, and agent is the part of it that is signed.
	header string
	agent  component
}

// New returns a signer whose public key is in the directory of the site at agentURL.
func New(key ed25519.PrivateKey, agentURL string, form Form) (*Signer, error) {
	if len(key) != ed25519.PrivateKeySize {
		return nil, errors.New("the signing key is not an Ed25519 private key")
	}
	origin, err := directoryOrigin(agentURL)
	if err != nil {
		return nil, err
	}
	quoted := `"` + origin + `"`
	signer := &Signer{key: key, keyID: publicKey(key).ID, header: quoted, agent: component{`"signature-agent"`, quoted}}
	if form == Dictionary {
		signer.header = label + "=" + quoted
		signer.agent.name += `;key="` + label + `"`
	}
	return signer, nil
}

// Sign sets the three headers of a signature made now, in place of any that the request had.
// It also sets Host to the normal form that it signs.
func (s *Signer) Sign(request *http.Request) {
	request.Host = authority(request)
	nonce := make([]byte, nonceSize)
	rand.Read(nonce)
	now := time.Now()
	params := parameters(s.keyID, now, now.Add(lifetime), "web-bot-auth") + `;nonce="` + base64.StdEncoding.EncodeToString(nonce) + `"`
	input, signature := sign(s.key, params, component{`"@authority"`, request.Host}, s.agent)
	if request.Header == nil {
		request.Header = http.Header{}
	}
	request.Header.Set("Signature-Agent", s.header)
	request.Header.Set("Signature-Input", label+"="+input)
	request.Header.Set("Signature", label+"="+signature)
}

// authority returns the request's host in lower-case ASCII, with its port unless that is the scheme's own.
func authority(request *http.Request) string {
	host := strings.ToLower(cmp.Or(request.Host, request.URL.Host))
	// net/http refuses to send a name that has no ASCII form.
	if ascii, err := httpguts.PunycodeHostPort(host); err == nil {
		host = ascii
	}
	defaultPort := ":80"
	if request.URL.Scheme == "https" {
		defaultPort = ":443"
	}
	return strings.TrimSuffix(strings.TrimSuffix(host, defaultPort), ":")
}

// A component is one part of a message that a signature covers. Its name has its quotes and parameters.
type component struct{ name, value string }

func parameters(keyID string, created, expires time.Time, tag string) string {
	return fmt.Sprintf(`;created=%d;expires=%d;keyid="%s";alg="ed25519";tag="%s"`, created.Unix(), expires.Unix(), keyID, tag)
}

// sign returns what follows the label in Signature-Input and in Signature (RFC 9421, sections 2.5 and 3.1).
func sign(key ed25519.PrivateKey, params string, covered ...component) (input, signature string) {
	var base []byte
	var names []string
	for _, part := range covered {
		base = fmt.Appendf(base, "%s: %s\n", part.name, part.value)
		names = append(names, part.name)
	}
	input = "(" + strings.Join(names, " ") + ")" + params
	base = append(base, `"@signature-params": `+input...)
	return input, byteSequence(ed25519.Sign(key, base))
}

// byteSequence writes bytes as a structured header does (RFC 9651).
func byteSequence(data []byte) string { return ":" + base64.StdEncoding.EncodeToString(data) + ":" }
