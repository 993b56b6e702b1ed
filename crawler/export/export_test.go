package export

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/crawler"
	"github.com/mannerbot/mannerbot/crawler/crawlertest"
	"github.com/mannerbot/mannerbot/frontier"
)

// A plot is a site of six pages that link to each other.
type plot struct {
	// instead has a page's new words, or its status.
	instead sync.Map
	store   frontier.Store
}

func (p *plot) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	words, _ := p.instead.LoadOrStore(r.URL.Path, "KEPT")
	if status, ok := words.(int); ok {
		w.WriteHeader(status)
		return
	}
	w.Header().Set("Set-Cookie", "id=secret")
	fmt.Fprintf(w, "<html><title>%[1]s</title><main>%[1]s %[2]s</main><a href=/1><a href=/2><a href=/3><a href=/4><a href=/5>",
		r.URL.Path, words)
}

func (p *plot) crawl(t *testing.T, bot crawler.Crawler, o Output) (*Report, error) {
	t.Helper()
	bot.Delay, bot.Transport, bot.Store = -1, crawlertest.Serve(p), p.store
	report := must(o.Attach(t.Context(), &bot))
	_, err := bot.Run(t.Context(), "a.test")
	return report, err
}

func TestABotsTableHasTheFieldsOfItsLastPage(t *testing.T) {
	var out strings.Builder
	bot := crawler.Crawler{OnPage: func(_ context.Context, page *crawler.Page) error {
		if strings.HasSuffix(page.URL, "/5") {
			page.Set("price", "12p")
		}
		return nil
	}}
	must((&plot{}).crawl(t, bot, Output{Writer: &out, Format: CSV}))
	if table := out.String(); !strings.Contains(table, ",price\n") || !strings.Contains(table, ",12p\n") || strings.Count(table, "\n") != 7 {
		t.Errorf("got %s", table)
	}
}

func TestAnOutputOutlastsALateCallbackAndASecondRun(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.jsonl")
	bot := crawler.Crawler{Delay: -1, Transport: crawlertest.Serve(&plot{})}
	must(Output{Path: path}.Attach(t.Context(), &bot))
	bot.OnRecord = func(context.Context, crawler.Record) error { return nil }
	must(bot.Run(t.Context(), "a.test"))
	bot.Refresh = true
	if _, err := bot.Run(t.Context(), "a.test"); !errors.Is(err, errUsedUp) || len(changesIn(t, string(must(os.ReadFile(path))))) != 6 {
		t.Errorf("the second run gives %v, and the file has %s", err, must(os.ReadFile(path)))
	}
}

func changesIn(t *testing.T, jsonl string) (changes []string) {
	t.Helper()
	for line := range strings.Lines(jsonl) {
		var r crawler.Record
		check(t, json.Unmarshal([]byte(line), &r))
		changes = append(changes, fmt.Sprint(strings.TrimPrefix(r.URL, "https://a.test"), " ", r.Change))
	}
	return slices.Sorted(slices.Values(changes))
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("the disk is full") }

func TestChangesThatWereNotWrittenComeAgain(t *testing.T) {
	for _, format := range []*Format{JSONL, WACZ} {
		site := &plot{store: &frontier.Memory{}}
		var out strings.Builder
		must(site.crawl(t, crawler.Crawler{KeepBodies: true}, Output{Writer: &strings.Builder{}}))
		site.instead.Store("/1", "Dearer")
		_, err := site.crawl(t, crawler.Crawler{Refresh: true}, Output{Writer: fullDisk{}, Format: format, Changes: true})
		must(site.crawl(t, crawler.Crawler{Refresh: true}, Output{Writer: &out, Changes: true}))
		if _, ok := errors.AsType[*WriteError](err); !ok || !slices.Equal(changesIn(t, out.String()), []string{"/1 changed"}) {
			t.Errorf("%s failed with %v, and the next run wrote %s", format.Name, err, &out)
		}
	}
}

func TestSinceOutlastsLaterRefreshes(t *testing.T) {
	site, dir := &plot{store: &frontier.Memory{}}, t.TempDir()
	var since time.Time
	for night, edit := range []map[string]any{nil, {"/1": "Dearer"}, {"/2": "Dearer"}, {"/3": 404}, {"/2": 403}, nil} {
		if night == 2 {
			since = time.Now().Add(time.Millisecond).Truncate(time.Millisecond)
			time.Sleep(time.Until(since))
			must(Output{Path: dir, Format: Markdown}.Export(t.Context(), site.store))
		}
		for path, instead := range edit {
			site.instead.Store(path, instead)
		}
		must(site.crawl(t, crawler.Crawler{Refresh: night > 0, Text: crawler.Markdown}, Output{Writer: &strings.Builder{}}))
	}
	var out strings.Builder
	must(Output{Writer: &out, Since: since}.Export(t.Context(), site.store))
	if got := changesIn(t, out.String()); !slices.Equal(got, []string{"/2 changed", "/3 gone"}) {
		t.Errorf("the changes are %q", got)
	}
	must(Output{Path: dir, Format: Markdown, Since: since}.Export(t.Context(), site.store))
	if got := lastWords(t, dir); got != "Dearer Dearer KEPT KEPT KEPT" {
		t.Errorf("the folder holds %q", got)
	}
}

func TestABotWithoutAStateKeepsItsFolder(t *testing.T) {
	site, o := &plot{}, Output{Path: t.TempDir(), Format: Markdown}
	must(site.crawl(t, crawler.Crawler{}, o))
	for n := range 5 {
		site.instead.Store(fmt.Sprint("/", n+1), 404)
	}
	if report := must(site.crawl(t, crawler.Crawler{}, o)); report.Loss == nil || len(filesIn(t, o.Path)) != 6 {
		t.Errorf("the report is %+v", report)
	}
	if report := must(site.crawl(t, crawler.Crawler{AcceptLosses: true}, o)); report.Loss != nil || len(filesIn(t, o.Path)) != 1 {
		t.Errorf("with the losses accepted, the report is %+v", report)
	}
}

func TestTheFilesOfALoginAreItsOwners(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("It has no such permissions.")
	}
	site, dir := &plot{store: &frontier.Memory{}}, t.TempDir()
	older := filepath.Join(dir, "older.jsonl")
	check(t, errors.Join(os.WriteFile(older, []byte("{}"), 0o600), os.Chmod(older, 0o644)))
	must(site.crawl(t, crawler.Crawler{Header: http.Header{"Authorization": {"Bearer 1"}}}, Output{Path: filepath.Join(dir, "a.warc")}))
	for _, o := range []Output{{Path: older}, {Path: dir + "/docs/", Format: Markdown}, {Path: dir + "/site/", Format: Mirror}} {
		must(o.Export(t.Context(), site.store))
	}
	files := 0
	check(t, filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if files++; name != dir && must(entry.Info()).Mode()&0o077 != 0 {
			t.Errorf("others may read %s", name)
		}
		return err
	}))
	if files < 14 || strings.Contains(fmt.Sprint(filesIn(t, dir)), "secret") {
		t.Errorf("the files are %q", filesIn(t, dir))
	}
}
