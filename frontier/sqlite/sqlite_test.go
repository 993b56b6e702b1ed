package sqlite_test

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/frontier/sqlite"
	"github.com/mannerbot/mannerbot/frontier/storetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "state.db") }

func open(t *testing.T, how func(string) (*sqlite.Store, error), path string) *sqlite.Store {
	t.Helper()
	store, err := how(path)
	must(t, err)
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func add(t *testing.T, store frontier.Store, host string) {
	t.Helper()
	_, err := store.Commit(t.Context(), []frontier.Update{{Found: []frontier.Entry{{Key: host + "/", Host: host}}}})
	must(t, err)
}

func queues(t *testing.T, store frontier.Store) (list []frontier.Queue) {
	t.Helper()
	for queue, err := range store.Queues(t.Context()) {
		must(t, err)
		list = append(list, queue)
	}
	return list
}

func execute(t *testing.T, path, script string) {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	must(t, err)
	_, err = db.Exec(script)
	must(t, errors.Join(err, db.Close()))
}

func filesBeside(t *testing.T, path string) (names []string) {
	t.Helper()
	files, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	for _, file := range files {
		names = append(names, file.Name())
	}
	return names
}

func TestContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T) frontier.Store { return open(t, sqlite.Open, newPath(t)) })
}

func TestOneCrawlAtATime(t *testing.T) {
	path := newPath(t)
	first := open(t, sqlite.Open, path)
	names := []string{path}
	if link := newPath(t); os.Symlink(path, link) == nil {
		names = append(names, link)
	}
	// Twice, since a refusal must leave the lock in place.
	for _, name := range slices.Concat(names, names) {
		if _, err := sqlite.Open(name); !errors.Is(err, sqlite.ErrInUse) {
			t.Fatalf("opening %s again gave %v", name, err)
		}
	}
	must(t, first.Close())
	open(t, sqlite.Open, path)
}

func TestOpeningVoidsLeases(t *testing.T) {
	path := newPath(t)
	first := open(t, sqlite.Open, path)
	add(t, first, "a")
	offer, err := first.Lease(t.Context(), frontier.Ask{Hosts: 1, TTL: 24 * time.Hour, Delay: time.Hour, Holder: "first"})
	must(t, errors.Join(err, first.Close()))

	opened := time.Now()
	second := open(t, sqlite.Open, path)
	must(t, second.Reopen(t.Context(), frontier.Reopening{}))
	queue := queues(t, second)[0]
	if wait := queue.Host.Wake.Sub(opened); wait < time.Hour || wait > time.Hour+time.Minute || queue.Holder != "" {
		t.Errorf("the host is due in %v and held by %q, want one delay and no one", wait, queue.Holder)
	}
	receipt, err := second.Commit(t.Context(), []frontier.Update{{Token: offer.Leases[0].Token, Host: offer.Leases[0].Host}})
	must(t, err)
	if !receipt.Stale[0] {
		t.Error("the voided lease was taken")
	}
}

func TestRefusedFilesAreUntouched(t *testing.T) {
	write := func(text string) func(*testing.T, string) {
		return func(t *testing.T, path string) { must(t, os.WriteFile(path, []byte(text), 0o600)) }
	}
	script := func(text string) func(*testing.T, string) {
		return func(t *testing.T, path string) { execute(t, path, text) }
	}
	const foreign = "not a mannerbot state"
	for name, c := range map[string]struct {
		make func(*testing.T, string)
		want string
	}{
		"one byte":            {write("\n"), foreign},
		"a short text":        {write("hi\n"), foreign},
		"a long text":         {write(strings.Repeat("https://example.com/\n", 999)), foreign},
		"another database":    {script("CREATE TABLE hosts (name)"), foreign},
		"another one, in WAL": {script("PRAGMA journal_mode = WAL; CREATE TABLE t (x)"), foreign},
		"another program's":   {script("PRAGMA application_id = 7"), foreign},
		"a newer format": {func(t *testing.T, path string) {
			must(t, open(t, sqlite.Open, path).Close())
			execute(t, path, "PRAGMA user_version = 99")
		}, "use a newer mannerbot"},
	} {
		t.Run(name, func(t *testing.T) {
			path := newPath(t)
			c.make(t, path)
			before, err := os.ReadFile(path)
			must(t, err)
			for _, how := range []func(string) (*sqlite.Store, error){sqlite.Open, sqlite.OpenReadOnly} {
				if _, err := how(path); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), path) {
					t.Errorf("got %v, want the path and %q", err, c.want)
				}
				after, err := os.ReadFile(path)
				must(t, err)
				if !bytes.Equal(before, after) || len(filesBeside(t, path)) != 1 {
					t.Errorf("the file was changed, or others were left: %v", filesBeside(t, path))
				}
			}
		})
	}
}

