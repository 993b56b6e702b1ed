// Package sqlite keeps a crawl's state in one SQLite file, which survives kill -9.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/mannerbot/mannerbot/frontier"
)

// ErrInUse is the error for a state that another crawl has open.
var ErrInUse = errors.New("another process is using it")

var errNotState = errors.New("it is not a mannerbot state: name a new file, or one that a crawl has made")

// A Store is a [frontier.Store] in a file.
type Store struct {
	path string
	lock *flock.Flock // nil if the store is read-only
	db   *sql.DB
	// unlocked is the file as it was when opened, if it is read with no lock.
	unlocked fs.FileInfo
	// stopCheckpoints is nil if none are made.
	stopCheckpoints func()

	// mu guards the one connection and what belongs to it.
	mu         sync.Mutex
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	// aliveUntil is what the table of holders says of this process, or zero.
	aliveUntil time.Time
}

// Open opens a state for a crawl, and makes it if the file is absent or empty. It locks the state until
// [Store.Close], voids the leases of whoever had it before, and migrates an older format.
// A file that it refuses is left as it was.
func Open(path string) (*Store, error) {
	s := &Store{path: path}
	return s.opened(s.openForWriting(false))
}

// OpenPrivate is like [Open], and leaves the state's files to their owner alone.
func OpenPrivate(path string) (*Store, error) {
	s := &Store{path: path}
	return s.opened(s.openForWriting(true))
}

// OpenReadOnly opens an existing state for reading, even while a crawl is writing it, or in a read-only folder.
// It reads an older format as it is.
func OpenReadOnly(path string) (*Store, error) {
	s := &Store{path: path}
	return s.opened(s.openForReading())
}

func (s *Store) opened(err error) (*Store, error) {
	if err == nil {
		return s, nil
	}
	_ = s.Close()
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	if codeOf(err) == codes.SQLITE_NOTADB {
		err = errNotState
	}
	return nil, fmt.Errorf("cannot open the state %s: %w", s.path, explainDamage(err))
}

// codeOf returns SQLite's primary result code for an error, or 0.
func codeOf(err error) int {
	if e, ok := errors.AsType[*driver.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}

// explainDamage turns SQLite's word for a corrupt file into [frontier.ErrDamaged].
func explainDamage(err error) error {
	if code := codeOf(err); code == codes.SQLITE_CORRUPT || code == codes.SQLITE_NOTADB {
		return frontier.ErrDamaged
	}
	return err
}

// beside returns the name of a file that goes with the state's own.
func (s *Store) beside(suffix string) string {
	if target, err := filepath.EvalSymlinks(s.path); err == nil {
		return target + suffix
	}
	return s.path + suffix
}

func (s *Store) openForWriting(private bool) error {
	// SQLite locks the file itself, and on some systems a second kind of lock there would clash with that.
	lock := flock.New(s.beside("-lock"))
	if locked, err := lock.TryLock(); err != nil {
		return err
	} else if !locked {
		return fmt.Errorf("%w: wait for that crawl or stop it, or name another file", ErrInUse)
	}
	s.lock = lock
	if private {
		if err := createPrivate(s.path); err != nil {
			return err
		}
	}
	empty, err := s.connect("mode=rwc")
	if private && err == nil {
		err = s.makePrivate()
	}
	if err != nil {
		return err
	}
	// With synchronous=NORMAL a power cut can lose the last commits, but never spoils the file.
	err = s.script("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -4096; PRAGMA wal_autocheckpoint = 8192")
	if err != nil {
		return err
	}
	s.stopCheckpoints = s.startCheckpoints()
	return s.write(func(t *transaction) {
		t.migrate(empty)
		t.exec("DELETE FROM holders")
		// The last holder may have sent a request just now.
		// The cast keeps a sum that overflows at the largest time.
		const due = "max(not_before, CAST(?1 + delay AS INTEGER))"
		t.exec("UPDATE hosts SET token = 0, expires = 0, not_before = "+due+", due = "+due+" WHERE token != 0", time.Now().UnixNano())
	})
}

func (s *Store) openForReading() error {
	if _, err := os.Stat(s.path); err != nil {
		return err
	}
	empty, err := s.connect("mode=rw")
	if code := codeOf(err); code == codes.SQLITE_READONLY || code == codes.SQLITE_CANTOPEN {
		empty, err = s.connectUnlocked()
	}
	if err != nil {
		return err
	}
	if empty {
		return errors.New("it holds no crawl yet")
	}
	return s.script("PRAGMA query_only = ON")
}

// connect opens the file and checks whose it is, without writing to it.
func (s *Store) connect(options string) (empty bool, err error) {
	if info, err := os.Stat(s.path); err == nil && (info.IsDir() || info.Size() == 1) {
		// SQLite would take a file of one byte for an empty one.
		return false, errNotState
	}
	path, err := filepath.Abs(s.path)
	if err != nil {
		return false, err
	}
	path = "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	source := url.URL{Scheme: "file", Path: path, RawQuery: "_pragma=busy_timeout(10000)&" + options}
	s.db, err = sql.Open("sqlite", source.String())
	if err != nil {
		return false, err
	}
	s.conn, err = s.db.Conn(context.Background())
	if err != nil {
		return false, err
	}
	s.statements = map[string]*sql.Stmt{}
	var application, version, tables int
	err = s.conn.QueryRowContext(context.Background(),
		"SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version",
	).Scan(&application, &version, &tables)
	switch {
	case err != nil:
		return false, err
	case application == 0 && tables == 0:
		return true, nil
	case application != applicationID:
		return false, errNotState
	case version > currentFormat:
		return false, fmt.Errorf("it has format %d and this release reads up to %d: use a newer mannerbot", version, currentFormat)
	}
	return false, nil
}

func (s *Store) script(text string) error {
	_, err := s.conn.ExecContext(context.Background(), text)
	return err
}

func (s *Store) disconnect() (err error) {
	for _, statement := range s.statements {
		err = errors.Join(err, statement.Close())
	}
	if s.conn != nil {
		err = errors.Join(err, s.conn.Close())
	}
	if s.db != nil {
		err = errors.Join(err, s.db.Close())
	}
	return err
}

// Close closes the file and unlocks it.
func (s *Store) Close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopCheckpoints != nil {
		s.stopCheckpoints()
		s.stopCheckpoints = nil
	}
	if !s.aliveUntil.IsZero() {
		s.aliveUntil, err = time.Time{}, explainDamage(s.script("DELETE FROM holders"))
	}
	err = errors.Join(err, s.disconnect(), s.checkUnchanged())
	if s.lock != nil {
		// Unix can remove the file while it is locked, which leaves no gap; Windows can only afterwards.
		removeErr := os.Remove(s.lock.Path())
		err = errors.Join(err, s.lock.Close())
		if removeErr != nil {
			_ = os.Remove(s.lock.Path())
		}
		s.lock = nil
	}
	return err
}
