// Package sarif writes findings in SARIF 2.1.0, in the form and within the limits that GitHub's code scanning takes.
package sarif

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/internal/plain"
	"github.com/mannerbot/mannerbot/internal/version"
)

// GitHub shows 5,000 results of a run, and 100 locations of a result. It rejects a file that has many more, or over 10 MB in gzip,
// so only the first results list all their places.
const maxResults, maxLocations, fullResults, fewLocations = 5000, 100, 250, 5

// An object is a JSON object, under the names of the standard.
type object = map[string]any

// Write writes a log of one run, whose findings come heaviest first. Notes say what the run left out.
// Code scanning closes the alerts that a run lacks, so fixed findings are not written.
func Write(w io.Writer, findings []audit.Finding, notes ...string) error {
	findings = slices.DeleteFunc(slices.Clone(findings), func(f audit.Finding) bool { return f.Baseline == audit.Fixed })
	if len(findings) > maxResults {
		notes = append(slices.Clip(notes), fmt.Sprintf("Only the first %d of the %d findings are listed.", maxResults, len(findings)))
		findings = findings[:maxResults]
	}
	var ids []string
	rules, results, notifications, uses := []object{}, []object{}, []object{}, map[string]int{}
	for i, f := range findings {
		if !slices.Contains(ids, f.ID) {
			ids, rules = append(ids, f.ID), append(rules, rule(f.ID))
		}
		most := maxLocations
		if i >= fullResults {
			most = fewLocations
		}
		row, hash := result(f, most), fingerprint(f)
		uses[hash]++
		row["ruleIndex"] = slices.Index(ids, f.ID)
		row["partialFingerprints"] = object{"primaryLocationLineHash": fmt.Sprint(hash, ":", uses[hash])}
		results = append(results, row)
	}
	for _, note := range notes {
		notifications = append(notifications, object{"level": "warning", "message": text(note)})
	}
	encoder := plain.NewJSONEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "mannerbot", "version": version.String(), "rules": rules}},
			"invocations": []object{{"executionSuccessful": true, "toolExecutionNotifications": notifications}},
			"results":     results,
		}},
	})
}

// fingerprint stays the same while a finding has the same causes, wherever its line moves.
func fingerprint(f audit.Finding) string {
	sum := sha256.Sum256([]byte(f.ID + "\n" + strings.Join(slices.Sorted(slices.Values(f.Causes())), "\n")))
	return fmt.Sprintf("%x", sum[:8])
}

var baselineStates = map[audit.Standing]string{audit.New: "new", audit.Known: "unchanged"}

func result(f audit.Finding, most int) object {
	// SARIF has the same three levels.
	row := object{"ruleId": f.ID, "level": f.Level, "message": text(f.Message + "\n" + f.Fix)}
	places := locations(f)
	row["locations"] = places[:1]
	if len(places) > 1 {
		row["relatedLocations"] = places[1:min(len(places), most)]
	}
	if f.Baseline != "" {
		row["baselineState"] = baselineStates[f.Baseline]
	}
	properties := object{"fix": f.Fix}
	if len(f.URLs) > 0 {
		properties["urls"] = f.URLs[:min(len(f.URLs), most)]
	}
	if len(f.Agents) > 0 {
		properties["agents"] = f.Agents
	}
	row["properties"] = properties
	return row
}

// locations returns at least one, since GitHub rejects a result that has none.
func locations(f audit.Finding) (places []object) {
	if f.Source != "" {
		places = append(places, location(uriOf(f.Source), f.Line))
		for _, line := range f.Lines[min(len(f.Lines), 1):] {
			places = append(places, location(uriOf(f.Source), line))
		}
		return places
	}
	names := f.Paths
	if names == nil {
		names = f.Places()
	}
	var uris []string
	for _, name := range names {
		if uri := uriOf(name); !slices.Contains(uris, uri) {
			uris, places = append(uris, uri), append(places, location(uri, 1))
		}
	}
	if places == nil {
		return []object{location(indexName, 1)}
	}
	return places
}

// In a message, brackets make a link and braces a placeholder. A site's text must make neither.
var markup = strings.NewReplacer(`[`, `\[`, `]`, `\]`, `{`, `{{`, `}`, `}}`)

func text(message string) object { return object{"text": markup.Replace(message)} }

func location(uri string, line int) object {
	return object{"physicalLocation": object{"artifactLocation": object{"uri": uri}, "region": object{"startLine": max(line, 1)}}}
}

const indexName = "index.html"

// uriOf returns a relative path for a URL or a file, because GitHub rejects a whole upload for one location with another scheme.
func uriOf(name string) string {
	if _, rest, isURL := strings.Cut(name, "://"); isURL {
		rest, _, _ = strings.Cut(rest, "?")
		rest, _, _ = strings.Cut(rest, "#")
		if _, name, _ = strings.Cut(rest, "/"); name == "" || strings.HasSuffix(name, "/") {
			name += indexName
		}
		if decoded, err := url.PathUnescape(name); err == nil {
			name = decoded
		}
		name = strings.TrimLeft(name, "/")
	} else if filepath.IsAbs(name) {
		name = relative(name)
	}
	return (&url.URL{Path: filepath.ToSlash(filepath.Clean(name))}).String()
}

// relative counts from the working folder, which in CI is the repository.
func relative(name string) string {
	folder, _ := os.Getwd()
	if path, err := filepath.Rel(folder, name); err == nil {
		return path
	}
	return filepath.Base(name)
}
