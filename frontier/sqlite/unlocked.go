package sqlite

import (
	"fmt"
	"os"
	"runtime"
)

// connectUnlocked opens a state in a folder where SQLite cannot make the files through which it shares one.
// A running crawl would have made them, so none has it now. One that starts meanwhile is caught by checkUnchanged.
func (s *Store) connectUnlocked() (empty bool, err error) {
	_ = s.disconnect() // It has read nothing.
	s.unlocked, err = os.Stat(s.path)
	if err != nil {
		return false, err
	}
	if log, err := os.Stat(s.beside("-wal")); err != nil || log.Size() == 0 {
		return s.connect("mode=ro&immutable=1")
	}
	// A killed crawl left its last commits in the log, which "immutable" would pass over.
	// In exclusive mode the log's index is kept in memory, and this file system takes no real lock.
	system := "unix-none"
	if runtime.GOOS == "windows" {
		system = "win32-none"
	}
	return s.connect("mode=ro&_pragma=locking_mode(EXCLUSIVE)&vfs=" + system)
}

// checkUnchanged returns an error if a file that was read with no lock has been written since it was opened.
func (s *Store) checkUnchanged() error {
	if s.unlocked == nil {
		return nil
	}
	now, err := os.Stat(s.path)
	if err == nil && !now.ModTime().Equal(s.unlocked.ModTime()) {
		return fmt.Errorf("a crawl wrote to the state %s while it was being read, so the result may be wrong: read it again", s.path)
	}
	return nil
}
