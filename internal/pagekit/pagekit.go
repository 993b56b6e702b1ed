// Package pagekit is the look and the code that the audit's report and the local page share.
package pagekit

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io/fs"
	"strings"
)

var (
	//go:embed look.css
	look string
	//go:embed elements.js
	elements string
)

// A Bundle is all the style and script of a page, to be written into its head.
type Bundle struct {
	Style  template.CSS
	Script template.JS
	// Policy is a Content-Security-Policy under which the page loads nothing, and runs only that script.
	Policy string
}

// NewBundle joins a page's style sheets and scripts to the shared ones, in the order given. The scripts become one module.
func NewBundle(files fs.FS, names ...string) (Bundle, error) {
	style, script := look, elements
	for _, name := range names {
		text, err := fs.ReadFile(files, name)
		switch {
		case err != nil:
			return Bundle{}, err
		case strings.HasSuffix(name, ".css"):
			style += string(text)
		default:
			script += string(text)
		}
	}
	// A browser hashes the script after it has turned CRLF into LF.
	script = strings.ReplaceAll(script, "\r\n", "\n")
	hash := sha256.Sum256([]byte(script))
	policy := "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'"
	return Bundle{template.CSS(style), template.JS(script), policy}, nil
}
