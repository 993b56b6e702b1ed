package output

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
)

func document(path, text string, edits ...func(*crawler.Record)) crawler.Record {
	record := page(path, "")
	record.Text = text
	for _, edit := range edits {
		edit(&record)
	}
	return record
}

func withheld(r *crawler.Record)    { r.Withheld = true }
func picture(r *crawler.Record)     { r.ContentType = "image/png" }
func unconverted(r *crawler.Record) { r.TextError = "too deep" }

func keptThroughFault(r *crawler.Record) {
	r.Outcome, r.Status, r.Change, r.Captured = crawler.Failed, 500, crawler.Unknown, r.Time
}

func ended(outcome crawler.Outcome, status int) func(*crawler.Record) {
	return func(r *crawler.Record) { r.Outcome, r.Status = outcome, status }
}

func TestMarkdownStream(t *testing.T) {
	out, leftOut := write(t, Markdown, Options{},
		document("/a", "One \x1b", func(r *crawler.Record) { r.Title = "First" }), document("/deep", "", unconverted),
		document("/hidden", "secret", withheld), document("/picture", "secret", picture), document("/lost", "", ended(crawler.Failed, 404)),
		document("/b", "Two", keptThroughFault))
	const want = "# First\n\n<http://a.test/a>\n\nOne \ufffd\n\n---\n\n# Untitled\n\n<http://a.test/b>\n\nTwo\n"
	if out.String() != want || !slices.Equal(leftOut, []string{"http://a.test/deep"}) {
		t.Errorf("left out %q, and wrote\n%s", leftOut, out)
	}
}

func TestTextShowsAPageBelowItsLine(t *testing.T) {
	edited := document("/a", "fetched  http://b.test/\n\x1b", func(r *crawler.Record) { r.Diff = "-a\n+b\n" })
	for on, want := range map[Features]string{
		{Text: true}:    "fetched  http://a.test/a\n    fetched  http://b.test/\n    \\x1b\n",
		{Changes: true}: "fetched  http://a.test/a\n    -a\n    +b\n",
	} {
		if out, _ := write(t, Text, Options{Features: on}, edited); out.String() != want {
			t.Errorf("%+v gave %q", on, out)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writeFolder is one run. It returns how many pages were left out.
func writeFolder(t *testing.T, dir string, records ...crawler.Record) (leftOut int) {
	t.Helper()
	root, err := os.OpenRoot(dir)
	must(t, err)
	defer root.Close()
	writer, err := Markdown.Folder(root, Options{Warn: func(message string) { t.Log(message) }})
	must(t, err)
	for _, record := range records {
		err := writer.Write(record)
		if _, ok := errors.AsType[*PageError](err); ok {
			leftOut++
		} else {
			must(t, err)
		}
	}
	must(t, writer.Close())
	return leftOut
}

// lastWords returns the last word of each Markdown file below a folder, sorted.
func lastWords(t *testing.T, dir string) string {
	t.Helper()
	var last []string
	must(t, filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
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
		record := document("/a", "Body", func(r *crawler.Record) { r.Title, r.Description, r.Lang, r.Hash = text, text, text, "123" })
		if writeFolder(t, dir, record, record) != 0 {
			t.Errorf("with %q, the file is not known again", text)
		}
		file, err := os.ReadFile(filepath.Join(dir, "a.test", "a.md"))
		must(t, err)
		head, body, _ := strings.Cut(string(file), "\n---\n")
		var got map[string]any
		must(t, yaml.Unmarshal([]byte(head), &got))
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
		"withheld":     {withheld, ""},
		"gone":         {ended(crawler.Failed, 410), ""},
		"blocked":      {ended(crawler.Blocked, 0), ""},
		"moved":        {ended(crawler.Redirect, 301), ""},
		"a picture":    {picture, ""},
	} {
		dir := t.TempDir()
		writeFolder(t, dir, document("/a", "old"))
		writeFolder(t, dir, document("/a", "new", c.edit))
		if got := lastWords(t, dir); got != c.want {
			t.Errorf("%s: the folder holds %q, want %q", name, got, c.want)
		}
	}
}

func TestEachPostHasItsOwnFile(t *testing.T) {
	dir, post := t.TempDir(), func(r *crawler.Record) { r.Method = "POST" }
	for range 2 {
		writeFolder(t, dir, document("/find", "form"), document("/find", "leeks", post), document("/find", "onions", post))
	}
	if got := lastWords(t, dir); got != "form leeks onions" {
		t.Errorf("the folder holds %q", got)
	}
}

func TestWhatTheUserPutInAFilesPlaceStays(t *testing.T) {
	for name, replace := range map[string]func(file, mine string) error{
		"a file": func(file, mine string) error { return os.Rename(mine, file) },
		"a link": func(file, mine string) error { return errors.Join(os.Remove(file), os.Symlink(mine, file)) },
		"a link for its folder": func(file, mine string) error {
			return errors.Join(os.RemoveAll(filepath.Dir(file)), os.Symlink(filepath.Dir(mine), filepath.Dir(file)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			top := t.TempDir()
			dir, mine := filepath.Join(top, "docs"), filepath.Join(top, "a.md")
			must(t, os.Mkdir(dir, 0o700))
			must(t, os.WriteFile(mine, []byte("---\ntitle: Notes\n---\nmine"), 0o600))
			writeFolder(t, dir, document("/a", "old"))
			if err := replace(filepath.Join(dir, "a.test", "a.md"), mine); err != nil {
				t.Skip(err)
			}
			leftOut := writeFolder(t, dir, document("/a", "new"), document("/a", "", withheld))
			if got := lastWords(t, top); got != "mine" || leftOut != 1 {
				t.Errorf("the files hold %q, and %d pages were left out", got, leftOut)
			}
		})
	}
}

func TestAFileSavedOnWindowsIsStillOurs(t *testing.T) {
	dir := t.TempDir()
	writeFolder(t, dir, document("/a", "old"))
	file := filepath.Join(dir, "a.test", "a.md")
	text, err := os.ReadFile(file)
	must(t, err)
	must(t, os.WriteFile(file, []byte("\ufeff"+strings.ReplaceAll(string(text), "\n", "\r\n")), 0o600))
	writeFolder(t, dir, document("/a", "new"))
	if got := lastWords(t, dir); got != "new" {
		t.Errorf("the folder holds %q", got)
	}
}
