package crawler_test

import (
	"compress/gzip"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
)

func folderHas(t *testing.T, folder string, want ...string) {
	t.Helper()
	var files journal
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			info, _ := entry.Info()
			files.note(name, info.Size())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	files.has(t, want...)
}

func saveEach(names ...string) queues {
	var requests []crawler.Request
	for _, name := range names {
		requests = append(requests, crawler.Request{URL: "/" + name, SaveAs: name})
	}
	return queues{"/": requests}
}

func TestDownloads(t *testing.T) {
	b := newBotTest(&frontier.Memory{}, map[string]route{
		"/": links("/dir/large"), "/dir/large": text(strings.Repeat("x", 100_000)), "/huge": text(strings.Repeat("x", 200_001)),
		"/empty": text(""), "/moved": moved("http://b.test/file"), "http://b.test/file": text("abc"), "/missing": status(404),
		"/header": html("text", "X-Robots-Tag", "noindex"), "/meta": html("<meta name=robots content=noindex>"),
	}, saveEach("dir/large", "huge", "empty", "moved", "missing", "header", "meta"))
	b.Downloads, b.MaxBytes, b.MaxDownloadBytes, b.KeepBodies = filepath.Join(t.TempDir(), "new"), 1000, 200_000, true
	b.runPageByPage(t, site)

	folderHas(t, b.Downloads, "dir/large 100000", "empty 0", "moved 3")
	b.pages.has(t, "/", "/dir/large", "/empty", "http://b.test/file")
	b.ended(t, "/huge", crawler.Skipped, "limit")
	b.ended(t, "/meta", crawler.Fetched, "noindex")
	if r := b.recordOf(t, "/dir/large"); r.File != filepath.Join(b.Downloads, "dir", "large") || r.Bytes != 100_000 || len(r.Body) != 0 {
		t.Errorf("the record has the file %q, %d bytes, and a body of %d", r.File, r.Bytes, len(r.Body))
	}
}

// cutOnce breaks off the first reply for /file.
type cutOnce struct {
	http.RoundTripper
	done bool
}

func (c *cutOnce) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := c.RoundTripper.RoundTrip(r)
	if r.URL.Path == "/file" && !c.done {
		c.done = true
		response.Body = io.NopCloser(io.MultiReader(strings.NewReader("a longer start"), iotest.ErrReader(io.ErrUnexpectedEOF)))
	}
	return response, err
}

func TestDownloadFaults(t *testing.T) {
	virtual(t, "one that is cut starts over", func(t *testing.T) {
		b := newBotTest(nil, map[string]route{"/file": text("whole")}, saveEach("file"))
		b.Downloads, b.Transport = t.TempDir(), &cutOnce{RoundTripper: b}
		b.mustRun(t, site)
		folderHas(t, b.Downloads, "file 5")
	})
	virtual(t, "a name that cannot be written costs one file", func(t *testing.T) {
		b := newBotTest(&frontier.Memory{}, map[string]route{"/taken": text("a"), "/out/file": text("a"), "/good": text("a")},
			saveEach("taken", "out/file", "good"))
		b.Downloads = t.TempDir()
		outside := t.TempDir()
		if os.Mkdir(filepath.Join(b.Downloads, "taken"), 0o700) != nil || os.Symlink(outside, filepath.Join(b.Downloads, "out")) != nil {
			t.Fatal("cannot prepare the folder")
		}
		b.mustRun(t, site)
		folderHas(t, b.Downloads, "good 1")
		folderHas(t, outside)
		b.ended(t, "/taken", crawler.Failed, "cannot be saved")
		b.ended(t, "/out/file", crawler.Failed, "cannot be saved")
	})
}

func TestDownloadsHaveAFolderOfTheirOwn(t *testing.T) {
	t.Chdir(t.TempDir())
	newBotTest(nil, map[string]route{"/go.mod": text("a")}, saveEach("go.mod")).mustRun(t, site)
	folderHas(t, ".", "downloads/go.mod 1")
}

func TestAGzipFileIsSavedAsItWasPacked(t *testing.T) {
	pack := func(text string) string {
		var packed strings.Builder
		w := gzip.NewWriter(&packed)
		_, _ = io.WriteString(w, text)
		w.Close()
		return packed.String()
	}
	file, folder := pack("seed list"), t.TempDir()
	encoded := func(body string) route {
		return answer{body: body, header: http.Header{"Content-Encoding": {"gzip"}}}.route()
	}
	w := newWeb(map[string]route{"/once.tar.gz": encoded(file), "/twice.tgz": encoded(pack(file)), "/list.txt": encoded(file)})
	wanted := map[string]string{"once.tar.gz": file, "twice.tgz": file, "list.txt": "seed list"}
	c := crawler.Crawler{Delay: -1, Downloads: folder}
	for name := range wanted {
		c.Requests = append(c.Requests, crawler.Request{URL: whole("/" + name), SaveAs: name})
	}
	w.crawl(t, c)
	for name, want := range wanted {
		if got, err := os.ReadFile(filepath.Join(folder, name)); string(got) != want {
			t.Errorf("%s holds %q (%v)", name, got, err)
		}
	}
}
