package sqlite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

const ownerOnly fs.FileMode = 0o600

// createPrivate makes an absent file for its owner alone, so that nobody else can open it even for a moment.
// It opens no file that exists, since to close that would drop this process's locks on it.
func createPrivate(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, ownerOnly)
	if err != nil {
		return err
	}
	return file.Close()
}

// makePrivate leaves the state's files to their owner alone. SQLite gives those that it makes later the mode of the first.
func (s *Store) makePrivate() error {
	for _, suffix := range []string{"", "-wal", "-shm", "-lock"} {
		path := s.beside(suffix)
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&^0o700 == 0 {
			continue
		}
		if err := os.Chmod(path, ownerOnly); err != nil {
			return fmt.Errorf("a crawl with credentials needs a state that only you can read, so use one that you own: %w", errors.Unwrap(err))
		}
	}
	return nil
}
