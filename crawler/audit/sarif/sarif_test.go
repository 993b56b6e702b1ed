package sarif

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/robots/lint"
)

func written(t *testing.T, results ...Result) string {
	t.Helper()
	var log, compact bytes.Buffer
	if err := Write(&log, results); err != nil {
		t.Fatal(err)
	}
	if err := json.Compact(&compact, log.Bytes()); err != nil {
		t.Fatal(err)
	}
	return compact.String()
}

func TestACleanRunHasAnEmptyListOfResults(t *testing.T) {
	if got := written(t); !strings.Contains(got, `"results":[]`) || !strings.Contains(got, `"version":"2.1.0"`) {
		t.Errorf("got %s", got)
	}
}

func TestResults(t *testing.T) {
	got := written(t,
		Result{lint.Finding{ID: "a", Level: lint.Note, Message: "See [this](x) {0}.", Fix: "Mend it.", Line: 2, Lines: []int{2, 7}},
			"./my site/robots.txt"},
		Result{lint.Finding{ID: "b", Level: lint.Error, URLs: []string{"http://[::1]:81/p?f[x]=1|2"}}, ""},
		Result{lint.Finding{ID: "a", Level: lint.Warning}, "a:b.txt"},
	)
	for _, want := range []string{
		`"text":"See \\[this\\](x) {{0}}.\nMend it."`,
		`"locations":[{"physicalLocation":{"artifactLocation":{"uri":"my%20site/robots.txt"},"region":{"startLine":2}}}]`,
		`"relatedLocations":[{"physicalLocation":{"artifactLocation":{"uri":"my%20site/robots.txt"},"region":{"startLine":7}}}]`,
		`{"artifactLocation":{"uri":"http://[::1]:81/p?f%5Bx%5D=1%7C2"}}`,
		`{"artifactLocation":{"uri":"./a:b.txt"}}`,
		`"ruleId":"b","ruleIndex":1`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%s\nlacks %s", got, want)
		}
	}
	if strings.Count(got, `"id":"a"`) != 1 || strings.Count(got, `"ruleId":"a","ruleIndex":0`) != 2 {
		t.Errorf("two results do not share their rule: %s", got)
	}
}
