package crawler_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/frontier/postgres"
	"github.com/mannerbot/mannerbot/frontier/sqlite"
	"github.com/mannerbot/mannerbot/internal/pgtest"
)

// sampleWeb is the site of the samples of format 1. They are a crawl of it as "own" with MaxDepth 2, KeepBodies,
// Inspect and Sitemaps, which was stopped at /stop. The first request for /flaky had failed.
func sampleWeb() *web {
	return newWeb(map[string]route{
		"/robots.txt": text(shed + "Content-Signal: ai-train=no\n"),
		"/": html(`<title>Home</title><a href=/shed></a><a href=/old></a>`+
			`<a href=/hidden></a><a href=/flaky></a><a href=/stop></a><a href=/later>`, "ETag", `"1"`),
		"/old":    moved("/hidden"),
		"/hidden": html(`<title>Secret</title><meta name=robots content=noindex>`),
		"/later":  links("/deep", "/"),
		"/deep":   links("/too-deep"),
	})
}

func readSample(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// eachSample opens the samples of a format, in SQLite and in PostgreSQL. It checks their export, and then has them go on.
func eachSample(t *testing.T, format string, goOn func(*testing.T, frontier.Store)) {
	for name, open := range map[string]func(*testing.T, string) frontier.Store{"SQLite": openSampleFile, "PostgreSQL": openSampleDump} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			store := open(t, format)
			if got, want := exportWithoutTimes(t, store), string(readSample(t, format+".jsonl")); got != want {
				t.Errorf("the export is\n%swant\n%s", got, want)
			}
			goOn(t, store)
		})
	}
}

func openSampleFile(t *testing.T, format string) frontier.Store {
	path := filepath.Join(t.TempDir(), "state.db")
	if err := os.WriteFile(path, readSample(t, format+".db"), 0o600); err != nil {
		t.Fatal(err)
	}
	store, err := sqlite.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func openSampleDump(t *testing.T, format string) frontier.Store {
	server := pgtest.Start(t)
	conn, err := pgx.Connect(t.Context(), server.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context()) //nolint:errcheck // The server is about to be removed.
	if _, err := conn.Exec(t.Context(), string(readSample(t, format+".sql"))); err != nil {
		t.Fatal(err)
	}
	store, err := postgres.Open(t.Context(), server.URL, "default")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func exportWithoutTimes(t *testing.T, store frontier.Store) (lines string) {
	for record, err := range crawler.Records(t.Context(), store, true) {
		if err != nil {
			t.Fatal(err)
		}
		if record.Title == "Home" && (record.Header.Get("ETag") != `"1"` || len(record.Body) != record.Bytes) {
			t.Errorf("the reply of the home page is %v %q", record.Header, record.Body)
		}
		record.Time, record.Captured, record.ChangedAt, record.Seconds = time.Time{}, time.Time{}, time.Time{}, 0
		line, _ := json.Marshal(record)
		lines += string(line) + "\n"
	}
	return lines
}

func TestFormat1(t *testing.T) {
	t.Parallel()
	eachSample(t, "format1", goOnFromFormat1)
}

func goOnFromFormat1(t *testing.T, store frontier.Store) {
	w := sampleWeb()
	r := w.crawl(t, crawler.Crawler{Store: store})
	r.is(t, "/flaky", crawler.Fetched, "")
	if r.Done() != 8 || r.Queued != 0 || !strings.HasPrefix(w.hits[0].header.Get("User-Agent"), "own ") {
		t.Errorf("%+v, as %s", r.Summary, w.hits[0].header.Get("User-Agent"))
	}
	// Whether robots.txt is read again depends on the sample's age.
	w.hits = slices.DeleteFunc(w.hits, func(h *hit) bool { return h.url == site+"/robots.txt" })
	w.saw(t, "/later /flaky /deep")
}
