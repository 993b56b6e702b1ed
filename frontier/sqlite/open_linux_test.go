package sqlite_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/mannerbot/mannerbot/frontier/sqlite"
)

// readOnlyCopy copies a state's files to a folder in which the rest of the test cannot write, even as root.
func readOnlyCopy(t *testing.T, path string, suffixes ...string) string {
	folder, err := os.MkdirTemp("", "read-only") // Another user cannot enter t.TempDir.
	must(t, err)
	for _, suffix := range suffixes {
		data, err := os.ReadFile(path + suffix)
		must(t, errors.Join(err, os.WriteFile(filepath.Join(folder, "state.db"+suffix), data, 0o444)))
	}
	must(t, os.Chmod(folder, 0o555))
	t.Cleanup(func() { must(t, errors.Join(os.Chmod(folder, 0o700), os.RemoveAll(folder))) })
	return filepath.Join(folder, "state.db")
}

// withoutPrivilege runs work with no right to pass over permissions. The user for files belongs to one thread.
func withoutPrivilege(t *testing.T, work func()) {
	const nobody = 65534
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	must(t, syscall.Setfsuid(nobody)) // This does nothing unless the test runs as root.
	defer func() { must(t, syscall.Setfsuid(os.Geteuid())) }()
	work()
}

func TestReadingInAReadOnlyFolder(t *testing.T) {
	path := newPath(t)
	crawl := open(t, sqlite.Open, path)
	add(t, crawl, "a")
	copies := map[string]string{
		"killed":                 readOnlyCopy(t, path, "", "-wal", "-shm"),
		"killed, with no memory": readOnlyCopy(t, path, "", "-wal"),
	}
	must(t, crawl.Close())
	copies["closed"] = readOnlyCopy(t, path, "")
	for name, path := range copies {
		t.Run(name, func(t *testing.T) {
			withoutPrivilege(t, func() {
				if os.WriteFile(path+"-probe", nil, 0o600) == nil {
					t.Fatal("the folder is not read-only")
				}
				reader := open(t, sqlite.OpenReadOnly, path)
				if got := queues(t, reader); len(got) != 1 {
					t.Errorf("the queues are %+v", got)
				}
				must(t, reader.Close())
			})
		})
	}

	var reader *sqlite.Store
	withoutPrivilege(t, func() { reader = open(t, sqlite.OpenReadOnly, copies["closed"]) })
	must(t, os.Chtimes(copies["closed"], time.Time{}, time.Now().Add(time.Second)))
	if reader.Close() == nil {
		t.Error("a write during the read went unsaid")
	}
}
