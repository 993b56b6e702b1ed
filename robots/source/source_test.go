package source

import (
	"errors"
	"testing"

	"github.com/mannerbot/mannerbot/robots"
	"github.com/mannerbot/mannerbot/robots/lint"
)

func TestAPolicyNeverReplacesRulesThatWereNotRead(t *testing.T) {
	for _, c := range []struct {
		status  int
		body    string
		written bool
	}{{200, "User-agent: *", true}, {404, "", true}, {403, "", false}, {302, "", false}, {200, "<html>Checking your browser", false}} {
		file := File{Name: "the site", Body: []byte(c.body), Reply: &robots.Copy{Status: c.status}}
		if _, err := file.WritePolicy([]lint.Wish{{Who: "GPTBot"}}); (err == nil) != c.written {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestDiffTakesOnlyWhatWasMeantAsRules(t *testing.T) {
	for body, refused := range map[string]bool{
		"": false, "# none": false, "Sitemap: https://example.com/s.xml": false, "User agent *\nHello there\nAnd again": false,
		`{"id":"broken-link"}`: true, "url,status\n/,200": true, "<!doctype html>": true,
		"robots.txt:1: error: This is wrong.\n  1 | x\n  fix: Put this line above it:\n  User-agent: *": true,
	} {
		if _, err := Diff(File{Body: []byte(body)}, File{}); errors.Is(err, lint.ErrNotRobotsTxt) != refused {
			t.Errorf("%q: got %v", body, err)
		}
	}
}