func TestUnfinishedFilesAreNewStates(t *testing.T) {
	for name, script := range map[string]string{
		"empty":                    "",
		"stopped before the start": "PRAGMA journal_mode = WAL",
		"stopped among the tables": "PRAGMA journal_mode = WAL; BEGIN; CREATE TABLE hosts (id)",
	} {
		t.Run(name, func(t *testing.T) {
			path := newPath(t)
			must(t, os.WriteFile(path, nil, 0o600))
			execute(t, path, script)
			if _, err := sqlite.OpenReadOnly(path); err == nil || !strings.Contains(err.Error(), "no crawl yet") {
				t.Errorf("reading it gave %v", err)
			}
			store := open(t, sqlite.Open, path)
			add(t, store, "a")
			if len(queues(t, store)) != 1 {
				t.Error("the entry was lost")
			}
		})
	}
}

func TestReadingDuringACrawl(t *testing.T) {
	path := newPath(t)
	if _, err := sqlite.OpenReadOnly(path); !errors.Is(err, os.ErrNotExist) || filesBeside(t, path) != nil {
		t.Fatalf("reading no file gave %v and left %v", err, filesBeside(t, path))
	}
	crawl := open(t, sqlite.Open, path)
	add(t, crawl, "a")
	_, err := crawl.Lease(t.Context(), frontier.Ask{Hosts: 1, TTL: time.Hour, Holder: "me"})
	must(t, err)

	reader := open(t, sqlite.OpenReadOnly, path)
	add(t, crawl, "b")
	if got := queues(t, reader); len(got) != 2 || got[0].Holder != "me" {
		t.Errorf("the reader sees %+v", got)
	}
	if _, err := reader.Commit(t.Context(), []frontier.Update{{Job: [][]byte{{1}}}}); err == nil {
		t.Error("the reader could write")
	}
	holders, err := reader.Processes(t.Context())
	must(t, err)
	if !slices.Equal(holders, []string{"me"}) {
		t.Errorf("the holders are %q", holders)
	}
	must(t, crawl.Close())
	holders, err = reader.Processes(t.Context())
	must(t, err)
	if holders != nil {
		t.Errorf("after the crawl the holders are %q", holders)
	}
}

func TestOddNames(t *testing.T) {
	names := []string{"a b.db", "100%.db", "a%20b", "a#b", "état 😀", "-x", "a&mode=memory", "'"}
	if runtime.GOOS != "windows" {
		names = append(names, ":memory:", "file:x", "a?mode=ro", `a\b`)
	}
	for _, name := range names {
		t.Chdir(t.TempDir())
		store := open(t, sqlite.Open, name)
		add(t, store, "a")
		must(t, store.Close())
		if files := filesBeside(t, name); !slices.Equal(files, []string{name}) || len(queues(t, open(t, sqlite.OpenReadOnly, name))) != 1 {
			t.Errorf("the state %q is in %q, or has lost its entry", name, files)
		}
	}
	for _, path := range []string{t.TempDir(), filepath.Join(t.TempDir(), "absent", "state.db")} {
		if _, err := sqlite.Open(path); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("opening %s gave %v", path, err)
		}
	}
}

func TestTheLogReachesTheFileBetweenCommits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path, copied := newPath(t), newPath(t)
		add(t, open(t, sqlite.Open, path), "a.test")
		time.Sleep(time.Minute)
		synctest.Wait()
		withoutLog, err := os.ReadFile(path)
		must(t, err)
		must(t, os.WriteFile(copied, withoutLog, 0o600))
		if got := queues(t, open(t, sqlite.OpenReadOnly, copied)); len(got) != 1 {
			t.Errorf("the file alone has the queues %v, want one", got)
		}
	})
}
