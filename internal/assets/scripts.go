package assets

import (
	"regexp"
	"strings"
)

// staticImport matches the file that an import or export statement names. A module does not run without it.
var staticImport = regexp.MustCompile(`port\s*(?:[\w$*{},\s]+?from\s*)?["'](\.{0,2}/[^"'\s\\]+\.m?js(?:\?[^"'\s\\]*)?)["']`)

// InScript returns the references to the modules that a script needs, each once. The script is at the given path.
func InScript(text []byte, path string) []string {
	var found list
	for _, match := range staticImport.FindAllSubmatch(text, -1) {
		found.add(string(match[1]))
	}
	// A VitePress page loads the lean half of its module. A click that leads to the page loads the whole one.
	if stem, ok := strings.CutSuffix(path, ".lean.js"); ok {
		found.add(stem + ".js")
	}
	return found.references
}
