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

// sampleWeb is the site of the states in testdata. They are a crawl of it as "own" with MaxDepth 2, KeepBodies,
// Inspect and Sitemaps, which was stopped at /stop. The first request for /flaky had failed.
func sampleWeb() *web {
	return newWeb(map[string]route{
		"/robots.txt": text(shed + "Content-Signal: ai-train=no\n"),
		"/":           html(`<title>Home</title><a href=/shed></a><a href=/old></a><a href=/hidden></a><a href=/flaky></a><a href=/stop></a><a href=/later>`, "ETag", `"1"`),
		"/old":        moved("/hidden"),
		"/hidden":     html(`<title>Secret</title><meta name=robots content=noindex>`),
		"/later":      links("/deep", "/"),
		"/deep":       links("/too-deep"),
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

func TestFormat1InSQLite(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "state.db")
	if err := os.WriteFile(path, readSample(t, "format1.db"), 0o600); err != nil {
		t.Fatal(err)
	}
	store, err := sqlite.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	exportsAndResumes(t, store)
}

func TestFormat1InPostgreSQL(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	conn, err := pgx.Connect(t.Context(), server.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context()) //nolint:errcheck // The server is about to be removed.
	if _, err := conn.Exec(t.Context(), string(readSample(t, "format1.sql"))); err != nil {
		t.Fatal(err)
	}
	store, err := postgres.Open(t.Context(), server.URL, "default")
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	exportsAndResumes(t, store)
}

func exportsAndResumes(t *testing.T, store frontier.Store) {
	var exported []string
	for record, err := range crawler.Records(t.Context(), store, true) {
		if err != nil {
			t.Fatal(err)
		}
		if record.Title == "Home" && (record.Header.Get("ETag") != `"1"` || len(record.Body) != record.Bytes) {
			t.Errorf("the reply of the home page is %v %q", record.Header, record.Body)
		}
		record.Time, record.Seconds = time.Time{}, 0
		line, _ := json.Marshal(record)
		exported = append(exported, string(line))
	}
	if got, want := strings.Join(exported, "\n")+"\n", string(readSample(t, "format1.jsonl")); got != want {
		t.Errorf("the export is\n%swant\n%s", got, want)
	}

	w := sampleWeb()
	r := w.crawl(t, crawler.Crawler{Store: store})
	if r.is(t, "/flaky", crawler.Fetched, ""); r.Done() != 8 || r.Queued != 0 || !strings.HasPrefix(w.hits[0].header.Get("User-Agent"), "own ") {
		t.Errorf("%+v, as %s", r.Summary, w.hits[0].header.Get("User-Agent"))
	}
	// Whether robots.txt is read again depends on the sample's age.
	w.hits = slices.DeleteFunc(w.hits, func(h *hit) bool { return h.url == site+"/robots.txt" })
	w.saw(t, "/later /flaky /deep")
}
