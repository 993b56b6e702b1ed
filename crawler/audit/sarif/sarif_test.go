package sarif

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/robots/lint"
)

func written(t *testing.T, findings ...audit.Finding) string {
	t.Helper()
	var log, compact bytes.Buffer
	if err := Write(&log, findings); err != nil {
		t.Fatal(err)
	}
	if err := json.Compact(&compact, log.Bytes()); err != nil {
		t.Fatal(err)
	}
	return compact.String()
}

func TestACleanRunHasAnEmptyListOfResults(t *testing.T) {
	got := written(t, audit.Finding{Baseline: audit.Fixed})
	if !strings.Contains(got, `"results":[]`) || !strings.Contains(got, `"version":"2.1.0"`) {
		t.Errorf("got %s", got)
	}
}

func TestResults(t *testing.T) {
	got := written(t,
		audit.Finding{
			Finding: lint.Finding{ID: "a", Level: lint.Note, Message: "See [this](x) {0}.", Fix: "Mend it.", Line: 2, Lines: []int{2, 7}},
			Source:  "./my site/robots.txt",
		},
		audit.Finding{Finding: lint.Finding{ID: "b", URLs: []string{"https://a.example/gone", "https://a.example/"}}, Targets: 1},
		audit.Finding{Finding: lint.Finding{ID: "a"}, Baseline: audit.Known},
	)
	for _, want := range []string{
		`"text":"See \\[this\\](x) {{0}}.\nMend it."`,
		`"locations":[{"physicalLocation":{"artifactLocation":{"uri":"my%20site/robots.txt"},"region":{"startLine":2}}}]`,
		`"relatedLocations":[{"physicalLocation":{"artifactLocation":{"uri":"my%20site/robots.txt"},"region":{"startLine":7}}}]`,
		`"relatedLocations":[{"physicalLocation":{"artifactLocation":{"uri":"gone"},"region":{"startLine":1}}}],"ruleId":"b","ruleIndex":1`,
		`"baselineState":"unchanged"`, `"fullDescription":`, `"help":`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%s\nlacks %s", got, want)
		}
	}
	if strings.Count(got, `"id":"a"`) != 1 || strings.Count(got, `"ruleId":"a","ruleIndex":0`) != 2 || strings.Count(got, `"locations"`) != 3 {
		t.Errorf("two results do not share their rule, or one has no location: %s", got)
	}
}

func TestEveryLocationIsRelative(t *testing.T) {
	absolute, _ := filepath.Abs("public/a.html")
	for name, want := range map[string]string{
		"http://[::1]:81/p?f[x]=1|2": "p", "https://a.example": "index.html", "https://a.example//caf%C3%A9/#x": "caf%C3%A9/index.html",
		"https://a.example/http://b": "./http:/b", "a:b.txt": "./a:b.txt", absolute: "public/a.html",
	} {
		if got := uriOf(name); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestAFingerprintOutlivesAMovedLine(t *testing.T) {
	hash := func(line int, text string) string {
		f := audit.Finding{Finding: lint.Finding{ID: "a", Line: line, Text: text}, Source: "robots.txt"}
		return regexp.MustCompile(`"primaryLocationLineHash":"\w+:1"`).FindString(written(t, f))
	}
	if hash(2, "Disallow: x") != hash(9, "Disallow: x") || hash(2, "Disallow: x") == hash(2, "Disallow: y") {
		t.Error("the fingerprint goes by the line's number")
	}
}

func TestLimits(t *testing.T) {
	f := audit.Finding{Finding: lint.Finding{ID: "a"}}
	for i := range 2000 {
		f.URLs = append(f.URLs, fmt.Sprint("https://a.example/", i))
	}
	if got := strings.Count(written(t, f), "physicalLocation"); got != maxLocations {
		t.Errorf("a result has %d locations", got)
	}
	got := written(t, slices.Repeat([]audit.Finding{{}}, maxResults+1)...)
	if strings.Count(got, `"ruleId"`) != maxResults || !strings.Contains(got, "Only the first 5000 of the 5001") {
		t.Errorf("got %d results", strings.Count(got, `"ruleId"`))
	}
}

func TestEveryFindingIsDescribed(t *testing.T) {
	for _, id := range slices.Concat(audit.IDs(), lint.IDs()) {
		if descriptions[id] == "" {
			t.Errorf("%s has no description", id)
		}
	}
}
