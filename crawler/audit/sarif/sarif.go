// Package sarif writes findings in SARIF 2.1.0, the format that code scanning reads.
package sarif

import (
	"encoding/json"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/internal/version"
	"github.com/mannerbot/mannerbot/robots/lint"
)

// A Result is a finding and the robots.txt that it is about.
type Result struct {
	lint.Finding
	// File is a URL or a file's name. If it is empty, the finding's place is its first URL.
	File string
}

// An object is a JSON object, under the names of the standard.
type object = map[string]any

// Write writes a log of one run. With no results that is a clean run, which closes the alerts of earlier ones.
func Write(w io.Writer, results []Result) error {
	var ids []string
	rules, rows := []object{}, []object{}
	for _, r := range results {
		if !slices.Contains(ids, r.ID) {
			ids = append(ids, r.ID)
			rules = append(rules, object{"id": r.ID, "shortDescription": text(strings.ReplaceAll(r.ID, "-", " "))})
		}
		rows = append(rows, r.row(slices.Index(ids, r.ID)))
	}
	driver := object{"name": "mannerbot", "version": version.String(), "rules": rules}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs":    []object{{"tool": object{"driver": driver}, "results": rows}},
	})
}

func (r Result) row(ruleIndex int) object {
	// SARIF has the same three levels.
	row := object{"ruleId": r.ID, "ruleIndex": ruleIndex, "level": r.Level, "message": text(r.Message + "\n" + r.Fix)}
	switch {
	case r.File != "":
		row["locations"] = []object{location(r.File, r.Line)}
	case len(r.URLs) > 0:
		row["locations"] = []object{location(r.URLs[0], 0)}
	}
	if len(r.Lines) > 1 {
		var related []object
		for _, line := range r.Lines[1:] {
			related = append(related, location(r.File, line))
		}
		row["relatedLocations"] = related
	}
	properties := object{"fix": r.Fix}
	if len(r.URLs) > 0 {
		properties["urls"] = r.URLs
	}
	if len(r.Agents) > 0 {
		properties["agents"] = r.Agents
	}
	row["properties"] = properties
	return row
}

// In a message, brackets make a link and braces a placeholder. A site's text must make neither.
var markup = strings.NewReplacer(`[`, `\[`, `]`, `\]`, `{`, `{{`, `}`, `}}`)

func text(message string) object { return object{"text": markup.Replace(message)} }

func location(name string, line int) object {
	place := object{"artifactLocation": object{"uri": uriOf(name)}}
	if line > 0 {
		place["region"] = object{"startLine": line}
	}
	return object{"physicalLocation": place}
}

// Browsers send these as they are, but a URI may not hold them in its path or query.
var notInURI = strings.NewReplacer(
	" ", "%20", `"`, "%22", "[", "%5B", `\`, "%5C", "]", "%5D", "^", "%5E", "`", "%60", "{", "%7B", "|", "%7C", "}", "%7D")

// uriOf keeps a relative file name relative, because code scanning looks for it in the repository.
func uriOf(name string) string {
	if scheme, rest, isURL := strings.Cut(name, "://"); isURL {
		host, path, _ := strings.Cut(rest, "/")
		return scheme + "://" + host + "/" + notInURI.Replace(path)
	}
	file := url.URL{Path: filepath.ToSlash(filepath.Clean(name))}
	if filepath.IsAbs(name) {
		file.Scheme, file.Path = "file", "/"+strings.TrimPrefix(file.Path, "/")
	}
	return file.String()
}
