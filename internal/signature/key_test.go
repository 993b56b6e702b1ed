package signature

import (
	"crypto/ecdh"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func keyFile(t *testing.T, text string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "bot.pem")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestAKeyAsPeopleSaveIt(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(rfcPEM)
	for _, text := range []string{
		"\uFEFF" + strings.ReplaceAll(rfcPEM, "\n", "\r\n"),
		wide,
		"  " + strings.ReplaceAll(rfcPEM, "\n", "\n\n  "),
		strings.ReplaceAll(rfcPEM, "\n", " "),
		strings.ReplaceAll(rfcPEM, "\n", `\n`),
		"Our bot's key\n-----BEGIN PUBLIC KEY-----\nAAAA\n-----END PUBLIC KEY-----\n" + strings.TrimSpace(rfcPEM),
	} {
		if key, err := ReadKey(keyFile(t, text)); err != nil || !key.Equal(rfcKey(t)) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestABadKeyIsExplainedAndNotShown(t *testing.T) {
	other, _ := ecdh.X25519().NewPrivateKey(rfcKey(t).Seed())
	der, _ := x509.MarshalPKCS8PrivateKey(other)
	labelled := func(label string) string { return keyFile(t, strings.ReplaceAll(rfcPEM, "PRIVATE", label)) }
	for file, want := range map[string]string{
		keyFile(t, ""):                                    "no whole private key",
		keyFile(t, rfcPEM[:90]):                           "no whole private key",
		keyFile(t, rfcPEM+rfcPEM):                         "several",
		keyFile(t, string(Directory(rfcKey(t)))):          "public key",
		labelled("PUBLIC"):                                "public key",
		labelled("ENCRYPTED PRIVATE"):                     "passphrase",
		labelled("OPENSSH PRIVATE"):                       "OPENSSH form",
		keyFile(t, strings.Replace(rfcPEM, "SnF", "", 1)): "damaged",
		keyFile(t, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))): "not an Ed25519 key",
		t.TempDir(): "cannot read",
		rfcPEM:      "not the key itself",
		rfcKeyText:  "not the key itself",
	} {
		if _, err := ReadKey(file); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), rfcKeyText[24:36]) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestANewKeyIsPrivateAndNeverReplaced(t *testing.T) {
	file := filepath.Join(t.TempDir(), "bot.pem")
	made, err := CreateKey(file)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := CreateKey(file); err == nil {
		t.Error("the key was replaced")
	}
	if read, err := ReadKey(file); err != nil || !read.Equal(made) {
		t.Errorf("the key does not read back: %v", err)
	}
	if info, _ := os.Stat(file); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("its mode is %v", info.Mode())
	}
}
