package folder

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Folder {
	t.Helper()
	f := must(Open(dir, "test", false))
	t.Cleanup(func() { kill(f) })
	return f
}

// kill leaves a folder as a killed process does.
func kill(f *Folder) {
	f.list.file.Close()
	f.lock.Close()
	f.root.Close()
}

// put writes a URL into its own file.
func put(t *testing.T, f *Folder, url, extension string) string {
	t.Helper()
	check(t, f.Write(url, extension, []byte(url), 0))
	return f.Name(url)
}

func contents(t *testing.T, dir string) (names []string) {
	t.Helper()
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if name[0] != '.' {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func TestNames(t *testing.T) {
	f := open(t, t.TempDir())
	for _, c := range [][3]string{
		{"https://a.test/", ".html", "a.test/index.html"},
		{"http://a.test/", ".html", "a.test/index-HASH.html"},
		{"http://[::1]:8080/docs/Intro.html", ".md", "___1__8080/docs/Intro.md"},
		{"https://a.test/docs", ".html", "a.test/docs.html"},
		{"https://a.test/Docs", ".html", "a.test/Docs-HASH.html"},
		{"https://a.test/docs/", ".html", "a.test/docs/index.html"},
		{"https://a.test/DOCS/b", ".html", "a.test/docs/b.html"},
		{"https://a.test/docs.html/c", "", "a.test/docs.html-HASH/c"},
		{"https://a.test/docs.html/d", "", "a.test/docs.html-HASH/d"},
		{"https://a.test/site.CSS?v=1&to=/b", ".css", "a.test/site@v=1_to=_b.css"},
		{"https://a.test/caf%C3%A9", ".md", "a.test/café.md"},
		{"https://a.test/CAFE%CC%81", ".md", "a.test/CAFÉ-HASH.md"},
		{"https://a.test/.git//nul.x/-rf./..%2F..%5C%00%FF", "", "a.test/_.git/_/_nul.x/_-rf._/_.._..___"},
	} {
		if got := regexp.MustCompile(`-[0-9a-f]{8}`).ReplaceAllString(put(t, f, c[0], c[1]), "-HASH"); got != c[2] {
			t.Errorf("%s is named %s, not %s", c[0], got, c[2])
		}
	}
}

func TestOddURLsGetSafeDistinctNamesThatLast(t *testing.T) {
	pieces := []string{"/", "/", "a", "A", ".md", ".", "..", "%2e", "%2F", "\\", "%00", "?", ":", "con", "%20", "é", "É", "index",
		strings.Repeat("長", 100), strings.Repeat("/d", 200)}
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	f, names, folded := open(t, dir), map[string]string{}, map[string]string{}
	for range 600 {
		url := "https://a.test/"
		for range random.IntN(5) {
			url += pieces[random.IntN(len(pieces))]
		}
		name := put(t, f, url, ".md")
		other := folded[strings.ToLower(name)]
		if other != "" && other != url || !filepath.IsLocal(name) || len(name) > 240 || strings.ContainsAny(name, "\\:?\x00 ") {
			t.Fatalf("%q is named %q, after %q", url, name, other)
		}
		names[url], folded[strings.ToLower(name)] = name, url
	}
	kill(f)
	again := open(t, dir)
	for url, name := range names {
		if put(t, again, url, ".md") != name || string(must(os.ReadFile(filepath.Join(dir, name)))) != url {
			t.Fatalf("%q has lost its file %q", url, name)
		}
	}
}

func TestOnlyOurOwnFilesChange(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	check(t, os.Mkdir(filepath.Join(dir, "a.test"), 0o700))
	notes := filepath.Join(dir, "a.test", "notes.md")
	check(t, os.WriteFile(notes, []byte("mine"), 0o600))
	if err := os.Symlink(outside, filepath.Join(dir, "b.test")); err != nil {
		t.Skip(err)
	}
	urls := []string{"https://a.test/notes", "https://a.test/deep/er/page", "https://b.test/"}
	f := open(t, dir)
	for _, url := range urls {
		put(t, f, url, ".html")
		put(t, f, url, ".md")
	}
	check(t, f.Close())
	if got := contents(t, outside); got != nil {
		t.Errorf("wrote %q through a link", got)
	}

	list := filepath.Join(dir, ".mannerbot-test")
	check(t, os.WriteFile(list, append(must(os.ReadFile(list)), `{"url":"x","file":"/x"}`+"\n"+`{"url":"cut`...), 0o600))
	urls = append(urls, "https://a.test/late")
	f = open(t, dir)
	put(t, f, "https://a.test/late", ".md")
	if _, err := Open(dir, "test", false); err == nil || !strings.Contains(err.Error(), "another mannerbot") {
		t.Errorf("a second writer gets %v", err)
	}
	kill(f)
	f = open(t, dir)
	for _, url := range append(urls, "https://a.test/notes.md", "x") {
		check(t, f.Remove(url))
	}
	got := contents(t, dir)
	if !slices.Equal(got, []string{"a.test", "a.test/notes.md", "b.test"}) || string(must(os.ReadFile(notes))) != "mine" {
		t.Errorf("the folder holds %q", got)
	}
}

func TestAKillBetweenTheListAndTheFileLeavesNoEdit(t *testing.T) {
	const url = "https://a.test/"
	dir := t.TempDir()
	f := open(t, dir)
	name := filepath.Join(dir, put(t, f, url, ".md"))
	for _, text := range []string{"second", "third"} {
		check(t, f.Write(url, ".md", []byte(text), 0))
		check(t, os.WriteFile(name, []byte(url), 0o600))
		kill(f)
		if f = open(t, dir); f.State(url) != Intact {
			t.Fatalf("the old file counts as edited after the %s write", text)
		}
	}
}

func TestAnEditShowsInAFolderOfAnEarlierRelease(t *testing.T) {
	dir := t.TempDir()
	page := fmt.Sprintf("---\nhash: %x\ngenerator: mannerbot\n---\n\nText\n", sha256.Sum256([]byte("Text")))
	list := ""
	for name, text := range map[string]string{"same.md": page, "edited.md": page + "Mine\n", "any.html": "<p>"} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		list += fmt.Sprintf("{\"url\":%q,\"file\":%[1]q}\n", name)
	}
	check(t, os.WriteFile(filepath.Join(dir, ".mannerbot-test"), []byte(list), 0o600))
	f := open(t, dir)
	for name, want := range map[string]State{"same.md": Intact, "edited.md": Edited, "any.html": Intact} {
		if got := f.State(name); got != want {
			t.Errorf("%s is in the state %d", name, got)
		}
	}
}

func TestNothingIsWrittenThroughALinkInAFoldersPlace(t *testing.T) {
	dir, outside := t.TempDir(), filepath.Join(t.TempDir(), "moved")
	f := open(t, dir)
	put(t, f, "https://a.test/old", ".md")
	check(t, os.Rename(filepath.Join(dir, "a.test"), outside))
	if err := os.Symlink(outside, filepath.Join(dir, "a.test")); err != nil {
		t.Skip(err)
	}
	oldErr, newErr := f.Write("https://a.test/old", ".md", nil, 0), f.Write("https://a.test/new", ".md", nil, 0)
	if _, isLink := errors.AsType[*LinkError](newErr); !isLink || fmt.Sprint(oldErr) != newErr.Error() || len(contents(t, outside)) != 1 {
		t.Errorf("got %v and %v, and the link leads to %q", oldErr, newErr, contents(t, outside))
	}
}
