package folder

import (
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
	root := must(os.OpenRoot(dir))
	f := must(Open(root, "test"))
	t.Cleanup(func() {
		kill(f)
		root.Close()
	})
	return f
}

// kill leaves a folder as a killed process does.
func kill(f *Folder) {
	f.list.file.Close()
	f.lock.Close()
}

// put writes a URL into its own file.
func put(t *testing.T, f *Folder, url, extension string) string {
	t.Helper()
	name := must(f.Name(url, extension))
	check(t, f.Write(name, []byte(url)))
	return name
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
		if must(again.Name(url, ".md")) != name || string(must(os.ReadFile(filepath.Join(dir, name)))) != url {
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
	if _, err := Open(f.root, "test"); err == nil || !strings.Contains(err.Error(), "another mannerbot") {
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
