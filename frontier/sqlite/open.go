// Package sqlite keeps a crawl's state in one SQLite file, which survives kill -9.
package sqlite

import (
	"context"
	"database/sql"
	_ "embed"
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
)

const (
	applicationID = 0x4d4e5242 // "MNRB"
	formatVersion = 1
)

//go:embed schema.sql
var schema string

// ErrInUse is the error for a state that another crawl has open.
var ErrInUse = errors.New("another process is using it")

var errNotState = errors.New("it is not a mannerbot state: name a new file, or one that a crawl has made")

// A Store is a [frontier.Store] in a file.
type Store struct {
	path string
	lock *flock.Flock // nil if the store is read-only
	db   *sql.DB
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
// [Store.Close] and voids the leases of whoever had it before. A file that it refuses is left as it was.
func Open(path string) (*Store, error) {
	s := &Store{path: path}
	return s.opened(s.openForWriting())
}

// OpenReadOnly opens an existing state for reading, even while a crawl is writing it.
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
	if e, ok := errors.AsType[*driver.Error](err); ok && e.Code() == codes.SQLITE_NOTADB {
		err = errNotState
	}
	return nil, fmt.Errorf("cannot open the state %s: %w", s.path, err)
}

func (s *Store) openForWriting() error {
	// SQLite locks the file itself, and on some systems a second kind of lock there would clash with that.
	name := s.path
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	lock := flock.New(name + "-lock")
	if locked, err := lock.TryLock(); err != nil {
		return err
	} else if !locked {
		return fmt.Errorf("%w: wait for that crawl or stop it, or name another file", ErrInUse)
	}
	s.lock = lock
	empty, err := s.connect("rwc")
	if err != nil {
		return err
	}
	// With synchronous=NORMAL a power cut can lose the last commits, but never spoils the file.
	if err := s.script("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -8192; PRAGMA wal_autocheckpoint = 8192"); err != nil {
		return err
	}
	s.stopCheckpoints = s.startCheckpoints()
	return s.write(func(t *transaction) {
		if empty {
			t.err = s.script(fmt.Sprintf("%s PRAGMA application_id = %d; PRAGMA user_version = %d", schema, applicationID, formatVersion))
		}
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
	empty, err := s.connect("rw")
	if err != nil {
		return err
	}
	if empty {
		return errors.New("it holds no crawl yet")
	}
	return s.script("PRAGMA query_only = ON")
}

// connect opens the file and checks whose it is, without writing to it.
func (s *Store) connect(mode string) (empty bool, err error) {
	if info, err := os.Stat(s.path); err == nil && (info.IsDir() || info.Size() == 1) {
		// SQLite would take a file of one byte for an empty one.
		return false, errNotState
	}
	path, err := filepath.Abs(s.path)
	if err != nil {
		return false, err
	}
	source := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "_pragma=busy_timeout(10000)&mode=" + mode}
	if s.db, err = sql.Open("sqlite", source.String()); err != nil {
		return false, err
	}
	if s.conn, err = s.db.Conn(context.Background()); err != nil {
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
	case version > formatVersion:
		return false, fmt.Errorf("it has format %d and this release reads up to %d: use a newer mannerbot", version, formatVersion)
	}
	return false, nil
}

func (s *Store) script(text string) error {
	_, err := s.conn.ExecContext(context.Background(), text)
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
		s.aliveUntil, err = time.Time{}, s.script("DELETE FROM holders")
	}
	for _, statement := range s.statements {
		err = errors.Join(err, statement.Close())
	}
	if s.conn != nil {
		err = errors.Join(err, s.conn.Close())
	}
	if s.db != nil {
		err = errors.Join(err, s.db.Close())
	}
	if s.lock != nil {
		// Unix can remove the file while it is locked, which leaves no gap; Windows can only afterwards.
		removeErr := os.Remove(s.lock.Path())
		if err = errors.Join(err, s.lock.Close()); removeErr != nil {
			_ = os.Remove(s.lock.Path())
		}
		s.lock = nil
	}
	return err
}
