//go:build unix

package sqlite_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/frontier/sqlite"
)

func TestAPrivateStateIsItsOwnersAlone(t *testing.T) {
	shared := func(t *testing.T, path string) *sqlite.Store {
		store := open(t, sqlite.Open, path)
		for _, name := range filesBeside(t, path) {
			must(t, os.Chmod(filepath.Join(filepath.Dir(path), name), 0o666))
		}
		return store
	}
	for name, opened := range map[string]func(*testing.T, string) *sqlite.Store{
		"new": func(t *testing.T, path string) *sqlite.Store { return open(t, sqlite.OpenPrivate, path) },
		"shared before, and opened by a link": func(t *testing.T, path string) *sqlite.Store {
			must(t, shared(t, path).Close())
			link := newPath(t)
			must(t, os.Symlink(path, link))
			return open(t, sqlite.OpenPrivate, link)
		},
		"by a commit": func(t *testing.T, path string) *sqlite.Store {
			store := shared(t, path)
			_, err := store.Commit(t.Context(), []frontier.Update{{Private: true}})
			must(t, err)
			return store
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := newPath(t)
			add(t, opened(t, path), "a")
			for _, suffix := range []string{"", "-wal", "-shm", "-lock"} {
				info, err := os.Stat(path + suffix)
				must(t, err)
				if info.Mode().Perm() != 0o600 {
					t.Errorf("%s has the mode %v", info.Name(), info.Mode())
				}
			}
		})
	}
}
