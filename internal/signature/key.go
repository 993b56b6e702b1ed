package signature

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxKeyFile is in bytes, and leaves room for certificates beside the key.
const maxKeyFile = 64 << 10

var (
	// encoding/pem refuses a key that was indented or put on one line, as happens in a store of secrets.
	privateBlock = regexp.MustCompile(`(?s)-----BEGIN ([A-Z0-9 ]*)PRIVATE KEY-----(.*?)-----END`)
	lineBreaks   = regexp.MustCompile(`\s|\\[rn]`)
	// The second is how the base64 of every Ed25519 key starts.
	keyText = regexp.MustCompile(`PRIVATE KEY-----|BQYDK2VwBCIE`)
)

// ReadKey reads an Ed25519 private key from a PKCS #8 PEM file. Its errors hold nothing of the key.
func ReadKey(file string) (ed25519.PrivateKey, error) {
	if keyText.MatchString(file) {
		return nil, errors.New("give the name of the signing key's file, not the key itself")
	}
	source, err := os.Open(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read the signing key: %w", err)
	}
	defer source.Close()
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(source, maxKeyFile), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, fmt.Errorf("cannot read the signing key: %w", err)
	}
	key, err := parseKey(string(text))
	if err != nil {
		return nil, fmt.Errorf("cannot sign with %s: %w", file, err)
	}
	return key, nil
}

func parseKey(text string) (ed25519.PrivateKey, error) {
	const makeOne = `"mannerbot key NEW-FILE" makes one`
	blocks := privateBlock.FindAllStringSubmatch(text, 2)
	switch {
	case blocks == nil && (strings.Contains(text, "PUBLIC KEY") || strings.Contains(text, `"keys"`)):
		return nil, errors.New("it holds a public key: name the file of the private one")
	case blocks == nil:
		return nil, errors.New("it holds no whole private key in PEM form: " + makeOne)
	case len(blocks) > 1:
		return nil, errors.New("it holds several private keys: keep each in a file of its own")
	case blocks[0][1] == "ENCRYPTED ":
		return nil, errors.New(`the key has a passphrase: "openssl pkey -in FILE -out NEW-FILE" removes it`)
	case blocks[0][1] != "":
		return nil, fmt.Errorf("it holds a key in %sform, not an Ed25519 key in PKCS #8 form: %s", blocks[0][1], makeOne)
	}
	der, decodeErr := base64.StdEncoding.DecodeString(lineBreaks.ReplaceAllString(blocks[0][2], ""))
	parsed, parseErr := x509.ParsePKCS8PrivateKey(der)
	if decodeErr != nil || parseErr != nil {
		return nil, errors.New("the key is damaged, or is not an Ed25519 key: restore it, or " + makeOne)
	}
	key, ok := parsed.(ed25519.PrivateKey)
	if !ok {
		return nil, errors.New("it is not an Ed25519 key: " + makeOne)
	}
	return key, nil
}

// CreateKey writes a new key to a file that only its owner can read. It never replaces a file.
func CreateKey(file string) (ed25519.PrivateKey, error) {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, err
	}
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot make the key: %w", err)
	}
	err = errors.Join(pem.Encode(out, &pem.Block{Type: "PRIVATE KEY", Bytes: der}), out.Sync(), out.Close())
	if err != nil {
		return nil, fmt.Errorf("cannot make the key: %w", errors.Join(err, os.Remove(file)))
	}
	return key, nil
}
