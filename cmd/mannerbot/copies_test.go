package main

import (
	"archive/zip"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mannerbot/mannerbot/internal/assets"
)

// TestACopyOutlivesItsSite crawls a site whose picture is on another port, and then reads the copies with both servers gone.
func TestACopyOutlivesItsSite(t *testing.T) {
	t.Parallel()
	cdn := httptest.NewServer(http.FileServerFS(fstest.MapFS{"logo.png": {Data: []byte("\x89PNG")}}))
	site := httptest.NewServer(http.FileServerFS(fstest.MapFS{
		"index.html": {Data: []byte(`<a href="/docs">Docs</a><a href="/hidden.html">Hidden</a>`)},
		"docs/index.html": {
			Data: []byte(`<link rel=stylesheet href="/site.css?v=1"><img src="` + cdn.URL + `/logo.png"><a href="/?utm_id=1">`),
		},
		"hidden.html": {Data: []byte(`<meta name=robots content=noindex>secret`)},
		"site.css":    {Data: []byte(`p { background: url(paper.png) }`)},
		"paper.png":   {Data: []byte("\x89PNG")},
	}))
	dir := t.TempDir()
	state, mirror, wacz := filepath.Join(dir, "crawl.db"), filepath.Join(dir, "site"), filepath.Join(dir, "site.wacz")
	mannerbot := func(args ...string) {
		var messages strings.Builder
		if status := run(append(args, "--state", state), nil, io.Discard, &messages); status != 0 {
			t.Fatalf("%q ends with status %d: %s", args, status, &messages)
		}
	}
	mannerbot("crawl", site.URL, "--delay", "0s", "--assets", "--ignore-param", "utm_*", "--out", wacz)
	site.Close()
	cdn.Close()
	mannerbot("export", "--format", "mirror", "--out", mirror)

	files, outward := map[string]bool{}, map[string]bool{}
	var follow func(name string)
	follow = func(name string) {
		if files[name] {
			return
		}
		files[name] = true
		text, err := fs.ReadFile(os.DirFS(mirror), name)
		if err != nil {
			t.Error(err)
		}
		visit := func(reference string) string {
			if strings.HasPrefix(reference, "http:") {
				outward[reference] = true
			} else {
				follow(path.Join(path.Dir(name), reference))
			}
			return reference
		}
		assets.RewriteHTML(text, visit, visit, nil)
		assets.RewriteCSS(text, visit)
	}
	follow(strings.ReplaceAll(site.Listener.Addr().String(), ":", "_") + "/index.html")
	if len(files) != 5 || len(outward) != 1 || !outward[site.URL+"/hidden.html"] {
		t.Errorf("the mirror's links lead to the files %v, and out to %v", files, outward)
	}

	archive, err := zip.OpenReader(wacz)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	index, _ := fs.ReadFile(archive, "indexes/index.cdxj")
	if !strings.Contains(string(index), cdn.URL+"/logo.png") || strings.Contains(string(index), "hidden") {
		t.Errorf("the archive's index is\n%s", index)
	}
}
