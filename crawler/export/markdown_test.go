package export

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/internal/content"
)

func withText(path, text string, edits ...func(*crawler.Record)) crawler.Record {
	record := page(path, "")
	record.Text, record.Hash = text, content.Hash(text)
	for _, edit := range edits {
		edit(&record)
	}
	return record
}

func withheld(r *crawler.Record)    { r.Withheld = true }
func picture(r *crawler.Record)     { r.ContentType, r.Hash, r.Header = "image/png", "", nil }
func unconverted(r *crawler.Record) { r.TextError = "too deep" }

func keptThroughFault(r *crawler.Record) {
	r.Outcome, r.Status, r.Change, r.Captured = crawler.Failed, 500, crawler.Unknown, r.Time
}

func ended(outcome crawler.Outcome, status int) func(*crawler.Record) {
	return func(r *crawler.Record) { r.Outcome, r.Status = outcome, status }
}

func TestMarkdownStream(t *testing.T) {
	out, leftOut := write(t, Markdown, layout{},
		withText("/a", "One \x1b", func(r *crawler.Record) { r.Title = "First" }), withText("/deep", "", unconverted),
		withText("/hidden", "secret", withheld), withText("/picture", "secret", picture), withText("/lost", "", ended(crawler.Failed, 404)),
		withText("/b", "Two", keptThroughFault))
	const want = "# First\n\n<https://a.test/a>\n\nOne \ufffd\n\n---\n\n# Untitled\n\n<https://a.test/b>\n\nTwo\n"
	if out.String() != want || !slices.Equal(leftOut, []string{"https://a.test/deep"}) {
		t.Errorf("left out %q, and wrote\n%s", leftOut, out)
	}
}

func TestTextShowsAPageBelowItsLine(t *testing.T) {
	edited := withText("/a", "fetched  http://b.test/\n\x1b", func(r *crawler.Record) { r.Diff = "-a\n+b\n" })
	for on, want := range map[features]string{
		{Text: true}:    "fetched  https://a.test/a\n    fetched  http://b.test/\n    \\x1b\n",
		{Changes: true}: "fetched  https://a.test/a\n    -a\n    +b\n",
	} {
		if out, _ := write(t, Text, layout{features: on}, edited); out.String() != want {
			t.Errorf("%+v gave %q", on, out)
		}
	}
}

// writeFolder is one run.
func writeFolder(t *testing.T, dir string, records ...crawler.Record) *Report {
	t.Helper()
	return run(t, Output{Path: dir, Format: Markdown}, records...)
}

// lastWords returns the last word of each Markdown file below a folder, sorted.
func lastWords(t *testing.T, dir string) string {
	t.Helper()
	var last []string
	check(t, filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || filepath.Ext(name) != ".md" {
			return err
		}
		text, err := os.ReadFile(name)
		words := strings.Fields(string(text))
		last = append(last, words[len(words)-1])
		return err
	}))
	slices.Sort(last)
	return strings.Join(last, " ")
}

func TestFrontMatterReadsBack(t *testing.T) {
	for _, text := range []string{`A: "b" #c`, "a\n---\nurl: x", "no", "12", "- [a]", "&a *b !!c", "é\u2028"} {
		dir := t.TempDir()
		record := withText("/a", "Body", func(r *crawler.Record) { r.Title, r.Description, r.Lang, r.Hash = text, text, text, "123" })
		if writeFolder(t, dir, record, record).Edited.Count != 0 {
			t.Errorf("with %q, the file is not known again", text)
		}
		file, err := os.ReadFile(filepath.Join(dir, "a.test", "a.md"))
		check(t, err)
		head, body, _ := strings.Cut(string(file), "\n---\n")
		var got map[string]any
		check(t, yaml.Unmarshal([]byte(head), &got))
		if got["title"] != text || got["description"] != text || got["lang"] != text || got["hash"] != "123" || got["url"] != record.URL {
			t.Errorf("%q reads back as %q", text, got)
		}
		if body != "\nBody\n" {
			t.Errorf("with %q, the body is %q", text, body)
		}
	}
}

