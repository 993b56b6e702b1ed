package audit_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/audit"
	"github.com/mannerbot/mannerbot/crawler/audit/report"
	"github.com/mannerbot/mannerbot/robots/lint"
)

func baselineOf(t *testing.T, result *audit.Result) *audit.Baseline {
	t.Helper()
	var lines bytes.Buffer
	if err := report.JSONL(&lines, result); err != nil {
		t.Fatal(err)
	}
	baseline, err := audit.ReadBaseline(&lines)
	if err != nil {
		t.Fatal(err)
	}
	return baseline
}

func standings(result *audit.Result, id string) (all []string) {
	for _, f := range result.Findings {
		if f.ID == id {
			all = append(all, strings.ReplaceAll(strings.Join(append([]string{string(f.Baseline)}, f.NewURLs...), " "), origin, ""))
		}
	}
	return all
}

func TestBaseline(t *testing.T) {
	t.Parallel()
	notFound, misspelt := page(title("Not found")), page(meta("robots", "no index"))
	for _, c := range []struct {
		name, id, want string
		before, after  site
		adjust         func(*crawler.Crawler)
	}{
		{"links", "broken-link", "new, known, fixed", site{"/": page("/x", "/y")}, site{"/": page("/x", "/z")}, nil},
		{"another page has the link", "broken-link", "known", site{"/": page("/x")}, site{"/": page("/a"), "/a": page("/x")}, nil},
		{"it got worse", "broken-link", "new", site{"/": page("/x"), "/x": status(500)}, site{"/": page("/x")}, nil},
		{"the line moved", "no-leading-slash", "known", site{r: text(private + "Disallow: x\n"), "/": page()},
			site{r: text("# new\n" + private + "disallow:x # why\n"), "/": page()}, nil},
		{"another line in its place", "no-leading-slash", "new, fixed", site{r: text(private + "Disallow: x\n"), "/": page()},
			site{r: text(private + "Disallow: y\n"), "/": page()}, nil},
		{"one more page", "soft-404", "new /b", site{"/": page("/a"), "/a": notFound},
			site{"/": page("/a", "/b"), "/a": notFound, "/b": notFound}, nil},
		{"one more page of a template", "malformed-meta", "known", site{"/": page("/a"), "/a": misspelt},
			site{"/": page("/b", "/a"), "/a": misspelt, "/b": misspelt}, nil},
		{"its page is down", "broken-link", "new", site{"/": page("/a"), "/a": page("/x")}, site{"/": page("/a"), "/a": status(503)}, nil},
		{"its page is refused", "broken-link", "", site{"/": page("/a"), "/a": page("/x")}, site{"/": page("/a"), "/a": status(403)}, nil},
		{"its target is refused", "broken-link", "", site{"/": page("/x")}, site{"/": page("/x"), "/x": status(403)}, nil},
		{"its page is a notice", "broken-link", "", site{"/": page("/a"), "/a": page("/x")},
			site{"/": page("/a"), "/a": page(title("Maintenance"))}, nil},
		{"sent to the home page", "missing-title", "", site{"/": story("home", "/a"), "/a": page()},
			site{"/": story("home", "/a"), "/a": redirect("/")}, nil},
		{"the site is down", "broken-link", "", site{"/": page("/x")}, site{r: status(503)}, nil},
		{"cut short", "broken-link", "", site{"/": page("/x")}, site{"/": page("/x")}, func(c *crawler.Crawler) { c.MaxPages = 1 }},
		{"not asked for", "broken-external-link", "", site{"/": page(other + "/x")}, site{"/": page(other + "/x")}, nil},
	} {
		baseline := baselineOf(t, judge(t, crawl(t, c.before, withExternal), audit.Options{}))
		result := judge(t, crawl(t, c.after, c.adjust), audit.Options{Baseline: baseline})
		if got := strings.Join(standings(result, c.id), ", "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
		again := judge(t, crawl(t, c.after, c.adjust), audit.Options{Baseline: baselineOf(t, result)})
		if again.Fails(lint.Note) || slices.ContainsFunc(again.Findings, func(f audit.Finding) bool { return f.Baseline != audit.Known }) {
			t.Errorf("%s: against itself, got %+v", c.name, again.Findings)
		}
	}
}

func TestEveryFindingIsKnownToItsOwnBaseline(t *testing.T) {
	t.Parallel()
	for _, c := range ownerCases {
		store := crawl(t, c.site, c.adjust)
		before := judge(t, store, audit.Options{})
		// An earlier release wrote neither of these.
		older := slices.Clone(before.Findings)
		for i := range older {
			if older[i].URLs != nil {
				older[i].Cause, older[i].Targets = "", 0
			}
		}
		for _, baseline := range []*audit.Baseline{baselineOf(t, before), baselineOf(t, &audit.Result{Findings: older})} {
			if got := judge(t, store, audit.Options{Baseline: baseline}); got.Fails(lint.Note) || len(got.Findings) != len(before.Findings) {
				t.Errorf("%s/%s: got %+v", c.id, c.name, got.Findings)
			}
		}
	}
}

func TestReadBaseline(t *testing.T) {
	t.Parallel()
	const line = `{"id":"broken-link","level":"error","urls":["` + origin + `/x","` + origin + `/"]}`
	store := crawl(t, site{"/": story("home", "/x")}, nil)
	inUTF16 := "\xff\xfe" + strings.Join(strings.Split(line, ""), "\x00") + "\x00"
	for _, file := range []string{line, "\uFEFF\r\n" + line + "\r\n\r\n", inUTF16} {
		baseline, err := audit.ReadBaseline(strings.NewReader(file))
		if err != nil || judge(t, store, audit.Options{Baseline: baseline}).Fails(lint.Note) {
			t.Errorf("%q does not make the finding known: %v", file, err)
		}
	}
	for _, file := range []string{"\n<html>", "\n" + `{"url":"/","outcome":"fetched"}`, line + "\n" + line[:20], "\n" + `{"id":"a","level":"note","targets":1}`} {
		if _, err := audit.ReadBaseline(strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("%q gives %v", file, err)
		}
	}
}
