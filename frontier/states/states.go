// Package states opens a crawl's state by its name, and says how far the crawl has come.
//
// A name is a file's path or a postgres:// URL. A program that needs only one kind can use package sqlite or postgres,
// and then does not link the other.
package states

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mannerbot/mannerbot/frontier"
	"github.com/mannerbot/mannerbot/frontier/postgres"
	"github.com/mannerbot/mannerbot/frontier/sqlite"
)

// These match the errors for a name or an option that will not do.
var (
	ErrBadName     = errors.New("a state is a file, or a URL such as postgres://USER@HOST/DATABASE")
	ErrJobInFile   = errors.New("a state file holds one crawl, and only a database has jobs")
	ErrNoTemporary = errors.New("cannot make a temporary state")
)

// Options say how to open a state. The zero value will do.
type Options struct {
	// Job names one of the crawls in a database. Empty means "default".
	Job string
	// Private leaves a state's files to their owner alone, even if they exist already.
	Private bool
}

// A State is an open store. It must be closed.
type State struct {
	frontier.Store
	// File is its path, or empty for a database.
	File string
	// Temporary is set if it has no name. Close then removes it, unless Keep is set.
	Temporary, Keep bool

	store closableStore
	// created is set if Open made the file.
	created, abandoned bool
}

type closableStore interface {
	frontier.Store
	Processes(context.Context) ([]string, error)
	Close() error
}

// Open opens a state for a crawl, and makes it if it is absent.
// An empty name gives a temporary file, with which memory stays bounded however large the crawl.
func Open(ctx context.Context, name string, options Options) (*State, error) {
	if !isFile(name) || options.Job != "" {
		return openDatabase(ctx, name, options, postgres.Open)
	}
	s := &State{File: name, Temporary: name == ""}
	if s.Temporary {
		folder, err := os.MkdirTemp("", "mannerbot-")
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrNoTemporary, err)
		}
		s.File = filepath.Join(folder, "state.db")
	}
	s.created = IsMissing(s.File)
	open := sqlite.Open
	if options.Private {
		open = sqlite.OpenPrivate
	}
	store, err := open(s.File)
	if err != nil && s.Temporary {
		_ = os.RemoveAll(filepath.Dir(s.File))
	}
	return s.with(store, err)
}

// OpenReadOnly opens an existing state for reading, even while a crawl is using it. It changes nothing.
func OpenReadOnly(ctx context.Context, name string, options Options) (*State, error) {
	if !isFile(name) || options.Job != "" {
		return openDatabase(ctx, name, options, postgres.OpenReadOnly)
	}
	return (&State{File: name}).with(sqlite.OpenReadOnly(name))
}

func (s *State) with(store closableStore, err error) (*State, error) {
	if err != nil {
		return nil, err
	}
	s.Store, s.store = store, store
	return s, nil
}

// IsMissing reports whether a name is that of a file which does not exist.
func IsMissing(name string) bool {
	_, err := os.Stat(name)
	return name != "" && isFile(name) && errors.Is(err, fs.ErrNotExist)
}

// forDatabase matches a URL, even a mistyped one, and psql's settings, as in "host=db.example dbname=crawls".
var forDatabase = regexp.MustCompile(`(?i)://|password=|^postgres(ql)?:|^\s*(host|hostaddr|port|dbname|user|password|service|sslmode)\s*=`)

// isFile is false for anything that is meant for a database, so that a password cannot become a file's name.
func isFile(name string) bool { return !forDatabase.MatchString(name) }

type databaseOpener func(ctx context.Context, url, job string) (*postgres.Store, error)

func openDatabase(ctx context.Context, name string, options Options, open databaseOpener) (*State, error) {
	scheme, rest, isURL := strings.Cut(name, "://")
	switch scheme = strings.ToLower(scheme); {
	case isFile(name):
		return nil, ErrJobInFile
	case !isURL || scheme != "postgres" && scheme != "postgresql":
		return nil, ErrBadName
	}
	return new(State).with(open(ctx, "postgres://"+rest, cmp.Or(options.Job, "default")))
}

// LogTo has it logged when a database goes away and comes back. Call it before the state is used.
func (s *State) LogTo(logger *slog.Logger) {
	if store, ok := s.store.(*postgres.Store); ok {
		store.Logger = logger
	}
}

// Abandon has Close remove the file if Open made it. It is for a crawl that did not start.
func (s *State) Abandon() { s.abandoned = true }

// Close closes the store.
func (s *State) Close() error {
	err := s.store.Close()
	switch {
	case s.Temporary && !s.Keep:
		return os.RemoveAll(filepath.Dir(s.File))
	case s.created && s.abandoned:
		return errors.Join(err, os.Remove(s.File))
	}
	return err
}