func TestAFileGoesOnlyWhenItsContentHasEnded(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(*crawler.Record)
		want string
	}{
		"edited":       {func(*crawler.Record) {}, "new"},
		"kept":         {keptThroughFault, "new"},
		"server error": {ended(crawler.Failed, 500), "old"},
		"too large":    {ended(crawler.Skipped, 200), "old"},
		"no text":      {unconverted, "old"},
		"refused":      {ended(crawler.Failed, 403), "old"},
		"emptied":      {func(r *crawler.Record) { r.Text = "" }, "old"},
		"not drawn":    {func(r *crawler.Record) { r.Rendered, r.Reason = true, "its data was refused" }, "old"},
		"to a login":   {func(r *crawler.Record) { r.Outcome, r.Location = crawler.Redirect, "https://a.test/login?to=/a" }, "old"},
		"withheld":     {withheld, ""},
		"gone":         {ended(crawler.Failed, 410), ""},
		"blocked":      {ended(crawler.Blocked, 0), ""},
		"moved":        {ended(crawler.Redirect, 301), ""},
		"a picture":    {picture, ""},
	} {
		dir := t.TempDir()
		writeFolder(t, dir, withText("/a", "old"))
		writeFolder(t, dir, withText("/a", "new", c.edit))
		if got := lastWords(t, dir); got != c.want {
			t.Errorf("%s: the folder holds %q, want %q", name, got, c.want)
		}
	}
}

func TestEachPostHasItsOwnFile(t *testing.T) {
	dir, post := t.TempDir(), func(r *crawler.Record) { r.Method = "POST" }
	for range 2 {
		writeFolder(t, dir, withText("/find", "form"), withText("/find", "leeks", post), withText("/find", "onions", post))
	}
	if got := lastWords(t, dir); got != "form leeks onions" {
		t.Errorf("the folder holds %q", got)
	}
}

func TestWhatTheUserPutInAFilesPlaceStays(t *testing.T) {
	for name, replace := range map[string]func(file, mine string) error{
		"a file": func(file, mine string) error { return os.Rename(mine, file) },
		"an edit": func(file, mine string) error {
			return errors.Join(os.WriteFile(file, append(must(os.ReadFile(file)), "mine"...), 0o600), os.Remove(mine))
		},
		"a link": func(file, mine string) error { return errors.Join(os.Remove(file), os.Symlink(mine, file)) },
		"a link for its folder": func(file, mine string) error {
			return errors.Join(os.RemoveAll(filepath.Dir(file)), os.Symlink(filepath.Dir(mine), filepath.Dir(file)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			top := t.TempDir()
			dir, mine := filepath.Join(top, "docs"), filepath.Join(top, "a.md")
			check(t, os.Mkdir(dir, 0o700))
			check(t, os.WriteFile(mine, []byte("---\ntitle: Notes\n---\nmine"), 0o600))
			writeFolder(t, dir, withText("/a", "old"))
			if err := replace(filepath.Join(dir, "a.test", "a.md"), mine); err != nil {
				t.Skip(err)
			}
			report := writeFolder(t, dir, withText("/a", "new"), withText("/b", "", withheld))
			writeFolder(t, dir, withText("/a", "", withheld))
			if got := lastWords(t, top); got != "mine" || report.Edited.Count+report.Unwritable.Count != 1 {
				t.Errorf("the files hold %q, and the report is %+v", got, report)
			}
		})
	}
}

func TestAFileSavedOnWindowsIsStillOurs(t *testing.T) {
	dir := t.TempDir()
	writeFolder(t, dir, withText("/a", "old"))
	file := filepath.Join(dir, "a.test", "a.md")
	text, err := os.ReadFile(file)
	check(t, err)
	check(t, os.WriteFile(file, []byte("\ufeff"+strings.ReplaceAll(string(text), "\n", "\r\n")), 0o600))
	writeFolder(t, dir, withText("/a", "new"))
	if got := lastWords(t, dir); got != "new" {
		t.Errorf("the folder holds %q", got)
	}
}
